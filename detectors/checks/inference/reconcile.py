"""Making the demands of one prompt agree: join the pieces, drop what is about a part, flag contradictions."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from detectors.checks.catalog.answers import Label
from detectors.checks.catalog.counts import Count, Frequency
from detectors.checks.catalog.documents import Csv, PlainText, TableColumns, Yaml
from detectors.checks.catalog.json import Json, JsonKeys
from detectors.checks.catalog.language import Language
from detectors.checks.catalog.wording import Case, ForbiddenWords, RequiredWords, StartsWith
from detectors.checks.checklist import Check, Checklist
from detectors.checks.inference.turns import Demand
from detectors.checks.inference.unit_names import LISTS
from detectors.checks.rule import Rule

_FIT_INSIDE_DATA = {
    "json_keys",
    "json_schema",
    "forbidden_words",
    "frequency",
    "emoji",
    "links",
    "date",
    "tool_choice",
    "entries",
}


def reconcile(demands: list[Demand]) -> tuple[Check, ...]:
    distinct: list[Demand] = []
    for demand in _in_context(demands):
        if not any(_covers(kept.rule, demand.rule) for kept in distinct):
            distinct = [kept for kept in distinct if not _covers(demand.rule, kept.rule)] + [demand]
    checks = Checklist.of(Check(d.rule.name, d.rule, d.source) for d in distinct).checks
    conflicts: dict[str, str] = {}
    for one, other in combinations(checks, 2):
        if _contradicts(one.rule, other.rule) or _contradicts(other.rule, one.rule):
            conflicts |= {one.name: other.name, other.name: one.name}
    return tuple(replace(c, conflict=conflicts[c.name]) if c.name in conflicts else c for c in checks)


def _in_context(demands: list[Demand]) -> Iterator[Demand]:
    rules = [demand.rule for demand in demands]
    kinds = {rule.kind for rule in rules if not (isinstance(rule, Count) and rule.max == 0)}
    is_data = bool(kinds & {"json", "yaml", "xml", "csv"})
    for demand in demands:
        rule = demand.rule
        if is_data and rule.kind in ("json", "yaml", "xml", "csv"):
            yield replace(demand, rule=_completed(rule, rules))
        elif is_data:
            fits = rule.kind in _FIT_INSIDE_DATA or (rule.kind == "required_words" and "json" in kinds)
            fits = fits or (isinstance(rule, Count) and rule.kind == "code_blocks" and bool(rule.min))
            fits = fits and (
                rule.kind != "entries" or any(isinstance(r, Json) and r.top == "array" for r in rules)
            )
            if (fits and ("json" in kinds or not rule.kind.startswith("json"))) or (
                demand.whole and rule.dimension == "length"
            ):
                yield demand
        elif _applies_to_text(demand, kinds):
            yield (
                replace(demand, rule=PlainText(lists=True))
                if rule.kind == "plain_text" and kinds & LISTS
                else demand
            )


def _completed(rule: Rule, rules: list[Rule]) -> Rule:
    """Keys and columns are often named in another sentence than the format."""
    if isinstance(rule, Yaml):
        named = (other.keys for other in rules if isinstance(other, JsonKeys | Yaml) and other.keys)
        return replace(rule, keys=next(named, ()))
    if isinstance(rule, Csv) and rule.delimiter == "," and not rule.header:
        return replace(rule, header=next((o.columns for o in rules if isinstance(o, TableColumns)), ()))
    return rule


def _applies_to_text(demand: Demand, kinds: set[str]) -> bool:
    rule = demand.rule
    if rule.kind in ("json_keys", "json_schema"):
        return False
    if rule.kind in ("table_columns", "table_rows"):
        return "tables" in kinds
    if kinds & {"label", "code", "number"}:
        in_pieces = kinds & {"sections", "tags"}
        if rule.whole_reply:
            return not in_pieces and not (rule.kind == "number" and "label" in kinds)
        if not in_pieces:
            return rule.kind in (
                ("forbidden_words", "required_words", "code_blocks", "pattern", "case")
                if "code" in kinds
                else ("case", "pattern")
            )
    if rule.kind == "paragraphs" and "parts" in kinds:
        return False
    if isinstance(rule, Count) and rule.dimension == "length" and not (rule.each or demand.whole):
        # Beside a template or a list, "one sentence" is about one of its parts.
        has_parts = kinds & {"sections", "tags"} and rule.kind not in (
            "words",
            "chinese_characters",
            "characters",
        )
        return not (
            has_parts
            or "tags" in kinds
            or (
                rule.kind in ("sentences", "paragraphs")
                and kinds & (LISTS | {"tables"})
                and rule.min == rule.max
            )
        )
    return not (rule.kind in LISTS and "sections" in kinds and isinstance(rule, Count) and rule.max)


def _covers(rule: Rule, other: Rule) -> bool:
    """Whether `other` adds nothing to `rule`."""
    if isinstance(rule, Json) and isinstance(other, Json):
        looseness = ("none", "fence", "any", "lines").index
        return (rule.top != "any", looseness(rule.wrapping)) >= (
            other.top != "any",
            looseness(other.wrapping),
        )
    if isinstance(rule, Label) and isinstance(other, Label):
        return {option.lower() for option in rule.options} >= {option.lower() for option in other.options}
    if isinstance(rule, Count) and isinstance(other, Count) and other.min == 1 and other.max is None:
        return bool(rule.min) and rule.kind == other.kind
    return rule == other


def _contradicts(one: Rule, other: Rule) -> bool:
    if isinstance(one, Count) and isinstance(other, Count):
        same = one.kind == other.kind and one.each == other.each
        nested = one.each is other.each is None and (one.kind, other.kind) in (
            ("sentences", "words"),
            ("paragraphs", "sentences"),
        )
        return (same or nested) and one.min is not None and other.max is not None and one.min > other.max
    if isinstance(one, Frequency) and isinstance(other, Frequency) and one.text == other.text:
        return one.min is not None and other.max is not None and one.min > other.max
    if isinstance(one, RequiredWords) and isinstance(other, ForbiddenWords):
        return bool({word.casefold() for word in one.words} & {word.casefold() for word in other.words})
    if isinstance(one, StartsWith) and isinstance(other, StartsWith):
        return (
            one != other
            and not (one.never or other.never)
            and (one.paragraph, one.each) == (other.paragraph, other.each)
            and not any(a.startswith(b) or b.startswith(a) for a in one.options for b in other.options)
        )
    if isinstance(one, PlainText):
        return (
            other.kind in ("tables", "headings", "bold", "code_blocks")
            and isinstance(other, Count)
            and bool(other.min)
        )
    if one.whole_reply and other.whole_reply:
        return one.kind != other.kind or isinstance(one, Label)
    return isinstance(one, Language | Case) and one.kind == other.kind and one != other
