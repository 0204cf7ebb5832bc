"""Replies in a text format other than JSON: YAML, XML, CSV, Markdown, plain text."""

import csv
import re
from dataclasses import dataclass
from xml.parsers import expat

import yaml

from detectors.checks.catalog.keywords import folded
from detectors.checks.catalog.units import TABLE_RULE, UNITS, lines
from detectors.checks.rule import FormatRule, SomeTexts, Texts, quoted
from detectors.checks.unwrap import sole_block, unfenced
from detectors.checks.verdict import Cause, Outcome, all_found, met, missed, unscored
from detectors.conversation import Reply

_INLINE_MARKDOWN = re.compile(
    r"`[^`\n]++`|\[[^\[\]\n]++\]\([^()\s]++\)|(?<![\w*])\*[^\s*][^\n*]*+(?<!\s)\*(?![\w*])"
)
_YAML_DEPTH = 100


@dataclass(frozen=True)
class Yaml(FormatRule):
    keys: Texts = ()
    fence: bool = False  # A code fence may surround it.

    kind = "yaml"
    whole_reply = True

    def check(self, reply: Reply) -> Outcome:
        body = unfenced(reply.text, self.fence).strip("\r\n")
        scalars = _yaml_scalars(body)
        if scalars is None or body.startswith(('{"', "{\n")):  # JSON parses as YAML, but nobody means it.
            return missed("not a YAML mapping or list", Cause.WRONG_FORMAT)
        return all_found(
            len(scalars & set(self.keys)), len(set(self.keys)), "required keys", Cause.MISSING_KEY
        )

    def describe(self) -> str:
        return f"YAML with {quoted(self.keys)}" if self.keys else "YAML"


def _yaml_scalars(text: str) -> set[str] | None:
    """Reads events and builds nothing, so that tags and aliases in a reply can do no harm."""
    scalars: list[str] = []
    depth = 0
    try:
        for event in yaml.parse(text, Loader=yaml.SafeLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > _YAML_DEPTH or (depth == 0 and isinstance(event, yaml.ScalarEvent)):
                return None
            if isinstance(event, yaml.ScalarEvent):
                scalars.append(event.value)
    except (yaml.YAMLError, ValueError):
        return None
    # "Here is the file you asked for:" parses as a key, and is a preamble all the same.
    is_preamble = bool(scalars) and len(scalars[0].split()) > 3 and text.lstrip().startswith(f"{scalars[0]}:")
    return set(scalars) if scalars and not is_preamble else None


@dataclass(frozen=True)
class Xml(FormatRule):
    fence: bool = False

    kind = "xml"
    whole_reply = True

    def check(self, reply: Reply) -> Outcome:
        body = re.sub(r"^<\?xml[^>]*+>", "", unfenced(reply.text, self.fence).strip()).strip()
        try:
            # Inside an element of ours, a reply cannot declare entities.
            expat.ParserCreate().Parse(f"<reply>{body}</reply>", True)
        except (expat.ExpatError, ValueError):
            return missed("not well-formed XML", Cause.WRONG_FORMAT)
        if body.startswith("<") and body.endswith(">"):
            return met("well-formed XML")
        return missed("text outside the elements", Cause.EXTRA_TEXT if "</" in body else Cause.WRONG_FORMAT)


@dataclass(frozen=True)
class Csv(FormatRule):
    header: Texts = ()
    delimiter: str = ","
    fence: bool = False

    kind = "csv"
    whole_reply = True

    def __post_init__(self) -> None:
        if len(self.delimiter) != 1:
            raise ValueError("`delimiter` is one character")

    def check(self, reply: Reply) -> Outcome:
        body = lines(unfenced(reply.text, self.fence))
        try:
            rows = list(csv.reader(body, delimiter=self.delimiter, skipinitialspace=True))
        except csv.Error:
            return missed("does not parse as CSV", Cause.WRONG_FORMAT)
        widths = {len(row) for row in rows}
        if len(widths) != 1 or widths == {1}:
            return missed(f"{len(rows)} rows, not of one width above 1", Cause.WRONG_FORMAT)
        if self.header and list(map(folded, rows[0])) != list(map(folded, self.header)):
            return missed("another header", Cause.MISSING_KEY, partly=True)
        return met(f"{len(rows)} rows of {len(rows[0])} fields")

    def describe(self) -> str:
        return f"CSV with the header {quoted(self.header)}" if self.header else "CSV"


@dataclass(frozen=True)
class TableColumns(FormatRule):
    columns: SomeTexts

    kind = "table_columns"

    def check(self, reply: Reply) -> Outcome:
        if not (rule := TABLE_RULE.search(reply.text)):
            return missed("no Markdown table", Cause.WRONG_FORMAT)
        header = folded(reply.text[: rule.start()].rstrip().rpartition("\n")[2])
        found = sum(folded(column) in header for column in self.columns)
        return all_found(found, len(self.columns), "columns", Cause.MISSING_KEY)

    def describe(self) -> str:
        return f"a table with {quoted(self.columns)}"


@dataclass(frozen=True)
class PlainText(FormatRule):
    lists: bool = False  # Dashes may start lines.

    kind = "plain_text"
    dimension = "layout"
    has_lenient_reading = False

    def check(self, reply: Reply) -> Outcome:
        units = ("headings", "bold", "code_blocks", "tables", *(() if self.lists else ("bullets",)))
        marks = sum(UNITS[unit].count(reply.text)[0] for unit in units)
        marks += len(_INLINE_MARKDOWN.findall(reply.text))
        reason = f"{marks} pieces of Markdown"
        return (
            missed(reason, Cause.FENCED if sole_block(reply.text) else Cause.MARKUP) if marks else met(reason)
        )


class Quoted(FormatRule):
    kind = "quoted"
    dimension = "punctuation"

    def check(self, reply: Reply) -> Outcome:
        text = reply.text.strip()
        if len(text) > 1 and text[0] in '"“' and text[-1] in '"”':
            return met("in double quotes")
        return missed("not in double quotes", Cause.WRONG_FORMAT)

    def describe(self) -> str:
        return "the whole reply in double quotes"


@dataclass(frozen=True)
class Separated(FormatRule):
    """One line of values, with no list marks and no lead-in."""

    separator: str = ","

    kind = "separated"

    def check(self, reply: Reply) -> Outcome:
        text = reply.text.strip()
        if not text:
            return unscored("no values")
        if "\n" in text or text.startswith(("- ", "* ", '["')):
            return missed("not one line of values", Cause.WRONG_FORMAT)
        values = text.replace("，", ",").replace("；", ";").split(self.separator)
        if len(values) == 1 and (len(text.split()) > 6 or any(mark in text for mark in ",;|、，")):
            return missed("another separator, or none", Cause.WRONG_FORMAT)
        if re.search(r"\w ?[:：]\s?\S", values[0]) and not re.search("[:：]", values[-1]):
            return missed("text before the values", Cause.EXTRA_TEXT, partly=True)
        return met(f"{len(values)} values")

    def describe(self) -> str:
        return f'values separated by "{self.separator}"'
