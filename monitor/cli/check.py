"""`driftpanel check`."""

import typer
from rich.text import Text

from monitor.cli.options import AsJson, ConfigPath
from monitor.cli.output import print_json, results
from monitor.config import load_config
from monitor.tools.check_connections import diagnose


def command(config_path: ConfigPath, as_json: AsJson = False) -> None:
    """Sends one redacted request of each route to its model. Pages nobody. Exits 1 if anything fails."""
    all_well = True
    for found in diagnose(load_config(config_path)):
        all_well &= found.ok
        if as_json:
            print_json(found._asdict())
        else:
            mark = ("ok    ", "green") if found.ok else ("FAILED", "bold red")
            results.print(Text.assemble(mark, f" {found.check}: {found.detail}"), soft_wrap=True)
    raise typer.Exit(0 if all_well else 1)
