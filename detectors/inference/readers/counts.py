"""Reading limits on what can be counted: "at most 50 words", "three bullets, each one line", "no emoji"."""

import re
from collections.abc import Iterator
from dataclasses import replace

from detectors.checks.catalog.counts import COUNTS, Frequency, Parts, Piece
from detectors.checks.catalog.values import Pattern
from detectors.checks.rule import Rule
from detectors.inference.phrases import COMMON, Phrases, one_of
from detectors.inference.text.amounts import Amount, amounts, without_idioms
from detectors.inference.text.clauses import Clause, since_negator
from detectors.inference.text.numbers import NUMBER
from detectors.inference.text.subjects import is_input, names_the_product, names_the_reply
from detectors.inference.text.units import LENGTHS, LISTS, UNIT_NAMES, units_in

PHRASES = Phrases(__file__, number=NUMBER, unit="|".join(UNIT_NAMES.values()))
_COUNTED = PHRASES.source("{counted_unit}")
_PIECES: list[tuple[re.Pattern[str], Piece]] = [(words, e["piece"]) for words, e in PHRASES.each("pieces")]
_UNITS: dict[str, list[str]] = PHRASES.data["units"]
_FEATURES = {
    unit: name for unit, name in UNIT_NAMES.items() if unit not in (*LENGTHS, *_UNITS["never_banned"])
}
# The guard keeps the alternatives from being tried at a space or in the middle of a word.
_FEATURE = re.compile(f"(?! |(?<=[a-z])[a-z])(?:{one_of(_FEATURES | PHRASES.table('features')).pattern})")


def read_counts(clause: Clause) -> Iterator[Rule]:
    if not PHRASES.has_amount.search(clause.plain) or PHRASES.sample.match(clause.sentence):
        return
    clause = without_idioms(clause)
    if PHRASES.highlight.search(clause.plain) and PHRASES.in_markdown.search(clause.source.words):
        yield from (
            COUNTS["highlights"](min=amount.low) for amount in amounts(clause, PHRASES.section.pattern)
        )
        return
    if re.search(UNIT_NAMES["capital_words"], clause.plain):
        yield from (COUNTS["capital_words"](*amount.bounds()) for amount in amounts(clause, "times?|次"))
    found = {amount.start: amount for amount in amounts(clause, _COUNTED)}
    # Whatever is listed or suggested by number is an entry: "recommend exactly three wines".
    for amount in amounts(clause, PHRASES.any_things.pattern):
        if PHRASES.listing.search(clause.plain, 0, amount.start) and not COMMON.reply.search(amount.unit):
            found.setdefault(amount.start, replace(amount, unit="items"))
    for amount in found.values():
        unit = units_in(amount.unit)[-1]  # In 条建议 the first is only a measure word.
        if _is_about_the_reply(clause, amount, unit):
            yield from _count(clause, amount, unit)


def _is_about_the_reply(clause: Clause, amount: Amount, unit: str) -> bool:
    before, after = clause.plain[: amount.start], clause.plain[amount.end :]
    is_topic = COMMON.topic.search(before) and not PHRASES.whole_after_topic.search(before)
    if unit == "entries" and clause.in_long_turn and amount.comparison not in ("bare", "exactly"):
        return False
    if "backtick" in amount.unit or (unit == "citations" and COMMON.may_decline.search(clause.nearby)):
        return False
    if unit == "asterisks" or (not amount.unit.isascii() and PHRASES.names_or_times.search(before)):
        return False  # "Six asterisks" names a divider.
    if unit == "characters" and amount.high < 20 and PHRASES.fiction.search(clause.sentence):
        return False
    if amount.comparison not in ("bare", "about") and not _says_only(clause, amount):
        return clause.system or not is_topic
    # With no bound and no duty, "each segment is 160 characters" is a fact, unless it is about the reply.
    fact = PHRASES.describes.match(clause.plain) if amount.comparison == "bare" and unit in LENGTHS else None
    return not (
        is_topic
        or (fact and not names_the_reply(fact[0], clause.turn_text))
        or (PHRASES.points_at_material.search(before) and not PHRASES.made_of.search(before))
        or PHRASES.given_elsewhere.match(after)
    )


def _says_only(clause: Clause, amount: Amount) -> bool:
    return amount.comparison == "exactly" and "exactly" not in clause.plain[amount.start : amount.end]


def _count(clause: Clause, amount: Amount, unit: str) -> Iterator[Rule]:
    comparison = _meaning_of_bare(clause, amount, unit) if amount.comparison == "bare" else amount.comparison
    if not comparison or (amount.unit == "条" and amount.high == 1):  # 一条 is just "a".
        return
    cap, floor = replace(amount, comparison=comparison).bounds()
    if unit in _UNITS["rationed"] and _says_only(clause, amount):
        floor = None  # "Ask only one question" allows none.
    if amount.high == 0:
        cap, floor = 0, None
    if unit == "words" and not amount.unit.isascii() and cap == 1:
        unit, cap, floor = "chinese_characters", 6, None
    if cap != 0 or unit not in LENGTHS:
        yield from (COUNTS[unit](cap, floor, each) for each in _applies_to(clause, amount, unit))


def _meaning_of_bare(clause: Clause, amount: Amount, unit: str) -> str | None:
    """The comparison that a number with none stands for, which depends on the unit."""
    before, after, is_one = clause.plain[: amount.start], clause.plain[amount.end :], amount.high == 1
    is_chinese, is_range = not amount.unit.isascii(), amount.low < amount.high
    if is_one and (unit in _UNITS["one_is_any"] or (is_chinese and not PHRASES.exactly_one.search(before))):
        return None
    if unit in ("words", "characters", "chinese_characters"):
        is_described = PHRASES.which_words.match(after) and not before.endswith(("in ", "with "))
        if is_described or (unit == "words" and is_chinese and not is_one):
            return None
        roughly = "at_most" if unit == "characters" and clause.system else "about"
        return "exactly" if is_range or amount.high <= 10 else roughly
    if unit == "entries":
        is_asked = (
            PHRASES.asks_in_chinese.search(before)
            if is_chinese
            else before or PHRASES.please.search(clause.sentence)
        )
        if before.endswith("with ") or not (is_asked or clause.system):
            return None
    return "exactly" if is_range or unit in (*LENGTHS, *LISTS, "hashtags", "table_rows") else "at_least"


def _applies_to(clause: Clause, amount: Amount, unit: str) -> list[Piece | None]:
    """Each piece of some kind, the whole reply (None), or nothing if it is a part that cannot be found."""
    around = _around(clause, amount)
    before, _, after = around.partition("§")
    is_spread = PHRASES.each_of_something.search(before.rpartition(" and ")[2]) or PHRASES.each_follows.match(
        after
    )
    if unit not in LENGTHS:
        return [] if is_spread or (unit == "entries" and PHRASES.and_others.search(after)) else [None]
    if pieces := [piece for words, piece in _PIECES if words.search(around)]:
        return [pieces[0]]
    if is_spread and LISTS & {*units_in(clause.sentence)} and re.search(r"\b(?:each|apiece)\b", around):
        return ["item"]
    if is_spread:  # Whatever the pieces are, no line can be longer than one of them.
        return ["line"] if clause.system and amount.comparison in ("at_most", "under") else []
    return [] if _is_about_a_part(clause, before) else [None]


def _around(clause: Clause, amount: Amount) -> str:
    """The clause with § for the amount. Words inside the comparison stay: "limit each bullet to §"."""
    plain, start = clause.plain, amount.start
    if (number := re.compile(NUMBER).search(plain, start)) and " to " in plain[start : number.start()]:
        start = number.start()
    each = re.search(r" (?:each|per [a-z]+)\b", plain[start : amount.end])
    around = f"{plain[:start]}§{each[0] if each else ''}{plain[amount.end :]}"
    return PHRASES.every.sub(
        lambda every: "" if _is_each_reply(clause, every[0]) else every[0], around, count=3
    )


def _is_each_reply(clause: Clause, words: str) -> bool:
    """In "each recap is three bullets" a recap is a reply, unless the prompt asks for several at once."""
    if PHRASES.each_reply.match(words) or (clause.system and names_the_product(words, clause.turn_text)):
        return True
    noun = words.rpartition(" ")[2]
    if (
        PHRASES.within_a_reply.search(words)
        or COMMON.part.fullmatch(noun)
        or PHRASES.several.search(clause.nearby)
    ):
        return False
    return f"{noun}s" not in clause.nearby or clause.system


def _is_about_a_part(clause: Clause, before: str) -> bool:
    if COMMON.whole_reply.search(clause.plain) or _is_the_product(clause, before):
        return False
    sentence = PHRASES.each_reply.sub("", clause.sentence)
    lead = sentence[: max(sentence.find(before), 0)] if not before.isascii() else ""
    if (
        PHRASES.in_steps.search(sentence)
        or PHRASES.one_of_many.search(before)
        or PHRASES.each_of_something.search(lead)
    ):
        return True
    before = PHRASES.not_a_part.sub("", before)
    part = COMMON.part.search(before, max(len(before) - 45, 0))
    return bool(part and not PHRASES.all_of_it.match(before, part.end()))


def _is_the_product(clause: Clause, before: str) -> bool:
    is_named = PHRASES.product.search(before) or (
        clause.system and (PHRASES.slot.search(before) or names_the_product(before, clause.turn_text))
    )
    products = (
        {product.removesuffix("s") for product in PHRASES.product.findall(clause.nearby)} if is_named else ()
    )
    return bool(is_named) and len(products) <= 1 and not PHRASES.one_of_several.search(before)


def read_features(clause: Clause) -> Iterator[Rule]:
    """What is banned or required without a number: "no emoji", "use a table"."""
    for name in _FEATURE.finditer(clause.plain):
        unit = str(name.lastgroup)
        if PHRASES.counted.search(clause.plain[: name.start()][-40:].replace("a single", "a")):
            continue
        negated = clause.negated(*name.span())
        if PHRASES.free_of.match(clause.plain, name.end()) or (negated and _bans_all(clause, name)):
            shown = PHRASES.data["features"].get(unit)
            yield Pattern(shown["matches"], never=True) if shown else COUNTS[unit](max=0)
        elif not negated and unit in _UNITS["can_be_required"] and _requires(clause, name):
            yield COUNTS[unit](min=1)


def _bans_all(clause: Clause, name: re.Match[str]) -> bool:
    """A negated feature is banned, unless a word narrows the ban: "no nested lists", "no links to rivals"."""
    unit, before, after = name.lastgroup, clause.plain[: name.start()], clause.plain[name.end() :]
    gap, is_unmistakable = since_negator(before), unit in _UNITS["unmistakable"]
    if (
        PHRASES.narrows_a_ban.match(after)
        or PHRASES.some_only.search(gap or before[-12:])
        or (before.endswith("instead of ") and re.search("use [-*]", clause.plain))  # It only swaps the mark.
        or (gap is None and not is_unmistakable and PHRASES.other_fate.search(after))
        or (name[0] in ("list", "table", "link") and not PHRASES.before_a_noun.search(before))
    ):
        return False
    if unit == "questions" and "mark" not in name[0] and name[0] != "问号":
        return bool(PHRASES.asks_nothing.match(before))
    if COMMON.part.search(before) and not PHRASES.not_one_part.search(before):
        return False
    return is_unmistakable or bool(PHRASES.governs_a_ban.search(PHRASES.modifiers.sub("", before[-80:])))


def _requires(clause: Clause, name: re.Match[str]) -> bool:
    unit, before, after = name.lastgroup, clause.plain[: name.start()], clause.plain[name.end() :]
    if PHRASES.is_an_order.match(name[0]) or clause.plain.startswith("bold the "):
        return True
    if (
        not PHRASES.asks_for.search(before[-80:])
        or PHRASES.only_sometimes.match(after)
        or PHRASES.optional.search(clause.plain)
        or PHRASES.not_asked_for.search(before)
        or is_input(before)
        or not (before or PHRASES.terse_order.match(after))
        or (unit == "code_blocks" and "json" in clause.plain)  # That fence is read with the JSON.
        or (unit == "tables" and PHRASES.other_tables.search(clause.sentence))
    ):
        return False
    if clause.system and PHRASES.for_code.search(before):
        return unit == "code_blocks" and not re.search(r"\b(?:any|all)\b", before)
    if unit == "items":
        return bool(PHRASES.as_a_list.search(before))
    return not COMMON.topic.search(before) or bool(PHRASES.as_the_form.search(before))


def read_parts(clause: Clause) -> Iterator[Rule]:
    """Parts with a divider between them. Their number may stand in another sentence."""
    divider = PHRASES.divider.search(clause.source.words)
    if divider and PHRASES.dividing.search(clause.plain) and not clause.negated(len(clause.plain)):
        nearby = (clause.preceding(400) + clause.source.words).lower().partition("highlight")[0][-500:]
        counted = list(
            amounts(replace(clause, plain=COMMON.negator.sub("", nearby)), PHRASES.divided.pattern)
        )
        yield Parts(*(counted[-1].bounds() if counted else (None, 2)), separator=divider[0][:6])


def frequencies(clause: Clause) -> Iterator[Rule]:
    """How often a word or a letter may appear."""
    plain, targets = clause.plain, list(PHRASES.counted_text.finditer(clause.plain))
    times = (
        list(amounts(clause, PHRASES.times.pattern))
        if targets and not re.search("capital|大写", plain)
        else []
    )
    for amount in times:
        target = next((target for target in reversed(targets) if target.start() < amount.start), targets[0])
        text = clause.unquote(target["bare"] or target["quoted"]).strip()
        if text and not COMMON.part.search(COMMON.every_reply.sub("", plain)):
            yield Frequency(*amount.bounds(), text=text, inside_words=len(text) == 1)
    letter = next((target for target in targets if target["letter"]), None)
    text = (
        clause.unquote(letter["bare"]).strip()
        if letter and not times and clause.negated(letter.start())
        else ""
    )
    if len(text) == 1 and not COMMON.topic.search(plain):
        yield Frequency(0, text=text, inside_words=True)
