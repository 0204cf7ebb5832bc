import pytest

from detectors.change.minimum_effect import matters, may_matter
from detectors.findings import Change
from detectors.observation import MEANINGS, Metric
from detectors.policy.settings import Settings


def test_every_metric_has_a_meaning():
    assert list(MEANINGS) == list(Metric)


@pytest.mark.parametrize(
    ("metric", "before", "after", "expected"),
    [
        (Metric.FORMAT, 0.9, 0.86, True),
        (Metric.FORMAT, 0.9, 0.88, False),
        (Metric.FORMAT, 0.5, 0.9, False),
        (Metric.REFUSAL, 0.1, 0.14, True),
        (Metric.REFUSAL, 0.5, 0.1, False),
        (Metric.REJECTED, 0, 0.04, True),
        (Metric.CHOICE, 0.1, 0.2, False),
        (Metric.LENGTH, 1000, 1160, True),
        (Metric.LENGTH, 1160, 1000, True),
        (Metric.LENGTH, 1000, 1140, False),
        (Metric.LENGTH, 1140, 1000, False),
    ],
)
def test_a_move_matters_if_it_is_for_the_worse_and_large_enough(metric, before, after, expected):
    assert matters(Change(metric, 0, before, after, (0, 0), 50, 50), Settings()) is expected


@pytest.mark.parametrize(("low", "expected"), [(-0.04, True), (-0.02, False)])
def test_a_move_may_matter_if_its_interval_reaches_the_minimum(low, expected):
    assert may_matter(Change(Metric.FORMAT, 0, 0.9, 0.9, (low, 0.05), 50, 50), Settings()) is expected
