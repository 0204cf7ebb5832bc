"""`driftpanel backtest` on real model changes (LLMDrift), and its cost on small and large logs."""

import gzip
import json
import random
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.change.streams import PROMPTS, recorded
from benchmarks.tables import header, row

SIZES = (50_000, 500_000)


def backtest(log: Path) -> list[dict[str, Any]]:
    command = [str(Path(sys.executable).with_name("driftpanel")), "backtest", "--json", str(log)]
    return list(map(json.loads, subprocess.run(command, capture_output=True, check=True).stdout.splitlines()))


def real_changes(folder: Path, scratch: Path) -> None:
    """The served model's name is blanked. In each file the model changes halfway."""
    header("log", "metric", "severity", "before", "after", "records from the change")
    for path in sorted(folder.glob("*.jsonl*")):
        lines = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        records = [json.loads(line) for line in lines.splitlines()]
        for record in records:
            record["response"]["model"] = ""
        scratch.write_text("\n".join(map(json.dumps, records)))
        delays = {record["id"]: n - len(records) // 2 for n, record in enumerate(records, 1)}
        for found in backtest(scratch):
            figures = f"{found['before']:.3g}", f"{found['after']:.3g}", delays[found["record"]]
            row(f"{found['route']}, {found['model']}", found["metric"], found["severity"], *figures)


def write_steady_log(path: Path, size: int) -> None:
    """The recorded replies on four routes. Half the requests repeat, and half are made unique."""
    rng, replies = random.Random(0), recorded("base")
    with path.open("w") as log:
        for number in range(size):
            prompt = rng.choice(PROMPTS)
            *earlier, last = prompt["messages"]
            ticket = f" (ticket {number})" if rng.random() < 0.5 else ""
            messages = [*earlier, {**last, "content": last["content"] + ticket}]
            message = {"role": "assistant", "content": rng.choice(replies[prompt["id"]]).text}
            record = {
                "route": f"route-{number % 4}",
                "request": {"model": "model", "messages": messages},
                "response": {"choices": [{"message": message, "finish_reason": "stop"}]},
            }
            print(json.dumps(record), file=log)


def cost(scratch: Path) -> None:
    header("steady records", "CPU seconds", "peak MB", "false regressions", "false notices")
    for size in SIZES:
        write_steady_log(scratch, size)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        changes = backtest(scratch)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        regressions = sum(change["severity"] == "regression" for change in changes)
        row(
            f"{size:,}",
            f"{seconds:.0f}",
            f"{after.ru_maxrss / 1024:.0f}",
            regressions,
            len(changes) - regressions,
        )


def main() -> None:
    with TemporaryDirectory() as folder:
        scratch = Path(folder, "log.jsonl")
        if len(sys.argv) > 1:
            real_changes(Path(sys.argv[1], "llmdrift"), scratch)
        cost(scratch)


if __name__ == "__main__":
    main()
