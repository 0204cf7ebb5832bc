"""The OpenAI Responses API."""

from collections.abc import Iterator
from typing import Any

from detectors.conversation import JsonObject
from monitor.providers import chat, files
from monitor.providers.answer import Unusable
from monitor.providers.dicts import picked, present, renamed, without
from monitor.providers.safe_json import as_text
from monitor.providers.trimming import Trimmer, known_parts

CAP: tuple[str, ...] = ("max_output_tokens",)
_OWN_TOOLS = ("function", "custom", "namespace", "tool_search")  # The search only reads the other three.
_CALLS = ("function_call", "custom_tool_call")
_RESULTS = ("function_call_output", "custom_tool_call_output")
ITEMS = (*_CALLS, *_RESULTS, "reasoning", "item_reference", "tool_search_call", "tool_search_output")
_ITEM_KEYS = ("type", "call_id", "namespace", "name", "arguments", "input", "execution", "tools")
_PARTS = dict.fromkeys(("text", "input_text", "output_text"), ("text",)) | {
    "refusal": ("refusal",),
    "input_image": ("image_url", "detail"),
    "input_file": ("filename", "file_data"),
}
_SHARED = ("model", "temperature", "top_p", "parallel_tool_calls", "service_tier", "provider")
_KEPT_BY_PROVIDER = ("previous_response_id", "conversation", "prompt")
_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")


def is_request(request: JsonObject, answered: bool) -> bool:
    return "messages" not in request and bool(request.keys() & {"input", "previous_response_id", "prompt"})


def is_response(body: JsonObject) -> bool:
    if isinstance(output := body.get("output"), list):
        return body.get("object") == "response" or has_output_items(output)
    return str(body.get("type")).startswith("response.")


def has_output_items(items: list[Any]) -> bool:
    return any(isinstance(item, dict) and item.get("type") in ("message", *_CALLS) for item in items)


def _items_of(request: JsonObject) -> list[JsonObject]:
    given = request.get("input") or []
    return [{"role": "user", "content": given}] if isinstance(given, str) else given


def request_to_chat(request: JsonObject) -> JsonObject:
    items = _items_of(request)
    if picked(request, _KEPT_BY_PROVIDER) or any(each.get("type") == "item_reference" for each in items):
        raise Unusable("missing_history")
    instructions, text = request.get("instructions"), request.get("text") or {}
    messages = [{"role": "system", "content": chat.text_of(instructions)}] if instructions else []
    for item in items:
        _add_item(messages, item)
    functions = list(functions_in(request.get("tools") or []))
    choice = request.get("tool_choice")
    if isinstance(choice, dict):
        choice = chat.forced_choice(name) if (name := chat.forced_name(choice)) else choice.get("mode")
    return picked(request, _SHARED) | present(
        messages=messages,
        max_tokens=request.get("max_output_tokens"),
        tools=functions or None,
        tool_choice=choice if functions else None,
        response_format=_format_to_chat(text.get("format")),
        reasoning_effort=(request.get("reasoning") or {}).get("effort"),
        verbosity=text.get("verbosity"),
    )


def functions_in(tools: list[JsonObject]) -> Iterator[JsonObject]:
    for tool in tools:
        match tool.get("type"):
            case "function":
                yield chat.function_tool(tool, tool.get("parameters"))
            case "custom":
                yield chat.free_text_tool(tool)
            case "namespace":
                yield from functions_in(tool["tools"])


def _add_item(messages: list[JsonObject], item: JsonObject) -> None:
    if "role" in item:
        messages.append({"role": item["role"], "content": _content(item.get("content"))})
    elif item.get("type") in _RESULTS:
        messages.append(chat.tool_result(item.get("call_id"), _content(item.get("output"))))
    elif item.get("type") in _CALLS:
        if not messages or messages[-1]["role"] != "assistant":
            messages.append({"role": "assistant", "content": None})
        messages[-1].setdefault("tool_calls", []).append(_call(item))


def _content(content: Any) -> Any:
    return chat.content_from(list(map(_part, content))) if isinstance(content, list) else as_text(content)


def _part(part: JsonObject) -> JsonObject:
    if (text := part.get("text", part.get("refusal"))) is None:
        return files.part_at(part.get("image_url") or part.get("file_data"))
    return chat.text_part(text)


def _call(item: JsonObject) -> JsonObject:
    if item["type"] == "custom_tool_call":
        return chat.free_text_call(item.get("call_id"), item)
    return chat.tool_call(item.get("call_id"), item["name"], item.get("arguments"))


def _format_to_chat(wanted: JsonObject | None) -> JsonObject | None:
    if not wanted or wanted.get("type") != "json_schema":
        return wanted
    return {"type": "json_schema", "json_schema": without(wanted, ["type"])}


def request_from_chat(request: JsonObject) -> JsonObject:
    prompt, wanted = chat.prompt_of(request), request.get("response_format")
    if wanted and "json_schema" in wanted:
        wanted = {"type": "json_schema", **wanted["json_schema"]}
    # Chat's functions are not strict unless they say so; here they are unless they say not.
    tools = [{"type": "function", "strict": False, **function} for function in chat.functions_of(request)]
    choice = {"type": "function", "name": prompt.forced_tool} if prompt.forced_tool else prompt.tool_choice
    return picked(request, _SHARED) | present(
        input=[item for message in request["messages"] for item in _items_from(message)],
        max_output_tokens=prompt.max_tokens,
        tools=tools or None,
        tool_choice=choice if tools and choice != "auto" else None,
        text=present(format=wanted, verbosity=request.get("verbosity")) or None,
        reasoning=renamed(request, {"reasoning_effort": "effort"}) or None,
    )


def _items_from(message: JsonObject) -> Iterator[JsonObject]:
    content, calls = _content_from(message.get("content")), chat.calls_of(message)
    if message["role"] in ("tool", "function"):
        yield {"type": "function_call_output", "call_id": chat.answered_call(message), "output": content}
    elif content or not calls:
        yield {"role": message["role"], "content": content}
    for call in calls:
        yield {"type": "function_call", "call_id": call["id"], **call["function"]}


def _content_from(content: Any) -> Any:
    content = chat.content_from(chat.content_parts(content))
    return content if isinstance(content, str) else list(map(_part_from, content))


def _part_from(part: JsonObject) -> JsonObject:
    if not files.is_file(part):
        return {"type": "input_text", "text": part["text"]}
    if (file := files.inline(part)).is_image:
        return {"type": "input_image", "image_url": file.url, "detail": "auto"}
    return {"type": "input_file", "filename": "file", "file_data": file.url}


def response_to_chat(response: JsonObject) -> JsonObject:
    status, output = response.get("status") or "completed", response["output"]
    if status not in ("completed", "incomplete"):
        raise Unusable("error" if status in ("failed", "cancelled") else "no_content")
    said = [part for item in output if item.get("type") == "message" for part in item["content"]]
    calls = [_call(item) for item in output if item.get("type") in _CALLS]
    finish = (response.get("incomplete_details") or {}).get("reason") or status
    usage, parts = response.get("usage") or {}, list(map(_part, said))
    unknown = any(map(files.is_file, parts)) or not all(item.get("type") for item in output)
    if unknown or not (output or usage or status == "incomplete"):
        raise Unusable("no_content")
    thought = (usage.get("output_tokens_details") or {}).get("reasoning_tokens")
    return chat.completion(
        [*parts, *calls],
        "refusal" if any(part.get("type") == "refusal" for part in said) else finish,
        id=response.get("id"),
        created=response.get("created_at"),
        model=response.get("model"),
        usage=chat.usage_from(
            usage.get("input_tokens"),
            usage.get("output_tokens"),
            thought,
            prompt_tokens_details=usage.get("input_tokens_details"),
        ),
        service_tier=response.get("service_tier"),
        reasoned=any(item.get("type") == "reasoning" for item in output),
    )


def assemble(events: list[JsonObject]) -> JsonObject:
    """The last event holds the whole response, though some servers leave its items out."""
    items = [event["item"] for event in events if event.get("type") == "response.output_item.done"]
    for event in reversed(events):
        if event.get("type") in _LAST_EVENTS:
            return {**event["response"], "output": event["response"].get("output") or items}
    text = "".join(event["delta"] for event in events if event.get("type") == "response.output_text.delta")
    output = items or [{"type": "message", "content": [chat.text_part(text)]}]
    ending = {"status": "incomplete", "incomplete_details": {"reason": chat.NO_STOP_REASON}}
    return {**(events[0].get("response") or {}), **ending, "output": output}


def safe_request(request: JsonObject, trimmer: Trimmer) -> JsonObject:
    body = trimmer.fields(request, "openai-responses")
    if isinstance(items := body["input"], list):
        body["input"] = [_safe_item(item) for item in items if item.get("type") != "reasoning"]
        if len(body["input"]) < len(items):
            trimmer.note_sealed_reasoning()
    return trimmer.chosen_tools(body, lambda tool: tool.get("type") in _OWN_TOOLS)


def _safe_item(item: JsonObject) -> JsonObject:
    """Item ids go: they point into the provider's store."""
    if "role" in item:
        return picked(item, ("type", "role", "phase")) | {"content": known_parts(item["content"], _PARTS)}
    if item.get("type") not in ITEMS:
        raise Unusable("missing_history" if item.get("type") == "compaction" else "server_tools")
    return picked(item, _ITEM_KEYS) | present(output=known_parts(item.get("output"), _PARTS))


def with_system_prompt(request: JsonObject, text: str) -> JsonObject:
    others = [item for item in _items_of(request) if item.get("role") not in chat.SYSTEM_ROLES]
    return request | {"instructions": text, "input": others}


def with_user_text(request: JsonObject, text: str) -> JsonObject:
    said = {"type": "input_text", "text": text}
    return request | {"input": chat.with_user_text(_items_of(request), "content", said)}
