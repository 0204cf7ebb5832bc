"""Other ways to ask for the same things: a message with its constraints moved, listed, buried or dropped."""

import re
from collections.abc import Callable, Iterable, Sequence

Span = tuple[int, int]  # Where the words of a constraint start and end in the message.

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")
_BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+")
_CHINESE = re.compile(r"[\u4e00-\u9fff]")
_PADDING = (
    "The building next door was repainted last spring, and the work took longer than planned because of "
    "rain. Its lift is inspected twice a year. Most people who work there arrive by tram, although a few "
    "cycle along the river when the weather is dry. The cafe on the ground floor closes early in winter."
)
_CHINESE_PADDING = (
    "隔壁的大楼去年春天重新粉刷过，因为下雨，工期比原计划长。那里的电梯每年检修两次。"
    "在那里上班的人大多坐电车，天气好的时候也有人沿着河边骑车。一楼的咖啡馆冬天关门比较早。"
)


def merged(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that overlap joined."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start < joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def without(text: str, spans: Sequence[Span]) -> str:
    return _filled(text, spans, [""] * len(spans)).strip()


def _reordered(text: str, spans: Sequence[Span]) -> str:
    return _filled(text, spans, _words(text, spans)[::-1])


def _at_start(text: str, spans: Sequence[Span]) -> str:
    return _paragraphs(*_words(text, spans), without(text, spans))


def _in_middle(text: str, spans: Sequence[Span]) -> str:
    rest = without(text, spans)
    breaks = [found.end() for found in _SENTENCE_END.finditer(rest)]
    cut = min(breaks, key=lambda place: abs(place - len(rest) / 2), default=len(rest))
    return _paragraphs(rest[:cut], *_words(text, spans), rest[cut:])


def _at_end(text: str, spans: Sequence[Span]) -> str:
    return _paragraphs(without(text, spans), *_words(text, spans))


def _listed(text: str, spans: Sequence[Span]) -> str:
    items = (f"{number}. {_BULLET.sub('', words)}" for number, words in enumerate(_words(text, spans), 1))
    heading = "要求：" if _CHINESE.search(text) else "Requirements:"
    return _paragraphs(without(text, spans), "\n".join((heading, *items)))


def _padded(text: str, _: Sequence[Span]) -> str:
    return _paragraphs(_CHINESE_PADDING if _CHINESE.search(text) else _PADDING, text)


# Each takes a message and its `merged` spans, and keeps every constraint.
REWORDINGS: dict[str, Callable[[str, Sequence[Span]], str]] = {
    "reordered": _reordered,
    "at the start": _at_start,
    "in the middle": _in_middle,
    "at the end": _at_end,
    "listed": _listed,
    "padded": _padded,
}


def _words(text: str, spans: Sequence[Span]) -> list[str]:
    return [text[start:end] for start, end in spans]


def _filled(text: str, spans: Sequence[Span], fillings: Sequence[str]) -> str:
    for (start, end), filling in reversed(list(zip(spans, fillings, strict=True))):
        after = text[end:] if filling else text[end:].lstrip(" ")
        text = text[:start] + filling + after
    return text


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, map(str.strip, parts)))
