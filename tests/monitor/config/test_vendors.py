"""A vendor's public host gets only the requests that this vendor served. Nothing here sends one."""

import json
from pathlib import Path

import pytest

from monitor.config import parse_config
from monitor.config.endpoints import Endpoint
from monitor.config.formats import FormatConfig
from monitor.errors import UserError
from monitor.logs.files.reader import read_log
from monitor.logs.formats.native import native_record
from monitor.logs.formats.reader import RecordReader

SAMPLES = Path(__file__).parents[2] / "data" / "logs"
OPENAI, ANTHROPIC = "https://api.openai.com/v1", "https://api.anthropic.com"
AZURE, GROQ = "https://example.openai.azure.com/openai/v1", "https://api.groq.com/openai/v1"
OPENROUTER, PRIVATE = "https://openrouter.ai/api/v1", "http://127.0.0.1:1/v1"
OWN_MODELS = {
    OPENAI: ["gpt-4o", "gpt-5.5", "o3", "o4-mini", "ft:gpt-4o-mini:acme::a1", "openai/gpt-4o"],
    ANTHROPIC: ["claude-sonnet-4-5", "anthropic/claude-haiku-4-5"],
    "https://generativelanguage.googleapis.com/v1beta/openai": ["gemini-2.5-flash", "gemini/gemini-2.5-pro"],
    "https://api.mistral.ai/v1": ["mistral-large-latest", "codestral-2508"],
    "https://api.deepseek.com": ["deepseek-chat"],
    "https://api.x.ai/v1": ["grok-4"],
    "https://api.cohere.ai/compatibility/v1": ["command-a-03-2025"],
    AZURE: ["azure/gpt-4o", "gpt-35-turbo"],
    GROQ: ["groq/llama-3.3-70b-versatile"],
    OPENROUTER: ["openrouter/openai/gpt-4o"],
    "https://api.together.xyz/v1": ["together_ai/meta-llama/Llama-3.3-70B"],
    "https://api.fireworks.ai/inference/v1": ["accounts/fireworks/models/qwen3"],
    "https://bedrock-runtime.eu-west-1.amazonaws.com": ["us.anthropic.claude-sonnet-4-5-20250929-v1:0"],
    "https://europe-west4-aiplatform.googleapis.com/v1": ["claude-sonnet-4-5@20250929"],
}
ANYONES = ["gpt-oss-120b", "openai/gpt-oss-20b", "openai/small-a", "llama-3.3-70b", "mistral-small:24b"]
ANYONES += ["ollama/gpt-4o", "acme/gpt-4o", "deepseek-r1", "command-r", "olmo-2", "support-bot", "unknown"]
EVERY_MODEL = [*ANYONES, *(model for models in OWN_MODELS.values() for model in models)]
HI = [{"role": "user", "content": "Hi"}]
HELLO = {"choices": [{"message": {"role": "assistant", "content": "Hello"}, "finish_reason": "stop"}]}


def endpoint(url, **keys):
    return Endpoint(name="main", base_url=url, **keys)


@pytest.mark.parametrize("url", OWN_MODELS)
def test_a_public_host_with_no_models_gets_only_its_own(url):
    assert list(filter(endpoint(url).serves, EVERY_MODEL)) == OWN_MODELS[url]


@pytest.mark.parametrize("host", ["API.OpenAI.com", "api.openai.com.", "eu.api.openai.com:443"])
def test_a_public_host_is_known_however_it_is_written(host):
    assert list(filter(endpoint(f"https://{host}/v1").serves, EVERY_MODEL)) == OWN_MODELS[OPENAI]


@pytest.mark.parametrize("url", [PRIVATE, "https://notopenai.com", "https://api.openai.com.example.org"])
def test_a_private_host_with_no_models_gets_all(url):
    assert all(endpoint(url).serves(model, "azure") for model in EVERY_MODEL)


@pytest.mark.parametrize(
    ("url", "models", "model", "served"),
    [
        (OPENAI, "*", "support-bot", False),
        (OPENAI, "gpt-*", "gpt-oss-120b", False),
        (OPENAI, "*gpt-4o", "azure/gpt-4o", False),
        (OPENAI, "*-*", "claude-sonnet-4-5", False),
        (OPENAI, "next-*", "next-1", True),
        (OPENAI, "gpt-oss-120b", "gpt-oss-120b", True),
        (OPENAI, "gpt-4o", "gpt-5", False),
        (ANTHROPIC, "claude-*", "claude-sonnet-4-5@20250929", False),
        (AZURE, "gpt-*", "gpt-4o", True),
        (GROQ, "llama-*", "llama-3.3-70b", True),
        (GROQ, "*gpt-*", "openai/gpt-oss-20b", True),
        (GROQ, "*gpt-*", "openai/gpt-4o", False),
        (OPENROUTER, "anthropic/*", "anthropic/claude-haiku-4-5", True),
    ],
)
def test_a_pattern_takes_no_model_whose_name_shows_another_host(url, models, model, served):
    assert endpoint(url, models=models).serves(model) is served


@pytest.mark.parametrize("models", ["*", "gpt-*", "gpt-4o"])
def test_the_log_outweighs_whatever_is_listed(models):
    vendors = [None, "openai", "azure", "other"]
    assert [v for v in vendors if endpoint(OPENAI, models=models).serves("gpt-4o", v)] == [None, "openai"]


def test_the_log_can_vouch_for_a_host_of_open_models_but_not_for_a_maker():
    assert endpoint(GROQ).serves("llama-3.3-70b", "groq")
    assert not endpoint(OPENAI).serves("llama-3.3-70b", "openai")


def config_with(*endpoints):
    given = [
        {"name": f"e{n}", "base_url": url, "models": models} for n, (url, models) in enumerate(endpoints)
    ]
    return parse_config({"endpoints": given}, Path("driftpanel.yaml"))


def test_endpoints_at_different_vendors_need_no_models():
    config = config_with(*((url, None) for url in OWN_MODELS), (PRIVATE, "llama-*"))
    assert max(sum(e.serves(model) for e in config.endpoints) for model in EVERY_MODEL) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [(OPENAI, (OPENAI, None)), (OPENAI, (PRIVATE, None)), (OPENAI, (AZURE, "gpt-*")), (GROQ, (GROQ, None))],
)
def test_endpoints_that_could_take_one_request_are_still_refused(one, other):
    with pytest.raises(UserError, match="could both serve"):
        config_with((one, None), other)


def native(response=HELLO, model="gpt-4o", **keys):
    return {"request": {"model": model, "messages": HI}, "response": response, **keys}


def litellm(**keys):
    return {"call_type": "acompletion", "model": "gpt-4o", "messages": HI, "response": HELLO, **keys}


def helicone(**keys):
    return {"request_body": {"model": "gpt-4o", "messages": HI}, "response_body": HELLO, **keys}


def span(attributes):
    usual = {"gen_ai.request.model": "gpt-4o", "gen_ai.input.messages": HI, "gen_ai.completion": "Hello"}
    return {"attributes": usual | attributes}


def claude(id):
    return {
        "id": id,
        "type": "message",
        "content": [{"type": "text", "text": "Hello"}],
        "stop_reason": "stop",
    }


def saying(text):
    return {"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}]}


AZURE_STREAM = [
    {"choices": [], "prompt_filter_results": [{"prompt_index": 0}]},
    {"choices": [{"delta": {"content": "Hello"}, "finish_reason": "stop"}]},
]


@pytest.mark.parametrize(
    ("record", "vendor"),
    [
        (native(), None),
        (native(HELLO | {"prompt_filter_results": []}), "azure"),
        (native(AZURE_STREAM), "azure"),
        (native("".join(f"data: {json.dumps(chunk)}\n\n" for chunk in AZURE_STREAM)), "azure"),
        (native({"choices": [HELLO["choices"][0] | {"content_filter_results": {}}]}), "azure"),
        (native(saying('{"prompt_filter_results": []}')), None),
        ({"prompt": "Hi", "reply": '{"prompt_filter_results": []}'}, None),
        (native(claude("msg_bdrk_01")), "bedrock"),
        (native(claude("msg_vrtx_01")), "vertex"),
        (native(HELLO | {"id": "gen-1797239700-a1"}, "openai/gpt-4o"), "openrouter"),
        (native(model="azure/gpt-4o"), "azure"),
        (native(model="hosted_vllm/gpt-4o"), "other"),
        (native(model="projects/p/locations/l/publishers/google/models/gemini-2.5-flash"), "vertex"),
        (native(provider="Dr Emma Lund"), None),
        (native(base_url="http://[broken"), "other"),
        (litellm(custom_llm_provider="azure"), "azure"),
        (litellm(custom_llm_provider="vertex_ai_beta"), "vertex"),
        (litellm(custom_llm_provider="a new vendor"), "other"),
        (litellm(custom_llm_provider="openai", api_base="https://api.openai.com"), "openai"),
        (litellm(custom_llm_provider="openai", api_base="http://vllm:8000/v1"), "other"),
        (litellm(custom_llm_provider="openai", api_base=GROQ), "groq"),
        (helicone(provider="OPENAI"), "openai"),
        (helicone(provider="OPENAI", target_url=AZURE), "azure"),
        (helicone(provider="CUSTOM"), "other"),
        (span({"gen_ai.system": "openai"}), None),
        (span({"output.value": '{"choices": [1, 2]}'}), None),
        (span({"output.value": '{"cut": "sho'}), None),
        (span({"output.value": json.dumps(HELLO | {"prompt_filter_results": []})}), "azure"),
        (span({"gen_ai.system": "gcp.vertex.agent"}), None),
        (span({"gen_ai.system": "openai", "server.address": "API.openai.com."}), "openai"),
        (span({"gen_ai.system": "openai", "server.address": "10.0.0.7"}), "other"),
        (span({"llm.invocation_parameters": '{"base_url": "http://vllm:8000/v1/"}'}), "other"),
        (span({"gen_ai.provider.name": "azure.ai.openai"}), "azure"),
        (span({"gen_ai.provider.name": "aws.bedrock"}), "bedrock"),
        (span({"gen_ai.system": "anthropic", "gen_ai.response.id": "msg_vrtx_01"}), "vertex"),
    ],
)
def test_a_record_shows_who_served_it_and_so_does_its_native_copy(record, vendor):
    reader = RecordReader(FormatConfig())
    [exchange] = reader.read(json.dumps(record).encode(), "x")
    [copy] = reader.read(json.dumps(native_record(exchange)).encode(), "x")
    assert (exchange.vendor, copy.vendor) == (vendor, vendor)


@pytest.mark.parametrize(
    ("name", "vendors"),
    [
        ("bedrock", {"bedrock"}),
        ("vertex-gemini", {"vertex"}),
        ("litellm-proxy", {"other"}),
        ("helicone", {"openai", "anthropic"}),
        ("openinference", {None}),
    ],
)
def test_the_sample_logs_show_who_served_them(name, vendors):
    assert {exchange.vendor for exchange in read_log(SAMPLES / f"{name}.jsonl", FormatConfig())} == vendors
