"""A watch is tested as planned, or says why not. This decides which, and words it."""

from collections.abc import Sequence
from typing import NamedTuple

from detectors.policy.settings import DAY
from detectors.policy.status import Obstacle, WatchStatus
from detectors.policy.time_to_page import SETTLED_DAYS
from monitor.config import Config
from monitor.errors import UserError
from monitor.logs.reasons import explained
from monitor.probes.costs import Tariff
from monitor.routes.destination import NotReplayed
from monitor.store.tables import Probe, Watch

_PLAN = "`driftpanel plan` shows what a budget buys"
_CRASHED = "its replays fail with an internal error; see the daemon's log"


class Condition(NamedTuple):
    state: str
    note: str | None
    alerts: dict[str, str]  # By each health alert's key, the note that the watch adds to it.


class RoundFacts(NamedTuple):
    tariff: Tariff | NotReplayed
    panel: Sequence[Probe]
    deployment_failure: str | None
    budget_left: float


def at_start() -> Condition:
    return Condition("warming up", None, {})


def after_crash(watch: Watch, error: Exception) -> Condition:
    note = _fit_to_show(str(error), watch) if isinstance(error, UserError) else _CRASHED
    state = "incident" if watch.state == "incident" else "blind"
    return Condition(state, note, watch.alerts | {"cycles": note})


def after_round(config: Config, watch: Watch, status: WatchStatus, around: RoundFacts) -> Condition:
    if reason := _why_logs_only(watch, around):
        state = "incident" if status.stage == "incident" else "logs only"
        return Condition(state, reason.note, {reason.alert: reason.note} if reason.alert else {})
    if not around.panel:
        return Condition(status.stage, "it has no probes, and waits for new requests", {})
    worded = [_worded(obstacle, config, watch, around) for obstacle in status.obstacles]
    notes = [note for _, note in worded]
    if status.set_aside:
        notes.append(f"{status.set_aside} of its {len(around.panel)} probes always fail, and are left out")
    alerts = {key: note for key, note in reversed(worded) if key}
    return Condition(status.stage, next(iter(notes), None), alerts)


def _fit_to_show(note: str, watch: Watch) -> str:
    return note.replace(watch.model, watch.shown_model)


def _why_logs_only(watch: Watch, around: RoundFacts) -> NotReplayed | None:
    if isinstance(around.tariff, NotReplayed):
        return around.tariff._replace(note=_fit_to_show(around.tariff.note, watch))
    if around.panel or not watch.unreplayable:
        return None
    why, fix = explained(watch.unreplayable)
    fixes = ", or ".join(filter(None, (fix, "set `numbers_only` if that is expected")))
    note = f"its requests cannot be replayed ({watch.unreplayable}): {why}; {fixes}"
    return NotReplayed(note, "unreplayable")


def _worded(obstacle: Obstacle, config: Config, watch: Watch, around: RoundFacts) -> tuple[str | None, str]:
    """The key of the health alert, which names a cause, and the watch's note."""
    endpoint = f"endpoint {watch.endpoint}"
    match obstacle:
        case "no reply" | "outage":
            note = f"replays to {watch.endpoint} are failing: {around.deployment_failure}"
            return endpoint if obstacle == "outage" else None, note
        case "errors":
            return endpoint, f"too many replays to {watch.endpoint} are failing: {watch.failure}"
        case "all set aside":
            return endpoint, f"every probe fails on {watch.endpoint}: {watch.failure}"
        case "all rejected":
            return (
                f"rejected by {watch.endpoint}",
                f"none of its probes is accepted by {watch.endpoint}: {watch.failure}",
            )
        case "unfunded" if around.budget_left > config.replay.budget.per_day / 2:
            return "budget", (
                "the budget cannot cover the worst case of one replay; raise `replay.budget`, or lower the "
                "endpoint's `output_ceiling`, which is reserved for each request with no token cap"
            )
        case "unfunded":
            return "budget", f"today's budget is spent, so replays wait until 00:00 UTC; {_PLAN}"
        case "lately unfunded":
            return "budget", f"the budget ran out within the last day; {_PLAN}"
        case "unaccepted":
            return "unaccepted", (
                "its incident was dropped, so its new probes may be learning bad replies as their baseline; "
                "once the replies are good, run `driftpanel incidents accept` on that incident"
            )
        case "too few replays":
            return "thin", f"too few replays to find a drop: {_cure_for_thin(config)}"


def _cure_for_thin(config: Config) -> str:
    more = "raise `replay.budget`, or the route's `priority`"
    if config.replay.per_cycle:
        more = "raise `replay.per_cycle`, or shorten `replay.every`"
    short_lived = config.policy().probe_life < 2 * SETTLED_DAYS * DAY
    return f"{more}; or lengthen `privacy.retention` and `replay.probe_life`" if short_lived else more
