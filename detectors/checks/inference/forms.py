"""Every reader of words and formats, behind one call."""

from collections.abc import Iterator

from detectors.checks.inference import (
    answers,
    documents,
    edges,
    keys,
    keywords,
    labels,
    layout,
    markup,
    sections,
    shapes,
    templates,
    wrappers,
)
from detectors.checks.inference.clauses import Clause, Mood
from detectors.checks.rule import Rule

# These read what only the reply could have, so even a plain statement in a system prompt counts.
_OF_ANY_STATEMENT = (
    shapes.read_json,
    keys.read_keys,
    templates.read_shown_layout,
    sections.read_tags,
    sections.read_sections,
    edges.read_edges,
    labels.read_labels,
    answers.read_date,
    markup.read_citing,
    answers.read_value_form,
)
_OF_INSTRUCTIONS = (
    *_OF_ANY_STATEMENT,
    answers.read_number,
    answers.read_decimals,
    templates.read_named_layout,
    templates.read_nothing_outside,
    documents.read_code,
    documents.read_documents,
    documents.read_rows,
    documents.read_tool_use,
    layout.read_features,
    layout.read_flow,
    markup.read_plain_text,
    markup.read_parts,
    keywords.read_words,
    keywords.read_families,
    wrappers.read_banned_edges,
    wrappers.read_postscript,
    wrappers.read_wrapping,
)


def read_forms(clause: Clause) -> Iterator[Rule]:
    for reader in _OF_ANY_STATEMENT if clause.mood is Mood.REMARK else _OF_INSTRUCTIONS:
        yield from reader(clause)
