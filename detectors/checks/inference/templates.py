"""Reading a layout that the prompt shows or names: a template, a table, tags, sections, a pattern."""

import re
from collections.abc import Iterator

from detectors.checks.catalog.answers import Pattern, Sections
from detectors.checks.catalog.counts import COUNTS
from detectors.checks.catalog.documents import Csv, TableColumns, Tags, Yaml
from detectors.checks.catalog.units import TABLE_RULE
from detectors.checks.inference import phrases
from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.phrases import any_of, finder
from detectors.checks.inference.shapes import allows_fence
from detectors.checks.rule import Rule

_SLOT = re.compile(
    r"\{\{?[^{}\n]{1,60}\}\}?|<[^<>\n]{1,80}>|\[(?![ x]\])[^\[\]\n]{2,80}\]|\.\.\.|…+"
    r"|_{3,}|(?<![A-Za-z])(?:X+|x{2,}|N|n(?=/))(?![A-Za-z])|^\([^()]{3,60}\)$"
)
_LINE_LABEL = re.compile(
    r"(?:\d[.)] |- )?(#{1,4} [^<\[{(\n]{2,40}$|【[^【】]{1,12}】"
    r"|\*{0,2}[^\W\d][\w /&'-]{0,24}\*{0,2}[:：]|[A-E]\)|\[[A-Z_ ]{2,20}\](?= [a-z])|\*\*[^*]{2,30}\*\*$)"
)
_EACH_LINE = finder("(?:each|every|per) (?:line|row|item|entry|bullet), each written", "每行 每一?条")
_INLINE = re.compile(
    r"(?:form(?:at)?(?: of| is)?|template|pattern|read|like|as|with|line"
    r"|message|格式[为是]?|形如|写成|按照?)[:：]? ?"
    r"(?:[\"“`']([^\"”`\n]{3,160})[\"”`']|(?<=[:： ])([^\"“`'\n]{3,160}?)(?:, e\.g\..*|[.。]?$))"
)
_TAG = re.compile(r"<([a-z][\w-]{0,30})>", re.I)
_TAGGED_INPUT = finder(
    "provided, given, below, above, will be, is in, are in, arrives?, based on, from "
    "(?!now)[a-z<]+, using the, read, ignore, treat",
    "根据 提供",
)
_SECTIONS = re.compile(
    any_of(
        "sections?, headings?, headers, (?:organi[sz]e|structure|group)[a-z ]{1,30} under",
        "部分 小?标题 依次 板块 章节 模块",
    )
    + r"(?:[ ,]{0,2}\(?"
    + any_of(
        "(?:in )?(?:this|that|the following)(?: exact)? order, in order, which, must be, exactly, "
        "titled, named, called, labell?ed, are",
        "分[二两三四五六\\d][块个] 按顺序 依次 分别 为 是 组织 输出 组成",
    )
    + r"\)?)*+[ :]{0,2}"
)
_NUMBERED = re.compile(r"(section|day|part|paragraph|chapter|step) x\b", re.I)
_NAMES_A_TEMPLATE = re.compile(
    r"(?:format|template|structure|layout|scaffold|skeleton|like|as\b|格式"
    r"|模板)[^.。]{0,40}(?::|below\.|$(?<=form))$"
)
_IN_ORDER = re.compile("order|then|顺序|依次|再")
# Spellings of a value's form, and what a reply that is only such a value matches.
_VALUE_FORMS = {
    finder("#?rrggbb, hex (?:colou?r|code)"): r"^#?[0-9A-Fa-f]{6}$",
    finder("hh:mm(?!:), 24-hour"): r"^(?:[01]\d|2[0-3]):[0-5]\d$",
    finder("hh:mm:ss"): r"^\d\d:[0-5]\d:[0-5]\d$",
    finder("kebab-case, url slug"): r"^[a-z0-9]+(?:-[a-z0-9]+)*$",
    finder("snake_case"): r"^[a-z0-9]+(?:_[a-z0-9]+)*$",
    finder("camelcase"): r"^[a-z][A-Za-z0-9]*$",
    finder("e\\.164"): r"^\+\d{7,15}$",
    finder("(?:two|2)-letter [a-z0-9 -]{0,24}code, alpha-2, iso 639-1"): r"^[A-Za-z]{2}$",
    finder("(?:three|3)-letter [a-z0-9 -]{0,24}code, iata code, iso 4217"): r"^[A-Za-z]{3}$",
}


def read_shown_layout(clause: Clause) -> Iterator[Rule]:
    if "boxed{" in clause.source.words and not clause.negated(len(clause.plain)):
        yield Sections(("\\boxed{",))
        return
    if not clause.shows_output or clause.negated(len(clause.plain.partition(":")[0])):
        return
    if block := _block_below(clause):
        yield from _block_rules(block, clause)
    elif (inline := _INLINE.search(clause.source.words)) and _SLOT.search(shown := inline[1] or inline[2]):
        shown = re.sub(r"^(?:for|in|of|to) [a-z ]{1,30}: ", "", shown)
        is_quoted_or_filled = inline[1] or re.search(r"[<\[{]", shown)
        if is_quoted_or_filled and not re.search(
            r"</|<<|\btags?\b|placeholder|bracket|cit|占位|括号|引用", clause.sentence + shown
        ):
            yield from _line_rules(shown, clause)


def _block_below(clause: Clause) -> list[str]:
    """The lines shown under the clause, up to where prose resumes."""
    own_line, _, below = (clause.source.words + clause.following).partition("\n")
    if not clause.sentence.endswith(clause.plain) or len(own_line.rstrip()) > len(clause.source.words):
        return []
    if below.lstrip().startswith("```"):
        return below.split("```")[1].partition("\n")[2].strip("\n").splitlines()
    first, *rest = below.strip().split("\n\n")
    for paragraph in rest:
        if not (_has_slot(paragraph) or paragraph.startswith(("#", "**", "【"))) or len(paragraph) > 300:
            break
        if paragraph.startswith("#") and not (first.startswith("#") and _has_slot(paragraph)):
            break
        first += f"\n{paragraph}"
    return first.splitlines()


def _has_slot(text: str) -> bool:
    return any(map(_SLOT.search, text.splitlines()))


def _block_rules(block: list[str], clause: Clause) -> Iterator[Rule]:
    text, first = "\n".join(block), block[0].strip()
    if first.startswith(('{"', '["', "[{", "class ", "interface ", "type ")) or first in ("{", "["):
        return
    if tags := tuple(dict.fromkeys(tag for tag in _TAG.findall(text) if f"</{tag}>" in text)):
        yield Tags(tags)
    elif TABLE_RULE.search(text) or (first.count("|") > 2 and first.startswith("|")):
        yield COUNTS["tables"](min=1)
        if columns := tuple(
            cell.strip() for cell in first.split("|") if cell.strip() and not _SLOT.search(cell)
        ):
            yield TableColumns(columns)
    elif "yaml" in clause.nearby and (keys := tuple(re.findall(r"^(\w+):", text, re.M))):
        yield Yaml(keys, fence=allows_fence(clause))
    elif re.fullmatch(r"\w+(?:,\w+)+", first) and (len(block) > 1 or "csv" in clause.nearby):
        yield Csv(tuple(first.split(",")) if len(block) > 1 else (), fence=allows_fence(clause))
    elif len(block) == 1 or "::" in first or _EACH_LINE.search(clause.sentence):
        yield from _line_rules(first, clause)
    elif (names := _line_labels(block)) and (_has_slot(text) or _NAMES_A_TEMPLATE.search(clause.sentence)):
        yield Sections(names)


def _line_labels(block: list[str]) -> tuple[str, ...]:
    """The fixed words that start a template's lines. A list of rules or definitions has none."""
    names = []
    for line in map(str.strip, block):
        label = _LINE_LABEL.match(line)
        rest = line[label.end() :].strip() if label else line
        if label and (
            _SLOT.search(rest) or not rest or (len(rest.split()) < 7 and line[0] not in "-*123456789")
        ):
            names.append(label[1])
        elif not (
            _SLOT.search(line)
            or line.startswith(("-", "*", "(", "（"))
            or (names[-1:] and names[-1][0] == "#")
        ):
            break
    is_rule = any(phrases.SETTING.fullmatch(name.lower().strip("*:：")) for name in names)
    is_filled_in = len(names) > 1 or _SLOT.search(block[0])
    return tuple(dict.fromkeys(names)) if is_filled_in and not is_rule else ()


def _line_rules(line: str, clause: Clause) -> Iterator[Rule]:
    """A one-line template binds its fixed words, or else its punctuation."""
    fixed = [piece.strip(" .。") for piece in _SLOT.split(line)] if _SLOT.search(line) else []
    marks = re.findall(r"^- \[ \]|::|->|=>|→|\|| [-–—=] ", line)
    if _EACH_LINE.search(clause.sentence):
        if pieces := marks or [piece for piece in fixed if piece]:
            one_line = "".join(f".*{re.escape(piece)}".replace("\\ ", " ") for piece in pieces) + ".*"
            yield Pattern(f"^(?:{one_line}(?:\n+|$))+$")
    elif re.match(r"\[[A-Z_ ]{3,20}\] [a-z<]", line):
        yield Pattern(r"^\[[^\]]+\] ")
    elif names := tuple(marks or (piece for piece in fixed if piece)):
        if all(
            len(name.split()) < 7 and not re.search(r"\b(?:where|or|e\.g)\b|其中", name) for name in names
        ):
            yield Sections(tuple(re.sub(r"(?<=\ba)n?$", "", name) for name in names))
    elif (
        (label := _LINE_LABEL.match(line))
        and re.search(r"\bform(?:at)?\b|line like|格式", clause.sentence)
        and len(line) < 40
    ):
        yield Sections((label[1],))


def read_value_form(clause: Clause) -> Iterator[Rule]:
    for spelling, regex in _VALUE_FORMS.items():
        if (found := spelling.search(clause.unquote(clause.plain).lower())) and not clause.negated(
            found.start()
        ):
            alone = phrases.ONLY.search(clause.sentence) or (clause.system and len(clause.turn_text) < 90)
            if alone and not re.search(
                "variable|keys|fields|column|identifiers|names|times", clause.sentence
            ):
                yield Pattern(regex)


def read_tags(clause: Clause) -> Iterator[Rule]:
    written = clause.unquote(clause.text)
    tags = tuple(dict.fromkeys(_TAG.findall(written))) if "<" in written else ()
    if not tags or _TAGGED_INPUT.search(clause.plain) or clause.negated(len(clause.plain.partition("<")[0])):
        return
    if re.search(r"\btags?\b|标签|inside|between", clause.sentence) or "</" in written:
        of_input = phrases.INPUT.search(clause.plain) or re.search(
            "summari[sz]e the|translate the|answer the|(?:are|is) [^.]{0,40}wrapped", clause.plain
        )
        given = (
            tag for tag in tags if f"<{tag}>\n" in clause.turn_text or tag in ("br", "p", "b", "li", "div")
        )
        if not of_input and (wanted := tuple(sorted(set(tags) - set(given), key=tags.index))):
            yield Tags(wanted)


def read_sections(clause: Clause) -> Iterator[Rule]:
    plain = clause.plain
    if numbered := _NUMBERED.search(clause.unquote(clause.text)):
        count = re.search(r"([1-9]\d?) (?:sections|parts)", clause.nearby)
        yield Sections(tuple(f"{numbered[1]} {n + 1}" for n in range(int(count[1]) if count else 1)))
        return
    named = clause.quotations or re.findall(
        r"(?<= )#{1,4} \w[\w ]{1,30}?(?=,| and |\W*$)", clause.source.words
    )
    labels = tuple(
        text for text in named if re.fullmatch(r"#{1,4} .{1,30}|[^:：]{1,20}[:：]|【.{1,12}】", text)
    )
    lead = _SECTIONS.search(plain)
    if (
        (len(labels) < 2 and not lead)
        or clause.negated(len(plain.partition(":")[0]))
        or phrases.INPUT.search(plain)
    ):
        return
    ordered = bool(_IN_ORDER.search(clause.sentence))
    if len(labels) > 1 and not re.search(r"\b(?:or|either|if)\b|或", clause.sentence):
        yield Sections(labels, ordered)
    elif lead:
        names = clause.list_at(lead.end(), longest=4)
        is_literal = all(name[0] in "#【" or name[0].isupper() for name in names) or clause.quoted_list(
            lead.end()
        )
        if len(names) > 1 and (is_literal or (":" in lead[0] and phrases.CHINESE.search(plain))):
            yield Sections(names, ordered or not plain[lead.end() :])
