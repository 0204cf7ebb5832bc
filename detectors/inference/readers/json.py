"""Reading JSON: whether it is asked for, the object that a prompt shows, and the keys that prose names."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Literal

from detectors.checks.catalog.counts import COUNTS
from detectors.checks.catalog.json import Json, JsonKeys, JsonSchema, parse
from detectors.checks.catalog.schema import validate
from detectors.checks.rule import Rule
from detectors.conversation import Prompt
from detectors.inference.phrases import COMMON, Phrases
from detectors.inference.readers.documents import allows_fence, asks_for
from detectors.inference.readers.schema import IDENTIFIER, described, is_optional, notes_on, schema_of
from detectors.inference.text.clauses import Clause, affirmed, last_match, without_asides
from detectors.inference.text.lists import list_at, with_whole_list
from detectors.inference.text.material import PASTED, closing_brace
from detectors.inference.text.subjects import is_input, is_output, shows_output

PHRASES = Phrases(__file__)
_OBJECT = re.compile(
    r"""\{(?=\s{0,40}(?:["']|\w{1,40}\??:))|^class \w+(?:\(\w+\))?:(?:\n[ \t]+[^\n]+)+""", re.M
)
_MOST_OBJECTS = 20
_BARE_KEYS = re.compile(r"\{ ?(\w+(?:, ?\w+)+) ?\}")


def read_parameters(prompt: Prompt) -> Iterator[Rule]:
    if prompt.json_mode or prompt.json_schema is not None:
        yield Json()
    if prompt.json_schema:
        yield JsonSchema(prompt.json_schema)


def shared_by(answers: list[str]) -> Iterator[Rule]:
    """Worked examples that are all objects with the same keys bind those keys."""
    shapes = {tuple(value) if isinstance(value := parse(answer), dict) else () for answer in answers}
    if len(shapes) == 1 and (keys := shapes.pop()):
        yield from (Json(), JsonKeys(keys))


def read_json(clause: Clause) -> Iterator[Rule]:
    asked = asks_for(clause, "json")
    shown = _shown_object(clause) if asked or _introduces_object(clause) else None
    if shown and not _fits_the_examples(shown[0], clause):
        shown = None
    if not (asked or shown):
        if clause.system and PHRASES.an_array.match(clause.plain) and shows_output(clause) is not False:
            yield Json("array", "any")
        return
    if PHRASES.per_line.search(clause.sentence):
        yield Json(wrapping="lines")
        return
    top: Literal["object", "array", "any"] = "any"
    of_the_whole = PHRASES.under_a_key.sub("", clause.plain)
    if PHRASES.json_array.search(of_the_whole):
        top = "array"
    elif PHRASES.json_object.search(of_the_whole):
        top = "object"
    fence = allows_fence(clause)
    invited = PHRASES.prose_too.search(affirmed(clause.sentence)) and not COMMON.only.search(clause.sentence)
    prose_too = invited or PHRASES.thinks_aloud.search(clause.turn_text)
    yield Json(top, "any" if prose_too else "fence" if fence else "none")
    if fence and PHRASES.in_a_fence.search(clause.unquote(clause.plain)) and " or " not in clause.plain:
        yield COUNTS["code_blocks"](min=1)
    if shown and not PHRASES.another_object.search(clause.nearby):
        yield from _shape(clause, shown[0], in_array=shown[1] or top == "array")


def _shape(clause: Clause, shown: str, in_array: bool) -> Iterator[Rule]:
    schema = schema_of(shown, prose=(clause.source.words + clause.following).replace(shown, ""))
    examples = (parse(other) for other in _objects_in(clause.turn_text) if other != shown)
    if any(validate(example, schema).verdict.failed for example in examples if isinstance(example, dict)):
        schema = {"type": "object", "properties": {key: {} for key in schema.get("properties", ())}}
    if "required" in schema and PHRASES.exact_keys.search(clause.nearby):
        schema.setdefault("additionalProperties", False)
    if schema.get("properties"):
        yield JsonSchema({"type": "array", "items": schema} if in_array else schema)
    elif "items" in schema:
        yield JsonSchema(schema)


def _fits_the_examples(shown: str, clause: Clause) -> bool:
    """Among objects with other keys, this one may be the input, a part, or the reply in one case only."""
    return _all_have(set(schema_of(shown, "").get("required", ())), clause)


def _all_have(keys: set[str], clause: Clause) -> bool:
    return all(keys <= _keys_of(shown) for shown in _objects_in(clause.turn_text))


@lru_cache(maxsize=64)
def _keys_of(shown: str) -> frozenset[str]:
    return frozenset(schema_of(shown, "").get("properties", ()))


@lru_cache(maxsize=8)
def _objects_in(text: str) -> tuple[str, ...]:
    """The first objects that a turn shows, but for those that it calls input."""
    return tuple(shown for shown, before in islice(_objects(text), _MOST_OBJECTS) if not _is_given(before))


def _objects(text: str) -> Iterator[tuple[str, str]]:
    """Each object, and the words before it."""
    position = 0
    while opening := _OBJECT.search(text, position):
        before = text[max(opening.start() - 160, position) : opening.start()].lower()
        position = opening.start() + len(shown := _object_at(opening))
        yield shown, before


def _is_given(before: str) -> bool:
    return is_input(before) and not re.search(r"(?:->|=>|→)\W*$", before)


def _introduces_object(clause: Clause) -> bool:
    """A system prompt seldom shows an object for another reason than to have it copied."""
    below = _OBJECT.search(clause.following[:80])
    is_next = below and not PHRASES.reference.search(clause.following[: below.start()].lower())
    shows = PASTED in clause.plain or _OBJECT.search(clause.text) or is_next
    if not shows or PHRASES.not_json.search(clause.plain):
        return False
    if (is_output := shows_output(clause)) is not None:
        return is_output
    return (":" in clause.plain or PASTED in clause.plain) and not PHRASES.reference.search(clause.plain)


def _shown_object(clause: Clause) -> tuple[str, bool] | None:
    """The first object that the prompt shows as output from here on, and whether it stands in an array."""
    for shown, before in _objects(clause.source.words + clause.following):
        is_material = not clause.system and PHRASES.converted.match(before)
        if not (_is_given(before) or is_material or PHRASES.in_one_case.search(before)):
            return shown, before.rstrip().endswith("[")
    above = clause.preceding(1500) if PHRASES.points_back.search(clause.plain) else ""
    declared = last_match(PHRASES.declaration, above)
    opening = _OBJECT.search(above, declared.start()) if declared else None
    return (_object_at(opening), False) if opening else None


def _object_at(opening: re.Match[str]) -> str:
    text, start = opening.string, opening.start()
    return text[start : closing_brace(text, start)] if opening[0] == "{" else opening[0]


def read_keys(clause: Clause) -> Iterator[Rule]:
    """Keys named in prose. They are kept only if the prompt turns out to ask for JSON or YAML."""
    if not (PHRASES.key.search(clause.plain) or PHRASES.has_keys.search(clause.sentence)):
        return
    if is_optional(without_asides(clause.sentence)) or is_input(clause.plain[:40]):
        return
    clause = with_whole_list(clause)
    prose = clause.preceding(400) + clause.source.words + clause.following
    notes = {key: notes_on(key, prose) for key in next(filter(None, _key_lists(clause)), ())}
    if not _all_have(set(notes), clause) or (clause.in_long_turn and not _names_keys_of_the_reply(clause)):
        return
    if keys := tuple(key for key in notes if not is_optional(" ".join(notes[key]).lower())):
        is_whole = len(keys) == len(notes) and (len(keys) > 1 or not PHRASES.adds.search(clause.plain))
        yield JsonKeys(keys, only=is_whole and bool(PHRASES.exact_keys.search(clause.nearby)))
    if types := {key: schema for key in notes if (schema := described(*notes[key]))}:
        yield JsonSchema({"properties": types, "items": {"properties": types}})


def _names_keys_of_the_reply(clause: Clause) -> bool:
    is_wanted = is_output(clause.sentence) or PHRASES.expects.search(clause.sentence)
    return bool(is_wanted) and not PHRASES.of_a_part.search(clause.sentence)


def _key_lists(clause: Clause) -> Iterator[tuple[str, ...]]:
    """Each reading of the keys that a clause names, the surest first."""
    plain = clause.plain
    if bare := _BARE_KEYS.search(clause.unquote(clause.text)):
        yield tuple(re.findall(r"\w+", bare[1]))
    yield tuple(filter(IDENTIFIER.fullmatch, PHRASES.called.findall(clause.text)))
    for lead in islice(PHRASES.list_follows.finditer(plain), 8):
        start, rest = lead.end(), plain[lead.end() :]
        if (
            clause.negated(lead.start())
            or PHRASES.of_values.search(plain[:start])
            or PHRASES.choices.match(rest)
        ):
            continue
        keys = tuple(
            PHRASES.around_a_key.sub("", key).strip() for key in list_at(clause, start, 3 if rest else 1)
        )
        is_exact = "extract" not in lead[0] or any("_" in key for key in keys)
        is_a_list = len(keys) > 1 or COMMON.quote.match(rest) or re.search("(?:key|field):", lead[0])
        if is_exact and is_a_list and all(map(IDENTIFIER.fullmatch, keys)):
            yield keys
    # Any name in quotes or in snake case is a key, up to where the clause turns to values.
    values = PHRASES.values.search(plain)
    text = without_asides(clause.text[: values.start() if values else None])
    if (PHRASES.key.search(plain) or "json" in plain) and not clause.negated(len(text), len(plain)):
        names = map(clause.unquote, PHRASES.name.findall(text))
        yield tuple(name for name in names if PHRASES.a_key.fullmatch(name))
