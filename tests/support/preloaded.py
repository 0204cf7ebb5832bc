"""What the fork server loads once, and what its children then run. See `forks.py`."""

import os
import secrets
import sys

from monitor.cli.main import main
from monitor.config import Config, load_config
from monitor.daemon.daemon import Daemon
from monitor.privacy.redactor import Redactor
from monitor.store.database import open_store

Redactor(Config().privacy, secrets.token_bytes()).text("Load the name model once, before any fork.")


def run_command(words, environment, folder):
    """As the console script would, with its output in files."""
    os.environ.clear()
    os.environ.update(environment)
    for stream, name in ((sys.stdout, "stdout"), (sys.stderr, "stderr")):
        os.dup2(os.open(folder / name, os.O_WRONLY | os.O_CREAT), stream.fileno())
    sys.argv = ["driftpanel", *words]
    main()


def cycle_for_ever(config_path, started):
    config = load_config(config_path)
    with Daemon(config, open_store(config), paced=False) as daemon:
        started.send(True)
        daemon.prepare()
        daemon.run_cycles(1_000_000)
