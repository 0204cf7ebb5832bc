"""The grammar of amounts: a comparison, a number or a range, and a unit."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

from detectors.inference.phrases import Phrases, one_of
from detectors.inference.text.clauses import Clause, last_match
from detectors.inference.text.numbers import CHINESE_DIGITS, NUMBER, value_of

PHRASES = Phrases(__file__, number=NUMBER)
_LEADING = re.compile(f"(?:{one_of(PHRASES.table('before')).pattern}){PHRASES.gap.pattern}$")
_TRAILING = re.compile(rf"{PHRASES.gap_after.pattern}(?:{one_of(PHRASES.table('after')).pattern})(?! ?\d)")
_ELSEWHERE = {comparison: re.compile(cue) for comparison, cue in PHRASES.table("elsewhere").items()}
_IDIOMS = [(re.compile(PHRASES.source(idiom)), meaning) for idiom, meaning in PHRASES.data["idioms"]]
_OPPOSITE = {"over": "at_most", "under": "at_least"}
_ROUGHLY = 0.4
_MOST_IN_A_CLAUSE = 6  # More than this is data.


@dataclass(frozen=True, slots=True)
class Amount:
    low: int
    high: int
    comparison: str  # A key of the table `before`, or "bare".
    unit: str  # The words of the unit.
    start: int
    end: int

    def bounds(self) -> tuple[int | None, int | None]:
        """The cap and the floor, in the order in which a rule takes them."""
        return {
            "at_most": (self.high, self.low if self.low < self.high else None),
            "under": (max(self.high - 1, 0), None),
            "at_least": (None, self.low),
            "over": (None, self.low + 1),
            "about": (round(self.high * (1 + _ROUGHLY) + 0.2), round(self.low * (1 - _ROUGHLY))),
        }.get(self.comparison, (self.high, self.low))


def without_idioms(clause: Clause) -> Clause:
    """The clause with each amount worded as `amounts` reads it: a number, then its unit."""
    plain = clause.plain
    for idiom, meaning in _IDIOMS if PHRASES.has_a_unit.search(plain) else ():
        if idiom.search(plain):
            plain = idiom.sub(meaning, plain)
    return replace(clause, plain=plain, sentence=clause.sentence.replace(clause.plain, plain))


@cache
def _pattern(unit: str) -> re.Pattern[str]:
    return re.compile(f"{PHRASES.range.pattern}(?P<unit>{unit})")


def amounts(clause: Clause, unit: str) -> Iterator[Amount]:
    """Each amount of `unit`, a pattern, in the clause. "Do not go over 5" comes out as at most 5."""
    plain = clause.plain
    for found in islice(_pattern(unit).finditer(plain), _MOST_IN_A_CLAUSE):
        low, high = value_of(found["low"]), value_of(found["high"] or found["low"])
        if len(found["low"]) == 2 and set(found["low"]) <= CHINESE_DIGITS.keys():
            low = CHINESE_DIGITS[found["low"][0]]  # 两三句 is two or three.
        is_a_slot = plain.endswith("<", 0, found.start()) and ">" in plain[found.end() :]
        if low > high or is_a_slot or (found["and"] and "between" not in plain[: found.start()]):
            continue
        comparison, start, end = _comparison(plain, found)
        is_negated = _negates_amount(clause, start)
        if comparison in _OPPOSITE and (is_negated or _is_penalised(clause, comparison, start, end)):
            comparison = _OPPOSITE[comparison]
        elif is_negated and not (comparison == "at_most" and start < found.start()):
            continue
        yield Amount(low, high, comparison, found["unit"], start, end)


def _comparison(plain: str, found: re.Match[str]) -> tuple[str, int, int]:
    """How the amount is bounded, and its span with the words beside it that say so."""
    comparison, (start, end) = "bare", found.span()
    if leading := _LEADING.search(plain, max(start - 60, 0), start):
        comparison, start = str(leading.lastgroup), leading.start()
    if found["infix"]:
        return "at_least" if found["infix"] in ("+", " or more") else "at_most", start, end
    if comparison in ("bare", "exactly", "at_most", "about") and (trailing := _TRAILING.match(plain, end)):
        return str(trailing.lastgroup), start, trailing.end()
    if not leading or leading[0].startswith(("only", "just", "只", "仅")):
        comparison = next((kind for kind, cue in _ELSEWHERE.items() if cue.search(plain)), comparison)
    return comparison, start, end


def _is_penalised(clause: Clause, comparison: str, start: int, end: int) -> bool:
    """As in "nothing shorter than 9 words" and "text over 9 words is cut off"."""
    if PHRASES.anything.search(clause.plain, max(start - 40, 0), start):
        return True
    if PHRASES.asks_for_it.search(clause.plain[:start]):
        return False  # Beside "keep it under 9 words", a penalty is the reason for the cap.
    context = clause.sentence if comparison == "over" else clause.plain[start:].partition(" or ")[0]
    return bool(PHRASES.penalty.search(context) or PHRASES.is_judged.match(clause.plain, end))


def _negates_amount(clause: Clause, start: int) -> bool:
    """In "no emoji and at most 50 words" the negation stops at the "and"."""
    stop, end = last_match(PHRASES.ends_negation, clause.plain[:start]), len(clause.plain)
    return clause.negated(start, end) and not (stop and clause.negated(stop.start() + 1, end))
