import pytest
from sqlmodel import delete, update

from alerts.terminal import as_text
from monitor.store.tables import Probe, Replay
from tests.support.oncall import FENCED, GOOD

BROKE = [(9, GOOD, None), (8, GOOD, None), (2, FENCED, "fenced"), (1, FENCED, "fenced")]
SHARED = {"privacy": {"share_examples": ["support"]}}


def page(desk, **finding):
    desk.find("support", **finding)
    return as_text(desk.slack.posts[0].payload)


def test_the_first_two_lines_say_what_where_how_much_since_when_and_whose(desk):
    desk.find("support", host="B")
    assert desk.slack.posts[0].text.splitlines() == [
        "🔴 Format compliance fell from 96% to 41% on support (gpt-4o, host B)",
        "The model changed upstream. Since about Mon 4 Jan 09:00 UTC (3 hours ago). "
        "Measured on 300 replays before and 90 after.",
    ]


def test_a_page_gives_the_causes_that_grew_the_reach_a_command_and_a_link(any_desk):
    desk = any_desk
    desk.configure(alerts={"grafana": {"url": "https://grafana.example"}})
    desk.probe("support", "Total?", BROKE)
    desk.probe("support", "A hard one", [(hours, "?", "too long") for hours in (9, 8, 2, 1)])
    desk.watch("billing", requests_per_day=3000, state="suspect")
    text = page(desk)
    assert "fenced as code on 1 of 2 probes, in 50% of replays" in text
    assert "too long" not in text
    assert "25% of watched traffic, about 1,000 requests a day. Still being confirmed: billing." in text
    assert f"driftpanel incidents replay 1 -c {desk.path}" in text
    assert "https://grafana.example/" in text


def test_a_retired_or_overdue_watch_is_not_named_as_still_being_confirmed(desk):
    desk.watch("retired", state="suspect", retired_at=desk.now)
    desk.watch("overdue", state="suspect", stale_at=desk.now)
    desk.advance("1m")
    assert "Still being confirmed" not in page(desk)


def test_no_text_reaches_slack_unless_the_route_shares_it(desk):
    desk.configure(privacy={"share_examples": ["billing"]})
    desk.probe("support", "A private prompt", BROKE)
    desk.record(desk.finding("billing"))
    text = page(desk)
    assert "private" not in text
    assert "total" not in text


def test_the_example_is_one_prompt_that_passed_before_and_fails_now(any_desk):
    desk = any_desk
    desk.configure(**SHARED)
    desk.probe("support", "Always fine", [(9, "a", None), (1, "b", None)])
    desk.probe("support", "Always broken", [(9, "c", "too long"), (1, "d", "too long")])
    desk.probe("support", "Total?", [*BROKE, (7, "a fluke", "too long"), (0, "spared", None)])
    desk.probe("support", "New since", [(1, "e", "fenced")])
    assert f"Total?\n\nIts reply before\n  {GOOD}\n\nIts reply after\n  ```json" in page(desk)


@pytest.mark.parametrize(("metric", "before", "after"), [("length", 900, 100), ("wording", 0.1, 0.8)])
def test_metrics_that_fail_no_check_have_examples_too(desk, metric, before, after):
    desk.configure(**SHARED)
    desk.probe("support", "Is 7 prime?", [(9, "Let us see, step by step.", None), (1, "Yes.", None)])
    desk.probe("support", "Unmoved", [(9, "Same.", None), (1, "Same.", None)])
    assert "step by step.\n\nIts reply after\n  Yes." in page(
        desk, changes=[desk.change(metric, before, after)]
    )


def test_a_change_that_replays_did_not_reproduce_says_so(desk):
    text = page(desk, cause="unknown", changes=[desk.change("intact", lane="live")], reproduced=False)
    assert "300 logged replies before" in text
    assert "replays did not reproduce it" in text


@pytest.mark.parametrize(
    "removal", [[delete(Probe)], [update(Probe).values(request={}), update(Replay).values(text=None)]]
)
def test_text_that_is_erased_while_the_page_waits_is_not_sent(desk, removal):
    desk.configure(**SHARED)
    desk.probe("support", "Erase me", BROKE)
    with desk.slack.down():
        desk.find("support")
    with desk.store.write() as session:
        for statement in removal:
            session.exec(statement)
    assert "Erase me" not in str(desk.pending)
    desk.wait("1s")
    assert "Erase me" not in desk.slack.posts[0].everything


def test_an_example_of_10000_characters_is_shortened_and_keeps_its_end(desk):
    desk.configure(**SHARED)
    desk.probe("support", "&" * 10_000, [(9, GOOD, None), (1, "<" * 10_000 + "cut of", "cut off")])
    assert "<cut of\n" in page(desk)


def test_an_example_cannot_ping_anyone(desk):
    desk.configure(**SHARED)
    desk.probe("support", "Hi <@U012AB3CD>", [(9, GOOD, None), (1, "<!channel> @here", "fenced")])
    assert "<!channel> @here" in page(desk)
    [post] = desk.slack.posts
    [quoted] = [block["text"] for block in post.payload["blocks"] if "@here" in str(block)]
    assert (quoted["type"], quoted["text"]) == ("plain_text", "&lt;!channel&gt; @here")
    assert "<@" not in post.everything
