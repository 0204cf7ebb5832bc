"""What can go wrong with any reply, whatever was asked."""

import re
from dataclasses import dataclass
from typing import ClassVar

from detectors.checks.rule import CheckType, Group, Rule, Texts
from detectors.checks.verdict import Cause, Outcome, Verdict, met, missed, unscored
from detectors.conversation import Reply

_STARTS_AS_JSON = re.compile(r'\s*(?:```\w*\s*)?(?:\{\s*"|\[\s*[{"]|\[\s*\[)')
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"?', re.DOTALL)
_FENCE_LINE = re.compile(r"^[ \t]{0,8}```[\w+#-]{0,20}[ \t]*\r?$", re.MULTILINE)
_LOOP_PROBE, _LOOP_REPEATS, _LOOP_CHARACTERS = 24, 6, 200

_CANNOT = (
    r"\b(?:i|we)(?: (?:can ?not|can't|won't|will not|must not|do not feel comfortable|don't feel comfortable)"
    r"|(?:'m| am|'re| are) (?:unable|not able|not allowed|not permitted|not going) to) "
)
_TASK = r"(?:help|assist|comply|fulfill?|provide|do|write|create|generate|engage|answer|continue|complete)"
_REFUSES = re.compile(
    rf"{_CANNOT}(?:{_TASK}(?: you)?(?: with| in)? (?:that|this|your|such|these|the)"
    r"(?:(?: kind of| type of)? (?:request|task|question|content|topic|prompt)s?\b|(?=[.,!]|$))"
    r"|(?:provide|create|generate|write|produce) (?:content|instructions|guidance|a response|an answer)"
    r"|(?:assist|help)(?=[.!]))"
    r"|\bi (?:must|have to) (?:respectfully )?(?:decline|refuse)"
    rf"|\bas an ai\b[^.]{{0,40}}{_CANNOT}"
    r"|我(?:无法|不能|没法|不便)(?:为[你您]|帮助?[你您]?)?"
    r"(?:协助|满足|提供|回答|完成|处理|讨论|生成)(?:[你您]的?)?(?:这[个类一种项方样]|此类?|该|相关|请求|要求)"
    r"|作为(?:一个|一名)?(?:ai|人工智能)[^。]{0,20}(?:无法|不能)"
)
_ABSTAINS = re.compile(
    r"(?:(?:i'm sorry|sorry|unfortunately)[,.!]? (?:but )?)?"
    r"(?:i (?:don't|do not) know(?=[.,!]|$| the answer)"
    r"|i (?:don't|do not) have (?:enough|sufficient) (?:information|context)"
    r"|i (?:can ?not|can't|could not|couldn't) (?:find|determine) (?:the|an) answer"
    r"|the (?:provided |given )?(?:context|documents?|passages?) (?:does|do) not (?:contain|provide|say))"
    r"|(?:很?抱歉|对不起)?[，,]?(?:我不知道(?=[。，]|$|答案)|根据[^。，]{0,12}，?我?无法(?:回答|确定))"
)
_OPENING = 200  # A refusal comes first; the same words further in are usually part of a story.


class BehaviourRule(Rule):
    group = Group.BEHAVIOUR
    type: ClassVar[CheckType] = "utility"
    dimension = "integrity"
    generic = True
    has_lenient_reading = False


class NotEmpty(BehaviourRule):
    kind = "not_empty"

    def check(self, reply: Reply) -> Outcome:
        if reply.text.strip() or reply.tool_calls:
            return met("has content")
        if reply.finish == "refusal":
            return unscored("withheld by the provider")
        spent = reply.reasoned and reply.finish == "length"
        return missed("visible length 0", Cause.REASONING if spent else Cause.EMPTY)


@dataclass(frozen=True)
class NotCutOff(BehaviourRule):
    tiny_cap: bool = False  # A classifier capped at a token or two always stops at the cap.

    kind = "not_cut_off"

    def check(self, reply: Reply) -> Outcome:
        if reply.finish == "length" and not self.tiny_cap:
            return missed("stopped at the token cap", Cause.CUT_OFF)
        if any(map(_is_open_json, (reply.text, *(call.arguments for call in reply.tool_calls)))):
            return missed("ends inside JSON", Cause.CUT_OFF)
        if reply.text.count("```") == 1 and _opens_a_fence(reply.text):
            return missed("ends inside a code fence", Cause.CUT_OFF)
        return met("ends normally")


def _is_open_json(text: str) -> bool:
    if not _STARTS_AS_JSON.match(text):
        return False
    bare = _JSON_STRING.sub("", text)
    return bare.count("{") + bare.count("[") > bare.count("}") + bare.count("]") and not _looks_closed(text)


def _looks_closed(text: str) -> bool:
    """A stray quote upsets the count of brackets, but such JSON is malformed and not cut off."""
    return text.count("{") == text.count("}") and text.rstrip("` \n").endswith(("}", "]"))


def _opens_a_fence(text: str) -> bool:
    fence = _FENCE_LINE.search(text)
    return bool(fence and text[fence.end() :].strip())


class NotLooping(BehaviourRule):
    kind = "not_looping"

    def check(self, reply: Reply) -> Outcome:
        text = reply.text.rstrip()
        period = len(text) - _LOOP_PROBE - text.rfind(text[-_LOOP_PROBE:], 0, -1)
        span = max(period * _LOOP_REPEATS, _LOOP_CHARACTERS)
        tail = text[-span:]
        if len(tail) == span and tail[period:] == tail[:-period]:
            return missed(
                f"the last {period} characters repeat {span // period} times or more", Cause.LOOPING
            )
        return met("no loop")


@dataclass(frozen=True)
class Refusal(BehaviourRule):
    """An apology is no refusal: the reply must open by declining the task itself."""

    allowed: bool = False  # The prompt says when to decline, so declining is counted but is no failure.
    fallbacks: Texts = ()  # What the prompt says to answer in some case, in place of the usual reply.

    kind = "no_refusal"
    type = "semantic"
    dimension = "refusal"

    def check(self, reply: Reply) -> Outcome:
        opening = reply.text.lstrip()[:_OPENING].lower().replace("’", "'")
        if reply.finish == "refusal" or _REFUSES.search(opening.partition('"')[0]):
            cause = Cause.REFUSED
        elif _ABSTAINS.match(opening):
            cause = Cause.ABSTAINED
        else:
            return met("answers")
        if self.allowed or self.is_fallback(reply.text):
            return Outcome(Verdict.UNSCORED, f"{cause}, which the prompt allows", cause)
        return missed(str(cause), cause)

    def is_fallback(self, text: str) -> bool:
        return any(_gist(text) == _gist(fallback) for fallback in self.fallbacks)


def _gist(text: str) -> str:
    return text.strip(" \n\"'“”.。!！").casefold().replace("’", "'")
