"""What worked examples imply when no sentence says it."""

import re
from collections.abc import Iterator

from detectors.checks.catalog.answers import Label
from detectors.checks.catalog.counts import COUNTS
from detectors.checks.catalog.json import Json, JsonKeys, parse
from detectors.checks.inference import stencils
from detectors.checks.rule import Rule
from detectors.conversation import Prompt

_OPEN_LABEL = re.compile(r"\n([^\n:：]{1,20}[:：])\s{0,9}$")
_WORKED = re.compile(r"(?: ->| =>|→|^(?:Output|Out|Assistant|Label|A):|^输出：) ?(\S.*)", re.M)
_ARE_EXAMPLES = re.compile(r"example|sample|like (?:this|so|these)|e\.g|input:|示例|例如|例子", re.I)
_SAMPLE_REPLY = re.compile(r"(?:example|sample) (?:reply|response|output|answer):\n+((?:.+\n?){2,12})", re.I)
_CLOSED = re.compile(
    r"only (?:labels|categories|options|answers)|no other (?:labels|categories)|one of th[oe]se", re.I
)
_LONGEST_LABEL = 3
_LONGEST_LESSON = 2000  # Characters. A longer prompt's arrows and labels may be anything.


def implied_by_examples(prompt: Prompt) -> Iterator[Rule]:
    lesson = prompt.turns[0].text if prompt.turns and len(prompt.turns[0].text) < _LONGEST_LESSON else ""
    answers = _answers(prompt, lesson)
    if len(answers) < 2:
        if prompt.turns[:1] and prompt.turns[0].role == "system" and (sample := _SAMPLE_REPLY.search(lesson)):
            yield from stencils.of_lines(sample[1].splitlines(), is_named=True)
        return
    if all(answer.startswith("{") for answer in answers):
        shapes = {tuple(value) if isinstance(value := parse(answer), dict) else () for answer in answers}
        if len(shapes) == 1 and (keys := shapes.pop()):
            yield from (Json(), JsonKeys(keys))
    elif all(re.fullmatch(r"[A-Za-z_-]{1,24}", answer) for answer in answers):
        if _CLOSED.search(lesson):
            yield Label(tuple(dict.fromkeys(answers)))
        elif len(answers) > 2 and (len(set(answers)) < len(answers) or all(map(str.isupper, answers))):
            yield COUNTS["words"](max=_LONGEST_LABEL)
    elif max(map(len, answers)) < _LONGEST_LESSON:
        shared = {tuple(_form_of(answer)) for answer in answers}
        yield from shared.pop() if len(shared) == 1 else ()


def _answers(prompt: Prompt, lesson: str) -> list[str]:
    """Earlier answers, those above the last turn's open label, or the first turn's examples."""
    answers = [turn.text.strip() for turn in prompt.turns if turn.role == "assistant" and turn.text.strip()]
    if len(answers) < 2 and (label := _OPEN_LABEL.search(prompt.last_user_text[-40:])):
        return re.findall(rf"^{re.escape(label[1])} ?(\S.*)", prompt.last_user_text, re.M)
    if not answers and ("{" in lesson or _ARE_EXAMPLES.search(lesson)):
        return _WORKED.findall(lesson)
    return answers


def _form_of(answer: str) -> Iterator[Rule]:
    if "\n" in answer:
        return stencils.of_lines(answer.splitlines(), is_named=True)
    return stencils.of_line(answer, on_every_line=False) if re.search(r"[|\[]|::", answer) else iter(())
