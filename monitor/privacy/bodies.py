"""Walks a wire body of any API, telling the values that the protocol needs from those that people wrote."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from monitor.privacy.failure import RedactionFailed

DEEPEST = 100


def _keys(listed: str) -> set[str]:
    return {key.strip() for key in listed.split(",")}


# The protocol's own objects stand under these keys. Anywhere else, `id` or `name` may hold anything.
_PROTOCOL_OBJECTS = _keys("""
    request, response, message, delta, function, function_call, custom, tool_choice, response_format,
    json_schema, text, format, reasoning, thinking, source, usage, output_config, extra_content, google,
    systemInstruction, generationConfig, toolConfig, functionCall, functionResponse, inlineData,
    outputConfig, additionalModelRequestFields, inferenceConfig, toolSpec, toolChoice, tool, toolUse,
    toolResult
""")
_PROTOCOL_LISTS = _keys("""
    messages, choices, content, input, output, system, tools, functions, tool_calls, contents, parts,
    functionDeclarations
""")
# The provider allows only its own words and numbers under these.
_SETTINGS = _keys("""
    effort, reasoning_effort, verbosity, max_tokens, maxTokens, maxOutputTokens, budget_tokens,
    stop_token_ids, logit_bias, preset, models, betas, anthropic_beta, safetySettings, thinkingConfig,
    functionCallingConfig, guardrailConfig
""")
_PROTOCOL_WORDS = _keys("""
    model, role, type, object, status, id, call_id, tool_call_id, tool_use_id, item_id, previous_response_id,
    system_fingerprint, finish_reason, stop_reason, service_tier, tool_choice, signature, encrypted_content,
    namespace, toolUseId, thoughtSignature, thought_signature, media_type, mimeType
""")
_PROTOCOL_NUMBERS = _keys("created, created_at, completed_at, seed")
_END_USER_KEYS = _keys("user, user_id, safety_identifier, prompt_cache_key")
_PROSE_KEYS = _keys(
    "content, text, input, output, system, instructions, description, arguments, route, args, json"
)
_VAGUE_KEYS = _keys("value, number, const, enum, default, examples")
_TOKEN = re.compile(r"[\w.:/+=-]*", re.ASCII)


class Value(NamedTuple):
    text: str
    label: str = ""  # The key that it stands under, which may say what it is.
    is_end_user: bool = False  # It stands for a person, whatever it looks like.


def rewritten(body: Any, rewrite: Callable[[Value], str]) -> Any:
    """A copy of `body`, with `rewrite` applied to each key, string and number that is not the protocol's."""

    def walk(node: Any, label: str, in_protocol: bool, depth: int) -> Any:
        if depth > DEEPEST:
            raise RedactionFailed("too_deep")
        if isinstance(node, dict):
            return {rewrite(Value(key)): field(node, key, label, in_protocol, depth) for key in node}
        if isinstance(node, list | tuple):
            return [walk(item, label, in_protocol, depth + 1) for item in node]
        if isinstance(node, str):
            return rewrite(Value(node, "" if label in _PROSE_KEYS else label))
        if isinstance(node, int | float) and abs(node) >= 100 and node % 1 == 0:
            return type(node)(rewrite(Value(str(int(node)), label)))
        return node

    def field(node: dict[str, Any], key: str, parent: str, in_protocol: bool, depth: int) -> Any:
        value = node[key]
        if in_protocol and _is_needed_as_it_is(node, key):
            return value
        if in_protocol and key == "logprobs" and isinstance(value, dict | list):
            return None  # They spell the reply out again, in pieces too small to recognize.
        names_end_user = key in _END_USER_KEYS or (key == "name" and node.get("role") == "user")
        if names_end_user and isinstance(value, str) and (in_protocol or parent == "metadata"):
            return rewrite(Value(value, is_end_user=True))
        is_nested = key in (_PROTOCOL_LISTS if isinstance(value, list) else _PROTOCOL_OBJECTS)
        label = parent if key in _VAGUE_KEYS else f"{key} {parent}" if key in ("first", "last") else key
        return walk(value, label, in_protocol and is_nested, depth + 1)

    return walk(body, "", True, 0)


def _is_needed_as_it_is(node: dict[str, Any], key: str) -> bool:
    value = node[key]
    if key in _SETTINGS:
        return _is_tokens(value)
    if key in _PROTOCOL_NUMBERS:
        return isinstance(value, int | float)
    if key == "name":
        is_needed = node.get("role", "tool") in ("tool", "function")  # A tool's name, not a speaker's.
    else:
        is_needed = key in _PROTOCOL_WORDS or (key == "data" and node.get("type") == "redacted_thinking")
    return is_needed and isinstance(value, str) and bool(_TOKEN.fullmatch(value))


def _is_tokens(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_tokens, [*value, *value.values()] if isinstance(value, dict) else value))
    return not isinstance(value, str) or bool(_TOKEN.fullmatch(value))
