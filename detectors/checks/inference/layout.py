"""Reading what is banned or required without a number: "no emoji", "use a table", "plain text"."""

import re
from collections.abc import Iterator
from dataclasses import replace

from detectors.checks.catalog.answers import Pattern
from detectors.checks.catalog.counts import COUNTS, Parts
from detectors.checks.catalog.documents import PlainText
from detectors.checks.inference import phrases
from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.phrases import any_of, finder
from detectors.checks.inference.quantities import NUMBER, amounts
from detectors.checks.inference.unit_names import LENGTHS, NAME
from detectors.checks.rule import Rule

_NEVER_BANNED = (
    *LENGTHS,
    "entries",
    "table_rows",
    "citations",
    "placeholders",
    "highlights",
    "capital_words",
)
_CAN_BE_REQUIRED = (
    "bullets",
    "numbered_items",
    "tables",
    "code_blocks",
    "headings",
    "items",
    "emoji",
    "hashtags",
    "bold",
)
_ASKS_FOR = re.compile(
    r"(?:(?<![a-z])(?:use|using|as|in|into|with|include|be|give(?: me)?|return|output"
    r"|create|make|add|provide|always|inside|produce|write)"
    r"|^(?:[\w -]{1,20}:)?|使用|用|以|采用|按|包含|加上?|带上?|放在|成|输出) ?(?:only |an? |the |one |some )?"
    r"(?:(?:single|short|simple|markdown|concise|brief|comparison|fenced|python"
    r"|sql|bash|json|relevant|clear) ?){0,3}$"
)
_QUALIFIES_BAN = re.compile(
    r" ?(?:to|from|that|which|about|outside|other than|for|inside|at the"
    r"|of(?! any)|longer|with|around|you|unrelated|not"
    r"|in (?!your|any|the (?:entire|whole|re|ans|out)|re|ans|out|it))(?![a-z])"
)
_PLAIN_BAN = re.compile(
    rf"(?:{phrases.NEGATOR}|(?<![a-z])(?:use|using|include|including|add|contains?|put|have|ask|output"
    r"|write|insert|with|in|as|into|it|and|or|from|of|markdown|more|so)"
    r"|[,、/(:]|使用|用|包含|出现|添加|加|带|输出|有|任何|放|发|[和或与及]|^) ?(?:any |an? |the |all )?$"
)
_MUST_CITE = finder("cite, citations?", "标[明注](?:出处|来源|引用) 注明(?:出处|来源)")
_ASCII_ONLY = finder("ascii (?:characters |text )?only, (?:use only|plain) ascii, no non-ascii")
_PLAIN_TEXT = finder("plain[- ]?text, plain prose, unformatted, no asterisks", "纯文本 纯文字")
_MARKDOWN = finder(
    "markdown(?! (?:code|fence|table|head|bullet|link|block|list|bold"
    "|tick))(?: formatting)?, (?:any|no|without) formatting",
)
_SEPARATOR = re.compile(r"(?<![*\w])\*{3,7}(?![*a-z])|(?<![-\w])-{3}(?![-\w])", re.ASCII)
_DIVIDED = any_of(
    "(?:different |distinct )?(?:paragraphs?|sections?|parts?|responses|answers|versions|stanzas|scenes)",
    "[个种份]?(?:不同的)?(?:段落?|部分|答案|版本|场景)",
)


def read_bans_and_musts(clause: Clause) -> Iterator[Rule]:
    plain = clause.plain
    for name in NAME.finditer(plain):
        unit, before = str(name.lastgroup), plain[: name.start()]
        if unit in _NEVER_BANNED or re.search(
            rf"{NUMBER}[ -]?(?:[a-z]+ |[个条])?$", before.replace("a single", "a")
        ):
            continue
        if clause.negated(name.start(), name.end()):
            if (
                _PLAIN_BAN.search(before)
                and not _QUALIFIES_BAN.match(plain, name.end())
                and _bans_all(unit, name[0], before)
            ):
                yield COUNTS[unit](max=0)
        elif (
            unit in _CAN_BE_REQUIRED
            and _ASKS_FOR.search(before)
            and (before or len(plain) < 30)
            and _requires(clause, name, unit)
        ):
            yield COUNTS[unit](min=1)


def _bans_all(unit: str, name: str, before: str) -> bool:
    if before.endswith("instead of "):
        return False
    if unit == "questions":
        return (
            "mark" in name
            or name == "问号"
            or (name.endswith("questions") and bool(re.search(r"ask|^no $", before)))
        )
    if unit == "items" and name == "list":
        return before.endswith(" a ")
    if phrases.PART.search(before) and not re.search("head|title|标题", before):
        return False
    return not re.search(
        "invent|make up|fabricat|guess|编造|虚构|alter|change|modify|remove|translate", before
    )


def _requires(clause: Clause, name: re.Match[str], unit: str) -> bool:
    before, after = clause.plain[: name.start()], clause.plain[name.end() :]
    if (
        re.match(r" (?:for|to (?:list|show|highlight|compare)|or|only|where|above|below)\b|或", after)
        or " or " in before[-24:]
    ):
        return False
    if before.endswith("the ") or (
        not before and re.search(f"{phrases.NEGATOR}|^ [a-z]+ (?:with|are|is|our|the|your)", after)
    ):
        return False
    if re.search(r"\b(?:code|commands?|snippets?|any)\b", before) and clause.system:
        return False
    if unit == "items":
        return bool(re.search(r"\b(?:as|in) an? $|以$|用$", before)) or name[0] in ("分点", "分条")
    if unit == "tables" and re.search(
        "sql|database|create table|column types|booking|reserv", clause.sentence
    ):
        return False
    return not phrases.TOPIC.search(before) or bool(
        re.search(r"\b(?:as|in|using) (?:an? )?(?:markdown )?$", before)
    )


def read_citing(clause: Clause) -> Iterator[Rule]:
    """Only where the prompt shows citations in brackets can they be told from other text."""
    found = _MUST_CITE.search(clause.plain)
    if (
        found
        and re.search(r"\[|square brackets|方括号", clause.source.words)
        and not (clause.negated(found.start()) or phrases.MAY_DECLINE.search(clause.nearby))
    ):
        yield COUNTS["citations"](min=1)


def read_characters(clause: Clause) -> Iterator[Rule]:
    if _ASCII_ONLY.search(clause.plain) and not phrases.PART.search(clause.plain):
        yield Pattern(r"[^\x00-\x7F]", never=True)


def read_plain_text(clause: Clause) -> Iterator[Rule]:
    plain, markdown = _PLAIN_TEXT.search(clause.plain), _MARKDOWN.search(clause.plain)
    asked = (
        plain
        and not clause.negated(plain.start())
        and not phrases.TOPIC.search(clause.plain[: plain.start()])
    )
    if asked or (markdown and clause.negated(markdown.start() + 3, markdown.end())):
        yield PlainText(lists=bool(re.search(r"(?<!no )(?:dash|hyphen)", clause.nearby)))


def read_parts(clause: Clause) -> Iterator[Rule]:
    """Parts with a divider between them. Their number may stand in another sentence."""
    divider = _SEPARATOR.search(clause.source.words)
    if (
        not divider
        or not re.search("separat|divid|following|分隔|隔开|分开", clause.plain)
        or clause.negated(len(clause.plain))
    ):
        return
    nearby = clause.turn_text[max(clause.source.start - 400, 0) : clause.source.end].lower()
    nearby = re.sub(phrases.NEGATOR, "", nearby.partition("highlight")[0][-500:])
    counted = list(amounts(replace(clause, plain=nearby), _DIVIDED))
    floor, cap = counted[-1].bounds() if counted else (2, None)
    yield Parts(cap, floor, separator=divider[0][:6])
