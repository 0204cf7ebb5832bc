"""Reading limits on what can be counted: "at most 50 words", "three bullets, each one line"."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from detectors.checks.catalog.counts import COUNTS
from detectors.checks.inference import phrases
from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.idioms import plainly
from detectors.checks.inference.phrases import REPLY, any_of, finder
from detectors.checks.inference.quantities import NUMBER, Amount, amounts
from detectors.checks.inference.subjects import names_the_product
from detectors.checks.inference.unit_names import LENGTHS, NAMES, unit_named
from detectors.checks.rule import Rule

_ADJECTIVE = any_of(
    """very, short, brief, concise, complete, full, simple, clear, key, main, plain, distinct,
    different, separate, such, relevant, markdown, total, quick, practical, actionable, specific,
    catchy, tight, friendly, punchy, english, long, good, whole, flowing, spoken, compact, crisp, warm, polite,
    natural, calm, direct, continuous, unbroken, solid, small, concrete, unique, possible, alternative, next,
    rhyming, dense, terse, lowercase, declarative, factual, neutral, top, candidate, creative, practice"""
)
_COUNTED = (
    rf"(?:{_ADJECTIVE},? ){{0,3}}(?:[个条] ?(?:[^,。\d]{{0,14}}?的 ?|核心|关键"
    rf"|主要)?)??(?:{'|'.join(NAMES.values())})"
)

_EACH = re.compile(
    r"(?:(?<![a-z])(?:each|every|per|all) (?:of the )?|每一?[个条]?)"
    r"(?:(?P<item>bullet|item|point|step|tip|要点|项|点|条(?!回|消息)|步)|(?P<line>line|行)"
    r"|(?P<sentence>sentence|句)|(?P<paragraph>paragraph|段))"
    r"|(?:keep|^) ?(?:(?P<items>bullets)|(?P<sentences>sentences)|(?P<paragraphs>paragraphs)) (?!of)"
)
_EACH_REPLY = re.compile(
    rf"(?:each|every|per|all) (?:of your |single )?(?:{REPLY}|turn|time|question|request|user|customer|case)"
    rf"|每一?[次条个轮]的?(?:{REPLY}|消息)|每次"
)
_EVERY = re.compile(rf"{_EACH_REPLY.pattern}|(?:each|every|per) [a-z]+")
_POINTS_AT_MATERIAL = re.compile(
    r"(?:(?<![a-z])(?:the|these|those|this|that|my|our|his|her|their|following|next"
    r"|top|of|has|had|have been|given|from|into one)"
    r"|以下|下面|上面|下列|上述|这|那|前|后|其中|以上内容|原文有?)的? ?$"
)
_MADE_OF = re.compile(rf"(?:(?:{REPLY}|consists?|total|paragraph|list|up|form|length) of|{REPLY} ha[sve]+) $")
_NAMED_PART = finder(
    "titles?, headlines?, subject, taglines?, body, description, summary, "
    "article, post, e-?mail(?! subject), essay",
    "标题 正文 描述 摘要 文章 卖点",
)
_ONE_PART_OF_MANY = finder(
    "(?:start|begin|open|end|finish|close|conclude|lead|follow)(?:s|ed"
    "|ing)? [a-z ]{0,24}(?:with|by), add, append, then, plus, before, after, quote",
    "先 再 然后 最后 添加 附上 加上 并附",
)
_WHOLE_AFTER_TOPIC = re.compile(
    r"(?:(?<![a-z])(?:in|using|with|and (?:is|has)|it (?:is|has)|(?:should|must) be"
    r"|contains?|includes?)|[,(:]) ?(?:a |between )?$"
)
_HAS_AMOUNT = re.compile(rf"{NUMBER}|sentence|paragraph|line|word")
_LISTING = re.compile(
    r"(?:\b(?:list|suggest|recommend|offer|propose|name|brainstorm|give|return|provide|generate)(?: me| us)? "
    r"|推荐|列出|列举|给出|提供|生成|给我?)$"
)
_ANY_THINGS = (
    r"(?<= )(?!(?:second|minute|hour|day|week|month|year|star|time|decimal|token)s)"
    r"(?:[a-z-]+ ){0,2}?[a-z]+[^s\W]s\b|[个种款本部道首家]"
)
_LINE_BREAKS = finder("line ?breaks, new ?lines", "(?<=[要得能许止别])换行")
_HIGHLIGHT = finder("highlight(?:/bold)?, italici[sz]e", "突出显示 斜体化 突出/加粗")
_SECTION = any_of(
    "(?:text |key )?(?:sections?|parts?|words?|phrases?)", "个[^,。]{0,4}(?:部分|段落|重点|特点)"
)


def read_counts(clause: Clause) -> Iterator[Rule]:
    if (one_line := _LINE_BREAKS.search(clause.plain)) and clause.negated(one_line.start()):
        yield COUNTS["lines"](max=1)
    if not _HAS_AMOUNT.search(clause.plain):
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
    found = list(amounts(clause, _COUNTED)) or _other_things(clause)
    for amount in found:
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
    if amount.comparison not in ("bare", "exactly", "about"):
        return not phrases.TOPIC.search(before) or clause.system or bool(_WHOLE_AFTER_TOPIC.search(before))
    if _POINTS_AT_MATERIAL.search(before) and not _MADE_OF.search(before):
        return False
    if re.match(
        r" ?(?:above|below|i (?:wrote|pasted|sent)|(?:that )?(?:mentions?|from my))",
        clause.plain[amount.end :],
    ):
        return False
    return not phrases.TOPIC.search(before) or bool(_WHOLE_AFTER_TOPIC.search(before))


def _count(clause: Clause, amount: Amount) -> Rule | None:
    unit = unit_named(amount.unit)
    if unit == "asterisks":
        return None  # "Six asterisks" names a divider.
    around = _around(clause, amount)
    each = _each(around, clause) if unit in LENGTHS else None
    if not each and _is_about_a_part(clause, around, unit):
        return None
    if not (settled := _settle_bare(clause, amount, unit) if amount.comparison == "bare" else amount):
        return None
    floor, cap = settled.bounds()
    if settled.high == 0:
        floor, cap = None, 0
    if cap == 0 and unit in LENGTHS:
        return None
    if unit == "words" and not amount.unit.isascii() and cap == 1:
        unit, floor, cap = "chinese_characters", None, 6
    if (
        unit == "characters"
        and re.search("story|scene|dialogue|novel|play", clause.plain)
        and amount.high < 20
    ):
        return None
    return COUNTS[unit](cap, floor, each)


def _around(clause: Clause, amount: Amount) -> str:
    """The clause with § for the amount. Words inside the comparison stay: "limit each bullet to §"."""
    number = re.compile(NUMBER).search(clause.plain, amount.start)
    start = (
        number.start() if number and " to " in clause.plain[amount.start : number.start()] else amount.start
    )
    each = re.search(r" (?:each|per [a-z]+)\b", clause.plain[start : amount.end])
    around = f"{clause.plain[:start]}§{each[0] if each else ''}{clause.plain[amount.end :]}"
    return _EVERY.sub(lambda every: "" if _is_the_reply(clause, every[0]) else every[0], around)


def _is_the_reply(clause: Clause, words: str) -> bool:
    return bool(_EACH_REPLY.match(words)) or (clause.system and names_the_product(words, clause.turn_text))


def _each(around: str, clause: Clause) -> Any:
    if each := _EACH.search(around):
        return str(each.lastgroup).removesuffix("s")
    listed = re.search(f"{NAMES['bullets']}|{NAMES['numbered_items']}|{NAMES['entries']}", clause.sentence)
    bare_each = re.search(r"§ (?:long )?(?:each|apiece)\b|\beach (?:one )?(?:[a-z]+ )?§", around)
    return "item" if listed and bare_each else None


def _is_about_a_part(clause: Clause, around: str, unit: str) -> bool:
    before, _, after = around.partition("§")
    if re.match(
        r"[^,]{0,12}?\b(?:each|per|apiece|for (?:each|every))\b(?! separated)", after
    ) and not re.search(r"\bone [a-z]+ only", clause.nearby):
        return True
    if unit not in LENGTHS:
        return bool(
            re.search(r"\b(?:each|every|per)\b|每|各|分别", before)
            or (unit == "entries" and re.search(f"and {NUMBER}", after))
        )
    if phrases.WHOLE_REPLY.search(clause.plain):
        return False
    if _is_the_product(clause, before) or re.search("only supply|which (?:should|must) be", before):
        return False
    sentence = _EACH_REPLY.sub("", clause.sentence)
    lead = sentence[: max(sentence.find(before), 0)] if not before.strip() or not before.isascii() else ""
    parts = phrases.PART.search(before[-45:]) or re.search(
        phrases.QUOTE + r"[ :(]{1,3}$|\b[a-z]+_[a-z]+\b", before
    )
    return bool(
        parts
        or _ONE_PART_OF_MANY.search(before)
        or re.search("每|各|分别|\\beach\\b", lead + before)
        or "followed by" in sentence
        or ", then " in sentence
    )


def _is_the_product(clause: Clause, before: str) -> bool:
    """A title is the whole reply where the prompt speaks of no other part."""
    parts = {part.removesuffix("s") for part in _NAMED_PART.findall(clause.nearby)}
    is_named = _NAMED_PART.search(before) or (clause.system and names_the_product(before, clause.turn_text))
    return (
        len(parts) <= 1 and bool(is_named) and not re.search(r"\beach\b|每|\d+ ?个|include|add|with", before)
    )


def _settle_bare(clause: Clause, amount: Amount, unit: str) -> Amount | None:
    """What a number with no comparison means, which depends on the unit."""
    before, after = clause.plain[: amount.start], clause.plain[amount.end :]
    if (
        not amount.unit.isascii()
        and amount.high == 1
        and not re.search("(?:^|用|以|成|为|只[写有要]?)$", before)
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
        return replace(amount, comparison="about")
    if unit in ("questions", "links", "tables", "digits", "table_rows") and amount.high == 1:
        return None
    if unit == "entries" and (
        amount.high == 1 or before.endswith("with ") or not (before or clause.system or "please" in after)
    ):
        return None
    is_exact = unit in (*LENGTHS, "bullets", "numbered_items", "entries", "items", "hashtags", "table_rows")
    return amount if is_exact or amount.low < amount.high else replace(amount, comparison="at least")
