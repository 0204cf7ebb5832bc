"""From a turn's text to the clauses that instruct the model."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from detectors.checks.checklist import Source
from detectors.inference.phrases import COMMON, Phrases
from detectors.inference.text.clauses import FIRST_QUOTE, Clause
from detectors.inference.text.instructions import instructions, is_conditional
from detectors.inference.text.lists import indent_of
from detectors.inference.text.material import PASTED, QUOTED, hide_material
from detectors.inference.text.pronouns import resolved

PHRASES = Phrases(__file__, quoted=QUOTED)
LONGEST_FOLLOW_UP = 300
_LONGEST_SENTENCE = 700  # Instructions are short; this also bounds the work that one sentence can cause.
_LINE_MARK = re.compile(
    r"[ \t]*+(?:[-*•·+] |#{1,6} |\(?\d{1,2}(?:[.)] |[、）)]|\.(?=[^\d\x00-\x7f]))|</?\w{1,30}>)?[ \t]*+"
)
_LINE = re.compile(rf"(?=.){_LINE_MARK.pattern}(.*)")
_HIDDEN = re.compile(f'"{QUOTED}+"|{PASTED}+')
_ASCII_MARKS = str.maketrans("，：；（）？！’～–－\t\u00a0İ", ",:;()?!'~--  I", "\r")
_EMPHASIS = re.compile(r"(?<![*\w])\*\*(?=[^\s*])|(?<=[^\s*(])\*\*(?![*])")


@dataclass(slots=True)
class _Scope:
    """What the lines so far have set up for the lines to come."""

    material: bool = False
    conditional: bool = False
    banning: bool = False
    indent: int = -1  # Of the list item that set it up; -1 for a heading.


def clauses_of(text: str, turn: int, system: bool, earlier: str = "") -> Iterator[Clause]:
    """`earlier` is the user's turn before this one, to which a pronoun may point."""
    hidden, scope = hide_material(text, system), _Scope()
    earlier = COMMON.quote.sub(" ", earlier[:_LONGEST_SENTENCE])
    previous, previous_quotations = "", tuple[str, ...]()
    rulebook = text if system or _sets_rules(text.lower()) else ""
    last_line = hidden.rstrip().rfind("\n") + 1
    for line in _LINE.finditer(hidden):
        is_last = line.start() == last_line
        scope = _scope_of(line, scope, system, is_last)
        for begin, end in _sentence_spans(hidden, *line.span(1)):
            sentence, quotations = _compact(text, hidden, begin, end)
            plain = sentence.lower()
            if len(plain) > _LONGEST_SENTENCE:
                continue
            if not quotations and "," not in sentence and (previous or earlier):
                sentence = resolved(sentence, previous, earlier)
                quotations = previous_quotations if COMMON.quote.search(sentence) else ()
            previous, previous_quotations = sentence, quotations
            if scope.material and not _interrupts_material(plain, system, is_last):
                continue
            if not system and (cut := _material_starts(plain, hidden[end : end + 4])):
                sentence, plain, scope.material = sentence[:cut], plain[:cut], True
            source = Source(turn, begin, end, text[begin:end])
            if scope.banning and not PHRASES.opens_with_a_ban.match(plain):
                sentence = f"never {sentence}"
            for words, mood in instructions(sentence, rulebook, scope.conditional):
                words = COMMON.duration.sub("", words)
                yield Clause(words, words.lower(), plain, quotations, mood, source, text, system)
            if plain.endswith(":") and is_conditional(plain):
                scope.conditional, scope.indent = True, indent_of(line[0]) if _is_listed(line) else -1


def _sets_rules(plain: str) -> bool:
    """Whether a user's turn does a system prompt's work, so that what it states is meant to be followed."""
    is_statement = len(plain) < LONGEST_FOLLOW_UP and not re.search("[?？\n]", plain)
    return is_statement and bool(PHRASES.remember.search(plain))


def _interrupts_material(plain: str, system: bool, is_last: bool) -> bool:
    return bool(PHRASES.of_replies.match(plain) if system else is_last and COMMON.your_reply.search(plain))


def _is_heading(line: re.Match[str]) -> bool:
    return line[0].lstrip().startswith(("#", "【", "<")) or line[0].rstrip().endswith("**")


def _is_listed(line: re.Match[str]) -> bool:
    return line.start(1) > line.start() and not _is_heading(line)


def _scope_of(line: re.Match[str], scope: _Scope, system: bool, is_last: bool) -> _Scope:
    words, listed = line[1][:90].translate(_ASCII_MARKS).lower().strip("* "), _is_listed(line)
    above = line.string[max(line.start() - 6, 0) : line.start()]
    after_gap = above.endswith("\n\n")
    if len(words) < 60 and (_is_heading(line) or (words.endswith(":") and not listed)):
        about_rules = PHRASES.about_rules.search(words)
        if scope.material and not system and not about_rules:
            return scope
        heads = PHRASES.system_material if system else PHRASES.user_material
        material = (system or _is_heading(line)) and not about_rules and bool(heads.search(words))
        return _Scope(material, is_conditional(words), bool(PHRASES.banning_heading.match(words)))
    if scope.material:
        label = words.partition(":")[0] if ":" in words[:16] else ""
        introduced = above.rstrip().endswith((":", "："))
        resumes = after_gap and not introduced and (is_last or (system and COMMON.directive.match(words)))
        return _Scope() if resumes or PHRASES.about_rules.search(label) else scope
    ends = indent_of(line[0]) <= scope.indent if listed else after_gap
    return _Scope() if ends else scope


def _sentence_spans(hidden: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for stop in (*(found.end() for found in PHRASES.sentence_end.finditer(hidden, start, end)), end):
        sentence = hidden[start:stop]
        if sentence.strip(f" \r{PASTED}"):
            yield start + indent_of(sentence), start + len(sentence.rstrip())
        start = stop


def _compact(text: str, hidden: str, start: int, end: int) -> tuple[str, tuple[str, ...]]:
    """The sentence with each quotation as one character, and those quotations."""
    quotations: list[str] = []

    def replace(found: re.Match[str]) -> str:
        if found[0].startswith(PASTED) or len(quotations) > _LONGEST_SENTENCE:
            return PASTED
        quotations.append(text[start + found.start() + 1 : start + found.end() - 1])
        return chr(FIRST_QUOTE + len(quotations) - 1)

    sentence = _HIDDEN.sub(replace, COMMON.quote.sub(" ", hidden[start:end]))
    return _EMPHASIS.sub("", sentence.translate(_ASCII_MARKS)), tuple(quotations)


def _material_starts(plain: str, ahead: str) -> int | None:
    """Where undelimited material begins, as after "Summarise this email:"."""
    lead = PHRASES.introduces.search(plain) if ":" in plain else None
    if not lead or PHRASES.about_rules.search(plain[max(lead.end() - 22, 0) : lead.end()]):
        return None
    if re.search(r"\brules?\b", plain[: lead.start()]) or PHRASES.asks_about_an_item.match(plain):
        return None
    first = (plain[lead.end() :].strip() or ahead.strip())[:1]
    return None if first in (PASTED, '"') or COMMON.quote.match(first) else lead.end()
