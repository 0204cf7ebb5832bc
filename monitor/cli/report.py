"""`driftpanel report`."""

from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.options import ConfigPath
from monitor.cli.output import notes
from monitor.clock import utc_now
from monitor.config import load_config
from monitor.report.report import write_report
from monitor.store.database import open_store


def command(
    config: ConfigPath,
    out: Annotated[Path, typer.Option("--out", "-o", help="The file to write.")] = Path("report.html"),
) -> None:
    settings = load_config(config)
    write_report(settings, open_store(settings), out, utc_now())
    notes.print(f"Wrote {out}")
