import re
from datetime import timedelta
from html import escape

import pytest
from sqlmodel import update
from typer.testing import CliRunner

from alerts.report import wording
from detectors.observation import Metric
from monitor.cli.main import build
from monitor.errors import UserError
from monitor.report.report import gather, write_report
from monitor.store.checkpoints import save_checkpoint
from monitor.store.incidents import HealthAlert
from monitor.store.tables import Probe
from monitor.store.weeks import Week
from tests.support.history import DAY, FENCED, GOOD, HOUR, MISFILED, MONDAY, PROMPT, History, fenced_from

NOW = MONDAY - HOUR
START = MONDAY - 17 * DAY


@pytest.fixture
def history(tmp_path):
    with History(tmp_path, privacy={"share_examples": ["shared*"]}) as history:
        yield history


def report_of(history):
    with history.store.read() as session:
        return gather(session, history.config, Week.up_to(NOW), NOW)


def page_of(history):
    out = history.config.path.with_name("report.html")
    write_report(history.config, history.store, out, NOW)
    return out.read_text()


def metric(watch, name):
    return next(metric for metric in watch.metrics if metric.name == name)


def broken_watch(history, route, **options):
    watch = history.watch(route, START, **options)
    history.replay(watch, MONDAY - 4 * DAY, MONDAY, fenced_from(MONDAY - DAY, share=1))
    history.incident(watch, MONDAY - DAY)
    return watch


def test_a_drop_comes_first_and_a_steady_watch_shows_no_difference(tmp_path, database_url):
    with History(tmp_path, database=database_url) as history:
        history.replay(history.watch("calm", START), START, MONDAY)
        history.replay(history.watch("slipping", START), START, MONDAY, fenced_from(MONDAY - 7 * DAY))
        report, page = report_of(history), page_of(history)

    slipping, calm = report.watches
    assert [(watch.route, watch.status) for watch in report.watches] == [
        ("slipping", "worse"),
        ("calm", "steady"),
    ]
    assert wording.headline(report) == "1 of 2 watches needs attention"
    format_ = metric(slipping, "format")
    assert format_.alarming == [format_.last_week, format_.baseline]
    assert all(change.interval[0] < -0.48 < change.interval[1] for change in format_.alarming)
    assert {wording.comparison(m.last_week) for m in calm.metrics} == {"no significant difference"}
    assert (calm.spend.replays, calm.spend.input_tokens, calm.spend.usd) == (280, 56_000, pytest.approx(0.28))
    assert calm.latency_ms.median == pytest.approx(800, rel=0.15)
    assert calm.length.low < len(GOOD) < calm.length.high
    assert 0.05 < calm.findable_drop < 0.25
    assert calm.versions["Parameters"] == ["temperature=0.2"]
    assert slipping.slices["cause"][0].name == "fenced"
    assert page.count("<svg") == 18


def test_an_old_drop_still_shows_against_the_first_baseline_after_new_probes_join(history):
    start = MONDAY - 28 * DAY
    watch = history.watch("support", start)
    history.replay(watch, start, start + 10 * DAY, lambda *_: GOOD, every=DAY)
    history.add_probes(watch, 9, start + 12 * DAY)
    history.replay(watch, start + 12 * DAY, MONDAY, lambda *_: FENCED, every=12 * HOUR)

    format_ = metric(report_of(history).watches[0], "format")
    assert not format_.last_week.significant
    assert (format_.baseline.before, format_.baseline.after, format_.baseline.count_after) == (1, 0, 10)


def test_answers_have_a_baseline_of_the_replies_after_those_that_taught_them(history):
    watch = history.watch("support", START)
    history.replay(watch, START, MONDAY, lambda at, _: MISFILED if at >= MONDAY - 7 * DAY else GOOD, 8 * HOUR)
    [summary] = report_of(history).watches
    answers = metric(summary, "answers")
    assert (answers.baseline.before, answers.baseline.after) == (1, 0)
    assert wording.what_is_wrong(summary) == "Answer agreement fell from 100% to 0% since last week."

    history.incident(watch, MONDAY - 7 * DAY, Metric.ANSWERS, before=1, after=0, updated_at=NOW)
    assert "`topic` differs from its usual value on 10 of 10 probes" in wording.digest(report_of(history))[1]


def slowed(history, new_probes=0):
    watch = history.watch("support", START)
    history.replay(watch, START, MONDAY - 7 * DAY, every=12 * HOUR)
    history.add_probes(watch, new_probes, MONDAY - 7 * DAY)
    history.replay(watch, MONDAY - 7 * DAY, MONDAY, every=12 * HOUR, effort=3)
    return watch


@pytest.mark.parametrize(("paging", "broken"), [({}, set()), ({"max_cost_rise": 1}, {"cost"})])
def test_a_slower_and_dearer_week_is_shown_and_needs_attention_only_past_a_limit(tmp_path, paging, broken):
    with History(tmp_path, paging=paging) as history:
        history.notice(slowed(history), MONDAY - 6 * DAY, Metric.LATENCY, 800, 2400)
        report = report_of(history)
    [summary] = report.watches
    latency, cost = metric(summary, "latency"), metric(summary, "cost")
    assert latency.level.low < 2510 < latency.level.high < 1.15 * latency.level.low
    assert latency.last_week.after == pytest.approx(latency.level.value)
    assert {wording.comparison(each) for each in (cost.last_week, cost.baseline)} == {
        "rose from 50 to 150 tokens"
    }
    assert summary.broken_metrics == broken
    assert "support on main/gpt-4o: Response time rose from 800 ms to 2.4 s." in wording.digest(report)


def test_latency_and_cost_are_not_compared_between_different_probes(history):
    slowed(history, new_probes=10)
    cost = metric(report_of(history).watches[0], "cost")
    assert (cost.level.value, cost.last_week, cost.baseline) == (150, None, None)


def test_a_new_scorer_is_not_reported_as_drift(history):
    watch = history.watch("support", START)
    history.replay(watch, START, MONDAY - 7 * DAY, lambda *_: GOOD, every=12 * HOUR)
    with history.store.write() as session:
        session.exec(update(Probe).values(epoch="2"))
    history.replay(watch, MONDAY - 7 * DAY, MONDAY, lambda *_: FENCED, every=12 * HOUR)

    [summary] = report_of(history).watches
    assert (summary.status, metric(summary, "format").last_week) == ("steady", None)


def test_an_improvement_is_shown_but_needs_no_attention(history):
    fixed = MONDAY - 7 * DAY
    history.replay(
        history.watch("support", START), START, MONDAY, lambda at, _: GOOD if at >= fixed else FENCED, DAY
    )
    [summary] = report_of(history).watches
    assert wording.comparison(metric(summary, "format").last_week) == "rose from 0% to 100%"
    assert not summary.needs_attention


def test_text_appears_only_for_routes_that_share_examples(history):
    broken_watch(history, "private", prompt="The secret recipe, as JSON.")
    assert not re.search("secret recipe|parcel|```", page_of(history))

    broken_watch(history, "shared")
    page = page_of(history)
    assert "secret recipe" not in page
    assert all(text in page for text in (PROMPT, "Reply before", "```json", "Typical failures"))


def test_text_past_retention_is_not_missed(history):
    broken_watch(history, "shared")
    with history.store.write() as session:
        session.exec(update(Probe).values(request={}))
    assert "Prompt, redacted" not in page_of(history)


def test_users_text_stays_text_and_a_long_example_is_shortened(history):
    markup = "<img src=x onerror=alert(1)>"
    watch = broken_watch(
        history, f"shared {markup}", model=markup, prompt=f"</pre>{markup}{'a' * 10_000} The end."
    )
    history.event(watch, MONDAY - DAY, text=markup)
    page = page_of(history)
    assert "<img" not in page
    assert escape(markup) in page
    assert "The end." in page
    assert "a" * 2000 not in page


@pytest.mark.parametrize(
    ("fields", "status", "why"),
    [
        ({"state": "blind", "note": "replays to main are failing"}, "blind", "Replays to main are failing."),
        ({"state": "logs only", "note": "numbers only"}, "logs only", "Numbers only."),
        ({"retired_at": NOW - DAY}, "retired", "Retired"),
        ({"state": "warming up"}, "warming up", "Still warming up"),
        (
            {"state": "thin", "replayable_share": 0.6, "unreplayable": "server_tools"},
            "thin",
            "40% of its requests",
        ),
    ],
)
def test_a_watch_that_could_not_see_says_why_and_is_never_steady(history, fields, status, why):
    history.watch("support", START, probes=0, **fields)
    [summary] = report_of(history).watches
    assert summary.status == status
    assert why in page_of(history)


def test_a_watch_whose_rounds_have_stopped_is_not_steady(history):
    history.replay(history.watch("support", START, stale_at=NOW - 2 * DAY), NOW - 3 * DAY, NOW - 2 * DAY)
    [summary] = report_of(history).watches
    assert summary.status == "blind"
    assert summary.not_watched == ["No recent cycle: is the daemon running?"]


def test_failed_replays_are_told_and_are_not_a_drop(history):
    watch = history.watch("support", START)
    history.replay(watch, NOW - 2 * DAY, NOW, lambda _, chance: GOOD if chance < 0.5 else None)
    [summary] = report_of(history).watches
    assert metric(summary, "format").level.value == 1
    assert "got no reply (timeout)" in summary.not_watched[0]


def test_the_monitors_own_trouble_and_the_scorers_error_rate_are_shown(history):
    history.replay(history.watch("support", START), NOW - DAY, NOW)
    assert wording.headline(report_of(history)) == "The one watch is steady"
    history.add(HealthAlert(key="logs", problem="Cannot read the logs.", since=NOW))
    with history.store.write() as session:
        save_checkpoint(
            session, "review", {"reviewed": 50, "wrong": 2, "interval": [0.011, 0.13], "at": NOW.isoformat()}
        )
        save_checkpoint(session, "intake", {"skipped": {"too_large": 7}, "unwatched": ["overflow"]})
    page = page_of(history)
    for words in ("driftpanel itself has a problem", "wrong on 2 of 50 verdicts", "7 too large", "overflow"):
        assert words in page


@pytest.mark.parametrize(("replies", "thin"), [(19, True), (20, False)])
def test_a_cell_under_twenty_is_marked_thin(history, replies, thin):
    history.replay(history.watch("support", START, probes=replies), NOW - HOUR, NOW, every=HOUR)
    assert ('class="pill thin"' in page_of(history)) == thin


def test_a_history_of_seconds_has_a_point_a_round_and_its_onset(history):
    step = timedelta(seconds=0.2)
    watch = history.watch("support", NOW - 15 * step)
    history.replay(watch, NOW - 15 * step, NOW, fenced_from(NOW - 4 * step, share=1), every=step)
    history.incident(watch, NOW - 4 * step)
    points = metric(report_of(history).watches[0], "format").replayed
    assert [point.level.value > 0 for point in points] == [True] * 11 + [False] * 4
    assert ">start<" in page_of(history)


def test_the_command_writes_a_page_for_an_empty_database(tmp_path):
    (tmp_path / "config.yaml").write_text("")
    arguments = [
        "report",
        "-c",
        str(tmp_path / "config.yaml"),
        "--out",
        str(tmp_path / "new" / "report.html"),
    ]
    assert CliRunner().invoke(build("report"), arguments).exit_code == 0
    assert "Nothing is being watched yet" in (tmp_path / "new" / "report.html").read_text()


def test_a_place_that_cannot_be_written_is_named(history, tmp_path):
    with pytest.raises(UserError, match="cannot write the report to"):
        write_report(history.config, history.store, tmp_path, NOW)
