"""What people call the things that can be counted."""

import re
from collections.abc import Iterator

from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.phrases import any_of

_CAPITALS = r"(?:all[- ]cap(?:s|ital(?: letters)?)|capital letters|capitali[sz]ed|uppercase)"
# Earlier entries win where two overlap.
NAMES = {
    "capital_words": any_of(
        r"words? (?:or phrases )?(?:be |that are |written )?(?:in"
        rf"|with) (?:all )?{_CAPITALS}, {_CAPITALS} words?",
        "全?部?大写(?:字母)?的?(?:英文)?(?:单词|词语)",
    ),
    "highlights": any_of(
        "(?:italic(?:i[sz]ed)?|highlighted)(?: text)? (?:sections?|parts?|phrases?), sections? highlighted",
        "斜体文本",
    ),
    "numbered_items": any_of(
        "(?:numbered|ordered) (?:lists?|steps?|items?|points?), number (?:the|each|your|them)",
        "编号列表 有序列表 数字编号 数字序号 编号 序号",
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
    "links": any_of("(?:hyper)?links?, urls?, web address(?:es)?", "链接 网址"),
    "hashtags": any_of("hash ?tags?", "话题标签"),
    "citations": any_of("citations?"),
    "exclamations": any_of("exclamation(?: (?:marks?|points?)|s)", "感叹号 叹号"),
    "questions": any_of("question marks?, (?:follow-up |clarifying )?questions?", "问号"),
    "commas": any_of("commas?(?![- ](?:separat|delimit|splice))", "逗号"),
    "asterisks": any_of("asterisks", "星号"),
    "semicolons": any_of("semi-?colons?", "分号"),
    "colons": any_of("colons?", "冒号"),
    "dashes": any_of("em[- ]?dash(?:es)?", "破折号"),
    "parentheses": any_of("parenthes[ie]s"),
    "quotation_marks": any_of("quotation marks, quote marks", "引号"),
    "punctuation": any_of("punctuation", "标点(?:符号)?"),
    "contractions": any_of("contractions"),
    "digits": any_of("digits, numerals", "阿拉伯数字 (?<=出现)数字 (?<=包含)数字"),
    "words": any_of("words?(?! of (?:advice|wisdom|warning))", "单词 词(?![汇语组典])"),
    "characters": any_of("char(?:acter)?s?, keystrokes", "字符"),
    "chinese_characters": any_of("chinese characters", "汉字 字(?![段母符节典体眼码经])"),
    "sentences": any_of("sentences?", "句子 句话 句"),
    "paragraphs": any_of("paragraphs?", "段落 自然段 段"),
    "lines": any_of("lines?(?! of (?!text|verse|prose|dialogue|output)| breaks?)", "行(?![业为动程])"),
    "items": any_of("lists?", "列表 分点(?!明确) 分条"),
    "entries": any_of(
        """items?, points?, steps?, tips?, ideas?, suggestions?, options?, reasons?, examples?, takeaways?,
        recommendations?, ways, names, titles, headlines, taglines, slogans, facts, strings, tags, keywords,
        alternatives, benefits, subject lines, choices, variants, variations, hints, actions, findings,
        insights""",
        "要点 建议 步骤 理由 原因 方案 标题 名字 例子 关键词 标签 "
        "(?<![午上晚早天周日])点(?![评钟半开到前后见\\d]) 条(?!件) 项(?!目) 步",
    ),
}
NAME = re.compile("|".join(f"(?P<{unit}>{words})" for unit, words in NAMES.items()))
LISTS = {"bullets", "numbered_items", "items", "entries"}
LENGTHS = ("words", "characters", "chinese_characters", "sentences", "paragraphs", "lines")


def unit_named(words: str) -> str:
    """The last unit that the words name: in 条建议 the first is only a measure word."""
    return [str(name.lastgroup) for name in NAME.finditer(words)][-1]


def units_mentioned(clause: Clause) -> Iterator[str]:
    return (str(name.lastgroup) for name in NAME.finditer(clause.plain))
