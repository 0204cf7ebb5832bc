"""Makes probes of logged requests. This is the only door through which a prompt's text is stored."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

import orjson

from detectors.checks import Checklist
from detectors.conversation import JsonObject
from monitor.config import Config
from monitor.judge import prompts
from monitor.logs.exchange import Exchange, Skip
from monitor.privacy.key import keyed_hash
from monitor.privacy.redactor import RedactionFailed, Redactor
from monitor.replay.costs import estimate_input_tokens, estimate_tokens, known_price
from monitor.replay.requests import ReplayRequest
from monitor.scoring import Scorer
from monitor.store.tables import Probe, Watch
from monitor.traffic.streams import Entry
from monitor.wire import bodies
from monitor.wire.answer import ApiName, Usage

SUITE_REVISION = "suite"  # Its probes bring their own checks, and are redacted as the suite is loaded.
_UNKNOWN_REPLY_TOKENS = 300


class ProbeMaker:
    def __init__(self, config: Config, scorer: Scorer, redactor: Redactor, key: bytes) -> None:
        self._config = config
        self._scorer = scorer
        self._redactor = redactor
        self._key = key

    def epoch(self, route: str) -> str:
        """Replies are comparable only while this stays the same."""
        judge = self._config.judge
        judged = f"/{prompts.version(judge)}" if judge and self._config.is_judged(route) else ""
        return f"{self._scorer.version(route)}/{self._redactor.version}{judged}"

    def request_hash(self, entry: Entry) -> str:
        own = (
            (entry.request, entry.checklist.to_json()) if entry.revision == SUITE_REVISION else entry.request
        )
        return keyed_hash(self._key, orjson.dumps(own, option=orjson.OPT_SORT_KEYS).decode())

    def make(
        self, watch: Watch, entries: Iterable[Entry], now: datetime, skipped: Counter[str]
    ) -> Iterator[Probe]:
        """A probe for each entry in turn, redacted only when it is asked for."""
        for entry in entries:
            exchange = entry.exchange
            if isinstance(entry.request, Skip):
                continue
            try:
                if entry.revision == SUITE_REVISION:
                    content = self._fields(watch.route, entry.request, entry.checklist)
                else:
                    content = self._content(watch.route, exchange.api, entry.request)
            except RedactionFailed:
                skipped["redaction_failed"] += 1
                continue
            yield Probe(
                watch_id=watch.id,
                revision=entry.revision,
                api=exchange.api,
                streamed=exchange.streamed,
                cost=expected_cost(self._config, watch.endpoint, exchange),
                request_hash=self.request_hash(entry),
                record_hash=keyed_hash(self._key, exchange.id),
                user_hash=keyed_hash(self._key, exchange.end_user) if exchange.end_user else None,
                created_at=now,
                **content,
            )

    def reissue(self, probe: Probe, watch: Watch, **changed: Any) -> Probe | None:
        """A copy with no history, under today's redactor and checks. It keeps its age, for retention."""
        kept = probe.model_dump(exclude={"id", "watch_id", "retired_at", "memory", "examples_kept"})
        stale = probe.epoch != self.epoch(watch.route)
        if stale and probe.revision == SUITE_REVISION:
            return None  # It is made anew from its file.
        try:
            content = self._content(watch.route, probe.api, probe.request) if stale else {}
        except RedactionFailed:
            return None
        return Probe(watch_id=watch.id, **{**kept, **content, **changed})

    def _content(self, route: str, api: ApiName, request: JsonObject) -> JsonObject:
        redacted = self._redactor.body(request)
        # Inferred from the redacted text, so that a check which names a replaced value follows it.
        checklist = self._scorer.checklist(route, bodies.prompt_of(api, redacted))
        return self._fields(route, redacted, checklist)

    def _fields(self, route: str, redacted: JsonObject, checklist: Checklist) -> JsonObject:
        return {
            "request": redacted,
            "checks": checklist.to_json(),
            "complexity": checklist.complexity,
            "epoch": self.epoch(route),
        }


def expected_usage(exchange: Exchange) -> Usage:
    answer = exchange.answer
    if answer and answer.usage and answer.usage.tokens:
        return answer.usage
    output = estimate_tokens(answer.reply.content) if answer else _UNKNOWN_REPLY_TOKENS
    return Usage(estimate_input_tokens(exchange.request), min(output, exchange.prompt.max_tokens or output))


def expected_cost(config: Config, endpoint: str, exchange: Exchange) -> float:
    """What one replay should cost, in the budget's unit."""
    usage = expected_usage(exchange)
    if not config.replay.budget.in_dollars:
        return usage.tokens
    return known_price(config.endpoint(endpoint), exchange.model).cost(usage)


def expected_judging_cost(config: Config, route: str, exchange: Exchange) -> float:
    """What the judge should add to that."""
    if not (config.judge and config.is_judged(route)):
        return 0
    replay = expected_usage(exchange)
    usage = prompts.expected_tokens(config.judge, replay.input_tokens, replay.output_tokens)
    if not config.replay.budget.in_dollars:
        return usage.tokens
    return known_price(config.endpoint(config.judge.endpoint), config.judge.model).cost(usage)


def replay_request(probe: Probe, endpoint: str, model: str) -> ReplayRequest:
    return ReplayRequest(endpoint, model, probe.api, probe.request, probe.streamed)
