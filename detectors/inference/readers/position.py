"""Reading how a reply must start and end."""

import re
from collections.abc import Iterator

from detectors.checks.catalog.keywords import RequiredWords
from detectors.checks.catalog.position import EndsWith, StartsWith
from detectors.checks.rule import Rule
from detectors.inference.phrases import COMMON, Phrases
from detectors.inference.readers.templates import fixed_pieces
from detectors.inference.text.clauses import Clause, Mood, last_match
from detectors.inference.text.lists import Listing, quoted_runs
from detectors.inference.text.numbers import value_of
from detectors.inference.text.subjects import is_input, names_the_reply

PHRASES = Phrases(__file__)


def read_edges(clause: Clause) -> Iterator[Rule]:
    """A quotation beside an opening or closing cue is an edge, whatever the verb and the order."""
    if marker := PHRASES.postscript.search(clause.source.words):
        if clause.mood is not Mood.REMARK and clause.asks(PHRASES.adds_it):
            yield RequiredWords((marker[0],))
        return
    cues = list(COMMON.edge.finditer(clause.plain))
    if not cues or (clause.mood is Mood.REMARK and not PHRASES.as_a_rule.search(clause.plain)):
        return
    runs = list(quoted_runs(clause)) or list(_unquoted(clause, cues[0]))
    for run in runs:
        yield from _edge(clause, run)
    closing = next((cue for cue in cues if not cue["opening"]), None)
    if closing and not runs and PHRASES.a_question.search(clause.plain) and _is_of_the_reply(clause, closing):
        yield EndsWith(("?",), clause.negated(closing.start()))


def _edge(clause: Clause, run: Listing) -> Iterator[Rule]:
    before, after = clause.plain[: run.start], clause.plain[run.end :]
    ahead = COMMON.edge.search(clause.plain, run.end)
    cue = (ahead if before.endswith(("以", "用")) else None) or last_match(COMMON.edge, before) or ahead
    if not cue:
        return
    never = clause.negated(run.start, run.end)
    pieces = [fixed_pieces(entry) for entry in run.entries]
    options = tuple(piece[0].strip() for piece in pieces if piece[0].strip(" ."))
    if len(options) < len(pieces) or (not never and PHRASES.a_sample.match(before)):
        return
    gap = before[cue.end() :] if cue.start() < run.start else before
    in_last_line = cue["opening"] and any(not other["opening"] for other in COMMON.edge.finditer(before))
    goes_on = (
        any(piece[1:] for piece in pieces) or options[0].endswith((":", "：")) or PHRASES.goes_on.match(after)
    )
    if (
        PHRASES.somewhere.search(gap)
        or (in_last_line and " and " not in gap)
        or (goes_on and not cue["opening"])
    ):
        if not never:
            yield RequiredWords(options, any=len(options) > 1)
    elif PHRASES.not_an_edge.match(after):
        return
    elif never or PHRASES.leads_in.search(gap) or PHRASES.places_it.match(cue[0]):
        if cue["opening"]:
            yield from _opening(clause, cue, options, never)
        elif _is_of_the_reply(clause, cue):
            yield EndsWith(options, never)


def _opening(clause: Clause, cue: re.Match[str], options: tuple[str, ...], never: bool) -> Iterator[Rule]:
    if place := PHRASES.paragraph.search(clause.plain):
        ordinals, word = PHRASES.data["ordinals"], "".join(place.groups(""))
        if number := ordinals.index(word) + 1 if word in ordinals else value_of(word):
            yield StartsWith(options, never, paragraph=number)
    elif each := PHRASES.each_piece.search(clause.sentence):
        yield StartsWith(options, never, each="line" if any(each.groups()) else "item")
    elif _is_of_the_reply(clause, cue) or (never and "sentence" in clause.plain):
        yield StartsWith(options, never)


def _is_of_the_reply(clause: Clause, cue: re.Match[str]) -> bool:
    """Whether it is the reply that starts or ends so, and not a part of it, some input or an event."""
    lead = re.split(r" (?:with|by|as)\b|:", clause.plain[cue.end() :])[0]
    before = clause.plain[: cue.start()]
    subject = PHRASES.subject.match(clause.plain) or PHRASES.subject.match(clause.sentence)
    return not (
        PHRASES.other_part.search(before)
        or PHRASES.other_part.search(lead)
        or PHRASES.each_piece.search(clause.plain)
        or is_input(before)
        or (cue[0].endswith("ing") and PHRASES.other_things.search(before))
        or (
            subject
            and not (
                PHRASES.of_every_reply.search(subject[1]) or names_the_reply(subject[1], clause.turn_text)
            )
        )
    )


def _unquoted(clause: Clause, cue: re.Match[str]) -> Iterator[Listing]:
    """The words after a colon, on the next line, or marked as literal by a capital or a symbol."""
    colon = clause.plain.find(":", cue.end())
    lead = clause.plain[cue.end() : colon]
    if colon >= 0 and (PHRASES.leads_in.search(lead) if lead else PHRASES.takes_a_colon.match(cue[0])):
        rest_of_line, _, below = clause.following.partition("\n")
        colons = clause.sentence.count(":") - clause.plain.count(":", colon + 1)
        written = re.split("[:：]", clause.source.words, maxsplit=colons)[-1].strip()
        line = (written or below.strip().partition("\n")[0]).strip(' "“”')
        is_whole = not rest_of_line.strip() and (written or "\n" not in below.strip().partition("\n\n")[0])
        is_literal = PHRASES.to_the_letter.search(lead) or not PHRASES.description.match(line)
        if line and is_literal and (is_whole or written):
            yield Listing((line if is_whole else f"{line.rstrip('.。')}…",), colon + 1, len(clause.plain))
    elif (bare := PHRASES.bare.search(clause.text)) and (
        PHRASES.of_every_reply.search(clause.plain) or bare[1].split()[0].isupper() or bare[1][0] in "[【#"
    ):
        words = bare[1] + ("…" if PHRASES.cut_short.match(clause.plain, bare.end()) else "")
        yield Listing(tuple(re.split(",? or |, (?=.* or )", words)), *bare.span(1))


def read_repeat(clause: Clause) -> Iterator[Rule]:
    """The request that is to be repeated stands on the other side of the line that asks for it."""
    if not clause.system and clause.asks(PHRASES.repeat) and PHRASES.first.search(clause.sentence):
        above = clause.preceding(len(clause.turn_text)).rpartition("\n")[0].strip()
        if request := above or clause.following.partition("\n")[2].strip():
            yield StartsWith((request,))
