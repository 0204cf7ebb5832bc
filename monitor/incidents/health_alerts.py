"""Health alerts: trouble of the monitor itself, said once when it starts and once when it ends.

Those about the logs are worded here, those about a watch in monitor/watches/state.py, and those about the
judge in monitor/judge/trust.py.
"""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta

from sqlmodel import Session

from alerts.phrases import listing, span
from monitor.config import Config
from monitor.store.incidents import HealthAlert, open_health_alerts
from monitor.store.intake import IntakeState
from monitor.store.outbox import queue
from monitor.store.panels import active_watches, expect_round
from monitor.store.tables import Watch

log = logging.getLogger(__name__)

Notes = dict[int, tuple[Watch, str]]  # By the watch's id.

_FAILURES_BEFORE_ALERT = 3
_LONGEST_SILENCE = timedelta(days=3)  # Longer than a weekend.
_GRACE = timedelta(minutes=25)
_NOTES_TOLD = 5
_OF_THE_INSTALLATION = ("budget", "thin", "cycles")  # One more watch that these touch is no news.
_OVERDUE = "its replays are overdue; see the daemon's log"
_FORMAT_CHANGED = (
    "Cannot read the logs: most new records hold no request and reply that driftpanel knows. "
    "If their format has changed, `driftpanel score` on a sample shows why they are skipped."
)


def set_health_alert(
    session: Session,
    config: Config,
    key: str,
    problem: str | None,
    now: datetime,
    watches: Iterable[int] = (),
) -> None:
    """Raise the alert named `key`, or clear it when `problem` is None. It is safe to repeat either."""
    alert = session.get(HealthAlert, key)
    if alert and problem:
        alert.problem, alert.watches = problem, sorted(watches)
    elif problem:
        session.add(HealthAlert(key=key, problem=problem, since=now, watches=sorted(watches)))
        log.warning("health alert", extra={"problem": problem})
        if config.alerts.slack:
            queue(session, "trouble", f"health {key}", now, facts={"problem": problem})
    elif alert:
        session.delete(alert)
        log.info("health alert cleared", extra={"problem": alert.problem})
        if config.alerts.slack:
            facts = {"problem": alert.problem, "since": alert.since.isoformat()}
            queue(session, "mended", f"health {key}", now, facts=facts)


def review_health(session: Session, config: Config, up_since: datetime, now: datetime) -> None:
    """An alert whose cause is no longer found is cleared, whatever removed the cause."""
    set_health_alert(session, config, "logs", _of_the_logs(IntakeState.load(session), now), now)
    alerts: dict[str, list[HealthAlert]] = defaultdict(list)
    for alert in open_health_alerts(session):
        if not alert.key.startswith(("logs", "judge")):  # These are not about single watches.
            alerts[alert.key.partition(" #")[0]].append(alert)
    # Rounds that fell due while no daemon ran are not held against this one.
    settled = "cycles" in alerts or now - _GRACE > expect_round(up_since, config.replay.every)
    affected: dict[str, Notes] = defaultdict(dict)
    for watch in active_watches(session):
        overdue = {"cycles": _OVERDUE} if settled and watch.is_stale(now - _GRACE) else {}
        for cause, note in (overdue | watch.alerts).items():
            affected[cause][watch.id] = watch, note
    for cause in sorted(alerts.keys() | affected.keys()):
        for key, notes in _by_alert(cause, affected[cause], alerts[cause], config, now).items():
            set_health_alert(session, config, key, " ".join(_sentences(notes)) or None, now, notes)


def _by_alert(
    cause: str, notes: Notes, alerts: Sequence[HealthAlert], config: Config, now: datetime
) -> dict[str, Notes]:
    """A watch that the cause reaches much later gets a new alert, so that an old one hides nothing."""
    grouped: dict[str, Notes] = {alert.key: {} for alert in alerts}
    owners = {id: alert.key for alert in alerts for id in alert.watches}
    new_key = f"{cause} #{now:%m%d%H%M}" if alerts else cause
    for id, (watch, note) in notes.items():
        joins = alerts and _is_part_of(alerts[-1], watch, config, now)
        grouped.setdefault(owners.get(id, alerts[-1].key if joins else new_key), {})[id] = watch, note
    return grouped


def _is_part_of(alert: HealthAlert, watch: Watch, config: Config, now: datetime) -> bool:
    if alert.key in _OF_THE_INSTALLATION or not alert.watches:
        return True
    if alert.key.startswith("endpoint"):  # Each watch notices an outage at its own pace.
        return (
            now - alert.since < max(timedelta(hours=3), 3 * config.replay.every)
            or watch.first_seen_at > alert.since
        )
    return now - alert.since < timedelta(minutes=15)


def _sentences(notes: Notes) -> Iterator[str]:
    places: dict[str, list[str]] = defaultdict(list)
    for watch, note in notes.values():
        places[note].append(f"{watch.route} ({watch.shown_model})")
    groups = list(places.items())
    for note, names in groups[:_NOTES_TOLD]:
        yield f"{listing(names, most=8)}: {note}."
    if rest := [name for _, names in groups[_NOTES_TOLD:] for name in names]:
        yield f"The same applies to {listing(rest, most=8)}; see `driftpanel status`."


def _of_the_logs(intake: IntakeState, now: datetime) -> str | None:
    if intake.failures >= _FAILURES_BEFORE_ALERT:
        return f"Cannot read the logs: {intake.problem or 'the source does not answer'}"
    if intake.unreadable:
        return _FORMAT_CHANGED
    last = intake.traffic_at or intake.first_sampled_at
    if last and intake.sampled_at and intake.sampled_at - last > _LONGEST_SILENCE:
        return (
            f"The logs have had no new request to watch for {span(now - last)}. Replays go on, but panels "
            "are not renewed and prompt edits are missed. Check the logger, `source` and `privacy.include`."
        )
    return None
