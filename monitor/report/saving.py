"""Writes an HTML page where the user asked for it."""

from pathlib import Path

from monitor.errors import UserError


def save_page(page: str, out: Path) -> None:
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_text(page, encoding="utf-8")
    except OSError as error:
        raise UserError(f"cannot write the report to {out}: {error.strerror}; name another place") from None
