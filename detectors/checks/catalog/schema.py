"""JSON Schema validation that is safe on a schema from a log: no fetch, no backtracking, bounded work."""

from collections.abc import Callable, Iterator
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

import orjson
from jsonschema import Draft202012Validator, ValidationError, validators
from pydantic_core import SchemaValidator, core_schema
from referencing import Registry

from detectors.checks.verdict import Cause, Outcome, met, missed, unscored
from detectors.conversation import JsonObject

_STEPS = 50_000  # References can nest to an exponential amount of work.
_steps_left: ContextVar[int] = ContextVar("steps_left")
_CAUSES = {
    "required": Cause.MISSING_KEY,
    "additionalProperties": Cause.EXTRA_KEY,
    "type": Cause.WRONG_TYPE,
    "maxItems": Cause.TOO_MANY,
    "minItems": Cause.TOO_FEW,
    "maxLength": Cause.TOO_LONG,
    "minLength": Cause.TOO_SHORT,
}
Keyword = Callable[[Any, Any, Any, Any], Iterator[ValidationError]]


@lru_cache(maxsize=512)
def linear_pattern(pattern: str) -> Callable[[str], bool]:
    """A search by Rust's regex engine, which never backtracks. Raises SchemaError on a bad pattern."""
    return SchemaValidator(core_schema.str_schema(pattern=pattern)).isinstance_python


def _pattern(_validator: Any, pattern: str, value: Any, _schema: Any) -> Iterator[ValidationError]:
    if isinstance(value, str) and not linear_pattern(pattern)(value):
        yield ValidationError("no match")


def _unique_items(_validator: Any, wanted: bool, value: Any, _schema: Any) -> Iterator[ValidationError]:
    if wanted and isinstance(value, list):
        distinct = {orjson.dumps(item, option=orjson.OPT_SORT_KEYS) for item in value}
        if len(distinct) < len(value):
            yield ValidationError("repeated items")


def _type(validator: Any, wanted: Any, value: Any, schema: JsonObject) -> Iterator[ValidationError]:
    if not (value is None and schema.get("nullable") is True):  # OpenAPI's spelling, common in tools.
        yield from Draft202012Validator.VALIDATORS["type"](validator, wanted, value, schema)


def _counted(keyword: Keyword) -> Keyword:
    def run(*arguments: Any) -> Iterator[ValidationError]:
        _steps_left.set(_steps_left.get() - 1)
        if _steps_left.get() < 0:
            raise RecursionError
        return keyword(*arguments)

    return run


_KEYWORDS = {
    **Draft202012Validator.VALIDATORS,
    "pattern": _pattern,
    "uniqueItems": _unique_items,
    "type": _type,
}
_Validator: Any = validators.extend(  # type: ignore[no-untyped-call]
    Draft202012Validator, {name: _counted(keyword) for name, keyword in _KEYWORDS.items()}
)


def _tamed(schema: Any) -> Any:
    """Drop what would bring back Python's own regex engine: another dialect, or patterns of keys."""
    if isinstance(schema, list):
        return [_tamed(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    dropped = {"$schema", "patternProperties", "unevaluatedProperties", "unevaluatedItems"}
    if "patternProperties" in schema:
        dropped.add("additionalProperties")
    return {key: _tamed(value) for key, value in schema.items() if key not in dropped}


@lru_cache(maxsize=512)
def _validator(schema: bytes) -> Any:
    return _Validator(_tamed(orjson.loads(schema)), registry=Registry())  # An empty registry fetches nothing.


def validate(value: Any, schema: JsonObject) -> Outcome:
    _steps_left.set(_STEPS)
    try:
        errors = list(_validator(orjson.dumps(schema)).iter_errors(value))
    except Exception:  # A malformed schema can fail in any way, and that says nothing about the reply.
        return unscored("the schema cannot be applied")
    if not errors:
        return met("fits the schema")
    keyword = errors[0].validator
    cause = _CAUSES.get(keyword, Cause.WRONG_CONTENT)
    return missed(f"breaks the schema in {len(errors)} places, first at `{keyword}`", cause, partly=True)
