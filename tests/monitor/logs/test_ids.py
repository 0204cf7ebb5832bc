"""Each logger's fields for a person and for a record."""

import json

import pytest

from monitor.config.formats import FormatConfig
from monitor.logs.exchange import Exchange
from monitor.logs.formats.reader import RecordReader
from monitor.logs.ids import Id, ids_of, people_of

WHO = "u-4417"
MESSAGES = [{"role": "user", "content": "Say hi."}]
REQUEST = {"model": "m", "messages": MESSAGES}
RESPONSE = {"id": "chatcmpl-9", "choices": [{"message": {"content": "Hi."}, "finish_reason": "stop"}]}


def read(record):
    items = RecordReader(FormatConfig()).read(json.dumps(record).encode(), "1")
    [exchange] = [item for item in items if isinstance(item, Exchange)]
    return exchange


def native(request=None, **fields):
    return {"id": "r1", "request": REQUEST | (request or {}), "response": RESPONSE} | fields


def span(id="a", parent=None, **attributes):
    reply = [{"role": "assistant", "parts": [{"type": "text", "content": "Hi."}]}]
    asked = [{"role": "user", "parts": [{"type": "text", "content": "Say hi."}]}]
    call = {"gen_ai.input.messages": json.dumps(asked), "gen_ai.output.messages": json.dumps(reply)}
    call |= {"gen_ai.request.model": "m", "gen_ai.operation.name": "chat", **attributes}
    pairs = [{"key": key, "value": {"stringValue": value}} for key, value in call.items()]
    return {"traceId": "t", "spanId": id, "parentSpanId": parent, "name": id, "attributes": pairs}


def otlp(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}


@pytest.mark.parametrize(
    "record",
    [
        native(metadata={"userId": WHO}),
        native(metadata=json.dumps({"customer": {"id": WHO}})),
        native(customer_id=WHO, user_id="another"),
        native({"user": "another", "safety_identifier": WHO}),
        native({"messages": [MESSAGES[0] | {"name": WHO}]}),
        native({"labels": {"end-user": WHO}}),
        native(headers={"X-User-Id": WHO}),
        native(request_tags=["prod", f"user:{WHO}"]),
        native(properties=[{"name": "user_id", "value": WHO}]),
        native(metadata={"user_api_key_end_user_id": WHO}),
        native(requestMetadata={"customerId": WHO}),
        {"log": json.dumps(native()), "user": {"email": WHO}},
        {"traceId": "t", "type": "GENERATION", "input": MESSAGES, "output": "Hi.", "traceUserId": WHO},
        otlp(span(**{"user.id": "another", "enduser.id": WHO})),
        otlp(span(**{"langfuse.user.id": WHO})),
        otlp(span("inner", "outer", **{"user.id": "another"}), span("outer", **{"user.id": WHO})),
    ],
)
def test_a_person_is_found_in_any_usual_field(record):
    assert Id("user", WHO) in ids_of(read(record))


def test_a_record_is_known_by_its_own_id_its_replys_and_its_traces():
    assert ids_of(read(native(trace_id="t-1"))) == {Id("record", id) for id in ("r1", "chatcmpl-9", "t-1")}


def test_what_is_no_persons_id_is_not_taken_for_one():
    tool = {"type": "function", "function": {"name": "f", "parameters": {"user_id": "string"}}}
    exchange = read(native({"tools": [tool]}, user_agent="curl", client_id="webapp", is_new_user=True))

    assert people_of(exchange) == set()
    assert {id.text for id in ids_of(exchange) if id.kind == "user"} == {"webapp"}
