"""What a shown line or block binds: its labels, its fixed words, its marks, or the shape of a value."""

import re
from collections.abc import Iterator
from itertools import takewhile

from detectors.checks.catalog.answers import Pattern, Sections
from detectors.checks.inference.cues import SLOT, literal
from detectors.checks.inference.fields import described
from detectors.checks.inference.phrases import finder
from detectors.checks.rule import Rule

_LABEL = re.compile(
    r"(?:\d[.)] |- )?(#{1,4} [^<\[{(\n]{2,40}$|【[^【】]{1,12}】|\*{0,2}[^\W\d][\w /&'-]{0,24}\*{0,2}[:：](?!//|MM)"
    r"|[A-Z][A-Z_\d]{1,24}=|[A-E]\)|\[[A-Z_ ]{2,20}\](?= [a-z])|\*\*[^*]{2,30}\*\*$)"
)
# Labels of a list of rules or of a worked example, which are no template.
_SETTING = finder(
    """tone, length, language, style, format, audience, voice, rules?, user, assistant, input, output, customer,
    examples?, role, task, max[a-z ]*, markdown, emojis?, for (?:example|instance), good, bad, in, out""",
    "语气 长度 语言 风格 字数 用户 输入 输出 要求 例如 示例",
)
_MARK = re.compile(r"^- \[ \]|::|->|=>|→|[|｜\t]|——|(?<= )[-–—=>/@·](?= )|(?<=\w);(?=\w)")
_BRACKETED_START = re.compile(r"\[[A-Z_ ]{3,20}\] ")
_VALUE = re.compile(
    r"(?=.*(?:\d|[X#N]{2}|HH))(?=.*[^\w\s]|.* .*\d{4}$)[^\s]{1,24}(?: [A-Z\d][^\s]{0,12}){0,2}"
)
_VALUE_PIECE = re.compile(
    r"(?P<amount>\d{1,3}(?:,\d{3})+)|(?P<decimals>(?<=\d\.)\d+(?![.\d]))|(?P<year>\d{4}\b)"
    r"|(?P<digits>\d+|#+|\b(?:N+|HH|MM|SS|YYYY|YY|DD)\b)|(?P<any>X{2,})|(?P<word>[A-Za-z]+)|.",
)
_DESCRIBES = re.compile(r"\b(?:where|or|e\.g)\b|其中")


def of_value(shown: str, anchored: bool) -> Pattern | None:
    """ "$1,250.00" or "INV-2024-001": other digits and letters, in the same places."""
    if not _VALUE.fullmatch(shown) or re.search(r"[<{\[]|:$|: |\.$", shown):
        return None
    pieces = []
    for piece in _VALUE_PIECE.finditer(shown):
        classes = {
            "amount": r"\d{1,3}(?:,\d{3})*",
            "decimals": rf"\d{{{len(piece[0])}}}",
            "year": r"\d+",
            "digits": r"\d[\d,]*",
            "any": r"\w+",
            "word": r"[A-Z\d]+" if piece[0].isupper() else r"\pL+",
        }
        pieces.append(classes.get(piece.lastgroup or "", literal(piece[0])))
    regex = "".join(pieces)
    return Pattern(rf"^-?{regex}\.?$" if anchored else rf"{regex}(?:\D|$)")


def of_line(line: str, on_every_line: bool) -> Iterator[Rule]:
    """A line binds its marks if it has any, or else the words around its slots, or else its label."""
    marks = _MARK.findall(SLOT.sub("_", line))
    slotted = re.sub(r"\([a-z ]{3,30}\)", "(…)", line)
    fixed = [words for piece in SLOT.split(slotted) if (words := piece.strip(" .。"))]
    has_words = SLOT.search(line) and not any(len(w.split()) > 8 or _DESCRIBES.search(w) for w in fixed)
    label = _LABEL.match(line)
    if _BRACKETED_START.match(line):
        yield Pattern(r"^\[[^\]]+\] ")
    elif pieces := marks or (fixed if has_words and on_every_line else []):
        one_line = "".join(f".*{literal(piece)}" for piece in pieces) + ".*"
        yield Pattern(f"^(?:{one_line}(?:\n+|$))+$" if on_every_line else one_line)
    elif has_words and fixed:
        yield Sections(tuple(re.sub(r"(?<=\ba)n?$", "", words) for words in fixed))
        yield from _of_filling(line)
    elif (
        label
        and len(line) < 60
        and (label[1][0].isupper() or not label[1].isascii())
        and not _is_setting(label[1])
    ):
        yield Sections((label[1],))


def of_lines(block: list[str], is_named: bool) -> Iterator[Rule]:
    """Lines with the same marks are rows. Lines with labels are a template, if it has slots or is named one."""
    if len(marks := {tuple(_MARK.findall(line)) for line in block}) == 1 and marks != {()}:
        if is_named and marks != {("->",)} and marks != {("→",)}:
            yield from of_line(block[0], on_every_line=True)
        return
    lines = list(takewhile(lambda line: not _is_prose(line, block), map(str.strip, block)))
    labels = [label[1] for line in lines if (label := _LABEL.match(line)) and _is_a_blank(line, label)]
    is_template = (is_named and len(labels) > 1) or (labels and any(map(SLOT.search, lines)))
    if is_template and not any(map(_is_setting, labels)):
        yield Sections(tuple(dict.fromkeys(labels)))
        for line in lines:
            yield from _of_filling(line)
        if labels[0].endswith("="):
            yield Pattern(r"^(?:\w+=.*(?:\n+|$))+$")
    elif not labels[1:] or _is_setting(labels[0]) is False and _is_setting(labels[-1]):
        if SLOT.search(block[0]) or _MARK.search(block[0]) or is_named:
            yield from of_line(block[0], on_every_line=False)


def _is_setting(label: str) -> bool:
    return bool(_SETTING.fullmatch(label.lower().strip("*:：")))


def _is_prose(line: str, block: list[str]) -> bool:
    is_part = _LABEL.match(line) or SLOT.search(line) or line.startswith(("-", "*", "(", "（"))
    return not (is_part or block[0].startswith("#"))


def _is_a_blank(line: str, label: re.Match[str]) -> bool:
    """A label before a slot or a few words. Before a long sentence, it names a rule or a term."""
    rest = line[label.end() :].strip()
    return bool(SLOT.search(rest) or not rest or (len(rest.split()) < 12 and line[0] not in "-*123456789"))


def _of_filling(line: str) -> Iterator[Rule]:
    """ "Verdict: <pass|fail>" and "Score: X/10" also say what follows the label."""
    if not (label := _LABEL.match(line)):
        return
    rest, lead = line[label.end() :].strip(), f"(?i){literal(label[1].strip('*:：'))}\\W*"
    if out_of := re.fullmatch(r"\S+(/\d+)", rest):
        yield Pattern(rf"{lead}[\d.]+ ?{out_of[1]}")
    elif re.search(r"[|/]| or ", rest) and (options := described(rest.strip("[]{}")).get("enum")):
        yield Pattern(f"{lead}(?:{'|'.join(literal(o) for o in options if isinstance(o, str))})")
