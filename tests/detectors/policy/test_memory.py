import pytest

from detectors.observation import Metric
from detectors.policy.memory import Memory


def remembering(*outcomes):
    memory = Memory()
    for at, outcome in enumerate(outcomes):
        memory.add_calm({Metric.FORMAT: outcome, Metric.INTACT: 1}, at)
    return memory


def test_the_usual_mean_is_over_all_calm_replies_and_no_fresh_one():
    memory = remembering(*[0] * 10, *[1] * 30)
    memory.add_fresh({Metric.FORMAT: 0, Metric.REFUSAL: 0}, None, towards_recovery=False)

    assert memory.usual_mean(Metric.FORMAT) == pytest.approx(0.75)
    assert memory.usual_mean(Metric.REFUSAL) is None
    assert [memory.has_scored(metric) for metric in (Metric.FORMAT, Metric.REFUSAL)] == [True, True]
    assert not memory.has_scored(Metric.JUDGED)


def test_one_metrics_later_values_can_be_struck_out():
    memory = remembering(1, 1, 0, 0)
    memory.add_fresh({Metric.FORMAT: 0, Metric.INTACT: 1}, "east", towards_recovery=True)

    memory.forget_since(Metric.FORMAT, since=1)

    assert memory.usual_mean(Metric.FORMAT) == 1
    assert list(memory.fresh["east"]) == list(memory.lately) == [Metric.INTACT]


def test_forgetting_the_history_keeps_the_baseline():
    memory = remembering(1, 0)
    memory.history.add(False, 10)

    memory.forget_history()

    assert (memory.history.count, memory.depth) == (0, 2)
