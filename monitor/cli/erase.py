"""`driftpanel erase`."""

from typing import Annotated

import typer

from alerts.phrases import count
from monitor.cli.options import ConfigPath
from monitor.cli.output import results
from monitor.config import load_config
from monitor.errors import UserError
from monitor.privacy.key import keyed_hash
from monitor.store.database import open_store
from monitor.store.erasure import erase
from monitor.store.keys import key_of_store

Records = Annotated[list[str] | None, typer.Option("--record", help="A log record's id. May be repeated.")]
Users = Annotated[
    list[str] | None, typer.Option("--user", help="An end user's id, as logged. May be repeated.")
]


def command(config_path: ConfigPath, records: Records = None, users: Users = None) -> None:
    """The probes go, with their replays and examples. It is safe while the daemon runs."""
    if not records and not users:
        raise UserError("say what to erase: --record ID or --user ID")
    config = load_config(config_path)
    store = open_store(config)
    key = key_of_store(config, store)
    erased = erase(store, *({keyed_hash(key, id) for id in ids or ()} for ids in (records, users)))
    results.print(
        f"Erased {count(erased, 'probe')}, replays included."
        if erased
        else "Nothing stored derives from them."
    )
