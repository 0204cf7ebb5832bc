"""Whose change it was, and what must never be taken for one."""

import math
from dataclasses import dataclass

import pytest

from detectors.findings import Change
from detectors.observation import Metric
from detectors.policy.inputs import Miss
from detectors.policy.live import Logged
from detectors.policy.live_summary import LoggedChange
from detectors.policy.settings import DAY, HOUR, Settings
from detectors.policy.simulation.daemon import INTAKE_EVERY, SimulatedDaemon
from detectors.policy.simulation.route import SimulatedRoute
from tests.support.simulated import gist, metrics, run, steady


def edit(route, drop):
    route.revision += "+"
    route.revision_drops[route.revision] = drop


def test_thirty_unchanged_days_over_200_series_page_nobody():
    routes = [SimulatedRoute(f"deployment-{place % 4}") for place in range(67)]  # Three metrics each.
    daemon = SimulatedDaemon(routes, Settings(daily_cap=67 * 16, every=6 * HOUR))

    daemon.run(30 * DAY)

    assert daemon.replays > 20_000
    assert daemon.findings == []


def test_one_huge_answer_does_not_page_but_a_lasting_small_shift_does():
    daemon = steady(route := SimulatedRoute())
    route.huge = 0.05  # One of a cycle's twenty.
    assert run(daemon, 1) == []
    route.huge = 0
    assert run(daemon, 5) == []

    route.stretch, onset = 1.3, daemon.now
    [page] = run(daemon, 10)

    assert metrics(page) == {Metric.LENGTH}
    assert page.changes[0].onset == pytest.approx(onset, abs=3 * HOUR)


def test_a_daily_and_weekly_cycle_does_not_page():
    route = SimulatedRoute()
    daemon = SimulatedDaemon([route], Settings(daily_cap=700))
    while daemon.now < 21 * DAY:
        turns = 2 * math.pi * daemon.now / DAY
        route.drop = 0.01 * (math.sin(turns) + math.sin(turns / 7))
        daemon.run(HOUR)

    assert daemon.pages == []


def test_a_slow_slide_is_paged_before_it_ends_while_the_panel_turns_over():
    route = SimulatedRoute()
    daemon = SimulatedDaemon([route], Settings(daily_cap=340, every=6 * HOUR))
    daemon.run(20 * DAY)
    first = {probe.id for probe in daemon.panels[0]}
    for day in range(30):
        route.drop = 0.005 * day
        daemon.run(DAY)

    assert {page.cause for _, page in daemon.pages} == {"upstream"}
    assert first - {probe.id for probe in daemon.panels[0]}


@pytest.mark.parametrize(("lasts", "causes"), [(False, []), (True, ["prompt"])])
def test_a_small_drop_beside_an_edit_pages_only_if_it_lasts(lasts, causes):
    daemon = SimulatedDaemon([route := SimulatedRoute(logs_replies=True)], Settings(daily_cap=200))
    daemon.most_per_watch = 25
    daemon.run(4 * DAY)
    edit(route, 0.12 * lasts)
    route.traffic_drop = 0.12 * (not lasts)
    daemon.run(DAY, until=lambda: daemon.lanes[0].signal.changes)
    assert daemon.lanes[0].signal.changes[Metric.CONSTRAINTS].edited
    daemon.run(4 * HOUR)
    route.traffic_drop = 0
    daemon.run(2 * DAY)

    assert [page.cause for _, page in daemon.pages] == causes


@pytest.mark.parametrize(("replies", "waits"), [(90, True), (900, False)])
def test_a_drop_that_only_looks_too_large_for_traffic_waits_too(replies, waits):
    drop = Change(Metric.CONSTRAINTS, 0, 0.85, 0.6, (-0.35, -0.1), 20_000, replies, "live")
    logged = LoggedChange(1, drop, edited=True, broken_before=0, found_at=HOUR)

    assert logged.may_be_passing(now=2 * HOUR) is waits


@pytest.mark.parametrize("seed", range(3))
def test_harder_traffic_is_a_traffic_notice(seed):
    daemon = steady(route := SimulatedRoute(logs_replies=True), seed=seed)
    route.traffic_drop = 0.3

    [notice] = run(daemon, 10)

    assert (notice.event, notice.cause, notice.reproduced) == ("notice", "traffic", False)
    assert notice.changes[0].lane == "live"


def test_traffic_that_is_harder_every_night_is_looked_into_once():
    daemon = steady(route := SimulatedRoute(logs_replies=True))
    suspicions = 0
    for _ in range(4):
        route.traffic_drop = 0.3
        run(daemon, 1)
        suspicions += daemon.statuses[0].stage == "suspect"
        run(daemon, 5)
        route.traffic_drop = 0
        run(daemon, 6)

    assert suspicions == 1
    assert gist(finding for _, finding in daemon.findings) == [(0, "notice", "traffic")]


@pytest.mark.parametrize("seed", range(3))
def test_a_bad_edit_is_our_prompt_and_recovers_when_it_is_fixed(seed):
    daemon = steady(route := SimulatedRoute(logs_replies=True), seed=seed)
    edit(route, 0.4)

    [page] = run(daemon, 5)
    assert (page.event, page.cause, page.reproduced) == ("regression", "prompt", False)
    assert any(probe.revision == "original" for probe in daemon.panels[0])

    edit(route, 0)
    assert gist(run(daemon, 4)) == [(0, "recovered", "prompt")]


def test_an_edit_together_with_a_change_upstream_says_both():
    daemon = steady(route := SimulatedRoute(logs_replies=True))
    edit(route, 0.2)
    route.drop = 0.4

    [page] = run(daemon, 4)

    assert page.cause == "upstream"
    assert any("edited too" in sentence for sentence in page.evidence)


def test_a_change_upstream_during_a_prompt_incident_changes_its_cause():
    daemon = steady(route := SimulatedRoute(logs_replies=True))
    edit(route, 0.4)
    run(daemon, 5)
    route.stretch = 0.3

    assert gist(run(daemon, 6))[0] == (0, "regression", "upstream")


def test_an_earlier_harmless_edit_is_not_blamed_for_the_traffic():
    daemon = steady(route := SimulatedRoute(logs_replies=True))
    edit(route, 0)
    assert run(daemon, 4) == []
    route.traffic_drop = 0.3

    assert gist(run(daemon, 8)) == [(0, "notice", "traffic")]


@dataclass
class Canary(SimulatedRoute):
    share: float = 0

    def log(self, rng):
        self.revision = "canary" if rng.random() < self.share else "original"
        logged = super().log(rng)
        self.revision = "original"
        return logged


def test_a_bad_revision_that_serves_part_of_the_traffic_is_our_prompt():
    daemon = steady(route := Canary(logs_replies=True, revision_drops={"canary": 0.7}))
    route.share = 0.4

    assert gist(run(daemon, 6)) == [(0, "regression", "prompt")]
    assert daemon.lanes[0].signal.revisions == ("canary", "original")


class Noisy(SimulatedRoute):
    def log(self, rng):
        return Logged(super().log(rng).observation, str(rng.random()))


def test_a_revision_that_changes_with_every_request_is_no_edit():
    daemon = steady(route := Noisy(logs_replies=True))
    route.traffic_drop = 0.3

    assert gist(run(daemon, 8)) == [(0, "notice", "traffic")]
    assert daemon.probes_made == 20


def test_new_checks_start_a_new_baseline_with_no_blame_and_the_other_metrics_keep_theirs():
    daemon = steady(route := SimulatedRoute(logs_replies=True))
    route.drop = 0.5
    daemon.lanes[0].follow_checks("2", {"new": Metric.CONSTRAINTS}, in_incident=False)
    for probe in daemon.panels[0]:
        probe.memory.forget([Metric.CONSTRAINTS])
    assert run(daemon, 2) == []

    route.stretch = 3
    [page] = run(daemon, 4)
    assert metrics(page) == {Metric.LENGTH}


@dataclass
class Streamed(SimulatedRoute):
    """Only the logged replies break. Replays pass, or come from a cache."""

    broken_in_logs: float = 0
    cached: bool = False

    def log(self, rng):
        self.broken = self.broken_in_logs
        logged = super().log(rng)
        self.broken = 0
        return logged

    def replay(self, request, rng):
        return Miss("cached") if self.cached else super().replay(request, rng)


def test_cached_answers_are_not_fresh_evidence():
    daemon = steady(route := Streamed())
    depths = [probe.memory.depth for probe in daemon.panels[0]]
    route.cached = True

    assert run(daemon, 6) == []
    assert [probe.memory.depth for probe in daemon.panels[0]] == depths
    assert daemon.statuses[0].stage == "blind"


def test_a_hard_failure_that_replays_do_not_show_pages_and_says_so():
    daemon = steady(route := Streamed(logs_replies=True))
    route.broken_in_logs = 0.6

    assert run(daemon, 1) == []
    [page] = run(daemon, 3)
    assert (page.cause, page.reproduced, metrics(page)) == ("unknown", False, {Metric.FORMAT})

    route.broken_in_logs = 0
    assert gist(run(daemon, 3)) == [(0, "recovered", "unknown")]


def test_a_hard_failure_in_one_sample_only_does_not_page():
    daemon = steady(route := Streamed(logs_replies=True))
    route.broken_in_logs = 0.9
    run(daemon, 1)
    route.broken_in_logs = 0

    assert run(daemon, 6) == []


def test_a_hard_failure_that_awaits_a_second_sample_is_not_put_down_to_traffic():
    daemon = steady(route := Streamed(logs_replies=True))
    route.broken_in_logs = 0.6
    run(daemon, 1)
    route.logs_replies = False

    assert gist(run(daemon, 6)) == [(0, "notice", "unknown")]
    route.logs_replies = True
    assert gist(run(daemon, 3)) == [(0, "regression", "unknown")]


@pytest.mark.parametrize(
    ("daily_cap", "distinct", "cause", "reproduced"),
    [(1000, None, "upstream", True), (0.5, None, "unknown", None), (1000, 0, "unknown", None)],
    ids=["with replays", "with no budget", "with no probes"],
)
def test_broken_json_pages_within_minutes(daily_cap, distinct, cause, reproduced):
    route = SimulatedRoute(logs_replies=True, distinct=distinct)
    daemon = SimulatedDaemon([route], Settings(daily_cap=daily_cap))
    daemon.run(5 * HOUR)
    daemon.intake_every = INTAKE_EVERY
    daemon.run(200)
    route.broken = 0.6

    daemon.run(3 * INTAKE_EVERY)

    assert [(page.cause, page.reproduced) for _, page in daemon.pages] == [(cause, reproduced)]


def test_a_small_budget_pages_a_whole_deployment_within_three_hours_at_night():
    routes = [SimulatedRoute(f"deployment-{place % 6}", cost=0.01) for place in range(60)]
    daemon = SimulatedDaemon(routes, Settings(daily_cap=300 / 31), only=range(0, 60, 6))
    daemon.run(10 * DAY + 13 * HOUR)
    for route in routes:
        route.logs_replies = True
    daemon.run(10 * HOUR)
    daemon.intake_every = 3 * INTAKE_EVERY
    for route in routes:
        route.drop = 0.1

    daemon.run(3 * HOUR)

    assert {page.cause for _, page in daemon.pages} == {"upstream"}
