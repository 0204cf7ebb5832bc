"""Writes questions for probes and answers them for replies, through any replayer."""

import math
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import orjson

from detectors.checks import Checklist, Judgement
from detectors.conversation import JsonObject, Prompt, Reply
from monitor.clock import utc_now
from monitor.config import Config
from monitor.judge import prompts, questions
from monitor.judge.ballot import Ballot
from monitor.privacy.redactor import RedactionFailed, Redactor
from monitor.replay.outcome import CallOutcome, Failure
from monitor.replay.replayer import Replayer
from monitor.replay.request import ReplayRequest
from monitor.routes.checks import for_the_judge
from monitor.routes.permissions import may_judge

_OUTPUT_CAP = 4000  # Room for a model that reasons first, or that copies out a long part.
# Parameters that the judge can do without, under each name that an API may reject them by.
_OPTIONAL: dict[str | None, str] = {
    "temperature": "temperature",
    "max_tokens": "max_tokens",
    **dict.fromkeys(("response_format", "output_config", "text"), "response_format"),
}


@dataclass(frozen=True, repr=False)
class Subject:
    """A probe as the judge needs it. The prompt is redacted already."""

    route: str
    prompt: Prompt
    checklist: Checklist


@dataclass(frozen=True, repr=False)
class Ruling:
    judgement: Judgement | None = None  # None leaves the judged checks unscored.
    cost: float = 0  # In the budget's unit.
    asked: bool = False


class Judge:
    """For one thread. It is silent on routes that `may_judge` leaves out."""

    def __init__(
        self,
        config: Config,
        replayer: Replayer,
        redactor: Redactor,
        *,
        in_dollars: bool = False,
        stop: threading.Event | None = None,
        on_outcome: Callable[[CallOutcome], object] | None = None,
        loss_limit: float = math.inf,
    ) -> None:
        assert config.judge
        self.settings = config.judge
        self.last_failure: Failure | None = None
        self.lost = 0.0  # What its calls with no answer have cost.
        self._loss_limit = loss_limit
        self.config = config
        self._redactor = redactor
        self._in_dollars = in_dollars
        self._send_all = partial(replayer.send_all, stop=stop, on_outcome=on_outcome)
        self._refused: set[str] = set()

    def with_questions(self, subjects: Sequence[Subject]) -> list[Checklist | None]:
        """Each checklist with questions added at its end, unless it has some. None if that failed."""
        checklists: list[Checklist | None] = [subject.checklist for subject in subjects]
        lacking = {
            place: subject
            for place, subject in enumerate(subjects)
            if may_judge(self.config, subject.route) and not for_the_judge(subject.checklist)
        }
        schema = questions.schema()
        asks = [prompts.ask_for_questions(each.prompt, each.checklist, schema) for each in lacking.values()]
        for (place, subject), outcome in zip(lacking.items(), self._ask(asks), strict=True):
            written = questions.checks_of(_object_in(outcome))
            kept = (
                check for check in written or () if not self.config.route(subject.route).mutes(check.name)
            )
            checklists[place] = None if written is None else Checklist.of((*subject.checklist.checks, *kept))
        return checklists

    def rule_on(self, replies: Sequence[tuple[Subject, Reply]]) -> list[Ruling]:
        """A ruling for each reply, which is redacted here. Equal replies to one probe are judged once."""
        keys = [(id(subject), reply.content) for subject, reply in replies]
        distinct = dict(zip(keys, replies, strict=True))
        ballots = {key: ballot for key, pair in distinct.items() if (ballot := self._ballot(*pair))}
        while asks := [(ballot, ask) for ballot in ballots.values() for ask in ballot.next_asks()]:
            for (ballot, _), outcome in zip(asks, self._ask([ask for _, ask in asks]), strict=True):
                ballot.count(_object_in(outcome))
                ballot.cost += outcome.spent(self._in_dollars)
        rulings = {
            key: Ruling(ballot.judgement(), ballot.cost / keys.count(key), asked=True)
            for key, ballot in ballots.items()
        }
        return [rulings.get(key, Ruling()) for key in keys]

    def _ballot(self, subject: Subject, reply: Reply) -> Ballot | None:
        if for_the_judge(subject.checklist) and may_judge(self.config, subject.route):
            with suppress(RedactionFailed):
                text = self._redactor.reply(reply.content, subject.prompt.text)
                return Ballot(subject.prompt, subject.checklist, text, self.settings.votes)
        return None

    def _ask(self, asks: Sequence[prompts.Ask]) -> list[CallOutcome]:
        """An optional parameter that the endpoint rejects by name is left out from then on."""
        requests = [self._request(ask) for ask in asks]
        if self.lost > max(self._loss_limit, 0):
            return [CallOutcome(utc_now(), failure=self.last_failure, attempted=False) for _ in requests]
        outcomes = self._send_all(requests, loss_limit=self._loss_limit - self.lost)
        self.lost += sum(outcome.lost for outcome in outcomes)
        failures = {place: outcome.failure for place, outcome in enumerate(outcomes) if outcome.failure}
        named = {_OPTIONAL[each.parameter] for each in failures.values() if each.parameter in _OPTIONAL}
        if named - self._refused:
            self._refused |= named
            for place, outcome in zip(failures, self._ask([asks[place] for place in failures]), strict=True):
                outcomes[place] = outcome
        elif failures:
            self.last_failure = next(iter(failures.values()))
        return outcomes

    def _request(self, ask: prompts.Ask) -> ReplayRequest:
        body = {
            "messages": [
                {"role": "system", "content": ask.instructions},
                {"role": "user", "content": orjson.dumps(ask.document).decode()},
            ],
            "temperature": 0,
            "max_tokens": _OUTPUT_CAP,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "schema": ask.schema},
            },
        }
        allowed = {key: value for key, value in body.items() if key not in self._refused}
        return ReplayRequest(self.settings.endpoint, self.settings.model, "openai-chat", allowed)


def _object_in(outcome: CallOutcome) -> JsonObject:
    """The answer's JSON object, fenced or not; an empty one if it has none."""
    text = outcome.answer.reply.text if outcome.answer else ""
    try:
        return dict(orjson.loads(text[text.find("{") : text.rfind("}") + 1]))
    except orjson.JSONDecodeError:
        return {}
