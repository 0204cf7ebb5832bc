"""What release 0.1.0 stored opens whole: warm baselines, an open incident, a mute and a pending message."""

import gzip
import shutil
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import NullPool, create_engine, inspect, text
from sqlmodel import SQLModel

from monitor.config import load_config
from monitor.store.database import open_store
from monitor.store.incidents import Mute
from monitor.store.tables import Probe
from tests.support.provider import Fault
from tests.support.world import FENCED, GOOD, json_lines

RELEASED = Path(__file__).parents[2] / "data" / "released" / "0.1.0"


def unpacked(name):
    return gzip.decompress((RELEASED / f"{name}.gz").read_bytes())


@pytest.fixture
def released(either_world):
    """`orders` is still broken."""
    world, url = either_world, either_world.settings["database"]
    shutil.copy(RELEASED / "driftpanel.key", world.folder)
    world.log.write_bytes(unpacked("logs.jsonl"))
    if url.startswith("sqlite"):
        (world.folder / "driftpanel.db").write_bytes(unpacked("sqlite.db"))
    else:
        with psycopg.connect(url) as connection:
            connection.execute(unpacked("postgresql.sql"))
    world.now = datetime(2027, 1, 1, 15, tzinfo=UTC)
    world.provider.script = breaking("orders")
    return world


def breaking(*routes):
    return lambda call: FENCED if any(route in call.prompt.last_user_text for route in routes) else GOOD


def directly(world):
    """A connection that migrates nothing."""
    return create_engine(world.settings["database"], poolclass=NullPool).begin()


def row_counts(world):
    with directly(world) as connection:
        tables = inspect(connection).get_table_names()
        return {table: connection.scalar(text(f'SELECT count(*) FROM "{table}"')) for table in tables}


def test_it_opens_with_every_row_and_todays_schema(released):
    before = row_counts(released)
    with (
        closing(open_store(load_config(released.config_path))) as store,
        store.engine.connect() as connection,
    ):
        assert compare_metadata(MigrationContext.configure(connection), SQLModel.metadata) == []

    assert before.items() <= row_counts(released).items()
    assert sorted(released.states().values()) == ["incident", "steady", "steady"]
    [incident] = json_lines(released.command("incidents", "--json"))
    assert (incident["route"], incident["state"]) == ("orders", "open")
    assert "```json" in released.command("incidents", "show", 1).stdout
    assert released.command("report", "--out", released.folder / "report.html").returncode == 0


@pytest.mark.parametrize("edited", [False, True])
def test_the_page_goes_out_the_incident_stays_open_and_it_recovers_against_its_old_baseline(released, edited):
    probes = {str(probe.request) for probe in released.rows(Probe)}
    if edited:
        released.configure(privacy={"allow": ["Max"]}, replay={"budget": {"usd_per_month": 1000}})
        released.configure(
            endpoints=[released.settings["endpoints"][0] | {"prices": {"m": {"input": 1, "output": 1}}}]
        )
    released.serve(6)
    [page] = released.slack.posts
    assert page.text.startswith("🔴")
    assert "Format compliance fell from 100% to 0%" in page.text
    assert sorted(released.states().values()) == ["incident", "steady", "steady"]

    released.provider.script = breaking()
    released.serve(4)
    assert [incident.state for incident in released.regressions()] == ["recovered"]
    assert {str(probe.request) for probe in released.rows(Probe, Probe.retired_at.is_(None))} == probes


def test_the_warm_baselines_find_a_break_at_once_and_the_mute_holds(released):
    released.provider.script = breaking("orders", "returns")
    released.serve(3)

    [mute] = released.rows(Mute)
    assert [incident.muted_until for incident in released.regressions()] == [None, mute.until]


def test_a_route_that_its_redacted_name_hid_from_numbers_only_loses_its_text(released):
    released.configure(routes={"emma-therapy": {"numbers_only": True}})
    released.serve(1)

    assert released.states()["emma-therapy"] == "logs only"
    assert not any("therapy" in call.prompt.text for call in released.provider.calls)
    assert b"lamps to therapy" not in released.stored_bytes()


def test_a_redacted_route_is_not_sent_while_a_pattern_may_forbid_it(released):
    released.configure(routes={"emma-*": {"numbers_only": True}})
    released.serve(2)

    assert {call.prompt.text.partition(" lamps to ")[2][:7] for call in released.provider.calls} == {
        "orders,",
        "returns",
    }


def test_an_outage_that_spans_the_upgrade_gets_no_second_alert_and_one_all_clear(released):
    with directly(released) as connection:
        connection.execute(text("UPDATE pool SET trouble = 'server'"))
        connection.execute(
            text("INSERT INTO trouble VALUES ('endpoint main/m', 'Failing.', '2027-01-01 14:00:00')")
        )
    released.provider.script = lambda call: Fault(503)
    released.serve(5)
    assert released.health_posts() == []

    released.provider.script = breaking()
    released.serve(2)
    assert [kind for kind, _ in released.health_posts()] == ["all clear"]


def test_erasing_finds_what_it_stored(released):
    assert "Erased 8 probes" in released.command("erase", "--user", "returns-user").stdout


def test_an_erased_record_of_its_log_is_skipped_from_then_on(released):
    assert "Erased 8 probes" in released.command("erase", "--user", "Returns-User").stdout
    assert "20 erased" in released.command("run", "--dry-run").stdout


def test_a_dry_run_leaves_its_schema_alone(released):
    assert released.command("run", "--dry-run").returncode == 0
    assert "erasure" not in row_counts(released)


def test_a_fine_tuned_models_name_is_no_longer_shown(released):
    tuned = {"name": "ft:gpt-4o-mini:acme:jane-doe:abc"}
    with directly(released) as connection:
        connection.execute(text("UPDATE watch SET model = :name, served_model = :name"), tuned)
        connection.execute(text("UPDATE slice_tally SET name = :name WHERE kind = 'model'"), tuned)
        connection.execute(
            text("UPDATE incident SET evidence = :said"), {"said": f'["Now {tuned["name"]}."]'}
        )
    released.command("report", "--out", report := released.folder / "report.html")

    assert ("ft:gpt-4o-mini:...:abc" in report.read_text(), "jane" in report.read_text()) == (True, False)
    assert released.regressions()[0].evidence == ["Now ft:gpt-4o-mini:...:abc."]
