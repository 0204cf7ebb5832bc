"""The demo's plot: steady hours, a silent change, and the hours after it, on a fast clock."""

import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import orjson
import yaml
from sqlmodel import col, func, select

from detectors.conversation import JsonObject
from monitor.clock import utc_now
from monitor.config import Config, load_config
from monitor.daemon.daemon import Daemon
from monitor.errors import file_errors
from monitor.report.report import write_report
from monitor.store.database import Store, open_store
from monitor.store.tables import Replay
from monitor.tools.demo.provider import MODEL, RecordedModel, StandIn, recorded_prompts
from monitor.tools.demo.refunds import RefundAgent, refund_requests

STEADY_HOURS, CHANGED_HOURS = 13, 4
STAND_IN_NOTE = (
    "This is a demo. The provider is a test server that answers with recorded replies of "
    "SmolLM2-360M-Instruct, first as it is and then with a hidden system prompt. Its refund agent is "
    "scripted: the tool calls stay valid, and the amounts go wrong. The hours are simulated."
)
INSTALLATION = "demo-installation"
_WEBHOOK_VARIABLE = "DRIFTPANEL_DEMO_WEBHOOK"


@dataclass(frozen=True)
class Hour:
    number: int
    replays: int
    passing: float  # The share of replays that met all their checks.
    slack_messages: list[JsonObject]


def play(out: Path) -> Iterator[Hour]:
    """Run the daemon's own cycles against the stand-in. The report and the installation stay in `out`."""
    hours = STEADY_HOURS + CHANGED_HOURS
    now = utc_now().replace(minute=0, second=0, microsecond=0) - timedelta(hours=hours)
    model, agent = RecordedModel(), RefundAgent()

    def respond(request: JsonObject) -> JsonObject:
        return (model if request["model"] == MODEL else agent).respond(request)

    folder = _emptied(out / INSTALLATION)
    with StandIn(respond) as stand_in:
        os.environ[_WEBHOOK_VARIABLE] = f"{stand_in.url}/slack"
        config = _config(folder, stand_in)
        store = open_store(config)
        with Daemon(config, store, paced=False, clock=lambda: now) as daemon:
            for hour in range(1, hours + 1):
                now += timedelta(hours=1)
                if hour == STEADY_HOURS + 1:
                    model.serve("hidden")
                    agent.changed = True
                _log_traffic(folder / "logs.jsonl", respond, now)
                daemon.cycle()
                messages, stand_in.slack_messages = stand_in.slack_messages, []
                yield Hour(hour, *_replays_since(store, now), messages)
        write_report(
            config, store, out / "report.html", max(utc_now(), now + timedelta(minutes=1)), note=STAND_IN_NOTE
        )
        store.close()


def _emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    with file_errors(f"make the folder {folder}", "choose another --out"):
        folder.mkdir(0o700, parents=True)
    return folder


def _config(folder: Path, stand_in: StandIn) -> Config:
    settings = {
        "key_file": "../demo.key",  # The demo writes nothing outside its own folder.
        "source": {"file": "logs.jsonl"},
        "endpoints": [{"name": "stand-in", "base_url": f"{stand_in.url}/v1"}],
        "replay": {"panel_size": 30, "per_cycle": 30, "tripwire": False},  # Its prompts were not recorded.
        "privacy": {"share_examples": ["*"]},
        "alerts": {"slack": {"webhook_url_env": _WEBHOOK_VARIABLE}},
    }
    (path := folder / "driftpanel.yaml").write_text(yaml.safe_dump(settings))
    return load_config(path)


def _log_traffic(log: Path, respond: Callable[[JsonObject], JsonObject], now: datetime) -> None:
    """What the product would have logged in the past hour."""
    recorded = {"model": MODEL, "temperature": 0.7, "max_tokens": 100}
    requests = [
        (prompt["route"], recorded | {"messages": prompt["messages"]}) for prompt in recorded_prompts()
    ]
    requests += [("refunds", request) for request in refund_requests()]
    with log.open("ab") as file:
        for age, (route, request) in zip(range(len(requests), 0, -1), requests, strict=True):
            response, time = respond(request), now - age * timedelta(hours=1) / len(requests)
            record = {"id": response["id"], "time": time, "route": route}
            file.write(orjson.dumps(record | {"request": request, "response": response}) + b"\n")


def _replays_since(store: Store, start: datetime) -> tuple[int, float]:
    counts = select(func.count(), func.count(col(Replay.cause))).where(Replay.sent_at >= start)
    with store.read() as session:
        replays, failed = session.exec(counts).one()
    return replays, 1 - failed / max(replays, 1)
