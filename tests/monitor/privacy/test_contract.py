"""Parameters, schemas and personas stay, unless they hold some user's data."""

import ipaddress
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st


def request(properties, *turns, **more):
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    tools = [{"type": "function", "function": {"name": "act", "parameters": schema}}]
    return {"messages": [{"role": "user", "content": turn} for turn in turns], "tools": tools, **more}


def test_a_users_name_leaves_the_parameter_that_is_spelt_like_it(redactor):
    body = request({"max": {"type": "integer", "title": "Max", "maximum": 4155550132}}, "My name is Max")
    call = {"id": "c1", "function": {"name": "act", "arguments": '{"max": 3}'}}
    body["messages"].append({"role": "assistant", "tool_calls": [call]})
    redacted = redactor.body(body | {"reasoning_effort": "max"})
    assert "Max" not in redacted["messages"][0]["content"]
    assert redacted["messages"][1:] == body["messages"][1:]
    assert (redacted["tools"], redacted["reasoning_effort"]) == (body["tools"], "max")


@pytest.mark.parametrize(
    ("name", "choices"),
    [("voice", ["Joanna", "Amy"]), ("brand", ["Tommy Hilfiger", "Zara"]), ("style", ["Olivia", "Harper"])],
)
def test_an_enum_of_things_stays(redactor, name, choices):
    body = request({name: {"enum": choices}}, "Pick one")
    assert redactor.body(body) == body


def test_an_enum_of_people_changes_together_with_the_message(redactor):
    body = request({"assignee": {"enum": ["Priya Raman", "m.okafor@example.org"]}}, "Give it to Priya Raman")
    redacted = redactor.body(body)
    person, address = redacted["tools"][0]["function"]["parameters"]["properties"]["assignee"]["enum"]
    assert redacted["messages"][0]["content"] == f"Give it to {person}" != body["messages"][0]["content"]
    assert "okafor" not in address


def test_a_schema_made_for_one_user_does_not_keep_their_address(redactor):
    assert "okafor" not in json.dumps(redactor.body(request({"m.okafor@example.org": {"type": "boolean"}})))


def test_a_persona_stays_in_every_turn_but_a_guess_at_the_user_is_none(redactor):
    def redacted(role):
        messages = [
            {"role": role, "content": "You are Harriet, right?"},
            {"role": "user", "content": "Hi Harriet"},
        ]
        return json.dumps(redactor.body({"messages": messages})).count("Harriet")

    assert (redacted("system"), redacted("assistant")) == (2, 0)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.sampled_from(["10.20.", "172.20.", "192.168."]), st.integers(0, 255), st.integers(2, 253))
def test_a_private_address_stays_in_its_subnet(redactor, network, third, last):
    address = f"{network}{third}.{last}"
    assert (surrogate := redactor.text(address)) != address
    assert ipaddress.ip_address(surrogate) in ipaddress.ip_network(f"{address}/28", strict=False)


@pytest.mark.parametrize(
    ("text", "letters"),
    [("Меня зовут Ольга", "абвгдезклмнопрстфхя"), ("اسمي يوسف", "بردلزسفطغنقكمهجشت")],
)
def test_a_surrogate_is_in_its_names_script(redactor, text, letters):
    name = redactor.text(text).split()[-1]
    assert name != text.split()[-1]
    assert set(name.lower()) <= set(letters)


def test_a_stop_sequence_changes_only_with_the_name_that_it_waits_for(redactor):
    def stop(text):
        return redactor.body({"messages": [{"role": "user", "content": text}], "stop": ["\nHarriet:"]})[
            "stop"
        ]

    assert stop("Continue the scene") == ["\nHarriet:"]
    assert stop("My name is Harriet") == [f"\n{redactor.text('My name is Harriet').split()[-1]}:"]


def test_a_list_of_firms_and_an_unknown_parameter_stay(redactor):
    body = request({"bank": {"enum": ["Nubank", "Safra", "Morgan Stanley"]}}, "Pick one", adapter="marco-o1")
    assert redactor.body(body) == body
    people = request({"stylist": {"enum": ["Priya Raman", "Callum Threlfall", "any"]}}, "Pick one")
    assert "Threlfall" not in json.dumps(redactor.body(people))
