"""A label made for each user names a person, and splits one feature into many routes. This joins them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from monitor.logs.exchange import Exchange
from monitor.logs.ids import people_of
from monitor.routes.patterns import RoutePatterns

ANYONE = "{id}"

_EDGE = r"[^\W_]"
_CUE = rf"(?<!{_EDGE})(?:user|customer|client|member|patient|account|uid)s?(?:[-_ ]?id)?"
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
# A number, a UUID or a code with three digits; after an equals sign, anything. `user-2fa` is a feature.
_CUED_ID = re.compile(
    rf"({_CUE}(?:=|[-_:/#. ]?(?=\d)|[-_:/#. ]))"
    rf"(?:(?<==)[\w.@+-]+|{_UUID}|(?=(?:[a-z]*\d){{3}})[a-z\d]+|\d+(?!{_EDGE}))",
    re.IGNORECASE,
)
_NOBODY = re.compile(r"default(_user(_id)?)?|user|anonymous|guest|unknown|none|null|system|test|app|api")
_SHORTEST_ID = 3  # Or user 2 would be found in `tier-2`.


def without_ids(name: str, people: Iterable[str] = ()) -> str:
    """With `ANYONE` in place of these people's ids, and of any id that a word such as "user" announces."""
    for form in sorted({form for id in people for form in _forms(id)}, key=len, reverse=True):
        words = re.findall(f"{_EDGE}+", form)
        if words and words[0] in name.lower():  # Most ids are not there, and need no pattern compiled.
            spelt = r"[\W_]*".join(words)
            name = re.sub(rf"(?<![a-z\d{{]){spelt}(?![a-z\d])", ANYONE, name, flags=re.IGNORECASE)
    return _CUED_ID.sub(rf"\1{ANYONE}", name)


def shared_label(label: str, people: Iterable[str], patterns: RoutePatterns) -> str:
    """One that the config names stays as it is. It may raise RedactionFailed."""
    if patterns.names(label) or (shared := without_ids(label, people)) == label:
        return label
    return patterns.with_same_settings(label, shared, lambda _: ANYONE)


def with_shared_label(exchange: Exchange, patterns: RoutePatterns) -> Exchange:
    if not exchange.route:
        return exchange
    label = shared_label(exchange.route, people_of(exchange), patterns)
    # A label that is only an id tells no feature from another, so the prompt's template must.
    says_nothing = label == ANYONE and not patterns.matching(label)
    return replace(exchange, route=None if says_nothing else label)


def _forms(id: str) -> Iterator[str]:
    """A label may hold only an address's first half, or only an id's number."""
    id = id.lower()
    for form in (id, id.partition("@")[0], *re.findall(r"\d{4,}$", id)):
        if len(form) >= _SHORTEST_ID and not (_NOBODY.fullmatch(form) or _CUED_ID.fullmatch(form)):
            yield form
