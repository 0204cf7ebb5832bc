"""One page per cause, and what each page must say as its incidents move on."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from sqlmodel import Session

from monitor.config import Config
from monitor.store.incidents import Incident, Page, incidents_on_page, open_regressions
from monitor.store.outbox import THREAD_ONLY, Kind, queue
from monitor.store.tables import Watch

log = logging.getLogger(__name__)

# Onsets are estimates. One that falls this long after a page was sent is a second change, and pages again.
_SAME_CHANGE_WITHIN = timedelta(days=1)


class Pager:
    """Gathers what one transaction does to incidents, so that each page speaks of it once."""

    def __init__(self, session: Session, config: Config, now: datetime) -> None:
        self.session = session
        self.config = config
        self.now = now
        self._opened: set[int] = set()
        # By page and event, the incidents that it happened to.
        self._events: dict[int, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))

    def page(self, incident: Incident, watch: Watch) -> None:
        """Put the incident on the page of its cause, unless it has a page or nobody is to hear of it."""
        if incident.page_id or incident.muted_until or incident.state != "open":
            return
        channel = self.config.route(watch.route).channel
        page = self._page_with_same_cause(incident, watch, channel) or self._open_page(channel)
        incident.page_id = page.id
        self.note(incident, "joined")

    def note(self, incident: Incident, event: str) -> None:
        if incident.page_id:
            self._events[incident.page_id][event].append(incident.id)

    def close(self, incident: Incident, state: str) -> None:
        incident.state, incident.closed_at, incident.muted_until = state, self.now, None
        self.note(incident, state)
        log.info("incident closed", extra={"incident": incident.id, "state": state})

    def remind(self, page: Page, *, may_repeat: bool) -> None:
        """Repeat the page if it still waits for someone, and set when to look at it again."""
        page.remind_at = self._next_reminder()
        incidents = incidents_on_page(self.session, page.id)
        if any(each.state == "open" and not (each.muted_until or w.retired_at) for each, w in incidents):
            page.ended_at = None  # A quiet route has come back with its incident.
            if may_repeat:
                self._queue("reminder", page)
        elif self._end_if_over(page):  # The last route with an open incident has gone quiet.
            self._queue("refresh", page)

    def queue_messages(self) -> None:
        for page_id, events in self._events.items():
            page = self.session.get_one(Page, page_id)
            if page_id in self._opened:
                self._queue("opened", page)
                self._queue("chart", page)
                continue
            events.pop("restated", None)  # New figures are worth a rewrite, but not a reply.
            if not self._end_if_over(page):
                for event, incidents in events.items():
                    self._queue("news", page, event=event, incidents=incidents)
            self._queue("refresh", page)

    def _page_with_same_cause(self, incident: Incident, watch: Watch, channel: str | None) -> Page | None:
        for other, other_watch in reversed(open_regressions(self.session)):
            if other.page_id and _page_key(other, other_watch) == _page_key(incident, watch):
                page = self.session.get_one(Page, other.page_id)
                in_time = incident.onset <= page.opened_at + _SAME_CHANGE_WITHIN
                if in_time and page.channel == channel and not page.ended_at:
                    return page
        return None

    def _open_page(self, channel: str | None) -> Page:
        page = Page(channel=channel, opened_at=self.now, remind_at=self._next_reminder())
        self.session.add(page)
        self.session.flush()
        self._opened.add(page.id)
        return page

    def _end_if_over(self, page: Page) -> bool:
        """A quiet route neither holds a page open nor ends one by itself."""
        incidents = incidents_on_page(self.session, page.id)
        unclosed = [watch for incident, watch in incidents if not incident.closed_at]
        if not unclosed:
            page.remind_at = None
        if page.ended_at or len(unclosed) == len(incidents) or not all(w.retired_at for w in unclosed):
            return False
        page.ended_at = self.now
        self._queue("ended", page)
        return True

    def _next_reminder(self) -> datetime | None:
        slack = self.config.alerts.slack
        return self.now + slack.remind_after if slack else None

    def _queue(self, kind: Kind, page: Page, **facts: object) -> None:
        slack = self.config.alerts.slack
        if kind not in THREAD_ONLY or (slack and slack.bot_token_env):
            queue(self.session, kind, f"page {page.id}", self.now, page_id=page.id, facts=facts)


@contextmanager
def paging(session: Session, config: Config, now: datetime) -> Iterator[Pager]:
    """Every change to an incident is made inside this, which queues its messages in the same transaction."""
    pager = Pager(session, config, now)
    yield pager
    pager.queue_messages()


def _page_key(incident: Incident, watch: Watch) -> tuple[str, ...]:
    """Incidents with the same key share a page.

    An edit or new traffic belongs to a route, whichever models serve it. An unexplained change goes with
    its deployment, since a provider's change looks like that on a route that cannot be replayed.
    """
    if incident.cause in ("prompt", "traffic"):
        return (incident.cause, watch.route)
    return ("deployment", watch.endpoint, watch.model)
