import json

import numpy as np
import pytest

from detectors.change.live import LiveTest
from detectors.observation import Metric


def changes(test, values, batch):
    found = (test.update(values[start : start + batch]) for start in range(0, len(values), batch))
    return [change for change in found if change]


@pytest.mark.parametrize("batch", [1, 50, 2000])
def test_a_drop_is_reported_once_with_its_onset(batch):
    rng = np.random.default_rng(0)
    values = np.r_[rng.random(1000) < 0.98, rng.random(1500) < 0.7].astype(int).tolist()
    [change] = changes(LiveTest(Metric.FORMAT), values, batch)
    assert (change.lane, change.metric) == ("live", Metric.FORMAT)
    assert change.onset == pytest.approx(1000, abs=30)
    assert change.before == pytest.approx(0.98, abs=0.01)


def test_intervals_hold_the_true_drop_although_the_alarm_chose_the_moment():
    covered = 0
    for rng in map(np.random.default_rng, range(100)):
        values = np.r_[rng.random(500) < 0.9, rng.random(500) < 0.65].astype(int).tolist()
        low, high = changes(LiveTest(Metric.FORMAT), values, 20)[0].interval
        covered += low <= -0.25 <= high
    assert covered >= 93


@pytest.mark.parametrize("factor", [0.6, 1.6])
def test_length_is_watched_both_ways_on_the_callers_clock(factor):
    rng, test = np.random.default_rng(1), LiveTest(Metric.LENGTH)
    assert test.update(rng.lognormal(6, 1, 2000), at=100.0) is None
    test = LiveTest.from_state(json.loads(json.dumps(test.state())))
    change = test.update(factor * rng.lognormal(6, 1, 2000), at=np.linspace(200, 300, 2000))
    assert change.onset == pytest.approx(200, abs=5) or change.onset == 100
    assert change.after / change.before == pytest.approx(factor, rel=0.15)


def test_heavy_tails_keep_to_the_allowance():
    runs = (np.random.default_rng(seed).pareto(0.7, 500) * 100 for seed in range(150))
    alarmed = sum(bool(changes(LiveTest(Metric.LENGTH, 5000), values, 25)) for values in runs)
    assert alarmed <= 15


def test_an_empty_batch_is_not_a_look():
    assert LiveTest(Metric.REFUSAL).update([]) is None
