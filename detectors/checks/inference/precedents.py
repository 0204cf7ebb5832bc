"""What worked examples imply when no sentence says it."""

import re
from collections.abc import Iterator

from detectors.checks.catalog.counts import COUNTS
from detectors.checks.catalog.json import Json, JsonKeys, parse
from detectors.checks.rule import Rule
from detectors.conversation import Prompt

_OPEN_LABEL = re.compile(r"\n([^\n:：]{1,20}[:：])\s{0,9}$")
_WORKED = re.compile(r"(?:->|=>|→|Output:|Assistant:|A:|输出：) ?(\{.*)")
_LONGEST_LABEL = 3


def implied_by_examples(prompt: Prompt) -> Iterator[Rule]:
    answers = [turn.text for turn in prompt.turns if turn.role == "assistant" and turn.text]
    if len(answers) < 2 and (label := _OPEN_LABEL.search(prompt.last_user_text[-40:])):
        answers = re.findall(rf"^{re.escape(label[1])} ?(\S.*)", prompt.last_user_text, re.M)
        is_a_set = len(set(answers)) < len(answers) or all(map(str.isupper, answers))
        if len(answers) > 2 and is_a_set and all(len(answer.split()) == 1 for answer in answers):
            yield COUNTS["words"](max=_LONGEST_LABEL)
    answers = answers or [
        a for turn in prompt.turns[:1] if "{" in turn.text for a in _WORKED.findall(turn.text)
    ]
    if len(answers) > 1 and all(answer.startswith("{") for answer in answers):
        shapes = {tuple(value) if isinstance(value := parse(answer), dict) else () for answer in answers}
        if len(shapes) == 1 and (keys := shapes.pop()):
            yield from (Json(), JsonKeys(keys))
