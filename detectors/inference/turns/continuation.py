"""What is left for the model to write, where the prompt begins the reply or a stop sequence ends it."""

from detectors.checks.catalog.position import EndsWith
from detectors.checks.catalog.templates import Sections, Tags
from detectors.checks.rule import Rule
from detectors.conversation import Prompt
from detectors.inference.text.scope import is_transcript
from detectors.inference.turns.summary import Requirement

_LAST_LINES = 3


def left_to_the_model(required: list[Requirement], prompt: Prompt) -> list[Requirement]:
    if not required or (prompt.turns[-1].role == "assistant" and prompt.turns[-1].text):
        return []
    if any(
        is_transcript(prompt.turns[at].text) for at in {one.source.turn for one in required if one.source}
    ):
        return [one for one in required if one.rule.kind in ("language", "tool_choice")]
    templates = {one.rule for one in required if isinstance(one.rule, Sections) and len(one.rule.names) > 1}
    alternatives = templates if len(templates) > 1 else set()
    return [
        one
        for one in required
        if not (isinstance(one.rule, Sections) and (one.rule in alternatives or _is_begun(one.rule, prompt)))
        and not any(piece in stop for stop in prompt.stop for piece in _fixed_text(one.rule))
    ]


def _is_begun(sections: Sections, prompt: Prompt) -> bool:
    """The prompt shows `Question:` and `Answer:`, and then writes one of them itself."""
    endings = (turn.text[-2000:].split("\n") for turn in prompt.turns[-2:] if turn.role != "assistant")
    lines = [line for ending in endings for line in [*filter(None, map(str.strip, ending))][-_LAST_LINES:]]
    return any(
        line.startswith(name)
        and (line == name or len(sections.names) > 1)
        and prompt.text.count(f"\n{name}") > 1
        for line in lines
        for name in sections.names
    )


def _fixed_text(rule: Rule) -> tuple[str, ...]:
    if isinstance(rule, Tags):
        return tuple(f"</{name}" for name in rule.names)
    return rule.names if isinstance(rule, Sections) else rule.options if isinstance(rule, EndsWith) else ()
