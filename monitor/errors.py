"""The one kind of error that users are meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager


class UserError(Exception):
    """Bad usage, config or input, or a service out of reach.

    The message names the cause and the fix, and holds no log text and no secret.
    """


@contextmanager
def file_errors(attempt: str, fix: str) -> Iterator[None]:
    """Explains an OSError, as in `cannot read FILE: Permission denied; check the name`."""
    try:
        yield
    except OSError as error:
        raise UserError(f"cannot {attempt}: {error.strerror}; {fix}") from None
