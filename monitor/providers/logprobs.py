"""Asking for the likeliest first tokens, and reading them, in each API that has them."""

import math
from contextlib import suppress
from typing import Any

from detectors.conversation import JsonObject
from monitor.config.endpoints import ApiName
from monitor.providers.answer import MISSHAPEN

_TOP = 5  # Some hosts give no more.


def asking_for_logprobs(api: ApiName, request: JsonObject) -> JsonObject:
    match api:
        case "openai-chat":
            return request | {"logprobs": True, "top_logprobs": _TOP}
        case "openai-responses":
            return request | {"top_logprobs": _TOP, "include": ["message.output_text.logprobs"]}
        case "gemini":
            settings = request["generationConfig"] | {"responseLogprobs": True, "logprobs": _TOP}
            return request | {"generationConfig": settings}
    return request


def first_logprobs(api: ApiName, response: Any) -> dict[str, float]:
    """By token. Empty where the response has none."""
    with suppress(*MISSHAPEN):
        pairs = [(str(token), float(value)) for token, value in _listed(api, response)[:_TOP]]
        return {token: value for token, value in pairs if math.isfinite(value)}
    return {}


def _listed(api: ApiName, response: Any) -> list[tuple[Any, Any]]:
    if api == "gemini":
        first = response["candidates"][0]["logprobsResult"]["topCandidates"][0]
        return [(each.get("token"), each.get("logProbability", 0)) for each in first["candidates"]]
    if api == "openai-responses":
        message = [item for item in response["output"] if item["type"] == "message"][-1]
        first = message["content"][0]["logprobs"][0]
    else:
        first = response["choices"][0]["logprobs"]["content"][0]
    return [(each["token"], each["logprob"]) for each in first["top_logprobs"]]
