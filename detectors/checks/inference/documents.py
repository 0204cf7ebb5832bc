"""Reading that the reply is code, YAML, XML, CSV, a row of values or a tool call."""

import re
from collections.abc import Iterator

from detectors.checks.catalog.code import Code
from detectors.checks.catalog.counts import COUNTS
from detectors.checks.catalog.documents import Csv, Separated, TableColumns, Xml, Yaml
from detectors.checks.catalog.tools import ToolChoice
from detectors.checks.inference import cues
from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.phrases import ANSWERING, any_of, finder
from detectors.checks.inference.shapes import FENCE, allows_fence, asks_for
from detectors.checks.rule import Rule

_LANGUAGE = finder(
    "python, sql, javascript, typescript, java, bash, shell, golang, rust, c\\+\\+, ruby, html, css, regex"
)
_CODE = any_of(
    """code(?! (?:block|fence|review|comment)), sql, query, commands?, script, function, regex, python,
    statement, formula, expression, diff, one-liner, dockerfile, source"""
)
_ONLY_CODE = re.compile(
    rf"(?:(?:(?:{ANSWERING}|generate|emit|provide|be|is|want) (?:with |me |back )?"
    r"|^|: )(?:only|just|nothing but)"
    rf"|raw|bare|only {ANSWERING}) (?:with )?(?:the |an? |one )?(?:[a-z+]+ ){{0,2}}?{_CODE}"
    r"(?! (?:of|name|that you|for the|questions|you)| \w+ [a-z]+s the)"
    rf"|{_CODE}(?: itself)?,? (?:only|alone|bare|(?:and )?nothing else|by itself|on its own"
    r"|(?:with no|without(?: any)?) (?:explanation|commentary|prose|markdown))"
    r"(?![a-z])(?! (?:when|if|for|in))"
    r"|(?:[只仅][需能]?|直接)(?:输出|返回|给出|给|回复|要)[^,。]{0,12}(?:代码|sql|命令"
    r"|脚本|正则|公式)|(?:命令|代码|sql)本身"
)
_A_BLOCK = re.compile(r"(?:fenced|code)(?: [a-z]+)? block|代码块")
_NOTHING_OUTSIDE = finder(
    """(?:text|nothing|prose|anything|explanations?|commentary) (?:outside|else|before|around|after),
    only (?:with )?(?:a|one|the) [a-z ]{0,24}block, block only""",
    "块[之以]?外 只[^,。]{0,12}代码块",
)
_OTHER_CODES = finder(
    """(?:country|language|currency|iso|error|status|zip|airport|category|promo|letter|icd-10|product
    |discount|label|hex|colou?r|reason|[\\d-]+) codes?, code in the (?:pattern|form|format),
    (?:search|rewritten|standalone) query, problem statement, json""",
    "国家代码 语言代码 字码",
)
_ANY_TOOL = re.compile(
    r"(?:call|use|using|invoke|no|make|without) (?:any )?(?:more |of the )?(?:tools?"
    r"|functions|(?:tool|function) calls?)"
    r"(?=\W*$| for (?:this|now)| this| in this| here| at all| any)|(?:调用|使用|用)(?:任何)?工具(?=了?。?$)"
)
# A name that the request does not offer as a tool is dropped later.
_A_TOOL = re.compile(
    r"(?<![\w.])[a-z]+(?:_[a-z]+)+|(?<![\w.])\w+(?= tool| function| ?工具)"
    r"|(?:(?<=call )|(?<=调用))[a-z]+[A-Z]\w+",
    re.ASCII,
)
_CALLING = finder("call(?:s|ed|ing)?, invoke, us(?:e|ing), run, through, via, query, check, with", "-> → 用")
_SOME_TOOL = finder(
    "(?:always|must|only)[a-z ]{0,24} (?:an?|one of the) (?:tool|function)",
    "(?:必须|只能|一律)[^,]{0,4}(?:工具|函数)",
)
_COLUMNS = re.compile(
    r"(?:columns?|cols|headers?(?: row| line)?|first (?:row|line)|表头|首行|列名?)"
    r"(?: ?(?:are|is|named|exactly|must|should"
    r"|be|of|for|titled|headed|labell?ed|reads?|names|in (?:this )?order|,|为|是"
    r"|依次|包括|分别|固定|必须))*+[ :(]{0,3}"
)
_UNSPACED_ROW = re.compile(r"(?<=[ :：是为])\w{1,40}(?:,\w{1,40})+")
_MARK = r"(comma|semicolon|pipe|逗号|分号|顿号|竖线)"
_SEPARATED = re.compile(
    rf"{_MARK}[- ]?(?:separated|delimited|分隔|隔开|连接)|(?:separat|delimit"
    rf"|join)[a-z]* (?:\w+ )?(?:by|with) (?:an? )?{_MARK}"
)
_MANY_ROWS = re.compile(r"\b(?:each|per|rows?|lines|csv|input|given|receive)\b|每|输入|:.*[:|]", re.ASCII)
_SEPARATORS = {
    "comma": ",",
    "semicolon": ";",
    "pipe": "|",
    "逗号": ",",
    "分号": ";",
    "顿号": "、",
    "竖线": "|",
}


def read_tool_use(clause: Clause) -> Iterator[Rule]:
    if (tools := _ANY_TOOL.search(clause.plain)) and clause.negated(tools.end()):
        yield ToolChoice("none")
    elif (calling := _CALLING.search(clause.plain)) and cues.since_negator(
        re.split("[:,]", clause.plain[: calling.start()])[-1]
    ) is None:
        if _SOME_TOOL.search(clause.plain):
            yield ToolChoice("required")
        elif len(names := set(_A_TOOL.findall(clause.unquote(clause.text))) - {"the", "a", "any"}) == 1:
            yield ToolChoice("required", names.pop())


def read_code(clause: Clause) -> Iterator[Rule]:
    block = _A_BLOCK.search(clause.plain)
    if block and not clause.negated(block.start()):
        if _NOTHING_OUTSIDE.search(clause.nearby) and not re.search("json|yaml|csv|xml", clause.sentence):
            yield from (Code(fence=True), COUNTS["code_blocks"](min=1))
        return
    found = _ONLY_CODE.search(clause.plain)
    if (
        not found
        or clause.negated(found.start())
        or _OTHER_CODES.search(clause.nearby if len(clause.turn_text) < 200 else clause.sentence)
    ):
        return
    if cues.is_output(clause.plain[: found.start()]) is False:
        return
    if "query" in found[0] and re.search("search|rewrit", clause.nearby) and "sql" not in clause.nearby:
        return
    named = set(_LANGUAGE.findall(found[0]) or _LANGUAGE.findall(clause.nearby))
    is_source = re.search("code|script|function|python|sql|代码|脚本", found[0])
    fence = bool(FENCE.search(clause.nearby)) and allows_fence(clause)
    yield Code(named.pop() if len(named) == 1 and is_source else None, fence=fence)


def read_documents(clause: Clause) -> Iterator[Rule]:
    plain = clause.plain
    if "yaml" in plain and asks_for(clause, "yaml"):
        yield Yaml(fence=allows_fence(clause))
    if "xml" in plain and "tag" not in plain and asks_for(clause, "xml"):
        yield Xml(fence=allows_fence(clause))
    for name, delimiter in (("csv", ","), ("tsv", "\t"), ("tab-separated", "\t"), ("tab-delimited", "\t")):
        if name in plain and asks_for(clause, name):
            delimiter = ";" if re.search("semicolon|分号", clause.nearby) else delimiter
            yield Csv(delimiter=delimiter, fence=allows_fence(clause))


def read_rows(clause: Clause) -> Iterator[Rule]:
    clause = cues.with_whole_list(clause)
    if (lead := _COLUMNS.search(clause.plain)) and not clause.negated(lead.start()):
        unspaced = _UNSPACED_ROW.search(clause.source.words)
        columns = (unspaced[0],) if unspaced else cues.listed(clause, lead.end())
        if len(columns) == 1:
            columns = tuple(filter(None, map(str.strip, re.split("[,|]", columns[0]))))
        if len(columns) > 1:
            yield TableColumns(columns)
            if re.match("表格|table col", clause.plain):
                yield COUNTS["tables"](min=1)
    separated = _SEPARATED.search(clause.plain)
    if separated and not clause.negated(separated.start()) and not _MANY_ROWS.search(clause.sentence):
        yield Separated(_SEPARATORS[next(filter(None, separated.groups()))])
