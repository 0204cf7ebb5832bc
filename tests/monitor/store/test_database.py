import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text
from sqlmodel import SQLModel, update

import monitor.daemon  # noqa: F401  (It imports every table.)
from monitor.config import Config
from monitor.config.replay import BudgetConfig
from monitor.errors import UserError
from monitor.store.checkpoints import Checkpoint, load_checkpoint, save_checkpoint
from monitor.store.database import DatabaseError, open_store
from monitor.store.leases import LeaseLost, LeaseRow, Leases, sole_daemon
from monitor.store.spending import DailyCap

NOON = datetime(2027, 1, 2, 12, tzinfo=UTC)


@pytest.fixture
def store(database_url):
    store = open_store(Config(database=database_url))
    yield store
    store.close()


def test_the_migrations_make_the_schema_that_the_tables_describe(store):
    with store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), SQLModel.metadata) == []


def test_replicas_that_start_together_migrate_once(postgres_url):
    with ThreadPoolExecutor(3) as threads:
        stores = list(threads.map(open_store, [Config(database=postgres_url)] * 3))
    with stores[0].read() as session:
        assert session.scalar(text("SELECT count(*) FROM alembic_version")) == 1


def test_a_database_from_a_newer_release_is_left_alone(store, database_url):
    with store.write() as session:
        session.exec(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(UserError, match="newer driftpanel"):
        open_store(Config(database=database_url))


def test_an_error_does_not_quote_the_row(store):
    with store.write() as session:
        save_checkpoint(session, "private", {})
    with pytest.raises(DatabaseError) as caught, store.write() as session:
        session.add(Checkpoint(name="private", value={}))
    assert "private" not in str(caught.value)


def test_a_lease_has_one_holder_at_a_time(store):
    one, other = Leases(store), Leases(store)
    with one.take("job") as first, other.take("job") as second:
        assert (bool(first), second) == (True, None)
    with other.take("job") as third:
        assert third


def test_a_replica_that_wakes_after_its_lease_was_taken_cannot_write(store):
    with Leases(store).take("job") as paused:
        with store.write() as session:
            session.exec(update(LeaseRow).values(expires=0))
        with Leases(store).take("job") as successor, successor.write() as session:
            save_checkpoint(session, "result", {"by": "successor"})
        with pytest.raises(LeaseLost), paused.write() as session:
            save_checkpoint(session, "result", {"by": "paused"})
    with store.read() as session:
        assert load_checkpoint(session, "result") == {"by": "successor"}


def test_a_second_daemon_on_sqlite_is_refused(tmp_path):
    store = open_store(Config(database=f"sqlite:///{tmp_path}/x.db"))
    with sole_daemon(store), pytest.raises(UserError, match="another daemon"), sole_daemon(store):
        pass


def test_the_cap_holds_under_racing_replicas_and_opens_again_the_next_day(store):
    now = NOON
    caps = [DailyCap(store, BudgetConfig(tokens_per_day=1000), lambda: now) for _ in range(40)]
    with ThreadPoolExecutor(8) as threads:
        tickets = [ticket for ticket in threads.map(lambda cap: cap.reserve(100), caps) if ticket]
    assert len(tickets) == 10

    caps[0].settle(tickets[0], 40)
    assert (caps[1].reserve(61), bool(caps[1].reserve(60))) == (None, True)
    now += timedelta(days=1)
    assert (caps[2].reserve(1001), bool(caps[2].reserve(1000))) == (None, True)


@pytest.mark.parametrize(("dollars", "most"), [(31, 1.3), (3100, 103)])
def test_a_new_budget_brings_neither_debt_nor_a_windfall(store, dollars, most):
    for days in (1, 2):
        earlier = DailyCap(store, BudgetConfig(usd_per_month=310), lambda d=days: NOON - timedelta(days=d))
        assert earlier.reserve(7)
    cap = DailyCap(store, BudgetConfig(usd_per_month=dollars), lambda: NOON)
    assert sum(cap.funds(0)) == pytest.approx(most)


def test_what_a_budget_raised_at_noon_allowed_is_no_debt_the_next_day(store):
    yesterday = NOON - timedelta(days=1)
    assert DailyCap(store, BudgetConfig(usd_per_month=31), lambda: yesterday).reserve(1)
    assert DailyCap(store, BudgetConfig(usd_per_month=3100), lambda: yesterday).reserve(79)
    assert DailyCap(store, BudgetConfig(usd_per_month=3100), lambda: NOON).funds(0) == pytest.approx(
        (100, 10)
    )


def test_a_months_budget_lends_a_day_half_of_what_earlier_days_left(store):
    now = NOON
    cap = DailyCap(store, BudgetConfig(usd_per_month=310), lambda: now)
    assert cap.reserve(11) is None
    for _ in range(4):
        assert cap.reserve(7)
        now += timedelta(days=2)  # A day on which the daemon was down saves nothing.
    assert (cap.reserve(16.1), bool(cap.reserve(16)), cap.reserve(0.1)) == (None, True, None)


@pytest.mark.parametrize("password", ["open@sesame", "open@sesame/1", "open@sesame?1"])
def test_no_part_of_a_password_is_taken_for_the_host(password):
    with pytest.raises(UserError, match="%40") as refusal:
        open_store(Config(database=f"postgresql://me:{password}@127.0.0.1/logs"))
    assert "sesame" not in str(refusal.value)


def test_a_writer_that_freezes_in_mid_batch_is_cut_off(postgres_url, monkeypatch):
    """PostgreSQL's own time-out misses it, since it does not count as idle."""
    frozen, thaw = threading.Event(), threading.Event()

    def rows():
        yield [1]
        frozen.set()
        thaw.wait(15)
        yield [2]

    def write_a_batch():
        with store.write() as session:
            save_checkpoint(session, "frozen", {"saved": True})
            session.flush()
            session.connection().connection.cursor().executemany("SELECT %s", rows())

    with closing(open_store(Config(database=postgres_url))) as store, ThreadPoolExecutor() as pool:
        monkeypatch.setattr("monitor.store.database._FROZEN_SECONDS", 3)
        batch = pool.submit(write_a_batch)
        assert frozen.wait(60)
        time.sleep(3.5)
        with store.write() as session:
            assert not load_checkpoint(session, "frozen")
        thaw.set()
        assert batch.exception()
