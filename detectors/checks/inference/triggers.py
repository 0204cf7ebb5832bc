"""The few conditions that can be decided: the user's turn plainly is the case that a rule is for."""

import re

from detectors.checks.inference.phrases import NEGATOR, finder

_TOPIC = re.compile(
    r"(?:ask(?:s|ed)?|wants?|requests?)(?: you)? (?:to|for|about) (?:an? |the |their )?([a-z]{4,6})"
    r"|\bfor (?:every |all |any )?([a-z]{4,6})[a-z]* (?:questions?|requests?|queries)"
    r"|(?:问到?|询问|咨询|查询?|涉及)([\u4e00-\u9fff]{2})"
)
_FOR_PROCEDURES = finder("procedures?, how to, how-to, steps, instructions, walk", "流程 步骤 操作")
_ASKS_HOW = finder("how (?:do|can|should) (?:i|we), how to", "怎么(?!样) 如何")
_IDENTIFIER = re.compile(r"[a-z]-?\d{2}|\d{3}|\d:\d\d|[a-z]\d \d[a-z]")
_UNDECIDABLE = finder("unless, except, otherwise, explicitly, usually, ideally, prefer, default", "除非 否则")
_CONDITION_END = re.compile("[,，:：]")


def is_triggered(sentence: str, question: str) -> bool:
    """Whether the question, in lower case, meets the condition in the sentence."""
    condition = _condition_of(sentence)
    if _UNDECIDABLE.search(sentence.lower()) or re.search(NEGATOR, f"{condition} {question}"):
        return False
    if _FOR_PROCEDURES.search(condition):
        return bool(_ASKS_HOW.search(question))
    return _shares_the_topic(condition, question)


def needs_a_look_up(sentence: str, question: str) -> bool:
    """Whether a tool that the sentence demands is due: the question has its topic, or an id to look up."""
    sentence = sentence.lower()
    if _UNDECIDABLE.search(sentence):
        return False
    return _shares_the_topic(sentence, question) or bool(_IDENTIFIER.search(question))


def _condition_of(sentence: str) -> str:
    plain = sentence.lower()
    start = found.start() if (found := re.search(r"\b(?:if|when|whenever|any time)\b", plain)) else 0
    return _CONDITION_END.split(plain[start:])[0]


def _shares_the_topic(condition: str, question: str) -> bool:
    topic = _TOPIC.search(condition)
    return bool(topic and re.search(f"(?<![a-z]){topic[topic.lastindex or 0]}", question))
