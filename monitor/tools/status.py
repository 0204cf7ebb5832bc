"""Each watch's state, panel and spending, for `status`."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlmodel import Session, col, func, select

from monitor.routes.fidelity import Fidelity
from monitor.store.incidents import open_regressions
from monitor.store.panels import active_pools, active_watches
from monitor.store.tables import Probe, Replay, Watch


@dataclass(frozen=True)
class StatusRow:
    route: str
    model: str
    endpoint: str | None
    state: str
    note: str | None  # What limits the watch.
    incident: int | None
    probes: int
    oldest_probe_at: datetime | None
    checked_share: float | None  # Of the probes, those with a check beyond the generic ones.
    replayable_share: float  # Of the logged requests.
    fidelity: Fidelity
    findable_drop: float | None
    findable_hours: float | None
    last_cycle_at: datetime | None
    replays_last_day: int
    tokens_last_day: int
    usd_last_day: float | None


def status_rows(session: Session, now: datetime) -> list[StatusRow]:
    pools = {pool.id: pool for pool in active_pools(session)}
    incidents = {watch.id: incident.id for incident, watch in open_regressions(session)}
    checked = func.count().filter(col(Probe.complexity) > 0)
    current = select(Probe.watch_id, func.count(), func.min(Probe.created_at), checked)
    current = current.where(col(Probe.retired_at).is_(None)).group_by(col(Probe.watch_id))
    panels = {row[0]: row[1:] for row in session.exec(current)}
    tokens = func.sum(Replay.input_tokens + Replay.output_tokens)
    recent = select(Replay.watch_id, func.count(), tokens, func.sum(Replay.usd))
    recent = recent.where(col(Replay.sent_at).between(now - timedelta(days=1), now)).group_by(
        col(Replay.watch_id)
    )
    spending = {row[0]: row[1:] for row in session.exec(recent)}

    def row_of(watch: Watch) -> StatusRow:
        pool = pools[watch.pool_id]
        probes, oldest, with_checks = panels.get(watch.id, (0, None, 0))
        state, note = watch.shown_state(now)
        return StatusRow(
            watch.route,
            watch.model,
            watch.endpoint or None,
            state,
            note or ("weakly covered: only generic checks" if watch.weakly_covered else None),
            incidents.get(watch.id),
            probes,
            oldest,
            with_checks / probes if probes else None,
            watch.replayable_share,
            Fidelity(**watch.fidelity),
            watch.findable_drop,
            watch.findable_hours,
            pool.last_round_at,
            *spending.get(watch.id, (0, 0, None)),
        )

    return sorted(map(row_of, active_watches(session)), key=lambda s: (s.incident is None, s.route, s.model))
