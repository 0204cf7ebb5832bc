import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from detectors.change.effects import Moments, level, pair_up, paired_for_report
from detectors.observation import Metric


def compared(before, after):
    return paired_for_report(Metric.FORMAT, pair_up(before, after))


def panel(random, pass_rates, replies):
    return {
        probe: Moments(replies, n, n) for probe, n in enumerate(random.binomial(replies, pass_rates).tolist())
    }


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 500), st.integers(1, 500))
def test_a_rates_interval_is_wilsons(passes, failures):
    found = level(Metric.FORMAT, Moments(passes + failures, passes, passes))
    expected = stats.binomtest(passes, passes + failures).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(expected, abs=1e-4)


def test_when_probes_move_unalike_the_interval_is_the_paired_t_tests():
    passes = [100, 20, 95, 60, 100, 35, 90, 100]
    before = dict.fromkeys(range(8), Moments(100, 100, 100))
    after = {probe: Moments(100, n, n) for probe, n in enumerate(passes)}
    found = compared(before, after).reported()
    expected = stats.ttest_rel(np.array(passes) / 100, np.ones(8)).confidence_interval()
    assert found.interval == pytest.approx(expected)


def test_harder_probes_joining_the_panel_are_no_difference():
    before = dict.fromkeys(range(10), Moments(50, 50, 50))
    found = compared(before, before | dict.fromkeys(range(10, 30), Moments(50, 0, 0)))
    assert (found.before, found.after, found.probes) == (1, 1, 10)
    assert not found.reported().significant


def test_a_few_probes_are_not_compared_however_often_they_were_sent():
    before, after = (dict.fromkeys(range(4), Moments(1000, n, n)) for n in (1000, 0))
    assert compared(before, after) is None


def test_a_lucky_baseline_does_not_turn_rare_failures_into_a_drop():
    before, after = (
        dict.fromkeys(range(30), Moments(10, 10, 10)),
        dict.fromkeys(range(30), Moments(200, 198, 198)),
    )
    assert not compared(before, after).reported().significant


def test_two_hundred_steady_watches_seldom_show_a_false_alarm():
    random = np.random.default_rng(1)
    reports_with_an_alarm = uncorrected = 0
    for _ in range(20):
        rates = random.beta(4, 0.4, size=(200, 20))
        found = [compared(panel(random, r, 10), panel(random, r, 100)) for r in rates]
        reports_with_an_alarm += any(difference.reported(among=200).significant for difference in found)
        uncorrected += any(difference.reported().significant for difference in found)
    assert reports_with_an_alarm <= 1 < 15 <= uncorrected


@pytest.mark.parametrize(("rate", "earlier_replies"), [(1, 100), (0.95, 100), (0.8, 100), (0.95, 10)])
def test_the_findable_drop_is_found_and_a_third_of_it_is_not(rate, earlier_replies):
    random = np.random.default_rng(2)

    def difference(drop):
        before = panel(random, [rate] * 30, earlier_replies)
        return compared(before, panel(random, [rate - drop] * 30, 100))

    def power(drop):
        return np.mean([difference(drop).reported(among=50).significant for _ in range(150)])

    findable = np.mean([difference(0).findable_drop(among=50) for _ in range(10)])
    assert power(findable) >= 0.75
    assert power(findable / 3) < 0.3
