"""What a response in chat form says that it used."""

from typing import Any, TypeGuard

from detectors.conversation import JsonObject
from monitor.providers.answer import Usage

_READS = ("cached_tokens", "cache_read_input_tokens", "prompt_cache_hit_tokens")
_WRITES = ("cache_write_tokens", "cache_creation_tokens", "cache_creation_input_tokens")
_BY_LIFETIME = ("cache_creation", "cache_creation_token_details")


def usage_of(response: JsonObject) -> Usage | None:
    usage = response.get("usage") or {}
    sent, received = usage.get("prompt_tokens"), usage.get("completion_tokens")
    if not (_is_count(sent) and _is_count(received)):
        return None
    facts = usage | _part(usage, "prompt_tokens_details") | _part(usage, "completion_tokens_details")
    read, written = _count(facts, *_READS), _count(facts, *_WRITES)
    for_an_hour = _count(_part(facts, *_BY_LIFETIME), "ephemeral_1h_input_tokens")
    # Some providers leave reasoning or cached tokens out of the two counts, and bill them all the same.
    if read + written > sent:
        sent += read + written
    if (reasoning := _count(facts, "reasoning_tokens")) > received:
        received += reasoning
    tier = response.get("service_tier") or usage.get("service_tier")
    return Usage(
        input_tokens=sent,
        output_tokens=max(received, _count(usage, "total_tokens") - sent),
        cache_read_tokens=read,
        cache_write_tokens=written,
        cache_write_1h_tokens=min(for_an_hour, written),
        tier=tier[:50] if isinstance(tier, str) else None,
    )


def _is_count(value: Any) -> TypeGuard[int]:
    return isinstance(value, int) and 0 <= value < 2**30


def _count(facts: JsonObject, *names: str) -> int:
    return max(filter(_is_count, (facts.get(name, 0) for name in names)), default=0)


def _part(facts: JsonObject, *names: str) -> JsonObject:
    return next((facts[name] for name in names if isinstance(facts.get(name), dict)), {})
