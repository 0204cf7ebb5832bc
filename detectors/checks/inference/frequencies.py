"""Reading how often a word or a letter may appear."""

import re
from collections.abc import Iterator

from detectors.checks.catalog.counts import Frequency
from detectors.checks.inference import phrases
from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.phrases import QUOTE, REPLY
from detectors.checks.inference.quantities import amounts
from detectors.checks.rule import Rule

_COUNTED_TEXT = re.compile(
    rf"(?:(?P<letter>letter|字母)|(?:key)?word|phrase|term) ?(?P<bare>{QUOTE}|(?<= )(?!should|must"
    rf"|that|in |with )[a-z'-]+|(?<=母)[a-z])|(?P<quoted>{QUOTE})"
)
_TIMES = r"times?|次|(?<=once)|(?<=twice)|(?<=thrice)|个(?=" + QUOTE + ")"


def frequencies(clause: Clause) -> Iterator[Rule]:
    targets = list(_COUNTED_TEXT.finditer(clause.plain))
    times = (
        list(amounts(clause, _TIMES))
        if targets and "capital" not in clause.plain and "大写" not in clause.plain
        else []
    )
    for amount in times:
        earlier = [target for target in targets if target.start() < amount.start]
        target = earlier[-1] if earlier else targets[0]
        text = clause.unquote(target["bare"] or target["quoted"]).strip()
        floor, cap = amount.bounds()
        if text and not phrases.PART.search(re.sub(f"(?:each|every) {REPLY}", "", clause.plain)):
            yield Frequency(cap, floor, text=text, inside_words=len(text) == 1)
    letter = next((target for target in targets if target["letter"]), None)
    if (
        letter
        and not times
        and clause.negated(letter.start())
        and len(text := clause.unquote(letter["bare"]).strip()) == 1
        and not phrases.TOPIC.search(clause.plain)
    ):
        yield Frequency(0, text=text, inside_words=True)
