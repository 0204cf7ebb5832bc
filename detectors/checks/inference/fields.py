"""Reading what a prompt says of one JSON value: its type, its choices, its range and its size."""

import re

from detectors.checks.inference.cues import EXAMPLE
from detectors.checks.inference.phrases import finder
from detectors.checks.inference.quantities import NUMBER, value_of
from detectors.conversation import JsonObject

_LEAD = re.compile(
    r"(?:[ <(（:：\"']|an? |always |required,? |must be |一个|必须|[是为]|类型|必填[,，]?)*+", re.I
)
_TYPES = {
    "array": re.compile(r"(?:json )?(?:array|list)\b|\[|\w+\[\]|(?:字符串|对象)?(?:数组|列表)"),
    "boolean": re.compile(r"bool|true ?(?:/|\||or|或) ?false|布尔"),
    "integer": re.compile(r"(?:int|integer|whole number)\b|整数|整型|\d+ ?[-~到至] ?\d+ ?(?:的|之间的)?整数"),
    "number": re.compile(r"(?:number(?! of)|float|numeric|decimal|double)\b|数字|数值|浮点|小数"),
    "string": re.compile(r"(?:string|str)\b|字符串"),
}
_UNION = re.compile(
    r"(?:\|| or |或) ?(?!null|none|false|more|fewer|less|empty| )\w|as (?:a )?string| string$"
)
_CHOICE = r"""(?:"[^"\n]{1,30}"|'[^'\n]{1,30}'|`[^`\n]{1,30}`|“[^”\n]{1,30}”|[\w-]{1,24})"""
_CHOICES = re.compile(
    r"(?P<cue>(?:.{0,40}?(?:one of|either|enum|literal\[|只能是?|取值为?|可选值?为?))[ :：(\[]{0,3})?"
    rf"(?P<all>{_CHOICE}(?:(?:,? or |[,，] ?| ?[|/、或] ?){_CHOICE})++)"
    r"(?:[\])>）.。,; ]*$|(?(cue)(?:[\]).;。，]| -)|(?!)))",
    re.I,
)
_NOT_A_CHOICE = finder("str, string, number, int, float, bool, boolean, true, yyyy, dd, mm, etc", "等")
_RANGE = re.compile(
    r"(?<![\w.-])(-?\d{1,6}(?:\.\d{1,3})?) ?(?:-|–|~|\.\.|to|and|到|至) ?(\d{1,6}(?:\.\d{1,3})?)(?![\d-])",
    re.ASCII,
)
_SIZE = re.compile(
    r"(?:(?P<cap>max(?:imum)?(?: of)?|at most|up to|no more than|under|<=|≤|最多"
    r"|不超过)|(?P<floor>at least|至少)"
    rf"|exactly|of|恰好) ?(?P<size>{NUMBER})(?! ?(?:-|–|to|or) ?\d| or| to) ?(?P<unit>words|char|字|个字)?"
)
_NOTE = (
    r"""["`'*”]{0,3} ?(?:field |key |字段)?(?:[(（]([^()（）]*)[)）]|(?:[:：—–]|- """
    r"""|(?:is|as|must be|should be|can be"""
    r"""|can only be) |(?=[为是]|只能|必须|取值|must be))((?:[^\n.;。；]|\.\S){1,200}))"""
)
_TYPE_FIRST = (
    r"\ban? (boolean|integer|number|array|list|string) (?:field |key )?(?:(?:called|named) [\"`']?|[\"`'])"
)
_OPTIONAL = finder(
    "optional(?:ly)?, omit(?:ted)?, leave (?:it )?out, only (?:include|if|when)", "可选(?!值) 省略 选填"
)


def is_optional(words: str) -> bool:
    return bool(_OPTIONAL.search(words))


def notes_on(key: str, text: str) -> list[str]:
    """What follows each mention of the key in brackets, after a colon or after "is"."""
    mentions = re.finditer(rf"(?<![A-Za-z_]){re.escape(key)}{_NOTE}", text) if key in text else ()
    typed = re.findall(rf"{_TYPE_FIRST}{re.escape(key)}(?![A-Za-z_])", text) if key in text else []
    return [*typed, *(mention[1] or mention[2] or "" for mention in mentions)]


def described(*notes: str) -> JsonObject:
    """The schema that notes such as `number` or `"a" | "b"` stand for. Null is always allowed."""
    schema: JsonObject = {}
    for note in notes:
        words = note.partition("//")[0].strip()
        lead = _LEAD.match(words)
        schema = _limits(words[lead.end() if lead else 0 :].lower()) | _choices(words) | schema
    return schema


def _limits(words: str) -> JsonObject:
    kind = next((name for name, spelling in _TYPES.items() if spelling.match(words)), None)
    head = re.split("[,，(（]", words)[0]
    schema: JsonObject = {"type": [kind, "null"]} if kind and not _UNION.search(head) else {}
    span, size = _RANGE.search(words), _SIZE.search(words)
    if span and kind == "array":
        schema |= (
            {"minItems": int(float(span[1])), "maxItems": int(float(span[2]))} if span[0] in head else {}
        )
    elif span and (kind or span.start() < len("between ") + 1) and float(span[1]) < float(span[2]):
        schema |= {"minimum": float(span[1]), "maximum": float(span[2])}
    elif size and size["unit"] and size["cap"] and kind != "array":
        most = value_of(size["size"])
        words_cap = {"pattern": rf"^\s*(?:\S+\s*){{0,{min(most, 200)}}}$"}
        schema |= words_cap if size["unit"] == "words" else {"maxLength": most}
    elif size and not size["unit"] and (kind == "array" or size["cap"]):
        bounds = (
            ("maxItems",) if size["cap"] else ("minItems",) if size["floor"] else ("minItems", "maxItems")
        )
        schema |= dict.fromkeys(bounds, value_of(size["size"]))
    if re.match(r"[^,]{0,24}yyyy-mm-dd(?![t ]?hh)", words) and not re.search(r"\bor (?!null)|或", words):
        schema["pattern"] = r"^(?:\d{4}-\d\d-\d\d)?$"
    return schema


def _choices(note: str) -> JsonObject:
    found = _CHOICES.match(note.lstrip("<(（ :：是为"))
    if not found or EXAMPLE.search(note.lower()) or re.search(r"array|list|数组|列表|\.\.\.|…", note):
        return {}
    options = re.findall(_CHOICE, re.sub(r",? or |或|之一", "|", found["all"]))
    # "City or town" describes a value. It takes a bar, a cue, quotes or a longer list to make a closed set.
    is_closed = found["cue"] or "|" in found["all"] or options[0][0] in "\"'`“" or len(options) > 2
    if not is_closed or any(_NOT_A_CHOICE.fullmatch(option.lower()) for option in options):
        return {}
    values = [option.strip("\"'`“”") for option in options]
    return {"enum": [*values, *(int(value) for value in values if re.fullmatch("[0-9]+", value)), None]}
