"""The notify job: mutes that ran out, reminders, then the outbox.

A message is sent first and marked afterwards, so a crash between the two repeats it and none loses it.
"""

import logging
import time
from collections.abc import Callable
from datetime import datetime, timedelta

from sqlmodel import Session, col, delete, exists, or_, select, update

from alerts.slack.client import Thread, Undelivered
from monitor.clock import Clock
from monitor.config import Config
from monitor.incidents.mutes import apply_mutes
from monitor.incidents.pages import paging
from monitor.jobs.notify.channels import explain
from monitor.jobs.notify.delivery import SlackSender
from monitor.store.checkpoints import load_checkpoint, save_checkpoint
from monitor.store.database import Store
from monitor.store.incidents import Incident, Page
from monitor.store.leases import Lease
from monitor.store.outbox import LONGEST_WAIT, THREAD_ONLY, Message, pending

log = logging.getLogger(__name__)

_LONGEST_BACK_OFF = 300
_LONGEST_FLUSH = 15  # Seconds that a flush waits, in all, when Slack has asked for a pause.
_PAUSE = "slack pause"
_THREAD_ATTEMPTS = 12  # Then a message that is only for a thread is dropped, so that the page can end.


class NotifyJob:
    def __init__(
        self,
        config: Config,
        clock: Clock,
        *,
        drill: bool = False,
        sleep: Callable[[float], object] = time.sleep,
    ) -> None:
        self._config = config
        self._clock = clock
        self._sleep = sleep
        self._sender = SlackSender(config, drill=drill)

    def is_due(self, store: Store) -> bool:
        now = self._clock()
        due = [col(at) <= now for at in (Message.due_at, Page.remind_at, Incident.muted_until)]
        due.append(col(Message.due_at) > now + LONGEST_WAIT)
        with store.read() as session:
            return bool(session.exec(select(or_(*(exists().where(each) for each in due)))).one())

    def run(self, lease: Lease, flush: bool = False) -> None:
        """With `flush`, each pending message is tried once more, whatever its back-off."""
        if not flush and not self.is_due(lease.store):
            return
        with lease.write() as session:
            self._apply_mutes_and_remind(session)
            messages = pending(session)
        newest_refresh = {message.topic: message for message in messages if message.kind == "refresh"}
        held_up: set[str] = set()
        wait_left = _LONGEST_FLUSH
        for message in messages:
            if message.topic in held_up:
                continue
            pause = self._pause(lease.store)
            if flush and 0 < pause <= wait_left:
                self._sleep(pause)
                wait_left -= round(pause)
            if not flush and (pause > 0 or not message.is_due(self._clock())):
                held_up.add(message.topic)
            elif message.kind == "refresh" and message is not newest_refresh[message.topic]:
                _finish(lease, message)
            elif not self._attempt(lease, message):
                held_up.add(message.topic)

    def _apply_mutes_and_remind(self, session: Session) -> None:
        with paging(session, self._config, self._clock()) as pager:
            apply_mutes(pager)
            # A page that Slack has yet to take is not repeated, or an outage would end in a flood.
            unsent = {message.page_id for message in pending(session)}
            for page in session.exec(select(Page).where(col(Page.remind_at) <= pager.now)).all():
                pager.remind(page, may_repeat=page.id not in unsent)

    def _pause(self, store: Store) -> float:
        """How many more seconds Slack has asked us to keep quiet."""
        with store.read() as session:
            left = float(load_checkpoint(session, _PAUSE).get("until", 0)) - self._clock().timestamp()
        return left if left <= LONGEST_WAIT.total_seconds() else 0

    def _attempt(self, lease: Lease, message: Message) -> bool:
        """Whether the message is out of the way."""
        # Postponed first: this proves the lease, and a message that crashes us cannot starve the others.
        message.attempts += 1
        with lease.write() as session:
            _postpone(session, message, self._clock())
        try:
            thread = self._sender.send(lease.store, message, self._clock())
        except Undelivered as failure:
            return self._after_failure(lease, message, failure)
        event = "page sent" if message.kind == "opened" else "message sent"
        log.info(event, extra={"kind": message.kind, "topic": message.topic})
        _finish(lease, message, thread)
        return True

    def _after_failure(self, lease: Lease, message: Message, failure: Undelivered) -> bool:
        message.error = explain(failure)
        log.warning("message not delivered", extra={"kind": message.kind, "reason": message.error})
        if message.kind in THREAD_ONLY and (failure.permanent or message.attempts >= _THREAD_ATTEMPTS):
            _finish(lease, message)
            return True
        now = self._clock()
        with lease.write() as session:
            due_at = _postpone(session, message, now, at_least=failure.retry_after)
            # Those behind it wait as long, so that the job can stay idle meanwhile.
            session.exec(update(Message).filter_by(topic=message.topic).values(due_at=due_at))
            if failure.retry_after:
                save_checkpoint(session, _PAUSE, {"until": now.timestamp() + failure.retry_after})
        return False


def _postpone(session: Session, message: Message, now: datetime, at_least: float = 0) -> datetime:
    back_off = min(2 ** min(message.attempts - 1, 20), _LONGEST_BACK_OFF)
    due_at = now + timedelta(seconds=max(back_off, at_least))
    row = update(Message).filter_by(id=message.id)
    session.exec(row.values(due_at=due_at, attempts=message.attempts, error=message.error))
    return due_at


def _finish(lease: Lease, message: Message, thread: Thread | None = None) -> None:
    with lease.write() as session:
        if message.key:
            session.exec(update(Message).filter_by(id=message.id).values(due_at=None, facts={}, error=None))
        else:
            session.exec(delete(Message).filter_by(id=message.id))
        if thread:
            page = update(Page).filter_by(id=message.page_id)
            session.exec(page.values(slack_channel=thread.channel, slack_ts=thread.ts))
