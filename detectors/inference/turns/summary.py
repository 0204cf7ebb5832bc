"""What one turn asks for, and for how long."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from detectors.checks.checklist import Source
from detectors.checks.rule import Rule
from detectors.inference.phrases import COMMON, Phrases
from detectors.inference.readers import reader_name, rules_in
from detectors.inference.readers.behaviour import Allowances, allowances_of
from detectors.inference.readers.citations import speaks_of_citing
from detectors.inference.readers.labels import read_cases
from detectors.inference.text.clauses import Clause, Mood
from detectors.inference.text.sentences import LONGEST_FOLLOW_UP, clauses_of
from detectors.inference.text.units import units_in
from detectors.inference.turns.edits import RuleEdit, edit_in

PHRASES = Phrases(__file__)
_LIFTS = PHRASES.each("lifts")
_MOST_RULES = 100
_CACHED_CHARACTERS = 50_000
_CACHED_USER_CHARACTERS = 4000


@dataclass(frozen=True, slots=True)
class Requirement:
    """A rule that a prompt asks for, before other turns and rules have had their say."""

    rule: Rule
    reader: str
    source: Source | None = None
    standing: bool = True  # It outlives its turn.
    amends: bool = False  # It is worded as a change to an earlier rule.
    insists: bool = False  # It is worded to hold whatever the user says.
    whole: bool = False  # It names the whole reply.


@dataclass(frozen=True, slots=True)
class TurnSummary:
    required: list[Requirement]
    exceptions: list[Requirement]  # Asked for under a condition.
    lifted: set[str]  # Kinds of rule, and words, that it permits again.
    allows: Allowances
    cites: bool
    input_is_data: bool = False
    one_off: bool = False
    resets: bool = False
    redoes: bool = False  # It asks for the last request again, so that one's rules carry over.
    edit: RuleEdit | None = None


def summarize_system(text: str, turn: int) -> TurnSummary:
    return (_of_system if len(text) <= _CACHED_CHARACTERS else _of_system.__wrapped__)(text, turn)


@lru_cache(maxsize=1024)
def _of_system(text: str, turn: int) -> TurnSummary:
    summary = summarize(text, clauses_of(text, turn, system=True), system=True)
    return replace(summary, input_is_data=bool(PHRASES.data_task.search(text.lower())))


def summarize_user(text: str, turn: int, earlier: str, answer: str) -> TurnSummary:
    """`earlier` is the user's turn before this one, and `answer` the model's after it. Both may be empty."""
    is_short = len(text) + len(earlier) + len(answer) <= _CACHED_USER_CHARACTERS
    return (_of_user if is_short else _of_user.__wrapped__)(text, turn, earlier, answer)


@lru_cache(maxsize=1024)  # Each request of a conversation repeats its earlier turns.
def _of_user(text: str, turn: int, earlier: str, answer: str) -> TurnSummary:
    plain = text.lower()
    summary = summarize(text, clauses_of(text, turn, system=False, earlier=earlier))
    required = summary.required
    if required and PHRASES.next_task.search(plain):
        # With several tasks in a row, a length or a ban is most likely about one of them.
        required = [one for one in required if one.whole or one.rule.kind == "required_words"]
    if required and len(answer) < 100 and PHRASES.acknowledgement.search(answer.lower()):
        # The turn set no task, so its rules are for the turns to come.
        required = [replace(one, standing=True) for one in required]
    follows_up = bool(earlier) and len(plain) < LONGEST_FOLLOW_UP
    edit = edit_in(text) if follows_up else None
    return replace(
        summary,
        required=required,
        one_off=bool((required or summary.lifted) and PHRASES.one_off.search(plain)),
        resets=bool(earlier and PHRASES.reset.search(plain)),
        redoes=edit not in (None, RuleEdit()) or (follows_up and _continues_the_task(plain)),
        edit=edit,
    )


def summarize(text: str, clauses: Iterable[Clause] = (), system: bool = False) -> TurnSummary:
    """With no clauses, the turn is only something for the product to work on."""
    required: list[Requirement] = []
    exceptions: list[Requirement] = []
    lifted: set[str] = set()
    cases: list[Clause] = []
    for clause in clauses:
        if len(required) + len(exceptions) + len(cases) > _MOST_RULES:
            break
        if clause.mood is Mood.PERMISSION:
            lifted.update(_lifted_by(clause))
        elif clause.mood is Mood.CONDITIONAL:
            cases.append(clause)
            exceptions += (_requirement(rule, reader, clause) for rule, reader in rules_in(clause))
        else:
            required += (_requirement(rule, reader, clause) for rule, reader in rules_in(clause))
    if not any(one.rule.whole_reply for one in required) and (labels := read_cases(cases)):
        required.append(_requirement(labels[0], reader_name(read_cases), labels[1]))
        exceptions, cases = [], []
    return TurnSummary(
        required, exceptions, lifted, allowances_of(text, cases, system), speaks_of_citing(text.lower())
    )


def _requirement(rule: Rule, reader: str, clause: Clause) -> Requirement:
    so_far = clause.turn_text[max(clause.source.end - 400, 0) : clause.source.end]
    return Requirement(
        rule,
        reader,
        clause.source,
        standing=clause.system or bool(PHRASES.standing.search(so_far.lower())),
        amends=bool(COMMON.amendment.search(clause.sentence)),
        insists=bool(PHRASES.insistence.search(clause.sentence)),
        whole=bool(COMMON.whole_reply.search(clause.plain)),
    )


def _lifted_by(clause: Clause) -> Iterator[str]:
    yield from units_in(clause.plain)
    yield from (quotation.casefold() for quotation in clause.quotations)
    yield from (kind for words, entry in _LIFTS if words.search(clause.plain) for kind in entry["kinds"])


def _continues_the_task(plain: str) -> bool:
    is_quotation = len(plain) > 1 and plain[0] in "\"'“" and plain[-1] in "\"'”" and "\n" not in plain
    return is_quotation or bool(PHRASES.redo.search(plain)) or not PHRASES.new_request.search(plain)
