"""Writes docs/config.md from the classes in monitor/config: `python docs/render_config.py`."""

import ast
import inspect
import json
from collections.abc import Iterator
from datetime import timedelta
from functools import cache
from itertools import pairwise
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from monitor.config import Config
from monitor.config.base import Section

PAGE = Path(__file__).with_name("config.md")
HEAD = """\
<!-- Made by docs/render_config.py. Edit the classes in monitor/config. -->
# Config keys

The config is one YAML file. Give it with `-c` or `DRIFTPANEL_CONFIG`. The daemon reads it once, at start.

- Unknown or repeated keys are refused.
- Relative paths start at the config's folder.
- Durations have a unit: `30s`, `15m`, `1h30m`, `90d`.
- A key that ends in `_env` names an environment variable. If `NAME` is not set, the secret is read from
  the file that `NAME_FILE` names.
- If several `routes` entries match, each setting comes from the exact name, or else from the first
  pattern that has it. `numbers_only` holds if any entry sets it."""
TYPES = {
    str: "text",
    int: "integer",
    float: "number",
    bool: "boolean",
    timedelta: "duration",
    Path: "path",
    tuple: "list",
    dict: "map",
}
UNITS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}


@cache
def meanings(section: type[Section]) -> dict[str, str]:
    """The text under each field. Pydantic could read it too, but would do so at every start."""
    [definition] = ast.parse(inspect.getsource(section)).body
    assert isinstance(definition, ast.ClassDef)
    parent = section.__mro__[1]
    found = {}
    for pair in pairwise(definition.body):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                found[name] = " ".join(text.split())
    return found | (meanings(parent) if issubclass(parent, Section) else {})


def section_in(annotation: Any) -> type[Section] | None:
    if isinstance(annotation, type) and issubclass(annotation, Section):
        return annotation
    return next(filter(None, map(section_in, get_args(annotation))), None)


def type_of(annotation: Any) -> str:
    origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if origin is Annotated:
        return type_of(arguments[0])
    if origin is Literal:
        return ", ".join(f"`{value}`" for value in arguments)
    if origin in TYPES:
        return TYPES[origin]
    return ", ".join(type_of(choice) for choice in arguments if choice is not NoneType)


def default_of(field: FieldInfo) -> str:
    if field.is_required() or field.validate_default:  # A default that is validated is there to be refused.
        return "required"
    value = field.get_default(call_default_factory=True)
    if value in (None, "", (), {}):
        return ""
    if isinstance(value, timedelta):
        seconds = int(value.total_seconds())
        value = next(f"{seconds // size}{unit}" for unit, size in UNITS.items() if seconds % size == 0)
    return f"`{value if isinstance(value, str | dict) else json.dumps(value)}`"


def parts(section: type[Section], path: str, shown: dict[type[Section], str]) -> Iterator[str]:
    """A section's table, then the sections under it. One that is in `shown` already gets only a row."""
    shown[section] = path
    rows: list[str] = []
    below: list[str] = []
    for name, meaning in meanings(section).items():
        field = section.model_fields[name]
        key, inner = field.alias or name, section_in(field.annotation)
        if inner is None or inner in shown:
            kind = f"like `{shown[inner]}`" if inner else type_of(field.annotation)
            rows.append(f"| `{key}` | {kind} | {default_of(field)} | {meaning} |")
        else:
            where = f"{path}.{key}".lstrip(".") + (".NAME" if get_origin(field.annotation) is dict else "")
            below += [f"## `{where}`", meaning, *parts(inner, where, shown)]
    if rows:
        yield "\n".join(["| key | type | default | meaning |", "| --- | --- | --- | --- |", *rows])
    yield from below


def page() -> str:
    return "\n\n".join([HEAD, *parts(Config, "", {})]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
