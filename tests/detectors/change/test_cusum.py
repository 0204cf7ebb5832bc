import json

import numpy as np
import pytest

from detectors.change.cusum import Cusum

WEIGHTS = np.full(4, 0.25)


@pytest.mark.parametrize("seed", range(5))
def test_extending_is_the_same_as_adding_in_turn(seed):
    evidence = np.random.default_rng(seed).normal((-0.5, -0.1, 0, 0.3), size=(60, 4))
    slow, fast = Cusum(WEIGHTS), Cusum(WEIGHTS)
    for at, row in enumerate(evidence):
        slow.add(row, at)
    for part in np.split(np.arange(60), [1, 8, 40]):
        fast.extend(evidence[part], part)
    assert np.array_equal(fast.onsets, slow.onsets)
    assert fast.peak == pytest.approx(slow.peak)


def test_the_onset_is_where_the_evidence_began_and_a_reset_clears_it():
    cusum = Cusum(WEIGHTS)
    for at in range(20):
        cusum.add(np.array([-1, -1, -1, 2 if at >= 15 else -1.0]), at)
    assert (cusum.onset, cusum.likeliest) == (15, 3)
    assert cusum.peak == pytest.approx(10 + np.log(0.25), abs=0.001)
    cusum.reset()
    assert cusum.peak == 0


def test_overwhelming_evidence_stays_finite():
    cusum = Cusum(WEIGHTS)
    cusum.add(np.full(4, 1e6), 0)
    assert np.log(1e30) < cusum.peak < np.inf


def test_what_earlier_looks_saw_survives_json():
    cusum = Cusum(WEIGHTS)
    cusum.add(np.full(4, np.log(6)), 7)
    assert not cusum.look(0.1)
    restored = Cusum.from_state(json.loads(json.dumps(cusum.state())), WEIGHTS)
    assert restored.onset == 7
    assert restored.look(0.1)


def test_sums_of_other_bets_are_refused():
    with pytest.raises(ValueError, match="other bets"):
        Cusum.from_state(Cusum(WEIGHTS).state())
