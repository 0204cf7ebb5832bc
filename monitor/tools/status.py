"""Each watch's state, panel and spending, for `status`."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from sqlmodel import Session, col, func, select

from detectors.tripwire.sensor import MethodName, Sensor, Unfit
from monitor.routes.fidelity import Fidelity
from monitor.store.incidents import open_regressions
from monitor.store.panels import active_pools, active_watches
from monitor.store.tables import Probe, Replay, Watch
from monitor.store.tripwires import Tripwire, all_tripwires

_METHODS: dict[MethodName, str] = {"logprobs": "log probabilities", "ties": "tied first tokens"}
_UNFIT: dict[Unfit, str] = {
    "rejected": "it rejects a short request at temperature 0, as reasoning models do",
    "empty": "it gives no text within a few tokens, as happens with reasoning models",
    "constant": "it gives every prompt the same reply",
    "random": "its replies are random even at temperature 0",
}


@dataclass(frozen=True)
class TripwireStatus:
    state: Literal["warming up", "ready", "failing", "unavailable"]
    method: MethodName | None
    note: str
    calls_today: int
    tripped_at: datetime | None


def _tripwire_status(row: Tripwire, now: datetime) -> TripwireStatus:
    sensor = Sensor.from_json(row.sensor)
    facts = row.calls if row.tally_of.startswith(str(now.date())) else 0, row.tripped_at
    if sensor.unfit:
        note = (
            f"it cannot work on this model, because {_UNFIT[sensor.unfit]}. Normal replays still watch the "
            "model"
        )
        return TripwireStatus("unavailable", None, note, *facts)
    if row.failure:
        return TripwireStatus("failing", sensor.method, row.failure, *facts)
    state: Literal["warming up", "ready"] = "ready" if sensor.is_warm else "warming up"
    return TripwireStatus(state, sensor.method, f"it uses {_METHODS[sensor.method]}", *facts)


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
    tripwire: TripwireStatus | None  # Its deployment's. None if that is not replayed, or tripwires are off.
    last_cycle_at: datetime | None
    replays_last_day: int
    tokens_last_day: int
    usd_last_day: float | None


def status_rows(session: Session, now: datetime) -> list[StatusRow]:
    pools = {pool.id: pool for pool in active_pools(session)}
    incidents = {watch.id: incident.id for incident, watch in open_regressions(session)}
    latest = max((pool.last_round_at for pool in pools.values() if pool.last_round_at), default=now)
    tripwires = {
        key: _tripwire_status(row, now)
        for key, row in all_tripwires(session).items()
        if row.last_turn_at and latest - row.last_turn_at < timedelta(days=1)  # Else it has been turned off.
    }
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
            note or ("it has only the generic checks" if watch.weakly_covered else None),
            incidents.get(watch.id),
            probes,
            oldest,
            with_checks / probes if probes else None,
            watch.replayable_share,
            Fidelity(**watch.fidelity),
            watch.findable_drop,
            watch.findable_hours,
            tripwires.get((watch.endpoint, watch.model)),
            pool.last_round_at,
            *spending.get(watch.id, (0, 0, None)),
        )

    return sorted(map(row_of, active_watches(session)), key=lambda s: (s.incident is None, s.route, s.model))
