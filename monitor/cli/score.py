"""`driftpanel score`"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Annotated

import typer

from detectors.checks import Scorecard, score
from detectors.conversation import JsonObject
from monitor.cli.options import AsJson, LogFile, OptionalConfigPath
from monitor.cli.output import print_json
from monitor.cli.score_tables import RouteTally, print_record, print_routes
from monitor.config import load_config
from monitor.logs.exchange import Exchange
from monitor.logs.files import read_log
from monitor.logs.routes import Router
from monitor.scoring import Scorer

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
) -> None:
    """Prints the log's own words, unredacted. Stores nothing and calls no model."""
    settings = load_config(config)
    scorer = Scorer(settings)
    tallies: dict[str, RouteTally] = defaultdict(RouteTally)
    for name, exchange in _routed(read_log(file, settings.source)):
        if route not in (None, name):
            continue
        reply = exchange.answer.reply if exchange.answer else None
        card = score(scorer.checklist(name, exchange.prompt), reply)
        wanted = card.verdict.failed or not failed
        if as_json:
            if wanted:
                print_json(_as_json(exchange.id, name, card))
            continue
        tallies[name].add(card)
        if wanted and (records or failed):
            print_record(exchange.id, name, card)
    if not as_json:
        print_routes(tallies)


def _routed(exchanges: Iterable[Exchange]) -> Iterator[tuple[str, Exchange]]:
    router, stream = Router(), iter(exchanges)
    while batch := list(islice(stream, _BATCH)):
        router.learn(batch, revisions=False)
        yield from ((router.route_of(exchange), exchange) for exchange in batch)


def _as_json(record: str, route: str, card: Scorecard) -> JsonObject:
    checks = [
        result.to_json()
        | {"asks": result.check.describe(), "source": result.check.source and result.check.source.words}
        for result in card.results
    ]
    return {
        "id": record,
        "route": route,
        "verdict": card.verdict,
        "lenient": card.lenient,
        "cause": card.cause,
        "share_met": card.share_met,
        "step_completeness": card.step_completeness,
        "checks": checks,
    }
