"""The few conditions that can be decided: the user's turn plainly is the case that a rule is for."""

import re

from detectors.checks.catalog.tools import ToolChoice
from detectors.checks.inference.phrases import NEGATOR, finder
from detectors.checks.rule import Rule

_TOPIC = re.compile(
    r"(?:ask(?:s|ed)?|wants?|requests?)(?: you)? (?:to|for|about) (?:an? |the |their )?([a-z]{4,6})"
    r"|\bfor (?:every |all |any )?([a-z]{4,6})[a-z]* (?:questions?|requests?|queries)"
    r"|(?:问到?|询问|咨询|查询?|涉及)([\u4e00-\u9fff]{2})"
)
_FOR_PROCEDURES = finder("procedures?, how to, how-to, steps, instructions, walk", "流程 步骤 操作")
_ASKS_HOW = finder("how (?:do|can|should) (?:i|we), how to", "怎么(?!样) 如何")
_IDENTIFIER = re.compile(r"[a-z]-?\d{2}|\d{3}|\d:\d\d|[a-z]\d \d[a-z]")
_UNDECIDABLE = finder("unless, except, otherwise, explicitly, usually, ideally, prefer, default", "除非 否则")
_EVERY_QUESTION = re.compile(
    r"(?:any|every|each|all) (?:user )?(?:question|message|request|turn)s?\b(?! about| on)"
)
_NAMES_A_CASE = finder(
    "for, if, when(?:ever)?, about, once, as soon as, [a-z]+(?=:| ->)", "时 查 问 就 收到 遇到"
)
_SMALL_TALK = finder("hi, hello, hey, thanks, thank you, (?:good )?morning, bye", "你好 您好 谢谢")
_STEM = re.compile(r"(?<![a-z])([a-z]{4,5})|(?=([\u4e00-\u9fff]{2}))")
_COMMON = finder(
    """about, what, when, with, that, this, your, have, from, they, them, their, there, does, before, first,
    any[a-z]+, some[a-z]+, questions?, answer[a-z]*, call[a-z]*, must, never, always, just, only, please,
    tell, know, need""",
    "什么 怎么 可以 一下 用户 不要 必须 回答 问题",
)
_LONGEST_QUESTION = 500


def applies(rule: Rule, sentence: str, question: str) -> bool:
    """Whether the question is the case for which the sentence gives the rule."""
    sentence, question = sentence.lower(), question[:_LONGEST_QUESTION].lower()
    if _UNDECIDABLE.search(sentence):
        return False
    if isinstance(rule, ToolChoice) and rule.choice == "required":
        return _needs_the_tool(sentence, question)
    condition = _condition_of(sentence)
    if _FOR_PROCEDURES.search(condition):
        is_met = bool(_ASKS_HOW.search(question))
    else:
        topic = _TOPIC.search(condition)
        is_met = bool(topic and re.search(f"(?<![a-z]){topic[topic.lastindex or 0]}", question))
    return is_met and not re.search(NEGATOR, f"{condition} {question}")


def _needs_the_tool(sentence: str, question: str) -> bool:
    """The rule is for every question, or this one shares a word with it, or holds an id to look up."""
    if _EVERY_QUESTION.search(sentence) or not _NAMES_A_CASE.search(sentence):
        return not _SMALL_TALK.match(question)
    return bool(_stems(sentence) & _stems(question) or _IDENTIFIER.search(question))


def _stems(text: str) -> set[str]:
    return {stem or pair for stem, pair in _STEM.findall(_COMMON.sub(" ", text))}


def _condition_of(sentence: str) -> str:
    start = found.start() if (found := re.search(r"\b(?:if|when|whenever|any time)\b", sentence)) else 0
    return re.split("[,，:：]", sentence[start:])[0]
