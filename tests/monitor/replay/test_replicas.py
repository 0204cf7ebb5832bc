from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from datetime import UTC, datetime

import pytest
from sqlalchemy import event
from sqlmodel import select, update

from monitor.clock import utc_now
from monitor.config import Config
from monitor.config.replay import BudgetConfig
from monitor.replay.budget import MemoryBudget
from monitor.replay.replayer import Replayer
from monitor.store.database import open_store
from monitor.store.replicas import IDS_KEPT, EndpointTurn, ResponseId, StoredReplicas
from monitor.store.spending import DailyCap
from tests.support.provider import Say
from tests.support.replays import ask, kinds


@pytest.fixture
def store(database_url):
    with closing(open_store(Config(database=database_url))) as store:
        yield store


@pytest.fixture
def replica(provider, store):
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(
            Replayer([provider.endpoint(**settings)], MemoryBudget(1e9), StoredReplicas(store))
        )


def test_two_replicas_keep_to_one_rate_limit(replica):
    replicas, started = [replica(requests_per_minute=600) for _ in range(2)], datetime.now(UTC)
    with ThreadPoolExecutor(2) as threads:
        batches = list(threads.map(lambda each: each.send_all([ask()] * 8), replicas))
    times = sorted(outcome.sent_at for batch in batches for outcome in batch)
    # A busy machine can only make a call later.
    assert all((time - started).total_seconds() > 0.099 * turn for turn, time in enumerate(times))


def test_each_endpoint_has_its_own_turns(store):
    one, other = StoredReplicas(store), StoredReplicas(store)
    hours = [each.book_turn(name, 3600) / 3600 for each, name in zip([one, other] * 2, "aaab", strict=True)]
    assert hours == pytest.approx([0, 1, 2, 0], abs=0.1)


def test_a_clock_that_is_set_back_holds_nothing_up(store):
    StoredReplicas(store).book_turn("main", 1)
    with store.write() as session:
        session.exec(update(EndpointTurn).values(booked_at=EndpointTurn.booked_at + 3600))
    assert StoredReplicas(store).book_turn("main", 1) == 0


def test_a_cache_is_noticed_across_replicas(provider, replica):
    provider.script = lambda call: Say("Hi", id=f"id-{call.prompt.text}")
    one, other = replica(), replica()
    assert kinds(one.send_all(list(map(ask, "ab")))) == [None, None]
    assert kinds(other.send_all(list(map(ask, "abc")))) == ["cached", "cached", None]
    assert kinds(one.send_all([ask("c")])) == ["cached"]


def test_one_id_for_everything_is_no_cache_on_any_replica(provider, replica):
    provider.script = lambda _: Say("Hi", id="chatcmpl-1")
    assert [kinds(replica().send_all(list(map(ask, "aab")))) for _ in range(3)] == [[None] * 3] * 3


def test_ids_cost_a_batch_two_transactions_and_hold_no_text(provider, replica, store, monkeypatch):
    monkeypatch.setattr("monitor.replay.replicas._SYNC_SECONDS", 3600)
    provider.script, begun = lambda call: Say("kettle", id=f"kettle-{call.number}"), []
    event.listen(store.engine, "begin", begun.append)
    replica().send_all([ask("kettle")] * 50)
    assert len(begun) == 2
    with store.read() as session:
        rows = session.exec(select(ResponseId)).all()
    assert (len(rows), "kettle" in repr(rows)) == (50, False)


def test_a_long_batch_shares_its_ids_on_the_way(replica, store, monkeypatch):
    monkeypatch.setattr("monitor.replay.replicas._SYNC_SECONDS", 0)
    other, learned = StoredReplicas(store), []
    replica(concurrency=1).send_all([ask()] * 3, on_outcome=lambda _: learned.extend(other.trade_ids([])))
    assert len(learned) >= 2


def test_replicas_that_publish_at_once_miss_no_id(store):
    def trade(name):
        replicas = StoredReplicas(store)
        return replicas, [seen for n in range(20) for seen in replicas.trade_ids([(name, str(n), "")])]

    with ThreadPoolExecutor(3) as threads:
        traded = list(threads.map(trade, "abc"))
    assert [len({*learned, *replicas.trade_ids([])}) for replicas, learned in traded] == [40] * 3


def test_only_the_latest_ids_are_kept(store):
    ids = [("main", str(n), "") for n in range(IDS_KEPT + 10)]
    StoredReplicas(store).trade_ids(ids)
    assert StoredReplicas(store).trade_ids([]) == ids[10:]


def test_what_is_free_fits_under_a_daily_cap_that_is_spent(store):
    cap = DailyCap(store, BudgetConfig(usd_per_month=31), utc_now)
    cap.settle(cap.reserve(1), 1.5)
    assert cap.reserve(0) is not None
