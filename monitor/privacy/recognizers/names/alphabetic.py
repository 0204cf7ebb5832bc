"""Names in alphabetic scripts. Word lists and cues settle most; the slow model is asked about the rest."""

import re
from collections.abc import Iterator
from itertools import compress, pairwise

from monitor.privacy.failure import Deadline
from monitor.privacy.recognizers.names import cues
from monitor.privacy.recognizers.names.context import Mention
from monitor.privacy.recognizers.names.decide import IsName, decide
from monitor.privacy.recognizers.names.english_tagger import EnglishTagger
from monitor.privacy.recognizers.names.lexicon import Look
from monitor.privacy.recognizers.names.mentions import mentions
from monitor.privacy.recognizers.patterns import PiiPattern, any_listed
from monitor.privacy.spans import Kind, PiiSpan

_LIST_GAP = re.compile(r""""?(?:[ ]?,|,?[ ](?:and|or|&|und|et|y))[ ]"?|/|;[ ]""")
_SIGNED_WITH_INITIALS = PiiPattern(
    Kind.NAME,
    rf"\b(?i:{any_listed('sign_offs')})[,.!]?\s{{0,4}}\n-{{0,2}}[ ]?"
    r"(?P<value>[A-Za-z]\.?[A-Za-z]|[A-Z]{3})\.?[ ]?(?:[\r\n]|$)",
)


def find(text: str, tagger: EnglishTagger, deadline: Deadline) -> Iterator[PiiSpan]:
    found = list(mentions(text, tagger.lexicon))
    decisions = list(map(decide, found))
    is_name = [decision is IsName.YES for decision in decisions]
    doubtful = [n for n, decision in enumerate(decisions) if decision not in (IsName.YES, IsName.NO)]
    labels = tagger.labels(text, [(found[n].start, found[n].end) for n in doubtful], deadline)
    for n, label in zip(doubtful, labels, strict=True):
        is_name[n] = decisions[n].accepts(label)
    _spread_along_lists(found, is_name)
    for mention in compress(found, is_name):
        yield PiiSpan(Kind.NAME, mention.start, mention.end)
    if "\n" in text:
        yield from _SIGNED_WITH_INITIALS.find(text)


def _spread_along_lists(found: list[Mention], is_name: list[bool]) -> None:
    """What is listed beside a name is one too, as in `Priya, Ty and Dot` or `PEMBERTON, Lucille`."""
    pairs = [
        (n, n + 1)
        for n, (left, right) in enumerate(pairwise(found))
        if _LIST_GAP.fullmatch(left.text, left.end, right.start)
    ]
    for known, other in [*pairs, *((right, left) for left, right in reversed(pairs))]:
        if is_name[known] and not is_name[other]:
            is_name[other] = _fits_beside(found[known], found[other])


def _fits_beside(name: Mention, other: Mention) -> bool:
    is_known = other.phrase in cues.PUBLIC_FIGURES or other.phrase in cues.SELDOM_PEOPLE
    if is_known or other.is_code or other.is_beside_a_thing or other.takes_an_object:
        return False
    if other.spelling.islower():
        return name.spelling.islower() and (other.words[0].leads_a_name or other.looks == {Look.UNKNOWN})
    if other.spelling.isupper():
        return other.is_listed or len(other.spelling) > 5
    return other.is_listed or not (
        other.looks & {Look.ORDINARY, Look.RARE} or other.phrase in cues.ALSO_THINGS
    )
