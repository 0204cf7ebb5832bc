"""The readers: each finds rules in a clause, in a module that is named as its rules' module in the catalog.

A reader is a `read_` function, or an entry under `rules` in the module's TOML file. Its name, such as
`counts.read_counts` or `keywords.no_apology`, travels with each check that it makes.
"""

import re
from collections.abc import Callable, Iterable
from functools import partial
from types import ModuleType
from typing import Any

from detectors.checks.catalog.counts import Count, is_ban
from detectors.checks.composition import compose
from detectors.checks.rule import Rule
from detectors.inference.readers import (
    citations,
    code,
    counts,
    documents,
    json,
    keywords,
    labels,
    language,
    position,
    templates,
    tools,
    values,
)
from detectors.inference.text.clauses import Clause, Mood
from detectors.inference.text.scope import has_sections, is_aside, names_the_whole
from detectors.inference.text.subjects import is_input

ClauseReader = Callable[[Clause], Iterable[Rule]]
_OFTEN_OF_A_PART = {
    *("required_words", "separated", "case", "entries", "questions", "items", "bullets", "numbered_items"),
    *("tables", "code_blocks", "headings", "bold", "emoji"),
}


def reader_name(function: Callable[..., object]) -> str:
    return f"{function.__module__.rpartition('.')[2]}.{function.__name__}"


def _by_name(*readers: ClauseReader | ModuleType) -> dict[str, ClauseReader]:
    """A module stands for the rules in its TOML file. Checks are listed and numbered in this order."""
    named: dict[str, ClauseReader] = {}
    for reader in readers:
        if isinstance(reader, ModuleType):
            module = reader.__name__.rpartition(".")[2]
            for phrase, entry in reader.PHRASES.each("rules"):
                named[f"{module}.{entry['name']}"] = partial(_read_phrase, phrase, entry)
        else:
            named[reader_name(reader)] = reader
    return named


def _read_phrase(phrase: re.Pattern[str], entry: dict[str, Any], clause: Clause) -> Iterable[Rule]:
    found = phrase.search(clause.plain)
    if not found or ("unless" in entry and re.search(entry["unless"], clause.sentence)):
        return ()
    negated = clause.negated(*found.span())
    if entry.get("negated", negated) != negated or (not negated and is_input(clause.plain[: found.start()])):
        return ()
    return [check.rule for check in compose(entry["rule"])]


# These read what only the reply could have, so even a plain statement in a system prompt counts.
_OF_ANY_STATEMENT = _by_name(
    json.read_json,
    json.read_keys,
    templates.read_template,
    templates.read_tags,
    templates.read_sections,
    position.read_edges,
    labels.read_labels,
    values.read_date,
    citations.read_citing,
    values.read_form,
    values,
)
_OF_INSTRUCTIONS = _OF_ANY_STATEMENT | _by_name(
    values.read_number,
    values.read_decimals,
    templates,
    templates.read_nothing_outside,
    code.read_code,
    documents.read_documents,
    documents.read_rows,
    tools.read_tool_use,
    counts.read_features,
    documents.read_plain_text,
    counts.read_parts,
    keywords.read_words,
    keywords,
    position,
    documents,
    counts,
    position.read_repeat,
    counts.read_counts,
    language.read_case,
    language,
    language.read_language,
)


def rules_in(clause: Clause) -> list[tuple[Rule, str]]:
    """Each rule that the clause asks for, and the name of the reader that found it."""
    readers = _OF_ANY_STATEMENT if clause.mood is Mood.REMARK else _OF_INSTRUCTIONS
    found = [(rule, name) for name, reader in readers.items() for rule in reader(clause)]
    return [one for one in found if _is_of_the_reply(one[0], clause)] if clause.in_long_turn else found


def _is_of_the_reply(rule: Rule, clause: Clause) -> bool:
    """In a long prompt, a demand that some part could meet counts only if it names the whole reply."""
    if rule.kind.startswith("json"):
        return True  # These are held against the prompt's own examples.
    fits_a_part = rule.kind in _OFTEN_OF_A_PART or (isinstance(rule, Count) and has_sections(clause))
    return not is_aside(clause) and (not fits_a_part or is_ban(rule) or names_the_whole(clause))
