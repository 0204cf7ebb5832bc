"""The part of a logged request that is safe to store and to send again."""

from typing import Any

from detectors.conversation import JsonObject
from monitor.config.endpoints import ApiName
from monitor.logs.exchange import Exchange, Skip
from monitor.providers import anthropic, bodies, chat
from monitor.providers.answer import MISSHAPEN, Unusable

_COMMON = "model temperature top_p service_tier tools tool_choice"
_ROUTING = "provider models route transforms"
_OPEN_SERVERS = (
    "top_k min_p repetition_penalty repeat_penalty chat_template_kwargs enable_thinking thinking "
    "reasoning guided_json guided_choice guided_regex guided_grammar grammar "
    "structured_outputs"
)
_ALLOWED: dict[ApiName, set[str]] = {
    "openai-chat": set(
        f"{_COMMON} {_ROUTING} {_OPEN_SERVERS} messages max_tokens max_completion_tokens stop seed "
        "frequency_penalty presence_penalty logprobs top_logprobs response_format parallel_tool_calls "
        "logit_bias functions function_call reasoning_effort verbosity".split()
    ),
    "openai-responses": set(
        f"{_COMMON} {_ROUTING} instructions input max_output_tokens text reasoning parallel_tool_calls "
        "top_logprobs truncation".split()
    ),
    "anthropic": set(
        f"{_COMMON} system messages max_tokens top_k stop_sequences thinking output_config output_format "
        "inference_geo".split()
    ),
}
_MEDIA_WORDS = ("image", "audio", "video", "file", "document", "media", "upload")


def replayable(exchange: Exchange) -> JsonObject | Skip:
    """Known fields only, so that nothing is stored, run or attributed to a user on the provider's side."""
    allowed = _ALLOWED[exchange.api]
    body = {key: value for key, value in exchange.request.items() if key in allowed and value is not None}
    try:
        if "audio" in (exchange.request.get("modalities") or ()):
            raise Unusable("media")
        if exchange.api == "anthropic":
            body["messages"] = [kept for m in body["messages"] if (kept := _anthropic_message(m))["content"]]
        elif exchange.api == "openai-chat":
            body["messages"] = list(map(_chat_message, body["messages"]))
        elif isinstance(body["input"], list):
            body["input"] = [_item(item) for item in body["input"] if item.get("type") != "reasoning"]
        body = _without_server_tools(exchange.api, body)
        bodies.prompt_of(exchange.api, body)  # What is stored must read back.
        return body
    except Unusable as unusable:
        return Skip(unusable.reason)
    except MISSHAPEN:
        return Skip("malformed")


def _refusal_of(kind: object) -> Unusable:
    return Unusable("media" if any(word in str(kind) for word in _MEDIA_WORDS) else "server_tools")


def _text_only(content: Any) -> Any:
    if not isinstance(content, list):
        return content
    for part in content:
        if part.get("type") not in ("text", "input_text", "output_text", "refusal"):
            raise _refusal_of(part.get("type"))
    return [chat.picked(part, ("type", "text", "refusal", "cache_control")) for part in content]


def _chat_message(message: JsonObject) -> JsonObject:
    if message.get("audio") or message.get("images"):
        raise Unusable("media")
    kept = {"role": message["role"], "content": _text_only(message.get("content"))}
    named = () if message["role"] == "user" else ("name",)  # On a user's message, a name identifies them.
    kept |= chat.picked(message, ("tool_call_id", "function_call", *named))
    calls = [chat.picked(call, ("id", "type", "function")) for call in message.get("tool_calls") or ()]
    return kept | chat.present(tool_calls=calls or None)


def _item(item: JsonObject) -> JsonObject:
    """Item ids go: they point into the provider's store, as reasoning items do."""
    if "role" in item:
        return chat.picked(item, ("type", "role", "phase")) | {"content": _text_only(item["content"])}
    if item.get("type") == "function_call":
        return chat.picked(item, ("type", "call_id", "name", "arguments"))
    if item.get("type") == "function_call_output":
        return chat.picked(item, ("type", "call_id")) | {"output": _text_only(item["output"])}
    raise _refusal_of(None)


def _anthropic_message(message: JsonObject) -> JsonObject:
    """Earlier thinking goes: its signature seals text that cannot be redacted."""
    content = message["content"]
    if isinstance(content, list):
        content = [_block(block) for block in content if block["type"] not in anthropic.THINKING]
    return {"role": message["role"], "content": content}


def _block(block: JsonObject) -> Any:
    if block["type"] == "tool_use":
        return chat.picked(block, ("type", "id", "name", "input", "cache_control"))
    if block["type"] == "tool_result":
        return block | chat.present(content=_text_only(block.get("content")))
    return _text_only([block])[0]


def _without_server_tools(api: ApiName, body: JsonObject) -> JsonObject:
    offered = body.get("tools") or []
    plain = anthropic.is_plain_tool if api == "anthropic" else lambda tool: tool.get("type") == "function"
    kept = list(filter(plain, offered))
    if not kept:
        return {key: body[key] for key in body if key not in ("tools", "tool_choice", "parallel_tool_calls")}
    choice = body.get("tool_choice")
    if (
        len(kept) < len(offered)
        and isinstance(choice, dict)
        and choice.get("type") not in ("auto", "any", "none")
    ):
        names = {tool.get("function", tool)["name"] for tool in kept}
        if choice.get("function", choice).get("name") not in names:
            raise Unusable("server_tools")  # The request exists to run one.
    return body | {"tools": kept}
