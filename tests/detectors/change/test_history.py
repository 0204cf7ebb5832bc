import random
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from detectors.change.cusum import Cusum
from detectors.change.history import History
from detectors.change.likeness import CAPACITY

replies = st.tuples(st.booleans(), st.integers(0, 10**7), st.text(max_size=40))


def evidence_of(sequence):
    history = History()
    return np.array([history.add(*reply) for reply in sequence])


@given(st.lists(replies, min_size=2, max_size=4))
@settings(derandomize=True, deadline=None, max_examples=40)
def test_over_all_orders_the_evidence_since_any_reply_averages_exactly_one(bag):
    products = [np.exp(evidence_of(order)[::-1].cumsum(axis=0)) for order in permutations(bag)]
    assert np.allclose(np.mean(products, axis=0), 1)


def test_a_full_window_still_treats_its_replies_alike():
    bag = [(n % 3 == 0, 10 + n * n, f"reply {n} " * n) for n in range(CAPACITY)]
    newest = [evidence_of(bag[n + 1 :] + bag[: n + 1])[-1] for n in range(CAPACITY)]
    assert np.allclose(np.exp(newest).mean(axis=0), 1)


def test_unusual_replies_are_a_tenth_whatever_the_ties():
    bag, shares = ["a", "a", "a", "the odd one", "b b", "b b"], []
    for n in range(len(bag)):
        history = History()
        for text in bag[n + 1 :] + bag[: n + 1]:
            history.add(False, len(text), text)
        shares.append(history.unusual)
    assert np.mean(shares) == pytest.approx(0.1)


def test_identical_replies_are_no_evidence():
    assert np.allclose(evidence_of([(True, 2, "no")] * 60), 0)


@given(st.lists(replies, max_size=2 * CAPACITY), replies)
@settings(derandomize=True, deadline=None, max_examples=25)
def test_a_stored_history_carries_on_as_the_original_would(earlier, reply):
    history = History()
    for one in earlier:
        history.add(*one)
    assert np.array_equal(History.from_bytes(history.to_bytes()).add(*reply), history.add(*reply))


def test_a_long_history_is_small_and_holds_no_text():
    history, rng = History(), random.Random(0)
    for _ in range(3000):
        history.add(rng.random() < 0.5, rng.randrange(5000), f"Ottoline Marsh {rng.random()}")
    assert len(history.to_bytes()) < 10_000
    assert b"Otto" not in history.to_bytes()


@pytest.mark.parametrize("stored", [b"", b"\x09\0\0\0\0", b"\x02\x05\0\0\0"])
def test_bytes_of_another_format_are_refused(stored):
    with pytest.raises(ValueError, match=r"format|buffer"):
        History.from_bytes(stored)


def test_a_slide_far_slower_than_the_window_is_found_before_it_ends():
    rng, rounds, cusum = random.Random(1), 720, Cusum()
    panel = [History() for _ in range(30)]
    for number in range(rounds):
        failures = 0.1 + 0.15 * number / rounds
        cusum.add(sum(history.add(rng.random() < failures, 100) for history in panel), number)
        if cusum.peak > np.log(1e7):
            break
    assert 100 < number < rounds - 100
