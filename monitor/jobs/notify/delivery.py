"""Words one queued message and sends it, once."""

import logging
from collections.abc import Callable
from datetime import datetime

from alerts.phrases import metric_name
from alerts.slack import blocks, messages, wording
from alerts.slack.blocks import Payload
from alerts.slack.client import Bot, Thread, Undelivered, Webhooks
from alerts.slack.values import Story
from monitor.config import Config
from monitor.incidents import evidence
from monitor.incidents.summaries import story_of
from monitor.jobs.notify.channels import connect
from monitor.store.database import Store
from monitor.store.incidents import Incident, Page, incidents_of
from monitor.store.outbox import Message

log = logging.getLogger(__name__)

_OF_A_PAGE: dict[str, Callable[[Story], Payload]] = {
    "opened": messages.page,
    "refresh": messages.page,
    "reminder": messages.reminder,
    "ended": messages.ending,
}
_STANDS_ALONE = ("opened", "reminder", "ended")  # The rest make sense only in a thread.
_BAD_BLOCKS = ("invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long", "msg_too_long")


class Courier:
    def __init__(self, config: Config, *, drill: bool) -> None:
        self._config = config
        self._drill = drill
        self._slack = connect(config)

    def send(self, store: Store, message: Message, now: datetime) -> Thread | None:
        """The thread that the message started, if any. Raises Undelivered."""
        if message.page_id is None:
            self._post(_standalone(message), None)
            return None
        with store.read() as session:
            page = session.get_one(Page, message.page_id)
            story = story_of(session, self._config, incidents_of(session, page), now, drill=self._drill)
        if message.kind == "reminder" and not any(hit.waiting for hit in story.hits):
            return None
        if isinstance(self._slack, Bot) and page.slack_channel and page.slack_ts:
            try:
                _add_to_thread(self._slack, Thread(page.slack_channel, page.slack_ts), store, message, story)
                return None
            except Undelivered as failure:
                if not (failure.permanent and message.kind in _STANDS_ALONE):
                    raise
                log.warning("Slack refused a reply; posting it anew", extra={"reason": str(failure)})
        return self._post(_of_a_page(message, story), page.channel) if message.kind in _STANDS_ALONE else None

    def _post(self, payload: Payload, channel: str | None) -> Thread | None:
        if self._slack is None:
            log.warning("no Slack is configured", extra={"alert": payload["text"].replace("\n", ". ")})
            return None
        return _post_somehow(self._slack, payload, channel)


def _post_somehow(slack: Bot | Webhooks, payload: Payload, channel: str | None) -> Thread | None:
    """A page in the wrong channel, or only its first two lines, is better than none."""
    try:
        return slack.post(payload, channel)
    except Undelivered as failure:
        if failure.code in _BAD_BLOCKS and payload["blocks"]:
            log.warning("Slack refused a layout; sending plain text", extra={"reason": str(failure)})
            return _post_somehow(slack, payload | {"blocks": []}, channel)
        if failure.permanent and channel:
            log.warning("using the default channel", extra={"channel": channel, "reason": str(failure)})
            return _post_somehow(slack, payload, None)
        raise


def _add_to_thread(bot: Bot, thread: Thread, store: Store, message: Message, story: Story) -> None:
    if message.kind == "refresh":
        bot.rewrite(thread, _of_a_page(message, story))
    elif message.kind == "chart":
        _attach_chart(bot, thread, store, story)
    else:
        bot.reply(thread, _of_a_page(message, story), broadcast=message.kind != "news")


def _attach_chart(bot: Bot, thread: Thread, store: Store, story: Story) -> None:
    from alerts.slack.chart import draw_chart  # Imported late: only a bot needs an imaging library.

    lead = story.lead
    for shift in lead.shifts:
        with store.read() as session:
            points = evidence.series(session, session.get_one(Incident, lead.id), shift)
        if points:
            title = f"{'[DRILL] ' * story.drill}{metric_name(shift.metric)} on {wording.place(lead)}"
            bot.attach(thread, draw_chart(shift.metric, points, lead.onset), blocks.inert(title, 200))
            return


def _of_a_page(message: Message, story: Story) -> Payload:
    return (
        messages.news(story, **message.facts) if message.kind == "news" else _OF_A_PAGE[message.kind](story)
    )


def _standalone(message: Message) -> Payload:
    facts = message.facts
    if message.kind == "trouble":
        return messages.trouble(facts["problem"], message.queued_at)
    if message.kind == "mended":
        return messages.mended(facts["problem"], datetime.fromisoformat(facts["since"]), message.queued_at)
    return messages.digest(**facts)
