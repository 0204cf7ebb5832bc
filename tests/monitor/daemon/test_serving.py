"""The daemon on the real clock: its probes, its metrics and its heartbeat."""

import json
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import httpx

from monitor.health.pulse import STUCK_AFTER_SECONDS, Pulse
from tests.support.provider import Fault, Provider, Say
from tests.support.servers import free_ports
from tests.support.world import GOOD, wait_for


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


def test_the_heartbeat_is_sent(world, monkeypatch):
    pings = []

    class Switch(SimpleHTTPRequestHandler):
        def do_GET(self):
            pings.append(self.path)
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Switch) as switch:
        threading.Thread(target=switch.handle_request, daemon=True).start()
        monkeypatch.setenv("HEARTBEAT", f"http://127.0.0.1:{switch.server_port}/ping")
        world.configure(daemon={"heartbeat_url_env": "HEARTBEAT"})
        with world.daemon() as daemon:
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
