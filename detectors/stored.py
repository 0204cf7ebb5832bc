"""State that is saved as JSON between rounds. Loading never fails: what cannot be read starts afresh."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import deepcopy
from functools import cache
from typing import Annotated, Any, Self

from pydantic import Field, PlainSerializer, PlainValidator, TypeAdapter, ValidationError

from detectors.change.cusum import Cusum
from detectors.change.live import LiveTest

# Raise it when a field changes its meaning, and convert the older form in `from_json`.
VERSION = 1


def stored_as(key: str) -> object:
    """For a field whose key, which is part of the stored format, is not its name."""
    return Field(alias=key)


def _validator(load: Callable[[Any], object]) -> PlainValidator:
    def validate(state: Any) -> object:
        try:
            return load(state)
        except (LookupError, TypeError) as error:  # Pydantic passes these on, and reports only ValueError.
            raise ValueError from error

    return PlainValidator(validate)


StoredCusum = Annotated[Cusum, _validator(Cusum.from_state), PlainSerializer(Cusum.state)]
StoredLiveTest = Annotated[LiveTest, _validator(LiveTest.from_state), PlainSerializer(LiveTest.state)]


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


class Stored:
    """A base for dataclasses whose fields all have defaults."""

    def to_json(self) -> dict[str, Any]:
        kind: type = type(self)
        return {"version": VERSION, **_adapter(kind).dump_python(self, mode="json", by_alias=True)}

    @classmethod
    def from_json(cls, state: Any) -> Self:
        kind: type = cls
        if not isinstance(state, dict) or state.get("version", 1) not in range(1, VERSION + 1):
            return cls()
        while True:
            try:
                loaded: Self = _adapter(kind).validate_python(state)
                return loaded
            except ValidationError as error:
                state = _without(state, error.errors()[0]["loc"])


def _without(state: dict[str, Any], path: Sequence[Any]) -> dict[str, Any]:
    """A copy that lacks the innermost field on `path`, so that all else is kept."""
    node = state = deepcopy(state)
    fields = []
    with suppress(LookupError):
        for key in path:
            if not isinstance(node, dict):
                break
            parent, node = node, node[key]
            fields.append((parent, key))
    if not fields:
        return {}
    parent, key = fields[-1]
    del parent[key]
    return state
