"""Reads a reply once, into its marks (its shape, with no content) and its values (what is acted on)."""

import re
from collections import Counter

import orjson

from detectors.checks.parsing.code import read_code
from detectors.checks.parsing.details import read_owners, read_stance
from detectors.checks.parsing.documents import (
    as_document,
    as_python_literal,
    as_yaml,
    embedded_document,
    read_document,
    wrapped_text,
)
from detectors.checks.parsing.echoes import read_echoes, read_particulars
from detectors.checks.parsing.lapses import read_lapses
from detectors.checks.parsing.parts import Mark, ParsedReply
from detectors.checks.parsing.prose import read_figures, read_language, read_prose
from detectors.checks.unwrap import sole_block
from detectors.conversation import Prompt, Reply

__all__ = ["PARSER_VERSION", "Mark", "ParsedReply", "parse_reply"]

PARSER_VERSION = 1  # Raise it, and SCORER_VERSION, when a reply could give other marks or values.
_LABEL = re.compile(r"[^\s\u3040-\u9fff]{1,40}|\S{1,6}")
_YAML_KEY = re.compile(r"(?:- )?[a-z][\w-]*+:\s")
_NUMBER = re.compile(r"[-+]?\d[\d.,]*%?")


def parse_reply(reply: Reply) -> ParsedReply:
    parsed = ParsedReply(length=len(reply.content))
    if reply.shows_reasoning:
        parsed.mark("feature", "reasoning")
    if reply.tool_calls:
        _read_calls(parsed, reply)
    elif text := reply.text.strip():
        _read_text(parsed, text, reply.prompt)
        read_lapses(parsed, text, reply.prompt)
    read_owners(parsed, reply.prompt)
    return parsed


def _read_calls(parsed: ParsedReply, reply: Reply) -> None:
    """Words beside a call are for the user, and no program reads them."""
    parsed.mark("form", "tool calls")
    counts = Counter(call.name for call in reply.tool_calls)
    for call in reply.tool_calls:
        parsed.mark("call", call.name)
        parsed.mark("calls", f"{call.name} × {counts[call.name]}")
        if (arguments := as_document(call.arguments)) is not None:
            read_document(parsed, arguments, call.name)
            parsed.length += _compact_length(arguments) - len(call.arguments)


def _read_text(parsed: ParsedReply, text: str, prompt: Prompt) -> None:
    block = sole_block(text)
    if (document := as_document(text if block is None else block)) is not None:
        parsed.mark("form", "JSON" if block is None else "fenced JSON")
        _read_whole_document(parsed, document, prompt)
    elif (literal := as_python_literal(text)) is not None:
        parsed.mark("form", "a Python literal")
        read_document(parsed, literal)
        parsed.length = _compact_length(literal)
    elif _is_meant_as_yaml(text, prompt) and (document := as_yaml(block or text)) is not None:
        parsed.mark("form", "YAML" if block is None else "fenced YAML")
        _read_whole_document(parsed, document, prompt)
    elif block is not None:
        parsed.mark("form", "fenced code")
        read_code(parsed, block.strip(), prompt)
        read_echoes(parsed, text, prompt)
    elif _LABEL.fullmatch(text):
        kind = "a number" if _NUMBER.fullmatch(text) else "a label"
        parsed.mark("form", kind if any(map(str.isalnum, text)) else "a symbol")
        parsed.add_value("the answer", text.removesuffix(".") or text)
    elif embedded := embedded_document(text):
        parsed.mark("form", "text and JSON")
        read_document(parsed, embedded.document)
        read_prose(parsed, embedded.rest, prompt, concludes=False)
        parsed.length = len(embedded.rest) + _compact_length(embedded.document)
    else:
        parsed.mark("form", "text")
        read_prose(parsed, text, prompt)
        read_particulars(parsed, text, prompt)
        read_echoes(parsed, text, prompt)


def _is_meant_as_yaml(text: str, prompt: Prompt) -> bool:
    """Much prose would parse as YAML too."""
    if text.startswith("```"):
        return text.startswith(("```yaml", "```yml"))
    return bool(_YAML_KEY.match(text)) and "yaml" in prompt.text.lower()


def _read_whole_document(parsed: ParsedReply, document: object, prompt: Prompt) -> None:
    read_language(parsed, " ".join(read_document(parsed, document)))
    parsed.length = _compact_length(document)
    if text := wrapped_text(document):
        read_stance(parsed, text)
        if not _LABEL.fullmatch(text):  # That is a value already.
            read_figures(parsed, text, prompt)


def _compact_length(document: object) -> int:
    """Indentation, escapes and the order of keys are no content."""
    return len(orjson.dumps(document).decode())
