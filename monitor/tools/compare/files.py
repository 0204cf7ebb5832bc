"""The files that a user hands to `compare`: a log, a plain list of prompts, or a system prompt."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from monitor.config.formats import FormatConfig
from monitor.errors import UserError
from monitor.logs.exchange import Exchange
from monitor.logs.files.reader import read_log
from monitor.providers import bodies

_LIST_SUFFIXES = (".txt", ".text", ".md", ".list", ".json", "")
_LONGEST_LIST = 20_000_000  # Bytes. A longer file is a log, which is never held whole.
_ARRAY_OF_TEXTS = re.compile(r'\s*\[\s*"')
_RECORDS = re.compile(r"\s*(\[\s*)?\{")


def read_requests(file: Path, settings: FormatConfig, model: str, route: str) -> Iterator[Exchange]:
    """A log's own exchanges, or one with this `model` and `route` for each prompt of a list."""
    may_be_list = (
        file.suffix.lower() in _LIST_SUFFIXES and file.is_file() and file.stat().st_size < _LONGEST_LIST
    )
    text = read_text(file) if may_be_list else ""
    if not text.strip() or _RECORDS.match(text):
        yield from read_log(file, settings)
        return
    for number, prompt in enumerate(filter(None, map(str.strip, _prompts(text, file))), 1):
        request = {"model": model, "messages": [{"role": "user", "content": prompt}]}
        viewed = bodies.prompt_of("openai-chat", request)
        yield Exchange(str(number), "openai-chat", request, None, viewed, None, model, route=route)


def _prompts(text: str, file: Path) -> list[str]:
    if not _ARRAY_OF_TEXTS.match(text):
        return text.splitlines()
    try:
        return TypeAdapter(list[str]).validate_json(text)
    except ValidationError:
        raise UserError(
            f"{file} is not a JSON array of strings; fix it, or put one prompt on each line"
        ) from None


def read_text(file: Path) -> str:
    try:
        content = file.read_bytes()
        return content.decode(json.detect_encoding(content)).replace("\r\n", "\n")
    except OSError as error:
        raise UserError(f"cannot read {file}: {error.strerror}; check the name") from None
    except UnicodeError:
        raise UserError(f"{file} is not text in UTF-8; save it as that") from None
