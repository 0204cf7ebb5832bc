"""Reading that the reply is code, YAML, XML, CSV or a row of values."""

import re
from collections.abc import Iterator

from detectors.checks.catalog.code import Code
from detectors.checks.catalog.counts import COUNTS
from detectors.checks.catalog.documents import Csv, Separated, TableColumns, Xml, Yaml
from detectors.checks.catalog.tools import ToolChoice
from detectors.checks.inference import phrases
from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.phrases import ANSWERING, finder
from detectors.checks.inference.shapes import FENCE_ALLOWED, allows_fence, asks_for
from detectors.checks.rule import Rule

_LANGUAGES = "python|sql|javascript|typescript|java|bash|shell|golang|rust|c\\+\\+|ruby|html|css|regex"
_CODE = (
    r"(?:(?:raw|valid|complete|corrected|updated|final|runnable|plain|executable|fixed|single"
    rf"|postgresql|sqlite|{_LANGUAGES}) ){{0,3}}(?:code|sql|query|command|script|function|regex"
    r"|python|statement)"
)
_ONLY_CODE = re.compile(
    rf"(?:(?:{ANSWERING}|generate|emit|provide) (?:with |me )?(?:only|just|nothing but|raw|bare)"
    rf"|(?:^|: )(?:only|just|raw|bare)|only {ANSWERING})"
    rf" (?:with )?(?:the |an? |one )?{_CODE}(?![a-z])(?! (?:of|name|that you"
    r"|for the))"
    rf"|(?<![a-z]){_CODE}(?: itself)?,? (?:only|alone|and nothing else)(?![a-z])(?! (?:when|if|for|in))"
    r"|[只仅][需能]?(?:输出|返回|给出|给|回复)[^,。]{0,12}(?:代码|sql|命令|脚本)"
)
_ONLY_A_BLOCK = re.compile(r"(?:fenced|code)(?: [a-z]+)? block|代码块")
_NOTHING_OUTSIDE = finder(
    "(?:text|nothing|prose|anything) (?:outside|else|before|around), only (?:a|one|the) [a-z ]{0,24}block",
    "块[之以]?外",
)
_ANY_TOOL = re.compile(
    r"(?:call|use|using|invoke) (?:any )?(?:more )?(?:tools|functions)(?=\W*$"
    r"| for this)|调用(?:任何)?工具(?=了?。?$)"
)
_OTHER_CODES = finder(
    "(?:country|language|currency|iso|error|status|zip|airport|category|promo|letter"
    "|icd-10|product|discount|label) codes?, search query",
    "国家代码 语言代码",
)
_COLUMNS = re.compile(
    r"(?:columns?|headers?(?: row| line)?|表头|首行|列名?)(?: ?(?:are|is|named|exactly|must be|should be|of"
    r"|in this order|,|为|是|依次|包括|分别|固定|必须))*+[ :(]{0,3}"
)
_SEPARATED = re.compile(
    r"(comma|semicolon|pipe)[- ](?:separated|delimited)|separated by (?:an? )?(comma"
    r"|semicolon|pipe)|(逗号|分号|顿号)(?:分隔|隔开)"
)
_MANY_ROWS = re.compile(r"\b(?:each|per|rows?|lines|csv|input|given|receive)\b|每|输入|:.*[:|]")
_SEPARATORS = {"comma": ",", "semicolon": ";", "pipe": "|", "逗号": ",", "分号": ";", "顿号": "、"}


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
    if (
        not found
        or clause.negated(found.start())
        or _OTHER_CODES.search(clause.plain)
        or "json" in clause.plain
    ):
        return
    named = set(
        re.findall(rf"(?<![a-z])(?:{_LANGUAGES})(?![a-z])", found[0])
        or re.findall(rf"(?<![a-z])(?:{_LANGUAGES})(?![a-z])", clause.nearby)
    )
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
        columns = (
            tuple(filter(None, map(str.strip, re.split("[,|]", columns[0]))))
            if len(columns) == 1
            else columns
        )
        if len(columns) > 1:
            yield TableColumns(columns)
    separated = _SEPARATED.search(plain)
    if separated and not clause.negated(separated.start()) and not _MANY_ROWS.search(clause.sentence):
        yield Separated(_SEPARATORS[next(filter(None, separated.groups()))])
    if (
        "tab-separated" in plain
        and not phrases.INPUT.search(plain)
        and not clause.negated(plain.find("tab-"))
    ):
        yield Csv(delimiter="\t", fence=allows_fence(clause))
