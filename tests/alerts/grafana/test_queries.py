"""Every shipped query, run on PostgreSQL as the read-only role, against a seeded month."""

import psycopg
import pytest
from scipy.stats import binomtest

from detectors.observation import Metric
from monitor.jobs.publish.job import PublishJob
from monitor.providers.answer import Usage
from monitor.replay.outcome import CallOutcome
from monitor.store.leases import Leases
from monitor.store.tallies import tally_overhead
from tests.support.grafana import expand, reader, shipped_queries
from tests.support.history import DAY, FENCED, GOOD, HOUR, MONDAY, History

approx = pytest.approx

ROUTE = "o'brien support"
WEEK_START, ONSET = MONDAY - 7 * DAY, MONDAY - 4 * DAY
BROKEN = approx(3 / 7)


def column(rows, name):
    return [row[name] for row in rows]


def cells(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def totals(rows):
    return [value for row in rows for value in row.values()]


def banded(rows):
    return column(rows, "Replays"), column(rows, "Logs")


def versions(replies):
    values = [("model", "gpt-4o-0806"), ("parameter", "temperature=0.2"), ("scorer", "1")]
    return lambda rows: cells(rows, "Kind", "Value", "Replies"), [(*value, replies) for value in values]


def by_day(values):
    return lambda rows: cells(rows, "metric", "value"), [("main/gpt-4o", value) for value in values]


def medians(*values):
    return lambda rows: [r["Median"] for r in rows if r["10%"] < r["Median"] < r["90%"]], approx(
        values, rel=0.15
    )


INCIDENTS = (
    lambda rows: cells(rows, "Route", "Metric", "Before", "After"),
    [(ROUTE, "format", "98%", "50%"), (ROUTE, "latency", "800 ms", "2400 ms")],
)
CAUSES = (lambda rows: cells(rows, "Cause", "Replies"), [("fenced", 80)])
# Two watches each replay ten probes twice a day. For the last four days, one's replies are all fenced.
EXPECTED = {
    ("fleet", "Open incidents"): (totals, [1]),
    ("fleet", "Thin or blind"): (totals, [1]),
    ("fleet", "Steady"): (totals, [1]),
    ("fleet", "Replays"): (totals, [280]),
    ("fleet", "Tokens"): (totals, [70_024]),
    ("fleet", "Cost, if known"): (totals, [approx(0.29)]),
    ("fleet", "Watches"): (
        lambda rows: cells(rows, "Route", "State", "Format", "Shape", "Answers", "Billed output", "Replays"),
        [
            (ROUTE, "incident", BROKEN, BROKEN, 1, 50, 140),
            ("rare", "thin", *[None] * 5),
            ("calm", "steady", 1, 1, 1, 50, 140),
        ],
    ),
    ("fleet", "Incidents and notices"): INCIDENTS,
    ("fleet", "Constraint satisfaction by day"): by_day([1] * 7),
    ("fleet", "Format compliance by day"): by_day([1] * 3 + [0.5] * 4),
    ("fleet", "Refusal rate by day"): by_day([0] * 7),
    ("fleet", "Replies in the usual shape by day"): by_day([1] * 3 + [0.5] * 4),
    ("fleet", "Answer agreement by day"): by_day([1] * 7),
    ("fleet", "Response time by day"): by_day([approx(840, rel=0.25)] * 7),
    ("fleet", "Billed output in tokens by day"): by_day([50] * 7),
    ("watch", "$route"): (totals, ["calm", ROUTE, "rare"]),
    ("watch", "$model"): (totals, ["gpt-4o"]),
    ("watch", "$watch"): (totals, [1, "main/gpt-4o"]),
    ("watch", "Constraint satisfaction"): (banded, ([1] * 7,) * 2),
    ("watch", "Format compliance"): (banded, ([1] * 3 + [0] * 4,) * 2),
    ("watch", "Intact replies"): (banded, ([1] * 7,) * 2),
    ("watch", "Judged quality"): (banded, ([None] * 7,) * 2),
    ("watch", "Refusal rate"): (banded, ([0] * 7,) * 2),
    ("watch", "Replies in the usual shape"): (banded, ([1] * 3 + [0] * 4, [None] * 7)),
    ("watch", "Answer agreement"): (banded, ([1] * 7, [None] * 7)),
    ("watch", "Reply length in characters"): (
        lambda rows: [row["Replays"] for row in rows if row["Low"] < row["Replays"] < row["High"]],
        approx([len(GOOD)] * 3 + [len(FENCED)] * 4, rel=0.15),
    ),
    ("watch", "Incidents and notices"): INCIDENTS,
    ("watch", "By constraint type"): (totals, ["format", BROKEN, 140, "", "lexical", 1, 140, ""]),
    ("watch", "By checks in the prompt"): (totals, ["2", BROKEN, 140, ""]),
    ("watch", "Failure causes"): CAUSES,
    ("watch", "Response time"): (
        lambda rows: [(row["Replays"], row["High"] / row["Low"]) for row in rows],
        [(approx(840, rel=0.25), approx(1.3, abs=0.07))] * 7,
    ),
    ("watch", "Billed output in tokens"): (
        lambda rows: cells(rows, "Low", "Replays", "High"),
        [approx((50, 50, 50))] * 7,
    ),
    ("watch", "Replay cost, if known"): (lambda rows: column(rows, "Spent"), approx([0.02] * 7)),
    ("watch", "Tokens"): (lambda rows: cells(rows, "In", "Out"), [(4000, 1000)] * 7),
    ("watch", "Replays"): (lambda rows: cells(rows, "Answered", "Failed"), [(20, 0)] * 7),
    ("watch", "Length in characters"): medians(len(FENCED)),
    ("watch", "Versions and parameters"): versions(140),
    ("weekly", "Needs attention"): (
        lambda rows: cells(rows, "Route", "What is wrong"),
        [
            (
                ROUTE,
                "Format compliance fell from 98% to 50%. Replies are fenced as code on 10 of 10 probes. "
                "The model changed upstream.",
            )
        ],
    ),
    ("weekly", "Metrics, with intervals"): (
        lambda rows: [
            r["Against last week"].split(" (")[0] for r in rows if r["Metric"] == "format compliance"
        ],
        ["fell from 100% to 43%", "no significant difference"],
    ),
    ("weekly", "Incidents and notices"): INCIDENTS,
    ("weekly", "What could not be watched"): (lambda rows: column(rows, "Route"), ["rare"]),
    ("weekly", "By constraint type"): (totals, ["format", approx(5 / 7), 280, "", "lexical", 1, 280, ""]),
    ("weekly", "By checks in the prompt"): (totals, ["2", approx(5 / 7), 280, ""]),
    ("weekly", "Failure causes"): CAUSES,
    ("weekly", "Length in characters"): medians(len(GOOD), len(FENCED)),
    ("weekly", "Response time in milliseconds"): medians(800, 800),
    ("weekly", "Tokens and cost"): (
        lambda rows: cells(rows, "Calls", "Tokens in", "Cost"),
        [("replays", 28_000, approx(0.14))] * 2 + [("tripwire, for all its routes", 20, approx(0.01))],
    ),
    ("weekly", "Versions and parameters"): versions(280),
}


@pytest.fixture(scope="module")
def connection(postgres, tmp_path_factory):
    url, start = postgres.new_database(), MONDAY - 30 * DAY
    with History(tmp_path_factory.mktemp("month"), database=url) as history:
        broken = history.watch(ROUTE, start)
        history.replay(
            broken, start, MONDAY, lambda at, _: FENCED if at >= ONSET else GOOD, 12 * HOUR, logged=5
        )
        history.incident(broken, ONSET)
        history.notice(broken, ONSET, Metric.LATENCY, 800, 2400)
        history.replay(history.watch("calm", start), start, MONDAY, lambda *_: GOOD, 12 * HOUR)
        history.watch("rare", start, state="thin", note="too few replays")
        with history.store.write() as session:
            tiny_call = CallOutcome(ONSET, usage=Usage(20, 4), cost=0.01)
            tally_overhead(session, broken.id, "tripwire", [tiny_call], ONSET)
        with Leases(history.store).take("publish") as lease:
            PublishJob(history.config, lambda: MONDAY + 9 * HOUR).run(lease)
    with reader(url) as connection:
        yield connection


def run(connection, panel, start=WEEK_START, end=MONDAY - HOUR / 3600, watch=1):
    sql = expand(shipped_queries()[panel], start, end, route=ROUTE, model="gpt-4o", watch=watch)
    return connection.execute(sql).fetchall()


@pytest.mark.parametrize("panel", shipped_queries(), ids=": ".join)
def test_each_panel_shows_the_seeded_values(connection, panel):
    read, expected = EXPECTED[panel]
    assert read(run(connection, panel)) == expected


def test_the_fleet_table_has_each_watchs_note(connection):
    notes = connection.execute("SELECT id, note FROM report_watches").fetchall()
    shown = cells(run(connection, ("fleet", "Watches")), "Watch", "Note")
    assert dict(shown) == {row["id"]: row["note"] for row in notes}


def test_a_charts_band_is_wilsons_interval(connection):
    first = run(connection, ("watch", "Format compliance"))[0]
    assert first["time"] == WEEK_START.timestamp()
    assert (first["Low"], first["High"]) == approx(binomtest(20, 20).proportion_ci(method="wilson"), abs=1e-4)


def test_a_range_of_hours_still_has_its_day(connection):
    assert totals(run(connection, ("fleet", "Replays"), ONSET + HOUR, ONSET + 2 * HOUR)) == [40]


def test_no_panel_fails_before_there_is_a_watch_to_choose(connection):
    panels = [panel for panel in shipped_queries() if panel[0] == "watch" and not panel[1].startswith("$")]
    assert [run(connection, panel, watch="") for panel in panels] == [[]] * len(panels)


def test_the_role_reads_only_the_views_and_they_hold_no_text(connection):
    tables = connection.execute(
        "SELECT table_name FROM information_schema.tables WHERE table_schema = 'public'"
    )
    views = column(tables, "table_name")
    assert [view.split("_")[0] for view in views] == ["report"] * 6
    assert "parcel" not in str([connection.execute(f"SELECT * FROM {view}").fetchall() for view in views])
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        connection.execute("SELECT text FROM replay")
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        connection.execute("DELETE FROM report_days")
