"""Queries on watches and their panels."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from sqlalchemy import String, cast
from sqlalchemy.orm import defer
from sqlmodel import Session, col, select, update

from monitor.store.tables import Event, Pool, Probe, Replay, Watch

HOLDS_TEXT = cast(Probe.request, String) != "{}"
HAS_DEPARTURES = cast(Replay.departures, String) != "{}"


def active_watches(session: Session) -> Sequence[Watch]:
    """Without their live lanes' bulky state, which only intake needs."""
    watches = select(Watch).where(col(Watch.retired_at).is_(None)).order_by(col(Watch.id))
    return session.exec(watches.options(defer(Watch.live))).all()  # type: ignore[arg-type]


def active_pools(session: Session) -> Sequence[Pool]:
    """Those with a watch that is not retired, the longest due first, without their state."""
    in_use = select(Watch.pool_id).where(col(Watch.retired_at).is_(None))
    pools = select(Pool).where(col(Pool.id).in_(in_use)).order_by(col(Pool.due_at), col(Pool.id))
    return session.exec(pools.options(defer(Pool.state))).all()  # type: ignore[arg-type]


def panels(
    session: Session, watch_ids: Collection[int], *, with_memory: bool = False
) -> dict[int, list[Probe]]:
    """Each watch's current probes, oldest first, without their text: `whole_probes` has that."""
    bulky = [Probe.request, Probe.checks, Probe.surrogates, *([] if with_memory else [Probe.memory])]
    current = select(Probe).where(col(Probe.watch_id).in_(watch_ids), col(Probe.retired_at).is_(None))
    by_watch = defaultdict(list)
    for probe in session.exec(current.order_by(col(Probe.id)).options(*map(defer, bulky))):  # type: ignore[arg-type]
        by_watch[probe.watch_id].append(probe)
    return by_watch


def whole_probes(session: Session, ids: Collection[int]) -> dict[int, Probe]:
    """Those of `ids` that are still in a panel."""
    probes = select(Probe).where(col(Probe.id).in_(ids), col(Probe.retired_at).is_(None))
    return {probe.id: probe for probe in session.exec(probes)}


def retire_watch(session: Session, watch: Watch, reason: str, now: datetime) -> None:
    watch.retired_at = now
    session.add(Event(watch_id=watch.id, at=now, kind="retired", text=reason))


def retire_probes(session: Session, ids: Collection[int], now: datetime) -> None:
    """Their text stays until retention ends, since an incident may still show it."""
    if ids:
        probes = update(Probe).where(col(Probe.id).in_(ids), col(Probe.retired_at).is_(None))
        session.exec(probes.values(retired_at=now, memory=b""))


def blank_probes(session: Session, ids: Collection[int], now: datetime) -> None:
    """Retire these probes and remove all their text. The numbers stay."""
    retire_probes(session, ids, now)
    session.exec(update(Probe).where(col(Probe.id).in_(ids)).values(request={}, checks={}, surrogates=[]))
    with_text = col(Replay.text).is_not(None) | HAS_DEPARTURES
    session.exec(
        update(Replay).where(col(Replay.probe_id).in_(ids), with_text).values(text=None, departures={})
    )


def blank_panel(session: Session, watch_id: int, now: datetime) -> None:
    with_text = select(Probe.id).where(Probe.watch_id == watch_id, HOLDS_TEXT)
    blank_probes(session, session.exec(with_text).all(), now)


def expect_round(due: datetime, every: timedelta) -> datetime:
    """The time by which a round that is due must have finished, for its watches not to count as blind."""
    return due + 2 * every + timedelta(minutes=5)


def wake_pools(session: Session, ids: Collection[int], now: datetime) -> None:
    session.exec(update(Pool).where(col(Pool.id).in_(ids)).values(due_at=now))
