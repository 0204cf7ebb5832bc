"""Other ways to find the same changes. Each gives its statistic at every look after the baseline."""

import math
import re
import zlib
from functools import cache

import numpy as np
import pandas as pd
from changepoint_online import Focus, Gaussian
from evidently.legacy.calculations.stattests import get_stattest
from evidently.legacy.core import ColumnType
from river.drift import ADWIN

from benchmarks.change.streams import BASELINE_ROUNDS, CHANGED_ROUNDS, LOOK_EVERY, Stream
from detectors.change.ranks import Floats

_ROUNDS = BASELINE_ROUNDS + CHANGED_ROUNDS
_WORD_BUCKETS, _PERMUTATIONS = 512, 100


def _values(stream: Stream, metric: str) -> list[float]:
    return [float(reply.passed) if metric == "rate" else math.log1p(len(reply.text)) for _, reply in stream]


def _at_looks(per_replay: list[float]) -> Floats:
    baseline = len(per_replay) // _ROUNDS * BASELINE_ROUNDS
    return np.array(per_replay[baseline + LOOK_EVERY - 1 :: LOOK_EVERY], float)


def _at_round_ends(per_round: list[float], stream: Stream) -> Floats:
    looks = np.full((CHANGED_ROUNDS, len(stream) // _ROUNDS // LOOK_EVERY), -np.inf)
    looks[:, -1] = per_round
    return looks.ravel()


def _by_round_and_probe(stream: Stream, values: Floats) -> Floats:
    order = np.array([probe for probe, _ in stream]).reshape(_ROUNDS, -1).argsort(axis=1)
    table: Floats = values.reshape(*order.shape, -1)[np.arange(_ROUNDS)[:, None], order]
    return table


def focus(stream: Stream, metric: str) -> Floats:
    detector, statistics = Focus(Gaussian(), side="left" if metric == "rate" else "both"), []
    for taken, value in enumerate(_values(stream, metric), 1):
        detector.update(value)
        statistics.append(0.0 if taken % LOOK_EVERY else detector.statistic())
    return _at_looks(statistics)


def adwin(stream: Stream, metric: str, delta: float) -> Floats:
    detector, alarms = ADWIN(delta=delta, clock=LOOK_EVERY), []
    for value in _values(stream, metric):
        detector.update(value)
        alarms.append(float(detector.drift_detected))
    return _at_looks(alarms)


def paired_t(stream: Stream, metric: str) -> Floats:
    """Each round against the per-probe means of the baseline."""
    table = _by_round_and_probe(stream, np.array(_values(stream, metric)))[:, :, 0]
    moves = table[BASELINE_ROUNDS:] - table[:BASELINE_ROUNDS].mean(axis=0)
    t = moves.mean(axis=1) / (moves.std(axis=1, ddof=1) + 1e-9) * math.sqrt(moves.shape[1])
    return _at_round_ends((-t if metric == "rate" else abs(t)).tolist(), stream)


@cache
def _word_vector(text: str) -> Floats:
    vector = np.zeros(_WORD_BUCKETS, np.float32)
    vector[[zlib.crc32(word.encode()) % _WORD_BUCKETS for word in re.findall(r"\w+|[^\w\s]", text)]] = 1
    return vector / max(float(np.linalg.norm(vector)), 1)


def mmd(stream: Stream) -> Floats:
    """Each round against the baseline, by a cosine kernel on words, permuting within each probe."""
    table = _by_round_and_probe(stream, np.array([_word_vector(reply.text) for _, reply in stream]))
    probes, rng = table.shape[1], np.random.default_rng(0)
    # Each split names the reply of each probe that plays the new one. The first is the true split.
    splits = rng.integers(BASELINE_ROUNDS + 1, size=(_PERMUTATIONS + 1, 1, probes))
    splits[0] = BASELINE_ROUNDS
    contrasts = np.where(splits == np.arange(BASELINE_ROUNDS + 1)[:, None], 1, -1 / BASELINE_ROUNDS)
    contrasts = contrasts.astype(np.float32)
    from_baseline = np.tensordot(contrasts[:, :-1], table[:BASELINE_ROUNDS])
    scores = []
    for current in table[BASELINE_ROUNDS:]:
        distances = ((from_baseline + contrasts[:, -1] @ current) ** 2).sum(axis=1)
        scores.append((distances[0] - distances[1:].mean()) / distances[1:].std())
    return _at_round_ends(scores, stream)


def evidently(stream: Stream) -> Floats:
    """Each round against the baseline, by Evidently's default drift test for each of the two columns."""
    drifted = np.zeros(CHANGED_ROUNDS)
    columns = {
        ColumnType.Categorical: [reply.passed for _, reply in stream],
        ColumnType.Numerical: [len(reply.text) for _, reply in stream],
    }
    for column_type, values in columns.items():
        rounds = np.reshape(values, (_ROUNDS, -1))
        reference = pd.Series(rounds[:BASELINE_ROUNDS].ravel())
        for number, current in enumerate(map(pd.Series, rounds[BASELINE_ROUNDS:])):
            test = get_stattest(reference, current, column_type, None)
            drifted[number] += test(reference, current, column_type, None).drifted
    return _at_round_ends(drifted.tolist(), stream)
