from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from detectors.policy.budget import Demand, Funds, allocate
from detectors.policy.inputs import Miss, ProbeView, WatchView
from detectors.policy.pool import PoolPolicy
from detectors.policy.settings import DAY, HOUR, Settings
from detectors.policy.simulation.daemon import SimulatedDaemon
from detectors.policy.simulation.route import SimulatedRoute
from tests.support.simulated import run, steady

demands = st.lists(
    st.tuples(st.floats(0, 1e7), st.floats(0.1, 10), st.floats(0, 1e5)), min_size=1, max_size=30
)


@given(demands, st.floats(1, 1e9))
@settings(derandomize=True, deadline=None, max_examples=60)
def test_calm_replays_leave_the_reserve_and_no_watch_goes_without(rows, cap):
    shares = allocate(
        Settings(daily_cap=cap), [Demand(i, *row) for i, row in enumerate(rows)]
    ).shares.values()

    assert sum(share.per_cycle * 24 * share.cost for share in shares) <= 0.7 * cap * (1 + 1e-6)
    assert all(share.per_cycle > 0 and 5 <= share.panel_size <= 40 for share in shares)


def test_traffic_and_priority_weigh_and_what_a_cheap_watch_cannot_use_goes_to_the_others():
    rows = [(100, 1, 1), (400, 1, 1), (100, 3, 1), (100, 1, 0.001)]
    shares = allocate(Settings(daily_cap=1000), [Demand(i, *row) for i, row in enumerate(rows)]).shares

    assert [shares[i].per_cycle / shares[0].per_cycle for i in (1, 2)] == pytest.approx([2, 3])
    assert sum(share.per_cycle * 24 * share.cost for share in shares.values()) == pytest.approx(700)


def test_a_stricter_budget_of_false_pages_raises_the_threshold():
    one, strict = (allocate(Settings(false_pages_per_year=n), [Demand(0, 1, 1, 1)]) for n in (1, 0.1))

    assert strict.threshold == pytest.approx(one.threshold + 2.3, abs=0.01)


def test_spending_is_paced_over_the_day_and_stays_under_the_cap_through_surges():
    routes = [SimulatedRoute(cost=place + 1) for place in range(3)]
    daemon = SimulatedDaemon(routes, Settings(daily_cap=600))
    daemon.run(4.5 * DAY)
    assert daemon.spent[4] / 1e6 == pytest.approx(0.7 * 600 / 2, rel=0.2)

    for route in routes:
        route.drop = 0.15
    daemon.run(5 * DAY)

    assert 0.8 * 600 < max(daemon.spent[day] for day in range(4, 10)) / 1e6 <= 600
    assert max(daemon.spent.values()) / 1e6 <= 600


def test_a_panel_warms_up_within_the_hour_if_the_budget_allows():
    daemon = SimulatedDaemon([SimulatedRoute()], Settings(daily_cap=2000))
    daemon.run(HOUR)

    assert (daemon.statuses[0].stage, sum(probe.memory.warm for probe in daemon.panels[0])) == ("steady", 40)


def test_a_fixed_number_of_replays_is_kept_and_probes_take_turns():
    daemon = steady(SimulatedRoute(), per_cycle=15, cycles=8)

    assert daemon.replays == 8 * 15
    assert Counter(probe.memory.sent for probe in daemon.panels[0]) == {6: 20}


def test_a_larger_budget_finds_a_smaller_drop_and_a_tiny_one_is_called_thin():
    statuses = []
    for cap in (2, 60, 2000):
        daemon = SimulatedDaemon([SimulatedRoute()], Settings(daily_cap=cap, every=6 * HOUR))
        daemon.run(5 * DAY)
        statuses.append(daemon.statuses[0])

    assert [status.stage for status in statuses] == ["thin", "steady", "steady"]
    assert statuses[0].findable_drop is None
    assert statuses[1].findable_drop > statuses[2].findable_drop


@pytest.mark.parametrize("jump", [-365 * DAY, 365 * DAY])
def test_a_clock_jump_releases_no_flood(jump):
    fixed, pool = Settings(per_cycle=10), PoolPolicy()
    allocation = allocate(fixed, [Demand(0, 1, 1, 1)])
    watches = [WatchView(0, [ProbeView(0, "a", 1, 0)])]
    for now in (0, jump):
        round_ = pool.begin(watches, allocation, fixed, now, Funds(fixed.daily_cap))
        result = round_.finish([Miss("error")] * len(round_.probes), now)

    assert len(round_.probes) <= 15
    assert now < result.next_round <= now + HOUR


def test_the_panel_renews_a_probe_at_a_time_and_always_has_enough_warm_ones():
    daemon = SimulatedDaemon([SimulatedRoute()], Settings(daily_cap=100, panel_size=10, every=DAY / 2))
    daemon.run(3 * DAY)
    for _ in range(120):
        before = set(daemon.panels[0])
        daemon.run(DAY)
        assert len(before - set(daemon.panels[0])) <= 1
        assert sum(probe.memory.warm for probe in daemon.panels[0]) >= 10
        assert all(daemon.now - probe.created < 90 * DAY for probe in daemon.panels[0])


def test_old_probes_stay_until_the_new_revision_is_warm_and_pinned_ones_stay_for_good():
    daemon = steady(route := SimulatedRoute(), panel_size=6, per_cycle=6)
    daemon.panels[0][0].pinned = True
    route.revision = "edited"

    def old():
        return [probe.pinned for probe in daemon.panels[0] if probe.revision == "original"]

    run(daemon, 10)
    assert len(old()) == 6
    run(daemon, 8 * 24)
    assert old() == [True]


def test_back_to_back_cycles_leave_enough_to_find_a_change_when_replays_cost_more_than_expected():
    routes = [SimulatedRoute(cost=100) for _ in range(3)]
    daemon = SimulatedDaemon(routes, Settings(every=60, paced=False))
    for route in routes:
        route.cost = 800
    daemon.run(25 * 60)
    assert daemon.spent[0] / 1e6 < 0.85 * daemon.settings.daily_cap

    routes[0].broken = 1
    daemon.run(3 * 60)

    assert [(page.watch, page.cause) for _, page in daemon.pages] == [(0, "upstream")]
