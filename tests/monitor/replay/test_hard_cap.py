"""The budget, against what a provider would put on the invoice."""

import json
from dataclasses import replace

import pytest

from monitor.config.endpoints import Endpoint
from monitor.providers.answer import Usage
from monitor.providers.costs import price_of
from monitor.replay.budget import MemoryBudget
from monitor.replay.outcome import Failure, FailureKind
from monitor.replay.request import ReplayRequest, calls_for
from tests.support.provider import Fault, Say
from tests.support.provider_bodies import RESPONSES
from tests.support.replays import ask, kinds, send

OWN = {"*": {"input": 3, "output": 15}}
SONNET = "claude-sonnet-4-5"  # Listed at the same prices.
CAPS = {"max_tokens", "max_completion_tokens", "max_output_tokens"}


def billing(sent, written, usage=(), **head):
    def script(call):
        whole, _ = RESPONSES[call.api](Say("Hi"), head, (sent, written))
        return Fault(200, whole | {"usage": whole["usage"] | dict(usage)})

    return script


def caps_sent(provider):
    return [{name: call.body[name] for name in CAPS & call.body.keys()} for call in provider.calls]


def dollars(cap=1e9):
    return MemoryBudget(cap, in_dollars=True)


def cached(**control):
    system = [{"type": "text", "text": "x" * 10_000, "cache_control": {"type": "ephemeral", **control}}]
    return ReplayRequest("main", SONNET, "anthropic", ask(system=system, max_tokens=100).body)


SURCHARGES = {
    "cache write": (cached(), billing(0, 100, {"cache_creation_input_tokens": 10_000}), 0.0375 + 0.0015),
    "for an hour": (
        cached(ttl="1h"),
        billing(0, 100, {"cache_creation_input_tokens": 10_000}),
        0.06 + 0.0015,
    ),
    "priority": (
        ask(model=SONNET, service_tier="priority", max_tokens=1000),
        billing(100, 1000, service_tier="priority"),
        2.5 * 0.0153,
    ),
    "tier not named in the reply": (
        ask(model=SONNET, service_tier="priority", max_tokens=1000),
        billing(100, 1000),
        2.5 * 0.0153,
    ),
    "long context": (ask("x" * 250_000, model=SONNET, max_tokens=1), billing(250_000, 1), 1.5 + 25e-6),
}


@pytest.mark.parametrize("prices", [OWN, {}], ids=["own", "listed"])
@pytest.mark.parametrize("case", SURCHARGES)
def test_a_surcharge_is_reserved_and_settled(provider, case, prices):
    request, provider.script, invoice = SURCHARGES[case]
    short, ample = dollars(0.99 * invoice), dollars(1.5 * invoice)
    assert kinds(send(provider, [request], short, api=request.api, prices=prices)) == [
        FailureKind.OVER_BUDGET
    ]
    [outcome] = send(provider, [request], ample, api=request.api, prices=prices)
    assert outcome.cost == pytest.approx(ample.spent) == pytest.approx(invoice, rel=1e-4)


@pytest.mark.parametrize(
    ("model", "price", "usage", "cost"),
    [
        ("gpt-4o", None, {"tier": "priority"}, 4.25 + 17),
        ("gpt-5", None, {"tier": "flex"}, 0.625 + 5),
        ("gpt-4o", None, {"cache_read_tokens": 100_000}, 1.25 + 10),
        ("m", {"per_request": 0.1}, {}, 3 + 15 + 1),
        ("m", {}, {"cache_read_tokens": 100_000}, 3 + 15),
        ("m", {}, {"regional": True}, 1.1 * (3 + 15)),
        ("m", {"cache_read": 0}, {"cache_read_tokens": 100_000}, 15),
        ("m", {"service_tiers": {"priority": 2}}, {"tier": "priority"}, 2 * (3 + 15)),
        ("m", {"long_context": {32_000: 2, 64_000: 5, 128_000: 9}}, {}, 5 * (3 + 15)),
    ],
)
def test_a_stated_rate_takes_the_place_of_the_usual_one(provider, model, price, usage, cost):
    endpoint = provider.endpoint(prices={} if price is None else {"m": OWN["*"] | price})
    assert price_of(endpoint, model).cost(Usage(100_000, 100_000, **usage)) == pytest.approx(cost / 10)


def test_a_listed_fee_for_each_request_is_counted():
    endpoint = Endpoint(name="main", base_url="https://api.perplexity.ai")
    assert price_of(endpoint, "sonar").cost(Usage(0, 0)) > 0


def test_a_request_that_was_served_at_a_lower_tier_is_settled_there(provider):
    provider.script = billing(100, 1000, service_tier="default")
    [outcome] = send(provider, [ask(service_tier="priority")], dollars(), prices=OWN)
    assert outcome.cost == pytest.approx(0.0153)


def test_a_router_s_dearer_fallback_is_reserved_for(provider):
    request = ask(model="gpt-4o-mini", models=["gpt-4o"], max_tokens=1000)
    assert kinds(send(provider, [request], dollars(0.009))) == [FailureKind.OVER_BUDGET]


@pytest.mark.parametrize(
    ("script", "each"),
    [
        pytest.param(billing(10, 5000), 0.07503, id="ignores the cap"),
        pytest.param(billing(24_000, 10), 0.07215, id="adds a prompt"),
        pytest.param(billing(10, 1000, service_tier="priority"), 2.5 * 0.01503, id="default tier"),
    ],
)
def test_what_a_provider_bills_unasked_is_reserved_from_then_on(provider, script, each):
    provider.script, budget = script, dollars(0.18)
    send(provider, [ask(max_tokens=1000)] * 10, budget, prices=OWN, concurrency=1)
    assert budget.spent == pytest.approx(each * len(provider.calls))
    assert budget.cap - each < budget.spent <= budget.cap


def test_hidden_reasoning_that_nobody_counted_is_charged_at_the_cap(provider):
    whole, _ = RESPONSES["openai-chat"](Say("<think>Hm.</think>Hi"), {}, (0, 0))
    provider.script, budget = lambda _: Fault(200, whole), MemoryBudget(1e9)
    assert kinds(send(provider, [ask(max_tokens=1000)], budget)) == [None]
    assert budget.spent > 1000


def test_a_free_model_is_replayed_even_when_the_budget_is_spent(provider):
    budget = dollars(1)
    budget.spent = 1.01
    [outcome] = send(provider, [ask()], budget, prices={"m": {"input": 0, "output": 0}})
    assert (outcome.failure, outcome.cost, budget.spent) == (None, 0, 1.01)


@pytest.mark.parametrize("model", ["gpt-4o", "gpt-5", SONNET, "claude-opus-4-6"])
def test_ten_dollars_a_month_can_send_a_long_uncapped_prompt(provider, model):
    assert kinds(send(provider, [ask("word " * 4000, model=model)] * 3, dollars(10 / 31))) == [None] * 3


@pytest.mark.parametrize("api", ["openai-chat", "openai-responses", "anthropic"])
def test_a_model_that_never_stops_cannot_pass_the_budget(provider, api):
    provider.script = lambda call: billing(10, call.prompt.max_tokens or 100_000)(call)
    budget = MemoryBudget(20_000)
    assert kinds(send(provider, [ask()] * 20, budget, api=api)).count(None) == 4
    assert budget.spent <= budget.cap


@pytest.mark.parametrize(
    ("fields", "usual", "cap"),
    [
        ({}, 1000, 4096),
        ({}, 3000, 12_000),
        ({"max_tokens": -1}, 0, 4096),
        ({"max_tokens": 50}, 3000, 50),
        ({"max_tokens": 9000.0}, 0, 9000),
        ({"thinking": {"type": "enabled", "budget_tokens": 10_000}}, 0, 14_096),
    ],
)
def test_the_cap_is_the_request_s_own_or_leaves_ample_room(provider, fields, usual, cap):
    call, *_ = calls_for(provider.endpoint(), replace(ask(**fields), usual_output=usual))
    assert call.body["max_tokens"] == call.most_output == cap


@pytest.mark.parametrize(
    ("settings", "model", "field"),
    [
        ({}, "llama-3", "max_tokens"),
        ({}, "openai/gpt-oss-20b", "max_tokens"),
        ({}, "azure/o3-mini", "max_completion_tokens"),
        ({}, "gpt-5-mini", "max_completion_tokens"),
        ({"base_url": "https://example.openai.azure.com/openai/v1"}, "support", "max_completion_tokens"),
        ({"base_url": "https://example.services.ai.azure.com/models"}, "mistral-large", "max_tokens"),
        ({"max_tokens_field": "max_tokens"}, "gpt-5", "max_tokens"),
        ({"api": "openai-responses"}, "gpt-5", "max_output_tokens"),
    ],
)
def test_the_added_cap_has_the_name_that_the_server_knows(settings, model, field):
    endpoint = Endpoint.model_validate({"name": "main", "base_url": "http://localhost", **settings})
    call, *_ = calls_for(endpoint, ask(model=model))
    assert CAPS & call.body.keys() == {field}


def test_a_reasoning_model_behind_an_alias_gets_the_other_name_from_then_on(provider):
    provider.script = lambda call: Fault(400) if "max_tokens" in call.body else "Hi"
    assert kinds(send(provider, [ask()] * 2, concurrency=1, retries=0)) == [None] * 2
    assert caps_sent(provider) == [{"max_tokens": 4096}, *[{"max_completion_tokens": 4096}] * 2]


@pytest.mark.parametrize("api", ["openai-chat", "openai-responses"])
def test_only_the_prompt_that_leaves_no_room_for_the_cap_goes_without(provider, api):
    def small_context(call):
        return "Hi" if len(json.dumps(call.body)) + (call.prompt.max_tokens or 0) < 8000 else Fault(422)

    provider.script = small_context
    outcomes = send(provider, [ask("x" * 6000), ask()], api=api, concurrency=1)
    assert kinds(outcomes) == [None] * 2
    assert [bool(CAPS & outcome.parameters.keys()) for outcome in outcomes] == [False, True]


def test_a_cap_beyond_a_claude_model_s_limit_gives_way_to_the_ceiling(provider):
    provider.script = lambda call: Fault(400) if call.body["max_tokens"] > 8192 else "Hi"
    assert kinds(send(provider, [replace(ask(), usual_output=3000)], api="anthropic")) == [None]
    assert caps_sent(provider) == [{"max_tokens": 12_000}, {"max_tokens": 4096}]


def test_a_request_that_is_refused_with_no_cap_too_is_rejected_for_its_own_fault(provider):
    provider.script, budget = lambda _: Fault(400, "This model has no temperature"), MemoryBudget(1e9)
    [outcome] = send(provider, [ask(temperature=1)], budget)
    assert (outcome.failure, budget.spent) == (Failure(FailureKind.REJECTED, 400, "temperature"), 0)
    assert caps_sent(provider)[-1] == {}
