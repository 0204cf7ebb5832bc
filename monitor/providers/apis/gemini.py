"""Gemini's generateContent API. Requests are taken as `gemini_spelling` leaves them."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from detectors.conversation import JsonObject
from monitor.providers import chat, files
from monitor.providers.answer import Unusable
from monitor.providers.apis.gemini_spelling import camel, json_schema
from monitor.providers.dicts import picked, present, renamed, without
from monitor.providers.safe_json import as_text, parse_if_json
from monitor.providers.trimming import Trimmer

CAP: tuple[str, ...] = ("generationConfig", "maxOutputTokens")
_FROM_CHAT = {
    "temperature": "temperature",
    "top_p": "topP",
    "top_k": "topK",
    "seed": "seed",
    "frequency_penalty": "frequencyPenalty",
    "presence_penalty": "presencePenalty",
}
_TO_CHAT = {own: name for name, own in _FROM_CHAT.items()} | {
    "maxOutputTokens": "max_tokens",
    "stopSequences": "stop",
}
PARTS = ("text", "functionCall", "functionResponse", "inlineData", "fileData")
_MODES = {"required": "ANY", "none": "NONE"}
_THINKING_BUDGETS = {"none": 0, "disable": 0, "minimal": 1024, "low": 1024, "medium": 8192, "high": 24576}


def is_request(request: JsonObject, answered: bool) -> bool:
    return "contents" in request and "messages" not in request


def is_response(body: JsonObject) -> bool:
    return bool(body.keys() & {"candidates", "promptFeedback", "prompt_feedback"})


def request_to_chat(request: JsonObject) -> JsonObject:
    if request.get("cachedContent"):
        raise Unusable("missing_history")
    system, settings = request.get("systemInstruction"), request.get("generationConfig") or {}
    messages = chat.messages_from("system", parts_of(system["parts"])) if system else []
    for content in request["contents"]:
        role = "assistant" if content["role"] in ("model", "assistant") else "user"
        messages += chat.messages_from(role, parts_of(content["parts"]))
    declared = [each for tool in request.get("tools", ()) for each in tool.get("functionDeclarations", ())]
    return renamed(settings, _TO_CHAT) | present(
        model=request.get("model"),
        messages=messages,
        tools=[chat.function_tool(each, _parameters(each)) for each in declared] or None,
        tool_choice=_choice(request) if declared else None,
        response_format=_format(settings),
        reasoning_effort=_effort(settings.get("thinkingConfig", {})),
    )


def _effort(thinking: JsonObject) -> str | None:
    return (
        "none" if thinking.get("thinkingBudget") == 0 else thinking.get("thinkingLevel", "").lower() or None
    )


def _choice(request: JsonObject) -> Any:
    calling = request.get("toolConfig", {}).get("functionCallingConfig", {})
    if calling.get("mode") == "ANY" and len(names := calling.get("allowedFunctionNames", ())) == 1:
        return chat.forced_choice(names[0])
    return next((choice for choice, mode in _MODES.items() if mode == calling.get("mode")), None)


def _format(settings: JsonObject) -> JsonObject | None:
    if settings.get("responseMimeType") != "application/json":
        return None
    schema = json_schema(settings.get("responseSchema", {})) or settings.get("responseJsonSchema")
    return chat.schema_format(schema) if schema else {"type": "json_object"}


def _parameters(tool: JsonObject) -> Any:
    return json_schema(tool["parameters"]) if "parameters" in tool else tool.get("parametersJsonSchema")


def parts_of(parts: list[JsonObject]) -> Iterator[JsonObject]:
    for part in map(camel, parts):
        if call := part.get("functionCall"):
            yield chat.tool_call(call.get("id"), call["name"], call.get("args"))
        elif result := part.get("functionResponse"):
            yield chat.tool_result(chat.answered_call(result), as_text(result.get("response")))
            yield from parts_of(result.get("parts") or [])
        elif "inlineData" in part or "fileData" in part:
            file = camel(part.get("inlineData"))
            yield files.part_for(file.get("mimeType"), file.get("data"))
        elif "text" in part and not part.get("thought"):
            yield chat.text_part(part["text"])


def request_from_chat(request: JsonObject) -> JsonObject:
    prompt, effort = chat.prompt_of(request), request.get("reasoning_effort")
    called = {c["id"]: c["function"]["name"] for m in request["messages"] for c in chat.calls_of(m)}
    turns = chat.turns_of(request, partial(_part_from, called))
    declared = [
        picked(function, ("name", "description")) | renamed(function, {"parameters": "parametersJsonSchema"})
        for function in chat.functions_of(request)
    ]
    names = prompt.forced_tool and [prompt.forced_tool]
    calling = present(mode=_MODES.get(prompt.tool_choice), allowedFunctionNames=names)
    settings = renamed(request, _FROM_CHAT) | present(
        maxOutputTokens=prompt.max_tokens,
        stopSequences=chat.stops_of(request) or None,
        responseMimeType="application/json" if prompt.json_mode else None,
        responseJsonSchema=prompt.json_schema,
        thinkingConfig={"thinkingBudget": _THINKING_BUDGETS[effort]} if effort in _THINKING_BUDGETS else None,
    )
    return present(
        model=request.get("model"),
        systemInstruction={"parts": [{"text": system}]} if (system := chat.system_text(prompt)) else None,
        contents=[
            {"role": "model" if role == "assistant" else role, "parts": parts} for role, parts in turns
        ],
        generationConfig=settings or None,
        tools=[{"functionDeclarations": declared}] if declared else None,
        toolConfig={"functionCallingConfig": calling} if declared and calling else None,
    )


def _part_from(called: dict[str, str], part: JsonObject) -> JsonObject:
    if "function" in part:
        call = {"name": part["function"]["name"], "args": chat.arguments_of(part)}
        return {"functionCall": call, "thoughtSignature": chat.ANY_SIGNATURE}
    if "role" in part:
        result = parse_if_json(chat.text_of(part["content"]))
        response = result if isinstance(result, dict) else {"result": result}
        return {"functionResponse": {"name": called[part["tool_call_id"]], "response": response}}
    if not files.is_file(part):
        return {"text": part["text"]}
    file = files.inline(part)
    return {"inlineData": {"mimeType": file.media_type, "data": file.data}}


def response_to_chat(response: JsonObject) -> JsonObject:
    response = camel(response)
    if not response.get("candidates"):
        raise Unusable("error" if response.get("promptFeedback") else "no_content")
    candidate, usage = camel(response["candidates"][0]), camel(response.get("usageMetadata"))
    content, finish = candidate.get("content") or {}, candidate.get("finishReason")
    parts = list(parts_of(content.get("parts") or []))
    # An empty reply is a role with no parts. Anything else that holds no part was not understood.
    if finish in (None, "STOP") and content.keys() != {"role"} and content.get("parts") != [] and not parts:
        raise Unusable("no_content")
    thought = usage.get("thoughtsTokenCount", 0)
    written = usage.get("candidatesTokenCount", 0) + thought
    cached = usage.get("cachedContentTokenCount")
    return chat.completion(
        parts,
        finish,
        id=response.get("responseId"),
        model=response.get("modelVersion"),
        usage=chat.usage_from(usage.get("promptTokenCount"), written, thought, cached_tokens=cached),
        reasoned=any(part.get("thought") for part in content.get("parts") or ()),
    )


def assemble(chunks: list[JsonObject]) -> JsonObject:
    chunks = list(map(camel, chunks))
    candidates = [camel(each) for chunk in chunks for each in chunk.get("candidates", ())[:1]]
    if not candidates:
        return chunks[-1]
    finishes = (each["finishReason"] for each in reversed(candidates) if "finishReason" in each)
    finish = next(finishes, chat.NO_STOP_REASON)
    parts = [part for each in candidates for part in each.get("content", {}).get("parts") or ()]
    return chunks[-1] | {"candidates": [{"content": {"parts": parts}, "finishReason": finish}]}


def safe_request(request: JsonObject, trimmer: Trimmer) -> JsonObject:
    body = trimmer.fields(request, "gemini")
    if settings := body.get("generationConfig"):
        if {kind.upper() for kind in settings.get("responseModalities", ())} - {"TEXT"}:
            raise Unusable("not_text")
        body["generationConfig"] = without(settings, ("candidateCount",))
    turns = [turn | {"parts": list(_safe_parts(turn["parts"], trimmer))} for turn in body["contents"]]
    body["contents"] = [turn for turn in turns if turn["parts"]]
    # One entry may hold several tools.
    body["tools"] = [{kind: held} for tool in body.get("tools", ()) for kind, held in tool.items()]
    body = trimmer.tools(body, lambda tool: "functionDeclarations" in tool, forced=False)
    if calling := body.pop("toolConfig", {}).get("functionCallingConfig"):  # The rest holds the user's place.
        body["toolConfig"] = {"functionCallingConfig": calling}
    return body


def _safe_parts(parts: list[JsonObject], trimmer: Trimmer) -> Iterator[JsonObject]:
    for part in parts:
        signature = part.get("thoughtSignature")
        if part.get("thought") or signature not in (None, chat.ANY_SIGNATURE):
            trimmer.note_sealed_reasoning()
        if part.keys() & {"executableCode", "codeExecutionResult", "toolCall", "toolResponse"}:
            raise Unusable("server_tools")
        if part.keys() & PARTS and not part.get("thought"):
            stand_in = chat.ANY_SIGNATURE if signature and "functionCall" in part else None
            yield without(part, ("thoughtSignature",)) | present(thoughtSignature=stand_in)


def with_system_prompt(request: JsonObject, text: str) -> JsonObject:
    return request | {"systemInstruction": {"parts": [{"text": text}]}}


def with_user_text(request: JsonObject, text: str) -> JsonObject:
    return request | {"contents": chat.with_user_text(request["contents"], "parts", {"text": text})}
