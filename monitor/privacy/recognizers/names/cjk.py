"""Chinese names, by a tagger and the surnames; Korean names, by the words beside them."""

import re
from collections.abc import Iterator
from functools import cache

from monitor.privacy.failure import Deadline
from monitor.privacy.passage import Passage
from monitor.privacy.recognizers.names import japanese
from monitor.privacy.recognizers.names.chinese_tagger import ChineseTagger
from monitor.privacy.recognizers.patterns import HAN_CHARACTER, PiiPattern, any_listed, find_all
from monitor.privacy.scripts import HAN, KANA
from monitor.privacy.spans import Kind, PiiSpan
from monitor.privacy.words import WORDS, word_set

_SURNAMES = "".join(WORDS["chinese_surnames"])
_COMPOUND_SURNAME = any_listed("chinese_compound_surnames")
_SURNAME = f"(?:{_COMPOUND_SURNAME}|[{_SURNAMES}])"
_GRAMMAR = "".join(WORDS["chinese_grammar"])
_GIVEN = f"(?:(?![{_GRAMMAR}])[{HAN}])"
_TITLE = any_listed("chinese_titles")
_LABEL = any_listed("chinese_name_labels")
_ROLE = any_listed("chinese_roles")
_INTRODUCED = re.compile(f"(?:{_ROLE}|{_LABEL})[ :]?(?P<name>{_SURNAME}{_GIVEN}{{1,2}})")
_LABELLED = re.compile(
    f"""{_LABEL}["']?[ :=是为]{{0,3}}["']?(?P<name>{_SURNAME}{_GIVEN}{{1,2}})(?![{HAN}])"""
)
_CLOSING_TITLE = re.compile(f"(?<=.)(?:{_TITLE}|总|公主|王子|国王|将军|伯爵)$")
_NAME = re.compile(f"[{HAN}]+(?:[·・•‧][{HAN}]+)*")
_THING_AFTER = re.compile(any_listed("chinese_things_after"))
# A name is a run of characters that are all possibly part of one, and of which one is likely to be.
_POSSIBLE, _LIKELY = 0.25, 0.45
_WEIGHT_OF_AN_INTRODUCTION = 8

_KANA = re.compile(f"[{KANA}]")
_ONLY_CHINESE = re.compile("[们这请说吗么给谢們這嗎麼]|我[叫是的想要]")  # Chinese may quote Japanese.
_PUBLIC_FIGURES = word_set("public_figures")
_KOREAN_NAME = "[김이박최정강조윤장임한오서신권황안송류전홍고문양손배백허유남심노하곽성차주우구민][가-힣]{2}"
_KOREAN = (
    PiiPattern(
        Kind.NAME,
        rf"(?<![가-힣]){_KOREAN_NAME}(?=[ ]?(?:님|씨|고객님|과장|대리|부장|팀장|선생님))",
        lambda match: match[0] not in ("고객님", "사용자", "이용자", "구매자"),
    ),
    PiiPattern(
        Kind.NAME, rf"(?:이름은|이름:|성명:|저는(?=[ ]...(?:입니다|이?라고)))[ ]?(?P<value>{_KOREAN_NAME})"
    ),
)


_tagger = cache(ChineseTagger)  # Loaded when Chinese is first met.


def find(passage: Passage) -> Iterator[PiiSpan]:
    if (text := passage.text).isascii():
        return
    yield from find_all(_KOREAN, text)
    has_kana = bool(_KANA.search(text))
    if has_kana:
        yield from japanese.find(passage)
    if _ONLY_CHINESE.search(text) if has_kana else HAN_CHARACTER.search(text):
        yield from (PiiSpan(Kind.NAME, *name.span("name")) for name in _LABELLED.finditer(text))
        yield from _tagged(text, passage.deadline)


def _tagged(text: str, deadline: Deadline) -> Iterator[PiiSpan]:
    chances = _tagger().name_chances(text, deadline)
    for name in _INTRODUCED.finditer(text):
        chances[slice(*name.span("name"))] *= _WEIGHT_OF_AN_INTRODUCTION
    for run in re.finditer(b"\1+", (chances > _POSSIBLE).tobytes()):
        for name in _NAME.finditer(text, *run.span()):
            start, end = name.span()
            is_thing = name[0] in _PUBLIC_FIGURES or _THING_AFTER.match(text, end)
            if chances[start:end].max() > _LIKELY and not is_thing:
                yield PiiSpan(Kind.NAME, start, start + len(_CLOSING_TITLE.sub("", name[0])))
