"""Which demands still stand at the last turn: later ones amend earlier ones, and one-off ones lapse."""

from collections.abc import Sequence
from dataclasses import replace

from detectors.checks.catalog.counts import Bounded, Count
from detectors.checks.catalog.json import JsonKeys
from detectors.checks.catalog.wording import ForbiddenWords, RequiredWords
from detectors.checks.inference.changes import Change
from detectors.checks.inference.turns import Demand, Reading
from detectors.checks.inference.unit_names import LENGTHS, LISTS
from detectors.checks.rule import Rule

_MOST_STANDING = 100  # Keeps the work linear in the number of turns.
_DETAILS = ("json_keys", "json_schema", "label")
_LAYOUTS = {*LISTS, "tables", "paragraphs", "sections", "plain_text"}
_ONE_AT_A_TIME = {
    "language",
    "case",
    "starts_with",
    "ends_with",
    "json_keys",
    "json_schema",
    "sections",
    "date",
    "tags",
}


def system_demands(system: Sequence[Reading]) -> list[Demand]:
    demands: list[Demand] = []
    for reading in system:
        demands = _amended(demands, _unexcepted(reading), reading.lifted)
    return demands


def is_settled(demands: list[Demand]) -> bool:
    """Whether the system prompt fixes the whole reply down to its keys or labels."""
    return any(d.rule.whole_reply for d in demands) and _has_details(demands)


def _has_details(demands: list[Demand]) -> bool:
    return any(demand.rule.kind in _DETAILS for demand in demands)


def standing_demands(fixed: list[Demand], user: Sequence[Reading], input_is_data: bool) -> list[Demand]:
    last = user[-1].demands if user else ()
    works_on_input = fixed and (input_is_data or any(d.rule.whole_reply for d in fixed))
    if works_on_input and not any(demand.amends for demand in last):
        # The user's turn is what the product works on, and cannot change its rules. It may fill in keys.
        return fixed if _has_details(fixed) else fixed + [d for d in last if d.rule.kind in _DETAILS]
    return _after_user_turns(fixed, user)


def _after_user_turns(fixed: list[Demand], user: Sequence[Reading]) -> list[Demand]:
    standing = in_hand = current = fixed  # `in_hand` has the rules of the last task that was no one-off.
    for reading in user:
        if reading.resets:
            standing = in_hand = fixed
        new = _unexcepted(reading)
        if reading.change and not reading.lifted and not any(_replaces_any(d, in_hand) for d in new):
            changed = _changed(in_hand, reading.change)
            # A change that cannot be read ends the user's own rules, as any of them may be the one meant.
            in_hand = changed or [d for d in in_hand if d in fixed]
            standing = [d for d in in_hand if d.standing]
        current = _amended(in_hand if reading.redoes else standing, new, reading.lifted)
        if not reading.one_off:
            lasting = [
                d for d in new if d.standing or ((d.amends or _is_ban(d.rule)) and _replaces_any(d, standing))
            ]
            standing, in_hand = _amended(standing, lasting, reading.lifted), current
    return current


def _changed(demands: list[Demand], change: Change) -> list[Demand] | None:
    """The demands with the change made to the last one that it can be about."""
    for demand in reversed(demands):
        if rule := change.applied_to(demand.rule):
            return [replace(d, rule=rule) if d is demand else d for d in demands]
    return None


def _unexcepted(reading: Reading) -> list[Demand]:
    """A rule with an exception cannot be scored, since nothing here can tell when the exception applies."""
    return [
        demand
        for demand in reading.demands
        if not any(_breaks(other.rule, demand.rule) for other in reading.exceptions)
    ]


def _breaks(exception: Rule, rule: Rule) -> bool:
    """ "If unsure, say so in one sentence" keeps within any cap."""
    if isinstance(exception, Count) and isinstance(rule, Count) and not rule.min and exception.max:
        is_tighter = exception.kind == rule.kind and exception.max <= (rule.max or 0)
        if is_tighter or (exception.max == 1 and exception.kind in ("words", "sentences")):
            return False
    return exception != rule and _displaces(exception, rule)


def _replaces_any(demand: Demand, earlier: list[Demand]) -> bool:
    return any(_displaces(demand.rule, old.rule) for old in earlier)


def _amended(earlier: list[Demand], later: list[Demand], lifted: frozenset[str]) -> list[Demand]:
    if not later and not lifted:
        return earlier
    later = [
        new for new in later if not any(old.insists and _displaces(new.rule, old.rule) for old in earlier)
    ]
    kept = [
        old
        for old in earlier
        if old.insists
        or not (_is_lifted(old.rule, lifted) or any(_displaces(new.rule, old.rule) for new in later))
    ]
    return (kept + later)[-_MOST_STANDING:]


def _is_lifted(rule: Rule, lifted: frozenset[str]) -> bool:
    words = rule.words if isinstance(rule, RequiredWords | ForbiddenWords) else ()
    return rule.kind in lifted or any(word.casefold() in lifted for word in words)


def _displaces(new: Rule, old: Rule) -> bool:
    if new.whole_reply or old.whole_reply:
        return (new.whole_reply and (old.whole_reply or _is_layout(old))) or (
            _is_layout(new) and new.kind != "plain_text"
        )
    if isinstance(new, Count) and isinstance(old, Count):
        if new.each != old.each:
            return False
        if new.kind == old.kind or (new.kind in LISTS and old.kind in LISTS):
            return True
        # "Three paragraphs" overrides "one sentence"; two caps can both hold.
        both_lengths = new.kind in LENGTHS and old.kind in LENGTHS
        return (both_lengths and bool(new.min or old.min or (new.max or 0) > (old.max or 0))) or (
            _is_layout(new) and _is_layout(old) and new.max != 0
        )
    if isinstance(new, JsonKeys) and len(new.keys) == 1:
        return False  # One more key.
    if old.kind == "plain_text":
        return _is_layout(new) and new.kind not in ("paragraphs", "entries") and not _is_ban(new)
    return new.kind == old.kind and new.kind in _ONE_AT_A_TIME


def _is_ban(rule: Rule) -> bool:
    return isinstance(rule, Bounded) and rule.max == 0


def _is_layout(rule: Rule) -> bool:
    return rule.kind in _LAYOUTS and not _is_ban(rule)
