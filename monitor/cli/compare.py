"""`driftpanel compare`."""

from pathlib import Path
from typing import Annotated

import typer

from alerts.compare import wording as words
from alerts.compare.values import ComparisonSummary, GateResult
from monitor.cli.options import AsJson, ConfigPath
from monitor.cli.output import notes, print_json, results
from monitor.config import load_config
from monitor.errors import UserError
from monitor.tools.compare.job import CompareRequest, compare
from monitor.tools.compare.output import json_line, terminal, write_html
from monitor.tools.compare.tasks import ablations, rewordings


def command(
    config: ConfigPath,
    deployments: Annotated[
        list[str], typer.Argument(metavar="OLD NEW [MORE...]", help="Each as ENDPOINT/MODEL.")
    ],
    route: Annotated[
        list[str] | None, typer.Option(help="Only this route, or those that match it. May be repeated.")
    ] = None,
    file: Annotated[
        Path | None,
        typer.Option("--from", help="Take the probes from a log, or a .txt file with one prompt per line."),
    ] = None,
    suite: Annotated[
        str | None, typer.Option(help="Use a suite: `behaviour`, or a YAML file of your own.")
    ] = None,
    old_system: Annotated[Path | None, typer.Option(help="A file with the system prompt for OLD.")] = None,
    new_system: Annotated[
        Path | None, typer.Option(help="A file with the system prompt for NEW. NEW then defaults to OLD.")
    ] = None,
    allow_changed_answers: Annotated[
        bool, typer.Option("--allow-changed-answers", help="Show changed answers, and do not fail on them.")
    ] = False,
    allow_changed_shape: Annotated[
        bool,
        typer.Option("--allow-changed-shape", help="Show changed reply shapes, and do not fail on them."),
    ] = False,
    robustness: Annotated[bool, typer.Option("--robustness", help="Also try other wordings.")] = False,
    ablate: Annotated[
        bool, typer.Option("--ablate", help="Also try the prompt without each of its constraints.")
    ] = False,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="Also write an HTML page here.")] = None,
    as_json: AsJson = False,
) -> None:
    """Exits 1 on a significant regression, 2 if there are too few replies to decide, and otherwise 0."""
    studies = [study for study, wanted in ((rewordings, robustness), (ablations, ablate)) if wanted]
    asked = CompareRequest(
        deployments, route or (), file, old_system, new_system, studies, suite, out is not None
    )
    loaded = load_config(config)
    flags = {"allow_changed_answers": allow_changed_answers, "allow_changed_shape": allow_changed_shape}
    settings = loaded.compare.model_copy(update={name: True for name, given in flags.items() if given})
    summary = compare(loaded.model_copy(update={"compare": settings}), asked, notes)
    _show(summary, as_json)
    if out:
        write_html(summary, out)
        notes.print(f"Wrote {out}")
    warnings = words.warnings(summary)
    if summary.verdict is GateResult.INCONCLUSIVE:
        raise UserError(" ".join([f"{words.headline(summary)}.", *warnings]))
    for warning in warnings:
        notes.print(warning)
    raise typer.Exit(int(summary.verdict is GateResult.REGRESSION))


def _show(summary: ComparisonSummary, as_json: bool) -> None:
    if as_json:
        for comparison in summary.comparisons:
            print_json(json_line(summary, comparison))
    elif any(comparison.verdict is not GateResult.INCONCLUSIVE for comparison in summary.comparisons):
        for block in terminal(summary):
            results.print()
            results.print(block)
