"""Reading the language and the letter case of a reply."""

import re
from collections.abc import Iterator

from detectors.checks.catalog.language import LANGUAGES, Language
from detectors.checks.catalog.wording import Case
from detectors.checks.inference import phrases
from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.phrases import REPLY, any_of, finder
from detectors.checks.rule import Rule

_LOWER = finder("lower[- ]?cases?", "小写")
_UPPER = finder(
    "upper[- ]?case, all[- ]caps, ^caps(?= only), capital letters?, (?:block )?capitals, capitali[sz]ed",
    "大写",
)
_ALL_OF_IT = re.compile(
    rf"{REPLY}|\b(?:all|only|entire(?:ly)?|everything|respond|write|type|always|letters)\b"
    r"|(?:^|use |, )lower|全部|所有|全文|一律|只|仅|用"
)
_SOME_OF_IT = finder(
    "words? (?:in|with|be), some, words, one, at least, hashtags?, keys?, labels?, names?, titles?, "
    "headings?, keywords?, first, codes?, acronyms?, values?, emphasis, sql",
    "单词 词语 首字母 强调 关键 金额 一些",
)
_OTHER_NAMES = {
    **dict.fromkeys(("中文", "汉语", "mandarin"), "chinese"),
    **dict.fromkeys(("英文", "英语"), "english"),
    **dict.fromkeys(("日文", "日语"), "japanese"),
    **dict.fromkeys(("韩文", "韩语"), "korean"),
    "法语": "french",
    "德语": "german",
    "西班牙语": "spanish",
    "葡萄牙语": "portuguese",
    "意大利语": "italian",
    "俄语": "russian",
    "泰语": "thai",
    "越南语": "vietnamese",
    "阿拉伯语": "arabic",
    "印地语": "hindi",
    "farsi": "persian",
}
_LANGUAGE = any_of(", ".join(sorted(name for name in LANGUAGES if " " not in name)), " ".join(_OTHER_NAMES))
_VARIETY = (
    r"(?:(?:the|only|plain|simple|simplified|traditional|formal|brazilian|british|american|us"
    r"|uk|clear|fluent|natural|standard|mexican|canadian|european|polite) ){0,3}"
)
_IN_LANGUAGE = re.compile(
    r"(?:(?<![a-z])(?:in|into|use|using|speak|only|back to|(?:switch|stick"
    rf"|translate[^.:]{{0,40}}) to|lang(?:uage)?(?: is|:| =)) {_VARIETY}"
    rf"|(?:用|以|成|为|回|说|语言:)(?:简体|繁[体體]|纯)?|^(?={_LANGUAGE} only))(?P<language>{_LANGUAGE})"
    r"(?! (?:history|law|culture|cuisine|food|grammar|class|literature|cities|schools?|words?"
    r"|terms?|names?|spelling|style|markets?)|[标名术单缩逗字])"
)
_SPEAKING = finder(
    "answer[a-z]*, respon[a-z]+, repl[a-z]+, writ[a-z]+, output, speak, use, using, translat[a-z]+, "
    "lang(?:uage)?, summar[a-z]+, explain, only, entirely, communicate, switch, be, it",
    "说 回答 回复 输出 撰写 写 翻译 作答 交流 用 语言 解释 介绍 总结 换 改",
)
_SAME_LANGUAGE = finder(
    "same language, (?:user|customer)'s language, language (?:that "
    "|in which )?(?:the )?(?:user|customer)s? (?:writes?|uses?|used|wrote)",
    "相同的?语言 用户(?:使用|提问|所用)?的语言",
)


class UsersLanguage(Language):
    """Stands for the language of the last user turn, until that turn is known."""


def read_case(clause: Clause) -> Iterator[Rule]:
    lower, upper = _LOWER.search(clause.plain), _UPPER.search(clause.plain)
    if not (lower or upper) or _SOME_OF_IT.search(
        clause.plain.replace("single word", "").partition(", even")[0]
    ):
        return
    for found, case, other in ((lower, Case("lower"), Case("upper")), (upper, Case("upper"), Case("lower"))):
        if not found or phrases.TOPIC.search(clause.plain[: found.start()][-20:]):
            continue
        if not clause.negated(found.start(), found.end()):
            if _ALL_OF_IT.search(clause.plain):
                yield case
        elif not re.search("all[- ]cap|全|in (?:upper|lower|cap)", clause.plain) and re.search(
            "letter|capitals|字母", clause.plain
        ):
            yield other


def read_language(clause: Clause) -> Iterator[Rule]:
    plain = clause.plain
    if _SAME_LANGUAGE.search(plain) and not clause.negated(len(plain)):
        yield UsersLanguage("english")
        return
    # In "Although X is in English, answer in Spanish", the order comes after the comma.
    plain = plain.rpartition(", ")[2] if plain.startswith(("although", "though", "while", "even")) else plain
    found = _IN_LANGUAGE.search(plain)
    if not found or clause.negated(found.start(), len(plain)) or not _SPEAKING.search(plain):
        return
    before = plain[: found.start()]
    others = set(
        re.findall(
            _LANGUAGE,
            re.sub(
                rf"(?:from|the|this|把|将)[^,]{{0,8}}?{_LANGUAGE}|{_LANGUAGE}(?= (?:text )?(?:in)?to)",
                "",
                plain,
            ),
        )
    )
    about_something_else = re.search(
        r"\b(?:say|mean|means|word|words|terms?|phrase|written|users?|customers?"
        r"|comments?|names?|keep|leave)\b|怎么说|术语|保留|注释",
        before,
    )
    if len(others) > 1 or (about_something_else and not re.search(rf"{REPLY}|respond|translate", before)):
        return
    if re.search("translat|翻译", plain) and re.search(
        r"\b(?:then|and) (?:explain|crit|give|tell|list)|然后|并|解释", clause.sentence
    ):
        return
    script = (
        "traditional "
        if re.search("繁|traditional", found[0])
        else "simplified "
        if re.search("简|simplified", found[0])
        else ""
    )
    language = _OTHER_NAMES.get(found["language"], found["language"])
    yield Language(script + language if language == "chinese" else language)
