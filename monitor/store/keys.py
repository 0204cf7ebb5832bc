"""Ties a database to the secret key that its hashes were made with."""

from pathlib import Path

from monitor.config import Config
from monitor.errors import UserError
from monitor.privacy.key import KEY_FILE, KEY_VARIABLE, default_key_file, keyed_hash, load_key
from monitor.store.checkpoints import load_checkpoint, save_checkpoint
from monitor.store.database import Store


def key_of_store(config: Config, store: Store) -> bytes:
    """Another key is refused: under it `erase` would find nothing, and say that all was well."""
    file = config.key_file or key_beside(config, store) or default_key_file()
    key = load_key(file)
    proof = {"proof": keyed_hash(key, "driftpanel")}
    with store.read() as session:
        known = load_checkpoint(session, "key")
    if not known:
        with store.write() as session:
            known = load_checkpoint(session, "key") or proof  # Another process may have come first.
            save_checkpoint(session, "key", known)
    if known != proof:
        raise UserError(
            f"this database was written under another secret key; restore {file}, name its file in "
            f"`key_file`, or set {KEY_VARIABLE} to it. If the key is lost, start with an empty database"
        )
    return key


def key_beside(config: Config, store: Store) -> Path | None:
    """A key that lies with the database, or with a server's config. It is used, but none is made there."""
    file = (store.file or config.path).parent / KEY_FILE
    return file if file.exists() else None
