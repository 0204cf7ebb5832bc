import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from detectors.conversation import Reply, ToolCall
from monitor.errors import UserError
from monitor.replay.budget import MemoryBudget
from monitor.replay.outcome import Failure, FailureKind
from monitor.replay.replayer import Replayer
from tests.support.provider import Fault, Provider, Say
from tests.support.replays import ask, kinds, send

APIS = ["openai-chat", "openai-responses", "anthropic", "gemini", "bedrock-converse"]
AT_ONCE = {"retry-after-ms": "0"}


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("api", APIS)
def test_each_api_gives_the_same_reply_whole_or_streamed(provider, api, stream):
    call = ToolCall("find", '{"id": 7}')
    provider.script = lambda _: Say("你好 there", (call,), model="m-0515")
    [outcome] = send(provider, [ask(stream=stream, max_tokens=50)], api=api)
    assert outcome.answer.reply == Reply("你好 there", (call,), "tool_calls")
    assert outcome.answer.served_model == (None if api == "bedrock-converse" else "m-0515")
    assert outcome.usage.output_tokens == 3
    assert (outcome.first_token is not None) == stream
    assert provider.calls[0].prompt.max_tokens == 50


def test_a_plain_provider_gets_the_body_unchanged_but_for_the_model(provider):
    request = ask(temperature=0.2, stop=["END"], max_tokens=9)
    [outcome] = send(provider, [request])
    assert provider.calls[0].body == request.body | {"model": "m"}
    assert (outcome.parameters, outcome.dropped) == ({"temperature": 0.2, "max_tokens": 9}, ())


def test_what_translation_or_the_config_drops_is_recorded(provider):
    request = ask(temperature=0.2, seed=1, stop="END", max_tokens=9)
    assert send(provider, [request], api="anthropic")[0].dropped == ("seed",)
    assert provider.calls[-1].body["temperature"] == 0.2
    assert send(provider, [request], drop_parameters="seed")[0].dropped == ("seed",)
    assert "seed" not in provider.calls[-1].body


def test_the_responses_api_is_told_not_to_store(provider):
    send(provider, [ask()], api="openai-responses")
    assert provider.calls[0].body["store"] is False


def test_azure_gets_its_key_header_deployment_path_and_version(provider, monkeypatch):
    monkeypatch.setenv("KEY", "k-1")
    monkeypatch.setenv("TEAM", "t-1")
    azure = {"base_url": provider.url + "/deployments/{model}", "query": {"api-version": "2024-10-21"}}
    extra = {"headers": {"X-Env": "prod"}, "headers_env": {"X-Team": "TEAM"}}
    send(provider, [ask(model="../a b")], api_key_env="KEY", auth="api-key", **azure, **extra)
    [call] = provider.calls
    assert call.path == "/v1/deployments/..%2Fa%20b/chat/completions?api-version=2024-10-21"
    assert [call.headers.get(n) for n in ("api-key", "x-env", "x-team", "authorization")] == [
        "k-1",
        "prod",
        "t-1",
        None,
    ]


def test_a_missing_key_is_reported_before_anything_is_sent(provider):
    with pytest.raises(UserError, match="NO_SUCH_KEY"):
        Replayer([provider.endpoint(api_key_env="NO_SUCH_KEY")], MemoryBudget(1))


def test_outcomes_keep_the_order_of_the_requests(provider):
    provider.script = lambda call: Say(call.prompt.text, delay=0.05 * (call.prompt.text == "0"))
    outcomes = send(provider, [ask(str(n)) for n in range(20)])
    assert [outcome.answer.reply.text for outcome in outcomes] == [str(n) for n in range(20)]


@pytest.mark.parametrize(
    ("action", "failure", "billed"),
    [
        (Fault(401), Failure(FailureKind.AUTH, 401), False),
        (Fault(429), Failure(FailureKind.RATE_LIMIT, 429), False),
        (Fault(529), Failure(FailureKind.SERVER, 529), False),
        (Fault(504), Failure(FailureKind.SERVER, 504), True),
        (Fault(404, "Not Found"), Failure(FailureKind.UNREACHABLE, 404), False),
        (Fault(404, "The model is gone"), Failure(FailureKind.REJECTED, 404, "model"), False),
        (Fault(307, headers={"location": "/v1/responses"}), Failure(FailureKind.UNREACHABLE, 307), False),
        (
            Fault(400, "This model has no temperature"),
            Failure(FailureKind.REJECTED, 400, "temperature"),
            False,
        ),
        (Fault(400, {"error": {"param": "mira_holt"}}), Failure(FailureKind.REJECTED, 400), False),
        (
            Fault(400, {"error": {"code": "content_filter"}}),
            Failure(FailureKind.REJECTED, 400, filtered=True),
            False,
        ),
        (Fault(400, "Your credit balance is too low"), Failure(FailureKind.RATE_LIMIT, 400), False),
        (Fault(200, "<html>Sign in</html>"), Failure(FailureKind.MALFORMED), True),
        (Fault(200, {}), Failure(FailureKind.MALFORMED), True),
        (Fault(200, {"choices": [{"message": {}}]}), Failure(FailureKind.MALFORMED), True),
        (Fault(200), Failure(FailureKind.SERVER), True),
        (Fault.disconnect(), Failure(FailureKind.SERVER), True),
        (Say("Hi", cut=True), Failure(FailureKind.SERVER), True),
        (Say("Hi", headers={"helicone-cache": "HIT"}), Failure(FailureKind.CACHED), False),
    ],
)
def test_a_fault_is_a_failure_of_its_kind_and_costs_the_worst_case_unless_surely_free(
    provider, action, failure, billed
):
    provider.script, budget = lambda _: action, MemoryBudget(1e9)
    [outcome] = send(provider, [ask(temperature=1, max_tokens=4096)], budget, retries=0)
    assert (outcome.failure, outcome.answer, len(provider.calls)) == (failure, None, 1)
    assert budget.spent > 4096 if billed else budget.spent == 0


@pytest.mark.parametrize("api", APIS)
def test_a_stream_that_the_server_ends_with_no_stop_reason_is_a_reply_to_that_request(provider, api):
    provider.script = lambda _: Say("Half a reply", cut=True)
    [outcome] = send(provider, [ask(stream=True)], api=api, retries=0)
    assert (outcome.answer.reply.finish, outcome.answer.reply.prompt) == ("missing", provider.calls[0].prompt)


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ('data: {"choices": [{"delta": {"content": "Hal', FailureKind.CUT_STREAM),
        ({"choices": []}, FailureKind.MALFORMED),
        ({"id": "c1", "choices": [], "error": {"message": "Overloaded"}}, FailureKind.SERVER),
    ],
)
def test_a_broken_stream_or_a_proxys_junk_is_no_reply(provider, body, kind):
    provider.script = lambda _: Fault(200, body)
    assert kinds(send(provider, [ask()], retries=0)) == [kind]


def test_a_completion_with_no_choices_is_an_empty_reply(provider):
    provider.script = lambda _: Fault(200, {"id": "c1", "object": "chat.completion", "choices": []})
    assert send(provider, [ask()])[0].answer.reply == Reply("")


@pytest.mark.parametrize("action", [Fault.hang(), Say("Hi" * 9999, drip=0.02)])
def test_the_time_out_covers_hangs_and_drips(provider, action):
    provider.script = lambda _: action
    assert kinds(send(provider, [ask()], timeout="0.2s", retries=0)) == [FailureKind.TIMEOUT]


def test_passing_faults_are_retried_and_rejections_are_not(provider):
    provider.script = lambda call: [Fault(429, headers=AT_ONCE), Fault(503), "Hi", Fault(400)][call.number]
    assert kinds(send(provider, [ask(max_tokens=9)] * 2, concurrency=1)) == [None, FailureKind.REJECTED]
    assert len(provider.calls) == 4


@pytest.mark.parametrize(
    ("fault", "calls"),
    [(Fault(401), 1), (Fault(429, headers={"retry-after": "3600"}), 1), (Fault(500, headers=AT_ONCE), 15)],
)
def test_an_endpoint_that_is_down_fails_the_rest_of_the_batch_unsent(provider, fault, calls):
    provider.script = lambda _: fault
    outcomes = send(provider, [ask()] * 50, concurrency=1)
    assert ({outcome.failure.status for outcome in outcomes}, len(provider.calls)) == ({fault.status}, calls)


def test_a_closed_port_costs_nothing():
    with Provider() as closed:
        budget = MemoryBudget(1e9)
    assert set(kinds(send(closed, [ask()] * 30, budget, retries=0))) == {FailureKind.UNREACHABLE}
    assert budget.spent == 0


def test_a_hung_endpoint_holds_up_no_other_and_stop_ends_its_calls(provider):
    stop = threading.Event()
    with (
        Provider(lambda _: Fault.hang()) as hung,
        ThreadPoolExecutor(1) as caller,
        Replayer([provider.endpoint(), hung.endpoint(name="hung")], MemoryBudget(1e9)) as replayer,
    ):
        waiting = caller.submit(replayer.send_all, [ask(endpoint="hung")] * 20, stop)
        answered = replayer.send_all([ask()] * 20)
        stop.set()
        assert (set(kinds(answered)), set(kinds(waiting.result()))) == ({None}, {FailureKind.STOPPED})


def test_no_more_calls_are_open_than_the_concurrency_allows(provider):
    three, open_calls, seen = threading.Barrier(3, timeout=20), set(), []

    def script(call):
        open_calls.add(call.number)
        three.wait()
        seen.append(len(open_calls))
        three.wait()
        open_calls.remove(call.number)
        return "Hi"

    provider.script = script
    send(provider, [ask()] * 12, concurrency=3)
    assert seen == [3] * 12


def test_the_rate_limit_spaces_requests(provider):
    times = sorted(outcome.sent_at for outcome in send(provider, [ask()] * 5, requests_per_minute=600))
    assert (times[-1] - times[0]).total_seconds() > 0.2


def test_a_budget_with_room_for_one_worst_case_waits_instead_of_giving_up(provider):
    assert set(kinds(send(provider, [ask()] * 20, MemoryBudget(6000)))) == {None}


def test_the_budget_is_never_passed_and_no_cap_is_lowered(provider):
    provider.script, budget = lambda _: "word " * 70, MemoryBudget(2000)
    outcomes = send(provider, [ask(max_tokens=100)] * 40, budget)
    assert set(kinds(outcomes)) == {None, FailureKind.OVER_BUDGET}
    assert 1700 < budget.spent == sum(o.usage.tokens for o in outcomes if o.usage) <= 2000
    assert {call.body["max_tokens"] for call in provider.calls} == {100}


def test_a_dollar_budget_needs_a_price(provider):
    budget = MemoryBudget(10, in_dollars=True)
    with pytest.raises(UserError, match="prices"):
        send(provider, [ask(model="gpt-4o"), ask(model="home-made")], budget)
    assert provider.calls == []
    [outcome] = send(provider, [ask(model="home-made")], budget, prices={"home-*": {"input": 2, "output": 2}})
    assert outcome.cost == pytest.approx(outcome.usage.tokens * 2e-6) == pytest.approx(budget.spent)


def test_a_failing_budget_stops_the_batch_and_reaches_the_caller(provider):
    class Broken(MemoryBudget):
        def reserve(self, amount):
            raise ConnectionError

    with pytest.raises(ConnectionError):
        send(provider, [ask()] * 5, Broken(1e9))
    assert provider.calls == []


def test_the_same_id_for_the_same_request_is_a_cache(provider):
    provider.script = lambda call: Say("Hi", id=f"id-{call.prompt.text}")
    assert kinds(send(provider, list(map(ask, "abab")), concurrency=1)) == [
        None,
        None,
        *[FailureKind.CACHED] * 2,
    ]


def test_one_id_for_everything_is_no_cache(provider):
    provider.script = lambda _: Say("Hi", id="chatcmpl-1")
    assert set(kinds(send(provider, list(map(ask, "aabab")), concurrency=1))) == {None}


def test_an_id_that_comes_back_with_another_reply_is_no_cache(provider):
    provider.script = lambda call: Say(f"Hi {call.number}", id=f"id-{call.prompt.text}")
    assert set(kinds(send(provider, list(map(ask, "abab")), concurrency=1))) == {None}


@pytest.mark.parametrize("sign", [{"x-litellm-cache-key": "k"}, {"x-litellm-attempted-fallbacks": "1"}])
def test_litellm_is_told_to_stand_back_once_it_has_answered_in_the_models_place(provider, sign, monkeypatch):
    monkeypatch.setattr(
        "tests.support.provider.wrong_parameter", lambda *_: None
    )  # LiteLLM knows its fields.
    provider.script = lambda call: Say("model") if "cache" in call.body else Say("other", headers=sign)
    outcomes = send(provider, list(map(ask, "abc")), concurrency=1, retries=0)
    assert [outcome.answer.reply.content for outcome in outcomes] == ["model"] * 3
    assert len(provider.calls) == 4
