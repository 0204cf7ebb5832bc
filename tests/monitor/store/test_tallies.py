import pytest
from sqlalchemy import func
from sqlmodel import col, delete, select, update

from monitor.store.tables import Probe
from monitor.store.tallies import (
    DayTally,
    ProbeTally,
    RoundTally,
    SliceTally,
    delete_old_tallies,
    tally_logged,
)
from tests.support.history import DAY, FENCED, GOOD, HOUR, MONDAY, WORDY, History, scorecard


@pytest.fixture
def history(tmp_path, database_url):
    with History(tmp_path, database=database_url) as history:
        yield history


def rows(history, table, **where):
    with history.store.read() as session:
        return session.exec(select(table).filter_by(**where)).all()


def test_a_day_sums_its_rounds_and_counts_a_timeout_apart(history):
    watch = history.watch("support", MONDAY, probes=2)
    replies = {0: GOOD, 6: FENCED, 12: WORDY, 18: None}
    history.replay(watch, MONDAY, MONDAY + DAY, lambda at, _: replies[at.hour])

    [day] = rows(history, DayTally)
    assert (day.replies, day.errors, day.format, day.format_scored, day.constraints) == (6, 2, 4, 6, 4)
    assert (day.input_tokens, day.usd, day.judged_scored) == (1200, pytest.approx(0.006), 0)
    assert {row.name: row.replies for row in rows(history, SliceTally, kind="cause")} == {
        "fenced": 2,
        "too long": 2,
    }
    assert [(row.name, row.replies, row.total) for row in rows(history, SliceTally, kind="complexity")] == [
        ("2", 6, 2)
    ]
    assert len(rows(history, RoundTally)) == 4


def test_a_probes_first_ten_replies_in_each_epoch_are_its_baseline(history):
    watch = history.watch("support", MONDAY, probes=1)
    history.replay(watch, MONDAY, MONDAY + 12 * HOUR, every=HOUR)
    with history.store.write() as session:
        session.exec(update(Probe).values(epoch="2"))
    history.replay(watch, MONDAY + 12 * HOUR, MONDAY + 15 * HOUR, every=HOUR)

    counts = {(row.epoch, row.baseline): row.replies for row in rows(history, ProbeTally)}
    assert counts == {("1", True): 10, ("1", False): 2, ("2", True): 3}


def test_logs_share_a_row_an_hour_once_a_watch_is_an_hour_old(history):
    watch = history.watch("support", MONDAY, probes=0)
    with history.store.write() as session:
        for minutes in (10, 20, 70, 80):
            tally_logged(session, watch.id, [scorecard(GOOD)] * 3, MONDAY + minutes * HOUR / 60)
    assert sorted(row.replies for row in rows(history, RoundTally, lane="live")) == [3, 3, 6]


def test_erasing_a_probe_takes_its_own_sums_along(history):
    history.replay(history.watch("support", MONDAY, probes=2), MONDAY, MONDAY + DAY)
    with history.store.write() as session:
        session.exec(delete(Probe).where(col(Probe.id) == 1))
    assert {row.probe_id for row in rows(history, ProbeTally)} == {2}


def test_pruning_keeps_day_totals_baselines_and_what_the_next_report_needs(history):
    watch = history.watch("support", MONDAY, probes=1)
    history.replay(watch, MONDAY, MONDAY + 40 * DAY, every=DAY)
    with history.store.write() as session:
        delete_old_tallies(session, MONDAY + 39 * DAY)
        oldest = [session.exec(select(func.min(time))).one() for time in (RoundTally.at, SliceTally.day)]

    assert oldest == [MONDAY + 17 * DAY] * 2
    assert len(rows(history, DayTally)) == 40
    assert (
        len(rows(history, ProbeTally, baseline=True)),
        len(rows(history, ProbeTally, baseline=False)),
    ) == (20, 23)  # Ten days for the checks, and the next ten for shape and answers.
