"""Notices: changes that page nobody. Slack hears once of those that replays have confirmed upstream."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlmodel import Session, col, select

from detectors.findings import Change
from detectors.observation import MEANINGS
from monitor.config import Config
from monitor.incidents.mutes import active_mutes, muted_until
from monitor.store.incidents import Incident, paged_upstream
from monitor.store.outbox import Message, queue_once
from monitor.store.tables import Watch

_SAME_NOTICE_WITHIN = timedelta(days=7)
_BETWEEN_POSTS = timedelta(days=1)  # For one deployment.


def record_notice(session: Session, config: Config, notice: Incident, now: datetime) -> None:
    earlier = session.exec(select(Incident).filter_by(watch_id=notice.watch_id, severity="notice")).all()
    for other in earlier:
        if other.updated_at > now - _SAME_NOTICE_WITHIN and _notice_key(other) == _notice_key(notice):
            restated = ("changes", "evidence", "host", "reproduced", "updated_at", "closed_at")
            other.sqlmodel_update({name: getattr(notice, name) for name in restated})
            other.repeats += 1
            return
    session.add(notice)
    watch, slack = session.get_one(Watch, notice.watch_id), config.alerts.slack
    known = [change for other in earlier if other.cause == "upstream" for change in other.changes]
    is_news = _is_confirmed(notice) and not all(_is_known(change, known) for change in notice.changes)
    if slack and slack.post_notices and is_news and notices_to_post(session, watch, now, now):
        _queue_post(session, watch, now)


def notices_to_post(
    session: Session, on: Watch, since: datetime, now: datetime
) -> list[tuple[Incident, Watch]]:
    """Those on that watch's deployment. None while it has a regression, whose page says that it changed."""
    if (on.endpoint, on.model) in paged_upstream(session):
        return []
    query = select(Incident, Watch).join(Watch).filter_by(endpoint=on.endpoint, model=on.model)
    query = query.where(
        Incident.severity == "notice", Incident.cause == "upstream", Incident.opened_at >= since
    )
    mutes = active_mutes(session, now)
    rows = session.exec(query.order_by(col(Incident.id)))
    return [
        (notice, watch) for notice, watch in rows if _is_confirmed(notice) and not muted_until(mutes, watch)
    ]


def _queue_post(session: Session, watch: Watch, now: datetime) -> None:
    topic = f"notice {watch.endpoint}/{watch.shown_model}"
    last = session.exec(select(Message).filter_by(topic=topic).order_by(col(Message.id).desc())).first()
    if last is None or abs(now - last.queued_at) >= _BETWEEN_POSTS:
        # Replicas that saw the same last post make the same key, so only one of them queues the next.
        queue_once(session, "notice", topic, f"{topic} after {last and last.id}", now, {"watch": watch.id})


def _is_confirmed(notice: Incident) -> bool:
    """A new served name or a trip is not. Nor are fewer unusual replies, which follow any passing glitch."""
    replayed = (change for change in notice.changes if change.lane != "tripwire")
    return any(change.move > 0 or MEANINGS[change.metric].scale != "share" for change in replayed)


def _is_known(change: Change, known: Sequence[Change]) -> bool:
    """A lasting change is noticed again each week, until the baseline has taken it in."""
    same_way = (old for old in known if old.metric == change.metric and old.move * change.move > 0)
    return any(abs(change.after - old.after) < abs(old.move) / 2 for old in same_way)


def _notice_key(notice: Incident) -> object:
    """What makes two notices the same: which metrics moved which way or, if none did, their words."""
    moves = {(change.metric, change.move > 0) for change in notice.changes}
    trips = [change.onset for change in notice.changes if change.lane == "tripwire"]  # Each is its own event.
    return notice.cause, moves or notice.evidence, trips
