"""The checks of one prompt, and the form in which they are stored."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from itertools import count
from typing import Any, Self

import orjson
from pydantic import TypeAdapter

from detectors.checks.catalog import CATALOG
from detectors.checks.catalog.behaviour import Refusal
from detectors.checks.catalog.expected import Expected
from detectors.checks.catalog.judged import Question, Unavailable
from detectors.checks.rule import Group, Rule
from detectors.conversation import JsonObject
from detectors.observation import Metric

STORED_FORMAT = 1
Catalog = Mapping[str, type[Rule]]
_METRICS = {Group.CONSTRAINT: Metric.CONSTRAINTS, Group.FORMAT: Metric.FORMAT, Group.BEHAVIOUR: Metric.INTACT}


@dataclass(frozen=True, slots=True)
class Source:
    """The words that a check came from: `prompt.turns[turn].text[start:end] == words`."""

    turn: int
    start: int
    end: int
    words: str


@dataclass(frozen=True, slots=True)
class Check:
    """A rule in its place. Composition is kept flat: a check names the earlier checks that it rests on."""

    name: str
    rule: Rule
    source: Source | None = None  # None for a generic check, a request parameter or a user's own rule.
    needs: tuple[str, ...] = ()  # It fails if one of these does.
    when: tuple[tuple[str, bool], ...] = ()  # It applies only if these conditions came out so.
    condition: bool = False  # It selects a branch, and is not itself scored.
    step: str | None = None  # The step of a chain that it belongs to.
    part: str | None = None  # It applies to this part of the reply, which the caller extracts.
    conflict: str | None = None  # The check that it contradicts; neither is scored.
    # The reader that inferred it. It is no part of what a check is, so is not compared, hashed or stored.
    reader: str | None = field(default=None, compare=False, repr=False)

    @property
    def metric(self) -> Metric:
        if isinstance(self.rule, Refusal):
            return Metric.REFUSAL
        if isinstance(self.rule, Expected):
            return Metric.ANSWERS
        if self.part or isinstance(self.rule, Question):
            return Metric.JUDGED
        return _METRICS[self.rule.group]

    def describe(self) -> str:
        part = f" (in {self.part})" if self.part else ""
        conflict = f" (not scored: contradicts {self.conflict})" if self.conflict else ""
        return f"{self.rule.describe()}{part}{conflict}"


@dataclass(frozen=True, slots=True)
class Checklist:
    checks: tuple[Check, ...] = ()

    @classmethod
    def of(cls, checks: Iterable[Check]) -> Self:
        """Number the checks that share a name: `max_words`, `max_words_2`."""
        named: dict[str, Check] = {}
        for check in checks:
            name = unused_name(check.name, named)
            named[name] = check if name == check.name else replace(check, name=name)
        return cls(tuple(named.values()))

    @property
    def specific(self) -> tuple[Check, ...]:
        """The checks that can score what this prompt in particular asks for."""
        return tuple(c for c in self.checks if not (c.rule.generic or c.condition or c.conflict))

    @property
    def complexity(self) -> int:
        return len(self.specific)

    @property
    def weak(self) -> bool:
        return not self.specific

    def describe(self) -> list[str]:
        return [f"{check.name}: {check.describe()}" for check in self.checks if not check.rule.generic]

    def deciding(self, metric: Metric) -> list[str]:
        """All that decides the metric's verdicts, whatever the checks are called and whatever their order."""
        rules = {check.name: check.rule for check in self.checks}
        facts = (
            (
                c.rule,
                c.part,
                bool(c.conflict),
                [*map(rules.get, c.needs)],
                [(rules.get(n), w) for n, w in c.when],
            )
            for c in self.checks
            if c.metric is metric and not c.condition
        )
        return sorted(map(repr, facts))

    def to_json(self) -> JsonObject:
        checks = [{**asdict(check), "kind": check.rule.kind} for check in self.checks]
        for check in checks:
            del check["reader"]
        stored: JsonObject = orjson.loads(orjson.dumps({"format": STORED_FORMAT, "checks": checks}))
        return stored

    @classmethod
    def from_json(cls, stored: JsonObject, catalog: Catalog = CATALOG) -> Self:
        if stored["format"] != STORED_FORMAT:
            raise ValueError(f"checks stored in format {stored['format']}, not {STORED_FORMAT}")
        return cls(tuple(_load_check(check, catalog) for check in stored["checks"]))


def unused_name(name: str, used: Container[str]) -> str:
    return next(n for copy in count(2) if (n := f"{name}_{copy}") not in used) if name in used else name


@cache
def _adapter(rule: type[Rule]) -> TypeAdapter[Rule]:
    return TypeAdapter(rule)


def make_rule(rule: type[Rule], settings: Mapping[str, Any]) -> Rule:
    """Raises pydantic's ValidationError on a wrong setting."""
    return _adapter(rule).validate_python(settings)


def _load_check(stored: JsonObject, catalog: Catalog) -> Check:
    fields = dict(stored)
    rule = catalog.get(fields.pop("kind"))
    fields["rule"] = make_rule(rule, stored["rule"]) if rule else Unavailable()
    fields["source"] = stored["source"] and Source(**stored["source"])
    fields["needs"] = tuple(stored["needs"])
    fields["when"] = tuple(map(tuple, stored["when"]))
    return Check(**fields)
