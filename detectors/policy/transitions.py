"""Every move of a watch from one phase to another. No other file opens, confirms or closes a case.

| from | to | when | in |
| calm | held | its logs get worse | `follow_logs` |
| calm | held | its deployment's tripwire trips | `follow_trip` |
| calm | held | its sums or its pool's alarm, or its own jump | `raise_alarms` |
| calm | held | its replies get much slower or dearer | `raise_alarms` |
| calm, held, confirming | held | it inherits the panel of its route's earlier model | `_follow_switch` |
| held, confirming | held anew | a further reason comes, with the surge over and no alarm yet | `_open` |
| held | confirming | the hold ends | `case.phase_of` |
| held | confirming | a second sample of the logs shows a hard failure | `follow_logs` |
| confirming, live incident | upstream incident | the panel is worse, alone or pooled | `_blame_upstream` |
| confirming, live incident | upstream incident, as `prompt` | an inherited panel is worse | `_blame_switch` |
| confirming | live incident | the logs show a hard failure or a bad edit | `_explain_logs` |
| confirming | calm | it is harmless, or a week has passed | `_dismiss` |
| upstream incident | recovering, and back | the latest replies look well, or no longer do | `_recover` |
| any incident | calm | replays or logs are back at the baseline | `_recover` |
| any | calm | the switch of model that opened its case is rolled back | `_follow_switch` |
| any incident | calm | nothing is left that could show a recovery | `drop` |
| any | calm, or an incident | the record of incidents says so | `follow_incident` |
| any | calm | a person accepts the present behaviour | `accept` |
"""

from collections.abc import Sequence
from statistics import median_high

from detectors.change.cusum import Cusum
from detectors.findings import Change, Finding, IncidentCause
from detectors.observation import AMOUNTS, EXPENSES, Metric
from detectors.policy import causes, confirmation, expenses, inherited_panel, recovery, thresholds
from detectors.policy.announcements import has_grown, notice
from detectors.policy.case import INCIDENTS, PAST_HOLD, UPSTREAM, Changes, OpenCase, Phase, phase_of
from detectors.policy.differences import Differences
from detectors.policy.inputs import WatchView
from detectors.policy.memory import Memory
from detectors.policy.model_switch import SWITCHED, ModelSwitch, pages_for_switch
from detectors.policy.state import PoolState, Rejections, WatchState
from detectors.policy.watch import PooledWatch


def follow_logs(watch: PooledWatch) -> None:
    """Before a round: open a case for each new change for the worse in the logs."""
    state, changes = watch.state, watch.view.live.changes
    switch = watch.view.live.switch or ModelSwitch()
    stands, restarted = switch.stands and not state.switch_accepted, switch.starts > state.switch_seen[0]
    _follow_switch(watch, switch, stands)
    for metric, logged in changes.items():
        if not watch.matters(logged.difference) or (logged.switched and not stands):
            continue
        is_new = logged.serial > state.changes_seen or (logged.switched and restarted)
        if is_new and watch.is_usual(logged) and not (logged.edited or logged.hard):
            watch.start_short_surge("logs")
        elif is_new or (logged.hard and logged.serial > state.hard_seen):
            case = _open(watch, logged.declared.onset)
            case.logged[metric] = logged.serial
            case.switched |= logged.switched
            if logged.hard:
                case.ready = min(case.ready, watch.cycle)  # A fresh sample has stood in for the hold.
    for logged in changes.values():
        state.changes_seen = max(state.changes_seen, logged.serial)
        if logged.hard:
            state.hard_seen = max(state.hard_seen, logged.serial)


def _follow_switch(watch: PooledWatch, switch: ModelSwitch, stands: bool) -> None:
    state = watch.state
    if not stands and state.case and state.case.switched and state.case.cause != "upstream":
        _close(watch)
    is_inherited = switch.inherited_at > state.switch_seen[1]
    state.switch_seen = switch.starts, switch.inherited_at
    if is_inherited and (not stands or watch.phase in UPSTREAM):
        _start_anew(watch)
    elif is_inherited:
        ready = watch.cycle + watch.settings.hold
        case = state.case = state.case or OpenCase(switch.began_at, watch.cycle, ready)
        case.onset, case.replies, case.errors = switch.began_at, 0, 0
        case.switched, case.inherited, case.alarmed, case.pooled = True, True, True, False
        for memory in watch.memories:
            memory.freeze(switch.inherited_at)
        watch.rewritten = True


def follow_trip(watches: Sequence[PooledWatch], trip: Change) -> None:
    """Before a round: test the routes together, as far as they have earlier replies to compare with."""
    ready = [
        watch
        for watch in watches
        if any(memory.warm for memory in watch.memories)
        if watch.phase not in INCIDENTS and not (watch.state.case and watch.case.inherited)
    ]
    for watch in watches:
        watch.state.trip = watch.cycle, trip
    calm = [watch for watch in ready if watch.phase is Phase.CALM]
    for watch in ready:
        case = _open(watch, trip.onset)
        if watch.phase is Phase.HELD or case.tripped:
            case.pooled = case.tripped = True
    for watch in calm:
        watch.case.surge_shared_by = len(calm)


def raise_alarms(peaks_before: dict[PooledWatch, float], pool_sums: Cusum, alarmed: list[Cusum]) -> None:
    """Once a round's replies are in the sums."""
    pool_alarmed = pool_sums in alarmed
    for watch, peak_before in peaks_before.items():
        state = watch.state
        if state.sums in alarmed:
            _open(watch, state.sums.onset).alarmed = True
        elif watch.phase is Phase.CALM and (since := expenses.onset_of_alarm(watch)) is not None:
            _open(watch, since).alarmed = True
        elif state.peak - peak_before > thresholds.JUMP:  # No alarm yet, but the hold can start.
            _open(watch, state.sums.onset)
        may_join = watch.phase is Phase.CALM or (
            watch.case.opened == watch.cycle and not watch.case.inherited
        )
        if pool_alarmed and watch.probes and may_join:
            _open(watch, pool_sums.onset).pooled = True
    if pool_alarmed:
        pool_sums.reset()


def advance(watches: Sequence[PooledWatch]) -> list[Finding]:
    """After the alarms: move each case on. Incidents are left in their cases, for `announcements`."""
    findings = []
    for watch in watches:
        if watch.phase in INCIDENTS:
            findings += _recover(watch)
    past_hold = [watch for watch in watches if watch.phase in PAST_HOLD]
    for watch in past_hold:
        if watch.case.inherited:
            _blame_switch(watch)
        else:
            _confirm(watch, watches)
    _confirm_together([watch for watch in past_hold if watch.case.pooled])
    for watch in past_hold:
        if watch.case.cause != "upstream":
            findings += _explain_logs(watch)
        if watch.phase is Phase.CONFIRMING:
            findings += _dismiss(watch)
    return findings


def _open(watch: PooledWatch, onset: float) -> OpenCase:
    """Open a case, unless one is still being looked into."""
    old = watch.state.case
    if not old or (old.opened < watch.cycle and not (old.cause or old.alarmed) and watch.surge_is_over):
        case = watch.state.case = OpenCase(onset, watch.cycle, watch.cycle + watch.settings.hold)
        if old:  # With no panel a surge is over at once, while the logs' changes are still unexplained.
            case.logged, case.switched = old.logged, old.switched
        # An onset is a guess. Too early a one must not leave a young watch with nothing to compare with.
        times = [at for memory in watch.memories for at, _ in memory.pending]
        young = not any(memory.baseline for memory in watch.memories)
        end_of_baseline = max(onset, median_high(times)) if young and times else onset
        for memory in watch.memories:
            memory.freeze(end_of_baseline)
        watch.rewritten = True
    return watch.case


def _confirm(watch: PooledWatch, watches: Sequence[PooledWatch]) -> None:
    changes = confirmation.by_itself(watch)
    if changes and watch.phase is Phase.CONFIRMING:
        watch.case.pooled = False  # It would lend its drop to the others.
    _blame_upstream(watch, confirmation.with_the_logs(watch, watches) | changes)


def _confirm_together(group: Sequence[PooledWatch]) -> None:
    suspects = [watch for watch in group if watch.phase is Phase.CONFIRMING]
    if not suspects:
        return
    pooled = confirmation.pooled_differences(group)
    surge_is_over = all(watch.surge_is_over for watch in suspects)
    for watch in suspects:
        _blame_upstream(watch, confirmation.with_the_pool(watch, pooled))
        # The routes leave together: if the best ones left first, the rest would look like a drop.
        if watch.phase is Phase.CONFIRMING and confirmation.pool_is_clear(watch, pooled, surge_is_over):
            watch.case.pooled = False


def _blame_upstream(watch: PooledWatch, changes: Changes) -> None:
    case = watch.case
    if watch.phase in UPSTREAM:
        for metric, change in changes.items():
            known = case.changes.get(metric)
            if known is None or (change.lane == known.lane and has_grown(known, change)):
                case.changes[metric] = change
    elif changes:
        case.cause, case.changes = "upstream", case.changes | changes
        case.reproduced = True if watch.logged_changes else None


def _blame_switch(watch: PooledWatch) -> None:
    """Where the logs show a change too, their figures stand: only they can see a new prompt fix it."""
    case, worse = watch.case, inherited_panel.worse(watch)
    in_logs = {metric: change for metric, change in case.changes.items() if change.lane == "live"}
    if in_logs and inherited_panel.is_outdated(watch):
        case.changes = in_logs
    for metric, change in worse.items():
        logged = watch.logged_changes.get(metric)
        case.cause, case.reproduced = "prompt", True if logged else case.reproduced
        is_as_bad = logged and pages_for_switch(metric, logged.difference.move, watch.settings)
        case.changes.setdefault(metric, logged.change if logged and is_as_bad else change)


def _explain_logs(watch: PooledWatch) -> list[Finding]:
    """Changes in the logs that the panel has not followed: our own prompt, the traffic, or a hard failure."""
    case, changes = watch.case, watch.logged_changes
    may_be_hard = any(logged.may_be_hard for logged in changes.values())
    harmless: dict[IncidentCause, Changes] = {}
    for metric, logged in changes.items():
        unpaged_amount = metric in AMOUNTS and watch.phase is Phase.CONFIRMING
        if unpaged_amount and confirmation.has_improved(watch.differences):
            del case.logged[metric]
            continue
        cause, panel, pages = causes.attribute(watch, logged, may_be_hard)
        if panel == "steady" and (pages or (may_be_hard and metric not in case.changes)):
            case.reproduced = False
        if pages:
            case.cause = "prompt" if "prompt" in (cause, case.cause) else "unknown"
            case.changes.setdefault(metric, logged.change)
        elif panel != "pending" and metric not in case.changes:
            harmless.setdefault(cause, {})[metric] = logged.change
            del case.logged[metric]
            if cause == "traffic":
                watch.note_usual(logged)
    if watch.phase in INCIDENTS:
        return []
    return [found for cause in harmless for found in notice(watch, cause, harmless[cause])]


def _dismiss(watch: PooledWatch) -> list[Finding]:
    if inherited := watch.case.inherited:
        undecided = bool(watch.logged_changes) or inherited_panel.is_undecided(watch)
    else:
        undecided = confirmation.is_undecided(watch)
    if watch.cycle < watch.case.ready + watch.settings.week and undecided:
        return []
    moved = confirmation.noticeable(watch)
    unexplained = {metric: logged.change for metric, logged in watch.logged_changes.items()}
    cause: IncidentCause = "prompt" if inherited else "upstream"
    notices = notice(watch, cause, moved) or notice(watch, "unknown", unexplained)
    if moved and confirmation.has_improved(watch.differences):
        for memory in watch.memories:
            memory.rebase()  # Or the old level would raise alarm after alarm, and hide a later fall.
    for metric in moved.keys() & EXPENSES:
        for memory in watch.memories:
            memory.rebase_metric(metric)
    _close(watch)
    return notices


def _recover(watch: PooledWatch) -> list[Finding]:
    if not recovery.could_be_seen(watch):
        return drop(watch, watch.case.cause or "unknown")
    lately = recovery.latest_differences(watch)
    recovery.fade_old_replies(watch)
    if watch.phase in UPSTREAM and lately:
        _follow_latest_replies(watch, lately)
    if recovery.is_complete(watch, lately):
        _close(watch)
    return []


def _follow_latest_replies(watch: PooledWatch, lately: Differences) -> None:
    """Keep a window of the replies since they last looked more like the incident than like the baseline."""
    if not recovery.looks_well(watch, lately):
        watch.case.recovering_since = None
        for memory in watch.memories:
            memory.restart_recovery()
        watch.rewritten = True
    elif watch.phase is Phase.UPSTREAM_INCIDENT:
        watch.case.recovering_since = watch.cycle


def drop(watch: PooledWatch, cause: IncidentCause) -> list[Finding]:
    """End an incident that can never be seen to recover. A person must accept what comes next."""
    _close(watch)
    watch.state.announced = watch.state.rejections = None
    watch.state.unaccepted = True
    return [Finding(watch.id, "dropped", cause, evidence=(causes.DROPPED,))]


def _start_anew(watch: PooledWatch) -> None:
    """Inherited probes learn the new model's ways, as new ones would."""
    for probe in watch.probes:
        probe.memory = probe.memory if probe.pinned else Memory()
    watch.memories, watch.rewritten = [probe.memory for probe in watch.probes], True


def _close(watch: PooledWatch) -> None:
    if watch.state.case and watch.state.case.inherited:
        _start_anew(watch)
    watch.state.case, watch.state.peak = None, 0
    watch.state.sums.reset()
    watch.state.expenses.clear()
    for memory in watch.memories:
        memory.thaw()
    watch.rewritten = True


def follow_incident(state: WatchState, incident: Finding | None, cycle: float) -> None:
    paged = phase_of(state.case, cycle) in INCIDENTS or (state.rejections and state.rejections.change)
    if incident is None and state.announced:
        state.announced = state.case = state.rejections = None
    elif incident and not paged:
        changes = {change.metric: change for change in incident.changes}
        if rejected := changes.pop(Metric.REJECTED, None):
            state.rejections = Rejections(cycle, rejected.onset, change=rejected)
        if changes:
            onset = min(change.onset for change in changes.values())
            state.case = OpenCase(onset, cycle, cycle, cause=incident.cause, changes=changes)
            state.case.reproduced = incident.reproduced
            state.case.switched = any(sentence.startswith(SWITCHED) for sentence in incident.evidence)
            state.case.inherited = state.case.switched and any(c.lane == "replay" for c in changes.values())
    state.announced = state.announced or incident


def accept(pool: PoolState, view: WatchView) -> None:
    old = pool.watches[view.id]
    pool.watches[view.id] = WatchState(
        changes_seen=old.changes_seen,
        hard_seen=old.changes_seen,
        names=old.names,
        switch_seen=old.switch_seen,
        # The incident is closed by now, so the switch that stands is taken to be what was accepted.
        switch_accepted=old.switch_accepted or bool(view.live.switch and view.live.switch.stands),
    )
    pool.sums.reset()
    for probe in view.probes:
        probe.memory = Memory()
