"""Which API a call was made in, where its record holds only the parts."""

import re
from typing import Any

from detectors.conversation import JsonObject
from monitor.config.endpoints import ApiName
from monitor.providers import apis, chat
from monitor.providers.apis import Api, openai_chat, openai_responses
from monitor.providers.safe_json import as_text

# What loggers call an API, or the SDK that speaks it. The first that matches holds.
_WORDS: dict[ApiName, re.Pattern[str]] = {
    "openai-responses": re.compile(r"responses"),
    "openai-chat": re.compile(r"completion|openai[.]chat"),
    "bedrock-converse": re.compile(r"bedrock|^aws$"),
    "anthropic": re.compile(r"anthropic"),
    "gemini": re.compile(r"generate_content|gemini|google|gcp|vertex"),
}
_METHOD = re.compile(r"([A-Z]\w+)\.\w+")  # A span that is named after a framework's class.
_RESPONSES_KEYS = {"instructions", "text", "previous_response_id", "conversation"}
_RESPONSES_ID = re.compile(r"""["']id["']: ?["'](resp|fc|rs|msg)_""")


def api_of(fields: JsonObject, answered_in: Api | None, parameters: JsonObject, turns: list[Any]) -> ApiName:
    """By the strongest evidence first. With none, it is chat, which nearly every server speaks."""
    # A reply in chat form shows nothing, since frameworks rewrite replies so.
    answered = answered_in and answered_in is not openai_chat and apis.NAMES.get(answered_in)
    if stated := _named(fields.get("api")) or answered:
        return stated
    response_id = chat.label(fields.get("response_id")) or ""
    if response_id.startswith("resp_") or has_responses_items(turns) or parameters.keys() & _RESPONSES_KEYS:
        return "openai-responses"
    if response_id.startswith("chatcmpl") or not fields.get("traced"):
        return "openai-chat"
    method = _METHOD.fullmatch(str(fields.get("span_name")))
    if by_sdk := _named(method and method[1]) or _named(fields.get("sdk")):
        return "anthropic" if by_sdk == "gemini" and "claude" in str(fields.get("model")) else by_sdk
    logged_reply = as_text([fields.get("response"), fields.get("body")]).replace('\\"', '"')
    is_openai = "openai" in str(fields.get("sdk"))
    return "openai-responses" if is_openai and _RESPONSES_ID.search(logged_reply) else "openai-chat"


def has_responses_items(turns: list[Any]) -> bool:
    return any(isinstance(turn, dict) and turn.get("type") in openai_responses.ITEMS for turn in turns)


def _named(word: Any) -> ApiName | None:
    return next((api for api, words in _WORDS.items() if word and words.search(str(word).lower())), None)
