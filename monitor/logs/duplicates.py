"""One call counts once, however many libraries wrote a span for it."""

from collections import deque
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta

from monitor.config.endpoints import ApiName
from monitor.logs.exchange import Exchange, Skip
from monitor.providers import bodies
from monitor.providers.answer import MISSHAPEN, Unusable

_NEIGHBOURS = 200  # The spans of one call end together, so they stand close in a log.
_APART = timedelta(seconds=2)  # A framework starts its span just before the SDK starts its own.
_SAY_LESS = ("no_content", "unknown_shape", "outer_span")


@dataclass(slots=True)
class _Waiting:
    item: Exchange | Skip
    keys: tuple[Hashable, ...]


def counted_once(items: Iterable[Exchange | Skip]) -> Iterator[Exchange | Skip]:
    """The items in their order. Of one call's records the fullest stays, and the others become skips."""
    queue: deque[_Waiting] = deque()
    by_key: dict[Hashable, deque[_Waiting]] = {}
    for item in items:
        if not (item.span or queue):
            yield item
            continue
        queue.append(new := _Waiting(item, _keys(item)))
        for key in new.keys:
            for old in by_key.setdefault(key, deque()):
                if _are_one_call(old.item, new.item):
                    old.item, new.item = _merged(old.item, new.item)
            by_key[key].append(new)
        if len(queue) > _NEIGHBOURS:
            oldest = queue.popleft()
            for key in oldest.keys:
                by_key[key].popleft()
                if not by_key[key]:
                    del by_key[key]
            yield oldest.item
    yield from (waiting.item for waiting in queue)


def _keys(item: Exchange | Skip) -> tuple[Hashable, ...]:
    """Two records of one call share one of these. Their traces may differ."""
    if not item.span:
        return ()
    spans = [(item.span.trace, span) for span in {item.span.id, item.span.parent} if span]
    return (*spans, (_said(item), _asked(item))) if isinstance(item, Exchange) else tuple(spans)


def _are_one_call(one: Exchange | Skip, other: Exchange | Skip) -> bool:
    if isinstance(one, Skip) or isinstance(other, Skip):
        reasons = [item.reason for item in (one, other) if isinstance(item, Skip)]
        return len(reasons) == 1 and reasons[0] in _SAY_LESS and _are_nested(one, other)
    if _are_nested(one, other):
        return _said(one) == _said(other)
    return _are_side_by_side(one, other) and (_said(one), _asked(one)) == (_said(other), _asked(other))


def _are_side_by_side(one: Exchange, other: Exchange) -> bool:
    """Whether two libraries saw one moment. One library's two spans stand for two calls."""
    a, b = one.span, other.span
    if not (a and b) or a.name == b.name or (a.library and a.library == b.library):
        return False
    if one.route and other.route and one.route != other.route:
        return False
    is_alike = (one.format, one.model) == (other.format, other.model)
    return a.trace == b.trace or bool(
        is_alike and one.time and other.time and timedelta(0) < abs(one.time - other.time) < _APART
    )


def _are_nested(one: Exchange | Skip, other: Exchange | Skip) -> bool:
    """An event has the id of its span, and another name."""
    if not ((a := one.span) and (b := other.span) and a.trace == b.trace and a.id and b.id):
        return False
    return a.id == b.parent or b.id == a.parent or (a.id == b.id and a.name != b.name)


def _said(exchange: Exchange) -> Hashable:
    reply = exchange.answer and exchange.answer.reply
    return reply and (reply.text, tuple(call.name for call in reply.tool_calls))


def _asked(exchange: Exchange) -> Hashable:
    return exchange.prompt.last_user_text, sum(turn.role != "system" for turn in exchange.prompt.turns)


def _merged(old: Exchange | Skip, new: Exchange | Skip) -> tuple[Exchange | Skip, Exchange | Skip]:
    kept, other = (new, old) if _worth(new) > _worth(old) else (old, new)
    if isinstance(kept, Exchange) and isinstance(other, Exchange):
        # The framework's span knows the feature, and the SDK's knows the request.
        kept = _in_api(kept, other.api) if kept.api == "openai-chat" and not kept.is_whole else kept
        record, twins = other.record | kept.record, (*kept.twins, other)
        route, vendor = kept.route or other.route, kept.vendor or other.vendor
        kept = replace(kept, route=route, vendor=vendor, record=record, twins=twins)
    return (Skip("duplicate"), kept) if other is old else (kept, Skip("duplicate"))


def _in_api(exchange: Exchange, api: ApiName) -> Exchange:
    with suppress(Unusable, *MISSHAPEN):
        return replace(exchange, api=api, request=bodies.translate(exchange.request, exchange.api, api))
    return exchange


def _worth(item: Exchange | Skip) -> tuple[int, ...]:
    """Chat is the API that is assumed where a record does not show one."""
    if isinstance(item, Skip):
        return (0,)
    return 1, not item.lacks, item.is_whole, item.api != "openai-chat", -len(item.gaps)
