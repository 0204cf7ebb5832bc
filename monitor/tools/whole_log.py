"""A log file, as a command may use it."""

import sys
from collections.abc import Iterator
from pathlib import Path

from monitor.config import Config
from monitor.logs.exchange import Exchange
from monitor.logs.files.reader import read_log


def read_unerased(file: Path, config: Config, *, has_database: bool) -> Iterator[Exchange]:
    """Without the records that the config's database remembers as erased."""
    if not has_database:
        yield from read_log(file, config.source)
        return
    from monitor.store.erased import Erased  # It loads SQLAlchemy, which a look at a bare file is spared.

    erased, left_out = Erased.of(config), 0
    for exchange in read_log(file, config.source):
        if exchange in erased:
            left_out += 1
        else:
            yield exchange
    if left_out:
        print(f"left out {left_out:,} erased", file=sys.stderr)


def seconds_to_score(routed: tuple[str, Exchange]) -> float:
    return _size(routed[1]) / 1e6


def seconds_to_redact(exchange: Exchange) -> float:
    return _size(exchange) / 1.5e5


def _size(exchange: Exchange) -> int:
    """Costs go by size, so that the records which wait for a core take little memory too."""
    reply = exchange.answer.reply.content if exchange.answer else ""
    return 300 + len(reply) + sum(len(turn.text) for turn in exchange.prompt.turns)
