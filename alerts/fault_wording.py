"""A fault in words, such as "`refund` is no longer called". The words are in fault_wording.toml."""

import tomllib
from pathlib import Path

from alerts.phrases import count
from alerts.values import Fault

_WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_LONGEST_NAME = 48


def describe_fault(how: str, kind: str, text: str) -> str:
    """`text` is empty where it may not be shown."""
    if fixed := _WORDS["fixed"].get(how, {}).get(f"{kind} {text}"):
        return str(fixed)
    named, unnamed = _WORDS[how].get(kind) or _WORDS[how]["other"]
    if not text:
        return str(unnamed)
    name, detail = text, ""
    if separator := {"calls": " × ", "type": ": ", "entries": ": "}.get(kind):
        name, _, detail = text.rpartition(separator) if separator in text else (text, "", "")
    if kind == "type":
        detail = _WORDS["types"].get(detail, "of its usual type")
    number = "".join(filter(str.isdigit, text))
    if kind == "lines" and number:
        return f"replies no longer have their usual {number} lines"
    return str(named).format(name=_quoted(name), text=text, title=text.title(), detail=detail)


def fault_with_reach(fault: Fault) -> str:
    """Such as "`total` differs from its usual value on 14 of 20 probes"."""
    words = describe_fault(fault.how, fault.kind, fault.text)
    return f"{words} on {fault.probes} of {count(fault.probes_scored, 'probe')}"


def _quoted(name: str) -> str:
    """A model wrote it, so it gets one short line and cannot close its quotes."""
    if name.endswith("[#]"):
        return f"the number of entries in {_quoted(name.removesuffix('[#]'))}"
    if name == "the reply":
        return name
    name = "".join(letter if letter.isprintable() else " " for letter in name).replace("`", "'")
    return f"`{name if len(name) <= _LONGEST_NAME else f'…{name[1 - _LONGEST_NAME :]}'}`"
