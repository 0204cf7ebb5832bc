"""APIs that take a string and give one back: OpenAI's older one, Ollama's, most on Bedrock. Read only."""

from detectors.conversation import JsonObject
from monitor.providers import chat
from monitor.providers.answer import Unusable
from monitor.providers.dicts import first_of, picked, renamed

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
    return renamed(settings, _TO_CHAT) | {"messages": messages}


def _result(response: JsonObject) -> JsonObject:
    results = response.get("choices") or response.get("results") or response.get("outputs")
    return dict(results[0]) if results else response


def response_to_chat(response: JsonObject) -> JsonObject:
    result = _result(response)
    if not isinstance(text := first_of(result, _TEXT_KEYS), str):
        raise Unusable("no_content")
    fields = picked(response, ("id", "created", "model", "usage"))
    return chat.completion([chat.text_part(text)], first_of(result, _FINISH_KEYS), **fields)


def assemble(chunks: list[JsonObject]) -> JsonObject:
    results = list(map(_result, chunks))
    if not (finish := first_of(results[-1], _FINISH_KEYS)):
        raise Unusable("truncated")
    text = "".join(first_of(result, _TEXT_KEYS) or "" for result in results)
    return picked(chunks[-1], ("id", "model")) | {"text": text, "finish_reason": finish}
