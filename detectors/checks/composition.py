"""Checks as people write them (single, and, chain, selection, nested), flattened into a checklist."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError

from detectors.checks.catalog import CATALOG
from detectors.checks.checklist import Catalog, Check, make_rule, unused_name
from detectors.checks.rule import Rule

_PLACEMENT = ("name", "needs", "part")
_MAX_DEPTH = 20


class BadRuleError(ValueError):
    """The message says where, what is wrong and how to fix it."""


@dataclass(frozen=True, slots=True)
class _Place:
    path: str
    needs: tuple[str, ...] = ()
    when: tuple[tuple[str, bool], ...] = ()
    step: str | None = None
    depth: int = 0

    def inside(self, part: str, **changes: Any) -> "_Place":
        if self.depth > _MAX_DEPTH:
            raise self.error(f"checks nest more than {_MAX_DEPTH} deep; flatten them")
        return replace(self, path=self.path + part, depth=self.depth + 1, **changes)

    def error(self, problem: str) -> BadRuleError:
        return BadRuleError(f"{self.path}: {problem}")


def compose(written: object, catalog: Catalog = CATALOG, path: str = "checks") -> tuple[Check, ...]:
    """The checks that a YAML or JSON value describes. Raises BadRuleError."""
    return tuple(_Composer(catalog).node(written, _Place(path)))


def nearest(word: object, known: list[str]) -> str:
    return f"did you mean `{get_close_matches(str(word).lower(), known, n=1, cutoff=0)[0]}`?"


class _Composer:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._names: set[str] = set()

    def node(self, written: object, place: _Place) -> list[Check]:
        match written:
            case [*nodes]:
                return [c for i, node in enumerate(nodes) for c in self.node(node, place.inside(f"[{i}]"))]
            case {"all": [*nodes], **rest} if not rest:
                return self.node(nodes, place.inside(".all"))
            case {"chain": [*steps], **rest} if not rest:
                return list(self._chain(steps, place))
            case {"if": _, "then": _, **rest} if rest.keys() <= {"else"} and isinstance(written, dict):
                return list(self._selection(written, place))
            case str():
                return [self._single({written: None}, place)]
            case dict() if not written.keys() & {"all", "chain", "if", "then", "else"}:
                return [self._single(written, place)]
        raise place.error(
            "write one rule, `all: [...]`, `chain: [...]`, or `if` with `then` and maybe `else`"
        )

    def _chain(self, steps: list[object], place: _Place) -> Iterator[Check]:
        needs = place.needs
        for index, step in enumerate(steps):
            inner = place.inside(f".chain[{index}]", needs=needs)
            checks = self.node(step, replace(inner, step=inner.path))
            needs += tuple(
                check.name for check in checks if not (check.condition or check.when != place.when)
            )
            yield from checks

    def _selection(self, written: Mapping[str, object], place: _Place) -> Iterator[Check]:
        conditions = self.node(written["if"], place.inside(".if"))
        if len(conditions) != 1:
            raise place.error("`if` takes one rule; nest another `if` under `then` for more")
        yield replace(conditions[0], condition=True)
        for branch, holds in (("then", True), ("else", False)):
            when = (*place.when, (conditions[0].name, holds))
            yield from self.node(written.get(branch) or [], place.inside(f".{branch}", when=when))

    def _single(self, written: Mapping[str, Any], place: _Place) -> Check:
        kinds = [key for key in written if key not in _PLACEMENT]
        if len(kinds) != 1:
            raise place.error(
                f"give one rule an entry, with its settings indented under it; found {len(kinds)}"
            )
        rule = self._rule(kinds[0], written[kinds[0]], place)
        needs = written.get("needs") or []
        needs = tuple(map(str, needs if isinstance(needs, list) else [needs]))
        if unknown := [name for name in needs if name not in self._names]:
            raise place.error(f"`needs` names `{unknown[0]}`, which is not an earlier check of this list")
        name = self._name(written.get("name"), rule, place)
        part = str(written["part"]) if written.get("part") else None
        return Check(name, rule, needs=place.needs + needs, when=place.when, step=place.step, part=part)

    def _name(self, given: object, rule: Rule, place: _Place) -> str:
        if given is not None and str(given) in self._names:
            raise place.error(f"two checks are named `{given}`; rename one")
        name = unused_name(rule.name, self._names) if given is None else str(given)
        self._names.add(name)
        return name

    def _rule(self, kind: str, settings: object, place: _Place) -> Rule:
        if kind not in self._catalog:
            raise place.error(f"unknown rule `{kind}`; {nearest(kind, list(self._catalog))}")
        known = [field.name for field in fields(self._catalog[kind])]
        if settings is None or settings is True:
            settings = {}
        if not known and settings:
            raise place.error(f"`{kind}` takes no settings")
        if not isinstance(settings, dict):
            settings = {known[0]: settings} if known else {}  # Short for the rule's first setting.
        if unknown := [key for key in settings if key not in known]:
            raise place.error(f"`{kind}` has no setting `{unknown[0]}`; {nearest(unknown[0], known)}")
        try:
            return make_rule(self._catalog[kind], settings)
        except ValidationError as error:
            first = error.errors()[0]
            hint = "; put yes, no, true and false in quotes" if isinstance(first["input"], bool) else ""
            where = ".".join(map(str, (kind, *first["loc"])))
            raise place.error(f"{where}: {first['msg'].removeprefix('Value error, ')}{hint}") from None
