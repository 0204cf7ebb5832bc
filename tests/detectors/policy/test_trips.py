from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from detectors.change.cusum import Cusum
from detectors.change.history import History
from detectors.findings import Change
from detectors.observation import Metric, fault_of
from detectors.policy.budget import funds
from detectors.policy.settings import DAY, HOUR, Settings
from detectors.policy.simulation.daemon import SimulatedDaemon
from detectors.policy.simulation.route import SimulatedRoute


def thrifty(*, costs=(1,) * 6, daily_cap=30, days=20):
    """At noon, with a few replays a day for each watch."""
    routes = [SimulatedRoute(pass_rate=0.97, cost=cost) for cost in costs]
    daemon = SimulatedDaemon(routes, Settings(daily_cap, carries_over=True), seed=1)
    daemon.run((days + 0.5) * DAY)
    assert daemon.findings == []
    return daemon


def trip(daemon, drop=0):
    for route in daemon.routes:
        route.drop = drop
    daemon.trip("main", Change(Metric.TRIPWIRE, daemon.now, 0, 1, (0.5, 1), 100, 4, "tripwire"))
    return daemon.now


def test_a_trip_becomes_a_page_within_two_hours_that_cites_it():
    start = trip(daemon := thrifty(), drop=0.2)
    time, page = daemon.next_page(2 * HOUR)
    assert HOUR <= time - start <= 2 * HOUR
    assert (page.cause, page.changes[0].onset) == ("upstream", start)
    assert "The tripwire tripped too: 4 of 4" in " ".join(page.evidence)


def test_a_false_trip_costs_one_short_surge_and_says_nothing():
    trip(daemon := thrifty())
    earlier = daemon.replays
    daemon.run(3 * HOUR)
    assert 80 <= daemon.replays - earlier <= 130
    assert daemon.findings == []
    assert all(state.case is None for state in daemon.jobs[0].pool.watches.values())


def test_a_bad_hour_that_trips_the_wire_does_not_page():
    trip(daemon := thrifty(), drop=0.5)
    daemon.run(0.9 * HOUR)
    for route in daemon.routes:
        route.drop = 0
    assert daemon.next_page(DAY)[1] is None


def test_calm_replays_go_on_after_a_surge_has_passed_the_days_cap():
    daemon = thrifty(costs=(1,) * 2, daily_cap=70, days=10)
    daemon.run(HOUR / 2 - daemon.now % DAY + DAY)
    trip(daemon)
    daemon.run(3 * HOUR)
    assert daemon.spent[11] / 1e6 > daemon.settings.daily_cap
    earlier = daemon.replays
    daemon.run(20 * HOUR)
    assert 0 < daemon.replays - earlier < 10


def test_a_surge_sends_cheap_probes_most_and_dear_ones_too():
    daemon, sent = thrifty(costs=(1, 1, 16), daily_cap=300), Counter()
    replay = daemon.replay
    daemon.replay = lambda route, probe: sent.update([route.cost]) or replay(route, probe)
    trip(daemon)
    daemon.run(1.3 * HOUR)
    assert sent[1] / 2 > 3 * sent[16] > 0


@given(st.lists(st.floats(0, 1), min_size=31, max_size=100))
def test_no_31_days_pass_the_months_cap(appetites):
    spent = []
    for appetite in appetites:
        spent.append(appetite * max(sum(funds(10, 0, [10 - day for day in spent[-30:] if day])), 0))
        assert sum(spent[-31:]) <= 310 + 1e-6


@pytest.mark.parametrize("metric", [Metric.ANSWERS, Metric.SHAPE])
def test_the_paired_test_sees_a_new_answer_or_shape_on_probes_that_fail_a_check_anyway(metric):
    histories, sums = [History() for _ in range(10)], Cusum()
    for usual in [1] * 10 + [0]:
        assert sums.peak < 1
        for history in histories:
            sums.add(history.add(fault_of({Metric.FORMAT: 0, metric: usual}), 20), 0)
    assert sums.peak > 12
