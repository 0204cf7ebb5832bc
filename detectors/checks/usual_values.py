"""The values that replies to one request usually give, and when another reply's count as changed."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import permutations

from detectors.checks.parsing.parts import PAIRED_BY
from detectors.checks.traits import Traits

USUAL = 0.85  # The share of replies in which a mark or a value must stand. No model is quite steady.
_FEW_VALUES = 3  # A field with more, such as a time or a fresh id, varies by itself and holds no answer.
_FEWEST_FOR_A_RANGE = 4  # Replies.

Entries = set[str]


def _is_swap(were: Entries, are: Entries) -> bool:
    return bool(were - are and are - were)


def _lacks_any(were: Entries, are: Entries) -> bool:
    return bool(were - are)


def _lacks_most(were: Entries, are: Entries) -> bool:
    return len(were - are) > max(len(were & are), 1)


def _moves(were: Entries, are: Entries) -> set[tuple[str, str]]:
    """Of things that have lost their partner for a new one: the old partner, and the new."""
    lost, new = ([entry.partition(PAIRED_BY) for entry in side] for side in (were - are, are - were))
    return {(old, partner) for old, _, thing in lost for partner, _, other in new if thing and other == thing}


def _has_new_partner(were: Entries, are: Entries) -> bool:
    return bool(_moves(were, are))


def _is_replaced(were: Entries, are: Entries) -> bool:
    """A name is nowhere in the reply, and another stands between the very same words."""
    held = {entry.partition(PAIRED_BY)[0] for entry in are}
    return any(old not in held for old, _ in _moves(were, are))


def _is_exchange(were: Entries, are: Entries) -> bool:
    """One owner both gives and takes, so it was not just renamed, and most things have changed hands."""
    moves = _moves(were, are)
    return any(new == old for _, new in moves for old, _ in moves) and _lacks_most(were, are)


# A rewording may leave out an entry of these fields, or add one. So each has its own test of a change.
_TESTS: dict[str, Callable[[Entries, Entries], bool]] = {
    "the figures": _is_swap,
    "the citations": _is_swap,
    "the links": _is_swap,
    "the strings": _is_swap,
    "the stance": _is_swap,
    "the pick": _is_swap,
    "the definitions": _lacks_any,
    "the details": _lacks_most,
    "the units": _has_new_partner,
    "the names": _is_replaced,
    "the owners": _is_exchange,
}
# Their entries become usual one by one. In a swap, an entry that comes and goes would pass for a new one.
_BY_ENTRY = ("the definitions", "the details", "the names", "the owners")


def usual_values(replies: Sequence[Traits]) -> dict[str, str]:
    least = USUAL * len(replies)
    counts = Counter((name, reply.values[name]) for reply in replies for name in sorted(reply.exact))
    usual = {name: value for (name, value), count in counts.items() if count >= least}
    for name in {name for name, _ in counts}.intersection(_BY_ENTRY):
        entries = Counter(entry for reply in replies for entry in reply.values.get(name, "").split())
        usual[name] = " ".join(sorted(entry for entry, count in entries.items() if count >= least))
    # The first to change names the fault, and a key says more than a loose field.
    loose = {name: usual[name] for name in _TESTS if _can_change(name, usual.get(name, ""))}
    return {name: value for name, value in usual.items() if name not in _TESTS} | loose


def _can_change(name: str, usual: str) -> bool:
    """Where no reply could count as changed, there is nothing to measure."""
    entries = [entry for entry in usual.split() if not entry.endswith(PAIRED_BY)]
    return len(entries) > (name in ("the details", "the owners"))


def usual_ranges(replies: Sequence[Traits], usual: Mapping[str, str]) -> dict[str, str]:
    """For each number that has no usual value, such as a score, the steps that it has been near."""
    names = (name for name in replies[0].steps if name not in usual) if replies else ()
    return {
        name: " ".join(sorted({step for reply in replies for step in reply.steps[name].split()}))
        for name in names
        if len(replies) >= _FEWEST_FOR_A_RANGE and all(name in reply.steps for reply in replies)
    }


def changed_field(usual: Mapping[str, str], ranges: Mapping[str, str], reply: Traits) -> str | None:
    """A field that is gone has not changed: that is a matter of shape."""
    for name, value in usual.items():
        if _differs(name, value, reply.values.get(name, value)):
            return name
    far = (
        n for n, steps in ranges.items() if set(steps.split()).isdisjoint(reply.steps.get(n, steps).split())
    )
    return next(far, None)


def wavers(replies: Sequence[Traits]) -> bool:
    counts = Counter(name for reply in replies for name in reply.exact)
    for name in (name for name, count in counts.items() if count >= USUAL * len(replies)):
        given = {reply.values[name] for reply in replies if name in reply.exact}
        if len(given) <= _FEW_VALUES and any(_differs(name, *pair) for pair in permutations(given, 2)):
            return True
    return False


def _differs(name: str, usual: str, value: str) -> bool:
    return value != usual and (name not in _TESTS or _TESTS[name](set(usual.split()), set(value.split())))
