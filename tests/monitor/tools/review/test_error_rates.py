import random
from statistics import fmean
from types import SimpleNamespace

import pytest

from detectors.checks import compose
from monitor.store.reviews import ReviewMark
from monitor.tools.review.error_rates import agreements, rates
from monitor.tools.review.sampling import draw
from monitor.tools.review.verdicts import VerdictGroup

RULE, QUESTION, GENERIC = compose([{"words": {"max": 5}}, {"question": "Is it kind?"}, "not_empty"])
WATCH = SimpleNamespace(route="orders")


def drawn(history, size=60, seed=0):
    items = draw(history, size, random.Random(seed))
    for number, item in enumerate(items):
        item.id = number
    return items


def marks_of(reviewer, wrongs):
    return [ReviewMark(item_id=id, reviewer=reviewer, wrong=bool(wrong)) for id, wrong in enumerate(wrongs)]


def test_failures_passes_and_disagreements_take_turns_and_generic_passes_are_left_out():
    outcomes = [("full", "full"), ("none", "none"), ("full", "none")]
    history = [
        VerdictGroup(WATCH, probe, ((RULE, rule), (QUESTION, judge), (GENERIC, "full")), 1, example=probe)
        for probe, (rule, judge) in enumerate(outcomes * 30)
    ]
    items = drawn(history)
    assert [item.stratum for item in items] == ["disagreement", "failure", "pass"] * 20
    assert {item.name for item in items if item.stratum == "disagreement"} == {"question"}
    assert "not_empty" not in {item.name for item in items}


def test_the_rate_is_that_of_all_verdicts_although_failures_are_half_of_the_sample():
    # A tenth of verdicts are failures, and half of those are wrong, as are one in ten passes: 14% in all.
    history = [VerdictGroup(WATCH, probe, ((RULE, "none"),), 10, example=probe) for probe in range(200)]
    history += [VerdictGroup(WATCH, probe, ((RULE, "full"),), 90, example=probe) for probe in range(200)]
    found = []
    for seed in range(200):
        items = drawn(history, seed=seed)
        wrongs = (item.replay_id % (10 if item.verdict == "full" else 2) == 0 for item in items)
        found.append(rates(items, marks_of("ana", wrongs))[0])
    assert fmean(each.rate for each in found) == pytest.approx(0.14, abs=0.01)
    assert fmean(each.wrong / each.reviewed for each in found) > 0.25
    assert fmean(each.interval[0] <= 0.14 <= each.interval[1] for each in found) >= 0.93


def test_kappa_takes_out_the_agreement_that_chance_would_give():
    [pair] = agreements(
        marks_of("ana", [1] * 25 + [0] * 25) + marks_of("bo", [1] * 20 + [0] * 5 + [1] * 10 + [0] * 15)
    )
    assert (pair.shared, pair.agreed, pair.kappa) == (50, 0.7, pytest.approx(0.4))
    assert agreements(marks_of("ana", [0, 0]) + marks_of("bo", [0, 0]))[0].kappa is None
