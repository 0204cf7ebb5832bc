"""Records in the layouts of real exports, and what real tracers wrote for the calls in traced/sent.json."""

import gzip
import json
from pathlib import Path

import pytest

from benchmarks.round_trip.comparison import EXPLAINED_BY, essence
from monitor.config.formats import FormatConfig
from monitor.errors import UserError
from monitor.logs.exchange import Exchange, Skip
from monitor.logs.files.reader import read_log
from monitor.routes.replayable import replayable
from tests.support.record_builders import read_all

FIELD = Path(__file__).parents[3] / "data" / "field"
SENT = json.loads((FIELD / "traced" / "sent.json").read_text())
SORT = (
    "Sort the note into a folder. Reply with exactly one of: travel, invoices, staff.",
    "Train tickets for the Leeds trip are attached.",
)
METER = (
    'Read the meter note. Reply only with JSON: {"meter": string, "reading": integer}',
    "Gas meter in the cellar shows 4412.",
)
STOCK, CALL, READING = (
    "Is part 88-B in stock?",
    'check_stock({"sku": "88-B"})',
    '{"meter": "gas", "reading": 4412}',
)
MINI, FULL, FLASH = "gpt-4.1-mini", "gpt-4.1", "gemini-2.5-flash"
# For each file: the model, the turns, whether the tool is offered, and the reply. Or else why it is skipped.
RIGHT = {
    "apim-a.jsonl": (MINI, SORT, False, "travel"),
    "braintrust-a.jsonl": (MINI, SORT, False, "travel"),
    "braintrust-settings.jsonl": (MINI, SORT, True, "travel"),
    "jaeger-a.json": (MINI, SORT, False, "travel"),
    "kong-a.jsonl": (MINI, SORT, False, "travel"),
    "langsmith-a.jsonl": (MINI, SORT, False, "travel"),
    "lf-adk-reply-a.jsonl": (FLASH, SORT, False, "travel"),
    "lf-aimessage-a.jsonl": (MINI, SORT, False, "travel"),
    "lf-aisdk-call-a.jsonl": (
        FULL,
        ("You look after the stores. Answer in at most 3 words.", STOCK),
        True,
        CALL,
    ),
    "lf-aisdk-system-a.jsonl": (
        FULL,
        ("Name the longest river in Wales.",),
        False,
        "The Severn rises there; the Towy is the longest wholly inside.",
    ),
    "lf-counted-twice.jsonl": (MINI, SORT, False, "travel"),
    "lf-kwargs-call-a.jsonl": (FULL, (STOCK,), True, CALL),
    "lf-prompt-dump-a.jsonl": "unknown_shape in langfuse.*trace the provider's SDK",
    "lf-tool-named-role.jsonl": (FULL, (STOCK, "", "14 left"), False, "Yes, 14 are left."),
    "lf-tooldef-as-turn-a.jsonl": (MINI, SORT, True, "travel"),
    "lf-tools-in-metadata-a.jsonl": (FULL, (STOCK,), True, CALL),
    "litellm-spend-a.csv": (MINI, SORT, False, "It belongs with travel, I think."),
    "litellm-spend-c.jsonl": (FLASH, METER, False, READING),
    "mlflow-a.json": (MINI, SORT, False, "travel"),
    "otlp-adk-a.jsonl": (FLASH, METER, False, READING),
    "otlp-aisdk.jsonl": (MINI, SORT, False, "travel"),
    "r21-marker-args-a.jsonl": "redacted in litellm.*turn_off_message_logging",
    "../traced/llamaindex-outer-span.jsonl": "outer_span in openinference.*span inside it",
}


def exchanges_in(name):
    return list(read_log(FIELD / "logs" / name, FormatConfig()))


@pytest.mark.parametrize("name", RIGHT)
def test_a_file_gives_what_a_person_sees_in_it_or_says_why_not(name):
    if isinstance(RIGHT[name], str):
        with pytest.raises(UserError, match=RIGHT[name]):
            exchanges_in(name)
        return
    [exchange] = exchanges_in(name)
    turns, tools = tuple(turn.text for turn in exchange.prompt.turns), [t.name for t in exchange.prompt.tools]
    assert (exchange.model, turns, tools == ["check_stock"], exchange.answer.reply.content) == RIGHT[name]
    assert exchange.time.isoformat().startswith("2026-12-14T09:15:00")


def test_json_that_an_application_logged_as_the_response_is_the_reply():
    replies = [exchange.answer.reply.text for exchange in exchanges_in("native-json-text-reply.jsonl")]
    assert replies == ['{"total":120}'] * 9 + ['Sure! {"total":120}']


def test_openllmetrys_schema_is_replayed():
    [exchange] = exchanges_in("../traced/openllmetry-structured.jsonl")
    body, gaps = replayable(exchange)
    assert "invoice_number" in body["response_format"]["json_schema"]["schema"]["properties"]
    assert gaps == {"maybe_strict"}


def test_a_span_in_protobuf_shows_that_json_was_asked_for_and_no_format_is_made_up():
    [exchange] = exchanges_in("../traced/otel-chat-schema.pb")
    assert (exchange.prompt.json_mode, "response_format" in exchange.request) == (True, False)
    assert replayable(exchange) == Skip("no_schema")


def traced(name):
    """Each call's items. Event mode writes a call on several lines."""
    path, calls = FIELD / "traced" / name, {}
    for line in (
        gzip.decompress(path.read_bytes()) if name.endswith(".gz") else path.read_bytes()
    ).splitlines():
        record = json.loads(line)
        calls.setdefault(record.pop("_case"), []).append(record)
    return {case: read_all(records) for case, records in calls.items()}


APIS = {"chat": "openai-chat", "resp": "openai-responses", "anth": "anthropic", "gem": "gemini"}
REPLAYED = {
    "langfuse-rows.jsonl": {"chat-schema"},
    "langfuse.jsonl": {"chat-schema"},
    "openinference.jsonl.gz": SENT.keys() - {"resp-previous"},
    "otel.jsonl.gz": {"anth-forced-tool"},
    "otel-event.jsonl.gz": {"anth-forced-tool"},
}


@pytest.mark.parametrize("name", REPLAYED)
def test_a_traced_call_counts_once_and_is_replayed_as_sent_or_not_in_silence(name):
    replayed = set()
    for case, items in traced(name).items():
        if case == "resp-previous" and items == [Skip("missing_history")]:
            continue
        [exchange] = [item for item in items if isinstance(item, Exchange)]
        assert exchange.api == APIS[case.partition("-")[0]]
        assert exchange.answer.reply.content in ('{"label": "billing"}', 'sort({"label": "billing"})')
        if (safe := replayable(exchange)) != Skip("no_schema"):
            replayed.add(case)
            ours, sent = essence(exchange.api, safe.body), essence(exchange.api, SENT[case])
            assert all(
                EXPLAINED_BY[key] & safe.gaps for key in {*ours, *sent} if ours.get(key) != sent.get(key)
            )
    assert replayed == REPLAYED[name]


def test_litellms_calls_keep_their_api_schema_tools_and_effort():
    calls = {case: item for case, [item] in traced("litellm.jsonl.gz").items()}
    assert calls.pop("responses-previous") == Skip("missing_history")
    for case, exchange in calls.items():
        way, kind = case.split("-")
        logged, safe = exchange.record["model_parameters"], replayable(exchange)
        assert exchange.api == {"responses": "openai-responses", "messages": "anthropic"}.get(
            way, "openai-chat"
        )
        assert all(safe.body[key] == logged[key] for key in logged.keys() - {"instructions", "stream"})
        assert (exchange.prompt.text, safe.gaps) == ("Sort the ticket.\nI was charged twice.", set())
        assert (bool(exchange.prompt.json_schema), bool(exchange.prompt.forced_tool)) == (
            kind == "schema",
            kind == "tool",
        )


def test_a_warehouses_export_with_its_header_in_capitals_reads_the_same(tmp_path):
    original = FIELD / "logs" / "litellm-spend-a.csv"
    header, rows = original.read_text().split("\n", 1)
    (loud := tmp_path / "spend.csv").write_text(f"{header.upper()}\n{rows}")
    [as_exported], [in_capitals] = (read_log(path, FormatConfig()) for path in (original, loud))
    assert (in_capitals.time, in_capitals.request) == (as_exported.time, as_exported.request)
