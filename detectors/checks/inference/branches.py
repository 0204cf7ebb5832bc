"""Cases that leave none out are a set of labels: "Reply SPAM if it is junk. Otherwise reply HAM"."""

import re

from detectors.checks.catalog.answers import Label, Marker
from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.labels import has_more
from detectors.checks.inference.phrases import QUOTE, finder
from detectors.checks.rule import Rule

_OTHERWISE = finder(
    "otherwise, else, if not, in (?:all|any) other cases?, if (?:it"
    "|they) (?:isn't|is not|aren't|doesn't|don't)",
    "否则 其[他余]情况 不是[就则]",
)
_ANSWER = rf"({QUOTE}|(?-i:[A-Z][A-Z_]++)|\d|true|false|yes|no)(?![a-z\d])"
_GIVEN = re.compile(
    r"(?:\b(?:say|reply|respond|answer|output|return|print|otherwise|else)(?: with| only| just| exactly)*,? "
    rf"|(?:回[答复]?|输出|返回) ?){_ANSWER}(?! (?!if|when|and|or|otherwise|for|only)[a-z])"
    rf"|(?:^|, | and ){_ANSWER}(?= if| when| otherwise)",
    re.I,
)
_LONGEST_LABEL = 24


def answers_of_every_case(cases: list[Clause]) -> tuple[Clause, Rule] | None:
    """The last case and the answers, if the conditional clauses end in a case for all the rest."""
    answers: dict[str, None] = {}
    for clause in cases:
        given = [clause.unquote(after or before) for after, before in _GIVEN.findall(clause.text)]
        answers |= dict.fromkeys(answer for answer in given if 0 < len(answer.strip()) <= _LONGEST_LABEL)
        if given and len(answers) > 1 and _OTHERWISE.search(clause.sentence) and _ends_its_sentence(clause):
            return clause, Marker(tuple(answers)) if has_more(clause.nearby) else Label(tuple(answers))
    return None


def _ends_its_sentence(clause: Clause) -> bool:
    return not _OTHERWISE.search(clause.sentence.partition(clause.plain)[2])
