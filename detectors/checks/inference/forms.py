"""Every reader of words and formats, behind one call."""

from collections.abc import Iterator

from detectors.checks.inference import answers, documents, edges, keywords, layout, shapes, templates
from detectors.checks.inference.clauses import Clause, Mood
from detectors.checks.rule import Rule

# These read what only the reply could have, so even a plain statement in a system prompt counts.
_OF_ANY_STATEMENT = (
    shapes.read_json,
    shapes.read_keys,
    templates.read_shown_layout,
    templates.read_tags,
    templates.read_sections,
)
_OF_INSTRUCTIONS = (
    *_OF_ANY_STATEMENT,
    templates.read_value_form,
    answers.read_labels,
    answers.read_number,
    answers.read_date,
    documents.read_code,
    documents.read_documents,
    documents.read_tool_ban,
    layout.read_bans_and_musts,
    layout.read_plain_text,
    layout.read_characters,
    layout.read_citing,
    layout.read_parts,
    keywords.read_words,
    edges.read_edges,
    edges.read_full_stop,
    edges.read_wrapping,
)


def read_forms(clause: Clause) -> Iterator[Rule]:
    for reader in _OF_ANY_STATEMENT if clause.mood is Mood.REMARK else _OF_INSTRUCTIONS:
        yield from reader(clause)
