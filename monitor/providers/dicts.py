"""Small copies of JSON objects. In a body, a null and an absent field mean the same."""

from collections.abc import Container, Iterable, Mapping
from typing import Any

from detectors.conversation import JsonObject


def present(**fields: Any) -> JsonObject:
    return {key: value for key, value in fields.items() if value is not None}


def picked(body: JsonObject, keys: Iterable[str]) -> JsonObject:
    return {key: body[key] for key in keys if body.get(key) is not None}


def first_of(body: JsonObject, keys: Iterable[str]) -> Any:
    return next(iter(picked(body, keys).values()), None)


def without(body: JsonObject, keys: Container[str]) -> JsonObject:
    return {key: value for key, value in body.items() if key not in keys}


def renamed(body: JsonObject, names: Mapping[str, str]) -> JsonObject:
    return {names[key]: value for key, value in picked(body, names).items()}
