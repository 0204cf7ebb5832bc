"""A look at logs as the daemon would see them. It stores nothing, and redacts under a throw-away key."""

import secrets
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from monitor.clock import utc_now
from monitor.config import Config
from monitor.errors import UserError
from monitor.judge.grader import JudgeGrader
from monitor.logs.exchange import Exchange, Skip
from monitor.logs.reasons import advice, by_reason
from monitor.logs.sources import open_source
from monitor.privacy.redactor import Redactor
from monitor.probes.maker import ProbeMaker
from monitor.probes.selection import best_first
from monitor.routes.checks import Scorer
from monitor.routes.safe_names import SafeNames
from monitor.routes.streams import Stream, sort_traffic
from monitor.store.erased import Erased
from monitor.store.tables import Probe, Watch


@dataclass(frozen=True, repr=False)
class Preview:
    streams: list[Stream]
    skipped: Counter[str]

    @property
    def exchanges(self) -> list[Exchange]:
        return [entry.exchange for stream in self.streams for entry in stream.entries]

    @property
    def reasons(self) -> str:
        return by_reason(self.skipped)


class Previewer:
    def __init__(self, config: Config) -> None:
        key = secrets.token_bytes(32)
        self.config = config
        self.scorer = Scorer(config)
        self.redactor = Redactor(config.privacy, key)
        self.maker = ProbeMaker(config, self.scorer, self.redactor, key, JudgeGrader(config))
        self.labels = SafeNames(config, self.redactor, key)

    def of(self, exchanges: Sequence[Exchange], unread: Counter[str]) -> Preview:
        router, erased = self.labels.router(), Erased.of(self.config)
        streams, unsorted = sort_traffic(exchanges, self.config, router, self.scorer, erased)
        return Preview(streams, unread + unsorted)

    def of_source(self) -> Preview:
        """Of the newest logs, which must hold something to watch."""
        seen = self.of(*open_source(self.config.source).sample({}).exchanges_and_skips())
        if not seen.streams:
            why = seen.reasons or "it is empty"
            fixes = "; ".join(advice(seen.skipped)) or "check `source`"
            raise UserError(f"the source holds no request to watch ({why}); {fixes}")
        return seen

    def probes(self, stream: Stream) -> Iterator[Probe | Skip]:
        """The best for a panel first. Each is redacted only when it is asked for."""
        watch, distinct = Watch(**stream.key._asdict()), self.maker.by_request(stream.replayable)
        return (self.maker.make(watch, entry, utc_now()) for entry in best_first(list(distinct.values())))
