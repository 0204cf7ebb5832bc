"""Reading the form of the answer: a label, a number, code, a document format, tags or a template."""

import re
from collections.abc import Iterator

from detectors.checks.catalog.answers import Date, Label, Marker, Number, Sections
from detectors.checks.catalog.code import Code
from detectors.checks.catalog.documents import Csv, Separated, TableColumns, Tags, Xml, Yaml
from detectors.checks.inference import phrases
from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.phrases import QUOTE, any_of, finder
from detectors.checks.inference.shapes import FENCE_ALLOWED, allows_fence, asks_for
from detectors.checks.rule import Rule

_ANSWERING = any_of("answer, respond, reply, output, return, say, print, write, give", "回答 回复 输出 返回 答")
_LABEL_NOUN = any_of(
    "labels?, categor(?:y|ies), class(?:es)?, options?, intents?, values?, answers, outputs, responses, words?, phrases?, tags, queues?, teams?, codes?, tokens?, letters?, levels?, strings, departments?",
    "标签 类别 分类 选项 意图 类型",
)
_OPTIONS_FOLLOW = re.compile(
    rf"(?:one|any|more) of\b(?: (?:the|these|following|exact|\d+|two|three|four|five|six|seven))*+(?: [a-z]+(?=:))?(?: {_LABEL_NOUN})?(?: [a-z ]{{0,30}}(?=:))?[ :(\[{{]*+"
    rf"|{_LABEL_NOUN}(?: only| are| below| \([^()]{{0,40}}\))?(?:: ?| ?\(|[为有是]:?|包括:?)"
    r"|(?:classify|categori[sz]e|label|tag|mark|rate)[a-z ',]{0,50}? (?:as|into):? (?!one|exactly|a |an )(?:either )?"
    r"|(?:choose|pick|select) (?:from|between|among):? (?!the)|(?:分为|归为|归类为|判断为|分类为|标注为|之一|一个|一类|一项|选择):? ?|从(?=[^,]{3,60}中选)"
    rf"|{_ANSWERING}(?:[ :]{{1,2}}(?:with|only|just|either|exactly|strictly|a|single|simple|the word|one word))*+[ :]{{0,2}}"
    rf"(?={QUOTE}|(?:\[?[\w-]{{1,20}}\]?, ){{0,9}}\[?[\w-]{{1,20}}\]?,?(?: or |/|或|、))"
)
_WITH_MORE = finder(
    """think, step by step, explain, explanation, reason(?:s|ing)?, justif[a-z]+, then, followed by, why, contain, include, start, begin, end,
    final, rationale, first, last""",
    "理由 解释 原因 分析 思考 然后 包含 先 最后 说明",
)
_NEGATED_PHRASE = re.compile(rf"{phrases.NEGATOR}[^.。;\n]{{0,60}}")
_ONLY_THE_LABEL = re.compile(
    rf"(?:only|just|exactly|nothing but) (?:with )?(?:the |a |one |that )?(?:single |[a-z]+ )?(?:{_LABEL_NOUN}|name|one of)"
    rf"|(?:{_LABEL_NOUN}|name) (?:only|alone)|nothing else|(?:one|single)[- ]word|no (?:other text|explanations?)|(?:not|n't) explain"
    rf"|(?:output|return|reply with|respond with|answer with) the {_LABEL_NOUN}|[只仅][需能]?(?:输出|返回|回答|回复)|不要(?:任何)?解释|直接输出"
)
_SEVERAL = finder("all that apply, one or more, comma[- ]separated, multiple, up to (?:two|three|\\d)", "多个 多选")
_NOT_A_LABEL = finder("you, your, it, them, the, etc, questions?, please, i, we", "的问题 用户")

_NUMERIC = r"(?:(?:final|single|whole|numeric(?:al)?|decimal|plain|bare|resulting) ){0,2}(?:number|integer|digit|float|numeral|numeric (?:answer|value|score|result|rating))"
_ONLY_A_NUMBER = re.compile(
    rf"(?:only|just|nothing but) (?:with )?(?:the |an? |one )?{_NUMERIC}(?! of)(?![a-z])|{_NUMERIC} (?:only|alone|and nothing else)"
    rf"|{_ANSWERING} (?:with |must be |should be |is |as )?(?:an?|one) {_NUMERIC}(?![a-z])(?! of)"
    r"|[只仅][需能]?(?:输出|返回|回答|回复|给出)[^,。]{0,14}(?:数字|整数|数值|分数)"
)
_SCALE = re.compile(r"(?:from|between|scale of|scale|integer|number|score|rat[a-z]+|\(|从|在|出|打|分) ?(-?\d{1,4}) ?(?:-|–|to|and|到|至|~) ?(\d{1,4})(?!\d| ?(?:words|sent|字))")
_DATE_FORMAT = re.compile(r"(?:yyyy[-/.]mm[-/.]dd|dd[-/.]mm[-/.]yyyy|mm[-/.]dd[-/.]yyyy|yyyy年mm月dd日)(?![t ]?hh)")

_LANGUAGES = "python|sql|javascript|typescript|java|bash|shell|golang|rust|c\\+\\+|ruby|html|css|regex"
_CODE = rf"(?:(?:raw|valid|complete|corrected|updated|final|runnable|plain|executable|fixed|single|postgresql|sqlite|{_LANGUAGES}) ){{0,3}}(?:code|sql|query|command|script|function|regex|python|statement)"
_ONLY_CODE = re.compile(
    rf"(?:(?:{_ANSWERING}|generate|emit|provide) (?:with |me )?(?:only|just|nothing but|raw)|^only|^just|^raw|only {_ANSWERING}) (?:with )?(?:the |an? |one )?{_CODE}(?![a-z])(?! (?:of|name|that you|for the))"
    rf"|(?<![a-z]){_CODE}(?: itself)?,? (?:only|alone|and nothing else)(?![a-z])(?! (?:when|if|for|in))"
    r"|[只仅][需能]?(?:输出|返回|给出|给|回复)[^,。]{0,12}(?:代码|sql|命令|脚本)"
)
_OTHER_CODES = finder("(?:country|language|currency|iso|error|status|zip|airport|category|promo|letter|icd-10|product|discount|label) codes?, search query", "国家代码 语言代码")
_COLUMNS = re.compile(
    r"(?:columns?|headers?(?: row| line)?|表头|列名?)(?: ?(?:are|is|named|exactly|must be|should be|of|in this order|,|为|是|依次|包括|分别))*+[ :(]{0,3}"
)
_TAG = re.compile(r"<([a-z][\w-]{0,30})>", re.I)
_INTO_TAGS = finder("put, wrap(?:ped)?, enclosed?, place, write, give, output, return, answer, respond, think, provide, reply, use", "放在 包裹 输出 写在")
_TAGGED_INPUT = finder("provided, given, below, above, will be, is in, are in, appears?, based on, from, using the, read", "根据 提供")
_SEPARATED = re.compile(r"(comma|semicolon|pipe)[- ](?:separated|delimited)|separated by (?:an? )?(comma|semicolon|pipe)|(逗号|分号|顿号)(?:分隔|隔开)")
_SEPARATORS = {"comma": ",", "semicolon": ";", "pipe": "|", "逗号": ",", "分号": ";", "顿号": "、"}
_SECTIONS = re.compile(
    any_of("sections?, headings?, headers", "部分 小标题 板块 章节 模块")
    + r"(?:[ ,]{0,2}\(?(?:in (?:this|that|the following)(?: exact)? order|in order|exactly|titled|named|called|labell?ed|are|按顺序|依次|分别|为|是|组织|输出|组成)\)?)*+[ :]{0,2}"
)
_TEMPLATE = re.compile(rf"{any_of('format, template, structure, layout, form', '格式 模板 结构')}[^:]{{0,40}}:")
_TEMPLATE_LINE = re.compile(r"(?:\d[.)] |- )?((?:#{1,4} [^<\[{(\n]{2,40}$)|【[^【】]{1,12}】|\*{0,2}[^\W\d][\w /&'-]{0,30}\*{0,2}[:：])")
_NUMBERED_SECTIONS = re.compile(r"(section|day|part|paragraph|chapter|step) x\b", re.I)


def _is_alone(clause: Clause) -> bool:
    """Whether nothing but the answer is wanted."""
    nearby = clause.turn_text[max(clause.source.start - 600, 0) : clause.source.end + 1500].lower()
    if _WITH_MORE.search(_NEGATED_PHRASE.sub("", clause.sentence)):
        return False
    if _ONLY_THE_LABEL.search(nearby) or phrases.ONLY.search(clause.sentence):
        return True
    return bool(re.search(_ANSWERING, clause.plain)) and not _WITH_MORE.search(_NEGATED_PHRASE.sub("", nearby))


def read_labels(clause: Clause) -> Iterator[Rule]:
    for lead in _OPTIONS_FOLLOW.finditer(clause.plain):
        options = clause.list_at(lead.end(), longest=4 if ":" in lead[0] else 2)
        if clause.plain[lead.end() : lead.end() + 1] != "[" and lead[0].endswith("[") and "]" in "".join(options):
            options = ()
        if len(options) < 2 or clause.negated(lead.start()) or phrases.TOPIC.search(clause.plain[: lead.start()][-10:]):
            continue
        quoted = bool(clause.quoted_list(lead.end())) or not clause.plain[lead.end() :]
        if (not quoted and any(_NOT_A_LABEL.search(option.lower()) for option in options)) or re.search(r"\buse\b|avoid|json|使用", clause.plain[: lead.end()]):
            continue
        if _is_alone(clause):
            yield Label(options, several=bool(_SEVERAL.search(clause.turn_text[:4000].lower())))
        elif re.search(rf"{_ANSWERING}|classify|categori|end |分为|归类", clause.plain) and (quoted or "answer" in clause.plain or clause.system):
            yield Marker(options)
        return


def read_number(clause: Clause) -> Iterator[Rule]:
    found = _ONLY_A_NUMBER.search(clause.plain)
    if found and not clause.negated(found.start()) and not _WITH_MORE.search(_NEGATED_PHRASE.sub("", clause.sentence).replace("final", "")):
        scales = set(_SCALE.findall(clause.turn_text[:4000].lower()))
        low, high = map(float, scales.pop()) if len(scales) == 1 and re.search("scor|rat|scale|分|between|from", clause.turn_text[:4000].lower()) else (None, None)
        yield Number(low, high, integer=bool(re.search("integer|whole|digit|整数", found[0])))


def read_date(clause: Clause) -> Iterator[Rule]:
    written = clause.unquote(clause.plain).lower()
    if (found := _DATE_FORMAT.search(written)) and not clause.negated(min(found.start(), len(clause.plain))):
        only = re.search(r"(?:only|just) (?:with )?the date|date only|date and nothing|[只仅](?:输出|返回)日期", clause.turn_text[:4000].lower())
        yield Date(found[0].upper(), only=bool(only))


def read_code(clause: Clause) -> Iterator[Rule]:
    found = _ONLY_CODE.search(clause.plain)
    if not found or clause.negated(found.start()) or _OTHER_CODES.search(clause.plain) or "json" in clause.plain:
        return
    text = clause.turn_text[max(clause.source.start - 600, 0) : clause.source.end + 600].lower()
    if "block" in clause.plain[found.end() : found.end() + 7] or "块" in clause.plain[found.end() : found.end() + 1]:
        yield Code(fence=True)
        return
    named = set(re.findall(rf"(?<![a-z])(?:{_LANGUAGES})(?![a-z])", found[0]) or re.findall(rf"(?<![a-z])(?:{_LANGUAGES})(?![a-z])", text))
    wants_fence = FENCE_ALLOWED.search(clause.sentence) and allows_fence(clause)
    is_source = re.search("code|script|function|python|sql|代码|脚本", found[0])
    yield Code(named.pop() if len(named) == 1 and is_source else None, fence=bool(wants_fence))


def read_documents(clause: Clause) -> Iterator[Rule]:
    plain = clause.plain
    if "yaml" in plain and asks_for(clause, "yaml"):
        yield Yaml(fence=allows_fence(clause))
    if "xml" in plain and "tag" not in plain and asks_for(clause, "xml"):
        yield Xml(fence=allows_fence(clause))
    for name, delimiter in (("csv", ","), ("tsv", "\t")):
        if name in plain and asks_for(clause, name):
            delimiter = ";" if re.search("semicolon|分号", clause.turn_text[:4000]) else delimiter
            yield Csv(delimiter=delimiter, fence=allows_fence(clause))
    if (lead := _COLUMNS.search(plain)) and not clause.negated(lead.start()):
        columns = clause.list_at(lead.end())
        columns = tuple(filter(None, map(str.strip, re.split("[,|]", columns[0])))) if len(columns) == 1 else columns
        if len(columns) > 1:
            yield TableColumns(columns)
    if (separated := _SEPARATED.search(plain)) and not clause.negated(separated.start()):
        if not re.search(r"\b(?:each|per|rows?|lines|csv|input|given|receive)\b|每|输入|:.*:", clause.sentence):
            yield Separated(_SEPARATORS[next(filter(None, separated.groups()))])


def read_tags(clause: Clause) -> Iterator[Rule]:
    written = clause.unquote(clause.text)
    tags = tuple(dict.fromkeys(_TAG.findall(written))) if "<" in written else ()
    is_markup = tags and (re.search(r"\btags?\b|标签|inside|between", clause.sentence) or "</" in written)
    if is_markup and not _TAGGED_INPUT.search(clause.plain) and _INTO_TAGS.search(clause.sentence) and not clause.negated(len(clause.plain.partition("<")[0])):
        holds_data = [tag for tag in tags if f"<{tag}>\n" in clause.turn_text or tag in ("br", "p", "b", "li")]
        if wanted := tuple(tag for tag in tags if tag not in holds_data):
            yield Tags(wanted)


def read_sections(clause: Clause) -> Iterator[Rule]:
    plain = clause.plain
    if clause.negated(len(plain.partition(":")[0])):
        return
    if numbered := _NUMBERED_SECTIONS.search(clause.unquote(clause.text)):
        count = re.search(r"(\d{1,2}) (?:sections|parts)", clause.turn_text[:4000])
        yield Sections(tuple(f"{numbered[1]} {n + 1}" for n in range(max(int(count[1]), 1) if count else 1)))
    elif (lead := _SECTIONS.search(plain)) and (":" in lead[0] or clause.quoted_list(lead.end(), within=0)):
        names = clause.list_at(lead.end(), longest=4)
        is_literal = all(not name[0].islower() for name in names) or clause.quoted_list(lead.end())
        if len(names) > 1 and is_literal:
            yield Sections(names, ordered=bool(re.search("order|顺序|依次", clause.sentence)) or not plain[lead.end() :])
    elif (lead := _TEMPLATE.search(plain)) and (names := _template_names(clause, lead.end())):
        yield Sections(names)
    elif re.search(rf"(?:line|format|form|格式)[^.]{{0,30}}{QUOTE}|(?:end|finish|conclude|start|begin)[^.]{{0,40}} with {QUOTE}", plain):
        # A one-line template, such as "Answer: <number>".
        slots = (re.match(r"([^<\[{]{2,30}[:：#]) ?(?:[<\[{]|[XN]\b)", text) for text in clause.quotations)
        if names := tuple(slot[1] for slot in slots if slot):
            yield Sections(names, ordered=False)


def _template_names(clause: Clause, colon: int) -> tuple[str, ...]:
    """The fixed words that start the lines of a template shown below the clause."""
    if clause.plain[colon:].strip(" \x02"):
        return ()
    names = []
    rows = clause.following.strip().removeprefix("```").strip().split("\n")
    for previous, row in zip(["", *rows], rows, strict=False):
        line = _TEMPLATE_LINE.match(row.strip())
        is_slot = row.strip()[:1] in ("", "<", "[", "{", "-", "(", "（", ".") or previous.startswith("#")
        if line and (re.search(r"[<\[{…]|\.\.\.|xx|XX", row) or not row.strip()[line.end() :] or not row.startswith("-")):
            if names and not previous.strip() and not (re.search(r"[<\[{]", row) or row.startswith(("#", "**", "【")) and row[0] == rows[0][0]):
                break
            names.append(line[1])
        elif not is_slot or not names:
            break
    return tuple(dict.fromkeys(names)) if len(names) > 1 or re.search(r"[<\[{]", rows[0]) else ()
