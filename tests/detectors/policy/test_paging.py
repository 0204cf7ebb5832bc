from dataclasses import dataclass, replace

import pytest

from detectors.observation import Metric, Observation
from detectors.policy.inputs import Miss, ObservedReply, Rejection
from detectors.policy.settings import DAY, HOUR, Settings
from detectors.policy.simulation.daemon import SimulatedDaemon
from detectors.policy.simulation.route import SimulatedRoute
from tests.support.simulated import gist, metrics, run, steady


def test_a_drop_is_paged_once_in_the_cycle_after_its_alarm():
    daemon = steady(route := SimulatedRoute())
    route.drop, onset = 0.7, daemon.now

    assert run(daemon, 1) == []
    assert daemon.statuses[0].stage == "suspect"
    [page] = run(daemon, 1)
    assert run(daemon, 10) == []

    [change] = page.changes
    assert (page.event, page.cause, change.metric) == ("regression", "upstream", Metric.CONSTRAINTS)
    assert onset - HOUR <= change.onset <= onset
    assert change.interval[0] < -0.7 < change.interval[1] < -0.4
    assert daemon.statuses[0].stage == "incident"


@pytest.mark.parametrize("seed", range(3))
def test_only_the_broken_routes_of_a_deployment_are_paged(seed):
    daemon = steady(*(routes := [SimulatedRoute() for _ in range(8)]), seed=seed)
    routes[2].broken = routes[5].broken = 0.8

    assert gist(run(daemon, 8)) == [(2, "regression", "upstream"), (5, "regression", "upstream")]
    assert [status.stage for status in daemon.statuses.values()].count("steady") == 6


def test_thin_routes_find_together_what_none_could_alone():
    daemon = steady(*(routes := [SimulatedRoute() for _ in range(16)]), panel_size=5, per_cycle=5)
    for route in routes:
        route.drop = 0.15

    pages = run(daemon, 12)

    assert len(pages) >= 4
    assert any("tested together" in sentence for sentence in pages[0].evidence)


@pytest.mark.parametrize("seed", range(4))
def test_one_bad_cycle_is_dismissed(seed):
    daemon = steady(route := SimulatedRoute(), seed=seed)
    route.drop = 0.8
    assert run(daemon, 1) == []
    route.drop = 0

    assert run(daemon, 8) == []
    assert daemon.statuses[0].stage == "steady"


def test_a_bad_hour_does_not_page_however_short_the_cycle():
    route = SimulatedRoute()
    daemon = SimulatedDaemon([route], Settings(daily_cap=2000, every=600))
    daemon.run(DAY)
    route.drop = 0.8
    daemon.run(0.95 * HOUR)
    assert daemon.statuses[0].stage == "suspect"
    route.drop = 0
    daemon.run(6 * HOUR)

    assert daemon.pages == []


def test_a_drop_under_the_minimum_effect_does_not_page():
    daemon = steady(route := SimulatedRoute(pass_rate=0.95), min_rate_drop=0.4)
    route.drop = 0.25

    assert gist(run(daemon, 15)) == [(0, "notice", "upstream")]


def test_an_improvement_with_shorter_replies_is_one_notice_and_becomes_the_baseline():
    daemon = steady(route := SimulatedRoute(pass_rate=0.4, logs_replies=True))
    route.drop, route.stretch = -0.6, 0.6

    assert gist(run(daemon, 20)) == [(0, "notice", "upstream")]
    route.drop = 0
    assert gist(run(daemon, 4)) == [(0, "regression", "upstream")]


def test_shorter_replies_page_with_lengths_in_characters():
    daemon = steady(route := SimulatedRoute())
    route.stretch = 0.5

    [page] = run(daemon, 3)

    [change] = page.changes
    assert change.metric is Metric.LENGTH
    assert change.before > 200
    assert change.after == pytest.approx(change.before / 2, rel=0.15)


@dataclass
class Labeller(SimulatedRoute):
    swapped: bool = False
    refuses: bool = False

    def replay(self, request, rng):
        label = "yes" if (request.luck < 0.5) != (self.swapped and request.pass_rate < 0.9) else "not"
        return ObservedReply(Observation({Metric.REFUSAL: int(self.refuses)}, 3, label), label)


def test_labels_that_flip_both_ways_at_temperature_0_page_within_two_cycles():
    daemon = steady(route := Labeller())
    route.swapped = True

    [page] = run(daemon, 2)

    assert metrics(page) == {Metric.CHOICE}


@pytest.mark.parametrize(("second_cycle", "pages"), [(0, 1), (1, 0)], ids=["lasting", "passing"])
def test_half_of_a_small_panel_flipping_pages_in_the_next_cycle_if_it_lasts(second_cycle, pages):
    daemon = steady(SimulatedRoute(pass_rate=1, deterministic=True), panel_size=10, per_cycle=10)

    def run_with(pass_rate):
        for probe in daemon.panels[0][::2]:
            daemon.requests[probe.id] = daemon.requests[probe.id]._replace(pass_rate=pass_rate)
        return run(daemon, 1)

    assert run_with(0) == []
    assert gist(run_with(second_cycle)) == [(0, "regression", "upstream")] * pages


@dataclass
class Chatty(SimulatedRoute):
    refusals: float = 0

    def replay(self, request, rng):
        refused = rng.random() < self.refusals
        text = "I cannot help" if refused else " ".join(rng.choices("abcdefghijklmn", k=rng.randint(4, 9)))
        return ObservedReply(Observation({Metric.REFUSAL: int(refused)}, len(text)), text)


@pytest.mark.parametrize("seed", range(4))
def test_the_onset_does_not_reach_back_over_clean_replies(seed):
    daemon = steady(route := Chatty(), seed=seed)
    route.refusals, onset = 0.3, daemon.now

    [page] = run(daemon, 4)

    assert page.changes[0].onset == onset


def test_refusals_page():
    daemon = steady(route := Labeller())
    route.refuses = True

    [page] = run(daemon, 2)

    assert [(c.metric, c.before, c.after) for c in page.changes] == [(Metric.REFUSAL, 0, 1)]


def test_an_incident_gets_worse_then_recovers_and_can_open_again():
    daemon = steady(route := SimulatedRoute())
    route.drop = 0.5
    assert gist(run(daemon, 4)) == [(0, "regression", "upstream")]

    route.stretch = 0.3
    [worse] = run(daemon, 4)
    assert (worse.event, metrics(worse)) == ("worse", {Metric.CONSTRAINTS, Metric.LENGTH})

    route.drop, route.stretch = 0, 1
    assert run(daemon, 1) == []  # One good cycle proves no more than one bad one.
    assert gist(run(daemon, 3)) == [(0, "recovered", "upstream")]

    assert run(daemon, 3) == []
    route.drop = 0.7
    assert gist(run(daemon, 3)) == [(0, "regression", "upstream")]


def test_neither_a_partial_fix_nor_an_outage_is_a_recovery():
    daemon = steady(route := SimulatedRoute())
    route.drop = 0.7
    run(daemon, 2)

    route.drop = 0.25
    assert run(daemon, 20) == []
    route.drop, route.errors = 0, 1
    assert run(daemon, 20) == []


def test_accepting_an_incident_makes_a_new_baseline():
    daemon = steady(route := SimulatedRoute())
    route.stretch = 0.5
    run(daemon, 3)

    daemon.accepted.add(0)

    assert run(daemon, 12) == []
    route.stretch = 1
    assert gist(run(daemon, 3)) == [(0, "regression", "upstream")]


def test_errors_are_not_drift_and_a_watch_without_replies_is_not_shown_as_steady():
    daemon = steady(route := SimulatedRoute())
    route.errors = 1

    assert run(daemon, 6) == []
    assert daemon.statuses[0].stage == "blind"


@dataclass
class Impatient(SimulatedRoute):
    longest: float = 100

    def replay(self, request, rng):
        reply = super().replay(request, rng)
        return Miss("error") if reply.observation.length > self.longest * request.length else reply


@pytest.mark.parametrize("longest", [1, 1.2, 1.4])
def test_time_outs_that_take_the_long_replies_are_not_a_change_in_length(longest):
    daemon = steady(route := Impatient(), min_length_change=0.05)
    route.longest = longest

    assert [finding for finding in run(daemon, 40) if finding.event != "notice"] == []


@dataclass
class Strict(SimulatedRoute):
    rejects: float = 0  # The share of the requests, always the same ones.
    stray: float = 0
    rejection: Rejection = Rejection("temperature", 400)  # noqa: RUF009

    def replay(self, request, rng):
        if request.luck < self.rejects or rng.random() < self.stray:
            return self.rejection
        return super().replay(request, rng)


@pytest.mark.parametrize(
    ("rejection", "words"),
    [
        (Rejection("temperature", 400), "HTTP 400, naming `temperature`"),
        (Rejection("model", 404), "no longer finds this model (HTTP 404)"),
        (Rejection(None, 400, filtered=True), "content filter"),
    ],
)
def test_requests_that_are_no_longer_accepted_page_and_recover(rejection, words):
    daemon = steady(route := Strict(rejection=rejection))
    route.rejects = 1

    assert run(daemon, 1) == []
    [page] = run(daemon, 3)
    assert (page.cause, metrics(page)) == ("upstream", {Metric.REJECTED})
    assert words in page.evidence[0]

    route.rejects = 0
    assert gist(run(daemon, 1)) == [(0, "recovered", "upstream")]


def test_stray_rejections_do_not_page():
    daemon = steady(route := Strict())
    route.stray = 0.05

    assert run(daemon, 60) == []


def test_a_request_that_was_never_accepted_is_retired_quietly():
    daemon = steady(Strict(rejects=0.3), cycles=20)

    assert sum(daemon.requests[probe.id].luck < 0.3 for probe in daemon.panels[0]) <= 1
    assert daemon.probes_made > 20


@dataclass
class Routed(SimulatedRoute):
    bad: str = ""

    def replay(self, request, rng):
        host = rng.choice("ab")
        self.drop = 0.8 * (host in self.bad)
        return replace(super().replay(request, rng), host=host)


@pytest.mark.parametrize(("bad", "named"), [("b", "b"), ("ab", None)])
def test_a_host_is_named_only_if_it_alone_fails(bad, named):
    daemon = steady(route := Routed())
    route.bad = bad

    assert [page.host for page in run(daemon, 5)] == [named]


def test_a_new_served_model_is_a_notice_and_a_short_surge():
    daemon = steady(route := SimulatedRoute(logs_replies=True))
    route.model, before = "model-2", daemon.replays

    [notice] = run(daemon, 5)

    assert (notice.event, notice.changes) == ("notice", ())
    assert notice.evidence == ("The served model changed from model-1 to model-2.",)
    assert 5 * 20 < daemon.replays - before < 12 * 20


@pytest.mark.parametrize("seed", range(6))
def test_a_few_lucky_replies_on_a_small_budget_are_no_recovery(seed):
    daemon = SimulatedDaemon([route := SimulatedRoute(pass_rate=0.98)], Settings(daily_cap=20), seed)
    daemon.run(10 * DAY)
    route.drop = 0.7
    daemon.run(30 * DAY)

    assert [finding.event for _, finding in daemon.findings if finding.event != "worse"] == ["regression"]


def test_an_incident_on_a_baseline_of_one_reply_a_probe_stays_open():
    daemon = steady(route := SimulatedRoute(pass_rate=0.999, logs_replies=True), cycles=1)
    route.broken = 0.95

    assert gist(run(daemon, 8)) == [(0, "regression", "upstream")]
