from itertools import groupby

from detectors.policy.case import Phase, phase_of
from detectors.policy.simulation.route import SimulatedRoute
from tests.support.simulated import run, steady


def phases(daemon, cycles):
    """Those that the first watch goes through, each given once however long it lasts."""
    pool, seen = daemon.jobs[0].pool, []
    for _ in range(cycles):
        run(daemon, 1)
        seen.append(phase_of(pool.watches[0].case, pool.cycle))
    return [phase for phase, _ in groupby(seen)]


def test_a_lasting_drop_is_held_then_paged_and_recovers_in_stages():
    daemon = steady(route := SimulatedRoute())
    route.drop = 0.7
    assert phases(daemon, 4) == [Phase.HELD, Phase.UPSTREAM_INCIDENT]

    route.drop = 0
    assert phases(daemon, 4) == [Phase.RECOVERING, Phase.CALM]


def test_a_relapse_ends_the_recovery_and_not_the_incident():
    daemon = steady(route := SimulatedRoute())
    route.drop = 0.7
    run(daemon, 4)
    route.drop = 0
    assert phases(daemon, 1) == [Phase.RECOVERING]

    route.drop = 0.7
    assert phases(daemon, 4) == [Phase.UPSTREAM_INCIDENT]


def test_a_case_waits_for_its_replays():
    daemon = steady(route := SimulatedRoute())
    route.drop = 0.7
    assert phases(daemon, 1) == [Phase.HELD]

    route.errors = 1
    assert phases(daemon, 3) == [Phase.CONFIRMING]


def test_a_bad_edit_is_an_incident_of_the_live_lane_until_the_panel_moves_too():
    daemon = steady(route := SimulatedRoute(logs_replies=True, revision_drops={"edited": 0.4}))
    route.revision = "edited"
    assert phases(daemon, 5)[-1] is Phase.LIVE_INCIDENT

    route.drop = 0.7
    assert phases(daemon, 6)[-1] is Phase.UPSTREAM_INCIDENT
