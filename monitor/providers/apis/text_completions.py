"""APIs that take a string and give one back: OpenAI's older one, Ollama's, most on Bedrock. Read only."""

from typing import Any

from detectors.conversation import JsonObject
from monitor.providers import chat
from monitor.providers.answer import Unusable

_TO_CHAT = {key: key for key in ("model", "temperature", "top_p", "stop", "seed")} | dict.fromkeys(
    ("max_tokens", "max_gen_len", "max_tokens_to_sample", "maxTokenCount"), "max_tokens"
)
_RESPONSE_KEYS = {"generation", "completion", "outputText", "results", "outputs", "done"}
_TEXT_KEYS = ("generation", "completion", "outputText", "text", "response")
_FINISH_KEYS = ("finish_reason", "stop_reason", "completionReason", "done_reason")


def is_request(request: JsonObject, answered: bool) -> bool:
    prompt = request.get("prompt", request.get("inputText"))
    return isinstance(prompt, str | list) and not request.keys() & {"messages", "contents"}


def is_response(body: JsonObject) -> bool:
    return bool(body.get("choices") or (body.keys() & _RESPONSE_KEYS and "message" not in body))


def request_to_chat(request: JsonObject) -> JsonObject:
    texts = {"system": request.get("system"), "user": request.get("prompt") or request["inputText"]}
    messages = [{"role": role, "content": chat.text_of(text)} for role, text in texts.items() if text]
    settings = request | (request.get("textGenerationConfig") or {})
    return chat.renamed(settings, _TO_CHAT) | {"messages": messages}


def _result(response: JsonObject) -> JsonObject:
    results: list[JsonObject] = (
        response.get("choices") or response.get("results") or response.get("outputs") or []
    )
    return results[0] if results else response


def _first(result: JsonObject, keys: tuple[str, ...]) -> Any:
    return next(iter(chat.picked(result, keys).values()), None)


def response_to_chat(response: JsonObject) -> JsonObject:
    result = _result(response)
    if not isinstance(text := _first(result, _TEXT_KEYS), str):
        raise Unusable("no_content")
    fields = chat.picked(response, ("id", "created", "model", "usage"))
    return chat.completion([chat.text_part(text)], _first(result, _FINISH_KEYS), **fields)


def assemble(chunks: list[JsonObject]) -> JsonObject:
    results = list(map(_result, chunks))
    if not (finish := _first(results[-1], _FINISH_KEYS)):
        raise Unusable("truncated")
    text = "".join(_first(result, _TEXT_KEYS) or "" for result in results)
    return chat.picked(chunks[-1], ("id", "model")) | {"text": text, "finish_reason": finish}
