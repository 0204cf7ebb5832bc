"""Reading that the reply is in a named format: YAML, XML, CSV, a table, a row of values, plain text."""

import re
from collections.abc import Iterator

from detectors.checks.catalog.documents import Csv, PlainText, Separated, TableColumns, Xml, Yaml
from detectors.checks.rule import Rule
from detectors.inference.phrases import COMMON, Phrases
from detectors.inference.text.clauses import Clause, Mood, since_negator
from detectors.inference.text.lists import list_at, with_whole_list
from detectors.inference.text.subjects import is_input, is_output

PHRASES = Phrases(__file__)
_UNSPACED_ROW = re.compile(r"(?<=[ :：是为])\w{1,40}(?:,\w{1,40})+")


def asks_for(clause: Clause, name: str) -> bool:
    """Whether the clause asks for the reply in the format of this name."""
    mentions = re.finditer(rf"(?<![a-z.]){name}", clause.plain) if name in clause.plain else ()
    return any(_is_wanted(clause, mention) for mention in mentions)


def _is_wanted(clause: Clause, mention: re.Match[str]) -> bool:
    """In a system prompt, any mention beside the reply will do. A user must ask outright."""
    before, after = clause.plain[: mention.start()], clause.plain[mention.end() :]
    is_read = PHRASES.reads.search(before[-40:]) or after.startswith((".loads", ".parse"))
    if (
        clause.system
        and is_read
        and not (is_input(before) or clause.negated(mention.start(), len(clause.plain)))
    ):
        return True
    if PHRASES.not_the_format.match(after) or COMMON.topic.search(before[-24:]):
        return False
    if clause.negated(*mention.span()):
        return bool(PHRASES.excepts.search(since_negator(before) or "") or PHRASES.excepted.match(after))
    side = is_output(before)
    if side is False and not PHRASES.converts.search(before):
        return False
    if clause.system and (side or is_output(after[:30])):
        return True
    if clause.mood is Mood.REMARK and PHRASES.has_a_subject.search(before):
        return bool(COMMON.duty.search(clause.plain))
    return bool((before or PHRASES.terse.match(after)) and PHRASES.leads_to_format.search(before[-80:]))


def allows_fence(clause: Clause) -> bool:
    """A program reads what a system prompt asks for, so there the default is bare. People are looser."""
    nearby = clause.nearby
    if PHRASES.no_fence.search(nearby):
        return False
    spoken_of = COMMON.fence.search(re.sub(r"```\w*\n[^`]*+```", "", nearby))
    shown = "```" in nearby and not COMMON.only.search(PHRASES.only_as_shown.sub("", nearby))
    return bool(spoken_of or shown or not (clause.system or COMMON.only.search(clause.sentence)))


def read_documents(clause: Clause) -> Iterator[Rule]:
    if asks_for(clause, "yaml"):
        yield Yaml(fence=allows_fence(clause))
    if asks_for(clause, "xml") and "tag" not in clause.plain:
        yield Xml(fence=allows_fence(clause))
    for name, delimiter in PHRASES.data["delimiters"].items():
        if asks_for(clause, name):
            delimiter = ";" if PHRASES.semicolon.search(clause.nearby) else delimiter
            yield Csv(delimiter=delimiter, fence=allows_fence(clause))


def read_rows(clause: Clause) -> Iterator[Rule]:
    clause = with_whole_list(clause)
    if lead := clause.asks(PHRASES.columns):
        unspaced = _UNSPACED_ROW.search(clause.source.words)
        columns = (unspaced[0],) if unspaced else list_at(clause, lead.end())
        if len(columns) == 1:
            columns = tuple(filter(None, map(str.strip, re.split("[,|]", columns[0]))))
        if len(columns) > 1:
            yield TableColumns(columns)
    if (separated := clause.asks(PHRASES.separated)) and not PHRASES.many_rows.search(clause.sentence):
        yield Separated(PHRASES.data["separators"][separated[1] or separated[2]])


def read_plain_text(clause: Clause) -> Iterator[Rule]:
    plain, markdown = clause.asks(PHRASES.plain_text), PHRASES.markdown.search(clause.plain)
    before = clause.plain[: plain.start()] if plain else ""
    asked = plain and not (COMMON.topic.search(before) or is_input(before) or markdown)
    if asked or (markdown and clause.negated(markdown.start() + len("no "), markdown.end())):
        yield PlainText(lists=bool(PHRASES.dashes.search(clause.nearby)))
