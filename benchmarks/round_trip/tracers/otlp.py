"""Tracers that write OpenTelemetry spans and events. What they export is kept as OTLP/JSON."""

import base64
import json
from importlib.metadata import distribution

from google.protobuf.json_format import MessageToDict
from opentelemetry import _logs, trace
from opentelemetry.exporter.otlp.proto.http._log_exporter import OTLPLogExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.sdk._logs import LoggerProvider
from opentelemetry.sdk._logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

from ..loopback import Loopback
from ..tracing import Tracing

MESSAGES = {"traces": ExportTraceServiceRequest, "logs": ExportLogsServiceRequest}
IDS = ("traceId", "spanId", "parentSpanId")


def start(server: Loopback, packages: list[str]) -> Tracing:
    spans, events = TracerProvider(), LoggerProvider()
    spans.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(f"{server.url}/v1/traces")))
    events.add_log_record_processor(BatchLogRecordProcessor(OTLPLogExporter(f"{server.url}/v1/logs")))
    trace.set_tracer_provider(spans)
    _logs.set_logger_provider(events)
    instrument(packages)

    def logs() -> list:
        spans.force_flush()
        events.force_flush()
        return batches(server)

    return Tracing(server.url, logs)


def instrument(packages: list[str]) -> None:
    """Switches on each package's instrumentor, as `opentelemetry-instrument` does."""
    for package in packages:
        for entry in distribution(package).entry_points.select(group="opentelemetry_instrumentor"):
            # OpenLLMetry asks for the package `llama-index`, though it needs only its core.
            entry.load()().instrument(skip_dep_check=True)


def batches(server: Loopback) -> list[dict]:
    return [_as_json(path.rpartition("/")[2], data) for path, data in server.uploads]


def _as_json(signal: str, data: bytes) -> dict:
    if data.startswith(b"{"):
        return json.loads(data)
    batch = MessageToDict(MESSAGES[signal].FromString(data), use_integers_for_enums=True)
    return json.loads(json.dumps(batch), object_hook=_with_hex_ids)


def _with_hex_ids(fields: dict) -> dict:
    """OTLP/JSON writes ids in hex, where Protobuf's own JSON has base64."""
    return fields | {name: base64.b64decode(fields[name]).hex() for name in IDS if name in fields}
