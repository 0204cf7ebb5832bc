"""Where one clause of a sentence ends and the next begins."""

import re
from collections.abc import Iterator

from detectors.checks.catalog.units import HAN
from detectors.checks.inference.phrases import FILLER, NEGATOR, VERB
from detectors.checks.inference.quantities import NUMBER

_NEW_ORDER = (
    rf"(?:{FILLER} )?(?:{VERB} (?![(a-z]*\W*$|is |are )|do not|don't|never|no (?!others)|must"
    r"|should(?! you)|cannot|the (?:word|letter))"
)
_NEW_LIMIT = (
    r"max|min|under|in (?!th(?:at|is) order|e(?:ach|very) )|with |using |plain|all |only |just "
    r"|\d+ [a-z]|one |at (?:most|least)"
)
_CONCESSION = re.compile(r"(?:although|though|even (?:if|when|though)|while|since|because) [^,]{1,200}, ")
_CLAUSE_BREAK = re.compile(
    r"(?<!tl); ?| [-—]+ | // |—"
    r"| [|/] (?=no |max|min|under |never |always |plain |\d+ [a-z]|[a-z]+ only\b|(?:length|tone|language): )"
    r"|,?(?<!thing)(?<!language) but (?:also )?"
    r"|(?P<reason>, (?:and )?(?:so|for that reason|which (?:is why|means)|meaning|therefore|hence|since) "
    r"|, and (?=if |when |since )|,? (?:as long as|so long as|provided(?: that)?) (?=you )"
    r"|,? because | so (?=please|keep|never|don't|do not|no |always)|,(?:所以|因此|因为))"
    rf"|,? (?:and|then|and then) (?={_NEW_ORDER})"
    rf"|, (?!no (?!more .))(?={_NEW_ORDER}|{_NEW_LIMIT})"
    r"|, and (?=we |you |it |nothing |(?:[a-z]+ ){1,3}(?:wants|expects|needs"
    r"|has|requires|insists|asks|likes) )"
    r"|, and (?=(?:our|the|your|every|each) [a-z]+ (?:is|must|should) )"
    # In Chinese a comma ends a clause, unless it stands between the short entries of a list.
    rf"|,(?=[{HAN}])(?:(?=[不别只请必用要每再并])|(?![^,、]{{1,6}}(?:[,、。]|$)(?<![字句内行段点]。)))"
    rf"|(?<=[{HAN}]),(?=[a-z\d])(?![^,、]{{1,12}}(?:[,、。]|$)(?<![字句内行段点]。))"
    rf"|(?<=[{HAN}])(?<![或和]) (?=不|禁|请)|(?<=了),|并且|但是?|而是|且"
)
_OPEN_BOUND = re.compile(rf"(?:than|least|most) {NUMBER}$")  # "At least two and no more than four lines".
_SHARED_NEGATION = re.compile(rf"{NEGATOR}.*, (?:or|nor) {VERB}|neither")


def runs_of_clauses(sentence: str) -> Iterator[tuple[int, list[str]]]:
    """Runs of clauses, each with its offset. A reason and its conclusion share no condition or subject."""
    plain = sentence.lower()
    start = first = concession.end() if (concession := _CONCESSION.match(plain)) else 0
    if start:
        yield 0, [sentence[: start - 2]]
    pieces: list[str] = []
    shared = _SHARED_NEGATION.search(plain)
    for gap in _CLAUSE_BREAK.finditer(plain, start):
        inside_brackets = plain.count("(", 0, gap.start()) > plain.count(")", 0, gap.start())
        awaits_a_unit = gap[0].endswith("and ") and _OPEN_BOUND.search(plain, start, gap.start())
        if inside_brackets or awaits_a_unit or (shared and not gap["reason"]):
            continue
        pieces.append(sentence[start : gap.start()])
        start = gap.end()
        if gap["reason"]:
            yield first, pieces
            first, pieces = start, []
    yield first, [*pieces, sentence[start:]]
