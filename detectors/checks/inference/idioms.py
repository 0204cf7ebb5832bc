"""Rewording the many ways to give an amount as the one that the grammar reads: a number, then its unit."""

import re

from detectors.checks.inference.phrases import any_of
from detectors.checks.inference.quantities import NUMBER

_SIZE = r"(?:(?:very|short|brief|concise|plain|tight|quick|compact|lone),? ){0,2}"
_PIECE = "(sentence|paragraph|line|word)"
_UNIT = r"(word|char(?:acter)?|sentence|paragraph|line|bullet|item|step|hashtag|emoji)"
_LIMIT = any_of("max(?:imum)?, min(?:imum)?, limit, cap, ceiling, budget")
_BOUND = any_of(
    "at (?:least|most), no (?:more|fewer|less|longer|shorter) than, "
    "max(?:imum)?(?: of)?, min(?:imum)?(?: of)?",
    "不[得能]?[少低多]于 不[得能]?超过 至[少多] 最[少多]",
)
_AMOUNT = rf"((?:[a-z<>=≤≥]+ ?){{0,3}}?{NUMBER}(?:(?: ?[-~] ?| to | and | or |[到至]){NUMBER})?)"
_NO_UNIT = r"(?= ?(?:[.,;)。]|$)| (?:or (?:more|less|fewer)|at (?:most|least)|max|min|tops|per|includ))"

_IDIOMS = {
    rf"\b(?:an?|one) {_SIZE}{_PIECE} or (two|three)\b": r"1-\2 \1s",
    rf"\ba couple(?: of)? (?={_SIZE}{_PIECE})": "at most 3 ",
    r"\bin the range of\b": "between",
    rf"(?<=between )({NUMBER}) to ": r"\1 and ",
    r"number of (words (?:in|with) all cap[a-z ]{1,14}) (?:should|must) be ([a-z ]{1,16}\d+)": r"\2 \1",
    r"\bhalf a dozen\b": "6",
    r"\b(?:a )?(one|two)[- ]?liners?\b": r"\1 line",
    rf"\b(in|to|within|than|exceed|just|only|is|be) a {_SIZE}(sentence|paragraph)\b(?! (?:or|that|like))": (
        r"\1 one \2"
    ),
    rf"\b({NUMBER}) \(\d+\)": r"\1",
    r"(?<=\d) ?(?:w|wds?)\b(?!/)": " words",
    r"\bsents?\b(?<=\d sent)|(?<=\d )sents\b": "sentences",
    r"\bparas?\b": "paragraphs",
    # The unit comes first: "max_words=50", "word count: under 50", "bullets: 3".
    rf"\b(max|min)(?:imum)?[ _.]{{1,2}}(?:number of )?{_UNIT}s?(?:[ _]count)?(?: is| ?[:=])? ?({NUMBER})": (
        r"\1 \3 \2s"
    ),
    rf"\b{_UNIT}s?[ _]({_LIMIT})(?: [a-z]+){{0,4}}?(?: is| of"
    rf"| ?[:=])? ?({NUMBER})(?![ -]?{_UNIT})": r"\2 \3 \1s",
    rf"\b(?:the )?(?:number of {_UNIT}s|{_UNIT} count)(?: in \w+ \w+)?(?: (?:should"
    rf"|must) be| is| of|:)? {_AMOUNT}{_NO_UNIT}": (r"\3 \1\2s"),
    rf"(?<!\d )\b{_UNIT}(?:s| points)(?: only)?(?: ?[:=,] ?| \(){_AMOUNT}{_NO_UNIT}": r"\2 \1s",
    rf"(字|句|行|段)[子落]?数([^\d,。]{{0,8}}?{NUMBER}(?:[-~到至]{NUMBER})?)(?![个\d]?[字句行段\d])": r"\2\1",
    rf"(关键词|要点|建议|标签)[,:]?({_BOUND}?{NUMBER}(?:[-~到至]{NUMBER})?)[个条]": r"\2个\1",
    # Two bounds share a unit: "at least 3 and at most 5 bullets".
    rf"({_BOUND} ?{NUMBER})(,? ?(?:and |but )?{_BOUND} ?{NUMBER} ?([a-z]+|字))": r"\1 \3\2",
    rf"({NUMBER} ([a-z]+),? (?:and |but )?{_BOUND} {NUMBER}){_NO_UNIT}": r"\1 \2",
}
_HAS_A_UNIT = re.compile(rf"{_UNIT}|sent|para|dozen|\d ?w|[字句行段个条]")
_COMPILED = {re.compile(idiom): meaning for idiom, meaning in _IDIOMS.items()}


def plainly(words: str) -> str:
    if not _HAS_A_UNIT.search(words):
        return words
    for idiom, meaning in _COMPILED.items():
        if idiom.search(words):
            words = idiom.sub(meaning, words)
    return words
