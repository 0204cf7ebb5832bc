"""Reading limits on what can be counted: "at most 50 words", "three bullets, each one line"."""

import re
from collections.abc import Iterator
from dataclasses import replace

from detectors.checks.catalog.counts import COUNTS
from detectors.checks.inference import phrases
from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.extents import extent_of
from detectors.checks.inference.idioms import plainly
from detectors.checks.inference.phrases import REPLY, any_of, finder
from detectors.checks.inference.quantities import NUMBER, Amount, amounts
from detectors.checks.inference.subjects import names_the_reply
from detectors.checks.inference.unit_names import LENGTHS, NAMES, unit_named
from detectors.checks.rule import Rule

_ADJECTIVE = any_of(
    """short, brief, concise, complete, full, simple, clear, key, main, plain, distinct, separate, such,
    markdown, total, quick, tight, english, long, good, whole, spoken, compact, crisp, warm, polite, calm,
    direct, unbroken, solid, small, concrete, unique, next, dense, terse, lowercase, top, candidate,
    practice, gentle, kind,
    (?!only|any|every|by|my)[a-z-]{2,16}(?:ing|ed|ful|ive|al|ous|ic|[ai]ble|[ae]nt|y)"""
)
_COUNTED = (
    rf"(?:{_ADJECTIVE},? ){{0,3}}(?:[个条] ?(?:[^,。\d]{{0,14}}?的 ?|核心|关键"
    rf"|主要)?)??(?:{'|'.join(NAMES.values())})"
)

_POINTS_AT_MATERIAL = re.compile(
    r"(?:(?<![a-z])(?:the|these|those|this|that|my|our|his|her|its|their|following|next"
    r"|top|of|has|had|have been|given|from|into one)"
    r"|以下|下面|上面|下列|上述|这|那|前|后|其中|以上内容|原文有?)的? ?$"
)
_MADE_OF = re.compile(rf"(?:(?:{REPLY}|consists?|total|paragraph|list|up|form|length) of|{REPLY} ha[sve]+) $")
_WHOLE_AFTER_TOPIC = re.compile(
    r"(?:(?<![a-z])(?:in|using|with|and (?:is|has)|it (?:is|has)|(?:should|must) be"
    r"|contains?|includes?)|[,(:]) ?(?:a |between )?$"
)
_HAS_AMOUNT = re.compile(rf"{NUMBER}|sentence|paragraph|line|word")
_ASKS_IN_CHINESE = re.compile("[给列写提荐成出分要想起举用来供含]")
_DESCRIBES = re.compile(r"(?:the|each|an?|our) [a-z' -]{1,30}? (?:is|are|has|have) (?!to |always|exactly)")
_RATIONED = ("questions", "emoji", "exclamations", "links", "characters", "chinese_characters")
_SAMPLE = re.compile(r"(?:for (?:instance|example)|e\.g\.|example|sample|例如|比如|示例)[^:]{0,12}:")
_LISTING = re.compile(
    r"(?:\b(?:list|suggest|recommend|offer|propose|name|brainstorm|give|return"
    r"|provide|generate|bullet)(?: me| us)? "
    r"|推荐|列出|列举|给出|提供|生成|给我?|扩展成|[想起挑选])$"
)
_ANY_THINGS = (
    r"(?<= )(?!(?:second|minute|hour|day|week|month|year|star|time|decimal|token)s)"
    r"(?:[a-z-]+ ){0,2}?[a-z]+[^s\W]s\b|[个种款本部道首家]"
)
_LINE_BREAKS = finder("line ?breaks, new ?lines", "(?<=[要得能许止别])换行")
_HIGHLIGHT = finder(
    "highlight(?:/bold)?, italici[sz]e, bold(?= at least), (?:mark|emphasi[sz]e)(?= at least)",
    "突出显示 斜体化 突出/加粗",
)
_HIGHLIGHTS_SOMETHING = re.compile(r"^(?:please )?highlight (?:some|the) [a-z ]{1,40} with \*(?!\*)")
_SECTION = any_of(
    "(?:text |key )?(?:sections?|parts?|words?|phrases?|of|names|keywords|terms|points)",
    "个[^,。]{0,4}(?:部分|段落|重点|特点)",
)


def read_counts(clause: Clause) -> Iterator[Rule]:
    if (one_line := _LINE_BREAKS.search(clause.plain)) and clause.negated(one_line.start()):
        yield COUNTS["lines"](max=1)
    if _HIGHLIGHTS_SOMETHING.search(clause.plain) and not clause.negated(len(clause.plain)):
        yield COUNTS["highlights"](min=1)
    if not _HAS_AMOUNT.search(clause.plain) or _SAMPLE.match(clause.sentence):
        return
    if (reworded := plainly(clause.plain)) != clause.plain:
        clause = replace(clause, plain=reworded, sentence=clause.sentence.replace(clause.plain, reworded))
    if _HIGHLIGHT.search(clause.plain) and (
        "*" in clause.source.words or "markdown" in clause.sentence or "italic" in clause.plain
    ):
        for amount in amounts(clause, _SECTION):
            yield COUNTS["highlights"](min=amount.low)
        return
    if re.search(NAMES["capital_words"], clause.plain):
        for amount in amounts(clause, "times?|次"):
            floor, cap = amount.bounds()
            yield COUNTS["capital_words"](cap, floor)
    found = list(amounts(clause, _COUNTED))
    others = (other for other in _other_things(clause) if all(other.start != a.start for a in found))
    for amount in (*found, *others):
        if _is_about_the_reply(clause, amount) and (rule := _count(clause, amount)):
            yield rule


def _other_things(clause: Clause) -> list[Amount]:
    """Whatever is listed or suggested by number is an entry: "recommend exactly three wines"."""
    return [
        replace(amount, unit="items")
        for amount in amounts(clause, _ANY_THINGS)
        if _LISTING.search(clause.plain, 0, amount.start) and not re.search(REPLY, amount.unit)
    ]


def _is_about_the_reply(clause: Clause, amount: Amount) -> bool:
    before = clause.plain[: amount.start]
    if (
        re.search(f"{phrases.QUOTE}(?:中的|等)?$|[午晚早上天]$|点[到至]$", before)
        and not amount.unit.isascii()
    ):
        return False  # “牛肉”二字 names the word before it; 下午3点 is a time.
    if amount.comparison not in ("bare", "about") and not _says_only(clause, amount):
        return not phrases.TOPIC.search(before) or clause.system or bool(_WHOLE_AFTER_TOPIC.search(before))
    if amount.comparison == "bare" and unit_named(amount.unit) in LENGTHS and _only_describes(clause):
        return False
    if _POINTS_AT_MATERIAL.search(before) and not _MADE_OF.search(before):
        return False
    if re.match(
        r" ?(?:above|below|i (?:wrote|pasted|sent)|(?:that )?(?:mentions?|from my))",
        clause.plain[amount.end :],
    ):
        return False
    return not phrases.TOPIC.search(before) or bool(_WHOLE_AFTER_TOPIC.search(before))


def _only_describes(clause: Clause) -> bool:
    """With no bound and no duty, "each segment is 160 characters" is a fact, unless it is about the reply."""
    described = _DESCRIBES.match(clause.plain)
    return bool(described and not names_the_reply(described[0], clause.turn_text))


def _says_only(clause: Clause, amount: Amount) -> bool:
    return amount.comparison == "exactly" and "exactly" not in clause.plain[amount.start : amount.end]


def _count(clause: Clause, amount: Amount) -> Rule | None:
    unit = unit_named(amount.unit)
    if unit == "asterisks" or (amount.unit == "条" and amount.high == 1):
        return None  # "Six asterisks" names a divider, and 一条 is just "a".
    if not (extent := extent_of(clause, amount, unit)):
        return None
    if not (settled := _settle_bare(clause, amount, unit) if amount.comparison == "bare" else amount):
        return None
    floor, cap = settled.bounds()
    if unit in _RATIONED and _says_only(clause, settled):
        floor = None  # "Ask only one question" allows none.
    if settled.high == 0:
        floor, cap = None, 0
    if cap == 0 and unit in LENGTHS:
        return None
    if unit == "words" and not amount.unit.isascii() and cap == 1:
        unit, floor, cap = "chinese_characters", None, 6
    if (
        unit == "characters"
        and re.search(r"\b(?:story|scene|dialogue|novel|play)", clause.sentence)
        and amount.high < 20
    ):
        return None
    return COUNTS[unit](cap, floor, None if extent == "reply" else extent)


def _settle_bare(clause: Clause, amount: Amount, unit: str) -> Amount | None:
    """What a number with no comparison means, which depends on the unit."""
    before, after = clause.plain[: amount.start], clause.plain[amount.end :]
    if (
        not amount.unit.isascii()
        and amount.high == 1
        and not re.search("(?:^|用|以|成|为|只(?:[写有要回说给]|保留|输出)?)$", before)
    ):
        return None  # 一段, 一句 and 一条 are mostly just "a".
    if unit in ("words", "characters", "chinese_characters"):
        if re.match(r" ?(?:for|that|which|meaning|answer is|:)", after) and not re.search(
            "(?:in|with) $", before
        ):
            return None
        if unit == "words" and amount.high > 1 and not amount.unit.isascii():
            return None
        if amount.low < amount.high or amount.high <= 10:
            return amount
        return replace(amount, comparison="at most" if unit == "characters" and clause.system else "about")
    if unit in ("questions", "links", "tables", "digits", "table_rows") and amount.high == 1:
        return None
    if unit == "entries" and (
        amount.high == 1
        or before.endswith("with ")
        or not (before or clause.system or re.search("please|per line", clause.sentence))
    ):
        return None
    if unit == "entries" and not (clause.system or amount.unit.isascii() or _ASKS_IN_CHINESE.search(before)):
        return None
    is_exact = unit in (*LENGTHS, "bullets", "numbered_items", "entries", "items", "hashtags", "table_rows")
    return amount if is_exact or amount.low < amount.high else replace(amount, comparison="at least")
