"""Files that hold text are their owner's alone."""

from pathlib import Path

_OWNER_ONLY = 0o600


def make_private(path: Path) -> None:
    """Call it before writing. The file is made if need be; a device, such as /dev/stdout, is left alone."""
    if not path.exists():
        path.touch(_OWNER_ONLY)
    elif path.is_file():
        path.chmod(_OWNER_ONLY)
