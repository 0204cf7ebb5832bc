"""`driftpanel review`."""

import os
from collections import defaultdict
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from alerts.phrases import count, listing
from monitor.cli.options import AsJson, ConfigPath
from monitor.cli.output import notes, print_json, results
from monitor.clock import utc_now
from monitor.config import Config, load_config
from monitor.errors import UserError
from monitor.routes.checks import Scorer
from monitor.routes.permissions import may_judge, may_share
from monitor.store.database import Store, open_store
from monitor.tools.review.sample import TAGS, ReviewSample
from monitor.tools.review.sheet import read_sheet, write_sheet
from monitor.tools.review.terminal import ask_about, show_figures
from monitor.tools.review.verdicts import verdict_groups
from monitor.tools.suite_levels import Verdicts, by_dimension, levels_table

Export = Annotated[
    Path | None, typer.Option("--export", help="Write the sample as CSV, to mark in a spreadsheet.")
]
Import = Annotated[Path | None, typer.Option("--import", help="Read the marks from such a file.")]
Reviewer = Annotated[
    str | None, typer.Option(help="The reviewer's name. Default: your login, or the imported file's name.")
]
New = Annotated[bool, typer.Option("--new", help="Drop the sample and its marks, and start a new one.")]
Size = Annotated[int, typer.Option(min=10, max=500, help="How many verdicts a new sample has.")]
OnlyResults = Annotated[bool, typer.Option("--results", help="Only show the figures so far.")]
Levels = Annotated[bool, typer.Option("--levels", help="Show the watched suites' last week by dimension.")]


def command(
    config_path: ConfigPath,
    export: Export = None,
    import_: Import = None,
    reviewer: Reviewer = None,
    new: New = False,
    size: Size = 60,
    only_results: OnlyResults = False,
    levels: Levels = False,
    as_json: AsJson = False,
) -> None:
    """Every reviewer sees the same sample, and can stop and continue later."""
    if sum(map(bool, (export or new, import_, only_results, levels))) > 1:
        raise UserError("give only one of --export or --new, --import, --results and --levels")
    config = load_config(config_path)
    store = open_store(config)
    if levels:
        return _show_levels(config, store, as_json)
    sample = ReviewSample(config, store, utc_now())
    if import_:
        _import(sample, import_, reviewer or import_.stem)
    elif not only_results:
        if new or not sample.cards():
            sample.draw(size)
        if export:
            return _export(config, sample, export)
        _ask(sample, reviewer or os.environ.get("USER", "someone"))
    return _show(config, sample, as_json)


def _ask(sample: ReviewSample, reviewer: str) -> None:
    done = sample.marked_by(reviewer)
    cards = [card for card in sample.cards() if card.id not in done]
    if not cards:
        notes.print(f"{reviewer} has marked the whole sample. Use --new to start another.")
    for mark in ask_about(cards, reviewer, notes):
        sample.save([mark])


def _export(config: Config, sample: ReviewSample, file: Path) -> None:
    drawn = sample.cards()
    cards = [card for card in drawn if may_share(config, card.route)]
    if private := sorted({card.route for card in drawn} - {card.route for card in cards}):
        why = (
            f"`privacy.share_examples` does not list {listing(private)}; "
            "add a route there to export its text, or mark it in the terminal, without --export"
        )
        if not cards:
            raise UserError(f"nothing was exported, since {why}")
        notes.print(f"Left out {count(len(drawn) - len(cards), 'verdict')}, since {why}.")
    write_sheet(file, cards)
    notes.print(
        f"Wrote {count(len(cards), 'verdict')} to {file}. Under `mark`, say whether the verdict is right or "
        f"wrong; under `tag`, why it is wrong ({', '.join(TAGS)}). Then use --import. The file holds "
        "redacted text, which `erase` cannot reach there."
    )


def _import(sample: ReviewSample, file: Path, reviewer: str) -> None:
    if not (marks := read_sheet(file, reviewer)):
        raise UserError(f"{file} has no marks; write right or wrong under `mark`")
    if not (saved := sample.save(marks)):
        raise UserError(f"{file} is not from the current sample; --export it again")
    gone = f"; {len(marks) - saved} more are for replies that are no longer stored" * (saved < len(marks))
    notes.print(f"Read {count(saved, 'mark')} by {reviewer}{gone}.")


def _show(config: Config, sample: ReviewSample, as_json: bool) -> None:
    rates, agreements = sample.figures()
    if not rates:
        notes.print("Nothing is marked yet.")
    elif as_json:
        for row in (*rates, *agreements):
            print_json(row)
    else:
        show_figures(config, rates, agreements, results)


def _show_levels(config: Config, store: Store, as_json: bool) -> None:
    replies: dict[tuple[str, str], list[Verdicts]] = defaultdict(list)
    with store.read() as session:
        for group in verdict_groups(session, Scorer(config), utc_now() - timedelta(days=7)):
            verdicts = {check.name: verdict for check, verdict in group.verdicts}
            replies[group.watch.route, group.watch.model] += [verdicts] * group.replays
    suites = {watch: rows for watch, verdicts in replies.items() if (rows := by_dimension(verdicts))}
    if not suites:
        raise UserError("no suite was replayed in the last week; give a route a `suite`, and run the daemon")
    for (route, model), rows in suites.items():
        if as_json:
            for row in rows:
                print_json({"route": route, "model": model, **asdict(row)})
        else:
            results.print(levels_table(rows, f"{route} on {model}, last 7 days"), "")
    if unjudged := sorted({route for route, _ in suites if not may_judge(config, route)}):
        notes.print(f"Levels need a `judge` with {listing(unjudged)} in its `routes`; the rules need none.")
