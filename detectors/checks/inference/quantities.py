"""The grammar of amounts: a comparison, a number or a range, and a unit."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Literal

from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.phrases import any_of, finder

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
_SCALES = {"十": 10, "百": 100, "千": 1000, "dozen": 12, "hundred": 100, "thousand": 1000}
_UNDER_100 = (
    rf"(?:{_TENS.replace(' ', '|')})(?:[- ](?:{'|'.join(_SMALL.split()[1:10])}))?|{_SMALL.replace(' ', '|')}"
)
NUMBER = (
    r"(?:(?<![\d.,$#第])(?:\d{1,3},\d{3}|\d{1,6})(?![\d%]|\.\d)"
    rf"|(?<![a-z])(?:(?:a|{_UNDER_100}) (?:dozen|thousand"
    rf"|hundred(?:(?: and)? (?:{_UNDER_100}))?)|{_UNDER_100}"
    r"|(?:a |one )?single|once|twice|thrice)(?![a-z])"
    r"|(?<![第这那每同唯上下哪某零一二两三四五六七八九十百千])[零一二两三四五六七八九十百千]{1,6})"
)

Comparison = Literal["at most", "under", "at least", "over", "exactly", "about", "bare"]
_BEFORE: dict[Comparison, str] = {
    "at most": any_of(
        """at (?:the )?(?:very )?most, (?:no|not) (?:more|longer|greater) than, up ?to, within, inside, <=,
        ≤, max(?:imum|\\.)?(?: length)?(?: of| is)?, (?:upper )?(?:limit|cap|ceiling|budget)(?: of| is)?,
        (?:limit(?:ed)?|restrict(?:ed)?|cap(?:s|ped)?|keep|kept|confined?|stick|trim|cut|shorten|hold
        |held)[ ](?:[a-z']{1,12} ){0,4}(?:to|at), fits? (?:in|into|on), (?:stops?|tops? out) (?:at|after),
        runs? to""",
        "不[得要能可应准许宜]?(?:超过?|多于|超出|大于|高于|长于) [别勿]超过? 最多 至多 最长 顶多 "
        "上限[为是]? (?:控制|限制|保持|限定|压缩?|精简|缩短?|放宽)[在为到至] 限[制定]? ≤ <=",
    ),
    "at least": any_of(
        """at (?:the )?(?:very )?least, (?:no|not) (?:less|fewer|shorter) than, >=, ≥, upwards of,
        (?:min(?:imum|\\.)?|floor)(?: length)?(?: of| is)?""",
        "不[得要能可应]?(?:少于|低于|小于|短于) 至少 最少 起码 下限[为是]? [写凑][满够] ≥ >=",
    ),
    "under": any_of(
        "under, below, short of, (?:less|fewer|shorter) than(?: a total of)?", "少于 小于 低于 不到 不足 <"
    ),
    "over": any_of(
        """over, above, beyond, past, after, (?:more|longer|greater) than, (?:exceed|surpass)(?:e?s|ing)?,
        in excess of""",
        "超过 超出 多于 大于 (?<![a-z])>",
    ),
    "exactly": any_of("exactly, precisely, just, only", "恰好 正好 刚好 只 仅 固定为?"),
    "about": any_of(
        "about, around, roughly, approx(?:imately|\\.)?, aim for, target(?: of)?, close to", "大?约 大概 ~"
    ),
}
_AFTER: dict[Comparison, str] = {
    "at most": any_of(
        """(?:or|and) (?:less|fewer|under|shorter|below), max(?:imum)?,
        at (?:the )?(?:very )?(?:most|outside), tops, (?:hard )?(?:limit|cap|ceiling|budget),
        (?:and )?(?:no|not a [a-z]+) (?:more|longer|further)(?! than|,? (?:and )?no )""",
        "以内 之内 以下 内(?!容) 封顶 为限",
    ),
    "at least": any_of("or (?:more|longer|above|over), min(?:imum)?, at least", "及?以上 起步? 打底 \\+"),
    "about": any_of("or so, give or take", "左右 上下"),
    "exactly": any_of("exactly, only"),
}
_GAP = (
    r"(?:[需要应须只能]{0,2}(?:包含|包括|使用|出现|列出?|给出?|写|用|有|说|带上?"
    r"|加上?|含|提供|输出|推荐|分为|突出显示)?)"
    r"[:= ]{0,3}"
)
_LEADING = re.compile(
    "(?:" + "|".join(f"({words})" for words in _BEFORE.values()) + rf"){_GAP}(?:an? |the |about )?$"
)
_TRAILING = re.compile(
    r"(?: long| in length| (?:in )?total| each| (?:per|a) [a-z]+)?[ ,(]{0,2}(?:"
    + "|".join(f"({w})" for w in _AFTER.values())
    + r")(?! ?\d)"
)
# Where no comparison stands beside the number, one of these anywhere in the clause gives it.
_ELSEWHERE: dict[Comparison, re.Pattern[str]] = {
    "at least": finder("minimum, floor, (?:the|very) least, shortest", "下限"),
    "at most": finder(
        """limits?, limited, caps?, capped, ceiling, max(?:imum)?, budget, allowance, the most, longest,
        upper bound, room, space for, fits?, holds?, accommodates?, allows?, allowed, plenty, enough, wide,
        truncat[a-z]+, cuts?, clip(?:s|ped)?, at a time, you (?:only )?(?:get|have),
        only (?:shows?|displays?|prints?|takes?|reads?), (?:shows?|displays?|prints?|takes?) (?:only|just),
        can (?:only )?(?:show|display|print|take|carry|handle)""",
        "上限 只有 显示 容纳 [放装]得?下 截断 就够 即可 足够",
    ),
}
# What happens to a reply on the wrong side of a limit.
_PENALTY = finder(
    """truncat[a-z]+, cuts?, chop[a-z]*, clip[a-z]*, reject[a-z]*, drop(?:s|ped), discard[a-z]*, lost,
    loses?, split, overflows?, fails?, breaks?, bounce[sd]?, ignored?, unread, hidden, hides, too,
    penali[sz][a-z]+, wasted?, costs?, refuse[sd], flagged, sent back, thin, useless, nobody, tune out,
    hang up, stop reading""",
    "截断 截掉 会被 显示不 [放装]不下 无法 报错 退回 驳回 没人 不合格",
)
# Whoever passes judgement on "replies over 50 words" is complaining, unless the word is one of praise.
_IS_JUDGED = re.compile(
    r" (?:long )?(?:is|are|feels?|looks?|seems?|gets?|go(?:es)?|will|won't"
    r"|do(?:es)?(?:n't| not)|tends?|comes?)\b"
    r"(?! (?:to |be |the )?(?:best|fine|ideal|good|great|better|preferred"
    r"|required|expected|mandatory|work|do))"
)
_ANYTHING = re.compile(r"\b(?:no|any)(?:thing|one) (?:[a-z]+ ){0,3}$")
_ENDS_NEGATION = re.compile(r"[,(]| and |: |(?<!hand)(?<!take)(?<!send)(?<!turn) in ")
_RANGE = rf"(?P<low>{NUMBER})(?:(?: ?[-~] ?|[ -]to[ -]| or |(?P<and> and )| ?[到至或] ?)(?P<high>{NUMBER}))?"
_INFIX = r"(?P<infix>\+| or (?:more|less|fewer))?"
_OPPOSITE: dict[Comparison, Comparison] = {"over": "at most", "under": "at least"}
_ROUGHLY = 0.4
_MOST_IN_A_CLAUSE = 6  # More than this is data.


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
    for word in re.split(" and |[- ]", number):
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
    return re.compile(rf"{_RANGE}{_INFIX}(?:[ -]|(?<=single), )?(?P<unit>{unit})")


def amounts(clause: Clause, unit: str) -> Iterator[Amount]:
    """Each amount of `unit`, a pattern, in the clause. "Do not go over 5" comes out as at most 5."""
    plain = clause.plain
    for found in islice(_pattern(unit).finditer(plain), _MOST_IN_A_CLAUSE):
        low, high = value_of(found["low"]), value_of(found["high"] or found["low"])
        if len(found["low"]) == 2 and all(digit in _DIGITS for digit in found["low"]):
            low = _DIGITS[found["low"][0]]  # 两三句 is two or three.
        if (
            low > high
            or (plain[: found.start()].endswith("<") and ">" in plain[found.end() :])
            or (found["and"] and "between" not in plain[: found.start()])
        ):
            continue
        comparison, start, end = _comparison(plain, found)
        is_negated = _negates_amount(clause, start)
        if comparison in _OPPOSITE and (is_negated or _is_penalised(clause, comparison, start, end)):
            comparison = _OPPOSITE[comparison]
        elif is_negated and not (comparison == "at most" and start < found.start()):
            continue
        yield Amount(low, high, comparison, found["unit"], start, end)


def _comparison(plain: str, found: re.Match[str]) -> tuple[Comparison, int, int]:
    """How the amount is bounded, and its span with the words beside it that say so."""
    start, end = found.span()
    comparison: Comparison = "bare"
    if leading := _LEADING.search(plain, max(start - 60, 0), start):
        comparison, start = list(_BEFORE)[(leading.lastindex or 1) - 1], leading.start()
    if found["infix"]:
        return "at least" if found["infix"] in ("+", " or more") else "at most", start, end
    if comparison in ("bare", "exactly", "at most", "about") and (trailing := _TRAILING.match(plain, end)):
        return list(_AFTER)[(trailing.lastindex or 1) - 1], start, trailing.end()
    if comparison == "bare" or (leading and leading[0].startswith(("only", "just", "只", "仅"))):
        comparison = next((kind for kind, cue in _ELSEWHERE.items() if cue.search(plain)), comparison)
    return comparison, start, end


def _is_penalised(clause: Clause, comparison: Comparison, start: int, end: int) -> bool:
    """As in "nothing shorter than 9 words" and "text over 9 words is cut off"."""
    if _ANYTHING.search(clause.plain, max(start - 40, 0), start):
        return True
    is_asked_for = re.search(
        r"(?:\b(?:keep|stay|be|in|it|them|use|write)|^answer|^reply) $", clause.plain[:start]
    )
    # Beside "keep it under 9 words", a penalty is the reason for the cap.
    context = clause.sentence if comparison == "over" else clause.plain[start:].partition(" or ")[0]
    return not is_asked_for and bool(_PENALTY.search(context) or _IS_JUDGED.match(clause.plain, end))


def _negates_amount(clause: Clause, start: int) -> bool:
    """In "no emoji and at most 50 words" the negation stops at the "and"."""
    last_break = max((mark.start() for mark in _ENDS_NEGATION.finditer(clause.plain, 0, start)), default=0)
    return clause.negated(start, len(clause.plain)) and not (
        last_break > 0 and clause.negated(last_break + 1, len(clause.plain))
    )
