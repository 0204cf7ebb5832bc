"""Reading the language and the letter case of a reply."""

import re
from collections.abc import Iterator
from dataclasses import replace

from detectors.checks.catalog.answers import Pattern
from detectors.checks.catalog.language import LANGUAGES, Language
from detectors.checks.catalog.units import HAN
from detectors.checks.catalog.wording import Case
from detectors.checks.inference import phrases
from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.lifetimes import DURATION
from detectors.checks.inference.phrases import REPLY, any_of, finder
from detectors.checks.rule import Rule

_LOWER = finder("lower[- ]?cases?", "小写")
_UPPER = finder(
    "upper[- ]?case, all[- ]caps, ^caps(?= only), (?<=in )caps, capital "
    "letters?, (?:block )?capitals, capitali[sz]ed",
    "大写",
)
_ALL_OF_IT = re.compile(
    rf"{REPLY}|\b(?:all|only|entire(?:ly)?|everything|respond|write|type|always|letters|throughout)\b"
    r"|(?:^|use |[,:] |in )(?:lower|upper)|全部|所有|全文|一律|只|仅|用"
)
_SOME_OF_IT = finder(
    "words? (?:in|with|be), some, words, one, at least, hashtags?, keys?, labels?, names?, titles?, "
    "headings?, keywords?, first, codes?, acronyms?, values?, emphasis, sql",
    "单词 词语 首字母 强调 关键 金额 一些",
)
_EVERY_WORD = re.compile(r"single word|(?:all|every) (?:your |the )?words?|(?:including|even) [a-z ]+")
_OTHER_NAMES = {
    **dict.fromkeys(("中文", "汉语", "mandarin"), "chinese"),
    **dict.fromkeys(("英文", "英语"), "english"),
    **dict.fromkeys(("日文", "日语"), "japanese"),
    **dict.fromkeys(("韩文", "韩语"), "korean"),
    "繁体字": "chinese",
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
    "español": "spanish",
    "français": "french",
    "deutsch": "german",
    "português": "portuguese",
}
_LANGUAGE = any_of(", ".join(sorted(name for name in LANGUAGES if " " not in name)), " ".join(_OTHER_NAMES))
_CODES = {
    "en": "english",
    "fr": "french",
    "de": "german",
    "es": "spanish",
    "it": "italian",
    "pt": "portuguese",
    "nl": "dutch",
    "ja": "japanese",
    "ko": "korean",
    "zh": "chinese",
    "ru": "russian",
}
_CODE = re.compile(
    rf"(?:(?:lang(?:uage)?|locale) ?[:=] ?|(?:->|→) ?|(?:in|into|to) (?=\w\w-\w\w\b))({'|'.join(_CODES)})"
    r"(?:[-_][a-z]{2})?(?=\W*$| only|,)"
)
_VARIETY = (
    r"(?:(?:the|only|plain|simple|simplified|traditional|(?:in)?formal|brazilian|british|american|us|uk|clear"
    r"|fluent|natural|standard|mexican|canadian|european|polite|latin|swiss|castilian|neutral|everyday|modern"
    r"|idiomatic|casual|friendly|good|proper|easy|basic|business|quebec|colloquial|[abc][12]),? ){0,3}"
)
_IN_LANGUAGE = re.compile(
    r"(?:(?<![a-z])(?:in|into|us(?:e|ing)|speaks?|writes?|only|always|be|which is|expects?|out:|back to|(?:no"
    r"|any)thing but|(?:switch|stick|keep|chang|mov"
    rf"|translat|convert|locali[sz]|{_LANGUAGE})[^.:]{{0,40}} to|(?:lang(?:uage)?|{REPLY})(?: [a-z]+){{0,4}}?"
    rf"(?: is| are|:| ?=)) {_VARIETY}|(?:->|→) ?"
    rf"|(?:用|以|成|为|回|说|讲|是|写|输出|语言:|^(?=[全纯]))(?:简体|繁[体體]|纯|全|地道的?|标准的?)?"
    rf"|(?:^|(?<=[,:] )){_VARIETY}(?={_LANGUAGE}(?: only|, always| {REPLY}| please"
    r"| from| always| is the|回[答复]|输出)))"
    rf"(?P<language>{_LANGUAGE})"
    r"(?! (?:history|law|culture|cuisine|food|grammar|class|literature|cities|schools?|words?|speakers?"
    r"|terms?|names?|spelling|style|markets?|tutor|teacher|as a)|[标名术单缩逗字老教]|写的)"
)
_NO_OTHER = re.compile(rf"(?:outside of|other than|apart from|besides) ({_LANGUAGE}), no other language")
_MIXED_IN = re.compile("(?:夹[杂带]?|出现|包?含有?|混入|带)(?:任何)?(英文|中文|汉字)(?![标逗引括缩术])")
_LETTERS_OF = {"英文": "[A-Za-z]", "中文": f"[{HAN}]", "汉字": f"[{HAN}]"}
_ANY_MENTION = re.compile(rf"{_LANGUAGE}|lang|locale|语言|汉字|->|→| \w\w-\w\w\b")
_ALONE = re.compile(rf"{_VARIETY}({_LANGUAGE})\.?")
_SPEAKING = finder(
    f"""{REPLY}, answer[a-z]*, respon[a-z]+, repl[a-z]+, writ[a-z]+, speaks?, talk, chat, use, using, say,
    translat[a-z]+, lang(?:uage)?, summar[a-z]+, explain, only, entirely, communicat[a-z]+, switch, be, it,
    always, let's, expects?, stay, stick, continue, conduct[a-z]*, convers[a-z]+, served?, address, please,
    back, go(?:es)? out, locali[sz]e, render, from (?:now|here), give, deliver[a-z]*""",
    "说 讲 回答 回复 输出 撰写 写 翻译 译 作答 交流 用 语言 解释 介绍 总结 换 改",
)
_SAME_LANGUAGE = finder(
    """same language, (?:user|customer|sender|question|input)'s language, their (?:own )?language,
    (?:whatever|whichever) language, language of the (?:user|customer|question|message|input|query),
    language (?:that |in which )?(?:the )?(?:user|customer|they|question)s? (?:write|use|wrote|speak
    |[iw]a?s)d?s?""",
    "(?:相同|一致|同样|一样)的?语言 用户(?:使用|提问|所用)?的语言 什么语言",
)
# The language of what comes in: "even if they write in English", "from French", "把英文".
_OF_THE_INPUT = re.compile(
    r"(?:even (?:if|when|though)|although|though|regardless|no matter|whatever|whichever|无论|不管|即使)[^,]*"
    rf"|(?:from|the|this|not|never|than|把|将)(?:(?! in| to)[^,]){{0,8}}?{_LANGUAGE}(?! language)"
    rf"|{_LANGUAGE}(?= (?:[a-z]+ ){{0,2}}(?:in)?to {_VARIETY}{_LANGUAGE}| ?(?:->|→))"
)
_SOMETHING_ELSE = finder(
    "say, means?, words?, terms?, phrase, written, ^(?:users?|customers?), comments?, names?, leave, menus?",
    "怎么说 术语 保留 注释",
)
_SECOND_TASK = finder("(?:then|and) (?:explain|crit[a-z]+|give|tell|list)", "然后 并 解释")


class UsersLanguage(Language):
    """Stands for the language of the last user turn, until that turn is known."""


def read_case(clause: Clause) -> Iterator[Rule]:
    lower, upper = _LOWER.search(clause.plain), _UPPER.search(clause.plain)
    if not (lower or upper) or _SOME_OF_IT.search(_EVERY_WORD.sub("", clause.plain).partition(", even")[0]):
        return
    for found, case, other in ((lower, Case("lower"), Case("upper")), (upper, Case("upper"), Case("lower"))):
        if not found or phrases.TOPIC.search(clause.plain[: found.start()].rpartition(" in ")[2][-30:]):
            continue
        if not clause.negated(found.start(), found.end()):
            if _ALL_OF_IT.search(clause.plain):
                yield case
        elif not re.search("all[- ]cap|全|\\bin (?:upper|lower|cap)", clause.plain) and re.search(
            "letter|capitals|字母", clause.plain
        ):
            yield other


def read_language(clause: Clause) -> Iterator[Rule]:
    if not _ANY_MENTION.search(clause.plain):
        return
    plain = _OF_THE_INPUT.sub("x", clause.plain)
    if (mixed := _MIXED_IN.search(clause.plain)) and clause.negated(mixed.start(1)):
        yield Pattern(_LETTERS_OF[mixed[1]], never=True)
    elif code := _CODE.search(clause.plain):
        yield Language(_CODES[code[1]])
    elif sole := _NO_OTHER.search(clause.plain):
        yield Language(_OTHER_NAMES.get(sole[1], sole[1]))
    elif (alone := _ALONE.fullmatch(clause.plain)) and (clause.system or DURATION.search(clause.sentence)):
        yield Language(_OTHER_NAMES.get(alone[1], alone[1]))
    elif (found := _IN_LANGUAGE.search(plain)) and _is_of_the_reply(replace(clause, plain=plain), found):
        language = _OTHER_NAMES.get(found["language"], found["language"])
        if language == "chinese" and (script := re.search("(繁|traditional)|简|simplified", found[0])):
            language = "traditional chinese" if script[1] else "simplified chinese"
        yield Language(language)
    elif _mirrors_the_user(clause):
        yield UsersLanguage("english")


def _mirrors_the_user(clause: Clause) -> bool:
    same = _SAME_LANGUAGE.search(clause.plain)
    is_overruled = same and re.search(rf"{_LANGUAGE}|regardless|no matter|无论|不管", clause.sentence)
    return bool(same and not is_overruled and not clause.negated(same.start()))


def _is_of_the_reply(clause: Clause, found: re.Match[str]) -> bool:
    plain, before = clause.plain, clause.plain[: found.start()]
    if clause.negated(found.start("language"), len(plain)) and "thing but" not in found[0]:
        return False
    if len(set(re.findall(_LANGUAGE, plain))) > 1 or not (_SPEAKING.search(plain) or len(plain) < 25):
        return False
    if _SOMETHING_ELSE.search(before) and not re.search(rf"{REPLY}|respond|translate|you say", before):
        return False
    return not (re.search("translat|翻译", plain) and _SECOND_TASK.search(clause.sentence))
