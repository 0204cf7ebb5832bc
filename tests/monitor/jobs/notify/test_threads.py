import io

from PIL import Image

from monitor.incidents.actions import acknowledge
from tests.support.oncall import FENCED, GOOD

HISTORY = [(hours, GOOD, None) for hours in range(4, 40)] + [(1, FENCED, "fenced")] * 9


def test_a_bot_keeps_a_page_in_one_thread_whose_first_message_stays_current(any_desk):
    desk = any_desk
    desk.configure({"mention": "U012AB3CD"}, bot=True)
    desk.probe("support", "Total?", HISTORY)
    desk.find("support")
    desk.find("billing")
    [first, _] = desk.slack.posts
    assert "1 more route affected" in first.current["text"]

    desk.find("support", "worse", changes=[desk.change(after=0.1)])
    desk.act(acknowledge, 1, "ana")
    assert first.current["text"].startswith("🟡 Replies are fenced")
    assert "Format compliance fell from 96% to 10%" in first.current["text"]
    assert "acknowledged by ana" in str(first.current)

    desk.find("support", "recovered")
    desk.find("billing", "recovered")
    replies = desk.slack.posts[1:]
    assert [reply.text.split(":")[0] for reply in replies] == [
        "Also affected",
        "Worse",
        "Acknowledged",
        "Recovered",
        "🟢 Recovered",
    ]
    assert {reply.thread_ts for reply in replies} == {first.ts}
    assert [reply.payload["reply_broadcast"] for reply in replies] == [False] * 4 + [True]
    assert ["<@U012AB3CD>" in reply.everything for reply in replies] == [True, True, False, False, False]
    assert "Now: recovered" in str(first.current)

    [(thread, png)] = desk.slack.files
    assert (thread, Image.open(io.BytesIO(png)).format) == (first.ts, "PNG")


def test_new_figures_rewrite_the_first_message_once_and_add_no_reply(desk):
    desk.configure(bot=True)
    desk.find("support")
    for after in (0.42, 0.43, 0.44):
        desk.record(desk.finding("support", changes=[desk.change(after=after)]))
    desk.deliver()
    [first] = desk.slack.posts
    [edit] = first.edits
    assert "to 44%" in edit["text"]


def test_a_bot_that_may_not_upload_still_tells_the_rest(desk):
    desk.configure(bot=True)
    desk.slack.scopes = {"chat:write"}
    desk.probe("support", "Total?", HISTORY)
    desk.find("support")
    desk.find("support", "recovered")
    assert (len(desk.titles), desk.slack.files, desk.pending) == (2, [], [])


def test_a_page_opened_by_webhook_still_ends_after_a_move_to_a_bot(desk):
    desk.find("support")
    desk.configure(bot=True)
    desk.find("support", "recovered")
    assert ([title[0] for title in desk.titles], desk.pending) == (["🔴", "🟢"], [])


def test_a_reminder_starts_a_new_thread_when_the_old_one_is_gone(desk):
    desk.configure(bot=True)
    desk.find("support")
    desk.slack.posts.clear()

    desk.wait("12h")
    desk.find("support", "recovered")

    reminder, *_, ending = desk.slack.posts
    assert (reminder.thread_ts, ending.thread_ts) == (None, reminder.ts)
    assert desk.pending == []
