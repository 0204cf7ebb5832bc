"""A look at the newest logs as the daemon would see them, storing nothing."""

import secrets
from collections import Counter
from dataclasses import dataclass

from monitor.config import Config
from monitor.errors import UserError
from monitor.logs.exchange import Exchange
from monitor.logs.files.whole import nothing_readable
from monitor.logs.sources import open_source
from monitor.privacy.redactor import Redactor
from monitor.probes.maker import ProbeMaker
from monitor.routes.checks import Scorer
from monitor.routes.streams import Stream, safe_router, sort_traffic


@dataclass(frozen=True, repr=False)
class Preview:
    streams: list[Stream]
    skipped: Counter[str]
    probes: ProbeMaker  # Under a throw-away key.

    @property
    def exchanges(self) -> list[Exchange]:
        return [entry.exchange for stream in self.streams for entry in stream.entries]


def preview(config: Config, *, may_be_empty: bool = False) -> Preview:
    key, scorer = secrets.token_bytes(32), Scorer(config)
    redactor = Redactor(config.privacy, key)
    exchanges, skipped = open_source(config.source).sample({}).read()
    if may_be_empty and skipped and not exchanges:
        raise nothing_readable("the source", skipped)
    streams = sort_traffic(exchanges, config, safe_router(config, redactor, key), scorer, skipped)
    if not (streams or may_be_empty):
        reasons = ", ".join(f"{n} {reason}" for reason, n in skipped.items()) or "it is empty"
        raise UserError(f"the source holds no request to watch ({reasons}); check `source`")
    return Preview(streams, skipped, ProbeMaker(config, scorer, redactor, key))
