"""Reading rules about markup as a whole: plain text, citations in brackets, dividers."""

import re
from collections.abc import Iterator
from dataclasses import replace

from detectors.checks.catalog.answers import Pattern
from detectors.checks.catalog.counts import COUNTS, Parts
from detectors.checks.catalog.documents import PlainText
from detectors.checks.inference import cues, phrases
from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.phrases import any_of, finder
from detectors.checks.inference.quantities import amounts
from detectors.checks.rule import Rule

_MUST_CITE = finder(
    """cite[sd]?, citing, citations?,
    (?:reference|back|support|attribute) (?:the |your |each |every )?(?:sources|claims?),
    (?:source|passage|document|excerpt) (?:ids?|numbers?)""",
    "标[明注出][^,]{0,6}(?:出处|来源|引用|编号) 注明[^,]{0,6}(?:出处|来源|编号)",
)
_ASCII_ONLY = finder("ascii(?: characters| text)?[ -]only, (?:only|plain|pure|to) ascii, no non-ascii")
_PLAIN_TEXT = finder("plain[- ]?text, plain prose, unformatted, raw text, no asterisks", "纯文本 纯文字")
_MARKDOWN = finder(
    """markdown(?! (?:code|fence|table|head|bullet|link|block|list|bold|tick|file))(?: formatting)?,
    (?:any|no|without|special|rich|text) formatting, (?<=^)formatting, rich text, markup""",
    "格式符号 排版符号",
)
_SEPARATOR = re.compile(r"(?<![*\w])\*{3,7}(?![*a-z])|(?<![-\w])-{3}(?![-\w])", re.ASCII)
_DIVIDED = any_of(
    "(?:different |distinct )?(?:paragraphs?|sections?|parts?|responses|answers|versions|stanzas|scenes)",
    "[个种份]?(?:不同的)?(?:段落?|部分|答案|版本|场景)",
)


def read_citing(clause: Clause) -> Iterator[Rule]:
    """Only where the prompt shows citations in brackets can they be told from other text."""
    found = _MUST_CITE.search(clause.plain)
    if (
        found
        and re.search(
            r"[\[【]|brackets|方括号", clause.source.words + clause.following.partition("\n")[0][:80]
        )
        and not (clause.negated(found.start()) or phrases.MAY_DECLINE.search(clause.nearby))
    ):
        yield COUNTS["citations"](min=1)


def read_plain_text(clause: Clause) -> Iterator[Rule]:
    if _ASCII_ONLY.search(clause.plain) and not phrases.PART.search(clause.plain):
        yield Pattern(r"[^\x00-\x7F]", never=True)
    plain, markdown = _PLAIN_TEXT.search(clause.plain), _MARKDOWN.search(clause.plain)
    before = clause.plain[: plain.start()] if plain else ""
    asked = plain and not (
        clause.negated(plain.start()) or phrases.TOPIC.search(before) or cues.is_output(before) is False
    )
    if asked or (markdown and clause.negated(markdown.start() + 3, markdown.end())):
        yield PlainText(lists=bool(re.search(r"(?<!no )(?<!em[ -])(?:dash|hyphen)", clause.nearby)))


def read_parts(clause: Clause) -> Iterator[Rule]:
    """Parts with a divider between them. Their number may stand in another sentence."""
    divider = _SEPARATOR.search(clause.source.words)
    if (
        not divider
        or not re.search("separat|divid|following|between|分隔|隔开|分开", clause.plain)
        or clause.negated(len(clause.plain))
    ):
        return
    nearby = clause.turn_text[max(clause.source.start - 400, 0) : clause.source.end].lower()
    nearby = re.sub(phrases.NEGATOR, "", nearby.partition("highlight")[0][-500:])
    counted = list(amounts(replace(clause, plain=nearby), _DIVIDED))
    floor, cap = counted[-1].bounds() if counted else (2, None)
    yield Parts(cap, floor, separator=divider[0][:6])
