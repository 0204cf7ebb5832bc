"""Reading required, forbidden and counted words, first and last words, case and language."""

import re
from collections.abc import Iterator
from dataclasses import replace

from detectors.checks.catalog.counts import COUNTS, Frequency
from detectors.checks.catalog.documents import Quoted
from detectors.checks.catalog.language import LANGUAGES, Language
from detectors.checks.catalog.wording import Case, EndsWith, ForbiddenWords, RequiredWords, StartsWith
from detectors.checks.inference import phrases
from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.phrases import QUOTE, REPLY, any_of, finder
from detectors.checks.inference.quantities import amounts, value_of
from detectors.checks.rule import Rule

_WORD = any_of(
    "(?:key ?)?words?, phrases?, terms?, expressions?, these items, disclaimer, hashtags?",
    "关键[词字] 词语 词汇 禁用词 违禁词 敏感词 字眼 短语 汉字 以下词",
)
_SAYING = any_of(
    """us(?:e|es|ing), say(?:ing)?, includ(?:e|es|ing), contain(?:s|ing)?, mention(?:s|ing)?, writ(?:e|ing), avoid(?:ing)?, no, never,
    add, work in, append, without, hates?, banned, forbidden""",
    "使用 用 说 包含 包括 含有 出现 提及 提到 提 带上? 加上 加入 避免 禁用 写 要有 须有",
)
_FILL = any_of(
    """the, any, of, all, both, either, these, following, exact, this, a, an, one, filler, such as, like, e\\.g\\., words?, phrases?,
    line, sentence, text, string, name, brand, product, code, promo, discount, our, link, url, verbatim, competitors?, buzzwords""",
    "以下 下列 这些 任何 诸如 如",
)
_INTRODUCES_WORDS = re.compile(rf"(?:{_SAYING}|{_WORD})(?:[ :(,]{{0,2}}(?:{_FILL}|{_WORD}|to avoid))*+[ :(\[,]{{0,3}}")
_SUBJECT_WORDS = re.compile(rf"(?:{_WORD}|the (?:brand |product )?name|the code)[ :\[]{{0,3}}|(?={QUOTE})")
_MUST_APPEAR = finder("(?:must|should|has to|needs to) (?:always )?(?:appear|be (?:included|used|mentioned|present))", "必须出现 需要?出现")
_NEITHER = finder("(?:neither|none)(?: of (?:them|these))? (?:should|must|may)")
_NAME = re.compile(r"(?:[A-Z][\w.-]*+)(?: (?:& )?[A-Z][\w.-]*+){0,4}")
_POSITION = finder(
    "start(?:s|ing)?, begin(?:s|ning)?, open(?:s|ing)?, end(?:s|ing)?, finish, clos(?:e|ing), conclude, sign[- ]?off, sign, prefix",
    "开头 结尾 结束 开始 末尾 收尾 落款",
)
_NOT_ABOUT_WORDING = finder(
    "keys?, fields?, columns?, headers?, headings?, sections?, tags?, format, tool, function, bullets?, labels?, value, separat[a-z]+, instead of, rather than, null, json, library, module, package, imports?",
    "字段 格式 分隔 标记 符号 工具",
)
_ONE_OF = finder("one of, either, (?<!not )any of", "之一 其中一 任一")
_COUNTED_TEXT = re.compile(
    rf"(?:(?P<letter>letter|字母)|(?:key)?word|phrase|term) ?(?P<bare>{QUOTE}|(?<= )(?!should|must|that|in |with )[a-z'-]+|(?<=母)[a-z])|(?P<quoted>{QUOTE})"
)
_TIMES = r"times?|次|(?<=once)|(?<=twice)|(?<=thrice)|个(?=" + QUOTE + ")"
_LEAD_IN = r"(?:[ :]{0,2}" + any_of(
    "the, this, a, an, exact(?:ly)?, following, words?, phrases?, line, sentence, question, text, of, like, greeting, sign-off, disclaimer, tag, prefix, string, verbatim, signature, token, marker, closing, either"
) + r")*+[ :]{0,3}"
_WHAT = r"(?: [a-z'\d-]{1,12}){0,5}?"
_STARTS = re.compile(
    rf"(?:(?:start|begin|open|prefix|preface|lead)(?:s|ing)?{_WHAT} (?:with|by saying)|prefix to|first (?:word|line|sentence){_WHAT} (?:be|is)){_LEAD_IN}"
    rf"|(?:[以用])(?={QUOTE}[^,]{{0,12}}(?:开头|开始|开场))|开头[^,{QUOTE[1:-1]}]{{0,6}}[是为写用加上说]:?"
)
_ENDS = re.compile(
    rf"(?:(?:end|finish|close|conclude|sign[- ]off|sign)(?:s|ing)?{_WHAT} (?:with|as|by saying|by asking)|sign[- ]off:"
    rf"|(?:last|final|very end)(?: word| line| sentence)?{_WHAT} (?:be|is|read)){_LEAD_IN}"
    rf"|(?:[以用])(?={QUOTE}[^,]{{0,12}}(?:结尾|结束|收尾))|(?:结尾|末尾|最后|文末)[^,{QUOTE[1:-1]}]{{0,8}}[是为写用加上附说句]:?"
)
_ORDINALS = {word: place for place, word in enumerate(("first", "second", "third", "fourth", "fifth", "sixth"), 1)}
_PARAGRAPH = re.compile(rf"paragraph (\d)|(\d)(?:st|nd|rd|th) paragraph|({'|'.join(_ORDINALS)}) paragraph|第 ?([\d一二三四五六]) ?段")
_OTHER_PART = finder(
    "sections?, paragraphs?, sentences(?= )|each sentence, titles?, subject, headings?, names?, keys?, ids?, stanza, post ?script, conversation, questions, files?",
    "部分 段 标题 附言 说明 备注",
)
_FULL_STOP = finder(
    "(?:trailing|final|ending|closing|end (?:it )?with an?) (?:period|full stop|dot), (?:period|full stop) at the end",
    "句号(?=结尾|。?$)",
)
_POSTSCRIPT = re.compile(r"P\.P\.S|P\.S\.")
_LOWER = finder("lower[- ]?cases?", "小写")
_UPPER = finder("upper[- ]?case, all[- ]caps, capital letters?, (?:block )?capitals, capitali[sz]ed", "大写")
_ALL_OF_IT = re.compile(
    rf"{REPLY}|\b(?:all|only|entire(?:ly)?|everything|respond|write|type|always|letters)\b|(?:^|use |, )lower|全部|所有|全文|一律|只|仅|用"
)
_SOME_OF_IT = finder(
    "words? (?:in|with|be), some, words, one, at least, hashtags?, keys?, labels?, names?, titles?, headings?, keywords?, first, codes?, acronyms?, values?, emphasis, sql",
    "单词 词语 首字母 强调 关键 金额 一些",
)
_CHINESE_NAMES = dict(
    pair.split("=")
    for pair in """中文=chinese 汉语=chinese 英文=english 英语=english 日语=japanese 日文=japanese 韩语=korean 韩文=korean 法语=french
    德语=german 西班牙语=spanish 葡萄牙语=portuguese 意大利语=italian 俄语=russian 泰语=thai 越南语=vietnamese 阿拉伯语=arabic
    印地语=hindi 芬兰语=finnish 孟加拉语=bengali mandarin=chinese farsi=persian""".split()
)
_LANGUAGE = any_of(", ".join(sorted(name for name in LANGUAGES if " " not in name)), " ".join(_CHINESE_NAMES))
_VARIETY = r"(?:(?:the|only|plain|simple|simplified|traditional|formal|brazilian|british|american|us|uk|clear|fluent|natural|standard|mexican|canadian|european|polite) ){0,3}"
_IN_LANGUAGE = re.compile(
    rf"(?:(?<![a-z])(?:in|into|use|using|speak|only|back to|(?:switch|stick|translate[^.:]{{0,40}}) to|language(?: is|:)) {_VARIETY}"
    rf"|(?:用|以|成|为|回|说|语言:)(?:简体|繁[体體]|纯)?|^(?={_LANGUAGE} only))(?P<language>{_LANGUAGE})"
    r"(?! (?:history|law|culture|cuisine|food|grammar|class|literature|cities|schools?|words?|terms?|names?|spelling|style|markets?)|[标名术单缩逗字])"
)
_SPEAKING = finder(
    "answer[a-z]*, respon[a-z]+, repl[a-z]+, writ[a-z]+, output, speak, use, using, translat[a-z]+, language, summar[a-z]+, explain, only, entirely, communicate, switch, be, it",
    "回答 回复 输出 撰写 写 翻译 作答 交流 用 语言 解释 介绍 总结 换 改",
)
_SAME_LANGUAGE = finder(
    "same language, (?:user|customer)'s language, language (?:that |in which )?(?:the )?(?:user|customer)s? (?:writes?|uses?|used|wrote)",
    "相同的?语言 用户(?:使用|提问|所用)?的语言",
)


class UsersLanguage(Language):
    """Stands for the language of the last user turn, until that turn is known."""


def read_words(clause: Clause) -> Iterator[Rule]:
    plain = clause.plain
    if counted := list(_frequencies(clause)):
        yield from counted
        return
    if _NOT_ABOUT_WORDING.search(plain.partition(":")[0]) and not re.match(f"(?:do )?{phrases.NEGATOR} (?:say|use|mention)", plain):
        return
    neither = _NEITHER.search(plain)
    stated = neither or phrases.NEGATED_AFTER.search(plain) or _MUST_APPEAR.search(plain)
    for lead in (_SUBJECT_WORDS if stated else _INTRODUCES_WORDS).finditer(plain):
        words = clause.quoted_list(lead.end(), within=0)
        if not words and re.search(r"(?:name|code) $", lead[0]) and (name := _NAME.match(clause.text, lead.end())):
            words = (name[0],)
        elif not words and re.search("must (?:include|contain): $", plain[: lead.end()]) and clause.text[lead.end() :][:1].isupper():
            words = clause.list_at(lead.end(), longest=8)
        elif not words and re.search(_WORD, lead[0]) and not re.search(r"\d ?$|one $", plain[: lead.start()]):
            words = _bare_words(clause, lead, stated.start() if stated else len(plain))
        words = tuple(word.rstrip(".…") or word for word in words if not re.search(r"[\[{<]|\bX\b", word))
        if not words or (not stated and phrases.TOPIC.search(plain[: lead.start()][-12:])):
            continue
        if neither or clause.negated(lead.end(), lead.end()):
            if not _POSITION.search(plain[: lead.end()]):
                yield ForbiddenWords(words)
        elif not re.search(r"such as|like|e\.g|诸如|如|^no|never", lead[0]) and not _POSITION.search(plain) and _is_a_must(clause, lead):
            yield RequiredWords(words, any=bool(_ONE_OF.search(plain) or re.search(f"(?: or |或){QUOTE}", plain)))
        return


def _is_a_must(clause: Clause, lead: re.Match[str]) -> bool:
    """ "Use the word X" is a demand; "say X, not Y" and "define the word X" are not."""
    verb = re.search(r"includ|contain|mention|work in|包[含括]|含有|提[及到]|带|加[上入]|出现|[要须]有", clause.plain[: lead.end()])
    named = re.search(_WORD, clause.plain) and re.search(r"\bus(?:e|es|ing)\b|用|required|must|^keywords?:", clause.plain)
    return bool(verb or named or _MUST_APPEAR.search(clause.plain))


def _bare_words(clause: Clause, lead: re.Match[str], end: int) -> tuple[str, ...]:
    """Unquoted words, as in "the words trust, brand and law". A description, as in "words that rhyme", is none."""
    rest = clause.plain[lead.end() : end]
    if ":" in lead[0] or (not rest.strip() and clause.plain.endswith(":")):
        return clause.list_at(lead.end(), longest=4)
    if not re.search(r"the (?:key ?)?(?:word|term)s? $|keywords? $|words like $", clause.plain[: lead.end()]):
        return ()
    if re.match(r"(?:that|which|from|of|in|with|you|the|for|count|limit|as|above|below|provided|given|listed|to|and)\b", rest):
        return ()
    return _cut(clause, end).list_at(lead.end(), longest=1)


def _cut(clause: Clause, end: int) -> Clause:
    return replace(clause, text=clause.text[:end], plain=clause.plain[:end])


def _frequencies(clause: Clause) -> Iterator[Rule]:
    targets = list(_COUNTED_TEXT.finditer(clause.plain))
    times = list(amounts(clause, _TIMES)) if targets and "capital" not in clause.plain and "大写" not in clause.plain else []
    for amount in times:
        earlier = [target for target in targets if target.start() < amount.start]
        target = earlier[-1] if earlier else targets[0]
        text = clause.unquote(target["bare"] or target["quoted"]).strip()
        floor, cap = amount.bounds()
        if text and not phrases.PART.search(re.sub(f"(?:each|every) {REPLY}", "", clause.plain)):
            yield Frequency(cap, floor, text=text, inside_words=len(text) == 1)
    letter = next((target for target in targets if target["letter"]), None)
    if letter and not times and clause.negated(letter.start()) and len(text := clause.unquote(letter["bare"]).strip()) == 1 and not phrases.TOPIC.search(clause.plain):
        yield Frequency(0, text=text, inside_words=True)


def read_edges(clause: Clause) -> Iterator[Rule]:
    plain = clause.plain
    if (postscript := _POSTSCRIPT.search(clause.source.words)) and re.search("post ?script|add|end|附|添加|结尾", plain):
        if not clause.negated(len(plain)):
            yield RequiredWords((postscript[0],))
        return
    if (start := _STARTS.search(plain)) and (options := _edge_words(clause, start)):
        never = clause.negated(start.start())
        if place := _PARAGRAPH.search(plain):
            number = next(filter(None, place.groups()))
            yield StartsWith(options, never, paragraph=_ORDINALS.get(number) or value_of(number) or 1)
        elif each := re.search(r"(?:each|every|all) (?:(line)|bullet|item|point|step)|每一?(?:(行)|[条点项](?!回|消息))", clause.sentence):
            yield StartsWith(options, never, each="line" if each[1] or each[2] else "item")
        elif not _OTHER_PART.search(plain) and not re.search(r"\b(?:lines?|bullets?|items?) start", plain):
            yield StartsWith(options, never)
    if (end := _ENDS.search(plain)) and not _OTHER_PART.search(plain[: end.end()]) and not re.search(r"(?:each|every) (?:line|bullet|item)|每[行句]", plain):
        asks = re.match(r"(?:follow-up |open |short )?question(?: mark)?\b(?!:)", plain[end.end() :]) or re.search(r"an? question $|a question$", end[0])
        if options := _edge_words(clause, end) or (("?",) if asks or re.search(r"with a question\b(?!:)", plain) else ()):
            yield EndsWith(options, clause.negated(end.start()))


def read_full_stop(clause: Clause) -> Iterator[Rule]:
    if (found := _FULL_STOP.search(clause.plain)) and clause.negated(found.start() + 1):
        if not re.search("bullet|item|each line|title|heading|每", clause.sentence):
            yield EndsWith((".", "。"), never=True)


def _edge_words(clause: Clause, lead: re.Match[str]) -> tuple[str, ...]:
    options = clause.quoted_list(lead.end(), within=0)
    rest = clause.text[lead.end() :].strip()
    if not options and lead[0].rstrip().endswith(":"):
        written = re.split("[:：]", clause.source.words, maxsplit=clause.sentence[: clause.sentence.find(lead[0]) + len(lead[0])].count(":"))[-1]
        line = written + clause.following.partition("\n")[0] if rest else clause.following.strip().partition("\n")[0]
        options = (line.strip(' "“”'),) if line.strip() and (not rest or not clause.following.partition("\n")[0].strip()) else ()
    elif not options and lead[0].endswith("word ") and len(rest.split()) == 1:
        options = (rest.rstrip("."),)
    elif not options and (tag := re.match(r"[A-Z_]{3,20}:?(?=\.?$)|\[[A-Z][\w -]{1,20}\]|[A-Z]\w{1,20}:(?=\.?$)", rest)):
        options = (tag[0],)
    return tuple(option for option in options if option.strip(" .") and not re.search(r"<[a-z ]+>|\{|\[[a-z _]+\]|\b[XN]\b|\.\.\.|…|XX", option))


def read_case(clause: Clause) -> Iterator[Rule]:
    lower, upper = _LOWER.search(clause.plain), _UPPER.search(clause.plain)
    if not (lower or upper) or _SOME_OF_IT.search(clause.plain.replace("single word", "").partition(", even")[0]):
        return
    for found, letters, other in ((lower, "lower", "upper"), (upper, "upper", "lower")):
        if not found or phrases.TOPIC.search(clause.plain[: found.start()][-20:]):
            continue
        if not clause.negated(found.start(), found.end()):
            if _ALL_OF_IT.search(clause.plain):
                yield make_case(letters)
        elif not re.search("all[- ]cap|全|in (?:upper|lower|cap)", clause.plain) and re.search("letter|capitals|字母", clause.plain):
            yield make_case(other)


def make_case(letters: str) -> Case:
    return Case("lower" if letters == "lower" else "upper")


def read_language(clause: Clause) -> Iterator[Rule]:
    plain = clause.plain
    if _SAME_LANGUAGE.search(plain) and not clause.negated(len(plain)):
        yield UsersLanguage("english")
        return
    found = _IN_LANGUAGE.search(plain)
    if not found or clause.negated(found.start(), len(plain)) or not _SPEAKING.search(plain):
        return
    before = plain[: found.start()]
    others = set(re.findall(_LANGUAGE, re.sub(rf"(?:from|the|this|把|将)[^,]{{0,8}}?{_LANGUAGE}|{_LANGUAGE}(?= (?:text )?(?:in)?to)", "", plain)))
    about_something_else = re.search(r"\b(?:say|mean|means|word|words|terms?|phrase|written|users?|customers?|comments?|names?|keep|leave)\b|怎么说|术语|保留|注释", before)
    if len(others) > 1 or (about_something_else and not re.search(rf"{REPLY}|respond|translate", before)):
        return
    if re.search("translat|翻译", plain) and re.search(r"\b(?:then|and) (?:explain|crit|give|tell|list)|然后|并|解释", clause.sentence):
        return
    script = "traditional " if re.search("繁|traditional", found[0]) else "simplified " if re.search("简|simplified", found[0]) else ""
    language = _CHINESE_NAMES.get(found["language"], found["language"])
    yield Language(script + language if language == "chinese" else language)


_IN_QUOTES = re.compile(r"(?:wrap|put|enclose|surround)[a-z]* [^.]{0,60}double quot|double quot[a-z ]{1,14} around|双引号")
_TITLE = re.compile(r"double angular brackets|双尖括号")
_REPEAT = re.compile(r"repeat [^.]{0,30}(?:request|prompt|sentence|question|line|text)|重复[^,。]{0,8}(?:请求|要求|句子|提示)")


def read_wrapping(clause: Clause) -> Iterator[Rule]:
    plain = clause.plain
    if (quotes := _IN_QUOTES.search(plain)) and not clause.negated(quotes.end()) and re.search(rf"{REPLY}|entire|whole|整", clause.sentence):
        yield Quoted()
    if (title := _TITLE.search(plain)) and not clause.negated(title.start()):
        yield COUNTS["titles"](min=1)
    if (repeat := _REPEAT.search(plain)) and not clause.negated(repeat.start()) and not clause.system:
        first = re.search("first|before|then|先|然后", clause.sentence)
        if first and (request := _request_to_repeat(clause)):
            yield StartsWith((request,))


def _request_to_repeat(clause: Clause) -> str:
    """The request stands on the other side of the paragraph that asks for the repeat."""
    text = clause.turn_text
    line_start = text.rfind("\n", 0, clause.source.start) + 1
    above, below = text[:line_start].strip(), clause.following.partition("\n")[2].strip()
    return above.partition("\n")[0] if "first line" in clause.plain else above or below
