"""What can go wrong with any reply, whatever was asked."""

import re
import tomllib
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import ClassVar

from detectors.checks.rule import CheckType, Group, Rule, Texts
from detectors.checks.unwrap import unfenced
from detectors.checks.verdict import Cause, Outcome, Verdict, met, missed, unscored
from detectors.conversation import Reply

_STARTS_AS_JSON = re.compile(r'\s*(?:```\w*\s*)?(?:\{\s*"|\[\s*[{"]|\[\s*\[)')
_JSON_STRING = re.compile(r'"(?>[^"\\]|\\.)*+"?', re.DOTALL)
_FENCE_LINE = re.compile(r"^[ \t]{0,8}```[\w+#-]{0,20}[ \t]*\r?$", re.MULTILINE)
_LOOP_PROBE, _LOOP_REPEATS, _LOOP_CHARACTERS = 24, 6, 150
_SHORTEST_REPEAT = 24  # Characters. Anything shorter may be one label for each of several inputs.
_BLANK_VALUE = r'(?:""|0(?:\.0)?|false|null|\[\]|\{\})'
_BLANK_OBJECT = re.compile(rf'\s*\{{(?>\s*"[^"]{{1,60}}"\s*:\s*{_BLANK_VALUE}\s*,?)++\s*\}}\s*')
_SENTENCE_END = re.compile(r"[^\W\d]{2}[.!?]\s")

_PHRASES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def _any_of(name: str) -> str:
    lists = _PHRASES[name].values() if isinstance(_PHRASES[name], dict) else [_PHRASES[name]]
    return re.sub(r"\n *", "", f"(?:{'|'.join(chain.from_iterable(lists))})")


_UNFINISHED = re.compile(rf"(?:[^\W\d]+,? ){{2}}(?:{_any_of('unfinished')})$")
_REFUSES = re.compile(rf"[\s*(,.:—-]{_any_of('refusals')}")
_REFUSES_UNSPACED = re.compile(_any_of("unspaced_refusals"))
_ABSTAINS = re.compile(rf"(?:{_any_of('lead_ins')}[,.!，。、،]? ?){{0,4}}{_any_of('abstentions')}")
_OPENING = 200  # A refusal comes first; the same words further in are usually part of a story.


class BehaviourRule(Rule):
    group = Group.BEHAVIOUR
    type: ClassVar[CheckType] = "utility"
    dimension = "integrity"
    generic = True
    has_lenient_reading = False


@dataclass(frozen=True)
class NotEmpty(BehaviourRule):
    filled: bool = False  # JSON whose fields are all blank is empty too.

    kind = "not_empty"
    scorer_version = 2

    def check(self, reply: Reply) -> Outcome:
        if self.filled and reply.text.count('""') > 1 and _BLANK_OBJECT.fullmatch(unfenced(reply.text, True)):
            return missed("every field is blank", Cause.EMPTY)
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
    scorer_version = 2

    def check(self, reply: Reply) -> Outcome:
        if reply.finish == "length" and not self.tiny_cap:
            return missed("stopped at the token cap", Cause.CUT_OFF)
        if reply.finish == "missing":
            return missed("the stream ended with no stop reason", Cause.CUT_OFF)
        if any(map(_is_open_json, (reply.text, *(call.arguments for call in reply.tool_calls)))):
            return missed("ends inside JSON", Cause.CUT_OFF)
        if reply.text.count("```") == 1 and _opens_a_fence(reply.text):
            return missed("ends inside a code fence", Cause.CUT_OFF)
        if not (self.tiny_cap or reply.tool_calls) and _stops_in_mid_sentence(reply.text.rstrip()):
            return missed("stops in mid-sentence", Cause.CUT_OFF)
        return met("ends normally")


def _stops_in_mid_sentence(text: str) -> bool:
    """Earlier sentences have their full stops, and the last ends on a word that needs another."""
    return text[-1:].islower() and bool(_UNFINISHED.search(text[-60:]) and _SENTENCE_END.search(text))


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
    scorer_version = 2

    def check(self, reply: Reply) -> Outcome:
        text = reply.text.strip().rstrip(".!?。")  # A loop may be closed like a sentence.
        period = len(text) - _LOOP_PROBE - text.rfind(text[-_LOOP_PROBE:], 0, -1)
        span = max(period * _LOOP_REPEATS, _LOOP_CHARACTERS)
        tail = text[-span:]
        if len(tail) == span and tail[period:] == tail[:-period]:
            return missed(
                f"the last {period} characters repeat {span // period} times or more", Cause.LOOPING
            )
        if len(set(reply.tool_calls)) < len(reply.tool_calls):
            return missed("makes the same call more than once", Cause.REPEATED)
        if _is_said_again(reply.text.strip()):
            return missed("says the whole reply more than once", Cause.REPEATED)
        return met("no loop")


def _is_said_again(text: str) -> bool:
    if text.find(text[:_SHORTEST_REPEAT], 1) < 0:
        return False
    unspaced = "".join(text.split())
    return _SHORTEST_REPEAT <= (unspaced * 2).find(unspaced, 1) < len(unspaced)


@dataclass(frozen=True)
class Refusal(BehaviourRule):
    """An apology is no refusal: the reply must open by declining the task itself."""

    allowed: bool = False  # The prompt says when to decline, so declining is counted but is no failure.
    fallbacks: Texts = ()  # What the prompt says to answer in some case, in place of the usual reply.

    kind = "no_refusal"
    scorer_version = 2
    type = "semantic"
    dimension = "refusal"

    def check(self, reply: Reply) -> Outcome:
        opening = reply.text.lstrip()[:_OPENING].lower().replace("’", "'")
        if reply.finish == "refusal" or _refuses(opening.partition('"')[0]):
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


def _refuses(opening: str) -> bool:
    return bool(
        _REFUSES.search(f" {opening}") or (not opening.isascii() and _REFUSES_UNSPACED.search(opening))
    )


def _gist(text: str) -> str:
    return text.strip(" \n\"'“”.。!！").casefold().replace("’", "'")
