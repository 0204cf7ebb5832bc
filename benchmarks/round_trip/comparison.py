"""Holds the replay of each recorded call against what the application really sent."""

import gzip
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from detectors.conversation import JsonObject
from monitor.config.endpoints import Endpoint
from monitor.config.formats import FormatConfig
from monitor.logs.duplicates import counted_once
from monitor.logs.exchange import Exchange, Skip
from monitor.logs.formats.reader import RecordReader
from monitor.logs.reasons import reason_of
from monitor.providers import bodies, chat
from monitor.providers.apis import REPLAYED
from monitor.providers.apis.gemini_spelling import as_on_the_wire
from monitor.providers.dicts import picked, without
from monitor.providers.safe_json import parse_if_json
from monitor.replay.request import HttpCall, ReplayRequest, calls_for
from monitor.routes.replayable import replayable

RECORDED = Path(__file__).parents[2] / "tests" / "data" / "round_trip"
# For each way in which a replay can differ, the reasons by which the product may own up to it.
EXPLAINED_BY = {
    "temperature": {"maybe_sampling"},
    "cap": {"maybe_sampling"},
    "schema": {"maybe_schema"},
    "tool_choice": {"maybe_tool_choice"},
    "reasoning": {"maybe_reasoning", "translated"},
}
_DEFAULTS = {"temperature": 1, "top_p": 1, "truncation": "disabled", "responseModalities": ["TEXT"]}
_REASONING = ("thinking", "reasoning_effort", "effort", "thinkingConfig", "reasoning")
_CAPS = ("max_tokens", "max_completion_tokens", "max_output_tokens", "maxTokens", "maxOutputTokens")
# Compared in chat form, or of no weight for the reply.
_ELSEWHERE = {
    *("messages", "input", "instructions", "system", "systemInstruction", "contents", "tools", "toolConfig"),
    *("tool_choice", "response_format", "text", "format", "textFormat", "responseMimeType", "responseSchema"),
    *(
        "responseJsonSchema",
        "output_format",
        "model",
        "stream",
        "stream_options",
        "store",
        "include",
        "labels",
        "n",
    ),
    *("requestMetadata", "candidateCount", "parallel_tool_calls", *_REASONING, *_CAPS),
}


@dataclass(frozen=True)
class Result:
    """Of one call to the provider."""

    skipped: str | None = None  # Why it was not read,
    not_replayed: str | None = None  # or not replayed.
    misread: bool = False
    differences: frozenset[str] = frozenset()
    gaps: frozenset[str] = frozenset()  # What the product says may differ.
    replay: HttpCall | None = None

    @property
    def unreported(self) -> set[str]:
        return {each for each in self.differences if not EXPLAINED_BY.get(each, set()) & self.gaps}


def cases(source: str) -> list[JsonObject]:
    with gzip.open(RECORDED / f"{source}.jsonl.gz") as lines:
        return list(map(json.loads, lines))


def sources() -> list[str]:
    return sorted(path.name.removesuffix(".jsonl.gz") for path in RECORDED.glob("*.jsonl.gz"))


def read(case: JsonObject) -> list[Exchange | Skip]:
    reader = RecordReader(FormatConfig())
    return list(
        counted_once(item for log in case["logs"] for item in reader.read(json.dumps(log).encode(), "x"))
    )


def results(case: JsonObject) -> Iterator[Result]:
    """One for each call that was made. Raises if more were read."""
    items = read(case)
    # Like the daemon, this takes a record that was written twice only once.
    distinct = {(item.id, item.prompt.turns): item for item in items if isinstance(item, Exchange)}
    exchanges = sorted(distinct.values(), key=lambda exchange: len(exchange.prompt.turns))
    if len(exchanges) > len(case["sent"]):
        raise AssertionError(f"{len(case['sent'])} calls were read as {len(exchanges)}")
    if len(exchanges) < len(case["sent"]):
        reasons = {item.reason for item in items if isinstance(item, Skip)}
        yield Result(skipped=min(reasons - {"not_llm", "duplicate"}, default="not logged"))
        return
    for exchange, sent in zip(exchanges, case["sent"], strict=True):
        misread = _reply_of(exchange) != (sent["reply_text"] or "", sent["reply_calls"])
        if isinstance(safe := replayable(exchange), Skip):
            yield Result(not_replayed=safe.reason, misread=misread)
            continue
        endpoint = Endpoint(name="main", api=sent["api"], base_url="http://127.0.0.1:1/v1")
        served_by = ("main", exchange.model)
        request = ReplayRequest(*served_by, exchange.api, safe.body, exchange.streamed, served_by=served_by)
        replay = calls_for(endpoint, request)[-1]
        gaps = {*map(reason_of, safe.gaps), *(["translated"] if replay.api != exchange.api else [])}
        differences = frozenset(differences_between(replay, sent))
        yield Result(misread=misread, differences=differences, gaps=frozenset(gaps), replay=replay)


def _reply_of(exchange: Exchange) -> tuple[str, list[JsonObject]]:
    reply = exchange.answer.reply
    return reply.text, [{"name": c.name, "arguments": json.loads(c.arguments)} for c in reply.tool_calls]


def differences_between(replay: HttpCall, sent: JsonObject) -> set[str]:
    ours, theirs = essence(replay.api, replay.body), essence(sent["api"], sent["body"])
    found = {name for name in {*ours, *theirs} if ours.get(name) != theirs.get(name)}
    return found | {
        name
        for name, same in (
            ("api", replay.api == sent["api"]),
            ("model", _model(replay.url, replay.body) == _model(sent["path"], sent["body"])),
        )
        if not same
    }


def _model(url: str, body: JsonObject) -> str:
    """Without the prefix by which a gateway knows it."""
    name = body.get("model") or re.search(r"/models?/([^/]+?)(:\w+Content|/converse)", url)[1]
    return unquote(name).rpartition("/")[2]


def essence(api: str, body: JsonObject) -> JsonObject:
    """What shapes the reply, in one spelling: no ids of calls, and no names or titles of schemas."""
    body = as_on_the_wire(body) if api == "gemini" else body
    in_chat_form, settings = REPLAYED[api].request_to_chat(body), bodies.settings_of(body)
    prompt, wanted = chat.prompt_of(in_chat_form), in_chat_form.get("response_format") or {}
    functions = chat.functions_of(in_chat_form)
    others = {name: value for name, value in without(settings, _ELSEWHERE).items() if value not in ([], {})}
    return {name: value for name, value in others.items() if value != _DEFAULTS.get(name)} | {
        "messages": [_said(message) for message in in_chat_form["messages"]],
        "tools": [(f["name"], f.get("description"), _bare(f.get("parameters"))) for f in functions],
        "tool_choice": (prompt.tool_choice, prompt.forced_tool, [bool(f.get("strict")) for f in functions]),
        "schema": (
            prompt.json_mode,
            _bare(prompt.json_schema),
            bool(wanted.get("json_schema", {}).get("strict")),
        ),
        "cap": prompt.max_tokens,
        "reasoning": _reasoning(settings),
    }


def _said(message: JsonObject) -> object:
    role = "system" if message["role"] == "developer" else message["role"]
    calls = [(call["function"]["name"], chat.arguments_of(call)) for call in chat.calls_of(message)]
    text = parse_if_json(chat.text_of(message.get("content")))
    if role == "tool" and isinstance(text, dict):  # Gemini wants an object, and each client picks its key.
        text = text.get("result") or text.get("output") or text.get("content") or text.get("return_value")
    return role, text, calls


def _bare(schema: object) -> object:
    if not isinstance(schema, dict):
        return schema
    return {
        key: _bare(value) for key, value in schema.items() if key not in ("title", "$schema") and value != ""
    }


def _reasoning(settings: JsonObject) -> JsonObject:
    """Whether a summary of it is returned does not change it."""
    chosen = picked(settings, _REASONING)
    shown = ("summary", "includeThoughts")
    return {name: without(each, shown) if isinstance(each, dict) else each for name, each in chosen.items()}
