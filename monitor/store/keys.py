"""Ties a database to the secret key that its hashes were made with."""

from monitor.config import Config
from monitor.errors import UserError
from monitor.privacy.key import KEY_FILE, KEY_VARIABLE, keyed_hash, load_key
from monitor.store.checkpoints import load_checkpoint, save_checkpoint
from monitor.store.database import Store


def key_of_store(config: Config, store: Store) -> bytes:
    """Another key is refused: under it `erase` would find nothing, and say that all was well."""
    folder = (store.file or config.path).parent
    key = load_key(folder)
    proof = {"proof": keyed_hash(key, "driftpanel")}
    with store.write() as session:
        known = load_checkpoint(session, "key")
        if not known:
            save_checkpoint(session, "key", proof)
    if known and known != proof:
        raise UserError(
            f"this database was written under another secret key; restore {folder / KEY_FILE} or set "
            f"{KEY_VARIABLE} to it. If the key is lost, start with an empty database"
        )
    return key
