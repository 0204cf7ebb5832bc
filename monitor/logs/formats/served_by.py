"""Who served a logged call, as far as its record shows."""

from typing import Any
from urllib.parse import urlsplit

from detectors.conversation import JsonObject
from monitor.config.vendors import OTHER, host_called, vendor_at, vendor_called, vendor_spelling
from monitor.logs.formats.fields import follow
from monitor.providers import chat
from monitor.providers.answer import Answer
from monitor.providers.safe_json import parse_if_json

_ID_STARTS = {"msg_bdrk_": "bedrock", "msg_vrtx_": "vertex", "gen-": "openrouter"}
_BODY_KEYS = {
    "prompt_filter_results": "azure",
    "content_filter_results": "azure",
    "content_filters": "azure",
    "x_groq": "groq",
}


def served_by(fields: JsonObject, model: str, answer: Answer | None, has_body: bool) -> str | None:
    """A name from `VENDORS`, by the strongest evidence first. `model` is the name as it was logged."""
    host = _host(chat.label(fields.get("address")))
    provider = chat.label(fields.get("provider")) or ""
    body = fields.get("body") or (fields.get("response") if has_body else None)
    return (
        (vendor_at(host) if host else None)
        or fields.get("vendor")
        or _signed(chat.label(fields.get("response_id")) or (answer and answer.id) or "", body)
        or host_called(provider)
        or host_called(chat.label(fields.get("sdk")) or "")
        or vendor_spelling(model)
        or vendor_spelling((answer and answer.served_model) or "")
        or (OTHER if host else None)
        or (vendor_called(provider) or OTHER if provider else None)
    )


def _host(address: str | None) -> str | None:
    try:
        return address and urlsplit(address if "//" in address else f"//{address}").hostname
    except ValueError:
        return address  # No vendor's address is malformed, so this one counts as private.


def _signed(response_id: str, body: Any) -> str | None:
    """Some hosts leave marks of their own on a response, or on the first event of a stream."""
    for start, vendor in _ID_STARTS.items():
        if response_id.startswith(start):
            return vendor
    first = parse_if_json(body)
    first = first[0] if first and isinstance(first, list) else first
    if isinstance(first, dict):
        choice = follow(first, ("choices", "0"))
        keys = [*first, *choice] if isinstance(choice, dict) else [*first]
    else:  # A stream's own text. JSON escapes the quotes where a reply holds the same words.
        keys = [key for key in _BODY_KEYS if f'"{key}"' in str(first)]
    return next((vendor for key, vendor in _BODY_KEYS.items() if key in keys), None)
