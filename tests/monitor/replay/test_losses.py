import threading

import pytest

from monitor.replay.budget import MemoryBudget
from monitor.replay.outcome import FailureKind
from monitor.replay.replayer import Replayer
from tests.support.provider import Fault
from tests.support.replays import ask, kinds, send

AT_ONCE = {"retry-after-ms": "0"}
REQUEST = ask(max_tokens=10_000)  # Its worst case is a little over 10,000 tokens.


def send_all(provider, requests, budget=None, timeout="1m", **options):
    with Replayer([provider.endpoint(timeout=timeout)], budget or MemoryBudget(1e9)) as replayer:
        return replayer.send_all(requests, **options)


@pytest.mark.parametrize(("limit", "calls"), [(0, 1), (1, 1), (25_000, 3)])
def test_a_hanging_endpoint_loses_no_more_than_the_limit_and_one_call(provider, limit, calls):
    provider.script, budget = lambda _: Fault.hang(), MemoryBudget(1e9)
    outcomes = send_all(provider, [REQUEST] * 40, budget, timeout="0.5s", loss_limit=limit)
    assert set(kinds(outcomes)) == {FailureKind.TIMEOUT}
    assert budget.spent // 10_000 == calls
    assert sum(outcome.lost for outcome in outcomes) == budget.spent
    assert all(outcome.attempted == bool(outcome.lost) for outcome in outcomes)


def test_a_healthy_endpoint_has_as_many_calls_open_as_the_limit_covers(provider):
    three = threading.Barrier(3, timeout=20)
    provider.script = lambda _: str(three.wait())
    outcomes = send_all(provider, [REQUEST] * 12, loss_limit=35_000)
    assert {(outcome.failure, outcome.lost, outcome.attempted) for outcome in outcomes} == {(None, 0, True)}


def test_faults_that_cost_nothing_use_none_of_the_limit(provider):
    provider.script = lambda call: Fault(503, headers=AT_ONCE) if call.number < 2 else "Hi"
    assert kinds(send_all(provider, [REQUEST] * 3, loss_limit=1)) == [None] * 3


def test_a_reply_on_the_second_attempt_still_shows_what_the_first_lost(provider):
    provider.script = lambda call: "Hi" if call.number else Fault(504, headers=AT_ONCE)
    budget = MemoryBudget(1e9)
    [outcome] = send_all(provider, [REQUEST], budget)
    assert outcome.lost == budget.spent - outcome.usage.tokens > 10_000


def test_without_retries_each_request_gets_one_attempt(provider):
    provider.script = lambda _: Fault(503, headers=AT_ONCE)
    assert kinds(send_all(provider, [REQUEST] * 2, retry=False)) == [FailureKind.SERVER] * 2
    assert len(provider.calls) == 2


def test_a_retry_that_the_budget_refuses_does_not_hide_the_fault(provider):
    provider.script = lambda _: Fault(504, headers=AT_ONCE)
    outcomes = send(provider, [REQUEST] * 2, MemoryBudget(15_000), concurrency=1)
    assert kinds(outcomes) == [FailureKind.SERVER, FailureKind.OVER_BUDGET]
    assert [outcome.attempted for outcome in outcomes] == [True, False]
