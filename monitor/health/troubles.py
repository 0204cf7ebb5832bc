"""Keeps the health alerts in step with what is wrong now: one alert and one all-clear for each cause."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta

from sqlmodel import Session

from alerts.phrases import listing, span
from monitor.config import Config
from monitor.oncall.health import report_health
from monitor.store.incidents import open_troubles
from monitor.store.panels import active_watches, expect_round
from monitor.store.tables import Watch
from monitor.traffic.state import IntakeState

_FAILURES_BEFORE_ALERT = 3
_LONGEST_SILENCE = timedelta(days=3)  # Longer than a weekend.
_GRACE = timedelta(minutes=25)
_NOTES_TOLD = 5
_OF_ALL_WATCHES = ("budget", "thin")  # One more watch that these touch is no news.
_OVERDUE = "its replays are overdue; see the daemon's log"
_FORMAT_CHANGED = (
    "Cannot read the logs: most new records hold no request and reply that driftpanel knows. "
    "If their format has changed, `driftpanel score` on a sample shows why they are skipped."
)


def review_health(session: Session, config: Config, up_since: datetime, now: datetime) -> None:
    """An alert whose cause is no longer found is cleared, whatever removed the cause."""
    open_keys = {trouble.key for trouble in open_troubles(session) if not trouble.key.startswith("judge")}
    # Rounds that fell due while no daemon ran are not held against this one.
    settled = "cycles" in open_keys or now - _GRACE > expect_round(up_since, config.replay.every)
    affected: dict[str, dict[str, list[Watch]]] = defaultdict(lambda: defaultdict(list))
    for watch in active_watches(session):
        overdue = {"cycles": _OVERDUE} if settled and watch.is_stale(now - _GRACE) else {}
        for key, note in (overdue | watch.alerts).items():
            affected[key][note].append(watch)

    report_health(session, config, "logs", _of_the_logs(IntakeState.load(session), now), now)
    for key in open_keys - affected.keys() - {"logs"}:
        report_health(session, config, key, None, now)
    for key, by_note in affected.items():
        ids = [] if key in _OF_ALL_WATCHES else [watch.id for group in by_note.values() for watch in group]
        report_health(session, config, key, " ".join(_sentences(by_note)), now, ids)


def _sentences(by_note: dict[str, list[Watch]]) -> Iterator[str]:
    groups = list(by_note.items())
    for note, watches in groups[:_NOTES_TOLD]:
        yield f"{_places(watches)}: {note}."
    if rest := [watch for _, watches in groups[_NOTES_TOLD:] for watch in watches]:
        yield f"Likewise {_places(rest)}; see `driftpanel status`."


def _places(watches: list[Watch]) -> str:
    return listing([f"{watch.route} ({watch.model})" for watch in watches], most=8)


def _of_the_logs(intake: IntakeState, now: datetime) -> str | None:
    if intake.failures >= _FAILURES_BEFORE_ALERT:
        return f"Cannot read the logs: {intake.problem or 'the source does not answer'}"
    if intake.unreadable:
        return _FORMAT_CHANGED
    last = intake.traffic_at or intake.first_sampled_at
    if last and intake.sampled_at and intake.sampled_at - last > _LONGEST_SILENCE:
        return (
            f"The logs have had no new request to watch for {span(now - last)}. Replays go on, but panels "
            "are not renewed and edits go unseen. Check the logger, `source` and `privacy.include`."
        )
    return None
