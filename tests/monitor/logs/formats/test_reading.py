import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from monitor.config.formats import FormatConfig
from monitor.logs.exchange import Skip
from monitor.logs.formats.reader import RecordReader
from monitor.routes.replayable import replayable
from tests.support.record_builders import HI, NATIVE, REQUEST, asking, langfuse, read, read_all, said, span

NINE = datetime(2026, 3, 2, 9, tzinfo=UTC)


def bedrock(request, response, model="m"):
    return {"modelId": model, "input": {"inputBodyJson": request}, "output": {"outputBodyJson": response}}


def gemini_chunk(text, **fields):
    return {"candidates": [{"content": {"role": "model", "parts": [{"text": text}]}, **fields}]}


CONVERSE_STREAM = [
    {"messageStart": {"role": "assistant"}},
    {"contentBlockDelta": {"delta": {"text": "Hel"}}},
    {"contentBlockDelta": {"delta": {"text": "lo"}}},
    {"messageStop": {"stopReason": "end_turn"}},
]
SPELLINGS = {
    "bodies in strings": {"request": json.dumps(REQUEST), "response": json.dumps(said("Hello"))},
    "bodies as Python's repr": {"request": repr(REQUEST), "response": repr(said("Hello", usage=None))},
    "a stream as a list of lines": {
        "request": REQUEST,
        "response": [
            'data: {"choices": [{"delta": {"content": "Hello"}, "finish_reason": "stop"}]}',
            "data: [DONE]",
        ],
    },
    "a body in a list": {"request": REQUEST, "response": [said("Hello")]},
    "a reply as text": {"request": REQUEST, "response": "Hello"},
    "a reply as a message": {"request": REQUEST, "response": {"role": "assistant", "content": "Hello"}},
    "reasoning left in": {"request": REQUEST, "response": said("<think>Greet.</think>\nHello")},
    "a flat record": {"model": "m", "prompt": "Hi", "completion": "Hello"},
    "a body with its response inside": {**REQUEST, "response": said("Hello")},
    "old completions": {
        "request": {"model": "m", "prompt": "Hi"},
        "response": {"choices": [{"text": "Hello"}]},
    },
    "Ollama": {
        "request": REQUEST,
        "response": {"message": {"role": "assistant", "content": "Hello"}, "done": True},
    },
    "Llama on Bedrock": bedrock({"prompt": "Hi"}, {"generation": "Hello", "stop_reason": "stop"}),
    "Titan": bedrock(
        {"inputText": "Hi"}, {"results": [{"outputText": "Hello", "completionReason": "FINISH"}]}
    ),
    "a Converse stream and an ARN": bedrock(
        {"messages": [{"role": "user", "content": [{"text": "Hi"}]}]},
        CONVERSE_STREAM,
        "arn:aws:bedrock:us-east-1:123456789012:inference-profile/m",
    ),
    "a Gemini stream": {
        "model": "projects/p/locations/l/publishers/google/models/m",
        "full_request": {"contents": [{"parts": [{"text": "Hi"}]}], "generation_config": {"top_p": 1}},
        "full_response": [gemini_chunk("Hel"), gemini_chunk("lo", finishReason="STOP")],
    },
    "LangChain messages": langfuse({"type": "ai", "content": "Hello"}, [{"type": "human", "content": "Hi"}]),
    "Anthropic blocks": langfuse(json.dumps([{"type": "thinking"}, {"type": "text", "text": "Hello"}])),
    "an indexed span with no roles": span(
        {"gen_ai.prompt.0.content": "Hi", "gen_ai.completion.0.content": "Hello"}
    ),
    "messages on a span's event": span(
        {}, events=[{"attributes": {"gen_ai.prompt": json.dumps(HI), "gen_ai.completion": "Hello"}}]
    ),
    "OpenInference's nested lists": {
        "attributes": {
            "llm.model_name": "m",
            "llm.input_messages": [{"message.role": "user", "message.content": "Hi"}],
            "llm.output_messages": [{"message": {"role": "assistant", "content": "Hello"}}],
        }
    },
    "an envelope in an envelope": {"message": json.dumps({"log": json.dumps(NATIVE) + "\n"})},
    "a parsed envelope": {"jsonPayload": NATIVE},
    "a logger's prefix": b"2026-03-02 09:00:00 [INFO] call " + json.dumps(NATIVE).encode(),
    "a trace id beside a native record": {**NATIVE, "type": "llm", "trace_id": "t", "input": "x"},
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_one_exchange_reads_the_same_however_it_was_logged(name):
    exchange = read(SPELLINGS[name])
    assert (exchange.model, exchange.prompt.text, exchange.answer.reply.text) == ("m", "Hi", "Hello")


@pytest.mark.parametrize(
    "reply",
    [
        '{"choices": [{"text": "a"}]}',
        '{"results": [1]}',
        '{"error": "no city"}',
        '{"items": [1,',
        "[]",
        '{"role": "assistant"}',
    ],
)
def test_json_that_the_model_wrote_is_not_taken_for_a_body(reply):
    assert read(langfuse(reply)).answer.reply.text == reply
    assert read({"prompt": reply, "response": reply}).prompt.text == reply


def test_a_missing_reply_is_not_an_empty_one():
    assert read({"request": REQUEST}).answer is None
    assert read({"request": REQUEST, "response": said("")}).answer.reply.text == ""


def test_nul_lone_surrogates_and_nan_are_cleaned():
    exchange = read(asking("a\x00b \ud83d 😀 \\u0000") | {"cost": float("nan")})
    assert (exchange.prompt.text, exchange.record["cost"]) == ("ab \ufffd 😀 \\u0000", None)


def test_parameters_logged_as_text_become_numbers():
    request = read(
        {"request": REQUEST | {"max_tokens": "1,200", "temperature": "0,2", "top_p": "n/a"}}
    ).request
    assert request == REQUEST | {"max_tokens": 1200, "temperature": 0.2}


@pytest.mark.parametrize(
    "time",
    [
        *(1772442000, 1772442000000, "1772442000000000000", "1,772,442,000,000", "1.772442E+12", "46083.375"),
        *(
            "2026-03-02 09:00:00 UTC",
            "2026/03/02 17:00 +0800",
            "Mon, 02 Mar 2026 09:00:00 GMT",
            "02.03.2026 09:00",
        ),
        *("March 2, 2026 4:00 AM EST", "2026年3月2日 09:00", "20260302090000"),
    ],
)
def test_times_are_read_in_their_usual_spellings(time):
    assert read({**NATIVE, "time": time}).time == NINE


def test_the_envelope_lends_its_time_and_fields():
    exchange = read(
        {"date": 1772442000.0, "log": json.dumps(NATIVE), "kubernetes": {"namespace_name": "shop"}}
    )
    assert (exchange.time, exchange.record["kubernetes"]) == (NINE, {"namespace_name": "shop"})


def test_a_record_s_own_time_comes_first_then_its_envelope_s_then_its_message_s():
    sent = datetime(2026, 3, 3, tzinfo=UTC)
    records = [
        {"date": "2026-03-04", "log": NATIVE | {"time": NINE.isoformat()}},
        {"date": NINE.isoformat(), "log": {"log": NATIVE}},
        {"log": NATIVE},
        NATIVE,
    ]
    found = RecordReader(FormatConfig()).read(json.dumps(records).encode(), "7", sent)
    assert [each.time for each in found] == [NINE, NINE, sent, sent]


def test_a_broken_record_in_a_batch_costs_only_itself():
    first, broken, last = read_all([NATIVE, {"request": {"messages": 7}}, NATIVE | {"id": 12}])
    assert (first.id, broken, last.id) == ("7", Skip("malformed"), "12")


def test_an_image_inside_a_span_s_text_is_still_media():
    parts = json.dumps(
        [{"type": "text", "text": "What is it?"}, {"type": "image_url", "image_url": {"url": "u"}}]
    )
    exchange = read(
        span({"gen_ai.prompt.0.role": "user", "gen_ai.prompt.0.content": parts, "gen_ai.completion": "A cat"})
    )
    assert (exchange.prompt.text, replayable(exchange)) == ("What is it?", Skip("media"))


def test_a_mapping_reads_any_other_layout_and_leaves_known_ones_readable():
    mapping = {
        "records": "calls",
        "system": "q.rules",
        "prompt": "q.text",
        "reply": "a[0]",
        "route": "meta.feature",
    }
    call = {
        "id": "c1",
        "model": "m",
        "q": {"rules": "Be brief.", "text": "Hi"},
        "meta": '{"feature": "greet"}',
    }
    exchange, renamed = read_all(
        {"calls": [call | {"a": ["Hello"]}, call | {"b": ["Hello"]}]}, mapping=mapping
    )
    assert (exchange.id, exchange.model, exchange.route) == ("c1", "m", "greet")
    assert (exchange.prompt.text, exchange.answer.reply.text, renamed) == (
        "Be brief.\nHi",
        "Hello",
        Skip("no_content"),
    )
    assert read(NATIVE | {"meta": {"feature": "greet"}}, mapping=mapping).route == "greet"


@pytest.mark.parametrize("label", ["support.chat", "billing.workflow", "chat support"])
def test_a_teams_own_label_is_not_taken_for_a_librarys_default(label):
    assert read(NATIVE | {"route": label}).route == label


@pytest.mark.parametrize("model", ["ft:gpt-4o-mini:acme:rerank:x1", "moderation-prod"])
def test_a_chat_model_that_is_named_after_its_task_is_read(model):
    assert read(NATIVE | {"request": REQUEST | {"model": model}}).model == model


def test_a_mapping_that_is_not_jmespath_is_refused():
    with pytest.raises(ValueError, match="double quotes"):
        FormatConfig.model_validate({"mapping": {"prompt": "user text"}})


def test_records_that_a_real_litellm_proxy_wrote():
    lines = (Path(__file__).parents[3] / "data" / "logs" / "litellm-proxy.jsonl").read_bytes().splitlines()
    chat, hit, streamed, responses, messages, replay = map(read, lines)
    assert (hit, replay) == (Skip("cache_hit"), Skip("own_replay"))
    assert (chat.alias, chat.route, chat.end_user) == ("chat-small", "colours", "user-204")
    assert (chat.model[:-1], chat.answer.served_model) == ("openai/small-", None)
    assert (streamed.streamed, streamed.route) == (True, None)
    assert (responses.prompt.text, messages.prompt.text) == (
        "Be brief.\nName a river.",
        "Be brief.\nName a tree.",
    )
    assert responses.answer.reply.text == "Reply number 2."
