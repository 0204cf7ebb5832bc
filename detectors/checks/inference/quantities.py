"""The grammar of amounts: a comparison, a number or a range, and a unit."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal

from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.phrases import any_of

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen "
    "fourteen fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {
    **{word: value for value, word in enumerate(_SMALL.split())},
    **{word: 20 + 10 * index for index, word in enumerate(_TENS.split())},
    **{"a": 1, "single": 1, "once": 1, "twice": 2, "thrice": 3},
}
_DIGITS = {**{digit: value for value, digit in enumerate("零一二三四五六七八九")}, "两": 2}
_SCALES = {"十": 10, "百": 100, "千": 1000, "hundred": 100, "thousand": 1000}
_UNDER_100 = (
    rf"(?:{_TENS.replace(' ', '|')})(?:[- ](?:{'|'.join(_SMALL.split()[1:10])}))?|{_SMALL.replace(' ', '|')}"
)
NUMBER = (
    r"(?:(?<![\d.,$#第])(?:\d{1,3},\d{3}|\d{1,6})(?![\d%]|\.\d)"
    rf"|(?<![a-z])(?:(?:a|{_UNDER_100}) (?:hundred|thousand)|{_UNDER_100}|(?:a "
    r"|one )?single|once|twice|thrice)(?![a-z])"
    r"|(?<![第这那每同唯上下哪某零一二两三四五六七八九十百千])[零一二两三四五六七八九十百千]{1,6})"
)

Comparison = Literal["at most", "under", "at least", "over", "exactly", "about", "bare"]
_BEFORE: dict[Comparison, str] = {
    "at most": any_of(
        """at most, (?:no|not) (?:more|longer|greater) than, up to,
        max(?:imum|\\.)?(?: length)?(?: of| is)?, within, <=, ≤,
        (?:limit(?:ed)?|restrict(?:ed)?|cap(?:ped)?|keep|kept|confined?|stick|trim|cut|shorten|hold)[ ]
        (?:[a-z']{1,12} ){0,4}(?:to|at),
        (?:limit|cap|ceiling|budget)(?: of| is)?, fits? in(?:to)?,
        (?:room for|shows?|holds?|fits?) only, (?:room|space) for""",
        "不[得要能可应准许]?(?:超过|多于|超出|大于|高于) [别勿]超过 最多 至多 最长 "
        "上限[为是]? 控制在 限制在 限制为? 限定?在? 放宽到 压缩?到 ≤ <=",
    ),
    "at least": any_of(
        "at least, (?:no|not) (?:less|fewer|shorter) than, min(?:imum|\\.)?(?: length)?(?: of| is)?",
        "不[得要能可应]?(?:少于|低于|小于) 至少 最少 起码 ≥ >=",
    ),
    "under": any_of("under, below, (?:less|fewer|shorter) than(?: a total of)?", "少于 小于 低于 <"),
    "over": any_of(
        "over, above, beyond, past, (?:more|longer|greater) than, exceed(?:s|ing)?",
        "超过 多于 大于 (?<![a-z])>",
    ),
    "exactly": any_of("exactly, precisely, just, only", "恰好 正好 刚好 只 仅"),
    "about": any_of(
        "about, around, roughly, approx(?:imately|\\.)?, aim for, target(?: of)?", "大?约 大概 ~"
    ),
}
_AFTER: dict[Comparison, str] = {
    "at most": any_of(
        "or (?:less|fewer|under|shorter|below), max(?:imum)?, at (?:the )?most, tops, limit, cap, "
        "is the (?:ceiling|limit|maximum|cap|most)",
        "以内 之内 以下 内(?!容)",
    ),
    "at least": any_of("or (?:more|longer|above|over), min(?:imum)?, at least", "及?以上 \\+"),
    "about": any_of("or so", "左右 上下"),
    "exactly": any_of("exactly, only"),
}
_GAP = (
    r"(?:[需要应须只能]{0,2}(?:包含|包括|使用|出现|列出?|给出?|写|用|有|提供|输出|分为|突出显示)?)[: ]{0,2}"
)
_LEADING = re.compile("(?:" + "|".join(f"({words})" for words in _BEFORE.values()) + rf"){_GAP}(?:a |an )?$")
_TRAILING = re.compile(
    r"(?: long| in length| total| per (?:reply|answer|response|message|turn))?[ ,(]{0,2}(?:"
    + "|".join(f"({w})" for w in _AFTER.values())
    + r")(?! ?\d)"
)
_RANGE = rf"(?P<low>{NUMBER})(?:(?: ?[-~] ?| to | or |(?P<and> and )|[到至或]| [到至或] )(?P<high>{NUMBER}))?"
_INFIX = r"(?P<infix>\+| or (?:more|less|fewer))?"
_OPPOSITE: dict[Comparison, Comparison] = {"over": "at most", "under": "at least"}
_TOO_MUCH = re.compile(r"truncat|cut off|cuts|rejected|截断")
_ROUGHLY = 0.4


@dataclass(frozen=True, slots=True)
class Amount:
    low: int
    high: int
    comparison: Comparison
    unit: str  # The words of the unit.
    start: int
    end: int

    def bounds(self) -> tuple[int | None, int | None]:
        """The floor and the cap."""
        return {
            "at most": (self.low if self.low < self.high else None, self.high),
            "under": (None, max(self.high - 1, 0)),
            "at least": (self.low, None),
            "over": (self.low + 1, None),
            "about": (round(self.low * (1 - _ROUGHLY)), round(self.high * (1 + _ROUGHLY) + 0.2)),
        }.get(self.comparison, (self.low, self.high))


def value_of(number: str) -> int:
    if number[0].isdigit():
        return int(number.replace(",", ""))
    if number.endswith("single"):
        return 1
    if not number.isascii():
        return _chinese_value(number)
    total = 0
    for word in re.split("[- ]", number):
        total = total * _SCALES[word] if word in _SCALES else total + _WORDS[word]
    return total


def _chinese_value(number: str) -> int:
    total = digit = 0
    for character in number:
        if character in _SCALES:
            total, digit = total + (digit or 1) * _SCALES[character], 0
        else:
            digit = _DIGITS[character]
    short_for = _SCALES.get(number[-2:-1], 10) // 10  # 一百五 is 150.
    return total + digit * short_for


@cache
def _pattern(unit: str) -> re.Pattern[str]:
    return re.compile(rf"{_RANGE}{_INFIX}[ -]?(?P<unit>{unit})")


def amounts(clause: Clause, unit: str) -> Iterator[Amount]:
    """Each amount of `unit`, a pattern, in the clause. "Do not go over 5" comes out as at most 5."""
    plain = clause.plain
    for found in _pattern(unit).finditer(plain):
        low, high = value_of(found["low"]), value_of(found["high"] or found["low"])
        if len(found["low"]) == 2 and all(digit in _DIGITS for digit in found["low"]):
            low = _DIGITS[found["low"][0]]  # 两三句 is two or three.
        if (
            low > high
            or (plain[: found.start()].endswith("<") and ">" in plain[found.end() :])
            or (found["and"] and "between" not in plain[: found.start()])
        ):
            continue
        start, end = found.span()
        comparison: Comparison = "bare"
        if leading := _LEADING.search(plain, max(start - 60, 0), start):
            comparison, start = list(_BEFORE)[(leading.lastindex or 1) - 1], leading.start()
        trailing = _TRAILING.match(plain, end)
        if found["infix"]:
            comparison = "at least" if found["infix"] in ("+", " or more") else "at most"
        elif trailing and comparison in ("bare", "exactly", "at most"):
            comparison, end = list(_AFTER)[(trailing.lastindex or 1) - 1], trailing.end()
        if _negates_amount(clause, start) or _is_ruled_out(comparison, plain, start):
            if comparison not in _OPPOSITE:
                continue
            comparison = _OPPOSITE[comparison]
        yield Amount(low, high, comparison, found["unit"], start, end)


def _is_ruled_out(comparison: Comparison, plain: str, start: int) -> bool:
    """As in "nothing shorter than 9 words" and "text over 9 words is cut off"."""
    if comparison in _OPPOSITE and plain.endswith(("nothing ", "anything "), 0, start):
        return True
    return comparison == "over" and bool(_TOO_MUCH.search(plain))


def _negates_amount(clause: Clause, start: int) -> bool:
    """In "no emoji and at most 50 words" the negation stops at the "and"."""
    last_break = max(clause.plain.rfind(mark, 0, start) for mark in (",", " and ", "(", " in "))
    return clause.negated(start, len(clause.plain)) and not (
        last_break > 0 and clause.negated(last_break + 1)
    )
