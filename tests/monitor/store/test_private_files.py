"""Who can read the files, and where the key is."""

import os

import pytest

from tests.support.world import json_lines


def modes(files):
    return {file.name: file.stat().st_mode & 0o777 for file in files}


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


@pytest.fixture
def state(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(folder := tmp_path_factory.mktemp("state")))
    return folder


def test_the_database_and_reports_are_private_whether_new_or_old(world):
    world.traffic()
    with world.daemon() as daemon:
        daemon.cycle()
        for _ in ("new", "old"):
            world.command("report", "--out", report := world.folder / "report.html")
            files = [report, *(world.folder / f"driftpanel.db{end}" for end in ("", "-wal", "-shm"))]
            assert set(modes(files).values()) == {0o600}
            for file in files:
                file.chmod(0o644)


def test_a_new_key_is_made_away_from_the_database(world, state):
    (world.folder / "driftpanel.key").unlink()
    world.traffic(1)
    world.run(1)

    assert not list(world.folder.rglob("*.key"))
    assert modes(state.rglob("*")) == {"driftpanel": 0o700, "driftpanel.key": 0o600}
    assert "Erased 1 probe" in world.command("erase", "--record", "r0").stdout


def test_a_key_beside_the_database_works_there_and_once_it_is_moved(world, state):
    def advice():
        return json_lines(world.command("check", "--json"))[1]["detail"]

    world.traffic(1)
    world.run(1)
    assert "`key_file`" in advice()

    world.configure(key_file=str((world.folder / "driftpanel.key").rename(state / "moved.key")))

    assert "`key_file`" not in advice()
    assert "Erased 1 probe" in world.command("erase", "--record", "r0").stdout
    assert [file.name for file in state.iterdir()] == ["moved.key"]
