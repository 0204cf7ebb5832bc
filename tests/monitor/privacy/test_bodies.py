import copy
import json
import re

import pytest

EMAIL, NAME = "m.okafor@example.com", "Corwin Aldersey"
CALL_ID = "Zx81KqP0aLm3Vt7YbN2cRw5D"
ARGUMENTS = {"id": EMAIL, "name": "Corwin", "phone": 4155550132, "seats": {NAME: 2}}
SCHEMA = {"type": "object", "properties": {"name": {"type": "string", "description": f"As in {NAME}"}}}
BODIES = {
    "openai-chat": {
        "model": "ft:gpt-4o:priya:9aB3xYz1",
        "user": "okafor77",
        "metadata": {"type": EMAIL},
        "tools": [{"type": "function", "function": {"name": "ask_priya", "parameters": SCHEMA}}],
        "messages": [
            {"role": "user", "name": "aldersey", "content": [{"type": "text", "text": f"I am {NAME}"}]},
            {
                "role": "assistant",
                "content": None,
                "tool_calls": [
                    {"id": CALL_ID, "function": {"name": "ask_priya", "arguments": json.dumps(ARGUMENTS)}}
                ],
            },
            {"role": "tool", "tool_call_id": CALL_ID, "content": f"Sent to {EMAIL}"},
        ],
    },
    "openai-responses": {
        "model": "ft:gpt-4o:priya:9aB3xYz1",
        "instructions": f"Help {NAME}.",
        "tools": [{"type": "function", "name": "ask_priya", "parameters": SCHEMA}],
        "input": [
            {"call_id": CALL_ID, "name": "ask_priya", "arguments": json.dumps(ARGUMENTS)},
            {"type": "function_call_output", "call_id": CALL_ID, "output": EMAIL},
        ],
    },
    "anthropic": {
        "model": "ft:gpt-4o:priya:9aB3xYz1",
        "metadata": {"user_id": "okafor77"},
        "tools": [{"name": "ask_priya", "input_schema": SCHEMA}],
        "messages": [
            {"role": "assistant", "content": [{"id": CALL_ID, "name": "ask_priya", "input": ARGUMENTS}]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": CALL_ID, "content": EMAIL}]},
        ],
    },
}


@pytest.mark.parametrize("api", BODIES)
def test_personal_data_goes_from_every_part_and_the_protocol_stays(redactor, api):
    body = copy.deepcopy(BODIES[api])
    redacted = json.dumps(redactor.body(body))
    assert not re.search("(?i)okafor|corwin|aldersey|4155550132", redacted)
    assert (redacted.count(CALL_ID), redacted.count('"ask_priya"')) == (2, 2)
    assert body["model"] in redacted
    assert body == BODIES[api]


def test_a_number_stays_a_number_and_ordinary_ones_stay_as_they_are(redactor):
    body = {"max_tokens": 4096, "seed": 4155550132, "metadata": {"ts": 1767225600009, "ssn": 219099999}}
    redacted = redactor.body(body)
    ssn = redacted["metadata"].pop("ssn")
    assert isinstance(ssn, int)
    assert ssn != body["metadata"].pop("ssn")
    assert redacted == body


def test_a_value_found_in_the_request_goes_from_the_reply_with_the_same_surrogate(redactor):
    redacted = redactor.body(
        {
            "request": {"messages": [{"content": "my name is Quillon; passport K4471902"}]},
            "response": {"choices": [{"message": {"content": "quillon K4471902"}}]},
        }
    )
    name, passport = redacted["response"]["choices"][0]["message"]["content"].split()
    assert redacted["request"]["messages"][0]["content"] == f"my name is {name.title()}; passport {passport}"
    assert {name, passport}.isdisjoint({"quillon", "K4471902"})


def test_a_word_that_the_answer_must_contain_follows_its_surrogate(redactor):
    messages = [{"content": 'Include the word "Aldersey".'}, {"content": f"Write to {NAME}"}]
    rule, task = (message["content"] for message in redactor.body({"messages": messages})["messages"])
    assert rule == f'Include the word "{task.split()[-1]}".' != messages[0]["content"]


def test_a_providers_error_is_redacted(redactor):
    assert "okafor" not in str(redactor.body({"error": {"message": f"Invalid value: '{EMAIL}'"}}))


def test_token_probabilities_are_removed_because_they_spell_out_the_reply(redactor):
    choice = {"logprobs": {"content": [{"token": "Cor"}, {"token": "win"}]}}
    assert redactor.body({"choices": [choice]}) == {"choices": [{"logprobs": None}]}


@pytest.mark.parametrize("key", ["trace_user_id", "subscriberId", "distinct_id", "end-user"])
def test_an_id_that_erase_takes_for_a_persons_is_replaced(redactor, key):
    assert redactor.body({"metadata": {key: "u-17"}, "messages": []})["metadata"][key] != "u-17"


def test_an_end_user_label_does_not_spoil_the_instructions(redactor):
    body = {"user": "support-bot", "messages": [{"content": "You are the Support desk."}]}
    assert redactor.body(body)["messages"] == body["messages"]


SSN = "536904399"
ASKED = {"role": "assistant", "content": "What is your SSN?"}
CALLS = [{"id": name, "function": {"name": name, "arguments": "{}"}} for name in ("get_ssn", "get_weather")]


@pytest.mark.parametrize(
    ("body", "secret"),
    [
        (
            {"messages": [ASKED, {"role": "user", "content": "one sec"}, {"role": "user", "content": SSN}]},
            SSN,
        ),
        (
            {
                "messages": [
                    {"role": "assistant", "tool_calls": CALLS},
                    *({"role": "tool", "content": result} for result in ("rain", SSN)),
                ]
            },
            SSN,
        ),
        (
            {
                "input": [
                    {"type": "function_call", "name": "get_ssn"},
                    {"type": "function_call_output", "output": SSN},
                ]
            },
            SSN,
        ),
        ({"user": 881234}, "881234"),
        ({"requestMetadata": {"userId": "jsmith42"}}, "jsmith42"),
        ({"input": json.dumps({"password": 'ab"c9!xQ'})}, "c9!xQ"),
        ({"input": json.dumps({"csv": "login,password\nroot,abc123", "ok": True})}, "abc123"),
        ({"input": '{"dob": [1984, 3, 12]}'}, "1984"),
        ({"content": [{"document": {"name": "Maria-Okafor-cv", "source": {"bytes": "QUJD"}}}]}, "Okafor"),
        ({"content": [{"name": "Okafor", "id": "536-90-4399", "status": "open"}]}, "4399"),
        (
            {"system": "You are Maria.", "messages": [{"role": "user", "content": "My name is Maria"}]},
            "Maria",
        ),
        ({"input": "我叫王小明，ありがとう是什么意思？"}, "王小明"),
        ({"input": "اسمي محمد العلي"}, "محمد"),
    ],
)
def test_a_value_in_an_odd_place_goes(redactor, body, secret):
    assert secret not in json.dumps(redactor.with_surrogates(body, spared={"QUJD"})[0], ensure_ascii=False)


@pytest.mark.parametrize(
    "body",
    [
        {"prompt_cache_key": "get_weather", "input": "Call get_weather."},
        {"tools": [{"type": "mcp", "server_url": "https://mcp.deepwiki.com/mcp"}]},
        {"content": [{"reasoningContent": {"reasoningText": {"text": "Hm.", "signature": CALL_ID * 2}}}]},
        {"generation_config": {"stop_sequences": ["Alice:"]}},
        {"input": '{"name": "DB_HOST", "value": "db"}'},
    ],
)
def test_a_setting_stays(redactor, body):
    assert redactor.body(body) == body


@pytest.mark.parametrize("day", range(1, 29))
def test_a_birth_date_in_parts_stays_valid_json(redactor, day):
    call = {"type": "tool_use", "input": {"dob": {"year": 1984, "month": 11, "day": day}}}
    assert redactor.body({"content": [call]})["content"][0]["input"]["dob"]["day"] in set(range(1, 29)) - {
        day
    }
