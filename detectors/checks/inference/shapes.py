"""Reading JSON: whether it is asked for, its keys, and a schema or example that the prompt shows."""

import re
from collections.abc import Iterator
from typing import Any, Literal

from detectors.checks.catalog.json import Json, JsonKeys, JsonSchema, parse
from detectors.checks.inference import phrases
from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.material import closing_brace
from detectors.checks.inference.phrases import QUOTE, REPLY, any_of, finder
from detectors.checks.rule import Rule
from detectors.conversation import JsonObject

_ASKS = re.compile(
    rf"(?:{REPLY}|(?<![a-z])(?:respond|return|emit|produce|give|provide|format|convert|extract|use|wrap|print|generate|only|strict|valid|must be|send|turn|switch)"
    r"[a-z]{0,3}(?![a-z])|^|返回|用|以|按|转换?[成为]|生成|格式|给出|只|仅)"
)
_BETWEEN = re.compile(
    r"(?:^|(?<![a-z])(?:in|as|into|to|with|be|is|using|use|only|return|returns|output|outputs|emit|produce|give me|give|provide|print|generate|contains?|but|always|just|send)"
    r"|[:,]|返回|输出|用|以|按照?|[成为是]|生成|给出|包含|只|仅|格式) ?"
    r"(?:(?:an?|one|only|single|valid|strict|strictly|raw|pure|plain|bare|minified|compact|flat|well-formed|parseable|exactly|the following|this exact|fenced|markdown),? "
    r"|一个|合法的?|严格的?|标准的?|纯|有效的?|如下|以下|下面的| ){0,5}$"
)
_OF_THE_INPUT = finder(
    "receive[sd]?, given, input, sends?, provided, api, endpoint, server, comes?, arrives?, stored?, logs?, parse, read, validate, fix, debug",
    "收到 输入 接口 解析 读取",
)
_NOT_THE_FORMAT = re.compile(r" ?(?:files?|parser|parsing|library|syntax|errors?|web|lines|payloads?|examples?|snippets?|or\b|和|或|文件|解析)|l")
FENCE_ALLOWED = re.compile(r"```|code ?block|json block|fence|ticks|代码块|数据块|json 块")
_NO_FENCE = re.compile(rf"{phrases.NEGATOR}[^.。\n]{{0,40}}(?:```|code ?block|fenc|ticks|markdown|代码块)")
_PROSE_TOO = finder(
    "then (?:output|give|return|provide), followed by, (?:end|finish|conclude) [a-z ]{0,20}with, last line, at the end, after (?:your|the), and explain, tags?",
    "然后 最后 之后 再",
)
_KEYS = re.compile(
    any_of("keys?, fields?, properties, attributes, containing, with", "字段名?为?是? 键名?为? 包含 包括")
    + r"(?: ?" + any_of("are, named, called, exactly, only, the, these, following, keys?, fields?, of, must be, required, in order", "以下 如下 有 字段") + r")*+[ :(]{0,3}"
)
_IDENTIFIER = re.compile(r"[^\W\d][\w-]{0,40}")
_EXACT_KEYS = finder("exactly (?:these|the|[a-z]+ (?:keys|fields)), (?:no|not add) (?:other|extra|additional) (?:keys|fields), only (?:these|the) (?:keys|fields)")
_OPTIONAL = finder("optional(?:ly)?, omit, leave (?:it )?out, only (?:include|if|when)", "可选 省略 选填")
_SHOWS_SHAPE = finder(
    "json, schema, format, shape, structure, like, example, template, output, return, respond, reply, form",
    "格式 结构 示例 输出 返回 如下 例如",
)
_SHOWS_INPUT = re.compile(r"(?:input|user|receive|given|输入|data|record|error|fail|otherwise|if |如果)[^\n.。]{0,30}\W{0,12}(?:json)?\W{0,4}$")
_OBJECT = re.compile(r"""\{(?=\s{0,40}(?:["']|\w{1,40}\??:))""")
_LOOSE_TOKEN = re.compile(r"""[{}]|//[^\n]*|(?<![\w"'])["']?([^\W\d][\w -]{0,40}+)["']?(\??)\s{0,3}:|"(?:[^"\\\n]|\\.){0,300}+\"""")
_TYPES = {bool: "boolean", int: "number", float: "number", list: "array", dict: "object"}
_DEEPEST = 6


def asks_for(clause: Clause, name: str) -> re.Match[str] | None:
    """The place where the clause asks for the reply in this format, if it does."""
    for found in re.finditer(rf"(?<![a-z.]){name}", clause.plain):
        before = clause.plain[: found.start()]
        if clause.negated(found.start(), found.end()) or _NOT_THE_FORMAT.match(clause.plain, found.end()):
            continue
        about_something_else = _OF_THE_INPUT.search(before[-30:]) or phrases.TOPIC.search(before[-24:])
        terse = before or len(clause.plain.split()) < 9
        if terse and _ASKS.search(before) and _BETWEEN.search(before) and not about_something_else:
            return found
    return None


def allows_fence(clause: Clause) -> bool:
    """A program reads what a system prompt asks for, so there the default is bare; a person's request is looser."""
    nearby = _nearby(clause)
    if _NO_FENCE.search(nearby):
        return False
    spoken_of = FENCE_ALLOWED.search(re.sub(r"```\w*\n[^`]*```", "", nearby))
    return bool(spoken_of or "```" in nearby and not phrases.ONLY.search(nearby) or not (clause.system or phrases.ONLY.search(clause.sentence)))


def _nearby(clause: Clause) -> str:
    return clause.turn_text[max(clause.source.start - 1500, 0) : clause.source.end + 2500].lower()


def read_json(clause: Clause) -> Iterator[Rule]:
    found = asks_for(clause, "json") if "json" in clause.plain else None
    shown = _shown_object(clause) if found or _introduces_shape(clause) else None
    if not found and not (shown and parse(shown[0]) != {} and re.search(r"respond|reply|output|return|answer|输出|返回|回复", clause.plain)):
        return
    top: Literal["object", "array", "any"] = "any"
    if kind := found and re.match(r" ?(?:(object|对象)|array|list|数组|列表)", clause.plain[found.end() :]):
        top = "object" if kind[1] else "array"
    if _PROSE_TOO.search(clause.sentence) and not phrases.ONLY.search(clause.sentence):
        yield Json(top, "any")
    else:
        yield Json(top, "fence" if allows_fence(clause) else "none")
    if shown:
        yield from _shape(*shown, optional=bool(_OPTIONAL.search(_nearby(clause))), top=top)


def _introduces_shape(clause: Clause) -> bool:
    rest = clause.following.lstrip()[:1]
    shows = "\x02" in clause.plain or (clause.plain.endswith(":") and rest in ("{", "[", "`"))
    return shows and bool(_SHOWS_SHAPE.search(clause.plain)) and not _OF_THE_INPUT.search(clause.plain) and not clause.negated(len(clause.plain))


def _shown_object(clause: Clause) -> tuple[str, bool] | None:
    """The first object that the prompt shows as output from here on, and whether it stands in an array."""
    text = clause.source.words + clause.following
    position = 0
    while opening := _OBJECT.search(text, position):
        position = closing_brace(text, opening.start())
        before = text[max(opening.start() - 160, 0) : opening.start()].lower()
        converted = re.search(r"\b(?:this|following|below)\b[^:]*\b(?:to|into|as)\b|convert|fix|转换", before) and not clause.system
        if _SHOWS_SHAPE.search(before) and not _SHOWS_INPUT.search(before) and not converted:
            return text[opening.start() : position], before.rstrip().endswith("[")
    return None


def _shape(shown: str, in_array: bool, optional: bool, top: str) -> Iterator[Rule]:
    value = parse(shown)
    if isinstance(value, dict) and ("$schema" in value or (value.get("type") in ("object", "array") and value.keys() & {"properties", "items"})):
        yield JsonSchema(value)
    elif optional:
        return
    elif isinstance(value, dict) and not _has_placeholder_keys(value):
        schema = _schema_like(value)
        yield JsonSchema({"type": "array", "items": schema} if in_array or top == "array" else schema)
    elif not isinstance(value, dict) and (keys := _loose_keys(shown)):
        yield JsonKeys(keys)


def _has_placeholder_keys(example: JsonObject) -> bool:
    return not all(_IDENTIFIER.fullmatch(key) and not re.search(r"\d$", key) for key in example)


def _schema_like(example: Any, depth: int = 0) -> JsonObject:
    """An example binds keys and containers. A string in it may describe any type, and null is always allowed."""
    if isinstance(example, str) and re.fullmatch(r"[\w-]+(?: ?\| ?[\w-]+)+", example) and not re.search("string|null|number", example):
        return {"enum": [*(option.strip() for option in example.split("|")), None]}
    if type(example) not in _TYPES or depth > _DEEPEST:
        return {}
    schema: JsonObject = {"type": [_TYPES[type(example)], "null"] if depth else "object"}
    if isinstance(example, dict) and not _has_placeholder_keys(example):
        schema["required"] = list(example)
        schema["properties"] = {key: _schema_like(value, depth + 1) for key, value in example.items()}
    elif isinstance(example, list) and len(example) == 1:
        schema["items"] = _schema_like(example[0], depth + 1)
    return schema


def _loose_keys(shown: str) -> tuple[str, ...]:
    """The outer keys of something only like JSON: `{"score": <1-5>, note?: string}`."""
    keys, depth = [], 0
    for token in _LOOSE_TOKEN.finditer(shown):
        depth += (token[0] == "{") - (token[0] == "}")
        opens_entry = shown[: token.start()].rstrip(" ")[-1:] in "{,;\n"
        if token[1] and depth == 1 and opens_entry and not token[2]:
            keys.append(token[1])
    return tuple(dict.fromkeys(keys))


def read_keys(clause: Clause) -> Iterator[Rule]:
    """Keys named in prose. They are kept only if the prompt turns out to ask for JSON or YAML."""
    if _OPTIONAL.search(clause.sentence) or _OF_THE_INPUT.search(clause.plain[:30]):
        return
    for lead in _KEYS.finditer(clause.plain):
        named = re.search("key|field|propert|attribute|字段|键", clause.plain)
        of_json = re.search("json|yaml|object|对象", clause.sentence[: clause.sentence.find(clause.plain) + lead.start()])
        if clause.negated(lead.start()) or not (named or of_json) or re.match("word|词", clause.plain[lead.end() :]):
            continue
        keys = clause.list_at(lead.end(), longest=3 if not clause.plain.isascii() else 1)
        keys = tuple(key.removesuffix("字段").strip() for key in keys)
        below = clause.following.partition("\n\n")[0].lower().split("\n")
        keys = tuple(key for key in keys if not any(key.lower() in row and _OPTIONAL.search(row) for row in below))
        certain = len(keys) > 1 or re.match(QUOTE, clause.plain[lead.end() :])
        if keys and certain and all(_IDENTIFIER.fullmatch(key) for key in keys):
            yield JsonKeys(keys, only=bool(_EXACT_KEYS.search(clause.sentence)))
            return
