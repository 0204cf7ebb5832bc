import pytest

from monitor.providers import bodies
from monitor.providers.answer import Usage
from tests.support.provider import Say
from tests.support.provider_bodies import RESPONSES

COUNTS = {"prompt_tokens": 100, "completion_tokens": 5}


def usage_read(api, usage):
    whole, _ = RESPONSES[api](Say("Hi"), {}, (0, 0))
    return bodies.answer_of(api, whole | {"usage": usage}).usage


@pytest.mark.parametrize(
    ("more", "usage"),
    [
        ({"prompt_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 30}}, (100, 5, 60, 30)),
        ({"cache_creation_input_tokens": 30}, (100, 5, 0, 30)),
        ({"cache_read_input_tokens": 900}, (1000, 5, 900)),
        ({"prompt_cache_hit_tokens": 60}, (100, 5, 60)),
        ({"completion_tokens_details": {"reasoning_tokens": 3}, "total_tokens": 105}, (100, 5)),
        ({"completion_tokens_details": {"reasoning_tokens": 400}}, (100, 405)),
        ({"total_tokens": 505}, (100, 405)),
        ({"prompt_tokens_details": "none", "cached_tokens": -1, "total_tokens": "7"}, (100, 5)),
    ],
)
def test_chat_servers_count_cached_and_reasoning_tokens_in_their_own_ways(more, usage):
    assert usage_read("openai-chat", COUNTS | more) == Usage(*usage)


def test_anthropic_tells_the_two_caches_apart():
    written = {"cache_creation_input_tokens": 30, "cache_creation": {"ephemeral_1h_input_tokens": 20}}
    usage = {"input_tokens": 1, "output_tokens": 5, "service_tier": "standard", **written}
    assert usage_read("anthropic", usage) == Usage(31, 5, 0, 30, 20, "standard")


def test_the_responses_api_counts_cached_tokens():
    usage = {"input_tokens": 100, "output_tokens": 5, "input_tokens_details": {"cached_tokens": 60}}
    assert usage_read("openai-responses", usage) == Usage(100, 5, 60)


@pytest.mark.parametrize("api", ["openai-chat", "openai-responses"])
def test_the_tier_is_read_whole_or_streamed(api):
    for response in RESPONSES[api](Say("Hi"), {"service_tier": "priority"}, (5, 6)):
        assert bodies.answer_of(api, response).usage.tier == "priority"
