import json
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from detectors.tripwire.prompts import PROMPTS
from detectors.tripwire.readings import distance, of_logprobs
from detectors.tripwire.sensor import Sensor, TinyReply
from tests.support.hosts import Host

either_method = pytest.mark.parametrize("logprobs", [True, False], ids=["logprobs", "ties"])


def run(host, sensor, cycles):
    """The most calls in one cycle, and the trips."""
    turns = [host.take_turn(sensor, now=round(24 * sensor.day)) for _ in range(cycles)]
    return max(calls for calls, _ in turns), [trip for _, trip in turns if trip]


def warm(host):
    sensor = Sensor()
    assert run(host, sensor, 5)[1] == []
    assert sensor.is_warm
    return sensor


class Scripted(Host):
    def __init__(self, reply):
        self.reply = lambda prompt, tokens: reply(prompt)


@either_method
@pytest.mark.parametrize("seed", range(3))
def test_it_is_quiet_under_noise_and_trips_once_on_a_change(logprobs, seed):
    sensor = warm(host := Host(seed, logprobs))
    assert sensor.method == ("logprobs" if logprobs else "ties")
    most, trips = run(host, sensor, 60)
    assert (trips, most <= 40) == ([], True)

    host.change = 0.5
    most, [trip] = run(host, sensor, 12)
    assert most <= 40
    assert (trip.metric, 64 <= trip.onset <= 66, trip.after > trip.before) == ("tripwire", True, True)


def test_it_finds_the_tied_prompts_and_trips_when_the_ties_break():
    rng, tied, broken = Random(0), PROMPTS[40::2], False

    def reply(prompt):
        return TinyReply(prompt if prompt not in tied else "A" if broken else rng.choice("AB"), {})

    host = Scripted(reply)
    sensor = warm(host)
    assert sum(PROMPTS[place] in tied for place in sensor.watched) >= 10
    assert run(host, sensor, 20)[1] == []
    broken = True  # No reply is new.
    assert len(run(host, sensor, 4)[1]) == 1


@pytest.mark.parametrize("seed", range(3))
def test_a_cache_that_holds_a_tie_on_one_side_for_hours_does_not_trip_it(seed):
    rng, cached = Random(seed), {}

    def reply(prompt):
        if prompt not in cached or rng.random() < 0.2:
            cached[prompt] = rng.choice("AB") if prompt in PROMPTS[::4] else prompt
        return TinyReply(cached[prompt], {})

    assert run(Scripted(reply), Sensor(), 200)[1] == []


def test_it_learns_a_daily_wobble_and_still_trips_on_a_change():
    sensor, by_day = warm(host := Host(wobble=0.25)), []
    for host.day in range(12):
        by_day.append(len(run(host, sensor, 24)[1]))
    assert 0 < sum(by_day[:5]) <= 4
    assert sum(by_day[5:]) == 0
    host.change = 1.5
    assert len(run(host, sensor, 2)[1]) == 1


def test_changes_that_replays_confirmed_do_not_deafen_it():
    sensor = warm(host := Host())
    for host.version in range(6):
        host.change = 0.4
        assert len(run(host, sensor, 6)[1]) == 1
        sensor.forget_last_trips()


def test_stray_replies_from_another_host_do_not_trip_it():
    usual, other, rng = Host(), Host(change=2), Random(0)
    sensor = warm(usual)
    mixed = Scripted(lambda prompt: (other if rng.random() < 0.01 else usual).reply(prompt, 1))
    assert run(mixed, sensor, 200)[1] == []


@pytest.mark.parametrize(
    ("why", "reply"),
    [
        ("rejected", lambda rng: None),
        ("empty", lambda rng: TinyReply(" ", {})),
        ("constant", lambda rng: TinyReply("OK", {"OK": 0})),
        ("random", lambda rng: TinyReply(str(rng.random()), {})),
    ],
)
def test_where_neither_method_works_it_rests_for_a_day(why, reply):
    rng, sensor = Random(0), Sensor()
    useless = Scripted(lambda _: reply(rng))
    run(useless, sensor, 3)
    assert (sensor.unfit, run(useless, sensor, 20)) == (why, (0, []))
    calls = 0
    for _ in range(48):  # It is still unfit while it tries again.
        calls += useless.take_turn(sensor, 1, affordable=3)[0]
        assert sensor.unfit == why
    assert calls
    run(Host(), sensor, 32)
    assert (sensor.unfit, sensor.method, sensor.is_warm) == (None, "logprobs", True)


def test_when_log_probabilities_go_away_it_trips_turns_to_ties_and_tries_them_again():
    sensor = warm(host := Host())
    host.gives_logprobs = False
    assert len(run(host, sensor, 8)[1]) == 1
    assert (sensor.method, sensor.is_warm) == ("ties", True)
    host.gives_logprobs = True
    assert (run(host, sensor, 24)[1], sensor.method) == ([], "logprobs")


def test_rejections_are_no_trip():
    assert run(Scripted(lambda _: None), warm(Host()), 4)[1] == []


def test_calls_are_spread_over_the_cycle_and_follow_the_budget():
    sensor = warm(host := Host())
    assert [host.take_turn(sensor, 1 / 12)[0] for _ in range(12)] == [2] * 12
    assert sum(host.take_turn(sensor, 1 / 12, affordable=5)[0] for _ in range(24)) == 10


@either_method
def test_saving_between_turns_changes_nothing(logprobs):
    hosts, kept, saved = (Host(1, logprobs), Host(1, logprobs)), Sensor(), Sensor()
    for cycle in range(10):
        hosts[0].change = hosts[1].change = cycle > 6
        saved = Sensor.from_json(json.loads(json.dumps(saved.to_json())))
        assert hosts[0].take_turn(kept) == hosts[1].take_turn(saved)
    assert saved == kept


readings = st.dictionaries(st.text(max_size=3), st.floats(-1e4, 0), min_size=1, max_size=5).map(of_logprobs)


@given(readings, readings)
def test_a_distance_is_symmetric_and_bounded(one, other):
    assert distance(one, one) == 0
    assert 0 <= distance(one, other) == pytest.approx(distance(other, one))
    assert distance(one, other) <= 30
