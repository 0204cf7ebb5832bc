"""From a record's named parts to an exchange, unless the logger or the provider spoilt it."""

import re
from dataclasses import replace
from datetime import datetime
from typing import Any

from detectors.conversation import JsonObject, Prompt
from monitor.config.formats import DateOrder
from monitor.logs.exchange import Exchange, Span
from monitor.logs.formats.missing import BLOCKING, missing_from, states_json
from monitor.logs.formats.requests import request_in
from monitor.logs.formats.responses import response_in
from monitor.logs.formats.served_by import served_by
from monitor.logs.formats.times import time_of
from monitor.providers import chat
from monitor.providers.answer import UNNAMED_MODEL, Answer, Unusable
from monitor.providers.apis import anthropic
from monitor.providers.safe_json import parse_if_json

_GATEWAY_MARKS = ("redacted-by-litellm", "REDACTED_BY_LITELM", "__REDACTED__")
_BLANKED = re.compile(
    rf"\s*({'|'.join(_GATEWAY_MARKS)}|REDACTED|"
    r"[\[<(*]+ ?(?i:(content |message )?(redacted|masked|filtered|hidden|omitted|scrubbed))"
    r"[\w :-]{0,40}[\]>)*]+)\s*"
)
_CUT = re.compile(
    r"truncated by litellm|litellm_truncated|(\.\.\.|…) ?\(?truncated\b|"
    r"[\[<](\.\.\.|…)? ?(\d+ \w+ )?truncated\b[^\]>\n]{0,60}[\]>]",
    re.IGNORECASE,
)
_FAILED = re.compile(r"2|[45]\d\d|-\d+|(status_code_)?error|fail(ed|ure)|timeout|cancell?ed", re.IGNORECASE)
_UNSET = re.compile(r"|0|false|no?|none|null|nan|n/a|-|miss|bypass|refresh|\{}|\[]")
_RESOURCE_PATH = re.compile(
    r"^(?!accounts/)(?:.*/)?models/|^arn:aws[\w-]*:bedrock:[^/]*(?:foundation-model|:inference-profile)/"
)
_NOT_CHAT = re.compile(r"embed|rerank|moderation|counttokens", re.IGNORECASE)
# A team may name a chat model after its task, as in `ft:gpt-4o:acme:rerank:x1` or `moderation-prod`.
_NO_CHAT_MODEL = re.compile(r"(?!ft:).*(embed|rerank|(omni|text|mistral)-moderation)", re.IGNORECASE)
_AUTOMATIC_TAGS = ("User-Agent", "Credential")
# What libraries call every call, which is no label.
_DEFAULT_NAME = re.compile(
    r"OpenAI-generation|litellm-a?\w+|call_llm|RunnableSequence|LangGraph|(chat|generate_content) \S+|"
    r"ai\.\w+\.do(Generate|Stream)|\w+\.(a?invoke|chat|workflow)|VertexChat|(Azure)?ChatOpenAI|"
    r"Chat(Anthropic|Bedrock|Google|Vertex|Ollama|Groq|Mistral|LiteLLM|Cohere|DeepSeek|Fireworks|Together|XAI)\w*"
)
_KEEPS_LAST_CHUNK = "opentelemetry.instrumentation.google_generativeai"  # Of a stream. It is OpenLLMetry's.
_DEPLOYMENT = re.compile(r"/(?:deployments|models)/([^/:?]+)")


def exchange_from(
    fields: JsonObject,
    record: JsonObject,
    order: DateOrder | None,
    fallback_id: str,
    fallback_time: datetime | None,
) -> Exchange:
    """Raises `Unusable` with the reason to skip the record."""
    _check_outcome(fields)
    response, answered_in, was_stream = response_in(fields)
    api, request, in_chat_form, _ = logged = request_in(fields, answered_in)
    if answered_in is anthropic and request.get("max_tokens") == 0:
        raise Unusable("not_llm")  # It only fills the prompt cache.
    alias = chat.label(fields.get("alias"))
    if response is not None:
        response = _with_served_model(response, fields, alias)
    prompt = chat.prompt_of(in_chat_form)
    answer = None if response is None else chat.answer_of(response, prompt)
    missing = dict.fromkeys(missing_from(logged, fields, prompt, answer))
    if states_json(fields):
        prompt = replace(prompt, json_mode=True)
    _check_texts(prompt, answer)
    _check_calls(in_chat_form, answer)
    if answer and response:
        _check_reply(answer, response, fields)
    served = answer.served_model if answer else None
    logged_model = chat.label(fields.get("model")) or chat.label(in_chat_form.get("model"))
    logged_model = logged_model or _named_in(chat.label(fields.get("address"))) or served
    model = _model_name(logged_model)
    time = time_of(fields.get("time"), order) or time_of(response and response.get("created"), order)
    return Exchange(
        id=chat.label(fields.get("id")) or fallback_id,
        api=api,
        request=request if request.get("model") == model else request | {"model": model},
        response=response,
        prompt=prompt,
        answer=answer,
        model=model,
        alias=None if alias == model else alias,
        vendor=served_by(fields, logged_model or "", answer, has_body=answered_in is not None),
        place=chat.label(fields.get("place") or fields.get("address")) or logged_model,
        time=time or fallback_time,
        route=_route(fields),
        end_user=chat.label(fields.get("end_user")),
        streamed=was_stream or _asked_for_stream(fields, request),
        format=fields["format"],
        record=record,
        is_whole=logged.origin == "whole",
        lacks=next(filter(BLOCKING.__contains__, missing), None),
        gaps=tuple(missing),
        span=span_of(fields),
    )


def span_of(fields: JsonObject) -> Span | None:
    names = ("trace", "span", "parent", "span_name", "library")
    trace, *others = (chat.label(fields.get(name)) for name in names)
    return Span(trace, *others) if trace else None


def _named_in(address: str | None) -> str | None:
    """Azure's and Google's bodies name no model, since their addresses do."""
    return found[1] if (found := _DEPLOYMENT.search(address or "")) else None


def _with_served_model(response: JsonObject, fields: JsonObject, alias: str | None) -> JsonObject:
    """LiteLLM writes its alias over the name that the provider gave, and an alias is no served model."""
    served = response.get("model") or chat.label(fields.get("served_model"))
    if served == alias != fields.get("model"):
        served = None
    return response if served == response.get("model") else response | {"model": served}


def _is_set(flag: Any) -> bool:
    return bool(flag) and not _UNSET.fullmatch(str(flag).strip().lower())


def _check_outcome(fields: JsonObject) -> None:
    if fields.get("is_outer"):
        raise Unusable("outer_span")
    status = fields.get("status")
    if _is_set(fields.get("error")) or (status and _FAILED.fullmatch(str(status).strip())):
        raise Unusable("error")
    if _is_set(fields.get("dropped_parts")):
        raise Unusable("truncated")
    # Helicone names the cached request, and writes all zeros when there is none.
    if _is_set(fields.get("cache_hit")) or (fields.get("cached_from") or "").strip("0-"):
        raise Unusable("cache_hit")
    if _NOT_CHAT.search(str(fields.get("operation"))) or _NO_CHAT_MODEL.match(str(fields.get("model"))):
        raise Unusable("not_llm")


def _check_texts(prompt: Prompt, answer: Answer | None) -> None:
    """Tool results are not searched for cuts: applications shorten those before the model sees them."""
    texts = [turn.text for turn in prompt.turns if turn.role != "tool"]
    if not any(text.strip() for text in texts):
        raise Unusable("no_content")
    for text in (*texts, answer.reply.text if answer else ""):
        if len(text) < 80 and _BLANKED.fullmatch(text):
            raise Unusable("redacted")
        if ("runcated" in text or "RUNCATED" in text) and _CUT.search(text):
            raise Unusable("truncated")


def _check_calls(request: JsonObject, answer: Answer | None) -> None:
    """A gateway's own marker may stand in place of a call's arguments or a tool's result."""
    for message in request["messages"]:
        if message["role"] == "tool" or message.get("tool_calls"):
            arguments = (call["function"].get("arguments") for call in chat.calls_of(message))
            if any(text in _GATEWAY_MARKS for text in (chat.text_of(message.get("content")), *arguments)):
                raise Unusable("redacted")
    if answer and any(call.arguments in _GATEWAY_MARKS for call in answer.reply.tool_calls):
        raise Unusable("redacted")


def _check_reply(answer: Answer, response: JsonObject, fields: JsonObject) -> None:
    if _reply_was_lost(answer, response):
        raise Unusable("no_content")
    billed = answer.usage.output_tokens if answer.usage else 0
    if fields.get("library") == _KEEPS_LAST_CHUNK and len(answer.reply.content.encode()) < billed:
        raise Unusable("truncated")


def _reply_was_lost(answer: Answer, response: JsonObject) -> bool:
    """The provider says that the model wrote something, and the log does not hold it."""
    reply = answer.reply
    if reply.text or reply.tool_calls or reply.finish not in ("stop", "tool_calls"):
        return False
    wrote = answer.usage is not None and answer.usage.output_tokens > 2 and not reply.reasoned
    return reply.finish == "tool_calls" or (wrote and response["choices"][0]["message"]["content"] is None)


def _model_name(logged: str | None) -> str:
    return (_RESOURCE_PATH.sub("", logged, count=1) or logged) if logged else UNNAMED_MODEL


def _route(fields: JsonObject) -> str | None:
    if route := chat.label(fields.get("route")):
        return route
    if name := chat.label(fields.get("call_name")):
        return None if _DEFAULT_NAME.fullmatch(name) else name
    tags = [tag for tag in parse_if_json(fields.get("tags")) or () if not tag.startswith(_AUTOMATIC_TAGS)]
    named = [tag[len("route:") :] for tag in tags if tag.startswith(("route:", "route="))]
    return chat.label(next(iter(named or tags), fields.get("key_alias")))


def _asked_for_stream(fields: JsonObject, request: JsonObject) -> bool:
    flag = fields.get("streamed") or request.get("stream")
    return _is_set(flag) or "Stream" in str(fields.get("operation"))
