"""Words one queued message and sends it, once."""

import logging
from datetime import datetime

from alerts.slack import messages
from alerts.slack.blocks import Payload
from alerts.slack.client import Bot, Thread, Undelivered
from alerts.values import PageSummary
from monitor.config import Config
from monitor.errors import UserError
from monitor.incidents import evidence
from monitor.incidents.notices import notices_to_post
from monitor.incidents.summaries import summarise_page
from monitor.jobs.notify.channels import connect
from monitor.store.database import Store
from monitor.store.incidents import Page, incidents_on_page
from monitor.store.outbox import THREAD_ONLY, Message
from monitor.store.tables import Watch

log = logging.getLogger(__name__)

_BAD_BLOCKS = ("invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long", "msg_too_long")


class SlackSender:
    def __init__(self, config: Config, *, drill: bool) -> None:
        self._config = config
        self._drill = drill
        self._slack = connect(config)

    def send(self, store: Store, message: Message, now: datetime) -> Thread | None:
        """The thread that the message started, if any. Raises Undelivered."""
        try:
            self._slack = connect(self._config)  # A secret's file may have been rotated.
        except UserError as error:  # One bad file must not hold up every page.
            log.warning("using Slack's last secrets", extra={"problem": str(error)})
        if message.kind == "notice":
            self._post_notice(store, message, now)
            return None
        if message.page_id is None:
            self._post(_payload_without_page(message), None)
            return None
        with store.read() as session:
            row = session.get_one(Page, message.page_id)
            page = summarise_page(session, self._config, incidents_on_page(session, row.id), now, self._drill)
        if message.kind == "reminder" and not any(incident.waiting for incident in page.incidents):
            return None
        if isinstance(self._slack, Bot) and row.slack_channel and row.slack_ts:
            try:
                _add_to_thread(self._slack, Thread(row.slack_channel, row.slack_ts), store, message, page)
                return None
            except Undelivered as failure:
                if message.kind in THREAD_ONLY or not failure.permanent:
                    raise
                log.warning(
                    "Slack refused a reply; posting it as a new message", extra={"reason": str(failure)}
                )
        return None if message.kind in THREAD_ONLY else self._post(_payload(message, page), row.channel)

    def _post_notice(self, store: Store, message: Message, now: datetime) -> None:
        """To the routes' channel, or to the default one if they have several."""
        with store.read() as session:
            watch = session.get(Watch, message.facts["watch"])
            rows = notices_to_post(session, watch, message.queued_at, now) if watch else []
            page = summarise_page(session, self._config, rows, now) if rows else None
        if page:
            channels = {self._config.route(notice.route).channel for notice in page.incidents}
            self._post(messages.notice(page), channels.pop() if len(channels) == 1 else None)

    def _post(self, payload: Payload, channel: str | None) -> Thread | None:
        """A page in the wrong channel, or only its first two lines, is better than none."""
        if self._slack is None:
            log.warning("no Slack is configured", extra={"alert": payload["text"].replace("\n", ". ")})
            return None
        try:
            return self._slack.post(payload, channel)
        except Undelivered as failure:
            if failure.code in _BAD_BLOCKS and payload["blocks"]:
                log.warning("Slack refused a layout; sending plain text", extra={"reason": str(failure)})
                return self._post(payload | {"blocks": []}, channel)
            if failure.permanent and channel:
                log.warning("using the default channel", extra={"channel": channel, "reason": str(failure)})
                return self._post(payload, None)
            raise


def _add_to_thread(bot: Bot, thread: Thread, store: Store, message: Message, page: PageSummary) -> None:
    if message.kind == "refresh":
        bot.rewrite(thread, messages.opening(page))
    elif message.kind == "chart":
        _attach_chart(bot, thread, store, page)
    else:
        bot.reply(thread, _payload(message, page), broadcast=message.kind not in THREAD_ONLY)


def _attach_chart(bot: Bot, thread: Thread, store: Store, page: PageSummary) -> None:
    from alerts.slack.chart import draw_chart  # Imported late: only a bot needs an imaging library.

    for change in page.lead.worst_first:
        with store.read() as session:
            points = evidence.series(session, page.lead, change)
        if points:
            chart = draw_chart(change.metric, points, page.lead.onset)
            bot.attach(thread, chart, messages.chart_title(page, change.metric))
            return


def _payload(message: Message, page: PageSummary) -> Payload:
    if message.kind == "news":
        return messages.update(page, **message.facts)
    layouts = {"opened": messages.opening, "reminder": messages.reminder, "ended": messages.ending}
    return layouts[message.kind](page)


def _payload_without_page(message: Message) -> Payload:
    facts = message.facts
    if message.kind == "trouble":
        return messages.health_alert(facts["problem"], message.queued_at)
    if message.kind == "mended":
        since = datetime.fromisoformat(facts["since"])
        return messages.health_alert_cleared(facts["problem"], since, message.queued_at)
    return messages.digest(**facts)
