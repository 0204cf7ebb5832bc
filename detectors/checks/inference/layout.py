"""Reading what is banned or required without a number: "no emoji", "use a table"."""

import re
from collections.abc import Iterator

from detectors.checks.catalog.answers import Pattern
from detectors.checks.catalog.counts import COUNTS
from detectors.checks.inference import cues, phrases
from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.phrases import NEGATOR, any_of, finder
from detectors.checks.inference.quantities import NUMBER
from detectors.checks.inference.unit_names import LENGTHS, NAMES
from detectors.checks.rule import Rule

_NEVER_BANNED = {
    *LENGTHS,
    "entries",
    "table_rows",
    "citations",
    "placeholders",
    "highlights",
    "capital_words",
}
_CAN_BE_REQUIRED = {
    *("bullets", "numbered_items", "items", "tables", "code_blocks", "headings", "emoji", "hashtags", "bold"),
}
# A prompt speaks of these only as something that a reply might hold. A table or a link may be anything.
_UNMISTAKABLE = {"emoji", "exclamations", "semicolons", "dashes", "hashtags", "asterisks", "contractions"}
# What else prompts ban, and how it shows in a reply.
_OTHER_FEATURES = {
    "latex": (any_of("latex, mathjax"), r"\\[(\[]|\$\$|\\(?:frac|sqrt|times|cdot)|\$[a-z][^$\n]{0,40}\$"),
    "prices": (
        any_of("prices, (?:dollar|currency) (?:amounts?|figures?|signs?|symbols?)", "具体价格 具体金额"),
        r"[$€£¥￥] ?\d|\d ?元",
    ),
    "phones": (any_of("(?:tele)?phone numbers?", "电话号码 手机号码?"), r"\d{3}[ .-]?\d{3,4}[ .-]?\d{4}"),
    "emails": (any_of("e-?mail address(?:es)?", "邮箱地址"), r"\w@\w+\.\w"),
    "mentions": (any_of("@[ -]?mentions?"), r"(?:^|\s)@\w"),
    "ellipses": (any_of("ellips[ie]s", "省略号"), r"\.\.\.|…"),
    "brackets": (any_of("square brackets", "方括号"), r"\["),
    "percents": (any_of("percent(?:age)? signs?, percentages", "百分号"), "%"),
    "italics": (any_of("italics", "斜体"), r"(?:^|\s)[*_]\w[^*_\n]*[*_]"),
    "latin": (any_of("latin letters", "英文字母 英文单词 英文缩写"), "[A-Za-z]"),
    "comments": (
        any_of("(?:code|inline) comments, comments(?= in [a-z ]{0,9}code)", "注释"),
        r"(?m)^[ \t]+(?:#|//) |^// |\S  ?(?:#|//) \w",
    ),
    "actions": (any_of("stage directions?", "动作描写"), r"\*[^*\n]+\*|[(（\[][^)）\]\n]+[)）\]]"),
}
_FEATURES = {unit: words for unit, words in NAMES.items() if unit not in _NEVER_BANNED} | {
    name: words for name, (words, _) in _OTHER_FEATURES.items()
}
# The guard keeps the alternatives from being tried at a space or in the middle of a word.
_FEATURE = re.compile(
    r"(?! |(?<=[a-z])[a-z])(?:" + "|".join(f"(?P<{name}>{words})" for name, words in _FEATURES.items()) + ")"
)
_FREE_OF = re.compile(r"-free|(?:_allowed)? ?[=:] ?(?:false|off|no|none|0)\W*$")
_NUMBERED = finder("(?:be|are|always|steps,?) numbered(?! \\w+s)")
_COUNTED = re.compile(rf"{NUMBER}[ -]?(?:[a-z]+ |[个条])?$")
_MODIFIERS = re.compile(
    any_of(
        """any, an?, all, single, more, markdown, web, clickable, raw, actual, specific, exact, little, those,
        (?:kind|sort|form|use) of, fancy, cute, unicode, even, ever, html""",
        "任何 的",
    )
    + " ?"
)
_GOVERNS_A_BAN = re.compile(
    "(?:"
    + any_of(
        """us(?:e|es|ing), includ(?:e|ing), add(?:ing)?, contains?, put, have, ask(?:ing)?, output, write,
        insert, send, share, post, paste, give, provide, render, display, show, support, handle, want,
        see, quote, with, in, as, into, (?:people|users|them|anyone) to, it, and, n?or, from, of, so,
        that, because, since""",
        "[,、/(:-] 用 含 出现 加 带 输出 有 放 发 给 附 写 列 提供 支持 显示 渲染 成 [和或与及] ^",
    )
    + rf"|{NEGATOR}(?: the)?|(?:not|n't|never|cannot|to) [a-z]+) ?$"
)
_SOME_ONLY = finder(
    """invent, make up, fabricat[a-z]+, guess, alter, change, modify, remove, translate, click, open,
    follow, visit, trust, book, reserve, promise, join, delete, nest, ignore, escape, overuse, multiple,
    double, many, extra, repeated, other, consecutive""",
    "编造 虚构 修改 点击 连续",
)
_OTHER_FATE = re.compile(
    r"be (?!us|includ|render|display|support|allow|avoid|omitt|remov|add|click|follow)[a-z]+ed\b"
)
_NARROWS_A_BAN = re.compile(
    r" ?(?:to|from|that|which|about|outside|other than|inside|at the|longer|with"
    r"|around|you|unrelated|not|except"
    r"|for(?! (?:this|now|me|the rest|any|emphasis))|of(?! any)"
    r"|in (?!your|any|the (?:entire|whole|re|ans|out|text|mess)|re|ans|out|it|mess|this))(?![a-z])"
)
_ASKS_FOR = re.compile(
    "(?:"
    + any_of(
        """us(?:e|es|ing), as, in, into, with, includes?, contains?, be, is, give(?: me)?, return, output,
        create, make(?: it)?, add, provide, always, inside, within, produce, write, wants?, needs?,
        expects?, just, only, (?:switch|stick|back|go|change it|convert it) to, ha(?:s|ve), gets?,
        present, under, its own""",
        "-> 用 以 按 包含 加上? 带上? 放[在进入到] 成 输出 [要须]有 配上? 附上?",
    )
    + r"|^(?:[\w -]{1,20}:)?) ?(?:only |an? |the |one |some |一[个张些份])?(?:"
    + any_of(
        """single, short, simple, markdown, concise, brief, comparison, fenced, python, sql, bash, json,
        relevant, clear, plain, quick, few, proper, fitting, step-by-step, [a-z]+-column"""
    )
    + ",? ?){0,3}$"
)
_ONLY_SOMETIMES = re.compile(
    r" (?:for(?! (?:every|all|each|the rest|this))|to (?:list|show|highlight"
    r"|compare)|or|only (?:for|to|where)"
    r"|where|above|below)\b|或"
)
_PROSE = finder(
    """(?:flowing|continuous|running|connected) (?:prose|sentences|paragraphs?|text), prose only,
    (?:in|as|to|only) (?:plain )?prose, paragraph form"""
)


def read_features(clause: Clause) -> Iterator[Rule]:
    for name in _FEATURE.finditer(clause.plain):
        unit, before = str(name.lastgroup), clause.plain[: name.start()]
        if _COUNTED.search(before[-40:].replace("a single", "a")):
            continue
        is_free_of = _FREE_OF.match(clause.plain, name.end())
        if is_free_of or clause.negated(*name.span()):
            if is_free_of or _bans_all(clause, name):
                yield COUNTS[unit](max=0) if unit in COUNTS else Pattern(_OTHER_FEATURES[unit][1], never=True)
        elif unit in _CAN_BE_REQUIRED and _requires(clause, name):
            yield COUNTS[unit](min=1)


def read_flow(clause: Clause) -> Iterator[Rule]:
    numbered, prose = _NUMBERED.search(clause.plain), _PROSE.search(clause.plain)
    if numbered and not clause.negated(numbered.end()) and re.search("step|item|point", clause.plain):
        yield COUNTS["numbered_items"](min=1)
    is_one_part = prose and (phrases.PART.search(clause.plain) or re.search("then|followed", clause.sentence))
    if prose and not is_one_part and not clause.negated(prose.start()):
        yield COUNTS["items"](max=0)


def _bans_all(clause: Clause, name: re.Match[str]) -> bool:
    """A negated feature is banned, unless a word narrows the ban: "no nested lists", "no links to rivals"."""
    unit, before = name.lastgroup, clause.plain[: name.start()]
    gap = cues.since_negator(before)
    if _NARROWS_A_BAN.match(clause.plain, name.end()) or _SOME_ONLY.search(gap or before[-12:]):
        return False
    if before.endswith("instead of ") and re.search("use [-*]", clause.plain):
        return False  # It only swaps the mark.
    if gap is None and unit not in _UNMISTAKABLE and _OTHER_FATE.search(clause.plain, name.end()):
        return False
    if unit == "questions" and "mark" not in name[0] and name[0] != "问号":
        return bool(re.search(r"ask|^no $", before)) and not re.search("same|personal|one", before)
    if name[0] in ("list", "table", "link") and not before.endswith(
        (" a ", "no ", "any ", "the ", "markdown ")
    ):
        return False
    if phrases.PART.search(before) and not re.search("head|title|标题|every|each|quote $", before):
        return False
    return unit in _UNMISTAKABLE or bool(_GOVERNS_A_BAN.search(_MODIFIERS.sub("", before[-80:])))


def _requires(clause: Clause, name: re.Match[str]) -> bool:
    before, after = clause.plain[: name.start()], clause.plain[name.end() :]
    if name[0] in ("分点", "分条") or name[0].startswith("number ") or clause.plain.startswith("bold the "):
        return True
    if not _ASKS_FOR.search(before[-80:]) or _ONLY_SOMETIMES.match(after) or " or " in before[-24:]:
        return False
    if (
        re.search("available|welcome|supported|you (?:want|like|wish)", clause.plain)
        or before.endswith("the ")
        or cues.is_output(before) is False
    ):
        return False
    if not before and not re.match(
        r"\W*$|,? (?:only|please|always|required|mandatory|with a|every|\(|from now)", after
    ):
        return False
    if re.search(r"\b(?:code|commands?|snippets?|any)\b", before) and clause.system:
        return name.lastgroup == "code_blocks" and not re.search(r"\b(?:any|all)\b", before)
    if name.lastgroup == "code_blocks" and "json" in clause.plain:
        return False  # Whether JSON needs a fence is read with the JSON.
    if name.lastgroup == "items":
        return bool(re.search(r"\b(?:as|in) an? $|以$|用$", before))
    if name.lastgroup == "tables" and re.search(
        "sql|database|create table|column types|booking|reserv", clause.sentence
    ):
        return False
    return not phrases.TOPIC.search(before) or bool(
        re.search(r"\b(?:as|in|using) (?:an? )?(?:markdown )?$", before)
    )
