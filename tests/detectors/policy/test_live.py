from random import Random

import pytest

from detectors.observation import Metric, Observation
from detectors.policy.live import LiveLane, Logged
from detectors.policy.settings import DAY, Settings


def records(count, revision="a", passed=1, length=100):
    return [Logged(Observation({Metric.CONSTRAINTS: passed}, length), revision)] * count


def feed(lane, *samples, now=0):
    return [lane.update(sample, now, Settings()) for sample in samples]


def test_a_drop_wakes_the_pool_once():
    lane = LiveLane()

    woken = feed(lane, records(200), records(50, passed=0), records(50, passed=0))

    assert woken == [False, True, False]
    change = lane.signal.changes[Metric.CONSTRAINTS].change
    assert (change.before, change.after, change.lane) == (1, 0, "live")


def test_bursts_of_like_requests_within_a_sample_are_no_change():
    lane = LiveLane()
    sample = records(100, length=20) + records(100, passed=0, length=900)

    assert feed(lane, sample, sample, sample) == [False] * 3


def test_more_traffic_to_a_revision_that_was_always_there_is_no_edit():
    lane = LiveLane()

    feed(lane, records(300) + records(30, "hard", passed=0), records(100, "hard", passed=0))

    assert not lane.signal.changes[Metric.CONSTRAINTS].edited


def test_a_revision_counts_as_an_edit_only_while_it_is_new():
    for age, edited in ((DAY, True), (30 * DAY, False)):
        lane = LiveLane()
        feed(lane, records(300), records(300) + records(1, "b", passed=0))
        feed(lane, records(100, "b", passed=0), now=age)

        assert lane.signal.changes[Metric.CONSTRAINTS].edited is edited


@pytest.mark.parametrize(
    ("new", "beside_it", "edited"),
    [
        ("a.2", "a.1", False),
        ("a.2", "a.3", False),
        ("a.2", "a.2", True),
        ("a.other.2", "a.other.2", False),
        ("b.1", "a.1", True),
        ("b.2", "b.1", True),
    ],
)
def test_a_new_kind_of_message_among_others_is_no_edit(new, beside_it, edited):
    lane = LiveLane()
    mixed = (records(7, new, passed=0) + records(3, beside_it)) * 6

    feed(lane, records(300, "a.1"), records(50, "a.1") + mixed, now=DAY)

    assert lane.signal.changes[Metric.CONSTRAINTS].edited is edited


def test_several_revisions_in_use_at_once_stay_in_use():
    lane, rng, seen = LiveLane(), Random(0), set()
    for number in range(100):
        feed(lane, [Logged(None, rng.choice("abcd")) for _ in range(30)])
        seen |= {lane.signal.revisions} if number > 5 else set()

    assert seen == {("a", "b", "c", "d")}
