"""What worked examples and earlier answers imply when no sentence says it."""

import re
from collections.abc import Iterator

from detectors.checks.catalog.counts import COUNTS
from detectors.checks.catalog.labels import Label
from detectors.checks.rule import Rule
from detectors.conversation import Prompt
from detectors.inference.phrases import Phrases
from detectors.inference.readers import json

PHRASES = Phrases(__file__)
_OPEN_LABEL = re.compile(r"\n([^\n:：]{1,20}[:：])\s{0,9}$")
_LONGEST_LABEL = 3
_LONGEST_LESSON = 2000  # Characters. A longer prompt's arrows and labels may be anything.


def read_examples(prompt: Prompt) -> Iterator[Rule]:
    lesson = prompt.turns[0].text if prompt.turns and len(prompt.turns[0].text) < _LONGEST_LESSON else ""
    answers = _answers(prompt, lesson)
    if len(answers) < 2:
        return
    if all(answer.startswith("{") for answer in answers):
        yield from json.shared_by(answers)
    elif all(re.fullmatch(r"[A-Za-z_-]{1,24}", answer) for answer in answers):
        if PHRASES.closed.search(lesson):
            yield Label(tuple(dict.fromkeys(answers)))
        elif len(answers) > 2 and (len(set(answers)) < len(answers) or all(map(str.isupper, answers))):
            yield COUNTS["words"](max=_LONGEST_LABEL)


def _answers(prompt: Prompt, lesson: str) -> list[str]:
    """Earlier answers, those above the last turn's open label, or the first turn's examples."""
    answers = [turn.text.strip() for turn in prompt.turns if turn.role == "assistant" and turn.text.strip()]
    if len(answers) < 2 and (label := _OPEN_LABEL.search(prompt.last_user_text[-40:])):
        return re.findall(rf"^{re.escape(label[1])} ?(\S.*)", prompt.last_user_text, re.M)
    if not answers and ("{" in lesson or PHRASES.are_examples.search(lesson)):
        return PHRASES.worked.findall(lesson)
    return answers
