"""`backtest` compares a route's new model with the one that it replaced."""

import random

import pytest

from tests.monitor.cli.test_backtest import BROKEN, GOOD, backtest, record  # noqa: F401


@pytest.fixture
def rows_of(request):
    def run(shares, new_reply, requests=10**6):
        """One record for each share of the traffic that goes to the new model."""
        rng, records = random.Random(0), []
        for n, share in enumerate(shares):
            model = "m2" if rng.random() < share else "m"
            reply = new_reply(rng, n % requests) if model == "m2" else GOOD
            records.append(record(n, n % requests, reply, model=model))
        rows = request.getfixturevalue("backtest")(records[::-1])
        return [row for row in rows if row["metric"] != "shape"]  # Broken JSON may count there too.

    return run


def half_broken(rng, _):
    return BROKEN if rng.random() < 0.5 else GOOD


@pytest.mark.parametrize(
    "shares",
    [[0] * 100 + [1] * 100, [0] * 200 + [n / 300 for n in range(300)], [0] * 100 + [1] * 100 + [0] * 100],
    ids=["at once", "gradually", "rolled back"],
)
def test_a_switch_to_a_worse_model_is_a_regression(rows_of, shares):
    [row] = rows_of(shares, half_broken)

    assert (row["model"], row["switched_from"]) == ("m2", "m")
    assert (row["metric"], row["severity"], row["before"]) == ("format", "regression", 1)


@pytest.mark.parametrize(
    "shares",
    [[0.5] * 400, [0] * 25 + [0.05] * 1000, ([0] * 50 + [1] * 50) * 4],
    ids=["even", "rare", "by turns"],
)
def test_a_route_that_was_always_split_has_no_switch(rows_of, shares):
    assert rows_of(shares, half_broken) == []


@pytest.mark.parametrize(("changed", "severity"), [(10, "regression"), (3, "notice")])
def test_a_switch_may_change_a_few_answers_but_not_many(rows_of, changed, severity):
    rows = rows_of([0] * 300 + [1] * 300, lambda _, n: '{"total": 21}' if n < changed else GOOD, requests=20)

    assert [(row["metric"], row["severity"]) for row in rows] == [("answers", severity)]


def test_a_switch_that_only_changes_the_length_is_a_notice(rows_of):
    [row] = rows_of([0] * 100 + [1] * 100, lambda *_: '{"total": 120000000000}')

    assert (row["metric"], row["severity"]) == ("length", "notice")


def test_a_later_change_of_the_new_model_is_its_own(rows_of):
    [row] = rows_of([0] * 100 + [1] * 300, lambda rng, n: half_broken(rng, n) if n > 300 else GOOD)

    assert (row["severity"], row["switched_from"]) == ("regression", None)
