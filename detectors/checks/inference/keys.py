"""Reading the keys that prose names, and what it says of each."""

import re
from collections.abc import Iterator

from detectors.checks.catalog.json import JsonKeys, JsonSchema
from detectors.checks.inference import cues
from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.examples import IDENTIFIER
from detectors.checks.inference.fields import described, is_optional, notes_on
from detectors.checks.inference.phrases import QUOTE, any_of, finder
from detectors.checks.inference.shapes import EXACT_KEYS
from detectors.checks.rule import Rule

_KEY = finder("keys?(?! points| facts), fields?, propert(?:y|ies), attributes?", "字段名? 键名?")
_HAVING = any_of("containing, with, has, have, holding, having, add an?, extract", "包[含括] 含 有 提取")
_LIST_FOLLOWS = re.compile(
    rf"(?:{_KEY.pattern}|{_HAVING})(?: ?"
    + any_of(
        "are, named, called, exactly, only, the, these, following, keys?, fields?, of, must be, required, "
        "in order, for, two, three, four, five, six",
        "以下 如下 [有为是] 字段",
    )
    + r")*+[ :(=]{0,3}|: ?|\((?![^()]*/)"
)
_CALLED = re.compile(r"(?:called|named) (\w+)")
_VALUES = finder(
    """one of, values?, either, or, e\\.g, such as, like, set, is, be, use(?! the), for, from, words?,
    keywords?""",
    "取值 只能 或 填 如 词",
)
_NO_KEYS = {"json", "null", "true", "false"}
_BARE_KEYS = re.compile(r"\{ ?(\w+(?:, ?\w+)+) ?\}")


def read_keys(clause: Clause) -> Iterator[Rule]:
    """Keys named in prose. They are kept only if the prompt turns out to ask for JSON or YAML."""
    if not (
        _KEY.search(clause.plain)
        or re.search("json|yaml|object|boolean|schema|each (?:item|element|entry) has|对象", clause.sentence)
    ):
        return
    if is_optional(re.sub(r"\([^()]*\)", "", clause.sentence)) or cues.is_output(clause.plain[:40]) is False:
        return
    clause = cues.with_whole_list(clause)
    prose = clause.turn_text[max(clause.source.start - 400, 0) : clause.source.start] + cues.from_here(clause)
    notes = {key: notes_on(key, prose) for key in next(filter(None, _key_lists(clause)), ())}
    if keys := tuple(key for key in notes if not is_optional(" ".join(notes[key]).lower())):
        is_whole = len(keys) == len(notes) and (len(keys) > 1 or not re.search("add|also|加", clause.plain))
        yield JsonKeys(keys, only=is_whole and bool(EXACT_KEYS.search(clause.nearby)))
    if types := {key: schema for key in notes if (schema := described(*notes[key]))}:
        yield JsonSchema({"properties": types, "items": {"properties": types}})


def _key_lists(clause: Clause) -> Iterator[tuple[str, ...]]:
    """Each reading of the keys that a clause names, the surest first."""
    if bare := _BARE_KEYS.search(clause.unquote(clause.text)):
        yield tuple(re.findall(r"\w+", bare[1]))
    yield tuple(filter(IDENTIFIER.fullmatch, _CALLED.findall(clause.text)))
    for _, lead in zip(range(8), _LIST_FOLLOWS.finditer(clause.plain), strict=False):
        start, rest = lead.end(), clause.plain[lead.end() :]
        of_values = re.search(rf"one of|values?|either|{QUOTE}|取值|只能", clause.plain[:start])
        if clause.negated(lead.start()) or of_values or re.search(r"^(?:word|词|true)|^[^()]* or ", rest):
            continue
        keys = cues.listed(clause, start, longest=3 if rest else 1)
        keys = tuple(re.sub("^an? |字段$| as json$", "", key, flags=re.I).strip() for key in keys)
        is_exact = "extract" not in lead[0] or any("_" in key for key in keys)
        if (
            is_exact
            and (len(keys) > 1 or re.match(QUOTE, rest) or re.search("(?:key|field):", lead[0]))
            and all(map(IDENTIFIER.fullmatch, keys))
        ):
            yield keys
    yield _unlisted_keys(clause)


def _unlisted_keys(clause: Clause) -> tuple[str, ...]:
    """Any name in quotes or in snake case is a key, up to where the clause turns to values."""
    values = _VALUES.search(clause.plain)
    text = re.sub(r"\([^()]*\)", "()", clause.text[: values.start() if values else None])
    if clause.negated(len(text), len(clause.plain)) or not (
        _KEY.search(clause.plain) or "json" in clause.plain
    ):
        return ()
    names = re.findall(
        rf"{QUOTE}|\b[a-z]+(?:_[a-z]+)+\b(?<!_case)|(?<=[Aa]dd a )\w+|(?<=[Aa]dd an )\w+", text
    )
    keys = (clause.unquote(name) for name in names)
    return tuple(
        key for key in keys if IDENTIFIER.fullmatch(key) and key.isascii() and key.lower() not in _NO_KEYS
    )
