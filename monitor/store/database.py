"""Connections and transactions, alike on SQLite and PostgreSQL."""

import math
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import orjson
from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlmodel import Session, SQLModel

from monitor.config import Config
from monitor.config.base import secret
from monitor.errors import UserError
from monitor.privacy.files import make_private
from monitor.store.schema import upgrade

_WRITER_LOCK = 0x64726966  # Any number that every replica agrees on.
_FROZEN_SECONDS = 30
_DISTRUST_SECONDS = 30
_SQLITE_PRAGMAS = (
    "busy_timeout = 60000",
    "journal_mode = WAL",
    "foreign_keys = ON",
    "secure_delete = ON",  # Deleted text is overwritten, not left in free pages.
)


class DatabaseError(UserError):
    """The database is out of reach, full, or has refused a statement."""


class Store:
    def __init__(self, url: URL, *, impatient: bool = False) -> None:
        """If `impatient`, a statement that gets no answer fails, and does not wait for ever."""
        self.url = url
        self.file = Path(url.database or "") if url.get_backend_name() == "sqlite" else None
        self.engine = _sqlite(url) if self.file else _postgresql(url, impatient)
        self._writer = self.engine.execution_options(writes=True)
        self._write_failed_at = -math.inf
        self._last_write_failed = False

    @property
    def takes_writes(self) -> bool:
        """As far as this process has seen lately. A full disk still answers reads, and some small writes."""
        return not self._last_write_failed and time.monotonic() - self._write_failed_at > _DISTRUST_SECONDS

    @contextmanager
    def read(self) -> Iterator[Session]:
        """Rows stay usable afterwards, and nothing done to them is saved."""
        with self._explained(), Session(self.engine, expire_on_commit=False, autoflush=False) as session:
            yield session

    @contextmanager
    def write(self, *, alone: bool = True) -> Iterator[Session]:
        """One short transaction: nothing slow, such as a network call, belongs inside.

        Writers take turns on PostgreSQL as they do on SQLite, which rules out deadlocks and lost updates.
        A single atomic statement need not wait to be `alone`.
        """
        try:
            with self._explained(), Session(self._writer, expire_on_commit=False) as session, session.begin():
                if alone and not self.file:
                    _wait_for_turn(session.connection())
                yield session
        except DatabaseError:
            self._last_write_failed, self._write_failed_at = True, time.monotonic()
            raise
        self._last_write_failed = False

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            # PostgreSQL's message for a statement can quote a whole row, so only its class is passed on.
            safe_to_quote = self.file or error.statement is None
            reason = str(error.orig).strip().splitlines()[0] if safe_to_quote else type(error.orig).__name__
            where = self.file or self.url.set(query={}).render_as_string(hide_password=True)
            raise DatabaseError(
                f"cannot use the database {where}: {reason}; check it, and `database`"
            ) from None


def open_store(config: Config, *, impatient: bool = False) -> Store:
    """The config's database, created or upgraded if need be."""
    url = database_url(config)
    with closing(Store(url)) as patient:  # A migration may take long.
        if patient.file:
            _keep_private(patient.file)
        upgrade(patient)
    return Store(url, impatient=impatient)


def upsert(session: Session, table: type[SQLModel]) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that takes an `on_conflict_...` clause."""
    dialect = sqlite if session.get_bind().dialect.name == "sqlite" else postgresql
    statement: postgresql.Insert | sqlite.Insert = dialect.insert(table)
    return statement


def database_url(config: Config) -> URL:
    written = secret(config.database_env, "the database") if config.database_env else config.database
    try:
        url = make_url(written)
    except (ArgumentError, ValueError):
        url = URL.create("unreadable")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(database=str(config.path.parent / str(url.database)))
    if url.get_backend_name() in ("postgres", "postgresql"):
        # The end of such a password would be taken for the host, and so be printed and looked up.
        if written.count("@") > 1 + (url.username or "").count("@"):
            raise UserError("the database URL has more than one `@`; write one in a password as %40")
        return url.set(drivername="postgresql+psycopg")
    raise UserError("`database` must read sqlite:///FILE or postgresql://USER@HOST/NAME")


def _wait_for_turn(connection: Connection) -> None:
    run = connection.exec_driver_sql
    if run(f"SELECT pg_try_advisory_xact_lock({_WRITER_LOCK})").scalar():
        return
    # A writer that froze in mid-batch is not idle, so PostgreSQL's own time-out would never end it.
    run(f"""
        SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
        WHERE locktype = 'advisory' AND objid = {_WRITER_LOCK} AND granted AND datname = current_database()
            AND wait_event_type = 'Client' AND state_change < now() - interval '{_FROZEN_SECONDS}s'
    """)
    run(f"SELECT pg_advisory_xact_lock({_WRITER_LOCK})")


def _keep_private(file: Path) -> None:
    """SQLite gives the files that it adds the database's own mode."""
    with suppress(OSError):  # Some volumes have no modes, and opening it will explain any other fault.
        for each in (file, *filter(Path.exists, (Path(f"{file}-wal"), Path(f"{file}-shm")))):
            make_private(each)


def _engine(url: URL, **options: Any) -> Engine:
    return create_engine(
        url,
        hide_parameters=True,
        json_serializer=lambda value: orjson.dumps(value, option=orjson.OPT_NON_STR_KEYS).decode(),
        json_deserializer=orjson.loads,
        pool_timeout=120,
        **options,
    )


def _sqlite(url: URL) -> Engine:
    engine = _engine(url, connect_args={"isolation_level": None})

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        for pragma in _SQLITE_PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A writer takes the lock first; one that took it after reading would fail instead of waiting.
        writes = connection.get_execution_options().get("writes")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

    return engine


def _postgresql(url: URL, impatient: bool) -> Engine:
    # Prepared statements break behind PgBouncer.
    options = {"prepare_threshold": None, "connect_timeout": 10, "tcp_user_timeout": 30_000}
    engine = _engine(url, pool_pre_ping=True, connect_args=options)
    if impatient:
        # It loads psycopg, which SQLite users are spared.
        from monitor.store.postgres_timeout import ImpatientConnection

        event.listen(
            engine, "do_connect", lambda _, __, args, named: ImpatientConnection.connect(*args, **named)
        )

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A replica that freezes in mid-transaction must not hold its row locks against the others.
        if connection.get_execution_options().get("writes"):
            connection.exec_driver_sql(
                f"SET LOCAL idle_in_transaction_session_timeout = '{_FROZEN_SECONDS}s'"
            )

    return engine
