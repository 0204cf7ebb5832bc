"""`init` reads logs and writes a file; it sends nothing."""

import json
import re

import pytest
from typer.testing import CliRunner

from monitor.cli.main import build
from monitor.config import load_config

HI = [{"role": "user", "content": "Hi"}]
HELLO = {"choices": [{"message": {"role": "assistant", "content": "Hello"}, "finish_reason": "stop"}]}


def native(model, route="support", **response):
    return {"route": route, "request": {"model": model, "messages": HI}, "response": HELLO | response}


def litellm(model, **keys):
    return {"call_type": "acompletion", "model": model, "messages": HI, "response": HELLO, **keys}


@pytest.fixture
def init(tmp_path):
    def run(*records):
        log, out = tmp_path / "log.jsonl", tmp_path / "driftpanel.yaml"
        log.write_text("".join(json.dumps({"id": n} | record) + "\n" for n, record in enumerate(records)))
        assert CliRunner().invoke(build("init"), ["init", str(log), "--out", str(out)]).exit_code == 0
        return out

    return run


def endpoints_in(path):
    return {endpoint.name: list(endpoint.models) for endpoint in load_config(path).endpoints}


@pytest.mark.parametrize(
    ("records", "drafted"),
    [
        (
            [native("gpt-4o", prompt_filter_results=[]), native("gpt-4o"), native("o3")],
            {"azure": ["gpt-4o"], "main": ["o3"]},
        ),
        ([native("claude-haiku-4-5", id="msg_bdrk_01")], {"bedrock": ["claude-haiku-4-5"]}),
        ([native("claude-haiku-4-5", id="msg_vrtx_01")], {"vertex": ["claude-haiku-4-5"]}),
        ([litellm("gpt-4o", model_group="chat")], {"gateway": ["chat"]}),
        ([litellm("gpt-4o", api_base="https://api.openai.com")], {"gateway": ["gpt-4o"]}),
        ([{"request_body": native("gpt-4o")["request"], "response_body": HELLO}], {"gateway": ["gpt-4o"]}),
        ([native("gpt-4o") | {"base_url": "http://10.0.0.7/v1"}], {"main": ["gpt-4o"]}),
    ],
)
def test_traffic_that_went_another_way_gets_a_blank_to_fill_in_and_no_public_host(init, records, drafted):
    out = init(*records)
    assert endpoints_in(out) == {}
    assert "Fill in" in out.read_text()
    out.write_text(
        re.sub(r"(?m)^  # (?=- name|  )", "  ", out.read_text()).replace("YOUR-REGION", "us-east-1")
    )
    assert endpoints_in(out) == drafted


def test_a_cloud_is_drafted_at_the_one_place_that_its_logs_show(init):
    converse = {"messages": [{"role": "user", "content": [{"text": "Hi"}]}], "inferenceConfig": {}}
    said = {"output": {"message": {"content": [{"text": "Hello"}]}}, "stopReason": "end_turn"}
    bedrock = {"modelId": "nova", "region": "eu-west-1", "input": {"inputBodyJson": converse}}
    vertex = {
        "model": "projects/shop/locations/global/publishers/google/models/gemini-3",
        "full_request": {"contents": "See projects/other/locations/us."},
        "full_response": {"candidates": [{"content": {"parts": [{"text": "Hello"}]}}]},
    }
    azure = native("gpt-4o") | {"base_url": "https://shop.openai.azure.com/openai/deployments/gpt-4o"}
    drafted = load_config(init(bedrock | {"output": {"outputBodyJson": said}}, vertex, azure)).endpoints
    assert {(each.api, each.auth, each.base_url, *each.models) for each in drafted} == {
        ("bedrock-converse", "aws", "https://bedrock-runtime.eu-west-1.amazonaws.com", "nova"),
        (
            "gemini",
            "google",
            "https://aiplatform.googleapis.com/v1/projects/shop/locations/global",
            "gemini-3",
        ),
        ("openai-chat", "entra", "https://shop.openai.azure.com/openai/v1", "gpt-4o"),
    }


def test_a_maker_that_is_called_directly_is_still_guessed(init):
    out = init(native("gpt-4o", prompt_filter_results=[]), native("claude-haiku-4-5"), native("llama-3"))
    assert endpoints_in(out) == {"anthropic": ["claude-haiku-4-5"]}


def test_a_route_whose_label_was_redacted_is_counted_and_not_named(init):
    out = init(native("m"), native("m", route="emma.lund@gmail.com"))
    assert list(load_config(out).routes) == ["support"]
    assert "Left out: 1 route whose" in out.read_text()
    assert "emma" not in out.read_text()
