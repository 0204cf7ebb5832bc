"""The daemon's promises, held against random histories. `HISTORIES=200` runs more of them."""

import os

import pytest

from tests.support.histories import History


@pytest.mark.parametrize("seed", range(int(os.environ.get("HISTORIES", "1"))))
def test_the_promises_hold_through_weeks_of_trouble(world, seed):
    history = History(world, seed)
    try:
        history.play(days=16)
    finally:
        print(f"cycles of {history.every}h", *history.story, sep="\n")
