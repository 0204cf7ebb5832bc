"""State that is saved as JSON between rounds."""

from functools import cache
from typing import Annotated, Any, Self

from pydantic import PlainSerializer, PlainValidator, TypeAdapter

from detectors.change.cusum import Cusum
from detectors.change.live import LiveTest

StoredCusum = Annotated[Cusum, PlainValidator(Cusum.from_state), PlainSerializer(Cusum.state)]
StoredLiveTest = Annotated[LiveTest, PlainValidator(LiveTest.from_state), PlainSerializer(LiveTest.state)]


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


class Stored:
    """A base for dataclasses whose fields all have defaults."""

    def to_json(self) -> dict[str, Any]:
        kind: type = type(self)
        state: dict[str, Any] = _adapter(kind).dump_python(self, mode="json")
        return state

    @classmethod
    def from_json(cls, state: dict[str, Any] | None) -> Self:
        kind: type = cls
        loaded: Self = _adapter(kind).validate_python(state or {})
        return loaded
