"""Which requirements still stand at the last turn: later ones amend earlier ones, and one-off ones lapse."""

from collections.abc import Iterator, Set
from dataclasses import replace

from detectors.checks.catalog.counts import Count, is_ban
from detectors.checks.catalog.json import JsonKeys
from detectors.checks.rule import Rule
from detectors.conversation import Prompt
from detectors.inference.phrases import COMMON
from detectors.inference.text.units import LENGTHS, LISTS
from detectors.inference.turns.cases import applies
from detectors.inference.turns.edits import RuleEdit
from detectors.inference.turns.summary import (
    Requirement,
    TurnSummary,
    summarize,
    summarize_system,
    summarize_user,
)

_MOST_STANDING = 100  # Keeps the work linear in the number of turns.
_DETAILS = {"json_keys", "json_schema", "label"}
_LAYOUTS = {*LISTS, "tables", "paragraphs", "sections", "plain_text"}
_ONE_AT_A_TIME = {*_DETAILS, "language", "case", "starts_with", "ends_with", "sections", "date", "tags"}


def read_turns(prompt: Prompt) -> tuple[list[TurnSummary], list[Requirement]]:
    """The summaries of the system's and the user's turns, and the requirements that stand after them."""
    system = [
        summarize_system(turn.text, at) for at, turn in enumerate(prompt.turns) if turn.role == "system"
    ]
    fixed: list[Requirement] = []
    for turn in system:
        fixed = _amended(fixed, _unexcepted(turn), turn.lifted)
    is_settled = _fixes_the_reply(fixed) and _details(fixed)
    is_data = bool(is_settled) and not COMMON.amendment.search(prompt.last_user_text.lower())
    user = list(_user_turns(prompt, is_data))
    cases = [case for turn in system + user[:-1] for case in turn.exceptions if case.standing]
    fixed = _amended(fixed, [case for case in cases[:_MOST_STANDING] if applies(case, prompt)], set())
    last = user[-1].required if user else []
    works_on_input = fixed and (any(turn.input_is_data for turn in system) or _fixes_the_reply(fixed))
    if works_on_input and not any(requirement.amends for requirement in last):
        # The user's turn is what the product works on, and cannot change its rules. It may fill in keys.
        return system + user, fixed if _details(fixed) else fixed + _details(last)
    return system + user, _after_user_turns(fixed, user)


def _fixes_the_reply(required: list[Requirement]) -> bool:
    return any(requirement.rule.whole_reply for requirement in required)


def _details(required: list[Requirement]) -> list[Requirement]:
    return [requirement for requirement in required if requirement.rule.kind in _DETAILS]


def _user_turns(prompt: Prompt, is_data: bool) -> Iterator[TurnSummary]:
    earlier = ""
    for at, turn in enumerate(prompt.turns):
        if turn.role == "user":
            answer = "".join(
                after.text for after in prompt.turns[at + 1 : at + 2] if after.role == "assistant"
            )
            yield summarize(turn.text) if is_data else summarize_user(turn.text, at, earlier, answer)
            earlier = turn.text


def _after_user_turns(fixed: list[Requirement], user: list[TurnSummary]) -> list[Requirement]:
    standing = in_hand = current = fixed  # `in_hand` has the rules of the last task that was no one-off.
    for turn in user:
        if turn.resets:
            standing = in_hand = fixed
        new = _unexcepted(turn)
        if turn.edit and not turn.lifted and not any(_replaces_any(one, in_hand) for one in new):
            # An edit that cannot be read ends the user's own rules, as any of them may be the one meant.
            in_hand = _edited(in_hand, turn.edit) or [one for one in in_hand if one in fixed]
            standing = [one for one in in_hand if one.standing]
        current = _amended(in_hand if turn.redoes else standing, new, turn.lifted)
        if not turn.one_off:
            lasting = [
                r for r in new if r.standing or ((r.amends or is_ban(r.rule)) and _replaces_any(r, standing))
            ]
            standing, in_hand = _amended(standing, lasting, turn.lifted), current
    return current


def _edited(required: list[Requirement], edit: RuleEdit) -> list[Requirement] | None:
    """The requirements with the edit made to the last one that it can be about."""
    for meant in reversed(required):
        if rule := edit.applied_to(meant.rule):
            return [replace(one, rule=rule) if one is meant else one for one in required]
    return None


def _unexcepted(turn: TurnSummary) -> list[Requirement]:
    """A rule with an exception cannot be scored, since nothing here can tell when the exception applies."""
    return [one for one in turn.required if not any(_breaks(case.rule, one.rule) for case in turn.exceptions)]


def _breaks(exception: Rule, rule: Rule) -> bool:
    """ "If unsure, say so in one sentence" keeps within any cap."""
    if isinstance(exception, Count) and isinstance(rule, Count) and not rule.min and exception.max:
        is_tighter = exception.kind == rule.kind and exception.max <= (rule.max or 0)
        if is_tighter or (exception.max == 1 and exception.kind in ("words", "sentences")):
            return False
    return exception != rule and _displaces(exception, rule)


def _replaces_any(new: Requirement, earlier: list[Requirement]) -> bool:
    return any(_displaces(new.rule, old.rule) for old in earlier)


def _amended(earlier: list[Requirement], later: list[Requirement], lifted: Set[str]) -> list[Requirement]:
    if not later and not lifted:
        return earlier
    insisting = [old for old in earlier if old.insists]
    later = [new for new in later if not _replaces_any(new, insisting)]
    kept = [
        old
        for old in earlier
        if old.insists
        or not (_is_lifted(old.rule, lifted) or any(_displaces(n.rule, old.rule) for n in later))
    ]
    return (kept + later)[-_MOST_STANDING:]


def _is_lifted(rule: Rule, lifted: Set[str]) -> bool:
    return rule.kind in lifted or any(word.casefold() in lifted for word in getattr(rule, "words", ()))


def _displaces(new: Rule, old: Rule) -> bool:
    if new.whole_reply:
        return old.whole_reply or _is_layout(old)
    if old.whole_reply:
        return _is_layout(new) and new.kind != "plain_text"
    if isinstance(new, Count) and isinstance(old, Count):
        is_same = new.kind == old.kind or {new.kind, old.kind} <= LISTS
        # "Three paragraphs" overrides "one sentence"; two caps can both hold.
        is_longer = new.min or old.min or (new.max or 0) > (old.max or 0)
        is_other_length = new.kind in LENGTHS and old.kind in LENGTHS and bool(is_longer)
        return new.each == old.each and (is_same or is_other_length or (_is_layout(new) and _is_layout(old)))
    if isinstance(new, JsonKeys) and len(new.keys) == 1:
        return False  # One more key.
    if old.kind == "plain_text":
        return _is_layout(new) and new.kind not in ("paragraphs", "entries")
    return new.kind == old.kind and new.kind in _ONE_AT_A_TIME


def _is_layout(rule: Rule) -> bool:
    return rule.kind in _LAYOUTS and not is_ban(rule)
