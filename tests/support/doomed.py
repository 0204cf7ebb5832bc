"""A daemon to be killed at a random moment. Children fork from a server that has loaded this module."""

import secrets

from monitor.config import Config, load_config
from monitor.daemon.daemon import Daemon
from monitor.privacy.redactor import Redactor
from monitor.store.database import open_store

Redactor(Config().privacy, secrets.token_bytes()).text("Load the name model once, before any fork.")


def cycle_for_ever(config_path, started):
    config = load_config(config_path)
    with Daemon(config, open_store(config), paced=False) as daemon:
        started.send(True)
        daemon.prepare()
        daemon.run_cycles(1_000_000)
