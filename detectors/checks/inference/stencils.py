"""What a shown line or block binds: its labels, its fixed words, its marks, or the shape of a value."""

import re
from collections.abc import Iterator
from itertools import takewhile

from detectors.checks.catalog.answers import Date, Pattern, Sections
from detectors.checks.inference.cues import SLOT, literal
from detectors.checks.inference.fields import described
from detectors.checks.inference.phrases import finder
from detectors.checks.rule import Rule

_LABEL = re.compile(
    r"(?:\d[.)] |- )?(#{1,4} [^<\[{(\n]{2,40}$|【[^【】]{1,12}】"
    r"|\*{0,2}[^\W\d][\w /&'-]{0,24}\*{0,2}[:：](?!//|MM)"
    r"|[A-Z][A-Z_\d]{1,24}=|[A-Z][A-Za-z ]{1,24} -(?= ?$| [.<\[{])|[A-E]\)"
    r"|\[[A-Z_ ]{2,20}\](?= [a-z])|\*\*[^*]{2,30}\*\*$)"
)
# Labels of a list of rules or of a worked example, which are no template.
_SETTING = finder(
    """tone, length, language, style, format, audience, voice, rules?, user, assistant, input, output,
    customer, examples?, role, task, max[a-z ]*, markdown, emojis?, for (?:example|instance), good, bad,
    in, out""",
    "语气 长度 语言 风格 字数 用户 输入 输出 要求 例如 示例",
)
# What stays the same from one line to the next: separators, the marks of a code, the shape of a date or time.
_MARK = re.compile(
    r"(?P<date>\d{4}-\d\d-\d\d)|(?P<time>\b(?:\d\d?|HH|MM):(?:\d\d|MM|SS)\b)"
    r"|(?P<year>\((?:[A-Z]\w+, )?(?:\d{4}|Year)\))|(?P<score>(?<=[a-z] )\d\d?-\d\d?(?= [A-Z]))|^>(?=\w)"
    r"|^- \[ \]|::|->|=>|→|[|｜\t]|——|(?<= )[-–—=>/@·](?= \S)|(?<=\w);(?=\w)"
    r"|(?:^|(?<=[&? ]))[a-z_]{1,30}=(?=\S)|(?P<scope>(?<=[a-z])\(\w+\):(?= ))"
    r"|\([A-Z][a-z]+:|(?<=\w)/(?=\w+/\w)"
)
_SHAPES = {
    "date": r"\d{4}-\d\d-\d\d",
    "time": r"\d:\d\d",
    "scope": r"\(.+\): ",
    "year": r"\d{4}\)",
    "score": r"\d[-–]\d",
}
_BRACKETED_START = re.compile(r"\[[A-Z\d:_ ]{3,20}\] |【(?:标题|类别|名称)】")
_VALUE = re.compile(
    r"(?=.*(?:\d|[X#NY]{2}|HH))(?=.*[^\w\s]|.*年|.* .*\d{4}$)[^\s]{1,24}(?: [A-Z\d][^\s]{0,12}){0,2}"
)
_VALUE_PIECE = re.compile(
    r"(?P<mixed>\d*[A-Z]{1,4}\d[A-Z\d]*)|(?P<amount>\d{1,3}(?:,\d{3})+)"
    r"|(?P<decimals>(?<=\d\.)\d+(?![.\d]))|(?P<year>\d{4}\b)"
    r"|(?P<digits>\d+|#{2,}|\bN\b)|(?P<places>\b(?:NN+|(?:HH|MM|SS|YY|DD)+)\b)"
    r"|(?P<any>X{2,})|(?P<word>[A-Za-z]+)|.",
)
_A_VERDICT = finder(
    "result, status, verdict, decision, priority, severity, risk, sentiment, outcome",
    "结[果论] 状态 等级 优先级",
)
_DESCRIBES = re.compile(r"\b(?:where|or|e\.g)\b|其中")


def of_value(shown: str, anchored: bool) -> Pattern | None:
    """ "$1,250.00" or "INV-2024-001": other digits and letters, in the same places."""
    if not _VALUE.fullmatch(shown) or re.search(r"[<{\[|]|[^\x00-\x7f年月日元¥￥€£]|:$|: |\.$", shown):
        return None
    pieces = []
    for piece in _VALUE_PIECE.finditer(shown):
        classes = {
            "amount": r"\d{1,3}(?:,\d{3})*",
            "decimals": rf"\d{{{len(piece[0])}}}" if shown.count(".") == 1 else r"\d+",
            "year": r"\d+",
            "digits": r"\d[\d,]*",
            "places": rf"\d{{{len(piece[0])}}}",
            "mixed": r"[A-Za-z\d]+",
            "any": r"\w+",
            "word": r"[A-Z\d]+" if piece[0].isupper() else r"\pL+",
        }
        pieces.append(classes.get(piece.lastgroup or "", literal(piece[0])))
    regex = "".join(pieces)
    return Pattern(rf"^-?{regex}\.?$" if anchored else rf"{regex}(?:\D|$)")


def of_line(line: str, on_every_line: bool) -> Iterator[Rule]:
    """A line binds its marks if it has any, or else the words around its slots, or else its label."""
    marks = _marks(line)
    slotted = re.sub(r"\([a-z ]{3,30}\)", "(…)", line)
    fixed = [words for piece in SLOT.split(slotted) if (words := piece.strip(" .。"))]
    if re.match(r"(?:- )?[<\[{]", line) and slotted != line:  # Its bare words stand for something, too.
        fixed = re.findall(r"[^\w\s]", "".join(fixed))
    has_words = SLOT.search(line) and not any(len(w.split()) > 8 or _DESCRIBES.search(w) for w in fixed)
    label = _LABEL.match(line)
    if _BRACKETED_START.match(line):
        yield Pattern(r"^(?:[\[【].+[\]】].*(?:\n+|$))+$" if on_every_line else r"^[\[【].+[\]】]")
    elif pieces := marks or (tuple(map(literal, fixed)) if has_words and on_every_line else ()):
        one_line = "".join(f".*{piece}" for piece in pieces) + ".*"
        yield Pattern(f"^(?:{one_line}(?:\n+|$))+$" if on_every_line else one_line)
    elif has_words and fixed:
        yield Sections(tuple(re.sub(r"(?<=\ba)n?$", "", words) for words in fixed))
        yield from _of_filling(line)
    elif label and len(line) < 60 and not _is_setting(label[1]):
        # "TOTAL: 99" has a fixed label. In "Term: meaning", only the colon is sure to stay.
        is_filled_in = re.match(r" ?[\dA-Z$]", line[label.end() :]) and not label[1][0].islower()
        if is_filled_in or label[1][0] in "#【*":
            yield Sections((label[1],))
        elif on_every_line:
            yield Pattern(r"^(?:.+[:：].*(?:\n+|$))+$")


def of_lines(block: list[str], is_named: bool) -> Iterator[Rule]:
    """Lines with the same marks are rows. Lines with labels are a template, given a slot or a cue."""
    if len(marks := set(map(_marks, block))) == 1 and marks != {()} and not _LABEL.match(block[0]):
        if is_named and not marks & {("->",), ("→",), ("=>",)}:  # Arrows show an input and its answer.
            yield from of_line(block[0], on_every_line=True)
        return
    lines = list(takewhile(lambda line: not _is_prose(line, block), map(str.strip, block)))
    labels = [label[1] for line in lines if (label := _LABEL.match(line)) and _is_a_blank(line, label)]
    has_blanks = any(map(SLOT.search, lines)) or (len(labels) > 1 and lines[-1].endswith(":"))
    is_template = (is_named and len(labels) > 1) or (labels and has_blanks)
    if is_template and not any(map(_is_setting, labels)):
        yield Sections(tuple(dict.fromkeys(labels)))
        for line in lines:
            yield from _of_filling(line)
        if labels[0].endswith("="):
            yield Pattern(r"^(?:\w+=.*(?:\n+|$))+$")
    elif is_named and (len(labels) < 2 or _is_setting(labels[-1])):  # One line, and a remark or an example.
        yield from of_line(block[0], on_every_line=False)


def _marks(line: str) -> tuple[str, ...]:
    unslotted = line if line.startswith("- [ ]") else SLOT.sub("_", line)
    return tuple(_SHAPES.get(mark.lastgroup or "") or literal(mark[0]) for mark in _MARK.finditer(unslotted))


def _is_setting(label: str) -> bool:
    return bool(_SETTING.fullmatch(label.lower().strip("*:：")))


def _is_prose(line: str, block: list[str]) -> bool:
    is_part = _LABEL.match(line) or SLOT.search(line) or line.startswith(("-", "*", "(", "（"))
    return not (is_part or block[0].startswith("#"))


def _is_a_blank(line: str, label: re.Match[str]) -> bool:
    """A label before a slot or a few words. Before a long sentence, it names a rule or a term."""
    rest = line[label.end() :].strip()
    return bool(SLOT.search(rest) or not rest or (len(rest.split()) < 12 and line[0] not in "-*123456789"))


def _barred(label: str, filling: str) -> str:
    """After "Result:", Pass/Fail is a choice. After "Owner:", name/team is not."""
    filling = filling.strip("[]{}")
    return re.sub("/| or ", "|", filling) if _A_VERDICT.search(label.lower()) else filling


def _of_filling(line: str) -> Iterator[Rule]:
    """ "Verdict: <pass|fail>" and "Score: X/10" also say what follows the label."""
    if re.search(r"\d{4}-\d\d-\d\d|YYYY-MM-DD", line):
        yield Date()
    if not (label := _LABEL.match(line)):
        return
    rest, lead = line[label.end() :].strip(), f"(?i){literal(label[1].strip('*:：'))}\\W*"
    if out_of := re.fullmatch(r"\S+(/\d+)", rest):
        yield Pattern(rf"{lead}[\d.]+ ?{out_of[1]}")
    elif re.search(r"[|/]| or ", rest) and (options := described(_barred(label[1], rest)).get("enum")):
        yield Pattern(f"{lead}(?:{'|'.join(literal(o) for o in options if isinstance(o, str))})")
