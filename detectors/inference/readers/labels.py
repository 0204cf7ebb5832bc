"""Reading a closed set of answers, and whether the reply is one of them or only holds one."""

import re
from collections.abc import Iterator
from itertools import islice

from detectors.checks.catalog.counts import COUNTS
from detectors.checks.catalog.labels import Label, Marker
from detectors.checks.catalog.values import Pattern
from detectors.checks.rule import Rule
from detectors.inference.phrases import COMMON, Phrases
from detectors.inference.text.clauses import Clause, Mood, affirmed, without_asides
from detectors.inference.text.lists import Listing, list_at, quoted_runs, with_whole_list

PHRASES = Phrases(__file__)
_TERSE_TURN = 200
_MOST_WORDS, _MOST_CHARACTERS = 6, 24  # In a label.


def has_more(text: str) -> bool:
    """Whether the words ask for something beside the answer, such as a reason."""
    return bool(PHRASES.with_more.search(affirmed(text)))


def read_labels(clause: Clause) -> Iterator[Rule]:
    if not PHRASES.may_offer.search(clause.sentence):
        return
    if clause.mood is Mood.REMARK and not PHRASES.states_the_set.match(clause.plain):
        return
    if clause.in_long_turn and not (
        PHRASES.closed_set.search(clause.text) or clause.asks(PHRASES.only_the_label)
    ):
        return
    clause = with_whole_list(clause)
    is_terse = clause.system and len(clause.turn_text) < _TERSE_TURN  # "Sentiment -> POS / NEG / NEU"
    if not (
        is_terse or PHRASES.choosing.search(clause.plain) or PHRASES.one_of_them.search(_and_next(clause))
    ):
        return
    options = next((run.entries for run in _sets(clause) if _is_of_answers(clause, run)), None)
    is_bare_set = is_terse and PHRASES.terse_set.search(clause.text) and not has_more(clause.nearby)
    is_asked = clause.system or clause.quotations or re.search("answer|reply|respond", clause.plain)
    if not options:
        yield from _unlisted(clause)
    elif is_bare_set or _is_alone(clause, options):
        several = bool(PHRASES.several.search(affirmed(clause.nearby)))
        yield Label(options, several, exact=clause.system and bool(PHRASES.exactly.search(clause.sentence)))
    elif is_asked and PHRASES.answers.search(clause.plain):
        yield Marker(options)


def read_cases(cases: list[Clause]) -> tuple[Rule, Clause] | None:
    """Cases that leave none out are a set of labels: "Reply SPAM if it is junk. Otherwise reply HAM"."""
    answers: dict[str, None] = {}
    for clause in cases:
        given = [clause.unquote(after or before) for after, before in PHRASES.given.findall(clause.text)]
        answers |= dict.fromkeys(answer for answer in given if 0 < len(answer.strip()) <= _MOST_CHARACTERS)
        is_for_the_rest = given and PHRASES.otherwise.search(clause.sentence)
        later = clause.sentence.partition(clause.plain)[2] if given else ""
        if len(answers) > 1 and is_for_the_rest and not PHRASES.otherwise.search(later):
            return (Marker if has_more(clause.nearby) else Label)(tuple(answers)), clause
    return None


def _and_next(clause: Clause) -> str:
    return f"{clause.sentence} {clause.following[:100].lower()}"


def _sets(clause: Clause) -> Iterator[Listing]:
    """Every list in the clause: in quotes, in capitals, or bare after a word that leads to one."""
    for run in quoted_runs(clause):
        yield Listing(list_at(clause, run.start), run.start, run.end)
    if not clause.text.isupper() and (capitals := PHRASES.in_capitals.search(clause.text)):
        yield Listing(tuple(PHRASES.capitals.findall(without_asides(capitals[0]))), *capitals.span())
    for lead in islice(PHRASES.bare_list_follows.finditer(clause.plain), 6):
        start = lead.end() - lead[0].endswith("(")
        entries = list_at(clause, start, longest=4 if ":" in lead[0] else 2)
        is_below = not clause.plain[start:]
        is_a_noun = clause.plain.endswith(("your ", "the "), 0, lead.start()) and COMMON.reply.match(lead[0])
        if is_below or not (is_a_noun or any(PHRASES.not_a_label.search(entry.lower()) for entry in entries)):
            yield Listing(entries, start, len(clause.plain))


def _is_of_answers(clause: Clause, run: Listing) -> bool:
    before, rest = clause.plain[: run.start], clause.plain[run.start :]
    if (
        len(run.entries) < 2
        or any(PHRASES.never_a_label.search(entry.lower()) for entry in run.entries)
        or clause.negated(run.start, len(clause.plain))
        or COMMON.example.search(before)
        or COMMON.topic.search(before[-10:])
        or PHRASES.about_other_things.search(before)
        or ("|" in rest and PHRASES.a_row.search(before) and not PHRASES.offers.search(before))
    ):
        return False
    is_for_answering = " or " in rest or COMMON.answering.search(_and_next(clause))
    if PHRASES.one_of_them.search(_and_next(clause)) or (is_for_answering and "".join(run.entries).isupper()):
        return True
    is_of_wording = PHRASES.of_wording.search(before) and not (
        PHRASES.answers.search(before) or "one" in before
    )
    return not is_of_wording and bool(PHRASES.offers.search(before) or PHRASES.alternatives.search(rest))


def _is_alone(clause: Clause, options: tuple[str, ...]) -> bool:
    if has_more(
        re.sub("|".join(rf"\b{re.escape(option.lower())}\b" for option in options), "", clause.sentence)
    ):
        return False
    if PHRASES.only_the_label.search(clause.nearby) or PHRASES.nothing_else.search(clause.nearby):
        return not PHRASES.goes_on.search(clause.following[:120].lower())
    if COMMON.only.search(clause.sentence) and PHRASES.answers.search(clause.sentence):
        return True
    and_next = _and_next(clause)
    if COMMON.alone.search(and_next) and COMMON.answering.search(and_next):
        return not has_more(and_next)
    asked = COMMON.answering.search(clause.plain) or PHRASES.answering_with_it.search(and_next)
    return clause.system and bool(asked) and not has_more(clause.nearby)


def _unlisted(clause: Clause) -> Iterator[Rule]:
    """ "Only the label", with the labels listed where they cannot be read, still rules out a sentence."""
    if (
        has_more(clause.sentence)
        or not COMMON.answering.search(clause.plain)
        or PHRASES.several.search(clause.nearby)
    ):
        return
    if clause.asks(PHRASES.a_letter):
        yield Pattern(r"^\(?[A-Za-z][.)]?$")
    elif clause.asks(PHRASES.only_the_label) and PHRASES.of_a_classifier.search(clause.plain):
        yield _defined_labels(clause) or COUNTS["words"](max=_MOST_WORDS)


def _defined_labels(clause: Clause) -> Label | None:
    """The turn's one block of lines such as `- billing: about invoices`."""
    blocks = (clause.preceding(2000) + clause.source.words + clause.following[:2000]).split("\n\n")
    defining = [block for block in blocks if len(PHRASES.defined.findall(block)) > 1]
    if len(defining) != 1 or PHRASES.has_a_default.search(clause.nearby):
        return None
    labels = tuple(map("".join, PHRASES.defined.findall(defining[0])))
    is_whole = len(labels) >= len(re.findall("^[-*] ", defining[0], re.M))
    return Label(labels) if is_whole and len(set(labels)) == len(labels) else None
