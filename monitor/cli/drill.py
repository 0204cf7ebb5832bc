"""`driftpanel drill`."""

from typing import Annotated

import typer

from alerts.terminal import as_text
from monitor.cli.options import ConfigPath
from monitor.cli.output import notes, results
from monitor.clock import utc_now
from monitor.config import load_config
from monitor.tools.drill import run_drill


def command(
    config_path: ConfigPath,
    route: Annotated[str, typer.Option(help="Use this route's channel and mentions.")] = "drill-route",
) -> None:
    """It calls no model and does not change your database. Exits 1 if Slack does not accept the page."""
    config = load_config(config_path)
    page, failures = run_drill(config, route, utc_now)
    results.print(as_text(page), soft_wrap=True)
    if failures:
        notes.print(f"\nThe drill was not delivered: {failures[0]}.")
        raise typer.Exit(1)
    sent = (
        "Slack accepted this page."
        if config.alerts.slack
        else "The page was not sent, because `alerts.slack` is not set."
    )
    notes.print(f"\n{sent} No model was called, and your database was not changed.")
