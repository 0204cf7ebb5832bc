"""Only addresses are built here; nothing is sent."""

import pytest

from monitor.config.endpoints import Endpoint
from monitor.providers.addresses import api_at, name_at, url_for

AZURE = "https://shop.openai.azure.com/openai"
BEDROCK = "https://bedrock-runtime.eu-west-1.amazonaws.com"
GOOGLE = "https://generativelanguage.googleapis.com"
VERTEX = "https://europe-west4-aiplatform.googleapis.com/v1/projects/p/locations/europe-west4"
OWN = "http://127.0.0.1:1/v1"


@pytest.mark.parametrize(
    ("settings", "made_in", "model", "url"),
    [
        ({"base_url": OWN}, "openai-responses", "m", f"{OWN}/responses"),
        ({"base_url": OWN, "other_apis": []}, "openai-responses", "m", f"{OWN}/chat/completions"),
        ({"base_url": OWN}, "anthropic", "m", f"{OWN}/chat/completions"),
        ({"base_url": OWN, "gateway": "litellm"}, "anthropic", "m", f"{OWN}/messages"),
        (
            {"base_url": OWN, "other_apis": "gemini"},
            "gemini",
            "m",
            f"{OWN}/models/m:streamGenerateContent?alt=sse",
        ),
        (
            {"base_url": OWN, "api": "gemini"},
            "gemini",
            "../x",
            f"{OWN}/models/..%2Fx:streamGenerateContent?alt=sse",
        ),
        (
            {"base_url": f"{AZURE}/deployments/{{model}}", "query": {"api-version": "1"}},
            *("openai-responses", "chat", f"{AZURE}/v1/responses"),
        ),
        (
            {"base_url": f"{GOOGLE}/v1beta/openai"},
            *("gemini", "gemini/gemini-3", f"{GOOGLE}/v1beta/models/gemini-3:streamGenerateContent?alt=sse"),
        ),
        (
            {"base_url": VERTEX, "api": "gemini"},
            *(
                "openai-chat",
                "vertex_ai/claude-x@1",
                f"{VERTEX}/publishers/anthropic/models/claude-x@1:streamRawPredict",
            ),
        ),
        (
            {"base_url": BEDROCK, "api": "bedrock-converse"},
            *(
                "anthropic",
                "eu.anthropic.claude-x",
                f"{BEDROCK}/model/eu.anthropic.claude-x/invoke-with-response-stream",
            ),
        ),
        (
            {"base_url": f"{BEDROCK}/anthropic", "api": "anthropic"},
            *("anthropic", "bedrock/amazon.nova", f"{BEDROCK}/model/amazon.nova/converse-stream"),
        ),
    ],
)
def test_a_request_goes_in_its_own_api_wherever_the_endpoint_speaks_it(settings, made_in, model, url):
    endpoint = Endpoint(name="main", **settings)
    api = api_at(endpoint, made_in, model, served_it=True)
    assert url_for(endpoint, api, name_at(endpoint, api, model), stream=True) == url


def test_a_server_that_production_did_not_call_gets_only_the_api_that_the_config_names():
    assert (
        api_at(Endpoint(name="new", base_url=OWN), "openai-responses", "m", served_it=False) == "openai-chat"
    )
