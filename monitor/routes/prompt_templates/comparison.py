"""What differs between two revisions, given some requests of each. Filled-in values are no difference."""

import glob
import json
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import groupby
from typing import Any, NamedTuple

from monitor.routes.prompt_templates.prompt_text import sentences, without_dates, words

_SLOT = "…"
_TOKEN = re.compile(r"(\s*)([\u3040-\u9fff]|[^\W\u3040-\u9fff]+|\S)")
_RUN = 3  # Tokens in a row. Different users' texts share shorter runs by chance.
_EDGE_CHARS = 20_000


class ChangedLines(NamedTuple):
    removed: list[str]
    added: list[str]


def changed_sentences(old: Sequence[str], new: Sequence[str]) -> ChangedLines:
    """Between the templates behind two sets of texts, each from a different request."""
    is_filled_in = len(set(old)) > 1 or len(set(new)) > 1 or len(old) == len(new) == 1
    before, after = _template(old, is_filled_in), _template(new, is_filled_in)
    found = []
    for own, texts, other, other_texts in ((before, old, after, new), (after, new, before, old)):
        # A lone request does not show which of its words are the user's.
        lines = [] if is_filled_in and len(texts) < 2 else own
        seen = {part.text for text in other_texts for part in sentences(_edges(text))}
        found.append([line for line in lines if line not in seen and not _has_match(line, other)])
    return ChangedLines(*found)


def _template(texts: Sequence[str], is_filled_in: bool) -> list[str]:
    """The sentences that all the texts have, with a slot for whatever they do not share."""
    tokens = [[("", ""), *_TOKEN.findall(without_dates(_edges(text))), ("", "")] for text in texts]
    runs = [
        list(zip(*([word for _, word in each[n:]] for n in range(_RUN)), strict=False)) for each in tokens
    ]
    shared = set.intersection(*map(set, runs))
    fixed = {start + n for start, run in enumerate(runs[0]) if run in shared for n in range(_RUN)}
    text = ""
    for is_fixed, group in groupby(enumerate(tokens[0]), key=lambda pair: pair[0] in fixed):
        part = "".join(space + word for _, (space, word) in group)
        text += part if is_fixed else f" {_SLOT}"
    own = (part for part in sentences(text) if part.instructs or not (is_filled_in and part.retrieved))
    return list(dict.fromkeys(part.text for part in own if words(part.text)))


def _edges(text: str) -> str:
    return text if len(text) <= 2 * _EDGE_CHARS else f"{text[:_EDGE_CHARS]}\n{text[-_EDGE_CHARS:]}"


def _has_match(line: str, others: Sequence[str]) -> bool:
    """Whether another line is this one, but for what is filled into either."""
    return any(line == other or _fills(line, other) or _fills(other, line) for other in others)


def _fills(line: str, template: str) -> bool:
    if line.count(_SLOT) >= template.count(_SLOT):
        return False
    return fnmatchcase(line, "*".join(glob.escape(part.strip()) for part in template.split(_SLOT)))


def changed_settings(name: str, old: Sequence[Any], new: Sequence[Any]) -> dict[str, tuple[Any, Any]]:
    """By path, the values in a parameter that differ. None is unset. What varies by itself is left out."""
    sides = [[dict(_leaves(name, value)) for value in values] for values in (old, new)]
    changed = {}
    for path in dict.fromkeys(path for side in sides for path in side[0]):
        before, after = ([leaves.get(path) for leaves in side] for side in sides)
        if before[0] != after[0] and all(side.count(side[0]) == len(side) for side in (before, after)):
            changed[path] = before[0], after[0]
    return changed


def _leaves(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(path if key == "function" else f"{path}.{key}", inner)
    elif isinstance(value, list) and any(isinstance(entry, dict) for entry in value):
        for place, entry in enumerate(value):
            # By name, or one tool more would move all the others.
            names = (leaf for at, leaf in _leaves("", entry) if at == ".name")
            yield from _leaves(f"{path}.{next(names, place)}", entry)
    else:
        yield path, json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value
