import json

import pytest

from monitor.config import Config, parse_config
from monitor.config.endpoints import Endpoint
from monitor.config.formats import FormatConfig
from monitor.errors import UserError
from monitor.logs.exchange import Skip
from monitor.logs.formats.reader import RecordReader
from monitor.providers.answer import Usage
from monitor.providers.costs import price_of
from monitor.replay.request import ReplayRequest, calls_for
from monitor.routes.destination import deployment_named, destination
from monitor.routes.permissions import Served
from monitor.routes.replayable import replayable

HI = {"role": "user", "content": "Hi"}
FUNCTION = {"type": "function", "function": {"name": "find"}}


def stored(**request):
    [exchange] = RecordReader(FormatConfig()).read(
        json.dumps({"request": {"model": "m", **request}}).encode(), "x"
    )
    return safe if isinstance(safe := replayable(exchange), Skip) else safe.body


def endpoint(name="main", **settings):
    return Endpoint.model_validate({"name": name, "base_url": "http://127.0.0.1:1/v1", **settings})


def test_a_chat_request_keeps_its_parameters_and_routing_and_nothing_with_side_effects():
    kept = {"temperature": 0, "seed": 1, "provider": {"order": ["b"]}, "tools": [FUNCTION]}
    unsafe = {
        "user": "u",
        "metadata": {"a": "b"},
        "store": True,
        "web_search_options": {},
        "api_base": "x",
        "n": 5,
    }
    assert stored(messages=[HI | {"name": "mira"}], **kept, **unsafe) == {
        "model": "m",
        "messages": [HI],
        **kept,
    }


def test_a_responses_request_loses_server_tools_reasoning_and_stored_ids():
    call = {"type": "function_call", "call_id": "c", "name": "find", "arguments": "{}"}
    items = [HI, {"type": "reasoning", "encrypted_content": "x"}, call | {"id": "fc_1"}]
    found = stored(
        input=items, tools=[{"type": "mcp", "server_url": "x"}], tool_choice="auto", background=True
    )
    assert found == {"model": "m", "input": [HI, call]}


def test_an_anthropic_request_loses_server_tools_and_signed_thinking():
    text, tool = {"type": "text", "text": "Hello"}, {"name": "find", "input_schema": {}}
    earlier = {
        "role": "assistant",
        "content": [{"type": "thinking", "thinking": "x", "signature": "s"}, text],
    }
    found = stored(
        messages=[HI, earlier], tools=[tool, {"type": "web_search_20250305", "name": "s"}], mcp_servers=[]
    )
    assert (found.keys(), found["tools"]) == ({"model", "messages", "tools"}, [tool])
    assert found["messages"][1]["content"] == [text]


def showing(part):
    return [{"role": "user", "content": [{"type": "text", "text": "Look"}, part]}]


@pytest.mark.parametrize(
    ("request_", "reason"),
    [
        ({"messages": showing({"type": "image_url", "image_url": {"url": "x"}})}, "media"),
        ({"input": showing({"type": "input_file", "file_id": "x"})}, "media"),
        (
            {"system": "s", "messages": showing({"type": "tool_result", "content": [{"type": "image"}]})},
            "media",
        ),
        ({"contents": [{"parts": [{"text": "Look"}, {"inline_data": {"data": "x"}}]}]}, "media"),
        ({"input": [HI, {"type": "web_search_call"}]}, "server_tools"),
        ({"input": [HI, {"type": "function_call", "name": None}]}, "malformed"),
    ],
)
def test_what_cannot_be_redacted_or_sent_again_is_skipped(request_, reason):
    assert stored(**request_) == Skip(reason)


def test_the_maker_s_own_api_gets_its_own_names():
    request = ReplayRequest("main", "openai/gpt-5", "anthropic", {"messages": [HI], "max_tokens": 9})
    body = calls_for(endpoint(base_url="https://api.openai.com/v1"), request)[-1].body
    assert body == {"model": "gpt-5", "messages": [HI], "store": False, "max_completion_tokens": 9}


def test_only_a_gateway_gets_the_gateway_s_fields():
    request = ReplayRequest("main", "openai/gpt-5", "openai-chat", {"messages": [HI]})
    assert calls_for(endpoint(), request)[-1].body == {"model": "openai/gpt-5", "messages": [HI]}
    assert calls_for(endpoint(gateway="litellm"), request)[-1].body["cache"] == {
        "no-cache": True,
        "no-store": True,
    }


def test_an_alias_never_leads_to_a_public_host():
    config = Config(endpoints=[Endpoint(name="openai", base_url="https://api.openai.com/v1")])
    assert destination(config, "support", Served("llama-3", alias="gpt-4o")).alert == "no endpoint"


def test_a_request_goes_to_the_one_endpoint_that_serves_its_model_or_alias():
    one, other = endpoints = [endpoint("one", models="gpt-*"), endpoint("other", models=["*-mini", "chat"])]
    config = Config(endpoints=endpoints)

    def goes_to(*names):
        return destination(config, "support", Served(*names))

    assert (goes_to("gpt-4", "chat"), goes_to("x", "chat")) == (one, other)
    assert (goes_to("x").alert, goes_to("gpt-4o-mini").alert) == ("no endpoint", "two endpoints")
    assert deployment_named(endpoints, "other/meta/llama") == (other, "meta/llama")
    with pytest.raises(UserError, match="one, other"):
        deployment_named(endpoints, "gpt-4")


@pytest.mark.parametrize(
    ("second", "says"),
    [
        ({"models": "gpt-4*"}, "could both serve"),
        ({"name": "one"}, "rename one"),
        ({"base_url": "localhost:8000"}, "starts with http"),
        ({"base_url": "http://me:hunter2@127.0.0.1"}, "leave credentials"),
        ({"headers": {"Authorization": "hunter2"}}, "looks like a secret"),
        ({"drop_parameters": "max_tokens"}, "cannot be dropped"),
    ],
)
def test_a_wrong_endpoint_is_refused_when_the_config_loads(tmp_path, second, says):
    first = {"name": "one", "base_url": "http://127.0.0.1:1", "models": "gpt-*"}
    with pytest.raises(UserError, match=says) as refusal:
        parse_config(
            {"endpoints": [first, first | {"name": "two", "models": []} | second]}, tmp_path / "c.yaml"
        )
    assert "hunter2" not in str(refusal.value)


def test_prices_are_found_under_gateway_and_bedrock_names_and_can_be_overridden():
    def cost(model, sent=1000, written=0, **settings):
        return price_of(endpoint(**settings), model).cost(Usage(sent, written))

    listed = cost("claude-sonnet-4-5")
    assert cost("claude-sonnet-4-5", 0, 1000) > listed > 0
    assert cost("anthropic/claude-sonnet-4-5") == listed
    assert cost("us.anthropic.claude-sonnet-4-5-20250929-v1:0") > listed  # Regional.
    assert cost("gpt-4o", 1000, 1000, prices={"*": {"input": 0, "output": 1}}) == 0.001
