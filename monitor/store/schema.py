"""Brings a database to this release's schema."""

from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, text

from monitor.errors import UserError

if TYPE_CHECKING:
    from monitor.store.database import Store

MIGRATIONS = Path(__file__).with_name("migrations")


def upgrade(store: "Store") -> None:
    known = sorted(path.name.split("_")[0] for path in MIGRATIONS.glob("versions/*.py"))
    with store.read() as session:
        current = _revision(session.connection())
    if current == known[-1]:
        return
    if current and current not in known:
        raise UserError(f"the database has schema {current}, from a newer driftpanel; upgrade this one")
    with store.write() as session:
        _migrate(session.connection())


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version"))  # type: ignore[no-any-return]


def _migrate(connection: Connection) -> None:
    # Imported late: Alembic is slow to load, and nearly every start finds the schema current.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")
