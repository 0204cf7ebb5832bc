"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

_config = typer.Option("--config", "-c", help="The YAML config file.", envvar="DRIFTPANEL_CONFIG")

ConfigPath = Annotated[Path, _config]
OptionalConfigPath = Annotated[Path | None, _config]
LogFile = Annotated[
    Path,
    typer.Argument(metavar="FILE", help="A log in any supported format, plain or .gz; - for standard input."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]
