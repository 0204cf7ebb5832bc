import json
from copy import deepcopy
from functools import cache

from hypothesis import given, settings
from hypothesis import strategies as st

from detectors.observation import Metric, Observation
from detectors.policy.budget import Demand, Funds, allocate
from detectors.policy.inputs import Miss, ObservedReply, ProbeView, Rejection, WatchView
from detectors.policy.live import LiveLane
from detectors.policy.memory import Memory
from detectors.policy.pool import PoolPolicy
from detectors.policy.settings import HOUR, Settings
from detectors.policy.simulation.daemon import SimulatedDaemon
from detectors.policy.simulation.route import SimulatedRoute
from tests.support.simulated import CYCLES, gist, run, steady


def reloaded(state):
    return type(state).from_json(json.loads(json.dumps(state.to_json(), allow_nan=False)))


class Restarting(SimulatedDaemon):
    """Keeps from one round to the next only what the real jobs would have saved."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.saved = {}

    def _round(self, job):
        job.pool, self.lanes = reloaded(job.pool), [reloaded(lane) for lane in self.lanes]
        for probe in (probe for panel in self.panels for probe in panel):
            probe.memory = Memory.from_bytes(self.saved.get(probe.id))
        super()._round(job)
        self.saved |= {probe.id: probe.memory.to_bytes() for probe in job.result.changed}


def test_a_restart_after_every_round_changes_no_decision():
    stories = []
    for kind in (SimulatedDaemon, Restarting):
        routes = [SimulatedRoute(logs_replies=True), SimulatedRoute(), SimulatedRoute(logs_replies=True)]
        daemon = kind(routes, CYCLES)
        run(daemon, 11)
        routes[0].broken, routes[1].drop, routes[2].traffic_drop = 0.7, 0.6, 0.4
        run(daemon, 5)
        routes[0].broken = routes[1].drop = 0
        run(daemon, 5)
        stories.append([finding for _, finding in daemon.findings])

    assert stories[0] == stories[1]
    assert {event for _, event, _ in gist(stories[0])} == {"regression", "notice", "recovered"}


def test_state_stops_growing():
    daemon = steady(SimulatedRoute(logs_replies=True), panel_size=5, cycles=40)

    def sizes():
        saved = [json.dumps(state.to_json()) for state in (daemon.jobs[0].pool, daemon.lanes[0])]
        return [*map(len, saved), len(daemon.panels[0][0].memory.to_bytes())]

    early = sizes()
    run(daemon, 120)

    assert all(late < 2 * size for late, size in zip(sizes(), early, strict=True))


def test_no_text_is_remembered():
    pool, probe = PoolPolicy(), ProbeView(0, "a", 1, 0)
    round_ = pool.begin(
        [WatchView(0, [probe])], allocate(CYCLES, [Demand(0, 1, 1, 1)]), CYCLES, 0, Funds(100)
    )
    round_.finish([ObservedReply(Observation({}, 9, "Quillfern"), "Quillfern")] * len(round_.probes), 0)

    assert probe.memory.depth == 20
    assert b"Quillfern" not in probe.memory.to_bytes() + json.dumps(pool.to_json()).encode()


def test_an_incident_that_has_lost_every_probe_ends_with_that_reason_and_not_as_a_recovery():
    daemon = steady(route := SimulatedRoute())
    route.drop = 0.7
    run(daemon, 2)
    daemon.panels[0].clear()

    [ending] = run(daemon, 15)
    assert (ending.event, "are gone" in ending.evidence[0]) == ("dropped", True)


@given(st.data())
@settings(derandomize=True, deadline=None, max_examples=60)
def test_stored_state_that_is_damaged_anywhere_still_loads(data):
    kind, state = data.draw(st.sampled_from(saved_in_an_incident()))
    node = state = deepcopy(state)
    while isinstance(inner := node[key := data.draw(st.sampled_from(sorted(node)))], dict) and inner:
        if data.draw(st.booleans()):
            break
        node = inner
    node[key] = data.draw(st.sampled_from([None, "?", [], [[]], {}, {"rows": [1]}, -1.5]))

    assert isinstance(kind.from_json(state), kind)


@cache
def saved_in_an_incident():
    daemon = steady(route := SimulatedRoute(logs_replies=True))
    route.drop = 0.7
    run(daemon, 2)
    saved = (daemon.jobs[0].pool, daemon.lanes[0], daemon.panels[0][0].memory)
    return [(type(state), json.loads(json.dumps(state.to_json()))) for state in saved]


def test_fields_keep_the_keys_that_the_first_release_stored():
    (_, pool), (_, lane), _ = saved_in_an_incident()
    watch = pool["watches"]["0"]

    assert "troubled" in pool
    assert {"stated", "burst", "shifts_seen"} <= watch.keys()
    assert {"shared", "mending_since"} <= watch["case"].keys()
    assert {"shifts_seen", "replies_seen"} <= lane.keys()
    assert "shifts" in lane["signal"]


def test_sums_from_other_bets_start_afresh_and_the_case_and_the_baseline_are_kept():
    (_, pool), _, (_, memory) = deepcopy(saved_in_an_incident())
    pool["sums"]["rows"].pop()
    pool["watches"]["0"]["sums"]["rows"].pop()

    assert PoolPolicy.from_json(pool).watches[0].case.cause == "upstream"
    assert Memory.from_bytes(json.dumps(memory).encode() + b"\n\x09 of another format").depth >= 10


def test_a_lane_without_a_sample_stays_as_it_is():
    lane = LiveLane()

    assert not lane.update([], 0, Settings())
    assert lane.to_json() == LiveLane().to_json()


outcomes = st.sampled_from(
    [
        ObservedReply(Observation({Metric.FORMAT: 1}, 500, "a"), "one thing", "m", "f", "east"),
        ObservedReply(
            Observation({Metric.FORMAT: 0, Metric.REFUSAL: 1}, 0, "b", Metric.FORMAT), "", "n", "g", "west"
        ),
        ObservedReply(Observation({}, 10**7)),
        Rejection(),
        Miss("error"),
        Miss("unsent"),
    ]
)
rounds = st.tuples(
    st.sets(st.integers(0, 8), max_size=3), outcomes, st.sampled_from([False] * 9 + [True]), st.integers(1, 4)
)


@given(st.lists(rounds, max_size=8), st.booleans())
@settings(derandomize=True, deadline=None, max_examples=25)
def test_findings_keep_their_order_whatever_vanishes_and_whatever_is_answered(script, paced):
    chosen = Settings(per_cycle=12, panel_size=3, paced=paced)
    allocation = allocate(chosen, [Demand(watch, 1, 1, 1) for watch in range(2)])
    pool, probes, open_, now = PoolPolicy(), [ProbeView(i, "a", 1, 0) for i in range(9)], set(), 0
    for absent, outcome, accepted, repeats in script:
        for _ in range(repeats):
            now += HOUR
            watches = [
                WatchView(w, [p for p in probes[w::3] if p.id not in absent], accepted=accepted)
                for w in range(3)
            ]
            round_ = pool.begin(watches, allocation, chosen, now, Funds(chosen.daily_cap))
            result = round_.finish([outcome] * len(round_.probes), now)
            pool = reloaded(pool)
            open_ = set() if accepted else open_
            for finding in result.findings:
                assert finding.watch in open_ or finding.event in ("regression", "notice")
                open_ = open_ | {finding.watch} if finding.event == "regression" else open_
                open_ = open_ - {finding.watch} if finding.event in ("recovered", "dropped") else open_
            assert open_ == {w for w, status in result.statuses.items() if status.stage == "incident"}
