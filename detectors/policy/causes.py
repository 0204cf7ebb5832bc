"""Whose change it was, and the sentences that say why."""

import math
from typing import Literal, NamedTuple, get_args

from detectors.change.effects import Difference
from detectors.findings import Change, IncidentCause
from detectors.observation import RATES, Metric
from detectors.policy.case import INCIDENTS, Changes, Phase
from detectors.policy.confirmation import PanelResult, panel_beside
from detectors.policy.differences import Differences, differences
from detectors.policy.live_summary import LoggedChange
from detectors.policy.memory import merged
from detectors.policy.model_switch import pages_for_switch
from detectors.policy.state import Rejections
from detectors.policy.thresholds import HOST_APART, OTHER_HOSTS
from detectors.policy.watch import PooledWatch

# What came with a change in the logs. An edit proves little at a level that traffic has reached before.
LogResult = Literal["edit", "edit at a usual level", "no edit", "maybe a hard failure"]


class CauseRule(NamedTuple):
    logs: tuple[LogResult, ...]
    panel: tuple[PanelResult, ...]
    evidence: str


# The first that fits names the cause.
CAUSES: dict[IncidentCause, CauseRule] = {
    "upstream": CauseRule(
        logs=get_args(LogResult),
        panel=("worse",),
        evidence="{replays} differ from the earlier replies to the same requests.",
    ),
    "prompt": CauseRule(
        logs=("edit",),
        panel=("steady", "untested"),
        evidence="The change in the logs came with a new revision of the prompt or its parameters.",
    ),
    "traffic": CauseRule(
        logs=("no edit",),
        panel=("steady",),
        evidence="The logs changed with no edit to the prompt, so the mix of requests has changed.",
    ),
    "unknown": CauseRule(
        logs=get_args(LogResult),
        panel=get_args(PanelResult),
        evidence="The logs show the change.",
    ),
}
RECOVERED = "Fresh replies are back at the baseline from before the incident."
DROPPED = (
    "The probes behind its baseline are gone, so driftpanel cannot see a recovery. They were older than "
    "`privacy.retention`, were erased or unpinned, or may no longer be stored."
)


class Attribution(NamedTuple):
    cause: IncidentCause
    panel: PanelResult
    pages: bool


def attribute(watch: PooledWatch, logged: LoggedChange, may_be_hard: bool) -> Attribution:
    """For a change in the logs that the replays have not confirmed."""
    if logged.switched:  # The panel is the new model's, and cannot clear it.
        move = logged.difference
        return Attribution("prompt", "untested", pages_for_switch(move.metric, move.move, watch.settings))
    logs: LogResult = "maybe a hard failure" if may_be_hard else "no edit"
    if logged.edited:
        logs = "edit at a usual level" if watch.is_usual(logged) else "edit"
    panel = panel_beside(watch, logged)
    cause = next(cause for cause, rule in CAUSES.items() if logs in rule.logs and panel in rule.panel)
    # An edit is often meant to change the length, so that alone does not page.
    bad_edit = logs == "edit" and panel != "pending" and logged.declared.metric in RATES
    is_new = logged.declared.metric not in watch.case.changes
    if bad_edit and is_new and not logged.hard and logged.may_be_passing(watch.now):
        return Attribution(cause, "pending", pages=False)
    return Attribution(cause, panel, pages=logged.hard or bad_edit)


def host_to_blame(watch: PooledWatch, changes: Changes) -> str | None:
    """A host whose replies moved clearly further than the others', which themselves have hardly moved."""
    for host in sorted({host for memory in watch.memories for host in memory.fresh if host}):
        its, others = _by_host(watch, host, served=True), _by_host(watch, host, served=False)
        for metric in changes.keys() & its.keys() & others.keys():
            drop = Difference.of(changes[metric])
            moved, rest = its[metric].along(drop), others[metric].along(drop)
            error = math.hypot(its[metric].error, others[metric].error)
            if moved - rest > HOST_APART * error and rest < moved * OTHER_HOSTS:
                return host
    return None


def _by_host(watch: PooledWatch, host: str, served: bool) -> Differences:
    sides = [
        (memory.baseline, merged(totals for name, totals in memory.fresh.items() if (name == host) == served))
        for memory in watch.memories
    ]
    return differences(sides)


def evidence(
    watch: PooledWatch, cause: IncidentCause, changes: Changes, host: str | None = None
) -> tuple[str, ...]:
    state, sentences = watch.state, []
    if Metric.REJECTED in changes and state.rejections:
        sentences.append(_why_rejected(state.rejections))
    if cause == "prompt" and watch.case.switched and (switch := watch.view.live.switch):
        sentences += [switch.sentence, *_beside_the_old_model(watch, changes)]
    elif watch.phase is not Phase.CALM and set(changes) != {Metric.REJECTED}:
        replays = f"{watch.case.replies} fresh replays of {len(watch.baseline_probes)} unchanged requests"
        further = _beside_the_panel(watch) if cause == "upstream" else [_on_the_panel(watch, cause, changes)]
        sentences += [sentence.format(replays=replays) for sentence in (CAUSES[cause].evidence, *further)]
    if host:
        sentences.append(f"Only the replies from host {host} got worse.")
    if state.trip and cause in ("upstream", "unknown") and _came_with(watch, state.trip[0]):
        sentences.append(f"The tripwire tripped too: {describe_trip(state.trip[1])}.")
    if state.renamed and cause in ("upstream", "unknown"):
        cycle, sentence = state.renamed
        if watch.cycle - cycle <= watch.settings.day:
            sentences.append(sentence)
    return tuple(sentences)


def _came_with(watch: PooledWatch, cycle: float) -> bool:
    began = watch.state.case.opened if watch.state.case else watch.cycle
    return abs(began - cycle) <= watch.settings.day


def describe_trip(trip: Change) -> str:
    unusual = round(trip.after * trip.count_after)
    return f"{unusual} of {trip.count_after} replies to its own fixed prompts were unusual"


def _why_rejected(found: Rejections) -> str:
    if found.filtered:
        return "The provider's content filter now blocks requests that it used to accept."
    if found.status == 404:
        return "The provider no longer finds this model (HTTP 404), so it may have been retired."
    how = f"now get HTTP {found.status}" if found.status else "are now rejected"
    naming = f", naming `{found.parameter}`" if found.parameter else ""
    return f"Requests that used to be accepted {how}{naming}."


def _beside_the_panel(watch: PooledWatch) -> list[str]:
    sentences = []
    if watch.phase in INCIDENTS and watch.case.pooled and not watch.case.tripped:
        sentences.append("The routes of this deployment changed together, and were tested together.")
    if any(logged.edited for logged in watch.logged_changes.values()):
        sentences.append("The prompt was edited too, but the requests from before the edit also got worse.")
    elif watch.logged_changes:
        sentences.append("The logs show it too.")
    return sentences


def _beside_the_old_model(watch: PooledWatch, changes: Changes) -> list[str]:
    lanes, sentences = {change.lane for change in changes.values()}, []
    if "live" in lanes:
        sentences.append("Its logged replies differ from those of the earlier model.")
    if "replay" in lanes or watch.case.reproduced:
        replays = f"{watch.case.replies} replays of {len(watch.baseline_probes)} unchanged requests"
        sentences.append(f"{replays} differ from the earlier model's replies to them.")
    return sentences


def _on_the_panel(watch: PooledWatch, cause: IncidentCause, changes: Changes) -> str:
    if changes.keys().isdisjoint(watch.differences):
        return "No replays could test it."
    if cause == "unknown" and watch.case.reproduced is not False:
        return "{replays} do not yet show whether the model changed."
    return "{replays} did not reproduce it."
