"""Building and reading chat form: OpenAI's chat bodies, which every other API is translated to and from."""

from collections.abc import Callable, Iterable
from typing import Any

from detectors.conversation import Finish, JsonObject, Prompt, Reply, Role, Tool, ToolCall, Turn
from monitor.providers.answer import Answer, Unusable
from monitor.providers.dicts import picked, present
from monitor.providers.files import is_file
from monitor.providers.safe_json import as_text, parse_if_json
from monitor.providers.usage import usage_of

ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
    "tool": "tool",
    "function": "tool",
}
SYSTEM_ROLES = ("system", "developer")
NO_STOP_REASON = "missing"  # Stands where a stream gave none.
_FINISH_WORDS: dict[Finish, str] = {
    "stop": "stop end_turn stop_sequence eos eos_token complete completed finish",
    "length": "length max_tokens max_output_tokens model_length model_context_window_exceeded",
    "tool_calls": "tool_calls tool-calls tool_call tool_use function_call",
    "missing": f"{NO_STOP_REASON} schema_enforcement_failed",
    "refusal": "refusal content_filter content-filter content_filtered guardrail_intervened safety "
    "recitation blocklist prohibited_content spii",
}
_FINISHES = {word: finish for finish, words in _FINISH_WORDS.items() for word in words.split()}
REASONING_KEYS = ("reasoning_content", "reasoning")
UNNAMED_SCHEMA = "reply"
ANY_SIGNATURE = "skip_thought_signature_validator"  # Gemini's stand-in for sealed reasoning.
_FREE_TEXT = {"type": "object", "properties": {"input": {"type": "string"}}, "required": ["input"]}


def text_of(content: Any, separator: str = "\n") -> str:
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, dict):
        return as_text(content)
    texts = (part if isinstance(part, str) else part.get("text") for part in content)
    return separator.join(text for text in texts if text is not None)


def content_from(parts: list[JsonObject]) -> Any:
    """A plain string where one will do, since every server takes that."""
    return parts if any(map(is_file, parts)) else text_of(parts)


def text_part(text: Any) -> JsonObject:
    if not isinstance(text, str):
        raise Unusable("no_content")
    return {"type": "text", "text": text}


def tool_call(call_id: str | None, name: str, arguments: Any) -> JsonObject:
    function = {"name": name, "arguments": as_text({} if arguments is None else arguments)}
    return {"id": call_id or f"call_{name}", "type": "function", "function": function}


def tool_result(call_id: str | None, content: Any) -> JsonObject:
    return {"role": "tool", "tool_call_id": call_id, "content": content}


def answered_call(result: JsonObject) -> str:
    """The id of the call that a result answers. Calls logged with no id are known by their name."""
    return str(result.get("tool_call_id") or result.get("id") or f"call_{result.get('name')}")


def function_tool(definition: JsonObject, parameters: Any) -> JsonObject:
    function = {**picked(definition, ("name", "description", "strict")), **present(parameters=parameters)}
    return {"type": "function", "function": function}


def free_text_tool(definition: JsonObject) -> JsonObject:
    """OpenAI's custom tools take any text. They are read as functions with one argument, `input`."""
    return function_tool(definition, _FREE_TEXT)


def free_text_call(call_id: str | None, call: JsonObject) -> JsonObject:
    return tool_call(call_id, call["name"], {"input": call.get("input")})


def arguments_of(call: JsonObject) -> JsonObject:
    arguments = parse_if_json(call["function"].get("arguments"))
    return arguments if isinstance(arguments, dict) else {}


def forced_choice(name: str) -> JsonObject:
    return {"type": "function", "function": {"name": name}}


def schema_format(schema: Any) -> JsonObject:
    return {"type": "json_schema", "json_schema": {"name": UNNAMED_SCHEMA, "schema": schema}}


def messages_from(role: str, parts: Iterable[JsonObject]) -> list[JsonObject]:
    """Sort one turn's mixed parts, calls and results into the messages that chat wants."""
    results: list[JsonObject] = []
    calls: list[JsonObject] = []
    content: list[JsonObject] = []
    for part in parts:
        (results if "role" in part else calls if "function" in part else content).append(part)
    if results and not (calls or content):
        return results
    text = content_from(content) if content or not calls else None
    return [*results, {"role": role, "content": text, **present(tool_calls=calls or None)}]


def parts_of(message: JsonObject) -> list[JsonObject]:
    """The reverse of `messages_from`: a tool's result, or a turn's text, files and calls."""
    if message["role"] in ("tool", "function"):
        return [tool_result(answered_call(message), message.get("content"))]
    return [*content_parts(message.get("content")), *calls_of(message)]


def content_parts(content: Any) -> list[JsonObject]:
    if isinstance(content, list) and any(map(is_file, content)):
        return content
    return [text_part(text)] if (text := text_of(content)) else []


def turns_of(
    request: JsonObject, convert: Callable[[JsonObject], JsonObject]
) -> list[tuple[str, list[JsonObject]]]:
    """The user's and the assistant's turns, with each part converted.

    Neighbours with one role merge, since the other APIs want all of a turn's tool results together.
    """
    turns: list[tuple[str, list[JsonObject]]] = []
    for message in request["messages"]:
        role = "assistant" if message["role"] == "assistant" else "user"
        if message["role"] not in SYSTEM_ROLES and (parts := parts_of(message)):
            if not turns or turns[-1][0] != role:
                turns.append((role, []))
            turns[-1][1].extend(map(convert, parts))
    return turns


def system_text(prompt: Prompt) -> str | None:
    return "\n\n".join(turn.text for turn in prompt.turns if turn.role == "system") or None


def with_user_text(turns: list[JsonObject], key: str, new: JsonObject) -> list[JsonObject]:
    """`new` takes the place of the text under `key` in the user's last turn. Results and files stay."""
    for index, turn in reversed(list(enumerate(turns))):
        content = turn.get(key) or []
        if turn.get("role") == "user" and text_of(content):
            others = [] if isinstance(content, str) else [part for part in content if "text" not in part]
            said = new["text"] if "type" in new and not others else [*others, new]
            return [*turns[:index], turn | {key: said}, *turns[index + 1 :]]
    return [*turns, {"role": "user", key: [new]}]


def completion(parts: Iterable[JsonObject], finish: Any, reasoned: bool = False, **fields: Any) -> JsonObject:
    """A response made of text parts and tool calls. Reasoning is noted, and its text left behind."""
    parts = list(parts)
    calls = [part for part in parts if "function" in part]
    message = {"role": "assistant", "content": text_of(parts, ""), **present(tool_calls=calls or None)}
    if reasoned:
        message["reasoning_content"] = "(omitted)"
    kind = finish_of(finish, bool(calls))
    reason = {"refusal": "content_filter", "other": finish}.get(kind, kind)
    return {**present(**fields), "choices": [{"index": 0, "message": message, "finish_reason": reason}]}


def usage_from(
    prompt_tokens: Any, completion_tokens: Any, reasoning_tokens: Any = 0, **more: Any
) -> JsonObject | None:
    if prompt_tokens is None or completion_tokens is None:
        return None
    details = {"reasoning_tokens": reasoning_tokens} if reasoning_tokens else None
    counts = {"prompt_tokens": prompt_tokens, "completion_tokens": completion_tokens}
    return counts | present(completion_tokens_details=details, **more)


def finish_of(word: Any, called: bool) -> Finish:
    finish = _FINISHES.get(str(word or "stop").lower(), "other")
    return "tool_calls" if called and finish == "stop" else finish


def _token_cap(request: JsonObject) -> int | None:
    """The cap on the reply, under any of OpenAI's names for it."""
    for key in ("max_completion_tokens", "max_tokens", "max_output_tokens"):
        if isinstance(cap := request.get(key), int) and cap > 0:
            return cap
    return None


def functions_of(request: JsonObject) -> list[JsonObject]:
    tools = [free_text_tool(t["custom"]) if "custom" in t else t for t in request.get("tools") or ()]
    return [tool["function"] for tool in tools if "function" in tool] or request.get("functions") or []


def calls_of(message: JsonObject) -> list[JsonObject]:
    if old_style := message.get("function_call"):
        return [tool_call(None, old_style["name"], old_style.get("arguments"))]
    if not (given := message.get("tool_calls")):
        return []
    calls = (free_text_call(call.get("id"), call["custom"]) if call.get("custom") else call for call in given)
    return [call for call in calls if "function" in call]


def forced_name(choice: Any) -> Any:
    """The tool that a `tool_choice` names, in OpenAI's or Anthropic's form."""
    if not isinstance(choice, dict):
        return None
    return (choice.get("function") or choice.get("custom") or choice).get("name")


def stops_of(request: JsonObject) -> list[str]:
    stop = request.get("stop")
    return [each for each in (stop if isinstance(stop, list) else [stop]) if isinstance(each, str)]


def prompt_of(request: JsonObject) -> Prompt:
    choice = request.get("tool_choice") or request.get("function_call")
    forced = forced_name(choice)
    wanted = request.get("response_format")
    wanted = wanted if isinstance(wanted, dict) else {"type": wanted}
    schema = (wanted.get("json_schema") or wanted).get("schema")
    return Prompt(
        turns=tuple(Turn(ROLES[each["role"]], text_of(each.get("content"))) for each in request["messages"]),
        tools=tuple(Tool(f["name"].strip(), dict(f.get("parameters") or {})) for f in functions_of(request)),
        tool_choice="required" if forced or choice == "required" else "none" if choice == "none" else "auto",
        forced_tool=label(forced),
        json_mode=wanted.get("type") in ("json_object", "json_schema"),
        json_schema=schema if isinstance(schema, dict) else None,
        max_tokens=_token_cap(request),
        stop=tuple(stops_of(request)),
    )


def answer_of(response: JsonObject, prompt: Prompt) -> Answer:
    if not response.get("choices"):
        raise Unusable("no_content")
    usage = response.get("usage") or {}
    reasoned = bool((usage.get("completion_tokens_details") or {}).get("reasoning_tokens"))
    return Answer(
        reply=_reply_of(response["choices"][0], reasoned, prompt),
        id=label(response.get("id")),
        served_model=label(response.get("model")),
        fingerprint=label(response.get("system_fingerprint")),
        host=label(response.get("provider")),
        usage=usage_of(response),
    )


def label(value: Any) -> str | None:
    """A name or an id, if `value` can be one."""
    if isinstance(value, str):
        return value.strip()[:500] or None
    return str(value) if type(value) in (int, float) else None


def _reply_of(choice: JsonObject, reasoned: bool, prompt: Prompt) -> Reply:
    message, stated = choice.get("message") or {}, choice.get("finish_reason")
    if stated == "error":
        raise Unusable("error")
    functions = [call["function"] for call in calls_of(message)]
    calls = tuple([ToolCall(f["name"].strip(), as_text(f.get("arguments") or "{}")) for f in functions])
    finish = "refusal" if message.get("refusal") else finish_of(stated, bool(calls))
    # A null is an empty reply only where the provider says why it stopped; an absent field never is.
    explained = calls or finish in ("length", "refusal", "missing") or (stated and "content" in message)
    if message.get("content") is None and not explained:
        raise Unusable("no_content")
    text = text_of(message.get("content") or message.get("refusal"), "")
    if shown := text.lstrip().startswith("<think>"):  # Open models, when their server leaves it in.
        text = text.partition("</think>")[2].lstrip()
    reasoned = reasoned or shown or any(map(message.get, REASONING_KEYS))
    return Reply(text, calls, finish, reasoned, shown, prompt)
