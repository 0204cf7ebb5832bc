"""Makes probes of logged requests. This is the only door through which a prompt's text is stored."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, NamedTuple

import orjson

from detectors.checks import Checklist
from monitor.config import Config
from monitor.judge import prompts
from monitor.logs.exchange import Skip
from monitor.privacy.key import keyed_hash
from monitor.privacy.redactor import RedactionFailed, Redactor
from monitor.probes.costs import expected_usage
from monitor.providers import bodies
from monitor.replay.request import ReplayRequest
from monitor.routes.checks import Scorer
from monitor.routes.isolation import isolated
from monitor.routes.permissions import may_judge, may_store
from monitor.routes.streams import Entry
from monitor.store.tables import Probe, Watch

SUITE_REVISION = "suite"  # Its probes bring their own checks, and are redacted as the suite is loaded.
_MOST_USUAL_OUTPUT = 16_384


class Epoch(NamedTuple):
    """The versions of all that shapes a probe."""

    scorer: str
    redactor: str = ""
    judge: str = ""

    @classmethod
    def of(cls, probe: Probe) -> "Epoch":
        return cls(*probe.epoch.split("/"))

    def __str__(self) -> str:
        return "/".join(self).rstrip("/")


class ProbeMaker:
    def __init__(self, config: Config, scorer: Scorer, redactor: Redactor, key: bytes) -> None:
        self._config = config
        self._scorer = scorer
        self._redactor = redactor
        self._key = key

    def epoch(self, route: str) -> Epoch:
        judge = self._config.judge
        judged = prompts.version(judge) if judge and may_judge(self._config, route) else ""
        return Epoch(self._scorer.version(route), self._redactor.version, judged)

    def request_hash(self, entry: Entry) -> str:
        own = (
            (entry.request, entry.checklist.to_json()) if entry.revision == SUITE_REVISION else entry.request
        )
        return keyed_hash(self._key, orjson.dumps(own, option=orjson.OPT_SORT_KEYS).decode())

    def make(
        self, watch: Watch, entries: Iterable[Entry], now: datetime, skipped: Counter[str]
    ) -> Iterator[Probe]:
        """A probe for each entry in turn, redacted only when it is asked for."""
        for entry in entries if may_store(self._config, watch.route) else ():
            probe = None
            with isolated(skipped):
                probe = self._make(watch, entry, now)
            if probe:
                yield probe

    def up_to_date(self, probe: Probe, watch: Watch, **changed: Any) -> Probe | None:
        """A copy with no history, under today's redactor, checks and judge. It keeps its age."""
        old, new = Epoch.of(probe), self.epoch(watch.route)
        copy = Probe(
            **probe.model_dump(exclude={"id", "retired_at", "memory", "examples_kept", "sent_as"}) | changed
        )
        copy.watch_id, copy.epoch = watch.id, str(new)
        if old == new:
            return copy
        if old.redactor != new.redactor and probe.revision != SUITE_REVISION:
            try:
                copy.request, copy.surrogates = self._redactor.with_surrogates(
                    probe.request, probe.surrogates
                )
            except RedactionFailed:
                return None
        same_judging = old.judge == new.judge and copy.request == probe.request
        self._renew_checks(copy, watch.route, keep_questions=same_judging)
        return copy

    def _make(self, watch: Watch, entry: Entry, now: datetime) -> Probe | None:
        if isinstance(entry.request, Skip):
            return None
        exchange, usage = entry.exchange, expected_usage(entry.exchange)
        if entry.revision == SUITE_REVISION:
            request, surrogates, checklist = entry.request, list[str](), entry.checklist
        else:
            request, surrogates = self._redactor.with_surrogates(entry.request)
            # Inferred from the redacted text, so that a check which names a replaced value follows it.
            checklist = self._scorer.checklist(watch.route, bodies.prompt_of(exchange.api, request))
        return Probe(
            watch_id=watch.id,
            revision=entry.revision,
            epoch=str(self.epoch(watch.route)),
            api=exchange.api,
            request=request,
            surrogates=surrogates,
            streamed=exchange.streamed,
            checks=self._scorer.dump(checklist),
            complexity=checklist.complexity,
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            request_hash=self.request_hash(entry),
            record_hash=keyed_hash(self._key, exchange.id),
            user_hash=keyed_hash(self._key, exchange.end_user) if exchange.end_user else None,
            created_at=now,
        )

    def _renew_checks(self, probe: Probe, route: str, *, keep_questions: bool) -> None:
        is_suite, questioned = probe.revision == SUITE_REVISION, prompts.QUESTIONED in probe.checks
        stored = self._scorer.load(probe.checks).checks if is_suite or questioned else ()
        written = [check for check in stored if questioned and check.name.startswith(prompts.WRITTEN)]
        if is_suite:
            checklist = Checklist(tuple(check for check in stored if check not in written))
        else:
            checklist = self._scorer.checklist(route, bodies.prompt_of(probe.api, probe.request))
        mutes = self._config.route(route).mutes
        if questioned and keep_questions and not prompts.for_the_judge(checklist):
            checklist = Checklist.of((*checklist.checks, *(c for c in written if not mutes(c.name))))
            probe.checks = self._scorer.dump(checklist) | {prompts.QUESTIONED: True}
        else:
            probe.checks = self._scorer.dump(checklist)
        probe.complexity = checklist.complexity


def replay_request(probe: Probe, endpoint: str, model: str) -> ReplayRequest:
    # The cap that is added follows this, so it moves in steps, and a runaway model cannot raise it for ever.
    usual_output = min(1 << round(probe.output_tokens).bit_length(), _MOST_USUAL_OUTPUT)
    return ReplayRequest(endpoint, model, probe.api, probe.request, probe.streamed, usual_output)
