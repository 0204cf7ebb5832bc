"""The Anthropic Messages API."""

from collections.abc import Iterator
from typing import Any

from detectors.conversation import JsonObject
from monitor.providers import chat
from monitor.providers.answer import Unusable
from monitor.providers.safe_json import parse_if_json
from monitor.providers.safe_requests import known_fields, text_only, without_server_tools

HEADERS = {"anthropic-version": "2023-06-01"}  # The last that takes logged sampling parameters.
KEY_HEADER: str | None = "x-api-key"
THINKING = ("thinking", "redacted_thinking")
_SAFE_FIELDS = (
    "system messages max_tokens top_k stop_sequences thinking output_config output_format inference_geo"
)
_EVENTS = ("message_start", "content_block_start", "content_block_delta", "message_delta", "ping")
_MEDIA = ("image", "document", "container_upload")
_TO_CHAT = {key: key for key in ("model", "max_tokens", "temperature", "top_p")} | {"stop_sequences": "stop"}
_CACHED_TOKENS = ("cache_creation_input_tokens", "cache_read_input_tokens")
_BILLED_BY = (*_CACHED_TOKENS, "cache_creation", "service_tier")


def url_at(base: str) -> str:
    return base.removesuffix("/v1/messages").removesuffix("/v1") + "/v1/messages"


def is_request(request: JsonObject, answered: bool) -> bool:
    return "messages" in request and bool(
        request.get("system")
        or request.keys() & {"anthropic_version", "stop_sequences"}
        or any("input_schema" in tool for tool in request.get("tools") or ())
        or (answered and all(each.get("role") in ("user", "assistant") for each in request["messages"]))
    )


def is_response(body: JsonObject) -> bool:
    kind = body.get("type")
    return kind in _EVENTS or ("content" in body and (kind == "message" or "stop_reason" in body))


def _is_function(tool: JsonObject) -> bool:
    return "input_schema" in tool and tool.get("type") in (None, "custom")


def request_to_chat(request: JsonObject) -> JsonObject:
    system = request.get("system")
    messages = [{"role": "system", "content": chat.text_of(system)}] if system else []
    for message in request["messages"]:
        messages += chat.messages_from(message["role"], parts_of(message["content"]))
    tools = [chat.function_tool(t, t["input_schema"]) for t in request.get("tools") or () if _is_function(t)]
    wanted = (request.get("output_config") or {}).get("format") or request.get("output_format")
    return chat.renamed(request, _TO_CHAT) | chat.present(
        messages=messages,
        tools=tools or None,
        tool_choice=_choice_to_chat(request.get("tool_choice") or {}) if tools else None,
        response_format=chat.schema_format(wanted["schema"]) if wanted else None,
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
            case kind if kind in _MEDIA:
                yield chat.MEDIA
            case None:
                raise Unusable("no_content")


def _choice_to_chat(choice: JsonObject) -> Any:
    if choice.get("type") == "tool":
        return chat.forced_choice(choice["name"])
    return {"any": "required", "none": "none"}.get(choice.get("type", ""))


def request_from_chat(request: JsonObject) -> JsonObject:
    """Sampling parameters are left out: current Claude models refuse them."""
    prompt, stop = chat.prompt_of(request), request.get("stop")
    tools = [
        chat.picked(function, ("name", "description"))
        | {"input_schema": function.get("parameters") or {"type": "object"}}
        for function in chat.functions_of(request)
    ]
    choice = {"required": {"type": "any"}, "none": {"type": "none"}}.get(prompt.tool_choice)
    if prompt.forced_tool:
        choice = {"type": "tool", "name": prompt.forced_tool}
    wanted = {"type": "json_schema", "schema": prompt.json_schema}
    return chat.present(
        model=request.get("model"),
        system="\n\n".join(turn.text for turn in prompt.turns if turn.role == "system") or None,
        messages=_messages_from(request["messages"]),
        max_tokens=prompt.max_tokens,
        stop_sequences=[stop] if isinstance(stop, str) else stop,
        tools=tools or None,
        tool_choice=choice if tools else None,
        output_config={"format": wanted} if prompt.json_schema else None,
    )


def _messages_from(messages: list[JsonObject]) -> list[JsonObject]:
    """Neighbours with one role merge, since all of a turn's tool results must share a message."""
    merged: list[JsonObject] = []
    for message in messages:
        role = "assistant" if message["role"] == "assistant" else "user"
        if message["role"] in chat.SYSTEM_ROLES or not (blocks := list(_blocks_from(message))):
            continue
        if not merged or merged[-1]["role"] != role:
            merged.append({"role": role, "content": []})
        merged[-1]["content"] += blocks
    return merged


def _blocks_from(message: JsonObject) -> Iterator[JsonObject]:
    text = chat.text_of(message.get("content"))
    if message["role"] in ("tool", "function"):
        yield {"type": "tool_result", "tool_use_id": chat.answered_call(message), "content": text}
    elif text:
        yield chat.text_part(text)
    for call in chat.calls_of(message):
        arguments = parse_if_json(call["function"].get("arguments"))
        given = arguments if isinstance(arguments, dict) else {}
        yield {"type": "tool_use", "id": call["id"], "name": call["function"]["name"], "input": given}


def response_to_chat(response: JsonObject) -> JsonObject:
    content, usage = response["content"], response.get("usage") or {}
    if not content and not response.get("stop_reason"):
        raise Unusable("no_content")
    prompt_tokens = usage.get("input_tokens")
    if prompt_tokens is not None:
        prompt_tokens += sum(chat.picked(usage, _CACHED_TOKENS).values())
    return chat.completion(
        parts_of(content),
        response.get("stop_reason"),
        id=response.get("id"),
        model=response.get("model"),
        usage=chat.usage_from(prompt_tokens, usage.get("output_tokens"), **chat.picked(usage, _BILLED_BY)),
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
                usage = (message.get("usage") or {}) | chat.present(**event.get("usage") or {})
                message |= delta | {"usage": usage}
    message["stop_reason"] = message.get("stop_reason") or chat.NO_STOP_REASON
    return message | {"content": [_filled(blocks[i], "".join(pieces.get(i, ()))) for i in blocks]}


def _filled(block: JsonObject, text: str) -> JsonObject:
    if block.get("type") == "text":
        return chat.text_part(block.get("text", "") + text)
    return block | {"input": text} if text else block


def safe_request(request: JsonObject) -> JsonObject:
    body = known_fields(request, _SAFE_FIELDS)
    body["messages"] = [message for message in map(_safe_message, body["messages"]) if message["content"]]
    return without_server_tools(body, _is_function)


def _safe_message(message: JsonObject) -> JsonObject:
    """Earlier thinking goes: its signature seals text that cannot be redacted."""
    content = message["content"]
    if isinstance(content, list):
        content = [_safe_block(block) for block in content if block["type"] not in THINKING]
    return {"role": message["role"], "content": content}


def _safe_block(block: JsonObject) -> Any:
    if block["type"] == "tool_use":
        return chat.picked(block, ("type", "id", "name", "input", "cache_control"))
    if block["type"] == "tool_result":
        return block | chat.present(content=text_only(block.get("content")))
    return text_only([block])[0]


def with_system_prompt(request: JsonObject, text: str) -> JsonObject:
    return request | {"system": text}


def with_user_text(request: JsonObject, text: str) -> JsonObject:
    return request | {"messages": chat.with_user_text(request["messages"], text)}
