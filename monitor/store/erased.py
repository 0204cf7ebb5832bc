"""What was erased is remembered by keyed hash, so that the logs cannot bring it back."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass

from sqlalchemy import inspect
from sqlmodel import Session, select

from monitor.config import Config
from monitor.errors import UserError
from monitor.logs.exchange import Exchange
from monitor.logs.ids import Id, ids_of
from monitor.privacy.key import keyed_hash
from monitor.store.database import Store, database_url
from monitor.store.keys import key_of_store
from monitor.store.tables import Erasure, Probe


def id_hash(key: bytes, id: Id) -> str:
    return f"{id.kind} {keyed_hash(key, id.text)}"


def id_hashes(key: bytes, exchange: Exchange) -> list[str]:
    """In any letter case they come out the same."""
    return sorted({id_hash(key, Id(kind, text.casefold())) for kind, text in ids_of(exchange)})


@dataclass(frozen=True, repr=False)
class Erased:
    """Says whether an exchange is of an erased record or end user."""

    key: bytes = b""
    hashes: frozenset[str] = frozenset()

    @classmethod
    def load(cls, session: Session, key: bytes) -> "Erased":
        return cls(key, _remembered(session))

    @classmethod
    def of(cls, config: Config) -> "Erased":
        """For commands that only look: no database is made or upgraded."""
        try:
            with closing(Store(database_url(config))) as store:
                hashes = _remembered_if_any(store)
                return cls(key_of_store(config, store), hashes) if hashes else cls()
        except UserError as error:
            raise UserError(f"cannot tell which records were erased: {error}") from None

    def __contains__(self, exchange: Exchange) -> bool:
        return bool(self.hashes) and not self.hashes.isdisjoint(id_hashes(self.key, exchange))

    def removed_from(self, exchanges: Iterable[Exchange]) -> Iterable[Exchange]:
        return (exchange for exchange in exchanges if exchange not in self)


def add_probes(session: Session, probes: Sequence[Probe]) -> None:
    """Less any that were erased since their records were read. Writers take turns, so none slips through."""
    hashes = _remembered(session) if probes else frozenset()
    session.add_all(probe for probe in probes if hashes.isdisjoint(probe.id_hashes))


def _remembered_if_any(store: Store) -> frozenset[str]:
    if store.file and not store.file.exists():
        return frozenset()
    with store.read() as session:
        return _remembered(session) if inspect(session.connection()).has_table("erasure") else frozenset()


def _remembered(session: Session) -> frozenset[str]:
    return frozenset(session.exec(select(Erasure.id_hash)))
