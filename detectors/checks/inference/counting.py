"""Reading what is counted, banned or required: "at most 50 words", "no emoji", "use a table"."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from detectors.checks.catalog.counts import COUNTS, Parts
from detectors.checks.catalog.documents import PlainText
from detectors.checks.inference import phrases
from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.phrases import REPLY, any_of, finder
from detectors.checks.inference.quantities import NUMBER, Amount, amounts, value_of
from detectors.checks.rule import Rule

_CAPITALS = r"(?:all[- ]cap(?:s|ital(?: letters)?)|capital letters|capitali[sz]ed|uppercase)"
# Earlier entries win where two overlap.
NAMES = {
    "capital_words": any_of(
        rf"words? (?:be |that are )?(?:in|with) (?:all )?{_CAPITALS}, {_CAPITALS} words?", "全?部?大写(?:字母)?的?(?:英文)?(?:单词|词语)"
    ),
    "highlights": any_of("(?:italic|highlighted)(?: text)? (?:sections?|parts?|phrases?)", "斜体文本"),
    "numbered_items": any_of(
        "(?:numbered|ordered) (?:lists?|steps?|items?|points?), number (?:the|each|your|them)", "编号列表 有序列表 数字编号 数字序号 编号 序号"
    ),
    "bullets": any_of("bullet(?:ed)?(?:[- ](?:points?|lists?|items?))?, bullets", "项目符号 无序列表"),
    "table_rows": any_of("rows?"),
    "tables": any_of("tables?(?! of contents| names?)", "表格"),
    "code_blocks": any_of("(?:code|fenced) ?(?:blocks?|fences?), fences, (?:triple )?backticks", "代码块"),
    "headings": any_of("headings?, headers", "小标题"),
    "bold": any_of("bold(?:ing|face)?(?! claims?| statements?)", "加粗 粗体"),
    "placeholders": any_of("placeholders?", "占位符"),
    "html_tags": any_of("html(?: tags)?"),
    "emoji": any_of("emojis?, emoticons?", "表情符号 表情"),
    "links": any_of("(?:hyper)?links?, urls?", "链接 网址"),
    "hashtags": any_of("hash ?tags?", "话题标签 话题"),
    "citations": any_of("citations?"),
    "exclamations": any_of("exclamation(?: (?:marks?|points?)|s)", "感叹号 叹号"),
    "questions": any_of("question marks?, (?:follow-up |clarifying )?questions?", "问号"),
    "commas": any_of("commas?(?![- ](?:separat|delimit|splice))", "逗号"),
    "semicolons": any_of("semi-?colons?", "分号"),
    "colons": any_of("colons?", "冒号"),
    "dashes": any_of("em[- ]?dash(?:es)?", "破折号"),
    "parentheses": any_of("parenthes[ie]s"),
    "quotation_marks": any_of("quotation marks, quote marks", "引号"),
    "punctuation": any_of("punctuation", "标点(?:符号)?"),
    "contractions": any_of("contractions"),
    "digits": any_of("digits, numerals", "阿拉伯数字"),
    "words": any_of("words?(?! of (?:advice|wisdom|warning))", "单词 词(?![汇语组典])"),
    "characters": any_of("char(?:acter)?s?", "字符"),
    "chinese_characters": any_of("chinese characters", "汉字 字(?![段母符节典体眼])"),
    "sentences": any_of("sentences?", "句子 句话 句"),
    "paragraphs": any_of("paragraphs?", "段落 自然段 段"),
    "lines": any_of("lines?(?! of code| breaks?)", "行(?![业为动程])"),
    "items": any_of("lists?", "列表 分点 分条"),
    "entries": any_of(
        """items?, points?, steps?, tips?, ideas?, suggestions?, options?, reasons?, examples?, takeaways?, recommendations?,
        ways, names, titles, headlines, taglines, slogans, facts, tags, keywords, alternatives, benefits, subject lines""",
        "要点 建议 步骤 理由 原因 方案 点 条 项",
    ),
}
_NAME = re.compile("|".join(f"(?P<{unit}>{words})" for unit, words in NAMES.items()))
_ADJECTIVE = any_of(
    """very, short, brief, concise, complete, full, simple, clear, key, main, plain, distinct, different, separate, such,
    relevant, markdown, total, quick, practical, actionable, specific, catchy, tight, friendly, punchy, english, long, good"""
)
_COUNTED = rf"(?:{_ADJECTIVE},? ){{0,3}}(?:[个条] ?(?:[^,。\d]{{0,14}}?的 ?|核心|关键|主要)?)??(?:{'|'.join(NAMES.values())})"
_LENGTHS = ("words", "characters", "chinese_characters", "sentences", "paragraphs", "lines")
_NEVER_BANNED = (*_LENGTHS, "entries", "table_rows", "citations", "placeholders", "highlights", "capital_words")
_CAN_BE_REQUIRED = ("bullets", "numbered_items", "tables", "code_blocks", "headings", "items", "emoji", "hashtags", "bold")

_EACH = re.compile(
    r"(?:(?<![a-z])(?:each|every|per|all) (?:of the )?|每一?[个条]?)"
    r"(?:(?P<item>bullet|item|point|step|tip|要点|项|点|条(?!回|消息)|步)|(?P<line>line|行)|(?P<sentence>sentence|句)|(?P<paragraph>paragraph|段))"
    r"|(?:keep|^) ?(?:(?P<items>bullets)|(?P<sentences>sentences)|(?P<paragraphs>paragraphs)) (?!of)"
)
_EACH_REPLY = re.compile(rf"(?:each|every|per|all) (?:of your |single )?(?:{REPLY}|turn|time)|每一?[次条个轮]的?(?:{REPLY}|消息)|每次")
_POINTS_AT_MATERIAL = re.compile(
    r"(?:(?<![a-z])(?:the|these|those|this|that|my|our|his|her|their|following|next|top|of|has|had|have been|given|from|into one)"
    r"|以下|下面|上面|下列|上述|这|那|前|后|其中)的? ?$"
)
_NAMED_PART = finder(
    "titles?, headlines?, subject, taglines?, body, description, summary, article, post, e-?mail(?! subject), essay",
    "标题 正文 描述 摘要 文章 卖点",
)
_ONE_PART_OF_MANY = finder(
    "(?:start|begin|open|end|finish|close|conclude|lead|follow)(?:s|ed|ing)? [a-z ]{0,24}(?:with|by), add, append, then, plus, before, after, quote",
    "先 再 然后 最后 添加 附上 加上 并附",
)
_WHOLE_AFTER_TOPIC = re.compile(r"(?:(?<![a-z])(?:in|using|with|and (?:is|has)|it (?:is|has)|(?:should|must) be|contains?|includes?)|[,(:]) ?(?:a |between )?$")
_UNIT_FIRST = re.compile(r"number of words|word count|字数|(?:numbered steps|bullets|bullet points|hashtags|emojis?|sentences)(?=[,:] | \()")
_LABELLED_LIMIT = re.compile(
    r"(?:(?P<max>max(?:imum)?)|(?P<min>min(?:imum)?))?[ _]?(?:number of )?(?P<unit>word|character|char|sentence|bullet|字|句)[s数]?"
    rf"[ _]?(?:(?P<cap>limit|cap|上限|限制)|count)?(?: is|[:=为]) ?(?P<number>{NUMBER})\W?$"
)
_LINE_BREAKS = finder("line ?breaks, new ?lines", "(?<=[要得能许止别])换行")
_HIGHLIGHT = finder("highlight(?:/bold)?, italici[sz]e", "突出显示 斜体化 突出/加粗")
_SECTION = any_of("(?:text |key )?(?:sections?|parts?|words?|phrases?)", "个[^,。]{0,4}(?:部分|段落|重点|特点)")
_ASKS_FOR = re.compile(
    r"(?:(?<![a-z])(?:use|using|as|in|into|with|include|be|give(?: me)?|return|output|create|make|add|provide|inside|produce|write)"
    r"|^(?:[\w -]{1,20}:)?|使用|用|以|采用|按|包含|加上?|带上?|放在|成|输出) ?(?:only |an? |the |one |some )?"
    r"(?:(?:single|short|simple|markdown|concise|brief|comparison|fenced|python|sql|bash|json|relevant|clear) ?){0,3}$"
)
_QUALIFIES_BAN = re.compile(
    r" ?(?:to|from|that|which|about|outside|other than|for|inside|at the|of(?! any)|longer|with|around|you|unrelated|not"
    r"|in (?!your|any|the (?:entire|whole|re|ans|out)|re|ans|out|it))(?![a-z])"
)
_PLAIN_BAN = re.compile(
    rf"(?:{phrases.NEGATOR}|(?<![a-z])(?:use|using|include|including|add|contains?|put|have|ask|output|write|insert|with|in|as|into|it|and|or|from|of|markdown|more|so)"
    r"|[,、/(:]|使用|用|包含|出现|添加|加|带|输出|有|任何|放|发|[和或与及]|^) ?(?:any |an? |the |all )?$"
)
_PLAIN_TEXT = finder("plain[- ]?text, plain prose, unformatted, no asterisks", "纯文本 纯文字")
_MARKDOWN = finder(
    "markdown(?! (?:code|fence|table|head|bullet|link|block|list|bold|tick))(?: formatting)?, (?:any|no|without) formatting",
)
_SEPARATOR = re.compile(r"(?<![*\w])\*{3,7}(?![*a-z])|(?<![-\w])-{3}(?![-\w])", re.ASCII)
_DIVIDED = any_of(
    "(?:different |distinct )?(?:paragraphs?|sections?|parts?|responses|answers|versions|stanzas|scenes)",
    "[个种份]?(?:不同的)?(?:段落?|部分|答案|版本|场景)",
)


def unit_named(words: str) -> str:
    """The last unit that the words name: in 条建议 the first is only a measure word."""
    return [str(name.lastgroup) for name in _NAME.finditer(words)][-1]


def units_mentioned(clause: Clause) -> Iterator[str]:
    return (str(name.lastgroup) for name in _NAME.finditer(clause.plain))


def read_counts(clause: Clause) -> Iterator[Rule]:
    if (one_line := _LINE_BREAKS.search(clause.plain)) and clause.negated(one_line.start()):
        yield COUNTS["lines"](max=1)
    if not re.search(NUMBER, clause.plain):
        return
    if _HIGHLIGHT.search(clause.plain) and ("*" in clause.source.words or "markdown" in clause.sentence or "italic" in clause.plain):
        for amount in amounts(clause, _SECTION):
            yield COUNTS["highlights"](min=amount.low)
        return
    if limit := _LABELLED_LIMIT.search(clause.plain):
        if (limit["max"] or limit["cap"] or limit["min"]) and not phrases.PART.search(clause.plain):
            bound: dict[str, Any] = {"min" if limit["min"] else "max": value_of(limit["number"])}
            yield COUNTS[unit_named(limit["unit"])](**bound)
        return
    yield from _count_of_times(clause)
    for amount in amounts(clause, _COUNTED):
        if _is_about_the_reply(clause, amount) and (rule := _count(clause, amount)):
            yield rule


def _count_of_times(clause: Clause) -> Iterator[Rule]:
    """The unit comes first: "words in capitals should appear at most 4 times", "字数不超过 200"."""
    if re.search(NAMES["capital_words"], clause.plain):
        for amount in amounts(clause, "times?|次"):
            floor, cap = amount.bounds()
            yield COUNTS["capital_words"](cap, floor)
    elif subject := _UNIT_FIRST.search(clause.sentence):
        for amount in amounts(clause, r"(?=[.。]?$| ?以[内上下]| or | at most| max)"):
            if amount.comparison != "bare" and not phrases.PART.search(_EACH_REPLY.sub("", clause.plain)):
                floor, cap = amount.bounds()
                yield COUNTS[unit_named(subject[0])](cap, floor)


def _is_about_the_reply(clause: Clause, amount: Amount) -> bool:
    before = clause.plain[: amount.start]
    if _POINTS_AT_MATERIAL.search(before) and not (before.endswith("of ") and _is_of_the_reply(before, amount)):
        return False
    if re.match(r" ?(?:above|below|i (?:wrote|pasted|sent)|(?:that )?(?:mentions?|from my))", clause.plain[amount.end :]):
        return False
    return not phrases.TOPIC.search(before) or bool(_WHOLE_AFTER_TOPIC.search(before))


def _is_of_the_reply(before: str, amount: Amount) -> bool:
    return amount.comparison != "bare" or bool(re.search(rf"(?:{REPLY}|consists?|total|paragraph) of $", before))


def _count(clause: Clause, amount: Amount) -> Rule | None:
    unit = unit_named(amount.unit)
    around = _EACH_REPLY.sub("", f"{clause.plain[: amount.start]}§{clause.plain[amount.end :]}")
    each = _each(around, clause) if unit in _LENGTHS else None
    if not each and _is_about_a_part(clause, around, unit):
        return None
    if not (settled := _settle_bare(clause, amount, unit) if amount.comparison == "bare" else amount):
        return None
    floor, cap = settled.bounds()
    if cap == 0 and unit in _LENGTHS:
        return None
    if unit == "words" and not amount.unit.isascii() and cap == 1:
        unit, floor, cap = "chinese_characters", None, 6
    if unit == "characters" and re.search("story|scene|dialogue|novel|play", clause.plain) and amount.high < 20:
        return None
    return COUNTS[unit](cap, floor, each)


def _each(around: str, clause: Clause) -> Any:
    if each := _EACH.search(around):
        return str(each.lastgroup).removesuffix("s")
    listed = re.search(f"{NAMES['bullets']}|{NAMES['numbered_items']}|{NAMES['entries']}", clause.sentence)
    bare_each = re.search(r"§ (?:long )?(?:each|apiece)\b|\beach (?:one )?(?:[a-z]+ )?§", around)
    return "item" if listed and bare_each else None


def _is_about_a_part(clause: Clause, around: str, unit: str) -> bool:
    before, _, after = around.partition("§")
    if re.match(r"[^,]{0,12}?\b(?:each|per|apiece|for (?:each|every))\b(?! separated)", after):
        return True
    if unit not in _LENGTHS:
        return bool(re.search(r"\b(?:each|every|per)\b|每|各|分别", before) or (unit == "entries" and re.search(f"and {NUMBER}", after)))
    if phrases.WHOLE_REPLY.search(clause.plain):
        return False
    if _is_the_product(clause, before) or re.search("only supply|which (?:should|must) be", before):
        return False
    sentence = _EACH_REPLY.sub("", clause.sentence)
    lead = sentence[: max(sentence.find(before), 0)] if not before.strip() or not before.isascii() else ""
    parts = phrases.PART.search(before[-45:]) or re.search(phrases.QUOTE + r"[ :(]{1,3}$|\b[a-z]+_[a-z]+\b", before)
    return bool(parts or _ONE_PART_OF_MANY.search(before) or re.search("每|各|\\beach\\b", lead) or "followed by" in sentence or ", then " in sentence)


def _is_the_product(clause: Clause, before: str) -> bool:
    """A title is the whole reply where the prompt speaks of no other part."""
    parts = {part.removesuffix("s") for part in _NAMED_PART.findall(clause.nearby)}
    return len(parts) == 1 and bool(_NAMED_PART.search(before)) and not re.search(r"\beach\b|每|\d+ ?个|include|add|with", before)


def _settle_bare(clause: Clause, amount: Amount, unit: str) -> Amount | None:
    """What a number with no comparison means, which depends on the unit."""
    before, after = clause.plain[: amount.start], clause.plain[amount.end :]
    if not amount.unit.isascii() and amount.high == 1 and not re.search("(?:^|用|以|成|为|只[写有要]?)$", before):
        return None  # 一段, 一句 and 一条 are mostly just "a".
    if unit in ("words", "characters", "chinese_characters"):
        if re.match(r" ?(?:for|that|which|meaning|answer is|:)", after) and not re.search("(?:in|with) $", before):
            return None
        if amount.low < amount.high or amount.high <= 10:
            return amount
        return replace(amount, comparison="about")
    if unit in ("questions", "links", "tables", "digits", "table_rows") and amount.high == 1:
        return None
    if unit == "entries" and (amount.high == 1 or not (before or clause.system or "please" in after)):
        return None
    is_exact = unit in (*_LENGTHS, "bullets", "numbered_items", "entries", "items", "hashtags", "table_rows")
    return amount if is_exact or amount.low < amount.high else replace(amount, comparison="at least")


def read_bans_and_musts(clause: Clause) -> Iterator[Rule]:
    plain = clause.plain
    for name in _NAME.finditer(plain):
        unit, before = str(name.lastgroup), plain[: name.start()]
        if unit in _NEVER_BANNED or re.search(rf"{NUMBER}[ -]?(?:[a-z]+ |[个条])?$", before.replace("a single", "a")):
            continue
        if clause.negated(name.start(), name.end()):
            if _PLAIN_BAN.search(before) and not _QUALIFIES_BAN.match(plain, name.end()) and _bans_all(unit, name[0], before):
                yield COUNTS[unit](max=0)
        elif unit in _CAN_BE_REQUIRED and _ASKS_FOR.search(before) and (before or len(plain) < 30) and _requires(clause, name, unit):
            yield COUNTS[unit](min=1)


def _bans_all(unit: str, name: str, before: str) -> bool:
    if unit == "questions":
        return "mark" in name or name == "问号" or (name == "questions" and "ask" in before)
    if unit == "items" and name == "list":
        return before.endswith(" a ")
    if phrases.PART.search(before) and not re.search("head|title|标题", before):
        return False
    return not re.search("invent|make up|fabricat|guess|编造|虚构|alter|change|modify|remove|translate", before) and name != "话题"


def _requires(clause: Clause, name: re.Match[str], unit: str) -> bool:
    before, after = clause.plain[: name.start()], clause.plain[name.end() :]
    if re.match(r" (?:for|to (?:list|show|highlight|compare)|or|only|where|above|below)\b|或", after) or " or " in before[-24:]:
        return False
    if before.endswith("the ") or not before and re.search(phrases.NEGATOR, after):
        return False
    if re.search(r"\b(?:code|commands?|snippets?|any)\b", before) and clause.system:
        return False
    if unit == "items":
        return bool(re.search(r"\b(?:as|in) an? $|以$|用$", before)) or name[0] in ("分点", "分条")
    if unit == "tables" and re.search("sql|database|create table|column types|booking|reserv", clause.sentence):
        return False
    return not phrases.TOPIC.search(before) or bool(re.search(r"\b(?:as|in|using) (?:an? )?(?:markdown )?$", before))


def read_plain_text(clause: Clause) -> Iterator[Rule]:
    plain, markdown = _PLAIN_TEXT.search(clause.plain), _MARKDOWN.search(clause.plain)
    asked = plain and not clause.negated(plain.start()) and not phrases.TOPIC.search(clause.plain[: plain.start()])
    if asked or (markdown and clause.negated(markdown.start() + 3, markdown.end())):
        yield PlainText(lists=bool(re.search(r"(?<!no )(?:dash|hyphen)", clause.nearby)))


def read_parts(clause: Clause) -> Iterator[Rule]:
    """Parts with a divider between them. Their number may stand in another sentence."""
    divider = _SEPARATOR.search(clause.source.words)
    if not divider or not re.search("separat|divid|following|分隔|隔开|分开", clause.plain) or clause.negated(len(clause.plain)):
        return
    nearby = clause.turn_text[max(clause.source.start - 400, 0) : clause.source.end].lower()
    nearby = re.sub(phrases.NEGATOR, "", nearby.partition("highlight")[0][-500:])
    counted = list(amounts(replace(clause, plain=nearby), _DIVIDED))
    floor, cap = counted[-1].bounds() if counted else (2, None)
    yield Parts(cap, floor, separator=divider[0][:6])
