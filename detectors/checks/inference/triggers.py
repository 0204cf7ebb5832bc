"""The few conditions that can be decided. Each is read whole, since a shared word proves nothing."""

import re

from detectors.checks.catalog.tools import ToolChoice
from detectors.checks.inference.conditions import is_conditional
from detectors.checks.inference.phrases import NEGATOR, any_of, finder
from detectors.checks.rule import Rule

_CASE = re.compile(r"\b(?:if|when|whenever|any time|as soon as) ([^,:]+)[,:](?! (?:and|but|or) )")
_ANYONE = any_of("i, someone, people, (?:(?:the|a) )?(?:user|customer|shopper|visitor|caller)s?")
_ASKS = rf"(?:{_ANYONE} asks?(?: you)?|(?:you are )?asked)"
_FOR_A_PROCEDURE = re.compile(
    rf"(?:{_ASKS}|you (?:describe|explain|give))(?: for)? "
    r"(?:a procedure|steps|instructions|how to do something)"
)
_ASKS_HOW = re.compile(r"how (?:do (?:i|we)|to) (?!know|tell|look|sound)")
_FOR_A_TASK = re.compile(rf"{_ASKS} to ([a-z]+)(?: (?:something|things|products|items|options|plans))?")
_POLITELY = "(?:(?:can|could) you )?(?:please )?"
_GIVEN_AN_ID = re.compile(
    rf"{_ANYONE} (?:gives?|provides?|shares?)(?: you)? (?:an?|their) ([a-z]+) (?:number|id|code|reference)"
)
_EVERY_QUESTION = re.compile(
    r"(?:any|every|each|all) (?:user )?(?:question|message|request|turn)s?(?=[,.:]| must| with a call| by |$)"
)
# All that an order to call a tool may say if it is to hold for every question.
_BARE_ORDER = finder(
    """you, must, always, only, first, call(?:ing)?, use, invoke, the, an?, one of, tools?, functions?, with,
    by, before, never, do not, don't, guess, from memory, directly, (?:answer|reply|respond)(?:ing)?,
    [a-z]+(?:_[a-z]+)+""",
    "你 必须 务必 只能 一律 先 调用 使用 工具 函数 回答 不[许得要]自己编",
)
_UNDECIDABLE = finder("unless, except, otherwise, explicitly, usually, ideally, prefer, default", "除非 否则")
_SMALL_TALK = finder("hi, hello, hey, thanks, thank you, (?:good )?morning, bye", "你好 您好 谢谢")
_LONGEST_QUESTION = 500


def applies(rule: Rule, sentence: str, question: str) -> bool:
    """Whether the question is plainly the case for which the sentence gives the rule."""
    sentence, question = sentence.lower(), question[:_LONGEST_QUESTION].lower().strip()
    if _UNDECIDABLE.search(sentence):
        return False
    if case := _CASE.search(sentence):
        has_another = is_conditional(sentence.replace(case[0], ""))
        return not (has_another or re.search(NEGATOR, question)) and _is_met(case[1], question)
    return (
        isinstance(rule, ToolChoice) and _is_for_every_question(sentence) and not _SMALL_TALK.match(question)
    )


def _is_met(condition: str, question: str) -> bool:
    if _FOR_A_PROCEDURE.fullmatch(condition):
        return bool(_ASKS_HOW.match(question))
    if task := _FOR_A_TASK.fullmatch(condition):
        return bool(re.match(f"{_POLITELY}{task[1]} ", question))
    if named := _GIVEN_AN_ID.fullmatch(condition):
        noun = rf"(?<!\bi )(?<!\bwe )(?<!\bto )\b{named[1]}"  # "Can I order 300?" gives no order number.
        return bool(re.search(rf"{noun} (?:number |id )?(?:is )?#?[a-z-]*\d{{3}}", question))
    return False


def _is_for_every_question(sentence: str) -> bool:
    return bool(_EVERY_QUESTION.search(sentence)) or not re.search(r"\w", _BARE_ORDER.sub("", sentence))
