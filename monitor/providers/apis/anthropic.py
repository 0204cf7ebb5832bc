"""The Anthropic Messages API."""

import re
from collections.abc import Iterator
from typing import Any

from detectors.conversation import JsonObject
from monitor.providers import chat, files
from monitor.providers.answer import Unusable
from monitor.providers.dicts import picked, present, renamed
from monitor.providers.trimming import Trimmer, known_parts

CAP: tuple[str, ...] = ("max_tokens",)
THINKING = ("thinking", "redacted_thinking")
BLOCKS = {
    "text": ("text",),
    "tool_use": ("id", "name", "input"),
    "tool_result": ("tool_use_id", "content", "is_error"),
    "tool_reference": ("tool_name",),
    "search_result": ("source", "title", "content", "citations"),
    "document": ("source", "title", "context", "citations"),
    "image": ("source",),
}
_OWN_KEYS = {"anthropic_version", "stop_sequences", "thread"}
_LIKELY_KEYS = {"output_config", "cache_control"}
_EVENTS = ("message_start", "content_block_start", "content_block_delta", "message_delta", "ping")
_RUN_BY_THE_CALLER = ("custom", "bash_", "text_editor_", "memory_", "computer_")
_TO_CHAT = {key: key for key in ("model", "max_tokens", "temperature", "top_p", "top_k", "thinking")} | {
    "stop_sequences": "stop"
}
_REFUSES_SAMPLING = re.compile(r"claude-(opus-4[.-][7-9]|[a-z]+-[5-9])")
_EFFORTS = {"minimal": "low"} | {word: word for word in ("low", "medium", "high", "xhigh", "max")}
_CACHED_TOKENS = ("cache_creation_input_tokens", "cache_read_input_tokens")
_BILLED_BY = (*_CACHED_TOKENS, "cache_creation", "service_tier")


def is_request(request: JsonObject, answered: bool) -> bool:
    return "messages" in request and bool(
        request.get("system")
        or request.keys() & _OWN_KEYS
        or (answered and request.keys() & _LIKELY_KEYS)
        or any("input_schema" in tool for tool in request.get("tools") or ())
        or (answered and all(each.get("role") in ("user", "assistant") for each in request["messages"]))
    )


def is_response(body: JsonObject) -> bool:
    kind = body.get("type")
    is_message = kind == "message" and "status" not in body  # With one, it is an item of OpenAI's.
    return kind in _EVENTS or (
        "content" in body and not body.get("tool_calls") and (is_message or "stop_reason" in body)
    )


def _is_function(tool: JsonObject) -> bool:
    return str(tool.get("type") or "custom").startswith(_RUN_BY_THE_CALLER) and "name" in tool


def request_to_chat(request: JsonObject) -> JsonObject:
    if (request.get("thread") or {}).get("type") == "continue":
        raise Unusable("missing_history")
    system, output = request.get("system"), request.get("output_config") or {}
    messages = [{"role": "system", "content": chat.text_of(system)}] if system else []
    for message in request["messages"]:
        messages += chat.messages_from(message["role"], parts_of(message["content"]))
    functions = filter(_is_function, request.get("tools") or ())
    tools = [chat.function_tool(tool, tool.get("input_schema")) for tool in functions]
    wanted = output.get("format") or request.get("output_format")
    return renamed(request, _TO_CHAT) | present(
        messages=messages,
        tools=tools or None,
        tool_choice=_choice_to_chat(request.get("tool_choice") or {}) if tools else None,
        response_format=chat.schema_format(wanted["schema"]) if wanted else None,
        reasoning_effort=output.get("effort"),
    )


def parts_of(content: Any) -> Iterator[JsonObject]:
    for block in [chat.text_part(content)] if isinstance(content, str) else content:
        match block.get("type"):
            case "text":
                yield chat.text_part(block["text"])
            case "tool_use":
                yield chat.tool_call(block.get("id"), block["name"], block.get("input"))
            case "tool_result":
                result = chat.content_from(list(parts_of(block.get("content") or "")))
                yield chat.tool_result(block.get("tool_use_id"), result)
            case "search_result":
                yield from parts_of(block["content"])
            case "image" | "document" | "container_upload":
                yield from _source_parts(block.get("source") or {})
            case None:
                raise Unusable("no_content")


def _source_parts(source: JsonObject) -> Iterator[JsonObject]:
    if source.get("type") in ("text", "content"):
        return parts_of(source.get("data") or source["content"])
    return iter([files.part_for(source.get("media_type"), source.get("data"))])


def _choice_to_chat(choice: JsonObject) -> Any:
    if choice.get("type") == "tool":
        return chat.forced_choice(choice["name"])
    return {"any": "required", "none": "none"}.get(choice.get("type", ""))


def request_from_chat(request: JsonObject) -> JsonObject:
    prompt = chat.prompt_of(request)
    tools = [
        picked(function, ("name", "description"))
        | {"input_schema": function.get("parameters") or {"type": "object"}}
        for function in chat.functions_of(request)
    ]
    choice = {"required": {"type": "any"}, "none": {"type": "none"}}.get(prompt.tool_choice)
    if prompt.forced_tool:
        choice = {"type": "tool", "name": prompt.forced_tool}
    output = present(
        format=prompt.json_schema and {"type": "json_schema", "schema": prompt.json_schema},
        effort=_EFFORTS.get(request.get("reasoning_effort", "")),
    )
    return present(
        model=request.get("model"),
        system=chat.system_text(prompt),
        messages=[{"role": role, "content": blocks} for role, blocks in chat.turns_of(request, _block_from)],
        max_tokens=prompt.max_tokens,
        stop_sequences=chat.stops_of(request) or None,
        tools=tools or None,
        tool_choice=choice if tools else None,
        thinking=request.get("thinking"),
        output_config=output or None,
        **sampling_of(request),
    )


def sampling_of(request: JsonObject) -> JsonObject:
    """What Claude takes of a chat request's: the newest models nothing, the others less than chat allows."""
    if _REFUSES_SAMPLING.search(request.get("model") or ""):
        return {}
    if (temperature := request.get("temperature")) is None:
        return picked(request, ("top_p", "top_k"))
    return picked(request, ("top_k",)) | {"temperature": min(temperature, 1)}


def _block_from(part: JsonObject) -> JsonObject:
    if "function" in part:
        name = part["function"]["name"]
        return {"type": "tool_use", "id": part["id"], "name": name, "input": chat.arguments_of(part)}
    if "role" in part:
        content = chat.content_from(chat.content_parts(part["content"]))
        blocks = content if isinstance(content, str) else list(map(_block_from, content))
        return {"type": "tool_result", "tool_use_id": part["tool_call_id"], "content": blocks}
    if not files.is_file(part):
        return chat.text_part(part["text"])
    file = files.inline(part)
    return {"type": "image" if file.is_image else "document", "source": {"type": "base64", **file._asdict()}}


def response_to_chat(response: JsonObject) -> JsonObject:
    content, usage = response["content"], response.get("usage") or {}
    if not content and not response.get("stop_reason"):
        raise Unusable("no_content")
    prompt_tokens = usage.get("input_tokens")
    if prompt_tokens is not None:
        prompt_tokens += sum(picked(usage, _CACHED_TOKENS).values())
    return chat.completion(
        parts_of(content),
        response.get("stop_reason"),
        id=response.get("id"),
        model=response.get("model"),
        usage=chat.usage_from(prompt_tokens, usage.get("output_tokens"), **picked(usage, _BILLED_BY)),
        reasoned=isinstance(content, list) and any(block.get("type") in THINKING for block in content),
    )


def assemble(events: list[JsonObject]) -> JsonObject:
    message: JsonObject = {}
    blocks: dict[int, JsonObject] = {}
    pieces: dict[int, list[str]] = {}
    for event in events:
        index, delta = event.get("index", 0), event.get("delta") or {}
        match event.get("type"):
            case "message_start":
                message = dict(event["message"])
            case "content_block_start":
                blocks[index] = event["content_block"]
            case "content_block_delta":
                blocks.setdefault(index, chat.text_part(""))
                pieces.setdefault(index, []).append(delta.get("text") or delta.get("partial_json") or "")
            case "message_delta":
                usage = (message.get("usage") or {}) | present(**event.get("usage") or {})
                message |= delta | {"usage": usage}
    message["stop_reason"] = message.get("stop_reason") or chat.NO_STOP_REASON
    return message | {"content": [_filled(blocks[i], "".join(pieces.get(i, ()))) for i in blocks]}


def _filled(block: JsonObject, text: str) -> JsonObject:
    if block.get("type") == "text":
        return chat.text_part(block.get("text", "") + text)
    return block | {"input": text} if text else block


def safe_request(request: JsonObject, trimmer: Trimmer) -> JsonObject:
    body = trimmer.fields(request, "anthropic")
    messages = [
        {"role": m["role"], "content": _safe_content(m["content"], trimmer)} for m in body["messages"]
    ]
    body["messages"] = [message for message in messages if message["content"]]
    check_tool_loop(body.get("thinking"), request_to_chat(body))
    # The tool search only reads the request's own tools.
    return trimmer.chosen_tools(
        body, lambda tool: _is_function(tool) or tool["type"].startswith("tool_search")
    )


def check_tool_loop(thinking: JsonObject | None, in_chat_form: JsonObject) -> None:
    """With a budget for thinking, Claude wants the signed thinking that led to the calls being answered."""
    if thinking and thinking.get("type") == "enabled" and in_chat_form["messages"][-1]["role"] == "tool":
        raise Unusable("sealed_reasoning")


def _safe_content(content: Any, trimmer: Trimmer) -> Any:
    if not isinstance(content, list):
        return content
    visible = [block for block in content if block["type"] not in THINKING]
    if len(visible) < len(content):
        trimmer.note_sealed_reasoning()
    blocks = known_parts(visible, BLOCKS)
    return [block | present(content=known_parts(block.get("content"), BLOCKS)) for block in blocks]


def with_system_prompt(request: JsonObject, text: str) -> JsonObject:
    others = [message for message in request["messages"] if message["role"] != "system"]
    return request | {"system": text, "messages": others}


def with_user_text(request: JsonObject, text: str) -> JsonObject:
    return request | {"messages": chat.with_user_text(request["messages"], "content", chat.text_part(text))}
