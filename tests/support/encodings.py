"""Native records as OpenTelemetry's own library and as an Avro producer write them."""

import io
import json
from base64 import b64decode
from datetime import datetime

from fastavro import schemaless_writer
from google.protobuf.json_format import MessageToJson
from opentelemetry.exporter.otlp.proto.common.log_encoder import encode_logs
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import InMemoryLogRecordExporter, SimpleLogRecordProcessor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.id_generator import IdGenerator
from opentelemetry.trace import SpanKind, StatusCode


def avro_record(name, **fields):
    listed = [{"name": field, "type": kind} for field, kind in fields.items()]
    return {"type": "record", "name": name, "fields": listed}


def avro_array(items):
    return {"type": "array", "items": items}


CALL_SCHEMA = avro_record(
    "llm.Call",
    id="string",
    time=["null", {"type": "long", "logicalType": "timestamp-millis"}],
    route=["null", "string"],
    request=avro_record(
        "Request",
        model="string",
        messages=avro_array(avro_record("Message", role="string", content=["null", "string"])),
        max_tokens=["null", "int"],
        temperature=["null", "double"],
    ),
    response=[
        "null",
        avro_record(
            "Response",
            model=["null", "string"],
            choices=avro_array(avro_record("Choice", message="Message", finish_reason=["null", "string"])),
        ),
    ],
)


def frame(schema_id, body):
    return b"\0" + schema_id.to_bytes(4) + body


def avro(schema, value):
    body = io.BytesIO()
    schemaless_writer(body, schema, value)
    return body.getvalue()


def avro_call(schema_id, record, schema=CALL_SCHEMA):
    time = record.get("time") and datetime.fromisoformat(record["time"])
    return frame(schema_id, avro(schema, record | {"time": time}))


class _CountedIds(IdGenerator):
    count = 0

    def generate_span_id(self):
        self.count += 1
        return 0xABCDEF0000000000 + self.count

    def generate_trace_id(self):
        return 0xFE << 120 | self.count


def gen_ai(record):
    """The attributes of a call, by OpenTelemetry's conventions."""

    def in_parts(messages):
        return json.dumps(
            [{"role": it["role"], "parts": [{"type": "text", "content": it["content"]}]} for it in messages]
        )

    request, choices = record["request"], record.get("response", {}).get("choices", ())
    return {
        "route": record.get("route", "general"),
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": request["model"],
        "gen_ai.request.max_tokens": 100,
        "gen_ai.input.messages": in_parts(request["messages"]),
        "gen_ai.output.messages": in_parts(choice["message"] for choice in choices),
        "gen_ai.response.finish_reasons": ["stop"],
    }


def otlp_spans(attribute_sets):
    """One export request. A span with the attribute `failed` has the error status."""
    tracer = TracerProvider(id_generator=_CountedIds(), shutdown_on_exit=False).get_tracer("app")
    spans = [tracer.start_span("chat", kind=SpanKind.CLIENT, attributes=each) for each in attribute_sets]
    for span in spans:
        span.set_status(StatusCode.ERROR if "failed" in span.attributes else StatusCode.OK)
        span.end()
    return encode_spans(spans)


def otlp_events(attribute_sets):
    provider, exporter = LoggerProvider(shutdown_on_exit=False), InMemoryLogRecordExporter()
    provider.add_log_record_processor(SimpleLogRecordProcessor(exporter))
    for attributes in attribute_sets:
        name = "gen_ai.client.inference.operation.details"
        provider.get_logger("app").emit(event_name=name, attributes=attributes)
    return encode_logs(exporter.get_finished_logs())


def otlp_json(request):
    """By Protobuf's own mapping, with the two changes that OTLP/JSON makes to it."""

    def with_hex_ids(part):
        ids = part.keys() & {"traceId", "spanId", "parentSpanId"}
        return part | {key: b64decode(part[key]).hex() for key in ids}

    return json.loads(MessageToJson(request, use_integers_for_enums=True), object_hook=with_hex_ids)
