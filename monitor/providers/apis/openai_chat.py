"""OpenAI's chat completions, and the many servers that speak them."""

from typing import Any

from detectors.conversation import JsonObject
from monitor.providers import chat
from monitor.providers.answer import Unusable
from monitor.providers.dicts import picked, present, without
from monitor.providers.safe_json import parse_if_json
from monitor.providers.trimming import Trimmer, known_parts

CAP: tuple[str, ...] = ("max_tokens",)
_PARTS = {kind: (kind,) for kind in ("text", "refusal", "image_url", "input_audio", "file", "media")}
_SEALED = ("thinking_blocks", "reasoning_details", "reasoning_items")  # LiteLLM's and OpenRouter's.
_OF_A_COMPLETION = {"id", "object", "model", "usage"}
_STREAM_KEYS = ("id", "created", "model", "system_fingerprint", "provider", "service_tier", "usage")


def is_request(request: JsonObject, answered: bool) -> bool:
    return "messages" in request


def is_response(body: JsonObject) -> bool:
    if choices := body.get("choices"):  # The older completions have `text` alone.
        return bool(choices[0].keys() & {"text", "message", "delta"} != {"text"})
    return choices is not None


def request_to_chat(request: JsonObject) -> JsonObject:
    return request


def request_from_chat(request: JsonObject) -> JsonObject:
    return without(request, ("top_k",))  # Only the servers for open models take it.


def response_to_chat(response: JsonObject) -> JsonObject:
    """A completion with no choices is an empty reply. A lone chunk or a nameless body is no completion."""
    is_completion = response.get("object") != "chat.completion.chunk" and response.keys() & _OF_A_COMPLETION
    if response.get("choices") == [] and is_completion:
        message = {"role": "assistant", "content": None}
        return response | {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}
    return response


def assemble(chunks: list[JsonObject]) -> JsonObject:
    response: JsonObject = {}
    deltas, finish = [], None
    for chunk in chunks:
        response |= {key: chunk[key] for key in _STREAM_KEYS if chunk.get(key)}
        for choice in chunk.get("choices") or ():
            if not choice.get("index"):
                deltas.append(choice.get("delta") or choice.get("message") or {})
                finish = choice.get("finish_reason") or finish
    if not deltas:
        return response | {"choices": []}
    keys = ("content", "refusal", *chat.REASONING_KEYS)
    sent = [key for key in keys if any(key in delta for delta in deltas)]
    texts = {key: "".join(chat.text_of(delta.get(key), "") for delta in deltas) for key in sent}
    message: JsonObject = {"role": "assistant", **texts}
    message |= present(tool_calls=_merged_calls(deltas) or None)
    choice = {"index": 0, "message": message, "finish_reason": finish or chat.NO_STOP_REASON}
    return response | {"choices": [choice]}


def _merged_calls(deltas: list[JsonObject]) -> list[JsonObject]:
    calls: list[JsonObject] = []
    by_index: dict[Any, JsonObject] = {}
    for delta in deltas:
        old_style = [{"function": delta["function_call"]}] if delta.get("function_call") else []
        for piece in delta.get("tool_calls") or old_style:
            index, function = piece.get("index", piece.get("id")), piece.get("function") or {}
            if index not in by_index or _follows(function, by_index[index]):
                by_index[index] = chat.tool_call(piece.get("id"), function["name"], "")
                calls.append(by_index[index])
            by_index[index]["function"]["arguments"] += function.get("arguments") or ""
    return calls


def _follows(function: JsonObject, earlier: JsonObject) -> bool:
    """Whether it is a further call. Gemini, and some gateways, give parallel calls the same index."""
    is_a_call = function.get("name") and function.get("arguments")
    return bool(is_a_call) and isinstance(parse_if_json(earlier["function"]["arguments"]), dict)


def safe_request(request: JsonObject, trimmer: Trimmer) -> JsonObject:
    body = trimmer.fields(request, "openai-chat")
    body["messages"] = [_safe_message(message, trimmer) for message in body["messages"]]
    return trimmer.chosen_tools(body, lambda tool: tool.get("type") in ("function", "custom"))


def _safe_message(message: JsonObject, trimmer: Trimmer) -> JsonObject:
    if message.get("audio") or message.get("images"):
        raise Unusable("linked_file")
    kept = {"role": message["role"], "content": known_parts(message.get("content"), _PARTS)}
    named = () if message["role"] == "user" else ("name",)  # On a user's message, a name identifies them.
    kept |= picked(message, ("tool_call_id", "function_call", "reasoning_content", "prefix", *named))
    given = message.get("tool_calls") or ()
    if any(map(message.get, _SEALED)) or any(call.get("extra_content") for call in given):
        trimmer.note_sealed_reasoning()
    return kept | present(tool_calls=list(map(_safe_call, given)) or None)


def _safe_call(call: JsonObject) -> JsonObject:
    signed = {"google": {"thought_signature": chat.ANY_SIGNATURE}} if call.get("extra_content") else None
    return picked(call, ("id", "type", "function", "custom")) | present(extra_content=signed)


def with_system_prompt(request: JsonObject, text: str) -> JsonObject:
    messages = request["messages"]
    role = "developer" if any(message["role"] == "developer" for message in messages) else "system"
    others = [message for message in messages if message["role"] not in chat.SYSTEM_ROLES]
    return request | {"messages": [{"role": role, "content": text}, *others]}


def with_user_text(request: JsonObject, text: str) -> JsonObject:
    return request | {"messages": chat.with_user_text(request["messages"], "content", chat.text_part(text))}
