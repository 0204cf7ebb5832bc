"""`driftpanel erase`."""

from typing import Annotated

import typer

from alerts.phrases import count
from monitor.cli.options import ConfigPath
from monitor.cli.output import results
from monitor.config import load_config
from monitor.errors import UserError
from monitor.logs.ids import Id
from monitor.store.database import open_store
from monitor.store.erasure import erase
from monitor.store.keys import key_of_store

Records = Annotated[list[str] | None, typer.Option("--record", help="A log record's id. May be repeated.")]
Users = Annotated[
    list[str] | None, typer.Option("--user", help="An end user's id, in any letter case. May be repeated.")
]


def command(config_path: ConfigPath, records: Records = None, users: Users = None) -> None:
    """Deletes their probes, replays and examples, and skips them in future. Safe while the daemon runs."""
    ids = [Id("record", text.strip()) for text in records or ()]
    ids += [Id("user", text.strip()) for text in users or ()]
    if not ids or not all(id.text for id in ids):
        raise UserError("say what to erase: --record ID or --user ID")
    config = load_config(config_path)
    store = open_store(config)
    probes, unmatched = erase(store, key_of_store(config, store), ids)
    if probes:
        results.print(f"Erased {count(probes, 'probe')}, replays included.")
    for kind, text in unmatched:
        results.print(f"Nothing stored matches the {kind} {text}.", soft_wrap=True)
    results.print(f"From now on, log records with {'this id' if len(ids) == 1 else 'these ids'} are skipped.")
