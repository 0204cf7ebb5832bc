"""Makes probes of logged requests. This is the only door through which a prompt's text is stored."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import orjson

from detectors.checks import Checklist
from detectors.conversation import JsonObject
from detectors.policy.inputs import ProbeView
from monitor.config import Config
from monitor.config.endpoints import ApiName
from monitor.logs.exchange import Skip
from monitor.privacy.key import keyed_hash
from monitor.privacy.redactor import RedactionFailed, Redactor
from monitor.probes.costs import expected_usage
from monitor.probes.grader import Grader
from monitor.providers import bodies
from monitor.replay.request import ReplayRequest
from monitor.routes.checks import QUESTIONED, WRITTEN, Scorer, expected_of, for_the_judge, stored_expected
from monitor.routes.permissions import may_store
from monitor.routes.skipping import attempt
from monitor.routes.streams import Entry
from monitor.store.erased import id_hashes
from monitor.store.tables import Probe, Watch

SUITE_REVISION = "suite"  # Its probes bring their own checks, and are redacted as the suite is loaded.
_MOST_USUAL_OUTPUT = 16_384


class Epoch(NamedTuple):
    """The versions of all that shapes a probe."""

    scorer: str
    redactor: str = ""
    grader: str = ""

    @classmethod
    def of(cls, probe: Probe) -> "Epoch":
        return cls(*probe.epoch.split("/"))

    def __str__(self) -> str:
        return "/".join(self).rstrip("/")


class ProbeMaker:
    def __init__(
        self, config: Config, scorer: Scorer, redactor: Redactor, key: bytes, grader: Grader
    ) -> None:
        self._config = config
        self._scorer = scorer
        self._redactor = redactor
        self._key = key
        self._grader = grader

    def epoch(self, route: str) -> Epoch:
        return Epoch(self._scorer.version(route), self._redactor.version, self._grader.version(route))

    def make(self, watch: Watch, entry: Entry, now: datetime) -> Probe | Skip:
        if not may_store(self._config, watch.route):
            return Skip("out_of_scope")
        if isinstance(entry.request, Skip):
            return entry.request
        return attempt(self._redacted_probe, watch, entry, entry.request.body, now)

    def by_request(self, entries: Iterable[Entry]) -> dict[str, Entry]:
        """One entry for each different request, by the hash that its probe would have."""
        return {self._request_hash(entry): entry for entry in entries}

    def up_to_date(self, probe: Probe, watch: Watch, **changed: Any) -> Probe | None:
        """A copy with no history, under today's redactor, checks and grader. It keeps its age."""
        old, new = Epoch.of(probe), self.epoch(watch.route)
        copy = Probe(
            **probe.model_dump(exclude={"id", "retired_at", "memory", "examples_kept", "sent_as"}) | changed
        )
        copy.watch_id, copy.epoch = watch.id, str(new)
        if old == new:
            return copy
        expected = stored_expected(probe.checks)
        if old.redactor != new.redactor and probe.revision != SUITE_REVISION:
            try:
                copy.request, expected, copy.surrogates = self._redacted(
                    probe.api, probe.request, expected, probe.surrogates
                )
            except RedactionFailed:
                return None
        same_grading = old.grader == new.grader and copy.request == probe.request
        self._renew_checks(copy, watch.route, expected, keep_questions=same_grading)
        return copy

    def _request_hash(self, entry: Entry) -> str:
        more = entry.checklist.to_json() if entry.revision == SUITE_REVISION else expected_of(entry.exchange)
        assert not isinstance(entry.request, Skip)
        own = entry.request.body if more is None else (entry.request.body, more)
        return keyed_hash(self._key, orjson.dumps(own, option=orjson.OPT_SORT_KEYS).decode())

    def _redacted_probe(self, watch: Watch, entry: Entry, raw: JsonObject, now: datetime) -> Probe:
        exchange, usage = entry.exchange, expected_usage(entry.exchange)
        if entry.revision == SUITE_REVISION:
            request, surrogates, checklist = raw, list[str](), entry.checklist
        else:
            request, expected, surrogates = self._redacted(exchange.api, raw, expected_of(exchange))
            # Inferred from the redacted text, so that a check which names a replaced value follows it.
            checklist = self._scorer.checklist(watch.route, bodies.prompt_of(exchange.api, request), expected)
        return Probe(
            watch_id=watch.id,
            revision=entry.revision,
            epoch=str(self.epoch(watch.route)),
            api=exchange.api,
            request=request,
            surrogates=surrogates,
            streamed=exchange.streamed,
            holds_files=bool(bodies.inline_files(exchange.api, request)),
            checks=self._scorer.dump(checklist, watch.route),
            complexity=checklist.complexity,
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            request_hash=self._request_hash(entry),
            id_hashes=id_hashes(self._key, exchange),
            created_at=now,
        )

    def _redacted(
        self, api: ApiName, request: JsonObject, expected: object, earlier: Sequence[str] = ()
    ) -> tuple[JsonObject, object, list[str]]:
        """Together, so that an expected name gets the surrogate that it has in the request."""
        files = {text for file in bodies.inline_files(api, request) for text in (file.data, file.url)}
        together = {"request": request, "expected": expected}
        both, surrogates = self._redactor.with_surrogates(together, earlier, spared=files)
        return both["request"], both["expected"], surrogates

    def _renew_checks(self, probe: Probe, route: str, expected: object, *, keep_questions: bool) -> None:
        is_suite, questioned = probe.revision == SUITE_REVISION, QUESTIONED in probe.checks
        stored = self._scorer.load(probe.checks).checks if is_suite or questioned else ()
        written = [check for check in stored if questioned and check.name.startswith(WRITTEN)]
        if is_suite:
            checklist = Checklist(tuple(check for check in stored if check not in written))
        else:
            checklist = self._scorer.checklist(route, bodies.prompt_of(probe.api, probe.request), expected)
        mutes = self._config.route(route).mutes
        if questioned and keep_questions and not for_the_judge(checklist):
            checklist = Checklist.of((*checklist.checks, *(c for c in written if not mutes(c.name))))
            probe.checks = self._scorer.dump(checklist, route) | {QUESTIONED: True}
        else:
            probe.checks = self._scorer.dump(checklist, route)
        probe.complexity = checklist.complexity


def replay_request(probe: Probe, endpoint: str, model: str) -> ReplayRequest:
    # The cap that is added follows this, so it moves in steps, and a runaway model cannot raise it for ever.
    usual_output = min(1 << round(probe.output_tokens).bit_length(), _MOST_USUAL_OUTPUT)
    return ReplayRequest(
        endpoint, model, probe.api, probe.request, probe.streamed, usual_output, (endpoint, model)
    )


def as_view(probe: Probe, cost: float = 0) -> ProbeView:
    """The probe as the policy sees it, with an empty memory."""
    return ProbeView(probe.id, probe.revision, cost, probe.created_at.timestamp(), probe.pinned)
