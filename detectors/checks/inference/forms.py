"""Reading the form of the answer: a label, a number, code, a document format, tags or a template."""

import re
from collections.abc import Iterator

from detectors.checks.catalog.answers import Date, Label, Marker, Number, Pattern
from detectors.checks.catalog.code import Code
from detectors.checks.catalog.counts import COUNTS
from detectors.checks.catalog.documents import Csv, Separated, TableColumns, Xml, Yaml
from detectors.checks.catalog.tools import ToolChoice
from detectors.checks.inference import phrases
from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.phrases import QUOTE, any_of, finder
from detectors.checks.inference.quantities import NUMBER, value_of
from detectors.checks.inference.shapes import FENCE_ALLOWED, allows_fence, asks_for
from detectors.checks.rule import Rule

_ANSWERING = any_of("answer, respond, reply, output, return, say, print, write, give, send, verdict [a-z ]{1,16} as", "回答 回复 输出 返回 答")
_LABEL_NOUN = any_of(
    "labels?, categor(?:y|ies), class(?:es)?, options?, intents?, values?, answers, outputs, responses, words?, phrases?, tags, queues?, teams?, codes?, tokens?, letters?, levels?, strings, departments?",
    "标签 类别 分类 选项(?:字母)? 意图 类型",
)
_OPTIONS_FOLLOW = re.compile(
    rf"(?:one|any|more) of\b(?: (?:the|these|following|exact|\d+|two|three|four|five|six|seven))*+(?: [a-z]+(?=:))?(?: {_LABEL_NOUN})?(?: [a-z ]{{0,30}}(?=:))?[ :({{]*+"
    rf"|{_LABEL_NOUN}(?: only| are| below| \([^()]{{0,40}}\))?(?:: ?| ?\(|[为有是]:?|包括:?)"
    r"|(?:classify|categori[sz]e|label|tag|mark|rate)[a-z ',]{0,50}? (?:as|into):? (?!one|exactly|a |an )(?:either )?"
    r"|(?:choose|pick|select) (?:from|between|among):? (?!the)|(?:分为|归为|归类为|判断为|分类为|标注为|之一|一个|一类|一项|选择):? ?|从(?=[^,]{3,60}中选)"
    rf"|{_ANSWERING}(?:[ :]{{1,2}}(?:with|only|just|either|back|exactly|strictly|a|single|simple|the word|one word))*+[ :]{{0,2}}"
    rf"(?={QUOTE}|(?:[\[\]\w-]{{1,24}}, ){{0,9}}[\[\]\w-]{{1,24}},?(?: or | ?[/|]|或|、))"
)
_WITH_MORE = finder(
    """think, step by step, explain, explanation, reason(?:s|ing)?, justif[a-z]+, then, followed by, why, contain, include, start, begin, end,
    final, rationale, first, last, appear""",
    "理由 解释 原因 分析 思考 然后 包含 先 最后 说明",
)
_NEGATED_PHRASE = re.compile(rf"{phrases.NEGATOR}[^.。;\n]{{0,60}}")
_ONLY_THE_LABEL = re.compile(
    rf"(?:only|just|exactly|nothing but) (?:with )?(?:the |a |one |that )?(?:single |[a-z]+ )?(?:{_LABEL_NOUN}|name|one of)"
    rf"|(?:{_LABEL_NOUN}|name) (?:only|alone)|nothing else|(?:one|single)[- ]word|no (?:other text|explanations?)|(?:not|n't) explain"
    rf"|(?:output|return|reply with|respond with|answer with) the {_LABEL_NOUN}|[只仅][需能]?(?:输出|返回|回答|回复)|不要(?:任何)?解释|直接[输给回]|无需解[释析]"
)
_SEVERAL = finder("all that apply, one or more, comma[- ]separated, multiple, up to (?:two|three|\\d)", "多个 多选")
_NOT_A_LABEL = finder("you, your, it, them, the, etc, questions?, please, i, we", "的问题 用户")

_NUMERIC = r"(?:(?:final|single|whole|numeric(?:al)?|decimal|plain|bare|resulting) ){0,2}(?:number|integer|digit|float|numeral|numeric (?:answer|value|score|result|rating))"
_ONLY_A_NUMBER = re.compile(
    rf"(?:only|just|nothing but) (?:with )?(?:the |an? |one )?{_NUMERIC}(?! of)(?![a-z])|{_NUMERIC} (?:only|alone|and nothing else)"
    rf"|{_ANSWERING} (?:with |must be |should be |is |as )?(?:an?|one) {_NUMERIC}(?![a-z])(?! of)"
    rf"|(?:bare|single) (?:number|integer)|(?:digits|number)[a-z ]{{0,20}} and nothing (?:else|more)|^(?:numbers?|digits|integers?) only"
    r"|[只仅][需能]?(?:输出|返回|回答|回复|给出?|要|写)[^,。]{0,14}(?:数字|整数|数值|分数)"
)
_DECIMALS = re.compile(rf"(?<!up to )(?<!most )(?!zero|0)({NUMBER}) ?(?:decimal|位小数)")
_SCALE = re.compile(r"(?:from|between|scale of|scale|integer|number|score|rat[a-z]+|\(|从|在|出|打|分) ?(-?\d{1,4}) ?(?:-|–|to|and|到|至|~) ?(\d{1,4})(?!\d| ?(?:words|sent|字))")
_DATE_FORMAT = re.compile(r"(?:yyyy[-/.]mm[-/.]dd|dd[-/.]mm[-/.]yyyy|mm[-/.]dd[-/.]yyyy|yyyy年mm月dd日)(?![t ]?hh)")

_LANGUAGES = "python|sql|javascript|typescript|java|bash|shell|golang|rust|c\\+\\+|ruby|html|css|regex"
_CODE = rf"(?:(?:raw|valid|complete|corrected|updated|final|runnable|plain|executable|fixed|single|postgresql|sqlite|{_LANGUAGES}) ){{0,3}}(?:code|sql|query|command|script|function|regex|python|statement)"
_ONLY_CODE = re.compile(
    rf"(?:(?:{_ANSWERING}|generate|emit|provide) (?:with |me )?(?:only|just|nothing but|raw)|^only|^just|^raw|only {_ANSWERING}) (?:with )?(?:the |an? |one )?{_CODE}(?![a-z])(?! (?:of|name|that you|for the))"
    rf"|(?<![a-z]){_CODE}(?: itself)?,? (?:only|alone|and nothing else)(?![a-z])(?! (?:when|if|for|in))"
    r"|[只仅][需能]?(?:输出|返回|给出|给|回复)[^,。]{0,12}(?:代码|sql|命令|脚本)"
)
_ONLY_A_BLOCK = re.compile(r"(?:fenced|code)(?: [a-z]+)? block|代码块")
_NOTHING_OUTSIDE = finder("(?:text|nothing|prose|anything) (?:outside|else|before|around), only (?:a|one|the) [a-z ]{0,24}block", "块[之以]?外")
_ANY_TOOL = re.compile(r"(?:call|use|using|invoke) (?:any )?(?:more )?(?:tools|functions)(?=\W*$| for this)|调用(?:任何)?工具(?=了?。?$)")
_OTHER_CODES = finder("(?:country|language|currency|iso|error|status|zip|airport|category|promo|letter|icd-10|product|discount|label) codes?, search query", "国家代码 语言代码")
_COLUMNS = re.compile(
    r"(?:columns?|headers?(?: row| line)?|表头|列名?)(?: ?(?:are|is|named|exactly|must be|should be|of|in this order|,|为|是|依次|包括|分别|固定|必须))*+[ :(]{0,3}"
)
_SEPARATED = re.compile(r"(comma|semicolon|pipe)[- ](?:separated|delimited)|separated by (?:an? )?(comma|semicolon|pipe)|(逗号|分号|顿号)(?:分隔|隔开)")
_SEPARATORS = {"comma": ",", "semicolon": ";", "pipe": "|", "逗号": ",", "分号": ";", "顿号": "、"}


def _is_alone(clause: Clause) -> bool:
    """Whether nothing but the answer is wanted."""
    nearby = clause.nearby
    if _WITH_MORE.search(_NEGATED_PHRASE.sub("", clause.sentence)):
        return False
    if _ONLY_THE_LABEL.search(nearby) or phrases.ONLY.search(clause.sentence):
        return True
    return bool(re.search(_ANSWERING, clause.plain)) and not _WITH_MORE.search(_NEGATED_PHRASE.sub("", nearby))


def read_labels(clause: Clause) -> Iterator[Rule]:
    for lead in _OPTIONS_FOLLOW.finditer(clause.plain):
        options = clause.list_at(lead.end(), longest=4 if ":" in lead[0] else 2)
        if len(options) < 2 or clause.negated(lead.start()) or phrases.TOPIC.search(clause.plain[: lead.start()][-10:]):
            continue
        quoted = bool(clause.quoted_list(lead.end())) or not clause.plain[lead.end() :]
        if (not quoted and any(_NOT_A_LABEL.search(option.lower()) for option in options)) or re.search(r"\buse\b|avoid|json|使用", clause.plain[: lead.end()]):
            continue
        if _is_alone(clause):
            yield Label(options, several=bool(_SEVERAL.search(clause.nearby)))
        elif re.search(rf"{_ANSWERING}|classify|categori|end |分为|归类", clause.plain) and (quoted or "answer" in clause.plain or (clause.system and options[0][0] == "[")):
            yield Marker(options)
        return


def read_number(clause: Clause) -> Iterator[Rule]:
    found = _ONLY_A_NUMBER.search(clause.plain)
    if found and not clause.negated(found.start()) and not _WITH_MORE.search(_NEGATED_PHRASE.sub("", clause.sentence).replace("final", "")):
        scales = set(_SCALE.findall(clause.nearby))
        low, high = map(float, scales.pop()) if len(scales) == 1 and re.search("scor|rat|scale|分|between|from", clause.nearby) else (None, None)
        yield Number(low, high, integer=bool(re.search("integer|whole|整数", found[0])))
        if places := _DECIMALS.search(clause.nearby):
            yield Pattern(rf"\.\d{{{min(value_of(places[1]), 20)}}}(?:\D|$)")


def read_date(clause: Clause) -> Iterator[Rule]:
    written = clause.unquote(clause.plain).lower()
    if (found := _DATE_FORMAT.search(written)) and not clause.negated(min(found.start(), len(clause.plain))):
        only = re.search(r"(?:only|just) (?:with )?the date|date only|yy and nothing|dd and nothing|date and nothing|[只仅](?:输出|返回)日期", clause.nearby)
        yield Date(found[0].upper(), only=bool(only))


def read_tool_ban(clause: Clause) -> Iterator[Rule]:
    found = _ANY_TOOL.search(clause.plain)
    if found and clause.negated(found.start()):
        yield ToolChoice("none")


def read_code(clause: Clause) -> Iterator[Rule]:
    if _ONLY_A_BLOCK.search(clause.plain) and not clause.negated(len(clause.plain.partition("block")[0])):
        if _NOTHING_OUTSIDE.search(clause.nearby) and "json" not in clause.plain:
            yield from (Code(fence=True), COUNTS["code_blocks"](min=1))
        return
    found = _ONLY_CODE.search(clause.plain)
    if not found or clause.negated(found.start()) or _OTHER_CODES.search(clause.plain) or "json" in clause.plain:
        return
    named = set(re.findall(rf"(?<![a-z])(?:{_LANGUAGES})(?![a-z])", found[0]) or re.findall(rf"(?<![a-z])(?:{_LANGUAGES})(?![a-z])", clause.nearby))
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
            delimiter = ";" if re.search("semicolon|分号", clause.nearby) else delimiter
            yield Csv(delimiter=delimiter, fence=allows_fence(clause))
    if (lead := _COLUMNS.search(plain)) and not clause.negated(lead.start()):
        columns = clause.list_at(lead.end())
        columns = tuple(filter(None, map(str.strip, re.split("[,|]", columns[0])))) if len(columns) == 1 else columns
        if len(columns) > 1:
            yield TableColumns(columns)
    if (separated := _SEPARATED.search(plain)) and not clause.negated(separated.start()):
        if not re.search(r"\b(?:each|per|rows?|lines|csv|input|given|receive)\b|每|输入|:.*:", clause.sentence):
            yield Separated(_SEPARATORS[next(filter(None, separated.groups()))])


