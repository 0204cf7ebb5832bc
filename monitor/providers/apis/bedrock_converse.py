"""Amazon Bedrock's Converse bodies. Read only."""

from collections.abc import Iterator
from typing import Any

from detectors.conversation import JsonObject
from monitor.providers import chat
from monitor.providers.answer import Unusable
from monitor.providers.safe_json import as_text

_REQUEST_KEYS = {"inferenceConfig", "toolConfig", "modelId"}
_RESPONSE_KEYS = {"stopReason", "messageStart", "contentBlockStart", "contentBlockDelta"}
_TO_CHAT = {
    "maxTokens": "max_tokens",
    "max_new_tokens": "max_tokens",
    "temperature": "temperature",
    "topP": "top_p",
    "stopSequences": "stop",
}


def is_request(request: JsonObject, answered: bool) -> bool:
    return "messages" in request and (answered or not _REQUEST_KEYS.isdisjoint(request))


def is_response(body: JsonObject) -> bool:
    output = body.get("output")
    return not _RESPONSE_KEYS.isdisjoint(body) or (isinstance(output, dict) and "message" in output)


def request_to_chat(request: JsonObject) -> JsonObject:
    system, offered = request.get("system"), request.get("toolConfig") or {}
    messages = chat.messages_from("system", parts_of(system)) if system else []
    for message in request["messages"]:
        messages += chat.messages_from(message["role"], parts_of(message["content"]))
    specs = [tool["toolSpec"] for tool in offered.get("tools") or () if "toolSpec" in tool]
    return chat.renamed(request.get("inferenceConfig") or {}, _TO_CHAT) | chat.present(
        model=request.get("modelId"),
        messages=messages,
        tools=[chat.function_tool(spec, spec.get("inputSchema", {}).get("json")) for spec in specs] or None,
        tool_choice=_choice(offered.get("toolChoice") or {}),
    )


def _choice(choice: JsonObject) -> Any:
    if "tool" in choice:
        return chat.forced_choice(choice["tool"]["name"])
    return "required" if "any" in choice else None


def parts_of(blocks: list[JsonObject]) -> Iterator[JsonObject]:
    for block in blocks:
        if "text" in block or "json" in block:
            yield chat.text_part(as_text(block.get("text", block.get("json"))))
        elif guarded := block.get("guardContent"):
            yield chat.text_part(guarded["text"]["text"]) if "text" in guarded else chat.MEDIA
        elif use := block.get("toolUse"):
            yield chat.tool_call(use.get("toolUseId"), use["name"], use.get("input"))
        elif result := block.get("toolResult"):
            content = chat.content_from(list(parts_of(result["content"])))
            yield chat.tool_result(result.get("toolUseId"), content)
        elif block.keys() & {"image", "document", "video", "audio"}:
            yield chat.MEDIA


def response_to_chat(response: JsonObject) -> JsonObject:
    blocks, usage = response["output"]["message"]["content"], response.get("usage") or {}
    parts, reasoned = list(parts_of(blocks)), any("reasoningContent" in block for block in blocks)
    if blocks and not (parts or reasoned):
        raise Unusable("no_content")
    return chat.completion(
        parts,
        response.get("stopReason"),
        usage=chat.usage_from(usage.get("inputTokens"), usage.get("outputTokens")),
        reasoned=reasoned,
    )


def assemble(events: list[JsonObject]) -> JsonObject:
    response: JsonObject = {}
    texts: list[str] = []
    uses: dict[int, JsonObject] = {}
    for event in events:
        response |= event.get("messageStop") or event.get("metadata") or {}
        block = event.get("contentBlockStart") or event.get("contentBlockDelta") or {}
        piece = block.get("start") or block.get("delta") or {}
        texts.append(piece.get("text", ""))
        if use := piece.get("toolUse"):
            so_far = uses.setdefault(block.get("contentBlockIndex", 0), use | {"input": ""})
            so_far["input"] += use.get("input", "")
    if "stopReason" not in response:
        raise Unusable("truncated")
    content = [{"text": "".join(texts)}, *({"toolUse": use} for use in uses.values())]
    return response | {"output": {"message": {"content": content}}}
