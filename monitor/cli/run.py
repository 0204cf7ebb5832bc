"""`driftpanel run`."""

from typing import Annotated

import typer

from monitor.cli.dry_run import show_dry_run
from monitor.cli.logging import start_logging
from monitor.cli.options import ConfigPath
from monitor.config import load_config
from monitor.daemon.daemon import Daemon
from monitor.daemon.server import serve_health
from monitor.daemon.shutdown import stop_on_signals
from monitor.store.database import open_store
from monitor.store.leases import sole_daemon

Cycles = Annotated[int | None, typer.Option(min=1, help="Run this many cycles back to back, then exit.")]
DryRun = Annotated[
    bool,
    typer.Option("--dry-run", help="Show what would be watched, sent and spent. Send and store nothing."),
]


def command(config_path: ConfigPath, cycles: Cycles = None, dry_run: DryRun = False) -> None:
    config = load_config(config_path)
    start_logging(config.daemon.log_level)
    if dry_run:
        show_dry_run(config)
        return
    store = open_store(config, impatient=True)
    daemon = Daemon(config, store, paced=cycles is None)
    stop_on_signals(daemon.stopping)
    with sole_daemon(store), daemon, serve_health(daemon):
        daemon.prepare()
        if cycles is None:
            daemon.serve()
        else:
            daemon.run_cycles(cycles)
    store.close()
