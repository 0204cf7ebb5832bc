"""One logged request for each feature of the providers' APIs. Only addresses are built; nothing is sent."""

import json
from pathlib import Path

import pytest

from monitor.config.endpoints import Endpoint
from monitor.logs.exchange import Skip
from monitor.providers.answer import Usage
from monitor.replay.request import ReplayRequest, calls_for
from monitor.routes.replayable import Allowed, replayable
from tests.support.record_builders import HI, read
from tests.support.vendor_types import validate

LINES = (Path(__file__).parents[2] / "data" / "field" / "provider-features.jsonl").read_text().splitlines()
RECORDS = {record["_case"]: record for record in map(json.loads, LINES)}
SKIPPED = {"anthropic-thread": "missing_history", "anthropic-prewarm": "not_llm"}
NOT_REPLAYED = {
    "vertex-grounded": "stored_data",
    "responses-file-search": "stored_data",
    "azure-on-your-data": "stored_data",
    "anthropic-thinking-loop": "sealed_reasoning",
    "responses-compaction": "missing_history",
}
RESEALED = ("vertex-tool-loop", "gemini-compat-tool-loop")
BEYOND_THE_SDK = ("gemini-compat-tool-loop", "deepseek-tool-loop", "openrouter-preset", "vllm")
ADDED = ("model", "store", "labels", "requestMetadata")
VERTEX = "https://aiplatform.googleapis.com/v1/projects/p/locations/global"
BEDROCK = "https://bedrock-runtime.us-east-1.amazonaws.com"


def call_for(case, **settings):
    exchange = read(RECORDS[case])
    given = RECORDS[case].get("_endpoint", {"api": exchange.api, "base_url": "http://127.0.0.1:1/v1"})
    served_by = ("main", exchange.model)
    request = ReplayRequest(*served_by, exchange.api, replayable(exchange).body, served_by=served_by)
    return calls_for(Endpoint(name="main", **given | settings), request)[-1]


def logged_body(record):
    return record.get("request") or record.get("full_request") or record["input"]["inputBodyJson"]


@pytest.mark.parametrize("case", RECORDS)
def test_a_request_is_replayed_with_every_field_or_not_at_all(case):
    if case in SKIPPED:
        assert read(RECORDS[case]) == Skip(SKIPPED[case])
    elif case in NOT_REPLAYED:
        assert replayable(read(RECORDS[case])) == Skip(NOT_REPLAYED[case])
    else:
        call, logged = call_for(case), json.dumps(logged_body(RECORDS[case]))
        expected = json.loads(logged.replace("c2ln", "skip_thought_signature_validator"))
        if case == "gemini-compat-tool-loop":
            expected["messages"][1]["content"] = None
        assert {k: v for k, v in call.body.items() if k not in ADDED} == {
            k: v for k, v in expected.items() if k != "model"
        }
        assert replayable(read(RECORDS[case])).gaps == ({"reasoning_removed"} if case in RESEALED else set())
        if case not in (*BEYOND_THE_SDK, "vertex-claude"):
            validate(call.api, call.body)


@pytest.mark.parametrize(
    ("case", "url"),
    [
        ("vertex-thinking-off", f"{VERTEX}/publishers/google/models/gemini-3-flash:generateContent"),
        ("vertex-claude", f"{VERTEX}/publishers/anthropic/models/claude-sonnet-4-6:rawPredict"),
        ("converse-schema", f"{BEDROCK}/model/us.anthropic.claude-sonnet-4-6/converse"),
        (
            "converse-app-profile",
            f"{BEDROCK}/model/arn%3Aaws%3Abedrock%3Aus-east-1%3A123456789012%3A"
            "application-inference-profile%2Fabc123/converse",
        ),
    ],
)
def test_a_cloud_gets_the_request_at_its_own_apis_address(case, url):
    assert call_for(case).url == url


def test_translation_keeps_what_the_other_api_has_a_word_for_and_names_the_rest():
    schema, cold = (call_for(case, other_apis=[]) for case in ("converse-schema", "converse-temperature-0"))
    assert (schema.url, schema.dropped) == (f"{BEDROCK}/anthropic/v1/messages", ("guardrailConfig",))
    assert (schema.body["thinking"], schema.body["output_config"]["effort"]) == ({"type": "adaptive"}, "low")
    assert "label" in schema.body["output_config"]["format"]["schema"]["properties"]
    assert cold.body["temperature"] == 0
    validate("anthropic", schema.body)

    compatible = call_for("vertex-thinking-off", other_apis=[])
    assert (compatible.url, compatible.body["model"]) == (
        f"{VERTEX}/endpoints/openapi/chat/completions",
        "google/gemini-3-flash",
    )
    assert compatible.dropped == ("responseMimeType", "safetySettings", "topK")


def test_replies_and_usage_are_read_whole():
    def answer(case):
        return read(RECORDS[case]).answer

    assert answer("converse-cited-reply").reply.text == "According to the policy, refunds take 5 days."
    assert answer("converse-schema").usage == Usage(20_012, 8, cache_read_tokens=20_000)
    assert answer("responses-custom-tool").reply.content == 'sql({"input": "SELECT 1"})'
    assert answer("anthropic-schema-failed").reply.finish == "missing"
    assert [tool.name for tool in read(RECORDS["responses-namespace"]).prompt.tools] == ["sort"]


def test_an_unknown_field_is_left_out_and_named_until_the_config_keeps_it():
    exchange = read({"request": {"model": "m", "messages": HI, "mirostat": 2, "mira holt": 1}})
    assert replayable(exchange) == (
        {"model": "m", "messages": HI},
        {"unknown_field mirostat", "unknown_field"},
    )
    assert replayable(exchange, Allowed(fields=("mirostat",))).body["mirostat"] == 2
