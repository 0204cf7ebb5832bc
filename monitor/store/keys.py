"""Ties a database to the secret key that its hashes were made with."""

from monitor.errors import UserError
from monitor.privacy.key import keyed_hash
from monitor.store.checkpoints import recall, remember
from monitor.store.database import Store


def confirm_key(store: Store, key: bytes) -> None:
    """Under another key `erase` would find nothing, and say that all was well."""
    proof = {"proof": keyed_hash(key, "driftpanel")}
    with store.write() as session:
        known = recall(session, "key")
        if not known:
            remember(session, "key", proof)
    if known and known != proof:
        raise UserError(
            "this database was written under another secret key; restore driftpanel.key beside the config "
            "or set DRIFTPANEL_KEY to it. If the key is lost, start with an empty database"
        )
