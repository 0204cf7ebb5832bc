"""Reading the sections and tags that a sentence names."""

import re
from collections.abc import Iterator

from detectors.checks.catalog.answers import Sections
from detectors.checks.catalog.documents import Tags
from detectors.checks.inference import cues, phrases
from detectors.checks.inference.clauses import Clause, Mood
from detectors.checks.inference.phrases import QUOTE, finder
from detectors.checks.rule import Rule

TAG = re.compile(r"(?<!<)<([^\W\d][\w-]{0,30})(?: \w+=[^<>]{1,60})?>")
_HOLDS = finder(
    "tags?, inside, between, within, wrap[a-z]*, enclos[a-z]+, elements?, block", "标签 放在 包裹 包起"
)
_TAGGED_INPUT = finder(
    """provided, given, below, above, will be, is in, are in, arrives?, based on, from (?!now)[a-z<]+,
    using the, read, ignore, treat, (?:summari[sz]e|translate|answer) the, (?:are|is) [^.]{0,40}wrapped""",
    "根据 提供",
)
_HTML = {"br", "p", "b", "li", "div"}
SECTION = finder(
    """sections?, (?:sub)?headings?, headers, parts,
    (?:organi[sz]e|structure|group)[a-z ]{0,30}(?: under| as|(?=:))""",
    "部分 标题 依次 板块 的顺序 章节 模块 小节",
)
_NAMES_FOLLOW = re.compile(rf"[:(] ?|(?<= )(?=[A-Z#])|(?=【|{QUOTE})")
_A_HEADING = re.compile(r"#{1,4} .{1,30}|[^:：]{1,20}[:：]|【.{1,12}】")
_BARE_HEADING = re.compile(r"(?<= )#{1,4} \w[\w ]{1,30}?(?=,| and |\W*$)|【[^【】]{1,12}】")
_TITLED = re.compile(r"(?:titled|called|named|headed|labell?ed|heading) $")
_NUMBERED = re.compile(r"(section|day|part|paragraph|chapter|step) x\b", re.I)
_SERIES = re.compile(r"\b(([A-Z][A-Za-z]{2,12}) 1)\b.{1,12}(\2 2)\b")
_MARKS = finder("label[a-z]*, mark[a-z]*, noted?, head[a-z]*, titled?, start, begin")
_IN_ORDER = re.compile("order|then|followed|顺序|依次|再")
_EITHER = re.compile(r"\b(?:or|either|if)\b|或")


def read_tags(clause: Clause) -> Iterator[Rule]:
    written = clause.unquote(clause.text)
    tags = tuple(dict.fromkeys(TAG.findall(written))) if "<" in written else ()
    lead = clause.plain.partition("<")[0]
    if (
        not tags
        or _TAGGED_INPUT.search(clause.plain)
        or clause.negated(len(lead))
        or cues.is_output(lead) is False
    ):
        return
    wanted = tuple(tag for tag in tags if tag not in _HTML and f"<{tag}>\n" not in clause.turn_text)
    if wanted and ("</" in written or (_HOLDS.search(clause.sentence) and "bracket" not in clause.plain)):
        yield Tags(wanted)


def read_sections(clause: Clause) -> Iterator[Rule]:
    if numbered := _NUMBERED.search(clause.unquote(clause.text)):
        count = re.search(r"([1-9]\d?) (?:sections|parts)", clause.nearby)
        yield Sections(tuple(f"{numbered[1]} {n + 1}" for n in range(int(count[1]) if count else 1)))
        return
    if (series := _SERIES.search(clause.unquote(clause.text))) and _MARKS.search(clause.plain):
        if not clause.negated(series.start(), len(clause.plain)):
            yield Sections((series[1], series[3]))
        return
    marked = tuple(
        filter(_A_HEADING.fullmatch, clause.quotations or _BARE_HEADING.findall(clause.source.words))
    )
    cue = SECTION.search(clause.plain)
    if len(marked) < 2 and not cue:
        return
    lead = re.split(":|, and ", clause.plain)[0]
    if clause.mood is Mood.REMARK and not (cues.is_output(lead) or re.search("must|every|each|always", lead)):
        return
    if (
        clause.negated(cue.start() if cue else len(lead))
        or cues.is_output(lead) is False
        or re.search("csv|table|表格", lead)
    ):
        return
    names = marked if len(marked) > 1 and not _EITHER.search(clause.sentence) else _listed_names(clause)
    if names:
        yield Sections(names, ordered=bool(_IN_ORDER.search(clause.sentence)) or clause.plain.endswith(":"))


def _listed_names(clause: Clause) -> tuple[str, ...]:
    """Any list in the clause that capitals, marks or quotes show to be meant to the letter."""
    named = re.findall(rf"{QUOTE}(?= (?:section|heading))", clause.plain)
    if named and len(named) == len(re.findall(QUOTE, clause.plain)) and not _EITHER.search(clause.plain):
        return tuple(filter(str.strip, map(clause.unquote, named)))
    for _, lead in zip(range(6), _NAMES_FOLLOW.finditer(clause.text), strict=False):
        before, rest = clause.plain[: lead.end()], clause.plain[lead.end() :]
        if cues.EXAMPLE.search(before) or _EITHER.search(rest):
            continue
        names = tuple(name.removeprefix("then ") for name in cues.listed(clause, lead.end(), longest=4))
        names = tuple(filter(None, re.split("[—→]+", names[0]))) if len(names) == 1 else names
        is_quoted = bool(clause.quoted_list(lead.end()))
        is_marked = all(name[0] in "#【" or name[0].isupper() for name in names)
        is_literal = is_quoted or is_marked or (":" in lead[0] and phrases.CHINESE.search(clause.plain))
        if (len(names) > 1 and is_literal) or (is_quoted and _TITLED.search(before)):
            return names
    return ()
