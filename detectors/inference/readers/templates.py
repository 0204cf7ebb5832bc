"""Reading the template or sample that a prompt shows, and the sections and tags that it names."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from detectors.checks.catalog.counts import COUNTS
from detectors.checks.catalog.documents import Csv, TableColumns, Yaml
from detectors.checks.catalog.templates import Sections, Tags
from detectors.checks.catalog.units import TABLE_RULE
from detectors.checks.catalog.values import Pattern, literal
from detectors.checks.rule import Rule
from detectors.inference.phrases import COMMON, Phrases, one_of
from detectors.inference.readers.documents import allows_fence
from detectors.inference.readers.schema import described
from detectors.inference.text.clauses import Clause, Mood
from detectors.inference.text.lists import list_at, quoted_list
from detectors.inference.text.material import PASTED
from detectors.inference.text.subjects import is_input, is_output, shows_output

PHRASES = Phrases(__file__)
_VALUE_PIECE = one_of(PHRASES.table("value_pieces"))
_MOST_LINES = 30
_SHORT_TURN = 240


def fixed_pieces(template: str) -> list[str]:
    """The text around a template's slots. A tag such as [DRAFT] is no slot."""
    if PHRASES.literal_tag.search(template):
        return [template]
    return PHRASES.slot.split(PHRASES.a_choice.sub("…", template))


def read_template(clause: Clause) -> Iterator[Rule]:
    if "boxed{" in clause.source.words and not clause.negated(len(clause.plain)):
        yield Sections(("\\boxed{",))
    elif not _may_show_a_form(clause):
        return
    elif (is_shown := shows_output(clause)) or (is_shown is None and _shows_blanks(clause)):
        block = _block_above(clause) if PHRASES.points_back.search(clause.plain) else _block_below(clause)
        yield from _of_inline(clause) or (_of_block(block, clause) if block else ())


def _may_show_a_form(clause: Clause) -> bool:
    if clause.in_long_turn and not PHRASES.names_a_form.search(clause.sentence):
        return False
    return bool(PHRASES.may_show.search(clause.source.words + clause.following[:2]))


def _shows_blanks(clause: Clause) -> bool:
    """Something to fill in needs no cue. A line of a template does not introduce the rest of it."""
    lead, colon, shown = (clause.source.words + clause.following[:200]).partition(":")
    above = clause.preceding(80).rstrip().rpartition("\n")[2]
    introduces = colon and ":" not in above and len(lead) <= len(clause.source.words)
    return bool(introduces and PHRASES.blank.search(shown.lstrip().partition("\n\n")[0]))


def _block_above(clause: Clause) -> list[str]:
    above = clause.preceding(800)
    return (
        above.strip().rpartition("\n\n")[2].split(":\n", 1)[-1].splitlines() if above.endswith("\n") else []
    )


def _block_below(clause: Clause) -> list[str]:
    """The lines shown under the clause, up to where prose resumes."""
    own_line, _, below = (clause.source.words + clause.following).partition("\n")
    if len(own_line.rstrip()) > len(clause.source.words) or PHRASES.slot.fullmatch(
        own_line.partition(": ")[2]
    ):
        return []
    if clause.sentence.endswith((".", "。")) and not PHRASES.points_on.search(clause.sentence):
        return []
    if below.startswith("-----") and clause.sentence.endswith("."):
        return []
    if below.lstrip().startswith("```"):
        return below.split("```")[1].partition("\n")[2].strip("\n").splitlines()
    first, *rest = below.strip().split("\n\n")
    for paragraph in rest:
        goes_on = any(map(PHRASES.slot.search, paragraph.splitlines())) or paragraph.startswith(("**", "【"))
        if not goes_on or len(paragraph) > 300 or (paragraph.startswith("#") and not first.startswith("#")):
            break
        first += f"\n{paragraph}"
    return [line for line in first.splitlines()[:_MOST_LINES] if line.strip("- ")]


def _of_block(block: list[str], clause: Clause) -> Iterator[Rule]:
    text, first = "\n".join(block), block[0].strip()
    header = PHRASES.header.fullmatch(first)
    is_named = bool(PHRASES.names_a_template.search(clause.sentence))
    if PHRASES.json_or_type.match(first) or PHRASES.holds_input.search(text):
        return
    if tags := _paired_tags(text):
        yield Tags(tags)
    elif TABLE_RULE.search(text) or (first.count("|") > 2 and first.startswith("|")):
        yield COUNTS["tables"](min=1)
        if columns := tuple(c.strip() for c in first.split("|") if c.strip() and not PHRASES.slot.search(c)):
            yield TableColumns(columns)
    elif "yaml" in clause.nearby and (keys := tuple(re.findall(r"^(\w+):", text, re.M))):
        yield Yaml(keys, fence=allows_fence(clause))
    elif header and (header[1] in "".join(block[1:2]) or "csv" in clause.nearby):
        has_header = len(block) > 1 and not PHRASES.no_header.search(f"{first} {clause.plain}")
        yield Csv(tuple(first.split(header[1])) if has_header else (), header[1], allows_fence(clause))
    elif PHRASES.each_line.search(clause.sentence + " ".join(block[1:2])):
        yield from _of_line(first, on_every_line=True)
    elif len(block) > 1:
        yield from _of_lines(block, is_named)
    elif is_named or PHRASES.slot.search(first):
        yield from _of_sample(first, clause)


def _paired_tags(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(tag for tag in PHRASES.tag.findall(text) if f"</{tag}>" in text))


def _of_inline(clause: Clause) -> list[Rule]:
    """The first sample in the sentence itself that binds anything."""
    words = clause.source.words
    if PASTED in clause.plain and (tags := _paired_tags(words)):
        return [] if PHRASES.holds_input.search(words) else [Tags(tags)]
    for lead in islice(PHRASES.leads_to_sample.finditer(words), 6):
        sample = PHRASES.sample.match(words, lead.end())
        if not sample or sample[0].endswith((":", "：")) or PHRASES.not_a_template.search(words.lower()):
            continue
        shown, is_bare = PHRASES.legend.sub("", sample[1] or sample[2]), not sample[1]
        has_slot = PHRASES.slot.search(shown) and (not is_bare or re.search(r"[<\[{]", shown))
        if is_bare:
            shown = (PHRASES.runs_on_after_slot if has_slot else PHRASES.runs_on).sub("", shown)
        shown = shown if "(" in shown else shown.rstrip(").")
        if is_bare and PHRASES.prose.match(shown):
            continue
        is_named = PHRASES.names_a_template.search(words[: lead.end()].lower())
        if (has_slot or is_named) and (rules := list(_of_sample(shown, clause))):
            return rules
    return []


def _of_sample(shown: str, clause: Clause) -> Iterator[Rule]:
    """In a long prompt, a value or a line with no slot may be for some replies only."""
    offers_choices = PHRASES.alternatives.search(shown) and PHRASES.choosing.search(clause.sentence)
    if offers_choices or COMMON.date_format.fullmatch(shown.lower()):
        return
    alone, is_short = bool(COMMON.alone.search(clause.sentence)), len(clause.turn_text) < _SHORT_TURN
    if PHRASES.value.fullmatch(shown):
        is_asked = (
            COMMON.verb.match(clause.plain) or COMMON.alone.search(clause.nearby) or is_output(clause.nearby)
        )
        if alone or (is_short and is_asked):
            yield _of_value(shown, anchored=alone)
    elif alone or is_short or PHRASES.slot.search(shown) or re.search(r"\blines?\b", clause.sentence):
        yield from _of_line(shown, on_every_line=bool(PHRASES.each_line.search(clause.sentence)))


def _of_value(shown: str, anchored: bool) -> Pattern:
    """ "$1,250.00" or "INV-2024-001": other digits and letters, in the same places."""

    def like(piece: re.Match[str]) -> str:
        if piece.lastgroup == "places" or (piece.lastgroup == "decimals" and shown.count(".") == 1):
            return rf"\d{{{len(piece[0])}}}"
        return str(PHRASES.data["value_pieces"][piece.lastgroup].get("matches") or literal(piece[0]))

    regex = _VALUE_PIECE.sub(like, shown)
    return Pattern(rf"^-?{regex}\.?$" if anchored else rf"{regex}(?:\D|$)")


def _of_line(line: str, on_every_line: bool) -> Iterator[Rule]:
    """A line binds its marks if it has any, or else the words around its slots, or else its label."""
    slotted = re.sub(r"\([a-z ]{3,30}\)", "(…)", line)
    fixed = [words for piece in PHRASES.slot.split(slotted) if (words := piece.strip(" .。"))]
    if re.match(r"(?:- )?[<\[{]", line) and slotted != line:  # Its bare words stand for something, too.
        fixed = re.findall(r"[^\w\s]", "".join(fixed))
    has_words = fixed and PHRASES.slot.search(line) and not any(map(PHRASES.describes.search, fixed))
    label = PHRASES.label.match(line)
    if PHRASES.bracketed_start.match(line):
        yield Pattern(r"^(?:[\[【].+[\]】].*(?:\n+|$))+$" if on_every_line else r"^[\[【].+[\]】]")
    elif marks := _marks(line):
        one_line = "".join(f".*{mark}" for mark in marks) + ".*"
        yield Pattern(f"^(?:{one_line}(?:\n+|$))+$" if on_every_line else one_line)
    elif has_words:
        yield Sections(tuple(re.sub(r"(?<=\ba)n?$", "", words) for words in fixed))
        yield from _of_filling(line)
    elif label and len(line) < 60 and not _is_setting(label[1]):
        # "TOTAL: 99" has a fixed label. In "Term: meaning", the first word stands for any.
        is_filled_in = re.match(r" ?[\dA-Z$]", line[label.end() :]) and not label[1][0].islower()
        if is_filled_in or label[1][0] in "#【*":
            yield Sections((label[1],))


def _of_lines(block: list[str], is_named: bool) -> Iterator[Rule]:
    """Lines with the same marks are rows. Lines with labels are a template, given a slot or a cue."""
    if len(marks := set(map(_marks, block))) == 1 and marks != {()} and not PHRASES.label.match(block[0]):
        if is_named and not marks & {("->",), ("→",), ("=>",)}:  # Arrows show an input and its answer.
            yield from _of_line(block[0], on_every_line=True)
        return
    lines = list(
        takewhile(lambda line: block[0][:1] == "#" or PHRASES.not_prose.search(line), map(str.strip, block))
    )
    labels = [label[1] for line in lines if (label := PHRASES.label.match(line)) and _is_a_blank(line, label)]
    has_blanks = any(map(PHRASES.slot.search, lines)) or (len(labels) > 1 and lines[-1].endswith(":"))
    is_template = (is_named and len(labels) > 1) or (labels and has_blanks)
    if is_template and not any(map(_is_setting, labels)):
        yield Sections(tuple(dict.fromkeys(labels)))
        yield from (rule for line in lines for rule in _of_filling(line))
    elif is_named and (len(labels) < 2 or _is_setting(labels[-1])):  # One line, and a remark or an example.
        yield from _of_line(block[0], on_every_line=False)


def _marks(line: str) -> tuple[str, ...]:
    marks = PHRASES.mark.finditer(line if line.startswith("- [ ]") else PHRASES.slot.sub("_", line))
    return tuple(PHRASES.data["mark_matches"].get(mark.lastgroup) or literal(mark[0]) for mark in marks)


def _is_setting(label: str) -> bool:
    return bool(PHRASES.setting.fullmatch(label.lower().strip("*:：")))


def _is_a_blank(line: str, label: re.Match[str]) -> bool:
    """A label before a slot or a few words. Before a long sentence, it names a rule or a term."""
    rest = line[label.end() :].strip()
    return bool(
        PHRASES.slot.search(rest) or not rest or (len(rest.split()) < 12 and line[0] not in "-*123456789")
    )


def _of_filling(line: str) -> Iterator[Rule]:
    """ "Verdict: <pass|fail>" and "Score: X/10" also say what follows the label."""
    if not (label := PHRASES.label.match(line)):
        return
    rest, lead = line[label.end() :].strip(), f"(?i){literal(label[1].strip('*:：'))}\\W*"
    # After "Result:", Pass/Fail is a choice. After "Owner:", name/team is not.
    barred = PHRASES.alternatives.sub("|", rest) if PHRASES.a_verdict.search(label[1].lower()) else rest
    if out_of := re.fullmatch(r"\S+(/\d+)", rest):
        yield Pattern(rf"{lead}[\d.]+ ?{out_of[1]}")
    elif PHRASES.alternatives.search(rest) and (options := described(barred.strip("[]{}")).get("enum")):
        yield Pattern(f"{lead}(?:{'|'.join(literal(o) for o in options if isinstance(o, str))})")


def read_nothing_outside(clause: Clause) -> Iterator[Rule]:
    if not PHRASES.nothing_outside.search(clause.plain) or "json" in clause.nearby:
        return
    if re.search(r"tags?\b|标签", clause.plain) and PHRASES.tag.search(clause.nearby):
        yield Pattern("(?s)^<.*>$")
    elif re.search("table|表格", clause.plain) or (
        "markdown table" in clause.nearby and " it" in clause.plain
    ):
        yield Pattern(r"^(?:.*\|.*(?:\n+|$))+$")


def read_tags(clause: Clause) -> Iterator[Rule]:
    written, lead = clause.unquote(clause.text), clause.plain.partition("<")[0]
    tags = [tag for tag in dict.fromkeys(PHRASES.tag.findall(written)) if not PHRASES.html.fullmatch(tag)]
    if not tags or PHRASES.tagged_input.search(clause.plain) or clause.negated(len(lead)) or is_input(lead):
        return
    if clause.in_long_turn and not lead:
        return  # A line of markup, with no words to say whose it is.
    wanted = tuple(tag for tag in tags if f"<{tag}>\n" not in clause.turn_text)
    if wanted and (
        "</" in written or (PHRASES.holds.search(clause.sentence) and "bracket" not in clause.plain)
    ):
        yield Tags(wanted)


def read_sections(clause: Clause) -> Iterator[Rule]:
    if numbered := PHRASES.numbered.search(clause.unquote(clause.text)):
        count = PHRASES.number_of_sections.search(clause.nearby)
        yield Sections(tuple(f"{numbered[1]} {n + 1}" for n in range(int(count[1]) if count else 1)))
        return
    headings = clause.quotations or PHRASES.bare_heading.findall(clause.source.words)
    marked, cue = tuple(filter(PHRASES.a_heading.fullmatch, headings)), PHRASES.section.search(clause.plain)
    if len(marked) < 2 and not cue:
        return
    lead = re.split(":|, and ", clause.plain)[0]
    if (clause.mood is Mood.REMARK or clause.in_long_turn) and not (
        is_output(lead) or COMMON.duty.search(lead) or PHRASES.lays_out.search(lead)
    ):
        return
    if (
        clause.negated(cue.start() if cue else len(lead))
        or is_input(lead)
        or re.search("csv|table|表格", lead)
    ):
        return
    names = _listed_names(clause) if len(marked) < 2 or PHRASES.either.search(clause.sentence) else marked
    ordered = bool(PHRASES.in_order.search(clause.sentence)) or clause.plain.endswith(":")
    if names:
        yield Sections(names, ordered)


def _listed_names(clause: Clause) -> tuple[str, ...]:
    """Any list in the clause that capitals, marks or quotes show to be meant to the letter."""
    named = PHRASES.named_section.findall(clause.plain)
    if named and named == COMMON.quote.findall(clause.plain) and not PHRASES.either.search(clause.plain):
        return tuple(filter(str.strip, map(clause.unquote, named)))
    for lead in islice(PHRASES.names_follow.finditer(clause.text), 6):
        before, rest = clause.plain[: lead.end()], clause.plain[lead.end() :]
        if COMMON.example.search(before) or PHRASES.either.search(rest):
            continue
        names = tuple(name.removeprefix("then ") for name in list_at(clause, lead.end(), longest=4))
        is_quoted = bool(quoted_list(clause, lead.end()))
        is_marked = all(name[0] in "#【" or name[0].isupper() for name in names)
        is_literal = is_quoted or is_marked or (":" in lead[0] and COMMON.chinese.search(clause.plain))
        if (len(names) > 1 and is_literal) or (is_quoted and PHRASES.titled.search(before)):
            return names
    return ()
