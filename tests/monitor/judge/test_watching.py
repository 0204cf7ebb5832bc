import random
from datetime import timedelta

import pytest

from detectors.observation import Metric, Observation
from detectors.policy.memory import Memory
from monitor.judge.observations import unjudged
from monitor.store.incidents import HealthAlert, Incident
from monitor.store.reviews import FrozenReply
from monitor.store.spending import Spending
from monitor.store.tables import Probe, Replay
from tests.support.judge import appoint, document_of, scripted
from tests.support.provider import Fault

# As long as each other, and equally valid, so that only a judge can tell them apart.
# They differ in free text, since a value could become a probe's usual answer by luck.
KIND, RUDE = (f'{{"item": "lamp", "count": 2, "reason": "{tone}"}}' for tone in ("kind", "rude"))


@pytest.fixture
def judged(world, grader):
    """A warm watch, of whose replies the judge fails one in three."""
    world.provider.script = lambda call: KIND if call.number % 3 else RUDE
    appoint(world, grader, votes=1, audit_every="30d")
    world.warm_up()
    return world


def troubles(world):
    return {trouble.key: trouble.problem for trouble in world.rows(HealthAlert)}


def newest(world):
    return world.rows(Replay)[-16:]


def test_questions_are_written_once_a_probe_and_the_judge_spends_from_the_daily_cap(judged, grader):
    judged.run(1)
    assert sum("tasks" not in document_of(call) for call in grader.calls) == len(judged.rows(Probe)) == 8
    replays = judged.rows(Replay)
    assert {replay.judged for replay in replays} == {0, 1}
    on_replays = sum(replay.input_tokens + replay.output_tokens for replay in replays)
    assert sum(day.amount for day in judged.rows(Spending)) > 1.5 * on_replays
    spend = judged.reported_spend()
    assert spend.input_tokens + spend.output_tokens == sum(day.amount for day in judged.rows(Spending))


def test_a_drop_that_only_the_judge_can_see_pages(judged):
    judged.provider.script = lambda call: RUDE
    judged.run(6)
    assert [(incident.metrics, incident.cause) for incident in judged.regressions()] == [
        (["judged"], "upstream")
    ]
    assert troubles(judged) == {}


def test_a_judge_that_drifts_is_suspended_before_anyone_is_paged_and_resumes_when_it_is_back(judged, grader):
    grader.script = scripted(lambda task, reply: False)
    judged.run(10)
    assert judged.rows(Incident) == []
    assert "Judged metrics are suspended" in judged.slack.posts[-1].everything
    assert {replay.judged for replay in newest(judged)} == {None}

    grader.script = scripted()
    appoint(judged, grader, votes=1, audit_every="1h")
    judged.run(4)
    assert (judged.rows(Incident), troubles(judged)) == ([], {})
    assert None not in {replay.judged for replay in newest(judged)}


def test_a_judge_that_softens_is_found_on_schedule_and_a_new_revision_accepts_it(judged, grader):
    grader.script = scripted(lambda task, reply: True)
    appoint(judged, grader, votes=1, audit_every="1h")
    judged.run(1)
    assert list(troubles(judged)) == ["judge drift"]
    appoint(judged, grader, votes=1, revision="2")
    judged.run(1)
    assert troubles(judged) == {}
    assert {replay.judged for replay in newest(judged)} == {1}


def test_an_outage_of_the_judge_is_a_health_alert_and_its_end_is_no_drift(judged, grader):
    grader.script = lambda call: Fault(503)
    judged.run(12)
    assert "Most replies get no verdict" in troubles(judged)["judge"]
    assert {(replay.judged, replay.format) for replay in newest(judged)} == {(None, 1)}
    grader.script = scripted()
    judged.run(8)
    assert (judged.rows(Incident), troubles(judged)) == ([], {})


def test_rules_still_page_while_the_judge_is_down(judged, grader):
    grader.script = lambda call: Fault(503)
    judged.provider.script = lambda call: KIND.replace("}", "]")
    judged.run(6)
    [incident] = judged.regressions()
    assert "format" in incident.metrics
    assert "judged" not in incident.metrics


def test_a_rule_under_a_judged_condition_does_not_come_and_go_with_the_judge(world, grader):
    selection = {"if": {"question": "Is it an order?"}, "then": [{"required_words": "thanks"}]}
    world.configure(routes={"orders": {"checks": {"add": [selection, {"forbidden_words": "no"}]}}})
    appoint(world, grader, votes=1)
    world.traffic()
    world.run(1)
    assert {(replay.constraints, replay.judged) for replay in world.rows(Replay)} == {(1, 0)}


def test_turning_on_a_judge_or_changing_it_starts_a_new_baseline(world, grader):
    world.warm_up()
    assert grader.calls == []
    appoint(world, grader, votes=1)
    world.run(6)
    grader.script = scripted(lambda task, reply: False)
    appoint(world, grader, votes=1, model="stricter")
    world.run(6)
    assert {replay.judged for replay in world.rows(Replay)} == {None, 0, 1}
    assert (world.rows(Incident), troubles(world)) == ([], {})


def test_erasure_and_retention_reach_the_frozen_set_and_the_questions(judged, grader):
    frozen = len(judged.rows(FrozenReply))
    assert frozen >= 8
    judged.command("erase", *(f"--record=r{number}" for number in range(10)))
    assert 0 < len(judged.rows(FrozenReply)) < frozen

    judged.configure(privacy={"retention": "1h"})
    judged.now += timedelta(hours=2)
    judged.run(0)
    assert judged.rows(FrozenReply) == []
    assert b"Is the reply polite" not in judged.stored_bytes()


def test_unjudged_replies_fail_the_sequential_test_as_often_as_judged_ones_did():
    memory, chance, seen = Memory(), random.Random(0), Observation({Metric.FORMAT: 1}, 10)
    assert not unjudged(seen, memory, chance).failed
    for number in range(100):
        memory.add_calm({"judged": number % 4 > 0}, at=number)
    stand_ins = [unjudged(seen, memory, chance) for _ in range(2000)]
    assert sum(each.failed for each in stand_ins) / 2000 == pytest.approx(0.25, abs=0.03)
    assert all(each.rates == seen.rates for each in stand_ins)
