"""How long a new user waits: for the demo, for the daemon's first scores, and for a large file.

python -m benchmarks.starts DATA_FOLDER    (Linux only, with two idle cores)
"""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.commands import measure, world_with
from benchmarks.logs import long_prompts, new_templates, short_prompts
from benchmarks.tables import header, row
from tests.support.world import wait_for


def cpu_until_running(log, records):
    """The real daemon's CPU-seconds until its first sample is scored and its schedule starts."""
    with world_with(log, records) as world:
        world.configure(source={"sample_size": records}, replay={"max_watches": 1_000})
        daemon = world.start()
        wait_for(lambda: any('"running"' in line for line in daemon.lines))
        user, system = Path(f"/proc/{daemon.pid}/stat").read_text().split()[13:15]
        daemon.lines.clear()  # The world would print them.
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def main(data):
    with tempfile.TemporaryDirectory() as folder:
        print(f"The demo takes {measure('demo', cwd=folder).seconds:.0f} seconds.")

    templates = partial(new_templates, data=data)
    header("first sample", "CPU-seconds until running")
    for name, log, records in (
        ("1,000 watches, 5 records each", partial(short_prompts, each_route=5), 5_000),
        ("1 template", templates, 1),
        ("1,200 templates", templates, 1_200),
    ):
        row(name, f"{cpu_until_running(log, records):.1f}")

    header("5,000 long prompts", "seconds on one core", "on all", "ratio")
    with world_with(partial(long_prompts, data=data), 5_000) as world:
        for command in ("score", "backtest"):
            one = measure(command, world.log, env=os.environ | {"LOKY_MAX_CPU_COUNT": "1"}).seconds
            every = measure(command, world.log).seconds
            row(f"`{command}`", f"{one:.0f}", f"{every:.0f}", f"{one / every:.1f}")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit("This needs the public data: give its folder.")
    main(Path(sys.argv[1]))
