"""What one turn asks for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from detectors.checks.catalog.language import scripts_in
from detectors.checks.checklist import Source
from detectors.checks.inference import counting, languages, lifetimes, phrases
from detectors.checks.inference.branches import answers_of_every_case
from detectors.checks.inference.changes import Change, change_in
from detectors.checks.inference.clauses import Clause, Mood
from detectors.checks.inference.forms import read_forms
from detectors.checks.inference.phrases import QUOTE, finder
from detectors.checks.inference.sentences import clauses_of
from detectors.checks.inference.unit_names import LENGTHS, units_mentioned
from detectors.checks.rule import Rule

_ORDER_READERS = (counting.read_counts, languages.read_case, languages.read_language)
_MOST_DEMANDS = 100
_CACHED_CHARACTERS = 50_000
# What a permission lifts, beside the units that it names.
_LIFTS = {
    finder("length, long(?:er)?, limit, detail, brief, short", "字数 长度 篇幅 详细"): LENGTHS,
    finder("json"): ("json",),
    finder("markdown, formatting", "格式"): ("plain_text",),
    finder("lower-?case, upper-?case, caps, capitals?, (?:normal|sentence) case", "[大小]写"): ("case",),
    finder("language, english, spanish, french, german, chinese", "语言 英文 中文"): ("language",),
    finder("sign[- ]?off, signature, ending", "结尾"): ("ends_with",),
    finder("lists?, bullets?, prose", "列表"): ("bullets", "items", "numbered_items"),
}
_FALLBACK = re.compile(
    r"(?:say|reply|respond|answer|output|return|write|use|print|回答|回复|输出|返回"
    rf"|说)[a-z :只]{{0,24}}?({QUOTE}|(?-i:[A-Z][A-Z_/]{{1,30}})|\w+(?=[.。]?$))",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Demand:
    rule: Rule
    source: Source | None
    standing: bool = True  # It outlives its turn.
    amends: bool = False  # It is worded as a change to an earlier rule.
    insists: bool = False  # It is worded to hold whatever the user says.
    whole: bool = False  # It names the whole reply.


@dataclass(frozen=True, slots=True)
class Reading:
    demands: tuple[Demand, ...] = ()
    exceptions: tuple[Demand, ...] = ()  # Asked for under a condition.
    lifted: frozenset[str] = frozenset()  # Kinds of rule, and words, that it permits again.
    fallbacks: tuple[str, ...] = ()
    one_off: bool = False
    resets: bool = False
    redoes: bool = False  # It asks for the last request again, so that one's rules carry over.
    change: Change | None = None
    may_decline: bool = False
    input_is_data: bool = False
    cites: bool = False
    wants_repetition: bool = False
    scripts: tuple[str, ...] | None = ()  # None when it speaks of languages, so that any script may follow.


def read_system(text: str, turn: int) -> Reading:
    return (_read_system if len(text) <= _CACHED_CHARACTERS else _read_system.__wrapped__)(text, turn)


@lru_cache(maxsize=1024)
def _read_system(text: str, turn: int) -> Reading:
    plain = text.lower()
    return replace(
        _read(text, clauses_of(text, turn, system=True)),
        may_decline=bool(phrases.MAY_DECLINE.search(plain)),
        input_is_data=bool(phrases.DATA_TASK.search(plain)),
    )


def read_data(text: str) -> Reading:
    """A user's turn that the product only works on."""
    return _read(text, iter(()))


def _read(text: str, clauses: Iterator[Clause]) -> Reading:
    demands: list[Demand] = []
    exceptions: list[Demand] = []
    lifted: set[str] = set()
    fallbacks: list[str] = []
    cases: list[Clause] = []
    for clause in clauses:
        if len(demands) + len(exceptions) + len(cases) > _MOST_DEMANDS:
            break
        if clause.mood is Mood.PERMISSION:
            lifted.update(_lifted_by(clause))
        elif clause.mood is Mood.CONDITIONAL:
            cases.append(clause)
            exceptions += (_demand(rule, clause) for rule in _rules_in(clause))
            fallbacks += filter(str.strip, map(clause.unquote, _FALLBACK.findall(clause.text)))
        else:
            demands += (_demand(rule, clause) for rule in _rules_in(clause))
    if not any(d.rule.whole_reply for d in demands) and (branches := answers_of_every_case(cases)):
        demands.append(_demand(branches[1], branches[0]))
        exceptions, fallbacks = [], []
    plain = text.lower()
    return Reading(
        tuple(demands),
        tuple(exceptions),
        frozenset(lifted),
        tuple(fallbacks),
        may_decline=bool(fallbacks and phrases.MAY_DECLINE.search(plain)),
        cites=bool(("cit" in plain or not plain.isascii()) and phrases.CITING.search(plain)),
        wants_repetition=bool(phrases.REPETITION.search(plain)),
        scripts=_scripts_of(plain),
    )


def read_user(text: str, turn: int, earlier: str) -> Reading:
    """`earlier` is the user's turn before this one, or empty."""
    plain = text.lower()
    reading = _read(text, clauses_of(text, turn, system=False, earlier=earlier))
    if reading.demands and lifetimes.NEXT_TASK.search(plain):
        # With several tasks in a row, a length or a ban is most likely about one of them.
        kept = (d for d in reading.demands if d.whole or d.rule.kind == "required_words")
        reading = replace(reading, demands=tuple(kept))
    if (reading.demands or reading.lifted) and lifetimes.ONE_OFF.search(plain):
        reading = replace(reading, one_off=True)
    if not earlier:
        return reading
    is_short = len(plain) < lifetimes.LONGEST_FOLLOW_UP
    change = change_in(text) if is_short else None
    return replace(
        reading,
        resets=bool(lifetimes.RESET.search(plain)),
        redoes=change not in (None, Change()) or (is_short and lifetimes.continues_the_task(plain)),
        change=change,
    )


def _scripts_of(plain: str) -> tuple[str, ...] | None:
    if phrases.OTHER_SCRIPTS.search(plain):
        return None
    return () if plain.isascii() else tuple(scripts_in(plain))


def _rules_in(clause: Clause) -> list[Rule]:
    readers = (read_forms,) if clause.mood is Mood.REMARK else (read_forms, *_ORDER_READERS)
    return [rule for reader in readers for rule in reader(clause)]


def _demand(rule: Rule, clause: Clause) -> Demand:
    so_far = clause.turn_text[max(clause.source.end - 400, 0) : clause.source.end]
    return Demand(
        rule,
        clause.source,
        standing=clause.system or bool(lifetimes.STANDING.search(so_far.lower())),
        amends=bool(lifetimes.AMENDMENT.search(clause.sentence)),
        insists=bool(lifetimes.INSISTENCE.search(clause.sentence)),
        whole=bool(phrases.WHOLE_REPLY.search(clause.plain)),
    )


def _lifted_by(clause: Clause) -> Iterator[str]:
    yield from units_mentioned(clause)
    yield from (quotation.casefold() for quotation in clause.quotations)
    for words, kinds in _LIFTS.items():
        if words.search(clause.plain):
            yield from kinds
