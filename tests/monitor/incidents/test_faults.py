from datetime import timedelta

import pytest

from alerts.terminal import as_text
from monitor.incidents import actions
from monitor.store.tallies import DayTally, SliceTally, midnight

SHARED = {"privacy": {"share_examples": ["support"]}}
USUAL = {"shape": 1, "answers": 1}
CALM = [(hours, "good", None, USUAL) for hours in range(30, 10, -1)]


def departs(**departures):
    return USUAL | dict.fromkeys(departures, 0) | {"departures": departures}


def panel(desk, *faults, text="bad", cause=None):
    """A probe for each fault, which began five hours ago, and one that is unhurt."""
    for number, columns in enumerate(faults):
        desk.probe("support", f"Hurt {number}", CALM + [(hours, text, cause, columns) for hours in (5, 4, 3)])
    desk.probe("support", "Unhurt", CALM + [(hours, "reworded", None, USUAL) for hours in (5, 4, 3)])


def page(desk, *changes):
    desk.find("support", changes=[desk.change(*change, ago="30h") for change in changes])
    return as_text(desk.slack.posts[0].payload)


@pytest.mark.parametrize(
    ("metric", "departure", "probes", "shared", "words"),
    [
        ("answers", ["changed", "total"], 3, False, "`total` differs from its usual value on 3 of 4 probes"),
        ("answers", ["wrong", "Total"], 3, False, "`Total` is wrong on 3 of 4 probes"),
        ("answers", ["changed", "mira_holt"], 2, False, "A field differs from its usual value on 2 of 3"),
        ("answers", ["changed", "mira_holt"], 2, True, "`mira_holt` differs"),
        ("answers", ["changed", "Mira:"], 3, False, "A field differs"),
        ("answers", ["changed", "<mira>"], 3, False, "A field differs"),
        ("answers", ["changed", "the answer"], 1, False, "The answer differs"),
        ("shape", ["lost", "call refund"], 1, False, "`refund` is no longer called"),
        ("shape", ["lost", "type city: string"], 3, False, "`city` is no longer a string"),
        ("shape", ["lost", "key mira_holt"], 2, False, "A usual key is missing"),
        ("shape", ["lost", "label Mira:"], 3, False, "A usual label is missing"),
        ("shape", ["lost", "heading Mira"], 3, False, "A usual heading is missing"),
        ("shape", ["lost", "label Mira:"], 3, True, "The label `Mira:` is missing"),
        ("shape", ["lost", "marker"], 3, True, "A usual marker is missing"),
    ],
)
def test_the_first_line_names_the_fault_as_far_as_privacy_allows(
    desk, metric, departure, probes, shared, words
):
    desk.configure(**SHARED if shared else {})
    panel(desk, *[departs(**{metric: departure})] * probes)
    assert page(desk, (metric, 1, 0.25)).startswith(f"🔴 {words}")
    assert shared or "mira" not in desk.slack.posts[0].everything.lower()


def test_names_that_differ_from_probe_to_probe_count_as_one_fault(desk):
    desk.configure(**SHARED)
    panel(desk, *(departs(shape=["lost", f"key item{number}"]) for number in range(5)))
    assert "A usual key is missing on 5 of 6 probes" in page(desk, ("shape", 1, 0.17))


def test_a_name_stays_inert(desk):
    panel(desk, *[departs(answers=["changed", "`\n<!channel> *a*"])] * 3)
    assert "`' <!channel> *a*` differs" in page(desk, ("answers", 1, 0.25))
    assert "<!channel" not in desk.slack.posts[0].everything


def test_onset_figures_and_example_are_those_of_the_fault(any_desk):
    desk = any_desk
    desk.configure(**SHARED)
    panel(desk, {}, text="```{}```", cause="fenced")
    text = page(desk, ("format", 1, 0.5))
    assert desk.incidents[0].onset == desk.now - timedelta(hours=5)
    assert "(5 hours ago). Format compliance fell from 100% to 50%" in text
    assert "fenced as code on 1 of 2 probes, in 50% of replays" in text
    assert "Hurt 0\n\nIts reply before\n  good\n\nIts reply after\n  ```{}```" in text


def test_the_example_has_the_fault_that_the_page_names(desk):
    desk.configure(**SHARED)
    later = [(5, "no total", "key total"), (4, "no total", "key total"), (3, "no city", "key city")]
    replies = [(hours, text, None, departs(shape=["lost", mark])) for hours, text, mark in later]
    desk.probe("support", "Order?", [(31, "unscored", None), *CALM, *replies])
    text = page(desk, ("shape", 1, 0))
    assert text.startswith("🔴 The key `total` is missing")
    assert "before\n  good\n\nIts reply after\n  no total" in text


def test_metrics_that_the_fault_explains_are_left_out_and_are_no_worsening(desk):
    panel(desk, *[departs(shape=["lost", "calls refund × 1"])] * 3, text="good" * 5)
    text = page(desk, ("choice", 0, 1), ("shape", 1, 0.25))
    assert text.startswith("🔴 `refund` is called a different number of times on 3 of 4 probes")
    assert "choices" not in text

    desk.act(actions.acknowledge, 1, "ana")
    changes = [*desk.incidents[0].changes, desk.change("length", 4, 16, ago="5h")]
    desk.find("support", "worse", changes=changes)
    assert (desk.incidents[0].state, desk.incidents[0].metrics[-1]) == ("acknowledged", "length")


def test_a_second_fault_in_other_replies_is_told_too(desk):
    panel(desk, departs(shape=["new", "feature reasoning"]), departs(answers=["changed", "the query"]))
    text = page(desk, ("answers", 1, 0.6), ("shape", 1, 0.67))
    assert text.startswith("🔴 Reasoning shows in the reply on 1 of 3 probes")
    assert "The query differs from the usual one on 1 of 3 probes" in text


def test_a_page_about_time_has_its_own_onset_and_next_step(desk):
    desk.configure(bot=True, **SHARED)
    times = [(hours, "good", None, {"latency_ms": 400 if hours > 8 else 3000}) for hours in range(30, 0, -1)]
    desk.probe("support", "Hi", times)
    text = page(desk, ("latency", 400, 3000))
    assert text.startswith("🔴 Response time rose from 400 ms to 3.0 s on support")
    assert all(words in text for words in ("(8 hours ago)", "Check your timeouts"))
    assert "Its reply" not in text
    assert len(desk.slack.files) == 1


@pytest.mark.parametrize("days", [1, 3])
def test_a_fault_in_the_logs_is_the_cause_that_came_with_it_and_not_the_commonest(desk, days):
    where = {"watch_id": desk.watch("support"), "lane": "live"}
    with desk.store.write() as session:
        for ago in range(days):
            day, fenced = midnight(desk.now) - timedelta(days=ago), 0 if ago else 100
            session.add(DayTally(day=day, replies=1000, format=1000 - fenced, format_scored=1000, **where))
            for name, number in {"fenced": fenced, "too long": 400}.items():
                session.add(SliceTally(day=day, kind="cause", name=name, replies=number, **where))
    desk.find("support", cause="prompt", changes=[desk.change("format", 1, 0.6, lane="live")])
    assert desk.titles == ["🔴 Replies are fenced as code in the logs of support (gpt-4o)"]
