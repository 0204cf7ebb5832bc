"""What one turn asks for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from detectors.checks.catalog.language import scripts_in
from detectors.checks.checklist import Source
from detectors.checks.inference import counting, languages, lifetimes, phrases
from detectors.checks.inference.clauses import Clause, Mood
from detectors.checks.inference.forms import read_forms
from detectors.checks.inference.phrases import QUOTE, finder
from detectors.checks.inference.quantities import NUMBER, value_of
from detectors.checks.inference.sentences import clauses_of
from detectors.checks.inference.unit_names import LENGTHS, units_mentioned
from detectors.checks.rule import Rule

_ORDER_READERS = (counting.read_counts, languages.read_case, languages.read_language)
_NEW_NUMBER = re.compile(
    r"(?:make (?:it|that)|(?:change|raise|lower|bump|cut|drop) (?:it|that|the limit|the cap)(?: up| down)? to"
    r"|改[成为到]|(?:^|\. )(?=[a-z\d]+ (?:from now"
    rf"|instead))) ?({NUMBER})[个条]?(?= instead|\W|$)(?! (?!instead|from now)\w)"
)
_MOST_DEMANDS = 100
_CACHED_CHARACTERS = 50_000
# What a permission lifts, beside the units that it names.
_LIFTS = {
    finder("length, long(?:er)?, limit, detail, brief, short", "字数 长度 篇幅 详细"): LENGTHS,
    finder("json"): ("json",),
    finder("markdown, formatting", "格式"): ("plain_text",),
    finder("lower-?case, upper-?case, caps, capitals?", "[大小]写"): ("case",),
    finder("language, english, spanish, french, german, chinese", "语言 英文 中文"): ("language",),
    finder("sign[- ]?off, signature, ending", "结尾"): ("ends_with",),
    finder("lists?, bullets?, prose", "列表"): ("bullets", "items", "numbered_items"),
}
_RIVALS = {
    finder("json, yaml, xml, csv, prose"): ("json", "yaml", "xml", "csv"),
    finder("words?, sentences?, longer, shorter", "字 句"): LENGTHS,
    finder("prefix, opening, greeting", "开头"): ("starts_with",),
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
    exceptions: tuple[Rule, ...] = ()  # Asked for under a condition.
    lifted: frozenset[str] = frozenset()  # Kinds of rule, and words, that it permits again.
    fallbacks: tuple[str, ...] = ()
    one_off: bool = False
    resets: bool = False
    redoes: bool = False  # It asks for the last request again, so that one's rules carry over.
    new_number: int | None = None  # As in "make it two".
    may_decline: bool = False
    input_is_data: bool = False
    cites: bool = False
    wants_repetition: bool = False
    scripts: tuple[str, ...] | None = ()  # None when it speaks of languages, so that any script may follow.


def read_turn(text: str, turn: int, system: bool) -> Reading:
    cached = system and len(text) <= _CACHED_CHARACTERS
    return _read_system(text, turn) if cached else _read(text, turn, system)


@lru_cache(maxsize=1024)
def _read_system(text: str, turn: int) -> Reading:
    return _read(text, turn, system=True)


def _read(text: str, turn: int, system: bool) -> Reading:
    demands: list[Demand] = []
    exceptions: list[Rule] = []
    lifted: set[str] = set()
    fallbacks: list[str] = []
    standing = system
    for clause in clauses_of(text, turn, system):
        if len(demands) + len(exceptions) + len(fallbacks) > _MOST_DEMANDS:
            break
        if clause.mood is Mood.PERMISSION:
            lifted.update(_lifted_by(clause))
        elif clause.mood is Mood.CONDITIONAL:
            exceptions += _rules_in(clause)
            fallbacks += [
                clause.unquote(said)
                for said in _FALLBACK.findall(clause.text)
                if clause.unquote(said).strip()
            ]
        else:
            standing = standing or bool(
                lifetimes.STANDING.search(text[max(clause.source.end - 400, 0) : clause.source.end].lower())
            )
            demands += (_demand(rule, clause, standing) for rule in _rules_in(clause))
    plain = text.lower()
    if not system and turn > 1 and lifetimes.AMENDMENT.search(plain):
        # A change that could not be read still ends the rule that it seems to be about.
        lifted.update(kind for words, kinds in _RIVALS.items() if words.search(plain) for kind in kinds)
    follows_up = not system and turn > 1 and len(plain) < 300
    number = _NEW_NUMBER.search(plain) if follows_up else None
    if not system and demands and lifetimes.NEXT_TASK.search(text):
        # With several tasks in a row, a length or a ban is most likely about one of them.
        demands = [d for d in demands if d.whole or d.rule.kind == "required_words"]
    return Reading(
        tuple(demands),
        tuple(exceptions),
        frozenset(lifted),
        tuple(fallbacks),
        one_off=not system and bool((demands or lifted) and lifetimes.ONE_OFF.search(plain)),
        resets=not system and turn > 1 and bool(lifetimes.RESET.search(plain)),
        redoes=bool(number or (follows_up and lifetimes.REDO.search(plain))),
        new_number=value_of(number[1]) if number else None,
        may_decline=(system or bool(fallbacks)) and bool(phrases.MAY_DECLINE.search(plain)),
        cites=bool(("cit" in plain or not plain.isascii()) and phrases.CITING.search(plain)),
        wants_repetition=bool(phrases.REPETITION.search(plain)),
        scripts=None
        if phrases.OTHER_SCRIPTS.search(plain)
        else ()
        if plain.isascii()
        else tuple(scripts_in(plain)),
        input_is_data=system and bool(phrases.DATA_TASK.search(plain)),
    )


def _rules_in(clause: Clause) -> list[Rule]:
    readers = (read_forms,) if clause.mood is Mood.REMARK else (read_forms, *_ORDER_READERS)
    return [rule for reader in readers for rule in reader(clause)]


def _demand(rule: Rule, clause: Clause, standing: bool) -> Demand:
    return Demand(
        rule,
        clause.source,
        standing,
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
