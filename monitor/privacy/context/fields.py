"""Values that stand right behind their label: in JSON, YAML, forms, Markdown, XML, code and query strings."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from monitor.privacy.context.cues import Topic, topic_of


class Field(NamedTuple):
    """Where the value of a label stands."""

    start: int
    end: int
    topic: Topic | None
    is_whole: bool  # The value fills the place. Else it opens it, and other words may follow.


class _Pair(NamedTuple):
    label: str
    at: int
    values: list[Field]  # None of them if an object or a block follows.


_LONGEST_LABEL, _NEAR = 48, 120
_SEPARATOR = re.compile(
    r"""(?::=|=>|:(?!//|:)(?!(?<=\d:)\d)|(?<![=!<>])={1,3}
    |\((?=["'])|】|(?<=")[ ](?=\{)|(?<=\w)>(?=[^<\n]{1,200}</))(?<!::)
    (?:[*_]{2}|</\w{1,6}>)?[ \t]{0,30}""",
    re.VERBOSE,
)
_LABEL = re.compile(
    r"""((?>[\w'/.\u0900-\u0963-]++[ ]?){1,5}+)(?:\([^()\n]{1,24}\))?[\]"'`*\# ]{0,4}$""",
)
_QUOTED = re.compile(
    r""""((?:[^"\n]|"(?=\w)){0,400})"|'([^'\n]{0,400})'|`([^`\n]{0,400})`|\*\*([^*\n]{0,400})\*\*
    |<(?:b|strong|code|em|span)>([^<\n]{0,400})<""",
    re.VERBOSE,
)
_BARE = re.compile(r"""(?:[^\n|<"&{}]|&(?![\w.-]{1,30}=)){0,160}""")
_LIST = re.compile(rf"\[(?:\s{{0,30}}(?:{_QUOTED.pattern})\s{{0,30}},?){{1,50}}\]", re.VERBOSE)
# One of these names what another holds, as in `name="password" value="…"`.
_NAMING = re.compile(
    r"(?i)(?:\w+[ _-]?)?(?:name|key|label|field|system|type|id|question|title|selector|element)"
)
_HOLDING = re.compile(
    r"(?i)(?:\w+[ _])?value\w*|val|code|text|answer|response|number|content|data|const|default"
)
# These are parts of the field round them.
_PARTS = re.compile(r"(?i)year|month|day|date|[ymd]{1,4}|lines?[ _]?\d?|\d")


def find(text: str) -> Iterator[Field]:
    pairs = list(_pairs(text))
    outer: _Pair | None = None
    for number, pair in enumerate(pairs):
        topic = topic_of(pair.label)
        key = pair.label.rpartition(" ")[2]
        if _HOLDING.fullmatch(key):
            topic = _named_by(text, pair, pairs[max(0, number - 3) : number], pairs[number + 1 : number + 2])
        is_inside = outer and pair.at - outer.at < _NEAR and "}" not in text[outer.at : pair.at]
        if outer and is_inside and not topic and (_PARTS.fullmatch(key) or _HOLDING.fullmatch(key)):
            topic = topic_of(outer.label)
            topic = Topic.STREET if topic is Topic.ADDRESS else topic
        outer = outer if pair.values or (is_inside and _PARTS.fullmatch(key)) else pair
        # A field with no topic shields its value from the cues round it, unless its label says nothing.
        if topic or not (_HOLDING.fullmatch(key) or text[pair.at - 1] == "("):
            yield from (value._replace(topic=topic) for value in pair.values)


def _pairs(text: str) -> Iterator[_Pair]:
    for separator in _SEPARATOR.finditer(text):
        if label := _LABEL.search(text, max(0, separator.start() - _LONGEST_LABEL), separator.start()):
            words = label[1].strip(" '_-.")
            is_code = "=" in separator[0] and not re.search(r"""["'\]]""", label[0])
            own = words.rpartition(" " if is_code else ". ")[2]
            yield _Pair(own, separator.end(), values_at(text, separator.end()))


def values_at(text: str, start: int) -> list[Field]:
    if quoted := _QUOTED.match(text, start):
        return [Field(*quoted.span(quoted.lastindex or 0), None, True)]
    if listed := _LIST.match(text, start):
        items = _QUOTED.finditer(text, *listed.span())
        return [Field(*item.span(item.lastindex or 0), None, True) for item in items]
    start += bool(re.match(r"\[\d", text[start : start + 2]))
    bare = _BARE.match(text, start)
    if not bare or not bare[0].strip("[ \r"):
        return []
    return [Field(start, start + len(bare[0].rstrip()), None, text[start - 1] == ">")]


def _named_by(text: str, holder: _Pair, before: list[_Pair], after: list[_Pair]) -> Topic | None:
    for other in (*reversed(before), *after):
        between = text[min(other.at, holder.at) : max(other.at, holder.at)]
        is_beside = len(between) < _NEAR and not re.search(r"[{}>]|\n\s*- ", between)
        if is_beside and other.values and _NAMING.fullmatch(other.label.rpartition(" ")[2]):
            name = other.values[0]
            if topic := topic_of(text[name.start : name.end].partition(",")[0].rstrip("?: ")):
                return topic
    return None
