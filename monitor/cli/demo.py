"""`driftpanel demo`."""

from pathlib import Path
from typing import Annotated

import typer

from alerts.terminal import as_text
from monitor.cli.output import notes, results
from monitor.tools.demo.story import INSTALLATION, STAND_IN_NOTE, STEADY_HOURS, play

_BAR_WIDTH = 30


def command(
    out: Annotated[Path, typer.Option(help="The folder for report.html.")] = Path("demo-output"),
) -> None:
    results.print(f"{STAND_IN_NOTE}\n")
    notes.print("Sampling the log, redacting the prompts, inferring their checks and replaying them.")
    messages = []
    for hour in play(out):
        if hour.number == STEADY_HOURS + 1:
            notes.print("The provider changes both models, and keeps their names.", style="bold")
        bar = ("█" * round(hour.passing * _BAR_WIDTH)).ljust(_BAR_WIDTH)
        paged = "  → Slack" if hour.slack_messages else ""
        notes.print(f"hour {hour.number:2}  {hour.replays:4} replays  {bar} {hour.passing:4.0%} pass{paged}")
        messages += hour.slack_messages
    for message in messages:
        results.rule("An alert, as Slack would get it", align="left")
        results.print(f"{as_text(message)}\n", soft_wrap=True)  # Unbroken, so that commands can be pasted.
    results.print(f"The report is in {out / 'report.html'}", soft_wrap=True)
    config = out / INSTALLATION / "driftpanel.yaml"
    results.print(
        f"To see more, run `driftpanel status` or `driftpanel incidents` with -c {config}", soft_wrap=True
    )
