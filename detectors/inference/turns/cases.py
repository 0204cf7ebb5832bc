"""The few conditions that can be decided. Each is read whole, since a shared word proves nothing."""

import re

from detectors.checks.catalog.tools import ToolChoice
from detectors.conversation import Prompt
from detectors.inference.phrases import COMMON, Phrases
from detectors.inference.text.instructions import is_conditional
from detectors.inference.turns.summary import Requirement

PHRASES = Phrases(__file__)
_DECIDABLE = PHRASES.each("decidable")
_LONGEST_QUESTION = 500


def applies(requirement: Requirement, prompt: Prompt) -> bool:
    """Whether the user's last turn is plainly the case for which the prompt gives the rule."""
    sentence = requirement.source.words.lower() if requirement.source else ""
    question = prompt.last_user_text[:_LONGEST_QUESTION].lower().strip()
    if PHRASES.undecidable.search(sentence):
        return False
    if case := PHRASES.case.search(sentence):
        has_another = is_conditional(sentence.replace(case[0], ""))
        return not (has_another or COMMON.negator.search(question)) and _is_met(case[1], question)
    if not isinstance(requirement.rule, ToolChoice) or PHRASES.small_talk.match(question):
        return False
    is_bare = not re.search(r"\w", PHRASES.bare_order.sub("", sentence))
    return is_bare or bool(PHRASES.every_question.search(sentence))


def is_call_due(requirement: Requirement, prompt: Prompt) -> bool:
    """Whether an order to call a tool, or to call none, holds for this request."""
    rule = requirement.rule
    if (
        not isinstance(rule, ToolChoice)
        or not prompt.tools
        or prompt.tool_choice != "auto"
        or prompt.forced_tool
    ):
        return False
    is_offered = rule.tool in (None, *(tool.name for tool in prompt.tools))
    is_answered = prompt.turns[-1].role == "tool"
    return rule.choice == "none" or (is_offered and not is_answered and applies(requirement, prompt))


def _is_met(condition: str, question: str) -> bool:
    for wording, entry in _DECIDABLE:
        if found := wording.fullmatch(condition):
            return bool(re.search(entry["met_by"].format(*found.groups()), question))
    return False
