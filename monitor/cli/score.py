"""`driftpanel score`"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated

import typer

from detectors.checks import Scorecard, score
from monitor.cli.options import AsJson, LogFile, OptionalConfigPath
from monitor.cli.output import notes, print_json
from monitor.cli.score_tables import print_record, print_routes
from monitor.config import load_config
from monitor.logs.files.reader import read_log
from monitor.routes.checks import Scorer
from monitor.routes.router import Router
from monitor.tools.score.quoting import CheckText, Quoter, check_text
from monitor.tools.score.tallies import RouteTally

_BATCH = 2000  # Unlabelled routes are learnt from this many records at a time.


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
    tallies: dict[str, RouteTally] = defaultdict(RouteTally)
    for name, exchange in Router().routed(read_log(file, settings.source), _BATCH):
        if route not in (None, name):
            continue
        reply = exchange.answer.reply if exchange.answer else None
        card = score(scorer.checklist(name, exchange.prompt), reply)
        shown_route = quoter.route(name) if quoter else name
        if not as_json:
            tallies[shown_route].add(card)
        if card.verdict.failed if failed else (records or as_json):
            redacted = quoter.checks(name, exchange) if quoter else {}
            words = [
                check_text(redacted.get(r.name, r.check), raw or r.name in redacted) for r in card.results
            ]
            show = _print_as_json if as_json else print_record
            show(quoter.id(exchange.id) if quoter else exchange.id, shown_route, card, words)
    if not as_json:
        print_routes(tallies, quoting=raw)
        if not (raw or quoter):
            notes.print("To see the prompts' words, add --records (redacted) or --raw.")


def _print_as_json(record: str, route: str, card: Scorecard, words: Sequence[CheckText]) -> None:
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
            "checks": checks,
        }
    )
