from dataclasses import replace
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from detectors.conversation import Reply, ToolCall, Turn
from monitor.providers import bodies
from monitor.providers.answer import Usage
from monitor.providers.apis import REPLAYED
from monitor.providers.apis.gemini_spelling import as_on_the_wire
from tests.support.provider import Say
from tests.support.provider_bodies import RESPONSES
from tests.support.vendor_types import validate

APIS = list(RESPONSES)
SCHEMA = {"type": "object", "properties": {"id": {"type": "integer"}}}
CALLS = [
    {"id": f"c{n}", "type": "function", "function": {"name": "find", "arguments": '{"id": 7}'}}
    for n in (1, 2)
]
CHAT = {
    "model": "m",
    "max_tokens": 99,
    "messages": [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Find 7."},
        {"role": "assistant", "content": None, "tool_calls": CALLS},
        {"role": "tool", "tool_call_id": "c1", "content": '{"at": "here"}'},
        {"role": "tool", "tool_call_id": "c2", "content": '{"at": "there"}'},
    ],
    "tools": [{"type": "function", "function": {"name": "find", "parameters": SCHEMA}}],
    "tool_choice": {"type": "function", "function": {"name": "find"}},
    "response_format": {"type": "json_schema", "json_schema": {"name": "reply", "schema": SCHEMA}},
}
PROMPT = bodies.prompt_of("openai-chat", CHAT)


def in_api(api):
    return bodies.translate(CHAT, "openai-chat", api)


def test_the_prompt_holds_what_the_request_demands():
    assert (PROMPT.forced_tool, PROMPT.tool_choice, PROMPT.max_tokens) == ("find", "required", 99)
    assert (PROMPT.json_mode, PROMPT.json_schema, PROMPT.last_user_text) == (True, SCHEMA, "Find 7.")


@pytest.mark.parametrize(("source", "target"), list(permutations(APIS, 2)))
def test_translation_keeps_the_prompt_and_the_calls_and_suits_the_target(source, target):
    translated = bodies.translate(in_api(source), source, target)
    validate(target, translated)
    assert bodies.prompt_of(target, translated) == PROMPT
    if "gemini" not in (source, target):  # Its calls have no ids.
        assert bodies.translate(translated, target, "openai-chat")["messages"] == CHAT["messages"]


@pytest.mark.parametrize("api", APIS)
def test_editing_changes_one_text_and_leaves_the_original_alone(api):
    request = in_api(api)
    edited = REPLAYED[api].with_user_text(REPLAYED[api].with_system_prompt(request, "Be kind."), "Find 8.")
    turns = (Turn("system", "Be kind."), Turn("user", "Find 8."), *PROMPT.turns[2:])
    assert bodies.prompt_of(api, edited) == replace(PROMPT, turns=turns)
    assert bodies.prompt_of(api, request) == PROMPT


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.sampled_from(APIS), st.text(), st.sampled_from(["stop", "length", "refusal"]))
def test_a_stream_adds_up_to_the_whole_response(api, text, finish):
    whole, events = RESPONSES[api](Say(text, finish=finish), {"id": "i", "model": "m"}, (5, 6))
    answer = bodies.answer_of(api, events)
    assert answer == bodies.answer_of(api, whole)
    assert (answer.reply, answer.usage) == (Reply(text, (), finish), Usage(5, 6))


def test_reasoning_that_used_the_whole_cap_is_an_empty_cut_reply():
    response = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
    answer = bodies.answer_of("openai-responses", response | {"output": [{"type": "reasoning"}]})
    assert answer.reply == Reply("", (), "length", reasoned=True)


def test_anthropic_s_cached_tokens_count_as_input():
    usage = {"input_tokens": 5, "cache_read_input_tokens": 100, "output_tokens": 2}
    content = [{"type": "tool_use", "id": "t", "name": "find", "input": {}}]
    answer = bodies.answer_of("anthropic", {"content": content, "stop_reason": "tool_use", "usage": usage})
    assert (answer.usage, answer.reply.tool_calls) == (Usage(105, 2, 100), (ToolCall("find", "{}"),))


def test_streamed_calls_that_share_an_index_stay_apart():
    pieces = [("find", '{"id"'), ("find", ": 1}"), ("find", ""), ("find", '{"id": 2}'), ("stop", "{}")]
    calls = ({"index": 0, "function": {"name": name, "arguments": text}} for name, text in pieces)
    answer = bodies.answer_of("openai-chat", [{"choices": [{"delta": {"tool_calls": [c]}}]} for c in calls])
    assert answer.reply.content.splitlines() == ['find({"id": 1})', 'find({"id": 2})', "stop({})"]


def test_a_gemini_schema_becomes_json_schema():
    schema = {"type": "OBJECT", "properties": {"user_id": {"type": "STRING", "nullable": True}}}
    config = {"responseMimeType": "application/json", "responseSchema": schema}
    prompt = bodies.prompt_of("gemini", as_on_the_wire({"contents": "Hi", "generationConfig": config}))
    assert prompt.json_schema == {"type": "object", "properties": {"user_id": {"type": ["string", "null"]}}}
