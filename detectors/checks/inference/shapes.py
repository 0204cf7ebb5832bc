"""Reading JSON: whether it is asked for, and the object that a prompt shows."""

import re
from collections.abc import Iterator
from typing import Literal

from detectors.checks.catalog.counts import COUNTS
from detectors.checks.catalog.json import Json, JsonSchema
from detectors.checks.inference import cues, phrases
from detectors.checks.inference.clauses import Clause, Mood
from detectors.checks.inference.examples import Example
from detectors.checks.inference.material import PASTED, closing_brace
from detectors.checks.inference.phrases import QUOTE, any_of, finder
from detectors.checks.rule import Rule

_LEADS_TO_FORMAT = re.compile(
    any_of(
        """in, as, into, to, with, be, is, using, use, only, returns?, outputs?, emit, produce, it, them,
        give(?: me| back)?, provide, print, generate, contains?, but, always, just, send(?: back)?,
        expects?, reads?, needs?, wants?, requires?, parses?, accepts?, (?:put|wrap|enclose) the, write,
        reply, respond""",
        "^ [:,=>] 返回 输出 转 用 以 按照? [成为是] 生成 给[出我]? 包含 只 仅 格式 要 接受 解析",
    )
    + " ?(?:"
    + any_of(
        """an?, one, only, single, valid, strict(?:ly)?, raw, pure, plain, bare, minified, compact, flat,
        clean, well-formed, parse?able, exactly, the following, this(?: exact)?, fenced, markdown,
        proper, structured""",
        "一[个段份] [^,]{2,8}的 合法的? 严格的? 标准的? 纯 有效的? 如下 以下 下面的",
    )
    + "?,? ?){0,4}$"
)
_READS = re.compile(r"\b(?:accepts|expects|reads|parses|wants|needs|takes) (?:only |an? |one |valid )*$")
_NOT_THE_FORMAT = re.compile(
    r" ?(?:files?|pars(?:er|ing)|library|syntax|errors?|web|examples?|snippets?|or\b|和|或|文件|解析)|l"
)
# A negation before these words is about something else: "no text outside the JSON".
_EXCEPTS = finder("but, except, other than, besides, outside, before, after, around, beyond, wrap", "除")
_TERSE = re.compile(
    r"\W*$|[,:(]| ?(?:only|please|format|out|with|object|array|list|and|from|like|keys|\(|[^\x00-\x7f])"
)
_PER_LINE = finder("per line, json ?lines, jsonl, ndjson, each line", "每行")
FENCE = re.compile(r"```|code ?block|json block|fenc|ticks|代码块|数据块|json 块")
_IN_A_FENCE = re.compile(rf"(?:\b(?:in|inside|within) an? |放在)[^,]{{0,24}}(?:{FENCE.pattern})")
_ONLY_AS_SHOWN = re.compile(r"(?:only|just) th(?:at|is):\s{1,4}```")  # "That" may take in the fence.
_NO_FENCE = re.compile(
    rf"{phrases.NEGATOR}(?:(?!outside|before)[^.。\n]){{0,50}}(?:{FENCE.pattern}|markdown)"
)
_PROSE_TOO = finder(
    """then (?:output|give|return|provide), followed by, (?:end|finish|conclude) [a-z ]{0,20}with,
    last line, final line, at the end, after (?:your|the), and explain, append,
    (?:inside|between) [a-z<>/ ]{1,30} tags?""",
    "然后 最后 之后 再 另起",
)
EXACT_KEYS = finder(
    """(?:exactly|precisely) (?:these|this|the|[a-z]+ (?:keys|fields)),
    (?:this|the) exact (?:shape|schema|structure),
    (?:no|not add|n't add|never add|not include|without) (?:any )?(?:other|extra
    |additional|new|more)[ ](?:keys|fields|properties),
    (?:n't|not|never) (?:add|invent) (?:keys|fields),
    only (?:these|the|those|two|three|four) (?:[a-z]+ )?(?:keys|fields), no others, no extras,
    (?:extra|additional|other|unknown)[ _](?:keys|fields
    |properties)[ :=a-z]{1,8}(?:forbidden|not allowed|false|rejected), add none, (?:keys|fields) only""",
    "不[要得能]?(?:增加|添加|有|加|包含|输出)?(?:任何)?(?:多余|额外|其[他它]"
    "|新)的?字段 [只仅](?:能?包含|有)[^。]{0,40}字段",
)
_OBJECT = re.compile(
    r"""\{(?=\s{0,40}(?:["']|\w{1,40}\??:))|^class \w+(?:\(\w+\))?:(?:\n[ \t]+[^\n]+)+""", re.M
)
# What a system prompt shows for the model to know, and not to copy.
_REFERENCE = finder(
    """records?, details, info(?:rmation)?, hours, prices?, menu, facts, context, data, polic(?:y|ies),
    contacts?, glossary, definitions, plans, schedule, rules, guidelines, config(?:uration)?, state,
    status, inventory, stock, available, known, here, our, today, customer, user, session, order,
    history, metadata, tools?""",
    "资料 信息 数据 时间 价格 规则 背景 档案 用户",
)
_AN_ARRAY = re.compile(
    rf"(?:list|array|like|format|as|数组|列表|如):? ?\[ ?{QUOTE}(?:, ?(?:{QUOTE}|\.\.\.))+ ?\]"
)
_DECLARATION = re.compile(r"^(?:interface |type |class |\{)", re.M)
_POINTS_BACK = finder(
    "above, (?:that|this) (?:type|shape|interface|schema|model|structure)", "上面 上述 以上"
)
_IN_ONE_CASE = re.compile(r"(?:error|fail|otherwise|\bif |如果|否则)[^\n.。]{0,40}\W{0,12}(?:json)?\W{0,4}$")
_CONVERTED = re.compile(r"\b(?:this|following|below)\b[^:]*\b(?:to|into|as)\b|convert|fix|转换")


def asks_for(clause: Clause, name: str) -> re.Match[str] | None:
    """The place where the clause asks for the reply in this format, if it does."""
    for found in re.finditer(rf"(?<![a-z.]){name}", clause.plain):
        before, after = clause.plain[: found.start()], clause.plain[found.end() :]
        is_read = clause.system and (_READS.search(before[-40:]) or after.startswith((".loads", ".parse")))
        if (
            is_read
            and cues.is_output(before) is not False
            and not clause.negated(found.start(), len(clause.plain))
        ):
            return found
        if (_NOT_THE_FORMAT.match(after) and "that format" not in clause.sentence) or phrases.TOPIC.search(
            before[-24:]
        ):
            continue
        if clause.negated(*found.span()):
            if _EXCEPTS.search(cues.since_negator(before) or "") or re.match("[^,]{0,3}[之以]外", after):
                return found
        elif _is_wanted(clause, before, after):
            return found
    return None


def _is_wanted(clause: Clause, before: str, after: str) -> bool:
    """In a system prompt, any mention beside the reply will do. A user must ask outright."""
    side = cues.is_output(before)
    converts = re.search(
        r"\b(?:return|convert|turn|format|output|extract)\b.* (?:as|to|into) (?:\w+ ){0,2}$", before
    )
    if side is False and not converts:
        return False
    if clause.system and (side or cues.is_output(after[:30]) or "that format" in clause.sentence):
        return True
    if clause.mood is Mood.REMARK and re.search(r"[a-z]s (?:\w+ ){0,4}$|\b(?:is|are) ", before):
        return bool(re.search("must|should|always|every|each", clause.plain))
    is_terse = before or _TERSE.match(after)
    return bool(is_terse and _LEADS_TO_FORMAT.search(before[-80:]))


def allows_fence(clause: Clause) -> bool:
    """A program reads what a system prompt asks for, so there the default is bare. People are looser."""
    if _NO_FENCE.search(clause.nearby):
        return False
    spoken_of = FENCE.search(re.sub(r"```\w*\n[^`]*+```", "", clause.nearby))
    shown = "```" in clause.nearby and not phrases.ONLY.search(_ONLY_AS_SHOWN.sub("", clause.nearby))
    return bool(spoken_of or shown or not (clause.system or phrases.ONLY.search(clause.sentence)))


def read_json(clause: Clause) -> Iterator[Rule]:
    found = asks_for(clause, "json") if "json" in clause.plain else None
    shown = _shown_object(clause) if found or _introduces_object(clause) else None
    if not (found or shown):
        if clause.system and _AN_ARRAY.search(clause.plain) and _shows_an_answer(clause):
            yield Json("array", "any")
        return
    top: Literal["object", "array", "any"] = "any"
    if found and re.search(r"json ?(?:array|list|数组|列表)|(?:array|list) of json", clause.plain):
        top = "array"
    elif found and re.search(r"json ?(?:object(?!s| per| for each)|对象)", clause.plain):
        top = "object"
    if _PER_LINE.search(clause.sentence):
        yield Json(wrapping="lines")
        return
    if _PROSE_TOO.search(cues.affirmed(clause.sentence)) and not phrases.ONLY.search(clause.sentence):
        yield Json(top, "any")
    else:
        yield Json(top, "fence" if allows_fence(clause) else "none")
    if (
        _IN_A_FENCE.search(clause.unquote(clause.plain))
        and allows_fence(clause)
        and " or " not in clause.plain
    ):
        yield COUNTS["code_blocks"](min=1)
    if shown and not re.search(r"\}\W{0,3}(?:or\b|或)", clause.nearby):
        yield from _shape(clause, shown[0], in_array=shown[1] or top == "array")


def _shows_an_answer(clause: Clause) -> bool:
    return not re.search("word|one of|from", clause.plain) and cues.shows_output(clause) is not False


def _shape(clause: Clause, shown: str, in_array: bool) -> Iterator[Rule]:
    schema = Example(shown, cues.from_here(clause).replace(shown, "")).schema()
    if "required" in schema and EXACT_KEYS.search(clause.nearby):
        schema.setdefault("additionalProperties", False)
    if schema.get("properties"):
        yield JsonSchema({"type": "array", "items": schema} if in_array else schema)
    elif "items" in schema:
        yield JsonSchema(schema)


def _introduces_object(clause: Clause) -> bool:
    """A system prompt seldom shows an object for another reason than to have it copied."""
    shows = PASTED in clause.plain or _OBJECT.search(clause.text) or _OBJECT.search(clause.following[:80])
    if not shows or re.search("yaml|xml|csv|tool|function", clause.plain):
        return False
    is_output = cues.shows_output(clause)
    if is_output is None:
        return (":" in clause.plain or PASTED in clause.plain) and not _REFERENCE.search(clause.plain)
    return is_output


def _shown_object(clause: Clause) -> tuple[str, bool] | None:
    """The first object that the prompt shows as output from here on, and whether it stands in an array."""
    text, position = cues.from_here(clause), 0
    while opening := _OBJECT.search(text, position):
        before = text[max(opening.start() - 160, position) : opening.start()].lower()
        position = closing_brace(text, opening.start()) if opening[0] == "{" else opening.end()
        is_input = cues.is_output(before) is False and not re.search(r"(?:->|=>|→)\W*$", before)
        is_material = (
            not clause.system and _CONVERTED.search(before) and not re.search("format|shape|like", before)
        )
        if not (is_input or is_material or _IN_ONE_CASE.search(before)):
            return text[opening.start() : position], before.rstrip().endswith("[")
    above = clause.turn_text[max(clause.source.start - 1500, 0) : clause.source.start]
    declared = cues.last_match(_DECLARATION, above) if _POINTS_BACK.search(clause.plain) else None
    if declared and (opening := _OBJECT.search(above, declared.start())):
        return above[
            opening.start() : closing_brace(above, opening.start()) if opening[0] == "{" else opening.end()
        ], False
    return None
