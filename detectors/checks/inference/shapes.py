"""Reading JSON: whether it is asked for, the keys that prose names, and the object that a prompt shows."""

import re
from collections.abc import Iterator
from typing import Literal

from detectors.checks.catalog.json import Json, JsonKeys, JsonSchema
from detectors.checks.inference import phrases
from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.examples import IDENTIFIER, schema_of, type_named
from detectors.checks.inference.material import PASTED, closing_brace
from detectors.checks.inference.phrases import QUOTE, any_of, finder
from detectors.checks.rule import Rule

_LEADS_TO_FORMAT = re.compile(
    any_of(
        """in, as, into, to, with, be, is, using, use, only, returns?, outputs?, emit, produce,
        give(?: me| back)?, provide, print, generate, contains?, but, always, just, send(?: back)?,
        expects?, reads?, needs?, wants?, requires?, moved to, parses?, accepts?, write, reply, respond""",
        "^ [:,=>] 返回 输出 用 以 按照? [成为是] 生成 给出? 包含 只 仅 格式 要 接受 解析",
    )
    + " ?(?:"
    + any_of(
        """an?, one, only, single, valid, strict(?:ly)?, raw, pure, plain, bare, minified, compact,
        flat, clean, well-formed, parse?able, exactly, the following, this(?: exact)?, fenced,
        markdown""",
        "一个 合法的? 严格的? 标准的? 纯 有效的? 如下 以下 下面的",
    )
    + "?,? ?){0,4}$"
)
_NOT_THE_FORMAT = re.compile(
    r" ?(?:files?|pars(?:er|ing)|library|syntax|errors?|web|examples?|snippets?|or\b|is\b|和|或|文件|解析)|l"
)
_PER_LINE = finder("per line, json ?lines, jsonl, ndjson, each line", "每行")
FENCE_ALLOWED = re.compile(r"```|code ?block|json block|fence|ticks|代码块|数据块|json 块")
_NO_FENCE = re.compile(rf"{phrases.NEGATOR}[^.。\n]{{0,40}}(?:```|code ?block|fenc|ticks|markdown|代码块)")
_PROSE_TOO = finder(
    """then (?:output|give|return|provide), followed by, (?:end|finish|conclude) [a-z ]{0,20}with, last line,
    at the end, after (?:your|the), and explain, (?:inside|between) [a-z<>/ ]{1,30} tags?""",
    "然后 最后 之后 再 另起",
)
_KEYS = re.compile(
    any_of(
        "keys?, fields?, properties, attributes, containing, with, add an?",
        "字段名?为?是? 键名?为? 包含 包括 含 [须要]有",
    )
    + "(?: ?"
    + any_of(
        "are, named, called, exactly, only, the, these, following, keys?, "
        "fields?, of, must be, required, in order",
        "以下 如下 有 字段",
    )
    + r")*+[ :(]{0,3}"
)
_EXACT_KEYS = finder(
    """exactly (?:these|the|[a-z]+ (?:keys|fields)),
    (?:no|not add) (?:other|extra|additional) (?:keys|fields), only (?:these|the) (?:keys|fields),
    no others""",
    "不[要得能]?(?:增加|添加|有|加)?(?:多余|额外|其他)的?字段",
)
_OPTIONAL = finder("optional(?:ly)?, omit, leave (?:it )?out, only (?:include|if|when)", "可选 省略 选填")
_SHOWS_OTHER = re.compile(
    r"(?:input|user|receive|given|输入|data|record|error|fail|otherwise|\bif "
    r"|如果)[^\n.。]{0,30}\W{0,12}(?:json)?\W{0,4}$"
)
_OBJECT = re.compile(r"""\{(?=\s{0,40}(?:["']|\w{1,40}\??:))|^class \w+\(\w+\):(?:\n[ \t]+[^\n]+)+""", re.M)


def asks_for(clause: Clause, name: str) -> re.Match[str] | None:
    """The place where the clause asks for the reply in this format, if it does."""
    for found in re.finditer(rf"(?<![a-z.]){name}", clause.plain):
        before = clause.plain[: found.start()]
        if clause.negated(found.start(), found.end()) or _NOT_THE_FORMAT.match(clause.plain, found.end()):
            continue
        about_something_else = phrases.INPUT.search(before[-40:]) or phrases.TOPIC.search(before[-24:])
        is_terse = before or len(clause.plain.split()) < 9
        if is_terse and _LEADS_TO_FORMAT.search(before[-80:]) and not about_something_else:
            return found
    return None


def allows_fence(clause: Clause) -> bool:
    """A program reads what a system prompt asks for, so there the default is bare. People are looser."""
    if _NO_FENCE.search(clause.nearby):
        return False
    spoken_of = FENCE_ALLOWED.search(re.sub(r"```\w*\n[^`]*+```", "", clause.nearby))
    shown = "```" in clause.nearby and not phrases.ONLY.search(clause.nearby)
    return bool(spoken_of or shown or not (clause.system or phrases.ONLY.search(clause.sentence)))


def read_json(clause: Clause) -> Iterator[Rule]:
    found = asks_for(clause, "json") if "json" in clause.plain else None
    shown = _shown_object(clause) if found or _introduces_object(clause) else None
    if not (found or shown):
        return
    top: Literal["object", "array", "any"] = "any"
    if kind := found and re.match(r" ?(?:(object|对象)|array|list|数组|列表)", clause.plain[found.end() :]):
        top = "object" if kind[1] else "array"
    if _PER_LINE.search(clause.sentence):
        yield Json(wrapping="lines")
        return
    if _PROSE_TOO.search(clause.sentence) and not phrases.ONLY.search(clause.sentence):
        yield Json(top, "any")
    else:
        yield Json(top, "fence" if allows_fence(clause) else "none")
    if shown and not re.search(r"\}\W{0,3}(?:or\b|或)", clause.nearby):
        optional, closed = (bool(words.search(clause.nearby)) for words in (_OPTIONAL, _EXACT_KEYS))
        in_array = shown[1] or top == "array"
        yield from filter(None, [schema_of(shown[0], in_array=in_array, optional=optional, closed=closed)])


def _introduces_object(clause: Clause) -> bool:
    shows = PASTED in clause.plain or _OBJECT.search(clause.following[:60].lstrip()[:45])
    return bool(shows and clause.shows_output and not re.search("yaml|xml|csv|tool|function", clause.plain))


def _shown_object(clause: Clause) -> tuple[str, bool] | None:
    """The first object that the prompt shows as output from here on, and whether it stands in an array."""
    text = clause.source.words + clause.following
    position = 0
    while opening := _OBJECT.search(text, position):
        position = closing_brace(text, opening.start()) if opening[0] == "{" else opening.end()
        before = text[max(opening.start() - 160, 0) : opening.start()].lower()
        converted = re.search(r"\b(?:this|following|below)\b[^:]*\b(?:to|into|as)\b|convert|fix|转换", before)
        is_other = _SHOWS_OTHER.search(before) or (converted and not clause.system)
        if (phrases.SHOWS_FORM.search(before) or "json" in before) and not is_other:
            return text[opening.start() : position], before.rstrip().endswith("[")
    return None


def read_keys(clause: Clause) -> Iterator[Rule]:
    """Keys named in prose. They are kept only if the prompt turns out to ask for JSON or YAML."""
    leads = list(_KEYS.finditer(clause.plain))
    if not leads or _OPTIONAL.search(clause.sentence) or phrases.INPUT.search(clause.plain[:30]):
        return
    named = re.search("key|field|propert|attribute|boolean|字段|键|json|yaml|object|对象", clause.sentence)
    for lead in leads:
        if clause.negated(lead.start()) or not named or re.match("word|词", clause.plain[lead.end() :]):
            continue
        listed = clause.list_at(lead.end(), longest=3 if phrases.CHINESE.search(clause.plain) else 1)
        listed = listed or tuple(re.findall(r"^(\w+) (?:key|field)\b", clause.text[lead.end() :]))
        notes = {key: _note_on(key, clause) for key in (key.removesuffix("字段").strip() for key in listed)}
        keys = tuple(key for key, note in notes.items() if not _OPTIONAL.search(note))
        certain = (
            len(keys) > 1
            or re.match(r"\w+ (?:key|field)\b", clause.plain[lead.end() :])
            or re.match(QUOTE, clause.plain[lead.end() :])
        )
        if keys and certain and all(map(IDENTIFIER.fullmatch, keys)):
            yield JsonKeys(keys, only=len(keys) == len(notes) and bool(_EXACT_KEYS.search(clause.nearby)))
            if types := {key: schema for key in keys if (schema := type_named(notes[key].partition(",")[0]))}:
                yield JsonSchema({"properties": types, "items": {"properties": types}})
            return


def _note_on(key: str, clause: Clause) -> str:
    """What follows the key's name in brackets or after a colon, such as its type."""
    text = clause.source.words + clause.following.partition("\n\n")[0]
    note = re.search(
        rf"""(?<![A-Za-z_]){re.escape(key)}["`'*]{{0,3}} ?(?:[(（]([^()（）]*)|[:：]([^\n]*))""", text
    )
    return (note[1] or note[2] or "") if note else ""
