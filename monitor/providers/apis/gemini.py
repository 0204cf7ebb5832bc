"""Gemini's generateContent bodies, in the REST API's camelCase or the SDK's snake_case. Read only."""

from collections.abc import Iterator
from typing import Any

from pydantic.alias_generators import to_camel

from detectors.conversation import JsonObject
from monitor.providers import chat
from monitor.providers.answer import Unusable
from monitor.providers.safe_json import as_text

_TO_CHAT = {
    "temperature": "temperature",
    "topP": "top_p",
    "maxOutputTokens": "max_tokens",
    "stopSequences": "stop",
    "seed": "seed",
}


def is_request(request: JsonObject, answered: bool) -> bool:
    return "contents" in request and "messages" not in request


def is_response(body: JsonObject) -> bool:
    return bool(body.keys() & {"candidates", "promptFeedback", "prompt_feedback"})


def _camel(body: JsonObject | None) -> JsonObject:
    fields = (body or {}).items()
    return {to_camel(key) if "_" in key else key: value for key, value in fields if value is not None}


def request_to_chat(request: JsonObject) -> JsonObject:
    request = _camel(request)
    settings = request | _camel(request.get("config")) | _camel(request.get("generationConfig"))
    if settings.get("cachedContent"):
        raise Unusable("missing_history")
    system, contents = settings.get("systemInstruction"), request["contents"]
    messages = chat.messages_from("system", parts_of(system)) if system else []
    for content in contents if isinstance(contents, list) else [contents]:
        spoken_by_model = isinstance(content, dict) and content.get("role") in ("model", "assistant")
        messages += chat.messages_from("assistant" if spoken_by_model else "user", parts_of(content))
    declared = [_camel(tool).get("functionDeclarations", ()) for tool in settings.get("tools", ())]
    tools = [chat.function_tool(f, _schema(_camel(f), "parameters")) for group in declared for f in group]
    mode = _camel(_camel(settings.get("toolConfig")).get("functionCallingConfig")).get("mode", "")
    return chat.renamed(settings, _TO_CHAT) | chat.present(
        model=request.get("model"),
        messages=messages,
        tools=tools or None,
        tool_choice={"ANY": "required", "NONE": "none"}.get(mode) if tools else None,
        response_format=_format(settings),
    )


def _format(settings: JsonObject) -> JsonObject | None:
    if settings.get("responseMimeType") != "application/json":
        return None
    schema = _schema(settings, "responseSchema") or settings.get("responseJsonSchema")
    return chat.schema_format(schema) if schema else {"type": "json_object"}


def _schema(holder: JsonObject, key: str) -> Any:
    return _json_schema(holder[key]) if key in holder else holder.get(f"{key}JsonSchema")


def _json_schema(schema: JsonObject) -> JsonObject:
    """Gemini writes types in capitals, counts as strings, and `nullable` as OpenAPI does."""
    schema = _camel(schema)
    schema.pop("propertyOrdering", None)
    if "type" in schema:
        kind = schema["type"].lower()
        schema["type"] = [kind, "null"] if schema.pop("nullable", False) else kind
    if "items" in schema:
        schema["items"] = _json_schema(schema["items"])
    if "anyOf" in schema:
        schema["anyOf"] = list(map(_json_schema, schema["anyOf"]))
    if "properties" in schema:
        schema["properties"] = {name: _json_schema(each) for name, each in schema["properties"].items()}
    counts = chat.picked(schema, ("minItems", "maxItems", "minLength", "maxLength"))
    return schema | {key: int(count) for key, count in counts.items()}


def parts_of(content: Any) -> Iterator[JsonObject]:
    parts = content.get("parts") or () if isinstance(content, dict) else content
    for given in [parts] if isinstance(parts, str | dict) else parts:
        part: JsonObject = {"text": given} if isinstance(given, str) else _camel(given)
        if call := part.get("functionCall"):
            yield chat.tool_call(call.get("id"), call["name"], call.get("args"))
        elif result := part.get("functionResponse"):
            yield chat.tool_result(chat.answered_call(result), as_text(result.get("response")))
        elif "inlineData" in part or "fileData" in part:
            yield chat.MEDIA
        elif "text" in part and not part.get("thought"):
            yield chat.text_part(part["text"])


def response_to_chat(response: JsonObject) -> JsonObject:
    response = _camel(response)
    if not response.get("candidates"):
        raise Unusable("error" if response.get("promptFeedback") else "no_content")
    candidate, usage = _camel(response["candidates"][0]), _camel(response.get("usageMetadata"))
    content, finish = candidate.get("content") or {}, candidate.get("finishReason")
    parts = list(parts_of(content))
    # An empty reply is a role with no parts. Anything else that holds no part was not understood.
    if finish in (None, "STOP") and content.keys() != {"role"} and content.get("parts") != [] and not parts:
        raise Unusable("no_content")
    thought = usage.get("thoughtsTokenCount", 0)
    written = usage.get("candidatesTokenCount", 0) + thought
    return chat.completion(
        parts,
        finish,
        id=response.get("responseId"),
        model=response.get("modelVersion"),
        usage=chat.usage_from(usage.get("promptTokenCount"), written, thought),
        reasoned=any(part.get("thought") for part in content.get("parts") or ()),
    )


def assemble(chunks: list[JsonObject]) -> JsonObject:
    chunks = list(map(_camel, chunks))
    candidates = [_camel(each) for chunk in chunks for each in chunk.get("candidates", ())[:1]]
    if not candidates:
        return chunks[-1]
    if "finishReason" not in candidates[-1]:
        raise Unusable("truncated")
    parts = [part for each in candidates for part in each.get("content", {}).get("parts") or ()]
    return chunks[-1] | {"candidates": [candidates[-1] | {"content": {"parts": parts}}]}
