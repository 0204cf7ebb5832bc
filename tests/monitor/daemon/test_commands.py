"""`init`, `check`, `status`, and what a wrong set-up is told."""

import socket

import pytest

from monitor.config import load_config
from tests.support.provider import Fault
from tests.support.world import driftpanel, json_lines


def closed_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"replay": {"panel_sise": 3}}, "did you mean `panel_size`"),
        ({"endpoints": [{"name": "a", "base_url": "http://127.0.0.1:1", "api_key_env": "NO_KEY"}]}, "NO_KEY"),
        ({"alerts": {"slack": {"webhook_url_env": "NO_HOOK"}}}, "NO_HOOK"),
        ({"source": {"file": "missing.jsonl"}}, "missing.jsonl"),
        (
            {"source": {"file": None, "kafka": {"bootstrap_servers": "127.0.0.1:PORT", "topics": "t"}}},
            "127.0.0.1",
        ),
        ({"database": "postgresql://me:hunter2@127.0.0.1:PORT/x"}, "cannot use the database"),
    ],
)
def test_a_wrong_set_up_gives_one_clear_message(world, change, told):
    world.configure(**change)
    world.config_path.write_text(world.config_path.read_text().replace("PORT", str(closed_port())))

    result = world.command("run", "--cycles", 1)

    [message] = result.stderr.splitlines()
    assert (result.returncode, told in message, "hunter2" in message) == (2, True, False)


def test_a_source_in_which_nothing_can_be_read_stops_the_first_run(world):
    world.write(*({"level": "info", "line": n} for n in range(3)))
    result = world.command("run", "--cycles", 1)
    assert (result.returncode, "source.mapping" in result.stderr) == (2, True)


def test_init_drafts_a_config_that_loads_whatever_the_routes_are_called(world):
    awkward = 'a: "b" # c\nalerts: {}'
    world.traffic(3, model="gpt-4o")
    world.traffic(2, model="llama-3", route=awkward)
    out = world.folder / "new.yaml"

    assert driftpanel("init", world.log, "--out", out).returncode == 0

    config = load_config(out)
    assert (config.source.file, list(config.routes)) == (world.log, ["orders", awkward])
    assert [endpoint.models for endpoint in config.endpoints] == [("gpt-4o",)]
    assert "llama-3" in out.read_text()
    assert driftpanel("init", world.log, "--out", out).returncode == 2


def test_check_passes_a_good_set_up_and_names_what_is_wrong_with_a_bad_one(world):
    world.traffic()
    assert [(line["check"], line["ok"]) for line in json_lines(world.command("check", "--json"))] == [
        (name, True) for name in ("source", "database", "endpoint main", "route orders on m", "slack")
    ]
    assert world.slack.posts == []

    world.provider.script = lambda call: Fault(401)
    result = world.command("check")
    assert result.returncode == 1
    assert "FAILED endpoint main" in result.stdout
    assert "api_key_env" in result.stdout


def test_status_never_calls_a_watch_steady_that_cannot_see(world):
    def states():
        return {line["route"]: line["state"] for line in json_lines(world.command("status", "--json"))}

    world.configure(endpoints=[world.settings["endpoints"][0] | {"models": ["m"]}])
    world.traffic(route="elsewhere", model="other")
    world.traffic()
    world.run(1)
    assert states() == {"orders": "warming up", "elsewhere": "logs only"}
    world.run(8)
    assert states()["orders"] == "steady"
    world.provider.script = lambda call: Fault(500)
    world.run(1)
    assert states()["orders"] == "blind"
