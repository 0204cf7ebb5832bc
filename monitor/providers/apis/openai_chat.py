"""OpenAI's chat completions, and the many servers that speak them."""

from typing import Any

from detectors.conversation import JsonObject
from monitor.providers import chat
from monitor.providers.answer import Unusable
from monitor.providers.safe_requests import ROUTING_FIELDS, known_fields, text_only, without_server_tools

HEADERS: dict[str, str] = {}
KEY_HEADER: str | None = None
_SAFE_FIELDS = (
    f"{ROUTING_FIELDS} messages max_tokens max_completion_tokens stop seed frequency_penalty "
    "presence_penalty logprobs top_logprobs response_format parallel_tool_calls logit_bias functions "
    "function_call reasoning_effort verbosity "
    # Those of the servers for open models:
    "top_k min_p repetition_penalty repeat_penalty chat_template_kwargs enable_thinking thinking "
    "reasoning guided_json guided_choice guided_regex guided_grammar grammar structured_outputs"
)
_OF_A_COMPLETION = {"id", "object", "model", "usage"}
_STREAM_KEYS = ("id", "created", "model", "system_fingerprint", "provider", "service_tier", "usage")


def url_at(base: str) -> str:
    return base.removesuffix("/chat/completions") + "/chat/completions"


def is_request(request: JsonObject, answered: bool) -> bool:
    return "messages" in request


def is_response(body: JsonObject) -> bool:
    if choices := body.get("choices"):  # The older completions have `text` alone.
        return bool(choices[0].keys() & {"text", "message", "delta"} != {"text"})
    return choices is not None


def _unchanged(body: JsonObject) -> JsonObject:
    return body


request_to_chat = request_from_chat = _unchanged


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
    message |= chat.present(tool_calls=_merged_calls(deltas) or None)
    choice = {"index": 0, "message": message, "finish_reason": finish or chat.NO_STOP_REASON}
    return response | {"choices": [choice]}


def _merged_calls(deltas: list[JsonObject]) -> list[JsonObject]:
    pieces: dict[Any, list[JsonObject]] = {}
    for delta in deltas:
        old_style = [{"function": delta["function_call"]}] if delta.get("function_call") else []
        for piece in delta.get("tool_calls") or old_style:
            pieces.setdefault(piece.get("index", piece.get("id")), []).append(piece)
    calls = []
    for first, *rest in pieces.values():
        arguments = "".join((piece.get("function") or {}).get("arguments") or "" for piece in (first, *rest))
        calls.append(chat.tool_call(first.get("id"), first["function"]["name"], arguments))
    return calls


def safe_request(request: JsonObject) -> JsonObject:
    body = known_fields(request, _SAFE_FIELDS)
    body["messages"] = list(map(_safe_message, body["messages"]))
    return without_server_tools(body, lambda tool: tool.get("type") == "function")


def _safe_message(message: JsonObject) -> JsonObject:
    if message.get("audio") or message.get("images"):
        raise Unusable("media")
    kept = {"role": message["role"], "content": text_only(message.get("content"))}
    named = () if message["role"] == "user" else ("name",)  # On a user's message, a name identifies them.
    kept |= chat.picked(message, ("tool_call_id", "function_call", *named))
    calls = [chat.picked(call, ("id", "type", "function")) for call in message.get("tool_calls") or ()]
    return kept | chat.present(tool_calls=calls or None)


def with_system_prompt(request: JsonObject, text: str) -> JsonObject:
    messages = request["messages"]
    role = "developer" if any(message["role"] == "developer" for message in messages) else "system"
    others = [message for message in messages if message["role"] not in chat.SYSTEM_ROLES]
    return request | {"messages": [{"role": role, "content": text}, *others]}


def with_user_text(request: JsonObject, text: str) -> JsonObject:
    return request | {"messages": chat.with_user_text(request["messages"], text)}
