"""The `driftpanel` command."""

import gc
import sys
from importlib import import_module
from typing import Annotated

import typer

from monitor.cli.logging import places_of, start_logging
from monitor.errors import UserError

COMMANDS = {
    "demo": "See a model change on a test server, from logs to page. Needs no key and no network.",
    "score": "Infer each logged prompt's checks and score its reply.",
    "backtest": "Find the changes in a recorded log. Calls no model.",
    "redact": "Print each record redacted, as the daemon would store it.",
    "init": "Write a commented config from a sample of your logs.",
    "plan": "Show what a budget buys, or what it costs to be paged sooner.",
    "check": "Try the source, the database, each endpoint, Slack and Grafana.",
    "run": "Run the daemon.",
    "status": "Show each watch: its state, its panel, what it could find and what it spends.",
    "incidents": "List incidents; show, acknowledge or accept one.",
    "mute": "Silence a route or a deployment for a while.",
    "drill": "Send a test page through the real detectors to Slack.",
    "report": "Write the last seven days as one HTML file.",
    "compare": "Replay the panel against two or more models, or two system prompts.",
    "review": "Check a sample of verdicts yourself, to learn how often the scorer is wrong.",
    "erase": "Delete everything stored from given log records or an end user.",
}


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"driftpanel {version('driftpanel')}")
        raise typer.Exit


def _options(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def build(wanted: str | None) -> typer.Typer:
    """Import only the wanted command, so that none pays for another's libraries at start-up."""
    app = typer.Typer(
        help="Tells on-call when the model behind their product has silently got worse.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,  # They print local variables, which may hold raw log text.
    )
    app.callback()(_options)
    for name, summary in COMMANDS.items():
        if name != wanted:
            app.command(name, help=summary)(lambda: None)
        elif isinstance(command := import_module(f"monitor.cli.{name}").command, typer.Typer):
            app.add_typer(command, name=name, help=summary)
        else:
            app.command(name, help=f"{summary}\n\n{command.__doc__ or ''}")(command)
    return app


def main() -> None:
    start_logging("warning")
    gc.set_threshold(20_000)  # Scoring makes many short-lived objects. The default of 700 costs a tenth more.
    try:
        build(next((word for word in sys.argv[1:] if word in COMMANDS), None))(prog_name="driftpanel")
    except UserError as error:
        print(f"driftpanel: {error}", file=sys.stderr)
        sys.exit(2)
    except Exception as error:
        # Python would print its message, and exit with the status that means a finding.
        summary = f"driftpanel: internal error ({type(error).__name__}); please report it, with:"
        print(summary, *places_of(error), sep="\n  ", file=sys.stderr)
        sys.exit(3)
