"""Cutting a sentence into clauses, and telling an order from a question, a permission or a remark."""

import re
from collections.abc import Iterator

from detectors.inference.phrases import COMMON, Phrases
from detectors.inference.text import subjects
from detectors.inference.text.clauses import Mood
from detectors.inference.text.numbers import NUMBER
from detectors.inference.text.pronouns import resolved

PHRASES = Phrases(__file__, number=NUMBER)


def instructions(sentence: str, rulebook: str, conditional: bool) -> Iterator[tuple[str, Mood]]:
    """The clauses that may bear on the reply. `rulebook` is the turn's text, if it is there to set rules."""
    plain = sentence.lower()
    if _is_question(plain) or PHRASES.for_the_user.search(plain):
        if rider := PHRASES.rider.search(plain):
            yield sentence[rider.start() : rider.end()], Mood.ORDER
        return
    conditional = conditional or (plain.startswith(("if ", "如果")) and is_conditional(plain))
    for start, pieces in _runs_of_clauses(sentence, plain):
        named = [resolved(piece, sentence[: sentence.find(piece, start)]) for piece in pieces]
        yield from _moods(named, plain, rulebook, conditional)


def is_conditional(plain: str) -> bool:
    condition = PHRASES.condition.search
    return bool(condition(plain) and condition(PHRASES.threat.sub("", PHRASES.always_true.sub("", plain))))


def _is_question(plain: str) -> bool:
    if not PHRASES.dictated.sub("", plain).endswith("?"):
        return False
    if COMMON.chinese.search(plain):
        return not PHRASES.chinese_request.search(plain)
    return bool(PHRASES.question.match(plain)) or not COMMON.directive.match(plain)


def _runs_of_clauses(sentence: str, plain: str) -> Iterator[tuple[int, list[str]]]:
    """Runs of clauses, each with its offset. A reason and its conclusion share no condition or subject."""
    start = first = concession.end() if (concession := PHRASES.concession.match(plain)) else 0
    pieces: list[str] = []
    shared = PHRASES.shared_negation.search(plain)
    for gap in PHRASES.clause_break.finditer(plain, start):
        inside_brackets = plain.count("(", 0, gap.start()) > plain.count(")", 0, gap.start())
        awaits_a_unit = gap[0].endswith("and ") and PHRASES.open_bound.search(plain, start, gap.start())
        if inside_brackets or awaits_a_unit or (shared and not gap["reason"]):
            continue
        pieces.append(sentence[start : gap.start()])
        start = gap.end()
        if gap["reason"]:
            yield first, pieces
            first, pieces = start, []
    yield first, [*pieces, sentence[start:]]


def _moods(pieces: list[str], plain: str, rulebook: str, conditional: bool) -> Iterator[tuple[str, Mood]]:
    directive, described, reporting = bool(PHRASES.adopts.search(plain)), False, False
    for piece in pieces:
        words = piece.lower()
        is_set_apart = rulebook and any(f"{mark} {words}" in plain for mark in (";", ", and", ", but"))
        if reporting and not (is_set_apart or PHRASES.to_the_model.match(words)):
            continue
        reported = PHRASES.reported.search(words)
        reporting = bool(reported and not (rulebook and PHRASES.authority.match(reported[0])))
        if reported and reporting:
            piece, words = piece[: reported.start()], words[: reported.start()]
        # A condition governs what follows it in the sentence, and its own clause.
        conditional = conditional or is_conditional(PHRASES.dictated.sub("", words))
        if f"but {words}" in plain and not plain.startswith(("if", "when", "unless", "for")):
            conditional = is_conditional(words)  # "Reason first if that helps, but always..."
        # "Passwords must be long and contain no commas": the second verb has the first one's subject.
        directive = directive or (not described and _is_directive(words, rulebook))
        described = not directive and f"{words} and " in plain and bool(PHRASES.finite_verb.search(words))
        if not conditional and PHRASES.permission.search(words) and not PHRASES.restricts.search(words):
            yield piece, Mood.PERMISSION
        elif conditional or (directive and _is_hedged(words, plain)):
            yield piece, Mood.CONDITIONAL
        elif directive or rulebook:
            yield piece, Mood.ORDER if directive else Mood.REMARK


def _is_hedged(words: str, plain: str) -> bool:
    from_here = plain[max(plain.find(words), 0) :].partition(";")[0]
    return bool(PHRASES.hedge.search(words) or PHRASES.exception.search(from_here))


def _is_directive(words: str, rulebook: str) -> bool:
    """Whether the clause tells the model what to do, or only tells it something."""
    if COMMON.chinese.search(words):
        return not (PHRASES.chinese_input if rulebook else PHRASES.chinese_narration).search(words)
    if rulebook:
        if subjects.binds_the_reply(words, rulebook):
            return True
        if words.startswith("you ") and subjects.is_about_the_input(words):
            return False
    elif PHRASES.wish.search(words) or PHRASES.imperative.match(words):
        return True
    if COMMON.your_reply.search(words) or (words.startswith("you ") and PHRASES.up_to.search(words)):
        return True
    if PHRASES.about_the_user.match(words):
        return False
    is_order = any(COMMON.directive.match(part.strip()) for part in re.split(r": |^\w+ says ", words)[:2])
    return is_order or _is_terse_rule(words, rulebook)


def _is_terse_rule(words: str, rulebook: str) -> bool:
    """A terse rule has no verb: "Max 50 words", "Format: JSON"."""
    head = words.partition(":")[0]
    if len(head.split()) > 9 or PHRASES.finite_verb.search(head):
        return False
    if rulebook:
        return not subjects.is_about_something_else(head)
    return bool(PHRASES.terse_rule.search(words)) and not (head == words and words.startswith("the "))
