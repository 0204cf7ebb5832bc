"""Finding the template or sample that a prompt shows as the form of the reply."""

import re
from collections.abc import Iterator

from detectors.checks.catalog.answers import Pattern, Sections
from detectors.checks.catalog.counts import COUNTS
from detectors.checks.catalog.documents import Csv, TableColumns, Tags, Yaml
from detectors.checks.catalog.units import TABLE_RULE
from detectors.checks.inference import cues, stencils
from detectors.checks.inference.answers import DATE_FORMAT
from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.cues import ALONE, SLOT
from detectors.checks.inference.material import PASTED
from detectors.checks.inference.phrases import ANSWERING, VERB, any_of, finder
from detectors.checks.inference.sections import TAG
from detectors.checks.inference.shapes import allows_fence
from detectors.checks.rule import Rule

_EACH_LINE = finder(
    "(?:each|every|per|own|to a) (?:line|row|item|entry|bullet), each written", "每行 每一?条(?!回) 一行一"
)
_LEADS_TO_SAMPLE = re.compile(
    any_of(
        r"""form(?:at)?(?:ted)?(?: of| is| as)?, template, pattern, reads?, like(?: this| so)?, as, with,
        line, message, record,?, style, e\.g\.,?, example,?""",
        "格式[为是如]? 形如 写成 按照? 例如 模板 示例",
    )
    + r"(?:[:：]| ?→| ->)? ?|[:：] ?",
    re.I,
)
_SAMPLE = re.compile(
    r"[\"“`']([^\"”`\n]{3,160})[\"”`']"
    r"|(?<![A-Za-z])([^\"“`\n]{3,160}?)(?:,? \(?(?:e\.g\.|for (?:instance|example)).*|，例如.*|[.。]?$)"
)
_RUNS_ON = re.compile(
    r"(?:,? (?:and|or|with|without|so|only|no|nothing|then)\b|\. (?!\()|，"
    r"| ?这[样种]|(?<=[A-Z\d]) \((?=[A-Z\d-]{4})).*"
)
_LEGEND = re.compile(r"(?<=\d) \([YMDHS:/. -]{4,}\).*")  # As in "01:05:30 (HH:MM:SS)".
_RUNS_ON_AFTER_SLOT = re.compile(r"(?<=[\]>}]),? (?:before|and nothing|so|with no|followed|where)\b.*")
_NOT_A_TEMPLATE = re.compile(r"</|<<|\btags?\b|placeholder|bracket|\bcit|占位|括号|引用|https?:|\{\s*[\"']")
_NAMES_A_TEMPLATE = finder(
    """format(?:ted)?, form, template, structure, layout, scaffold, skeleton, outline, like, as, pattern,
    style, way, thus, looks?, mirror, copy, labels, written, shape, modell?ed, mimic, convention,
    reads?, write, rendered from, (?:single|one) line(?=:),
    e\\.g, (?:example|sample) (?:output|reply|response|answer)""",
    "格式 模板 样式 写成 形如 示例",
)
_POINTS_BACK = re.compile(
    r"(?:that|the above|same) (?:layout|format|template|structure|style)|(?:format|layout) above"
)
_POINTS_ON = finder(
    """below, following,
    (?:this|these) [a-z ]{0,12}(?:format|template|structure|layout|skeleton|outline|shape|pattern|form)""",
    "[如以]下 下面",
)
_HEADER = re.compile(r"[\w ]{1,30}(?:([,;\t])\w[\w ]{0,30})+")
_BLANK = re.compile(r"<[a-z ]+>|\[[A-Za-z][a-z ]+\]|: (?:\.\.\.|_{3})|^\|[ :|-]+\|\Z", re.M)
_NOTHING_OUTSIDE = finder(
    """(?:nothing|no (?:other )?(?:text|prose|commentary)|anything) (?:outside|above|before|around),
    (?:only|just|nothing but) (?:an?|the) (?:markdown )?table, table (?:only|and nothing)""",
    "(?:标签|表格)[之以]?外 只(?:输出|返回|要)[^,]{0,10}表格",
)
# A sample has a mark, a digit or a line of its own. Testing for that first is quick.
_MAY_SHOW = re.compile(r"[^A-Za-z ,.?!']|layout|format|template|structure|style")
_NAMED_LAYOUTS = {
    finder("(?:in|as|valid|output) srt"): r"\d,\d{3} --> \d",
    finder(
        "(?:as|use|with) (?:a )?(?:markdown checklist|(?:markdown )?checkboxes|task list)"
    ): r"\[[ x]\]|[☐□]",
    finder("(?:return|output|reply in|respond in) (?:only |valid |raw )*html"): r"</\w+>",
}
_LABELLED_LINE = re.compile(r"\ban? ([A-Z][\w;]{1,20}:) line")
_MOST_LINES = 30
_SHORT_TURN = 240


def read_shown_layout(clause: Clause) -> Iterator[Rule]:
    if "boxed{" in clause.source.words and not clause.negated(len(clause.plain)):
        yield Sections(("\\boxed{",))
    elif not _MAY_SHOW.search(clause.source.words + clause.following[:2]):
        return
    elif (is_output := cues.shows_output(clause)) or (is_output is None and _shows_blanks(clause)):
        block = _block_above(clause) if _POINTS_BACK.search(clause.plain) else _block_below(clause)
        yield from list(_of_inline(clause)) or (_of_block(block, clause) if block else ())


def read_named_layout(clause: Clause) -> Iterator[Rule]:
    for name, regex in _NAMED_LAYOUTS.items():
        found = name.search(clause.plain)
        if found and not clause.negated(*found.span()) and cues.is_output(clause.plain) is not False:
            yield Pattern(regex)
    label = _LABELLED_LINE.search(clause.unquote(clause.text)) if " line" in clause.plain else None
    if label and not clause.negated(label.start(), len(clause.plain)):
        yield Sections((label[1],))


def read_nothing_outside(clause: Clause) -> Iterator[Rule]:
    if not _NOTHING_OUTSIDE.search(clause.plain) or "json" in clause.nearby:
        return
    if re.search(r"tags?\b|标签", clause.plain) and TAG.search(clause.nearby):
        yield Pattern("(?s)^<.*>$")
    elif re.search("table|表格", clause.plain) or (
        "markdown table" in clause.nearby and " it" in clause.plain
    ):
        yield Pattern(r"^(?:.*\|.*(?:\n+|$))+$")


def _shows_blanks(clause: Clause) -> bool:
    """Something to fill in needs no cue. A line of a template does not introduce the rest of it."""
    lead, colon, shown = (clause.source.words + clause.following[:200]).partition(":")
    above = (
        clause.turn_text[max(clause.source.start - 80, 0) : clause.source.start].rstrip().rpartition("\n")[2]
    )
    introduces = colon and ":" not in above and len(lead) <= len(clause.source.words)
    return bool(introduces and _BLANK.search(shown.lstrip().partition("\n\n")[0]))


def _block_above(clause: Clause) -> list[str]:
    above = clause.turn_text[max(clause.source.start - 800, 0) : clause.source.start]
    shown = above.strip().rpartition("\n\n")[2].split(":\n", 1)[-1]
    return shown.splitlines() if above.endswith("\n") else []


def _block_below(clause: Clause) -> list[str]:
    """The lines shown under the clause, up to where prose resumes."""
    own_line, _, below = cues.from_here(clause).partition("\n")
    if len(own_line.rstrip()) > len(clause.source.words) or SLOT.fullmatch(own_line.partition(": ")[2]):
        return []
    if clause.sentence.endswith((".", "。")) and not _POINTS_ON.search(clause.sentence):
        return []
    if below.lstrip().startswith("```"):
        return below.split("```")[1].partition("\n")[2].strip("\n").splitlines()
    first, *rest = below.strip().split("\n\n")
    for paragraph in rest:
        has_slot = any(map(SLOT.search, paragraph.splitlines()))
        if not (has_slot or paragraph.startswith(("**", "【"))) or len(paragraph) > 300:
            break
        if paragraph.startswith("#") and not first.startswith("#"):
            break
        first += f"\n{paragraph}"
    return [line for line in first.splitlines()[:_MOST_LINES] if line.strip("- ")]


def _of_block(block: list[str], clause: Clause) -> Iterator[Rule]:
    text, first = "\n".join(block), block[0].strip()
    header = _HEADER.fullmatch(first)
    is_named = bool(_NAMES_A_TEMPLATE.search(clause.sentence))
    if first.startswith(('{"', '["', "[{", "class ", "interface ", "type ")) or first in ("{", "["):
        return
    if tags := _paired_tags(text):
        yield Tags(tags)
    elif TABLE_RULE.search(text) or (first.count("|") > 2 and first.startswith("|")):
        yield COUNTS["tables"](min=1)
        if columns := tuple(
            cell.strip() for cell in first.split("|") if cell.strip() and not SLOT.search(cell)
        ):
            yield TableColumns(columns)
    elif "yaml" in clause.nearby and (keys := tuple(re.findall(r"^(\w+):", text, re.M))):
        yield Yaml(keys, fence=allows_fence(clause))
    elif header and (header[1] in "".join(block[1:2]) or "csv" in clause.nearby):
        has_header = not re.search(
            r"no header|without (?:a |the )?header|(?:^|\W)\d", f"{first} {clause.plain}"
        )
        names = tuple(first.split(header[1])) if has_header and len(block) > 1 else ()
        yield Csv(names, delimiter=header[1], fence=allows_fence(clause))
    elif _EACH_LINE.search(clause.sentence + " ".join(block[1:2])):
        yield from stencils.of_line(first, on_every_line=True)
    elif len(block) > 1:
        yield from stencils.of_lines(block, is_named)
    elif is_named or SLOT.search(first):
        yield from _of_sample(first, clause)


def _paired_tags(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(tag for tag in TAG.findall(text) if f"</{tag}>" in text))


def _of_inline(clause: Clause) -> Iterator[Rule]:
    """The first sample in the sentence itself that binds anything. The last lead is the nearest to it."""
    words = clause.source.words
    if clause.following.startswith(" (") and ":" in words:  # "Surname, A. (1999)" is one sample.
        words += clause.following.partition("\n")[0][:80]
    if PASTED in clause.plain and (tags := _paired_tags(words)):
        yield Tags(tags)
        return
    for _, lead in zip(range(6), _LEADS_TO_SAMPLE.finditer(words), strict=False):
        sample = _SAMPLE.match(words, lead.end())
        if not sample or sample[0].endswith((":", "：")) or _NOT_A_TEMPLATE.search(words.lower()):
            continue
        shown = _LEGEND.sub("", sample[1] or sample[2])
        is_prose = not sample[1] and re.fullmatch(r"[<\[{]\w+[>\]}][a-z ]+|with [<\[{]\w+[>\]}]", shown)
        has_slot = not is_prose and SLOT.search(shown) and (sample[1] or re.search(r"[<\[{]", shown))
        shown = (
            shown
            if sample[1]
            else _RUNS_ON_AFTER_SLOT.sub("", shown)
            if has_slot
            else _RUNS_ON.sub("", shown)
        )
        shown = shown.rstrip(").") if "(" not in shown else shown
        if not sample[1] and re.match(
            r"key=|[^\x00-\x7f]{1,2}：.{6}|[a-z]+(?: [a-z]+){1,9}(?:[:,]| [<\[{A-Z])", shown
        ):
            continue  # Prose that leads to a later sample.
        is_named = _NAMES_A_TEMPLATE.search(words[: lead.end()].lower())
        if (has_slot or (is_named and not is_prose)) and (rules := list(_of_sample(shown, clause))):
            yield from rules
            return


def _of_sample(shown: str, clause: Clause) -> Iterator[Rule]:
    """In a long prompt, a value or a line with no slot may be for some replies only."""
    alone = bool(ALONE.search(clause.sentence))
    is_asked = (
        ALONE.search(clause.nearby)
        or re.match(VERB, clause.plain)
        or re.search(f"{ANSWERING} (?:\\w+ )?the|只|输出", clause.nearby)
        or cues.is_output(clause.nearby)
        or _EACH_LINE.search(clause.plain)
    )
    is_short = len(clause.turn_text) < _SHORT_TURN
    is_the_reply = alone or (is_short and is_asked)
    if DATE_FORMAT.fullmatch(shown.lower()):
        return
    if re.search("[|/]| or ", shown) and re.search(r"one of|either|label|classif|yyyy", clause.sentence):
        return
    if value := stencils.of_value(shown, anchored=alone):
        if is_the_reply:
            yield value
    elif is_the_reply or is_short or SLOT.search(shown) or re.search(r"\blines?\b", clause.sentence):
        yield from stencils.of_line(shown, on_every_line=bool(_EACH_LINE.search(clause.sentence)))
