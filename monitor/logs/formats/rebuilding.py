"""A request in the API that it was made in, from messages, tools and parameters that were logged apart."""

import re
from typing import Any

from detectors.conversation import JsonObject
from monitor.config.endpoints import ApiName
from monitor.logs.formats.frameworks.langchain import is_tool_definition
from monitor.logs.formats.messages import (
    PARTS_START,
    are_parts,
    chat_messages,
    has_lost_turns,
    is_message,
    is_message_list,
    parts_in,
    with_results_matched,
)
from monitor.logs.formats.parameters import parameters_in
from monitor.logs.formats.stringified import is_dump, opened
from monitor.logs.formats.tools import chat_choice, chat_tools, unwrapped
from monitor.logs.formats.which_api import api_of, has_responses_items
from monitor.providers import chat
from monitor.providers.answer import Unusable
from monitor.providers.apis import REPLAYED, Api, anthropic
from monitor.providers.apis.gemini_spelling import as_on_the_wire
from monitor.providers.dicts import picked, present, without
from monitor.providers.safe_json import as_text, parse_if_json

_MESSAGES = re.compile(
    r"""\s*(\[\s*)*\{\s*["'](role|messages?|model|parts|contents?|type|tools|system\w*|lc)["']"""
)
# `request_from_chat` puts these where each API has them.
_TRANSLATED = {
    *("temperature", "top_p", "max_tokens", "max_completion_tokens", "stop", "response_format", "verbosity"),
    *("tools", "tool_choice", "functions", "function_call", "reasoning_effort", "model"),
}
_ALSO_TRANSLATED: dict[ApiName, set[str]] = {
    "gemini": {"top_k", "seed", "frequency_penalty", "presence_penalty", "n"},
    "bedrock-converse": {"top_k", "thinking"},
}
_GEMINI_THINKING = ("thinking_budget", "thinking_level", "include_thoughts")
_GEMINI_CONFIG = (
    *("response_mime_type", "response_schema", "response_json_schema", "response_modalities"),
    *("thinking_config", "safety_settings", "tool_config", "cached_content", "media_resolution"),
)


def rebuilt(given: Any, fields: JsonObject, answered_in: Api | None) -> tuple[ApiName, JsonObject]:
    turns, beside = _conversation(given, fields)
    if any(map(is_dump, turns)):
        raise Unusable("unknown_shape")
    parameters = parameters_in(fields, beside)
    api = api_of(fields, answered_in, parameters, turns)
    system = parameters.pop("system", None) or parameters.pop("instructions", None)
    system = system or parameters.pop("system_instruction", None) or fields.get("system")
    in_turns = [turn["content"] for turn in turns if is_tool_definition(turn)]
    tools = list(unwrapped(opened(parameters.pop("tools", None) or fields.get("tools")) or in_turns))
    turns = [turn for turn in turns if not is_tool_definition(turn)]
    choice = parameters.pop("tool_choice", None)
    own = _own_turns(api, turns)
    messages = _with_system(system, chat_messages(turns if own is None else _system_turns(turns)))
    request = parameters | present(
        model=chat.label(fields.get("model")),
        messages=list(with_results_matched(messages)),
        tools=list(chat_tools(tools)) or None,
        tool_choice=chat_choice(choice) if tools else None,
    )
    if api == "openai-chat" or has_lost_turns(messages):
        return "openai-chat", request
    try:
        return api, _in_api(api, request, own, tools)
    except Unusable:  # It refers to a file, which only chat form has a mark for.
        return "openai-chat", request


def _conversation(given: Any, fields: JsonObject) -> tuple[list[Any], JsonObject]:
    """The messages, and whatever was logged beside them."""
    if not (given or fields.get("prompt")):
        raise Unusable("no_content")
    # A prompt may itself be JSON of any kind, or half of it.
    logged = given or fields["prompt"]
    content, beside = opened(logged, _MESSAGES) if given else parse_if_json(logged), {}
    if isinstance(content, dict) and (key := _key_of_turns(content, strictly=not given)):
        content, beside = content[key], without(content, (key,))
        beside |= beside.pop("kwargs", None) or {}
        logged = content = [content] if isinstance(content, str) else content
    if isinstance(content, list) and len(content) == 1 and isinstance(content[0], list):
        content = content[0]  # LangChain logs a batch of one conversation.
    if isinstance(content, list) and (
        has_responses_items(content) or is_message_list(content, content is logged)
    ):
        return content, beside
    if is_message(content):
        return [content], beside
    texts = content if isinstance(content, list) and content is logged else [logged]
    if fields.get("traced") and not all(map(_is_text, texts)):
        raise Unusable("unknown_shape")
    return (texts if all(isinstance(text, str) for text in texts) else [as_text(logged)]), beside


def _key_of_turns(content: JsonObject, *, strictly: bool) -> str | None:
    if is_message_list(content.get("messages")):
        return "messages"
    keys = () if strictly else ("messages", "input", "contents", "prompts")
    return next((key for key in keys if key in content), None)


def _is_text(logged: Any) -> bool:
    """Whether a tracer's input is what a person wrote, and not a function's arguments or an object's dump."""
    return isinstance(logged, str) and parse_if_json(logged) is logged and not is_dump(logged)


def _own_turns(api: ApiName, turns: list[Any]) -> list[JsonObject] | None:
    """The turns, if they are in the API's own form already and would lose something in chat's."""
    if api == "openai-responses" and has_responses_items(turns):
        return [turn for turn in turns if turn not in _system_turns(turns)]
    if api != "anthropic" or not all(isinstance(t, dict) and t.keys() == {"role", "content"} for t in turns):
        return None
    blocks = [block for turn in turns if isinstance(turn["content"], list) for block in turn["content"]]
    own = all(map(_is_anthropic, blocks)) and {t["role"] for t in turns} <= {"system", "user", "assistant"}
    return [turn for turn in turns if turn["role"] != "system"] if own and blocks else None


def _is_anthropic(block: Any) -> bool:
    kind = block.get("type") if isinstance(block, dict) else None
    return kind in anthropic.THINKING or (kind in anthropic.BLOCKS and anthropic.BLOCKS[kind][0] in block)


def _system_turns(turns: list[JsonObject]) -> list[JsonObject]:
    return [turn for turn in turns if turn.get("role") in chat.SYSTEM_ROLES]


def _with_system(system: Any, messages: list[JsonObject]) -> list[JsonObject]:
    if not system or (messages and messages[0]["role"] in chat.SYSTEM_ROLES):
        return messages
    parts = opened(system, PARTS_START)
    text = chat.text_of(list(parts_in(parts if are_parts(parts) else system)))
    return [{"role": "system", "content": text}, *messages]


def _in_api(
    api: ApiName, request: JsonObject, own: list[JsonObject] | None, tools: list[JsonObject]
) -> JsonObject:
    """Parameters that chat has no word for are the API's own, and go in as they are."""
    body = REPLAYED[api].request_from_chat(request)
    others = without(request, {*_TRANSLATED, *_ALSO_TRANSLATED.get(api, ()), "messages"})
    if api == "gemini":
        return _with_gemini_settings(body, others, tools)
    if tools and all(_is_own_tool(api, tool) for tool in tools):
        body["tools"] = [present(**tool) for tool in tools]
    if own is not None:
        key = "input" if api == "openai-responses" else "messages"
        body[key] = [*body[key], *own]
    return body | others


def _with_gemini_settings(body: JsonObject, own: JsonObject, tools: list[JsonObject]) -> JsonObject:
    thinking = picked(own, _GEMINI_THINKING)
    config = picked(own, _GEMINI_CONFIG) | present(thinking_config=thinking or None)
    offered = [*body.get("tools", ()), *(tool for tool in tools if "name" not in tool.get("function", tool))]
    spelt = as_on_the_wire(body | present(config=config, tools=offered or None))
    return spelt | without(own, (*_GEMINI_THINKING, *_GEMINI_CONFIG))


def _is_own_tool(api: ApiName, tool: JsonObject) -> bool:
    if api == "openai-responses":
        return "type" in tool and not tool.keys() & {"function", "inputSchema"}
    return api == "anthropic" and ("input_schema" in tool or tool.get("type") not in (None, "function"))
