"""What was erased does not come back from the logs, through any command."""

import json

import pytest

from monitor.jobs.intake.panels import PanelFiller
from monitor.store.tables import Probe
from tests.support.world import json_lines


def sent(world):
    return json.dumps([call.body for call in world.provider.calls])


def zebra(world, number=0, **fields):
    return world.record(f"Send {number} zebra rugs.", **fields)


def test_a_second_sighting_is_neither_stored_nor_sent(either_world):
    world = either_world
    world.write(first := zebra(world), zebra(world, 1, user="a", metadata={"userId": "Cust-7A"}))
    world.run(1)
    result = world.command("erase", "--user", "cUST-7a", "--user", "nobody", "--record", first["id"])
    assert result.stdout.splitlines()[:2] == [
        "Erased 2 probes, replays included.",
        "Nothing stored matches the user nobody.",
    ]

    world.provider.calls.clear()
    world.write(first, zebra(world, 2) | {"customer_id": "CUST-7A"}, zebra(world, 3, user="Nobody"))
    world.traffic(1)
    world.run(2)

    assert len(world.rows(Probe)) == 1
    assert "zebra" not in sent(world)
    assert not any(word in world.stored_bytes().lower() for word in (b"zebra", b"cust-7a", b"nobody"))
    assert "3 erased" in world.command("status").stdout


def test_a_users_id_does_not_erase_the_record_of_that_number(world):
    world.write(zebra(world) | {"id": "42"})
    world.run(1)

    assert "Nothing stored matches the user 42." in world.command("erase", "--user", "42").stdout
    assert world.command("erase", "--user", " ").returncode == 2
    assert len(world.rows(Probe)) == 1


def test_an_erasure_during_an_intake_holds(either_world, monkeypatch):
    world, make = either_world, PanelFiller.new_probes

    def erase_meanwhile(*arguments):
        [made] = make(*arguments)
        assert (len(made.probes), world.command("erase", "--user", "u-1").returncode) == (2, 0)
        yield made

    monkeypatch.setattr(PanelFiller, "new_probes", erase_meanwhile)
    world.write(zebra(world, user="u-1"), world.record())
    world.run(1)

    assert len(world.rows(Probe)) == 1
    assert b"zebra" not in world.stored_bytes()


def test_a_pinned_record_is_not_pinned_again(world):
    records = [zebra(world, user="u-1"), world.record()]
    (world.folder / "pinned.jsonl").write_text("\n".join(map(json.dumps, records)))
    world.configure(routes={"orders": {"pinned": "pinned.jsonl"}})
    world.run(1)
    world.command("erase", "--user", "u-1")
    world.run(1)

    assert len(world.rows(Probe)) == 1
    assert b"zebra" not in world.stored_bytes()


@pytest.fixture
def erased(world):
    """The log has 12 records on `orders`, and 12 of an erased user on `rugs`."""
    world.traffic(12)
    world.write(*(zebra(world, number, route="rugs", user="u-1") for number in range(12)))
    world.command("erase", "--user", "u-1")
    return world


@pytest.mark.parametrize(
    "words",
    [
        "compare main/m main/m",
        "compare main/m main/m --from LOG",
        "run --dry-run",
        "check",
        "redact LOG",
        "score LOG --records --raw",
        "plan LOG",
    ],
)
def test_no_command_shows_or_sends_an_erased_record(erased, words):
    result = erased.command(*words.replace("LOG", str(erased.log)).split())

    assert result.returncode == 0, result.stderr
    assert "erased" in result.stdout + result.stderr
    assert "rugs" not in result.stdout + result.stderr + sent(erased)


def test_a_backtest_counts_no_erased_record(erased):
    assert "Replies: 12." in erased.command("backtest", erased.log).stderr


def test_a_command_that_cannot_tell_what_was_erased_sends_nothing(erased, monkeypatch):
    monkeypatch.setenv("DRIFTPANEL_KEY", "another key that is long enough")
    result = erased.command("compare", "main/m", "main/m", "--from", erased.log)

    assert (result.returncode, erased.provider.calls) == (2, [])
    assert "cannot tell which records were erased" in result.stderr


def test_a_look_at_a_log_makes_no_database(world):
    world.traffic(2)

    assert len(json_lines(world.command("score", world.log, "--json"))) == 2
    assert not list(world.folder.glob("*.db*"))
