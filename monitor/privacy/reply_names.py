"""Whether the name of a reply's field or habit may be kept and shown."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from detectors.checks.parsing import parse_reply
from detectors.conversation import Reply
from monitor.privacy.redactor import RedactionFailed, Redactor


def harmless_names(redactor: Redactor, names: Iterable[str], reply: Reply, prompt_text: str) -> set[str]:
    """Those that stand in the reply, and that redaction leaves as they are.

    A name may be cut short or have its digits masked, which would hide an address from the redactor. So it
    must also survive the redaction of the whole reply. A surrogate would name what is not there.
    """
    if not (names := _names_in(reply).intersection(names)):
        return set()
    redact = partial(redactor.reply, prompt_text=prompt_text)
    try:
        calls = tuple(replace(call, arguments=redact(call.arguments)) for call in reply.tool_calls)
        survivors = _names_in(replace(reply, text=redact(reply.text), tool_calls=calls))
        return {name for name in names & survivors if redact(name) == name}
    except RedactionFailed:
        return set()


def is_harmless(redactor: Redactor, name: str, replies: Iterable[tuple[Reply, str]]) -> bool:
    """By the first of these replies that holds it. Each comes with its redacted prompt."""
    holder = next((pair for pair in replies if name in _names_in(pair[0])), None)
    return bool(holder and harmless_names(redactor, [name], *holder))


def _names_in(reply: Reply) -> set[str]:
    """Its fields, and its marks with and without their kind."""
    parsed = parse_reply(reply)
    return {*parsed.values, *(name for mark in parsed.marks for name in (mark.text, str(mark)))}
