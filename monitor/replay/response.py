"""What an endpoint's response amounts to: an answer, or a failure of a known kind."""

import re
import threading
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import httpx

from detectors.conversation import JsonObject
from monitor.providers import aws_events, bodies, sse
from monitor.providers.answer import Answer, Unusable
from monitor.providers.logprobs import first_logprobs
from monitor.providers.safe_json import parse
from monitor.replay.outcome import Failure, FailureKind
from monitor.replay.request import HttpCall

_KINDS = {
    401: FailureKind.AUTH,
    402: FailureKind.RATE_LIMIT,
    403: FailureKind.AUTH,
    405: FailureKind.UNREACHABLE,
    407: FailureKind.AUTH,
    408: FailureKind.TIMEOUT,
    409: FailureKind.SERVER,
    424: FailureKind.SERVER,
    429: FailureKind.RATE_LIMIT,
}
_LOST_BEHIND_A_PROXY = (408, 502, 504, 524)  # The model may have answered, and been paid, all the same.
_CACHE_STATUS = ("x-portkey-cache-status", "helicone-cache", "cf-aig-cache-status", "x-cache-status")
# Some providers report the account's troubles with status 400, which must not pass for a changed contract.
_NO_CREDIT = re.compile(
    r"credit balance|insufficient_quota|budget.{0,12}exceeded|usage limits", re.IGNORECASE
)
_BAD_KEY = re.compile(r"(invalid|incorrect).api.key|api.key.(not valid|invalid|expired)", re.IGNORECASE)
_FILTERED = re.compile(r"content.(filter|policy|management)|ResponsibleAIPolicy|usage polic", re.IGNORECASE)
_NAMED_PARAMETER = re.compile(r'"param": ?"(\w+)')
_PLAIN_WORD = re.compile("model|messages|contents|input|text|system|stop|provider|stream|store")
# Parsed JSON can be many times the size of its text, and threads would not parse it any faster.
_PARSING = threading.Lock()


def result_of(response: httpx.Response, body: bytearray | FailureKind, call: HttpCall) -> Answer | Failure:
    """In place of `body` may stand the reason why the call broke off."""
    status, headers = response.status_code, response.headers
    litellm_cached = bool(headers.get("x-litellm-cache-key"))
    litellm_fell_back = headers.get("x-litellm-attempted-fallbacks", "0") != "0"
    result: Answer | Failure
    if isinstance(body, FailureKind):
        result = Failure(body)
    elif not response.is_success:
        result = _refusal(
            status, body[:8000].decode(errors="replace"), call.body | bodies.settings_of(call.body)
        )
    elif litellm_cached or any("hit" in headers.get(name, "").lower() for name in _CACHE_STATUS):
        result = Failure(FailureKind.CACHED)
    elif litellm_fell_back:
        result = Failure(FailureKind.SERVER)
    else:
        with _PARSING:
            result = _parsed(body, headers.get("content-type", ""), call)
    if isinstance(result, Answer):
        return result
    model_may_have_run = status < 300 or status in _LOST_BEHIND_A_PROXY
    return replace(
        result,
        may_be_billed=model_may_have_run and result.kind is not FailureKind.CACHED,
        retry_after=_retry_after(headers),
        litellm_stepped_in=litellm_cached or litellm_fell_back,
    )


def _parsed(body: bytearray, media_type: str, call: HttpCall) -> Answer | Failure:
    text = body.decode(errors="replace")
    framed = media_type.startswith(aws_events.MEDIA_TYPE)
    streamed = framed or sse.is_event_stream(text)
    try:
        response = aws_events.events_in(bytes(body)) if framed else text if streamed else parse(text)
        answer = bodies.answer_of(call.api, response, call.body)
        return replace(answer, first_logprobs=first_logprobs(call.api, response))
    except Unusable as unusable:
        if '"blockReason"' in text:  # Gemini's filter answers with status 200.
            return Failure(FailureKind.REJECTED, 200, filtered=True)
        if unusable.reason == "truncated" and streamed:
            return Failure(FailureKind.CUT_STREAM)
        return Failure(FailureKind.SERVER if unusable.reason == "error" else FailureKind.MALFORMED)


def _refusal(status: int, text: str, sent: JsonObject) -> Failure:
    if status in _KINDS or status >= 500:
        return Failure(_KINDS.get(status, FailureKind.SERVER), status)
    # A 404 that names the model means that it was retired; any other, that the path is wrong.
    if status < 400 or (status == 404 and not re.search("model|deployment", text, re.IGNORECASE)):
        return Failure(FailureKind.UNREACHABLE, status)
    if _NO_CREDIT.search(text) or _BAD_KEY.search(text):
        return Failure(FailureKind.AUTH if _BAD_KEY.search(text) else FailureKind.RATE_LIMIT, status)
    if _FILTERED.search(text):
        return Failure(FailureKind.REJECTED, status, filtered=True)
    return Failure(FailureKind.REJECTED, status, "model" if status == 404 else _parameter_named(text, sent))


def _parameter_named(text: str, sent: JsonObject) -> str | None:
    """Only ever one of the request's own keys, so none of the provider's text gets through."""
    if (named := _NAMED_PARAMETER.search(text)) and named[1] in sent:
        return named[1]
    quoted = re.findall(r"[`'](\w+)[`'.\[]|\"message\": ?\"(\w+)[.:]", text)
    bare = (word for word in re.findall(r"\w+", text) if not _PLAIN_WORD.fullmatch(word))
    return next((word for word in (*map("".join, quoted), *bare) if word in sent), None)


def _retry_after(headers: httpx.Headers) -> float | None:
    """Seconds, from milliseconds, seconds or a date."""
    for name, unit in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", headers.get(name, "")):
            return float(headers[name]) / unit
    with suppress(ValueError, TypeError, OverflowError):
        return max(0, (parsedate_to_datetime(headers.get("retry-after")) - datetime.now(UTC)).total_seconds())
    return None
