"""The daemon on the real clock: its probes, its metrics and its heartbeat."""

import json
import resource
import threading
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime, timedelta
from http.server import HTTPServer, SimpleHTTPRequestHandler

import httpx
import pytest
from prometheus_client import CollectorRegistry
from sqlalchemy import text

from monitor.config import Config, load_config
from monitor.daemon.liveness import STUCK_AFTER_SECONDS, Pulse
from monitor.daemon.metrics import StoreCollector
from monitor.report.report import gather
from monitor.store import postgres_timeout
from monitor.store.database import DatabaseError, open_store
from monitor.store.spending import DailyCap
from monitor.store.weeks import Week
from tests.support.provider import Fault, Provider, Say
from tests.support.servers import free_ports
from tests.support.world import GOOD, json_lines, wait_for


def test_a_hanging_endpoint_holds_up_no_other_and_the_daemon_stays_healthy(world):
    [port] = free_ports(1)
    with Provider(lambda call: Fault.hang()) as slow:
        fast = world.settings["endpoints"][0] | {"models": ["m"]}
        world.configure(
            endpoints=[{"name": "slow", "base_url": slow.url, "models": ["slow-*"]}, fast],
            daemon={"listen": f"127.0.0.1:{port}", "log_level": "debug"},
        )
        world.hurry()
        world.provider.script = lambda call: GOOD
        for model in ("slow-1", "slow-2", "slow-3", "m"):
            world.traffic(model=model)
        daemon = world.start()

        wait_for(lambda: slow.calls and len(world.provider.calls) > 100)

        answers = {
            path: httpx.get(f"http://127.0.0.1:{port}/{path}") for path in ("healthz", "readyz", "metrics")
        }
        assert [answer.status_code for answer in answers.values()] == [200] * 3
        assert "driftpanel_watches{" in answers["metrics"].text
        assert all(json.loads(line)["event"] for line in daemon.lines)
        assert not any(secret in "".join(daemon.lines) for secret in ("Please send", world.slack.webhook_url))


def test_the_heartbeat_is_sent_to_the_address_that_its_file_holds_now(world, monkeypatch, tmp_path):
    pings = []

    class Switch(SimpleHTTPRequestHandler):
        def do_GET(self):
            pings.append(self.path)
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Switch) as switch:
        threading.Thread(target=switch.handle_request, daemon=True).start()
        monkeypatch.setenv("HEARTBEAT_FILE", str(file := tmp_path / "heartbeat"))
        file.write_text(f"http://127.0.0.1:{switch.server_port}/old")
        world.configure(daemon={"heartbeat_url_env": "HEARTBEAT"})
        with world.daemon() as daemon:
            file.write_text(f"http://127.0.0.1:{switch.server_port}/ping")
            daemon.run_cycles(1)
    assert pings == ["/ping"]


def test_work_that_stands_still_stops_the_pulse_and_work_that_moves_does_not():
    now = 0
    pulse = Pulse(lambda: now)
    with pulse.during("moving"), pulse.during("still"):
        now = STUCK_AFTER_SECONDS + 1
        pulse.beat("scheduler")
        pulse.beat("moving")
        assert pulse.stuck() == ["still"]
    assert pulse.stuck() == []


def test_no_pool_starves_when_more_is_due_than_can_be_done(world):
    models = {f"m{number}" for number in range(5)}
    for model in models:
        world.traffic(4, model=model)
    world.run(1)
    world.hurry()
    world.provider.calls.clear()
    world.provider.script = lambda call: Say(GOOD, delay=0.3)

    world.start()

    assert wait_for(lambda: {call.body["model"] for call in world.provider.calls} == models, seconds=60)


def serving(world):
    """The daemon's process, and a way to read its metrics."""
    [port] = free_ports(1)
    world.configure(daemon={"listen": f"127.0.0.1:{port}"})
    daemon = world.start()
    wait_for(lambda: any("running" in line for line in daemon.lines))
    return daemon, lambda: httpx.get(f"http://127.0.0.1:{port}/metrics", timeout=9).text


def test_status_metrics_the_report_and_grafana_show_one_state(world, postgres_url):
    def replies(call):
        return Fault(503) if call.body["model"] == "down" else GOOD

    world.configure(database=postgres_url, routes={"medical": {"numbers_only": True}})
    world.provider.script = replies
    world.now -= timedelta(hours=8)  # The warm-up ends at the real time, which the view and `status` go by.
    world.traffic(route="returns", model="down")
    world.warm_up("orders", "medical")
    expected = {"orders": "steady", "returns": "blind", "medical": "logs only"}

    def shown(now):
        config = load_config(world.config_path)
        with closing(open_store(config)) as store, store.read() as session:
            report = gather(session, config, Week.up_to(now), now).watches
            registry = CollectorRegistry()
            registry.register(
                StoreCollector(store, DailyCap(store, config.replay.budget, lambda: now), lambda: now)
            )
            samples = [s for family in registry.collect() for s in family.samples]
            view = session.exec(text("SELECT route, state, note FROM report_watches")).all()
        status = json_lines(world.command("status", "--json"))
        assert {route: note for route, _, note in view} == {line["route"]: line["note"] for line in status}
        counts = {s.labels["stage"]: s.value for s in samples if s.name == "driftpanel_watches"}
        assert counts == Counter(line["state"] for line in status)
        return [
            {line["route"]: line["state"] for line in status},
            {s.labels["route"]: s.labels["state"] for s in samples if s.name == "driftpanel_watch_state"},
            {watch.route: watch.status for watch in report},
            {route: state for route, state, _ in view},
        ]

    assert shown(world.now) == [expected] * 4
    world.now -= timedelta(days=1)  # So the last round was long ago.
    world.run(1)
    assert shown(datetime.now(UTC)) == [dict.fromkeys(expected, "blind")] * 4


def test_a_full_disk_shows_in_the_metrics(world):
    world.warm_up()
    world.hurry()
    daemon, metrics = serving(world)
    assert "driftpanel_database_up 1" in metrics()

    resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    assert wait_for(lambda: "driftpanel_database_up 0" in metrics(), seconds=30)


def test_with_postgresql_frozen_metrics_answer_the_log_says_so_and_sigterm_is_obeyed(world, postgres):
    world.configure(database=postgres.new_database())
    world.traffic()
    world.hurry()
    daemon, metrics = serving(world)

    with postgres.frozen():
        assert "driftpanel_database_up 0" in metrics()
        wait_for(lambda: any("not answering" in line for line in daemon.lines), seconds=30)
        daemon.terminate()
        assert daemon.wait(25) == 0


def test_a_statement_that_gets_no_answer_fails_and_the_next_one_works(postgres, monkeypatch):
    monkeypatch.setattr(postgres_timeout, "LONGEST_SECONDS", 1)
    with closing(open_store(Config(database=postgres.new_database()), impatient=True)) as store:
        with pytest.raises(DatabaseError), store.write() as session, postgres.frozen():
            session.exec(text("SELECT 1"))
        with store.write() as session:
            assert session.scalar(text("SELECT 2")) == 2
