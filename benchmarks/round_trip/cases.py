"""Runs every case of one tracer in this process, and writes its fixture. `record` starts it."""

import gzip
import json
import platform
import socket
import sys
from collections.abc import Callable, Iterator
from importlib.metadata import version
from itertools import product
from pathlib import Path
from pkgutil import resolve_name

from .loopback import Loopback
from .matrix import TRACERS
from .script import REPLIES

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
FIXTURES = ROOT / "tests/data/round_trip"
NODE_VERSIONS = json.loads((HERE / "environments/package.json").read_text())["dependencies"]


def cases(name: str) -> Iterator[dict]:
    tracer, server = TRACERS[name], Loopback()
    tracing = _load("tracers", tracer.start)(server, tracer.packages)
    for (client_name, client), call in product(tracer.clients.items(), REPLIES):
        server.expect(call)
        _load("clients", client.run)(call, tracing, **client.arguments)
        logs = tracing.logs()
        if not logs or len(server.sent) != len(REPLIES[call]):
            sys.exit(f"{name}, {client_name}, {call}: {len(server.sent)} calls and {len(logs)} log records")
        packages = tracer.packages + client.packages
        versions = {package: NODE_VERSIONS.get(package) or version(package) for package in packages}
        case = {"tracer": name, "client": client_name, "call": call, "versions": versions}
        yield case | {"sent": server.sent, "logs": logs}


def scrubbed(text: str) -> str:
    """Takes out this machine, and the one sentence of prompt that a framework (ADK) insists on adding."""
    stand_ins = {
        sys.prefix: "/venv",
        sys.base_prefix + "/lib": "/python/lib",
        str(Path.cwd()): "/home/app",
        str(ROOT): "/app",
        "You are an agent. Your internal name is": "Go by the name",
        platform.platform(): "Linux",
        f'"{socket.gethostname()}"': '"host"',
    }
    for real, stand_in in stand_ins.items():
        text = text.replace(real, stand_in)
    return text


def stay_on_loopback(event: str, arguments: tuple) -> None:
    """An audit hook, in case a library has a way to call home that `record` does not switch off."""
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in ("127.0.0.1", b"127.0.0.1"):
        print(f"Refused a connection to {host}", file=sys.stderr)
        raise ConnectionRefusedError(host)


def _load(package: str, name: str) -> Callable:
    return resolve_name(f"{__package__}.{package}.{name}")


if __name__ == "__main__":
    sys.addaudithook(stay_on_loopback)
    name = sys.argv[1]
    lines = [scrubbed(json.dumps(case, separators=(",", ":"))) + "\n" for case in cases(name)]
    (FIXTURES / f"{name}.jsonl.gz").write_bytes(gzip.compress("".join(lines).encode(), mtime=0))
    print(f"{name}: {len(lines)} cases")
