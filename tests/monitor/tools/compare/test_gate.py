"""The statistics and the stopping rule, on scripted replies with no network."""

import itertools
import json
import random
from collections import Counter
from functools import cache

import pytest

from alerts.compare.values import GateResult
from detectors.checks import Checklist, compose, score
from detectors.conversation import Reply
from monitor.clock import utc_now
from monitor.config import Config
from monitor.replay.outcome import CallOutcome, Failure, FailureKind
from monitor.tools.compare.gate import looks, run_gate
from monitor.tools.compare.plan import Plan
from monitor.tools.compare.tasks import Side, Task, Trial

CHECKS = Checklist.of(compose([{"json": True}]))
BODY = {"messages": [{"role": "user", "content": "What is due?"}]}
GOOD, BAD = '{"a": 100}', "a is 100 !"


@cache
def card(text):
    return score(CHECKS, Reply(text))


def gate(old, new, probes=30, routes=3, seed=0, repeats=6, **paging):
    """Each model takes a task and gives a text or a `FailureKind`."""
    tasks = [Task(n, f"route-{n % routes}", "openai-chat", BODY, False, CHECKS, 10) for n in range(probes)]
    models = {Side("old", None, "old"): old, Side("new", None, "new"): new}

    def trial(side, task):
        if isinstance(said := models[side](task), FailureKind):
            return Trial(task, CallOutcome(utc_now(), failure=Failure(said)), None)
        return Trial(task, CallOutcome(utc_now()), card(said))

    plan = Plan(dict.fromkeys(models, tasks), dict.fromkeys(models, ()), repeats, Config(paging=paging))
    run = run_gate(plan, lambda sent: [trial(*each) for each in sent], random.Random(seed))
    [verdict], [rows] = run.verdicts.values(), run.rows.values()
    worse = {(row.name, row.change.metric) for row in rows if row.regression}
    return verdict, worse, run.rounds


def good(task):
    return GOOD


def passing(share, seed=0):
    draw = random.Random(seed)
    return lambda task: GOOD if draw.random() < share(task) else BAD


@pytest.mark.parametrize("repeats", range(1, 13))
def test_the_looks_together_spend_the_whole_chance_of_a_false_alarm_and_no_more(repeats):
    assert sum(looks(repeats).values()) == pytest.approx(1)
    assert list(looks(repeats))[-1] == repeats


def test_a_noisy_model_rarely_fails_against_itself():
    models = [passing(lambda task: 0.2 + task.probe % 7 / 10, seed) for seed in range(100)]
    verdicts = [gate(model, model, probes=18, seed=seed)[0] for seed, model in enumerate(models)]
    assert verdicts.count(GateResult.REGRESSION) <= 5


def refunding(times=1, steady=1.0, seed=0):
    """Each reply has a fresh id, and an amount that is the probe's own with the chance `steady`."""
    draw, ids = random.Random(seed), itertools.count(1000 + 1000 * times)

    def model(task):
        amount = 100 + task.probe * times + (0 if draw.random() < steady else draw.choice((300, 600)))
        return json.dumps({"id": next(ids), "refund": amount})

    return model


@pytest.mark.parametrize("repeats", [1, 2, 3, 6])
def test_changed_answers_fail_on_any_number_of_repeats_despite_a_fresh_id(repeats):
    verdict, worse, _ = gate(refunding(), refunding(times=2), probes=20, routes=1, repeats=repeats)
    assert (verdict, worse) == (GateResult.REGRESSION, {("", "answers")})


@pytest.mark.parametrize("repeats", [1, 2, 6])
def test_a_model_with_unsteady_answers_rarely_fails_against_itself(repeats):
    models = [refunding(steady=0.7, seed=seed) for seed in range(20)]
    verdicts = [gate(model, model, probes=15, routes=1, repeats=repeats)[0] for model in models]
    assert verdicts.count(GateResult.REGRESSION) <= 1


def test_more_answers_must_change_where_the_old_side_wavers():
    def model(changed, wavering):
        turns = Counter()

        def reply(task):
            turns[task.probe] += 1
            flipped = task.probe >= 100 - wavering and turns[task.probe] % 2
            return json.dumps({"total": 100 + (task.probe < changed or flipped)})

        return reply

    for wavering, verdict in ((0, GateResult.REGRESSION), (30, GateResult.PASS)):
        assert gate(model(0, wavering), model(15, wavering), probes=100, routes=1)[0] is verdict


def test_a_lost_key_that_no_prompt_names_breaks_the_shape():
    assert gate(good, lambda task: '{"b": 100}', routes=1)[1] == {("", "shape")}


def test_a_plain_regression_stops_at_the_first_look():
    verdict, worse, rounds = gate(good, lambda task: BAD, probes=60)
    assert (verdict, rounds) == (GateResult.REGRESSION, 2)
    assert ("", "format") in worse


def test_a_plain_tie_stops_early_too():
    assert gate(good, good, probes=120) == (GateResult.PASS, set(), 2)


def test_a_regression_on_one_route_of_many_is_found_and_named():
    verdict, worse, _ = gate(
        good, lambda task: BAD if task.route == "route-4" else GOOD, probes=100, routes=10
    )
    assert verdict is GateResult.REGRESSION
    assert {name for name, _ in worse if name.startswith("route")} == {"route-4"}


def test_repeats_of_two_broken_probes_do_not_count_as_many_probes():
    assert gate(good, lambda task: BAD if task.probe < 2 else GOOD)[0] is GateResult.PASS


def test_a_significant_fall_under_the_minimum_effect_passes():
    assert gate(good, passing(lambda task: 0.7))[0] is GateResult.REGRESSION
    assert gate(good, passing(lambda task: 0.7), min_rate_drop=0.5)[0] is GateResult.PASS


def test_a_change_of_length_fails_unless_it_is_small_or_comes_with_an_improvement():
    def longer(task):
        return f'{{"a": "{"b" * 40}"}}'

    assert ("", "length") in gate(good, longer)[1]
    assert gate(lambda task: '{"note": "soon"}', lambda task: '{"note": "today"}')[0] is GateResult.PASS
    assert gate(lambda task: BAD, longer)[0] is GateResult.PASS


@pytest.mark.parametrize("kind", [FailureKind.SERVER, FailureKind.REJECTED, FailureKind.OVER_BUDGET])
def test_a_side_that_never_answers_is_asked_once_and_decides_nothing(kind):
    for sides in ((good, lambda task: kind), (lambda task: kind, good)):
        verdict, _, rounds = gate(*sides)
        assert (verdict, rounds) == (GateResult.INCONCLUSIVE, 1)


def test_a_model_that_dies_after_one_round_does_not_pass():
    replies = iter([GOOD] * 30)
    assert gate(good, lambda task: next(replies, FailureKind.SERVER))[0] is GateResult.INCONCLUSIVE


def test_a_route_without_replies_is_no_pass_and_one_that_is_rejected_is_a_regression():
    def failing(kind):
        return lambda task: kind if task.route == "route-0" else GOOD

    assert gate(good, failing(FailureKind.TIMEOUT), probes=60, routes=6)[0] is GateResult.INCONCLUSIVE
    verdict, worse, _ = gate(good, failing(FailureKind.REJECTED), probes=60, routes=6)
    assert verdict is GateResult.REGRESSION
    assert ("route-0", "rejected") in worse


def test_scattered_errors_are_not_held_against_a_model():
    draw = random.Random(0)
    assert gate(good, lambda task: FailureKind.SERVER if draw.random() < 0.3 else GOOD)[0] is GateResult.PASS
