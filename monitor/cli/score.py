"""`driftpanel score`"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Annotated

import typer

from detectors.checks import Scorecard
from monitor.cli.options import AsJson, LogFile, OptionalConfigPath
from monitor.cli.output import notes, print_json
from monitor.cli.score_tables import print_record, print_routes
from monitor.config import load_config
from monitor.routes.checks import Scorer
from monitor.tools.score.quoting import CheckText, Quoter, check_text, hidden_mark
from monitor.tools.score.routes import scored_records
from monitor.tools.score.tallies import RouteTally
from monitor.tools.whole_log import read_unerased


def command(
    file: LogFile,
    config: OptionalConfigPath = None,
    as_json: AsJson = False,
    records: Annotated[bool, typer.Option("--records", help="Show every record's checks.")] = False,
    failed: Annotated[
        bool, typer.Option("--failed", help="Show the checks of each record that fails.")
    ] = False,
    route: Annotated[str | None, typer.Option(help="Only this route.")] = None,
    raw: Annotated[bool, typer.Option("--raw", help="Quote the prompts unredacted.")] = False,
) -> None:
    """Quotes prompts only with --failed or --records, and redacted. Stores nothing and calls no model."""
    settings = load_config(config)
    scorer = Scorer(settings)
    quoter = Quoter(settings, scorer) if (records or failed) and not raw else None

    @cache
    def habit_name(route: str, mark: str) -> str:
        """As `checks.mute` takes it. Its text comes from a reply, so it is quoted only as prompts are."""
        return f"shape.{mark if raw or (quoter and quoter.shows(route, mark)) else hidden_mark(mark)}"

    tallies: dict[str, RouteTally] = defaultdict(RouteTally)
    exchanges = read_unerased(file, settings, has_database=bool(config))
    for record in scored_records(exchanges, settings, scorer, route):
        name, exchange, card = record[:3]
        shown_route = quoter.route(name) if quoter else name
        if quoter:
            quoter.note(name, exchange)
        if not as_json:
            tallies[name].add(card, record.habits, record.departure)
        if card.verdict.failed if failed else (records or as_json):
            redacted = quoter.checks(name, exchange) if quoter else {}
            words = [
                check_text(redacted.get(r.name, r.check), raw or r.name in redacted) for r in card.results
            ]
            id = quoter.id(exchange.id) if quoter else exchange.id
            if as_json:
                broken = record.departure and habit_name(name, record.departure.what)
                _print_as_json(id, shown_route, card, words, broken)
            else:
                print_record(id, shown_route, card, words)
    if not as_json:
        print_routes(tallies, quoter.route if quoter else str, habit_name, quoting=raw)
        if not (raw or quoter):
            notes.print("To see the words of prompts and habits, add --records (redacted) or --raw.")


def _print_as_json(
    record: str, route: str, card: Scorecard, words: Sequence[CheckText], broken_habit: str | None
) -> None:
    checks = [result.to_json() | said._asdict() for result, said in zip(card.results, words, strict=True)]
    print_json(
        {
            "id": record,
            "route": route,
            "verdict": card.verdict,
            "lenient": card.lenient,
            "cause": card.cause,
            "share_met": card.share_met,
            "step_completeness": card.step_completeness,
            "broken_habit": broken_habit,
            "checks": checks,
        }
    )
