"""Reading required, forbidden and counted words."""

import re
from collections.abc import Iterator

from detectors.checks.catalog.keywords import ForbiddenWords, RequiredWords, occurrences
from detectors.checks.catalog.values import Pattern, literal
from detectors.checks.rule import Rule
from detectors.inference.phrases import COMMON, Phrases
from detectors.inference.readers.counts import frequencies
from detectors.inference.readers.templates import fixed_pieces
from detectors.inference.text.clauses import Clause, last_match, since_negator
from detectors.inference.text.lists import Listing, list_at, quoted_runs
from detectors.inference.text.subjects import is_input

PHRASES = Phrases(__file__)
_LONGEST_BAN = 12  # Words. A longer quotation is material.


def read_words(clause: Clause) -> Iterator[Rule]:
    if not (clause.quotations or PHRASES.may_name_words.search(clause.text)):
        return
    if counted := list(frequencies(clause)):
        yield from counted
        return
    for run in list(quoted_runs(clause)) or _unquoted(clause):
        words = tuple(word.rstrip(".…") or word for word in run.entries)
        if not PHRASES.keeps_slots.search(clause.plain):
            words = tuple(word for word in words if len(fixed_pieces(word)) == 1)
        if not words or (COMMON.edge.search(clause.plain) and not PHRASES.anywhere.search(clause.plain)):
            continue
        if clause.negated(run.start, run.end) or PHRASES.replaced.search(clause.plain[: run.start]):
            yield from _bans(words, clause) if _is_banned(clause, run) else ()
        elif _is_a_must(clause, run):
            yield RequiredWords(words, any=bool(PHRASES.one_of.search(clause.plain)))


def _is_banned(clause: Clause, run: Listing) -> bool:
    """A negated quotation is forbidden whatever the verb, unless the words around it spare it."""
    before, after = clause.plain[: run.start], clause.plain[run.end :]
    if (gap := since_negator(before)) is None:  # The quotation is the subject.
        if PHRASES.structure.search(before[-12:].rpartition(",")[2] + after) and not COMMON.wording.search(
            before
        ):
            return False
        return bool(
            COMMON.wording.search(clause.sentence)
            or PHRASES.saying.search(after)
            or PHRASES.replaced.search(before)
        )
    if not clause.system and before.endswith(": ") and run.entries[0].endswith(".") and len(run.entries) == 1:
        return False  # The text to work on.
    if clause.in_long_turn and not PHRASES.bans_the_words.search(clause.plain[: run.start]):
        return False
    gap = gap.partition(":")[0]
    if PHRASES.spares.search(gap) or COMMON.topic.search(gap[-12:].replace("talk about", "")):
        return False
    if COMMON.wording.search(before) or (COMMON.reply.search(before) and PHRASES.including.search(gap)):
        return True
    if PHRASES.structure.search(gap) or PHRASES.structure.match(after.lstrip()):
        return False
    is_ordered = PHRASES.orders_a_ban.search(before) and PHRASES.phrase_ends.match(after)
    return bool(is_ordered or PHRASES.saying.search(before))


def _bans(words: tuple[str, ...], clause: Clause) -> Iterator[Rule]:
    """In `write "GitHub", never "Github"` the ban must not catch the wanted spelling."""
    wanted = [other for other in clause.quotations if other.rstrip(".…,，") not in words]
    banned = []
    for word in (word for word in words if len(word.split()) <= _LONGEST_BAN):
        if not any(occurrences(word, other) for other in wanted):
            banned.append(word)
        elif not any(word in other for other in wanted):
            yield Pattern(literal(word), never=True)
    if banned:
        yield ForbiddenWords(tuple(banned))


def _is_a_must(clause: Clause, run: Listing) -> bool:
    """ "Use the word X" is a demand; "say X, not Y" and "define the word X" are not."""
    plain, before, after = clause.plain, clause.plain[: run.start], clause.plain[run.end :]
    if (
        COMMON.example.search(before)
        or COMMON.topic.search(before[-14:])
        or is_input(before)
        or PHRASES.not_required.search(after)
        or after.startswith((", ...", ", …", ", etc"))  # The list is a sample.
        or PHRASES.structure.search(f"{before.partition(':')[0]} {after[:12]}")
    ):
        return False
    if COMMON.every_reply.search(plain) and not PHRASES.says_how.search(before):
        return True
    if COMMON.wording.search(before):
        return bool(PHRASES.including.search(plain) or PHRASES.using.search(before))
    is_subject = len(before.split()) < 5 and not (
        PHRASES.including.search(before) or COMMON.topic.search(after)
    )
    if is_subject and (placed := PHRASES.including.search(after[:40])):
        return not PHRASES.holds_something.match(placed[0])
    verb = last_match(PHRASES.including, plain[: run.end + 24])
    return bool((verb and run.start - 60 < verb.start() < run.start) or PHRASES.addressing.search(before))


def _unquoted(clause: Clause) -> Iterator[Listing]:
    """Words that are plainly meant to the letter, though not in quotes."""
    if address := PHRASES.address.search(clause.text):
        if not (
            clause.system or PHRASES.saying.search(clause.plain) or PHRASES.including.search(clause.plain)
        ):
            return  # A user's order number or address is what they ask about.
        yield Listing(tuple(PHRASES.address.findall(clause.text)), *address.span())
    elif names := PHRASES.names.search(clause.text):
        yield Listing(tuple(re.split(",? n?or |,? and |, |/", names[1])), *names.span(1))
    elif lead := PHRASES.bare_lead.search(clause.plain):
        yield Listing(_bare_words(clause, lead), lead.end(), lead.end())


def _bare_words(clause: Clause, lead: re.Match[str]) -> tuple[str, ...]:
    """As in "the words trust, brand and law", but not "words that rhyme"."""
    start = lead.end()
    if PHRASES.a_count.search(clause.plain[: lead.start()]):
        return ()
    if lead["colon"]:
        is_literal = (
            COMMON.wording.search(lead[0]) or clause.negated(start) or clause.text[start:][:1].isupper()
        )
        return list_at(clause, start, longest=5) if is_literal else ()
    if PHRASES.not_a_word.match(clause.plain, start) or (lead["said"] and not clause.negated(start)):
        return ()
    verb = PHRASES.after_the_words.search(clause.plain, start)
    words = list_at(clause.up_to(verb.start()) if verb else clause, start, longest=2 if lead["said"] else 1)
    return tuple(word for word in (re.sub("^an? ", "", word) for word in words) if " " not in word)
