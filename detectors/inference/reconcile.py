"""Making one prompt's requirements agree: join the pieces, drop what is about a part, flag contradictions."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations

from detectors.checks.catalog.counts import Bounded, Count, is_ban
from detectors.checks.catalog.documents import Csv, PlainText, TableColumns, Yaml
from detectors.checks.catalog.json import Json, JsonKeys
from detectors.checks.catalog.keywords import ForbiddenWords, RequiredWords
from detectors.checks.catalog.labels import Label
from detectors.checks.catalog.position import EndsWith, StartsWith
from detectors.checks.checklist import Check, Checklist
from detectors.checks.rule import Rule
from detectors.inference.text.units import LISTS
from detectors.inference.turns.summary import Requirement

_DATA = {"json", "yaml", "xml", "csv"}
_FIT_ANY_DATA = {"forbidden_words", "frequency", "emoji", "links", "date", "tool_choice"}
_FIT_JSON = {"json_keys", "json_schema", "required_words"}
_FIT_A_VALUE = {"case", "pattern"}
_FIT_CODE = {*_FIT_A_VALUE, "forbidden_words", "required_words", "code_blocks"}
_MARKDOWN = {"tables", "headings", "bold", "code_blocks"}
_MADE_OF = {("sentences", "words"), ("paragraphs", "sentences")}


def reconcile(required: list[Requirement]) -> tuple[Check, ...]:
    distinct: list[Requirement] = []
    for new in _in_context(required):
        if not any(_covers(kept.rule, new.rule) for kept in distinct):
            distinct = [kept for kept in distinct if not _covers(new.rule, kept.rule)] + [new]
    checks = Checklist.of(Check(r.rule.name, r.rule, r.source, reader=r.reader) for r in distinct).checks
    conflicts: dict[str, str] = {}
    for one, other in permutations(checks, 2):
        if _contradicts(one.rule, other.rule):
            conflicts |= {one.name: other.name, other.name: one.name}
    return tuple(replace(c, conflict=conflicts[c.name]) if c.name in conflicts else c for c in checks)


def _in_context(required: list[Requirement]) -> Iterator[Requirement]:
    rules = [requirement.rule for requirement in required]
    kinds = {rule.kind for rule in rules if not is_ban(rule)}
    for one in required:
        if _applies_to_data(one, rules, kinds) if kinds & _DATA else _applies_to_text(one, kinds):
            yield replace(one, rule=_completed(one.rule, rules, kinds))


def _completed(rule: Rule, rules: list[Rule], kinds: set[str]) -> Rule:
    """Keys, columns and lists are often named in another sentence than the format."""
    if isinstance(rule, Yaml):
        named = (other.keys for other in rules if isinstance(other, JsonKeys | Yaml) and other.keys)
        return replace(rule, keys=next(named, ()))
    if isinstance(rule, Csv) and rule.delimiter == "," and not rule.header:
        return replace(rule, header=next((o.columns for o in rules if isinstance(o, TableColumns)), ()))
    return PlainText(lists=True) if isinstance(rule, PlainText) and kinds & LISTS else rule


def _applies_to_data(requirement: Requirement, rules: list[Rule], kinds: set[str]) -> bool:
    rule = requirement.rule
    return (
        rule.kind in _DATA | _FIT_ANY_DATA
        or (rule.kind in _FIT_JSON and "json" in kinds)
        or (rule.kind == "code_blocks" and not is_ban(rule))
        or (rule.kind == "entries" and any(isinstance(r, Json) and r.top == "array" for r in rules))
        or (rule.dimension == "length" and requirement.whole)
    )


def _applies_to_text(requirement: Requirement, kinds: set[str]) -> bool:
    rule, in_pieces = requirement.rule, kinds & {"sections", "tags"}
    if rule.kind in ("json_keys", "json_schema") or (rule.kind == "paragraphs" and "parts" in kinds):
        return False
    if rule.kind in ("table_columns", "table_rows"):
        return "tables" in kinds
    if rule.whole_reply or rule.kind == "separated":
        return not in_pieces and not (rule.kind == "number" and "label" in kinds)
    if kinds & {"label", "code", "number"} and not in_pieces:
        return rule.kind in (_FIT_CODE if "code" in kinds else _FIT_A_VALUE)
    if not isinstance(rule, Count):
        return True
    if rule.dimension != "length" or rule.each or requirement.whole:
        return not (rule.kind in LISTS and "sections" in kinds and rule.max)
    # Beside a template or a list, "one sentence" is about one of its parts.
    if rule.kind in ("sentences", "paragraphs") and rule.min == rule.max and kinds & (LISTS | {"tables"}):
        return False
    return not in_pieces or ("tags" not in kinds and rule.kind.endswith(("words", "characters")))


def _covers(rule: Rule, other: Rule) -> bool:
    """Whether `other` adds nothing to `rule`."""
    if isinstance(rule, Json) and isinstance(other, Json):
        return _precedence(rule) >= _precedence(other)
    if isinstance(rule, Label) and isinstance(other, Label):
        return {option.lower() for option in rule.options} >= {option.lower() for option in other.options}
    if isinstance(rule, Count) and isinstance(other, Count) and other.min == 1 and other.max is None:
        return bool(rule.min) and rule.kind == other.kind
    return rule == other


def _precedence(rule: Json) -> tuple[bool, int]:
    """The rule that names the type wins, and then the one that allows more wrapping."""
    return rule.top != "any", ("none", "fence", "any", "lines").index(rule.wrapping)


def _contradicts(one: Rule, other: Rule) -> bool:
    if isinstance(one, Bounded) and isinstance(other, Bounded):
        if one.min is None or other.max is None or one.min <= other.max:
            return False
        is_whole = not any(getattr(rule, "each", None) for rule in (one, other))
        is_made_of = is_whole and (one.kind, other.kind) in _MADE_OF
        return is_made_of or replace(one, min=other.min, max=other.max) == other
    if isinstance(one, RequiredWords) and isinstance(other, ForbiddenWords):
        return bool({word.casefold() for word in one.words} & {word.casefold() for word in other.words})
    if isinstance(one, StartsWith) and isinstance(other, StartsWith) and not one.never:
        overlap = any(a.startswith(b) or b.startswith(a) for a in one.options for b in other.options)
        return not overlap and replace(one, options=other.options) == other
    if isinstance(one, EndsWith) and isinstance(other, EndsWith) and not (one.never or other.never):
        return not any(a.endswith(b) or b.endswith(a) for a in one.options for b in other.options)
    if isinstance(one, PlainText):
        return other.kind in _MARKDOWN and isinstance(other, Count) and bool(other.min)
    if one.whole_reply and other.whole_reply:
        return one.kind != other.kind or isinstance(one, Label)
    return one.kind == other.kind and one.kind in ("language", "case")
