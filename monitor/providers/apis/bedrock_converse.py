"""Amazon Bedrock's Converse API."""

from collections.abc import Iterator
from mimetypes import guess_extension, types_map
from typing import Any

from detectors.conversation import JsonObject
from monitor.providers import chat, files
from monitor.providers.answer import Unusable
from monitor.providers.apis import anthropic
from monitor.providers.dicts import picked, present, renamed
from monitor.providers.safe_json import as_text, parse
from monitor.providers.trimming import Trimmer

CAP: tuple[str, ...] = ("inferenceConfig", "maxTokens")
_REQUEST_KEYS = {"inferenceConfig", "toolConfig", "modelId", "outputConfig", "additionalModelRequestFields"}
_RESPONSE_KEYS = {"stopReason", "messageStart", "contentBlockStart", "contentBlockDelta"}
_FILES = ("image", "document", "video", "audio")
BLOCKS = {"text", "json", "toolUse", "toolResult", "guardContent", "cachePoint", "searchResult", *_FILES}
_TO_CHAT = {"maxTokens": "max_tokens", "temperature": "temperature", "topP": "top_p", "stopSequences": "stop"}
_NOVA_NAMES = {"max_new_tokens": "maxTokens", "top_p": "topP"}  # Its own API is Converse in other words.
_CACHED_TOKENS = {
    "cacheReadInputTokens": "cache_read_input_tokens",
    "cacheWriteInputTokens": "cache_write_tokens",
}


def is_request(request: JsonObject, answered: bool) -> bool:
    return "messages" in request and (answered or not _REQUEST_KEYS.isdisjoint(request))


def is_response(body: JsonObject) -> bool:
    output = body.get("output")
    return not _RESPONSE_KEYS.isdisjoint(body) or (isinstance(output, dict) and "message" in output)


def _settings(request: JsonObject) -> JsonObject:
    settings = request.get("inferenceConfig") or {}
    return {_NOVA_NAMES.get(name, name): value for name, value in settings.items()}


def request_to_chat(request: JsonObject) -> JsonObject:
    if request.get("promptVariables"):
        raise Unusable("missing_history")
    system, offered = request.get("system"), request.get("toolConfig") or {}
    messages = chat.messages_from("system", parts_of(system)) if system else []
    for message in request["messages"]:
        messages += chat.messages_from(message["role"], parts_of(message["content"]))
    specs = [tool["toolSpec"] for tool in offered.get("tools") or () if "toolSpec" in tool]
    output, more = request.get("outputConfig") or {}, request.get("additionalModelRequestFields") or {}
    wanted = output.get("textFormat")
    return renamed(_settings(request), _TO_CHAT) | present(
        model=request.get("model") or request.get("modelId"),
        messages=messages,
        tools=[chat.function_tool(spec, spec.get("inputSchema", {}).get("json")) for spec in specs] or None,
        tool_choice=_choice(offered.get("toolChoice") or {}),
        response_format=wanted and chat.schema_format(parse(wanted["structure"]["jsonSchema"]["schema"])),
        reasoning_effort=output.get("effort"),
        **picked(more, ("thinking", "top_k")),
    )


def _choice(choice: JsonObject) -> Any:
    if "tool" in choice:
        return chat.forced_choice(choice["tool"]["name"])
    return "required" if "any" in choice else None


def parts_of(blocks: list[JsonObject]) -> Iterator[JsonObject]:
    for block in blocks:
        if "text" in block or "json" in block:
            yield chat.text_part(as_text(block.get("text", block.get("json"))))
        elif sourced := block.get("citationsContent") or block.get("searchResult"):
            yield from parts_of(sourced.get("content") or [])
        elif guarded := block.get("guardContent"):
            yield from parts_of([guarded.get("text") or guarded])
        elif use := block.get("toolUse"):
            yield chat.tool_call(use.get("toolUseId"), use["name"], use.get("input"))
        elif result := block.get("toolResult"):
            content = chat.content_from(list(parts_of(result["content"])))
            yield chat.tool_result(result.get("toolUseId"), content)
        elif kind := next((kind for kind in _FILES if kind in block), None):
            yield _file_part(kind, block[kind])


def _file_part(kind: str, file: JsonObject) -> JsonObject:
    source, ending = file.get("source") or {}, file.get("format")
    if "text" in source:
        return chat.text_part(source["text"])
    return files.part_for(types_map.get(f".{ending}", f"{kind}/{ending}"), source.get("bytes"))


def request_from_chat(request: JsonObject) -> JsonObject:
    prompt, is_claude = chat.prompt_of(request), "claude" in (request.get("model") or "")
    sampling = anthropic.sampling_of(request) if is_claude else request
    specs = [
        picked(function, ("name", "description"))
        | {"inputSchema": {"json": function.get("parameters") or {"type": "object"}}}
        for function in chat.functions_of(request)
    ]
    choice = {"tool": {"name": prompt.forced_tool}} if prompt.forced_tool else {"any": {}}
    offered = present(
        tools=[{"toolSpec": spec} for spec in specs],
        toolChoice=choice if prompt.tool_choice == "required" else None,
    )
    schema = {"jsonSchema": {"name": chat.UNNAMED_SCHEMA, "schema": as_text(prompt.json_schema)}}
    output = present(
        textFormat=prompt.json_schema and {"type": "json_schema", "structure": schema},
        effort=request.get("reasoning_effort"),
    )
    settings = renamed(sampling, {"temperature": "temperature", "top_p": "topP"})
    settings |= present(maxTokens=prompt.max_tokens, stopSequences=chat.stops_of(request) or None)
    more = picked(request, ("thinking",)) | picked(sampling, ("top_k",) if is_claude else ())
    return present(
        model=request.get("model"),
        system=[{"text": system}] if (system := chat.system_text(prompt)) else None,
        messages=[{"role": role, "content": blocks} for role, blocks in chat.turns_of(request, _block_from)],
        inferenceConfig=settings or None,
        toolConfig=offered if specs else None,
        outputConfig=output or None,
        additionalModelRequestFields=more or None,
    )


def _block_from(part: JsonObject) -> JsonObject:
    if "function" in part:
        name = part["function"]["name"]
        return {"toolUse": {"toolUseId": part["id"], "name": name, "input": chat.arguments_of(part)}}
    if "role" in part:
        content = list(map(_block_from, chat.content_parts(part["content"])))
        return {"toolResult": {"toolUseId": part["tool_call_id"], "content": content}}
    if not files.is_file(part):
        return {"text": part["text"]}
    file = files.inline(part)
    if file.is_image:
        return {"image": {"format": file.media_type.removeprefix("image/"), "source": {"bytes": file.data}}}
    ending = (guess_extension(file.media_type) or ".txt")[1:]
    return {"document": {"format": ending, "name": "file", "source": {"bytes": file.data}}}


def response_to_chat(response: JsonObject) -> JsonObject:
    blocks, usage = response["output"]["message"]["content"], response.get("usage") or {}
    parts, reasoned = list(parts_of(blocks)), any("reasoningContent" in block for block in blocks)
    if blocks and not (parts or reasoned):
        raise Unusable("no_content")
    sent, cached = usage.get("inputTokens"), renamed(usage, _CACHED_TOKENS)
    sent = None if sent is None else sent + sum(cached.values())
    return chat.completion(
        parts,
        response.get("stopReason"),
        usage=chat.usage_from(sent, usage.get("outputTokens"), **cached),
        service_tier=(response.get("serviceTier") or {}).get("type"),
        reasoned=reasoned,
    )


def assemble(events: list[JsonObject]) -> JsonObject:
    response: JsonObject = {"stopReason": chat.NO_STOP_REASON}
    said: JsonObject = {"text": ""}
    uses: dict[int, JsonObject] = {}
    for event in events:
        response |= event.get("messageStop") or event.get("metadata") or {}
        block = event.get("contentBlockStart") or event.get("contentBlockDelta") or {}
        piece = block.get("start") or block.get("delta") or {}
        said |= picked(piece, ("reasoningContent",)) | {"text": said["text"] + piece.get("text", "")}
        if use := piece.get("toolUse"):
            so_far = uses.setdefault(block.get("contentBlockIndex", 0), use | {"input": ""})
            so_far["input"] += use.get("input", "")
    content = [said, *({"toolUse": use} for use in uses.values())]
    return response | {"output": {"message": {"content": content}}}


def safe_request(request: JsonObject, trimmer: Trimmer) -> JsonObject:
    body = trimmer.fields(request, "bedrock-converse") | present(inferenceConfig=_settings(request) or None)
    messages = [{"role": m["role"], "content": _safe_blocks(m["content"], trimmer)} for m in body["messages"]]
    body["messages"] = [message for message in messages if message["content"]]
    in_chat_form = request_to_chat(body)
    anthropic.check_tool_loop(in_chat_form.get("thinking"), in_chat_form)
    if any("systemTool" in tool for tool in body.get("toolConfig", {}).get("tools", ())):
        raise Unusable("server_tools")
    return body


def _safe_blocks(blocks: list[JsonObject], trimmer: Trimmer) -> list[JsonObject]:
    kept = []
    for block in blocks:
        if "reasoningContent" in block:
            trimmer.note_sealed_reasoning()
        elif block.keys() <= BLOCKS:
            kept.append(block)
        else:
            kept += block["citationsContent"]["content"]
    return kept


def with_system_prompt(request: JsonObject, text: str) -> JsonObject:
    return request | {"system": [{"text": text}]}


def with_user_text(request: JsonObject, text: str) -> JsonObject:
    return request | {"messages": chat.with_user_text(request["messages"], "content", {"text": text})}
