"""The parts of a user message where an application's template may show."""

import re
from dataclasses import dataclass

from monitor.routes.prompt_templates.prompt_text import gives_orders, without_values, words

_EDGE_CHARS = 300
_OPENING_WORDS, _CLOSING_WORDS = 5, 8
_TEMPLATE_PAIRS = 8  # Fewer shared pairs of words than this are a turn of phrase.
_LEAD_IN = re.compile(r"[^:：\n]{8,120}[:：](?!\S)|[^:：\n]{4,40}：")


@dataclass(frozen=True, slots=True, repr=False)
class MessagePart:
    """Messages with the same `words` share a template if `least_pairs` pairs in `around` are shared too."""

    words: list[str]
    around: list[list[str]]
    is_order: bool
    least_pairs: int = _TEMPLATE_PAIRS


def parts_of_message(message: str) -> list[MessagePart]:
    """The opening, the close and an order between them. Orders come first: passages recur too."""
    message = message.strip()
    head, tail = without_values(message[:_EDGE_CHARS]), message[-4 * _EDGE_CHARS :].split("\n")
    first = words(head)
    last = words(without_values(message[-_EDGE_CHARS:])) if len(message) > _EDGE_CHARS else first
    edges = [first, last]
    lead_in = _LEAD_IN.match(head)
    if lead_in and len(opening := words(lead_in[0])) > 2:
        # A lead-in such as "Summarise this email:" is a template all by itself.
        parts = [MessagePart(opening, edges, True, min(len(opening) - 1, _TEMPLATE_PAIRS))]
    else:
        is_brief = len(tail) == 1 and len(message) <= _EDGE_CHARS
        parts = [
            MessagePart(first[:_OPENING_WORDS], edges, is_brief or gives_orders(head.partition("\n")[0]))
        ]
    parts.append(MessagePart(["", *last[-_CLOSING_WORDS:]], edges, gives_orders(tail[-1])))
    if order := next((line for line in reversed(tail[1:-1]) if len(line) > 60 and gives_orders(line)), None):
        outline = words(without_values(order))
        parts.append(MessagePart(outline, [outline], True))
    return sorted(parts, key=lambda part: not part.is_order)
