"""The secret behind surrogates and erasure hashes. It is kept outside the database."""

import hmac
import os
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from monitor.config.base import secret
from monitor.errors import UserError

KEY_VARIABLE = "DRIFTPANEL_KEY"
KEY_FILE = "driftpanel.key"
SHORTEST_KEY = 16


def default_key_file() -> Path:
    """Away from the database, so that a copy of that folder does not carry it."""
    state = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"
    return Path(state, "driftpanel", KEY_FILE)


def load_key(path: Path) -> bytes:
    """The key from the environment, else from this file, which is made on first use."""
    if os.environ.get(KEY_VARIABLE, "").strip() or os.environ.get(f"{KEY_VARIABLE}_FILE"):
        return _long_enough(os.fsencode(secret(KEY_VARIABLE, "redaction")), KEY_VARIABLE)
    try:
        if not path.exists():
            _generate(path)
        return _long_enough(path.read_bytes().strip(), str(path))
    except OSError as error:
        raise UserError(
            f"cannot keep the redaction key in {path}: {error.strerror}; allow that, or set {KEY_VARIABLE} "
            "to a secret such as the output of `openssl rand -hex 32`"
        ) from None


def keyed_hash(key: bytes, text: str) -> str:
    return hmac.digest(key, text.encode(errors="surrogatepass"), "sha256")[:16].hex()


def _generate(path: Path) -> None:
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    with NamedTemporaryFile("w", dir=path.parent, prefix=f".{KEY_FILE}-") as draft:  # Mode 0600.
        draft.write(secrets.token_hex(32) + "\n")
        draft.flush()
        os.fsync(draft.fileno())
        with suppress(FileExistsError):  # A link never overwrites, so racing processes agree on one key.
            path.hardlink_to(draft.name)


def _long_enough(key: bytes, origin: str) -> bytes:
    if len(key) < SHORTEST_KEY:
        raise UserError(
            f"the redaction key in {origin} is under {SHORTEST_KEY} characters and could be guessed; "
            "use the output of `openssl rand -hex 32`"
        )
    return key
