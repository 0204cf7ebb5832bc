"""Counting things in a reply.

People count in different ways: is "e-mail" one word, is a heading a paragraph? Each unit gives every
fair reading, and a reply fails only if none of them fits.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from detectors.checks.catalog.json import parse
from detectors.checks.rule import Group
from detectors.checks.unwrap import outside_fences

HAN = "\u3400-\u9fff"
Readings = tuple[int, ...]

_HAN_OR_WORD = re.compile(rf"[{HAN}]|[^\W{HAN}]+(?:['’.,-][^\W{HAN}]+)*")
_WORD_PIECE = re.compile(rf"[{HAN}]|[^\W{HAN}]+")
_HAN = re.compile(f"[{HAN}]")
_MARK = r"(?:[-*+][ \t]|[•·‣◦▪●–—][ \t]?)"
_NUMBER = (
    r"(?:\*\*|#{1,4} )?(?:\d{1,3}[.)](?!\d)|\d{1,3}[、）]|[(（]\d{1,3}[)）]"
    r"|[一二三四五六七八九十]{1,3}、|[①-⑳])"
)
_STEP = (
    r"(?:\*\*|#{1,4} )?(?:step \d{1,3}|步骤 ?[\d一二三四五六七八九十]"
    r"|第[\d一二三四五六七八九十]{1,3}[步点条])"
)
_ITEM = re.compile(rf"^([ \t]{{0,16}})(?:({_MARK})|{_NUMBER}|{_STEP})[ \t]*(\S.*)", re.M | re.I)
_SENTENCE_END = re.compile(r"""(?<![.!?])[.!?]++["'”’)*_]*+(?=\s++[^a-z\s]|\s*+$)|[。！？]+""")
_ANY_END = re.compile(r"""(?<![.!?])[.!?]++["'”’)*_]*+(?=\s|$)|[。！？]+""")
_ABBREVIATION = re.compile(
    r"\b(?:mrs?|ms|dr|prof|st|vs|etc|inc|ltd|jr|sr|approx|e\.g|i\.e|[ap]\.m"
    r"|u\.s|p\.s|no(?=\. \d)|(?-i:[A-Z]))\.",
    re.I,
)
_LIST_NUMBER = re.compile(r"^[ \t*#]{0,12}\d{1,3}\.", re.M)
_SHORT_VALUE = re.compile(rf"(?!.*\b(?:and|or)\b)[!-~]{{1,30}}(?: [!-~]{{1,30}}){{0,2}}|[{HAN}]{{1,5}}")
_BLANK_LINE = re.compile(r"\n[ \t\r]*+\n")
_DIVIDER = re.compile(r"^[ \t]{0,8}(?:\*{3,}+|-{3,}+|_{3,}+|\* \* \*)[ \t\r]*+$", re.M)
_EMOJI = "[\U0001f1e6-\U0001faff\u2600-\u2604\u2607-\u2712\u2728-\u2775\u2b50\u2b55\u231a\u231b\u23e9-\u23fa]"
TABLE_RULE = re.compile(r"^(?=[^\n]*\|)[ \t|:]*+-{2,}+[ \t|:-]*+\r?$", re.M)


def lines(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.strip()]


def items(text: str) -> list[str]:
    return [item[3] for item in _ITEM.finditer(text)]


def paragraphs(text: str) -> list[str]:
    return [block.strip() for block in _BLANK_LINE.split(_DIVIDER.sub("\n", text)) if block.strip()]


def sentences(text: str) -> list[str]:
    return [sentence for line in lines(text) for sentence in _pieces(_ANY_END, line)]


def _pieces(end: re.Pattern[str], text: str) -> list[str]:
    text = _ABBREVIATION.sub("x", _LIST_NUMBER.sub("", text))
    return [piece for piece in end.split(text) if _WORD_PIECE.search(piece)]


def _between(*counts: int) -> Readings:
    return tuple(range(min(counts), max(counts) + 1))


def _words(text: str) -> Readings:
    if _HAN.search(text):
        characters = len(_HAN_OR_WORD.findall(text))
        return _between(characters // 2, characters)  # A Chinese word has one or two characters.
    spaced = text.split()
    return len(spaced), len(_WORD_PIECE.findall(text)), sum(len(w) > 1 or w.isalnum() for w in spaced)


def _characters(text: str) -> Readings:
    return (len(text.strip()),)


def _zi(text: str) -> Readings:
    """字: a Latin word counts as one, and punctuation may or may not count."""
    return len(_HAN_OR_WORD.findall(text)), len("".join(text.split()))


def _sentences(text: str) -> Readings:
    return _between(len(_pieces(_SENTENCE_END, text)) or 1, len(sentences(text))) if text.strip() else (0,)


def _paragraphs(text: str) -> Readings:
    blocks = paragraphs(text)
    prose = [b for b in blocks if "\n" in b or len(b) > 80 or not b.startswith(("#", "**", "<<"))]
    by_line = len(lines(text)) if len(blocks) == 1 and _HAN.search(text) else len(blocks)
    return len(blocks), len(prose), by_line


def _listed(bullets: bool, numbers: bool) -> Callable[[str], Readings]:
    def count(text: str) -> Readings:
        found = [(len(item[1]), bool(item[2])) for item in _ITEM.finditer(outside_fences(text))]
        kept = [(indent, mark) for indent, mark in found if (bullets if mark else numbers)]
        outer = min((indent for indent, _ in kept), default=0)
        top = [mark for indent, mark in kept if indent == outer]
        return len(top), top.count(False) or len(top), len(kept)

    return count


def _entries(text: str) -> Readings:
    """Things asked for by number. Where the reply is no list, there is nothing certain to count."""
    if len(items(text)) > 1:
        return _listed(bullets=True, numbers=True)(text)
    if isinstance(array := parse(text), list):
        return (len(array),)
    values = re.split("[,，、\n]", text.strip())
    is_bare_list = len(values) > 1 and not re.search("[.:。：]", text.strip().rstrip(".。"))
    return (
        (len(values),)
        if is_bare_list and all(_SHORT_VALUE.fullmatch(value.strip()) for value in values)
        else ()
    )


def _table_rows(text: str) -> Readings:
    rows = sum("|" in line for line in lines(text)) - len(TABLE_RULE.findall(text))
    return max(rows - 1, 0), rows


def _matches(pattern: str, prose_only: bool = False) -> Callable[[str], Readings]:
    compiled = re.compile(pattern, re.M)
    return lambda text: (len(compiled.findall(outside_fences(text) if prose_only else text)),)


@dataclass(frozen=True, slots=True)
class Unit:
    count: Callable[[str], Readings]
    group: Group
    dimension: str
    version: int = 1  # Its rule's `scorer_version`.


def _length(count: Callable[[str], Readings]) -> Unit:
    return Unit(count, Group.CONSTRAINT, "length")


def _layout(count: Callable[[str], Readings]) -> Unit:
    return Unit(count, Group.FORMAT, "layout")


def _marks(pattern: str, dimension: str = "punctuation") -> Unit:
    return Unit(_matches(pattern), Group.CONSTRAINT, dimension)


_CITATION = r"\[[^\n\[\]]{1,80}+\]|【[^\n【】]{1,80}+】|\b[Ss]ources? \d|\([A-Z][^()\n]{1,40}, \d{4}\)"
UNITS = {
    "words": _length(_words),
    "characters": _length(_characters),
    "chinese_characters": _length(_zi),
    "sentences": _length(_sentences),
    "paragraphs": _length(_paragraphs),
    "lines": _length(
        lambda text: (len(lines(text)), sum(not line.startswith("```") for line in lines(text)))
    ),
    "entries": _length(_entries),
    "items": _layout(_listed(bullets=True, numbers=True)),
    "bullets": _layout(_listed(bullets=True, numbers=False)),
    "numbered_items": _layout(_listed(bullets=False, numbers=True)),
    "headings": _layout(_matches(r"^ {0,3}#{1,6}[ \t]+\S", prose_only=True)),
    "tables": _layout(lambda text: (len(TABLE_RULE.findall(text)),)),
    "table_rows": _layout(_table_rows),
    "code_blocks": _layout(lambda text: ((text.count("```") + 1) // 2,)),
    "bold": _layout(_matches(r"\*\*[^\s*][^\n*]*+\*\*", prose_only=True)),
    "highlights": _layout(_matches(r"\*\*[^\n*]++\*\*|\*[^\s*][^\n*]*+\*")),
    "titles": _layout(_matches(r"<<[^\n<>]++>>")),
    "placeholders": _layout(_matches(r"\[[^\n\[\]]*+\]")),
    "html_tags": _layout(_matches(r"</[a-z][a-z0-9]{0,9}>|<br ?/?>", prose_only=True)),
    "citations": Unit(_matches(_CITATION), Group.CONSTRAINT, "citations", version=2),
    "capital_words": _marks(r"\b[A-Z]++(?>['’-][A-Z]++)*+\b", "case"),
    "emoji": _marks(f"{_EMOJI}(?:[\ufe0f\U0001f3fb-\U0001f3ff\U0001f1e6-\U0001f1ff]|\u200d.)*", "content"),
    "links": _marks(r"https?://\S+|\bwww\.\S+", "content"),
    "hashtags": _marks(r"(?<![\w#&/])#(?!\d+\b)\w+#?", "content"),
    "digits": _marks(r"\d+", "content"),
    "questions": _marks(r"\?+(?!\w+=)|？+"),
    "exclamations": _marks(r"!+(?![=\[])|！+"),
    "commas": _marks(r"[,，]"),
    "asterisks": _marks(r"\*"),
    "semicolons": _marks(r"[;；]"),
    "colons": _marks(r":(?![/\d])|："),
    "dashes": _marks(r"—+"),
    "parentheses": _marks(r"[(（]"),
    "quotation_marks": _marks(r'["“”]'),
    "punctuation": _marks(r"[,.!?;:，。！？；：、]"),
    "contractions": _marks(
        r"(?i)\b(?:[a-z]{1,6}n['’]t|[a-z]{1,5}['’](?:re|ve|ll|m|d)|(?:it|that|let|there)['’]s)\b", "content"
    ),
}

PIECES: dict[str, Callable[[str], list[str]]] = {
    "item": lambda text: items(text) or lines(text),
    "line": lines,
    "sentence": sentences,
    "paragraph": paragraphs,
}
