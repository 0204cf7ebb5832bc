"""What an amount applies to: the whole reply, each of its pieces, or some part that cannot be found."""

import re
from typing import Literal

from detectors.checks.inference import phrases
from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.phrases import QUOTE, REPLY, finder
from detectors.checks.inference.quantities import NUMBER, Amount
from detectors.checks.inference.subjects import names_the_product
from detectors.checks.inference.unit_names import LENGTHS, NAMES

Extent = Literal["reply", "item", "line", "sentence", "paragraph"]

_EACH = r"(?:(?<![a-z])(?:each|every|per|all) (?:of the )?|每一?[个条]?)"
_PIECES: dict[Extent, re.Pattern[str]] = {
    "item": re.compile(
        rf"{_EACH}(?:bullet|item|point|step|tip|要点|项|点|条(?!回|消息)|步)|(?:keep|^) ?bullets (?!of)"
    ),
    "line": re.compile(rf"{_EACH}(?:line|行)"),
    "sentence": re.compile(rf"{_EACH}(?:sentence|句)|(?:keep|^) ?sentences (?!of)"),
    "paragraph": re.compile(rf"{_EACH}(?:paragraph|段)|(?:keep|^) ?paragraphs (?!of)"),
}
_EACH_REPLY = re.compile(
    rf"(?:each|every|per|all) (?:of your |single )?(?:{REPLY}|turn|time|question|request|user|customer|case)"
    rf"|每一?[次条个轮]的?(?:{REPLY}|消息)|每次"
)
_EVERY = re.compile(rf"{_EACH_REPLY.pattern}|(?:each|every|per) (?!with|of|one)[a-z]+")
_WITHIN_A_REPLY = finder(
    "bullet, item, point, step, tip, line, sentence, paragraph, part, category, day, week, topic, row, entry"
)
_SEVERAL = (
    rf"(?:{NUMBER}|several|multiple|few|some|these|following|(?:list|batch|set) of)"
    r" (?!(?:[a-z]+ )?(?:word|char[a-z]*|sentence|line|bullet|point|paragraph|question|time"
    r"|day|year|hour|minute)s)(?:[a-z-]+ ){0,2}[a-z]+s\b"
)
_EACH_OF_SOMETHING = re.compile(r"\b(?:each|every|per)\b|每|各|分别")
_EACH_FOLLOWS = re.compile(r"[^,]{0,12}?\b(?:each|per|apiece|for (?:each|every))\b(?! separated)")
_A_LIST = re.compile("|".join(NAMES[unit] for unit in ("bullets", "numbered_items", "entries")))
# Each of these may be the whole reply, where the prompt names no other.
_PRODUCT = finder(
    "titles?, headlines?, subject, taglines?, body, description, summary, article, post, "
    "e-?mail(?! subject), essay",
    "标题 正文 描述 摘要 文章 卖点",
)
_SLOT = finder("labels?, fields?, names?, quer(?:y|ies), values?")
_ONE_STEP_OF_MANY = finder(
    """(?:start|begin|open|end|finish|close|conclude|lead|follow)(?:s|ed|ing)? [a-z ]{0,24}(?:with|by),
    add, append, then, plus, before, after, quote""",
    "先 再 然后 最后 添加 附上 加上 并附",
)
_NOT_A_PART = re.compile(r"\b(?:i|you|to) (?:name|label|quote)\b|\babout [^,]*")
_ALL_OF_IT = finder(f"{REPLY}, (?:no|any|every)thing you, what(?:ever)? you")


def extent_of(clause: Clause, amount: Amount, unit: str) -> Extent | None:
    around = _around(clause, amount)
    before, _, after = around.partition("§")
    is_spread = bool(_EACH_OF_SOMETHING.search(before.rpartition(" and ")[2]) or _EACH_FOLLOWS.match(after))
    if unit not in LENGTHS:
        return None if is_spread or (unit == "entries" and re.search(f"and {NUMBER}", after)) else "reply"
    if piece := next((piece for piece, words in _PIECES.items() if words.search(around)), None):
        return piece
    if is_spread and _A_LIST.search(clause.sentence) and re.search(r"\b(?:each|apiece)\b", around):
        return "item"
    if is_spread and not re.search(r"\bone [a-z]+ only", clause.nearby):
        # Whatever the pieces are, no line can be longer than one of them.
        return "line" if clause.system and amount.comparison in ("at most", "under") else None
    return None if _is_about_a_part(clause, before) else "reply"


def _around(clause: Clause, amount: Amount) -> str:
    """The clause with § for the amount. Words inside the comparison stay: "limit each bullet to §"."""
    plain, start = clause.plain, amount.start
    if (number := re.compile(NUMBER).search(plain, start)) and " to " in plain[start : number.start()]:
        start = number.start()
    each = re.search(r" (?:each|per [a-z]+)\b", plain[start : amount.end])
    around = f"{plain[:start]}§{each[0] if each else ''}{plain[amount.end :]}"
    return _EVERY.sub(lambda every: "" if _is_each_reply(clause, every[0]) else every[0], around, count=3)


def _is_each_reply(clause: Clause, words: str) -> bool:
    """In "each recap is three bullets" a recap is a reply, unless the prompt asks for several at once."""
    if _EACH_REPLY.match(words) or (clause.system and names_the_product(words, clause.turn_text)):
        return True
    noun = words.rpartition(" ")[2]
    if _WITHIN_A_REPLY.search(words) or phrases.PART.fullmatch(noun) or re.search(_SEVERAL, clause.nearby):
        return False
    return f"{noun}s" not in clause.nearby or clause.system


def _is_about_a_part(clause: Clause, before: str) -> bool:
    if phrases.WHOLE_REPLY.search(clause.plain) or re.search("only supply|which (?:should|must) be", before):
        return False
    if _is_the_product(clause, before):
        return False
    sentence = _EACH_REPLY.sub("", clause.sentence)
    if "followed by" in sentence or ", then " in sentence or _ONE_STEP_OF_MANY.search(before):
        return True
    lead = sentence[: max(sentence.find(before), 0)] if not before.strip() or not before.isascii() else ""
    if re.search(rf"{QUOTE}[ :(]{{1,3}}$|\b[a-z]+_[a-z]+\b", before) or re.search(
        r"每|各|分别|\beach\b", lead
    ):
        return True
    before = _NOT_A_PART.sub("", before)
    part = phrases.PART.search(before, max(len(before) - 45, 0))
    later = before[part.end() :] if part else ""
    return bool(part) and not (_ALL_OF_IT.search(later) and not re.search(r"\b(?:of|in) ", later))


def _is_the_product(clause: Clause, before: str) -> bool:
    is_named = _PRODUCT.search(before) or (
        clause.system and (_SLOT.search(before) or names_the_product(before, clause.turn_text))
    )
    products = {product.removesuffix("s") for product in _PRODUCT.findall(clause.nearby)}
    return bool(is_named) and len(products) <= 1 and not re.search(r"\d+ ?个|include|add|with ", before)
