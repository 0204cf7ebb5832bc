"""Reading how a reply must start and end."""

import re
from collections.abc import Iterator

from detectors.checks.catalog.counts import COUNTS
from detectors.checks.catalog.documents import Quoted
from detectors.checks.catalog.wording import EndsWith, RequiredWords, StartsWith
from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.phrases import QUOTE, any_of, finder
from detectors.checks.inference.quantities import value_of
from detectors.checks.rule import Rule

_LEAD_IN = (
    r"(?:[ :]{0,2}"
    + any_of(
        "the, this, a, an, literal, exact(?:ly)?, following, words?, phrases?, line, sentence, question, "
        "text, of, like, greeting, sign-off, disclaimer, tag, prefix, string, verbatim, signature, "
        "token, marker, closing, either"
    )
    + r")*+[ :]{0,3}"
)
_WHAT = r"(?: [a-z'\d-]{1,12}){0,5}?"
_STARTS = re.compile(
    rf"(?:(?:start|begin|open|prefix|preface|lead)(?:s|ing)?{_WHAT} (?:with|by saying)|prefix to"
    rf"|first (?:word|line|sentence){_WHAT} (?:be|is)){_LEAD_IN}"
    rf"|(?:[以用])(?={QUOTE}[^,]{{0,12}}(?:开头|开始|开场))|(?:开头"
    rf"|第一句)[^,{QUOTE[1:-1]}]{{0,6}}[是为写用加上说]:?"
)
_ENDS = re.compile(
    r"(?:(?:end|finish|close|conclude|sign[- ]off|sign)(?:s"
    rf"|ing)?{_WHAT} (?:with|as|in(?= a question)|by saying|by asking)|sign[- ]off:"
    rf"|(?:last|final|very end)(?: word| line| sentence| character)?{_WHAT} (?:be|is|read)){_LEAD_IN}"
    rf"|(?:[以用])(?={QUOTE}[^,]{{0,12}}(?:结尾|结束|收尾))|(?:结尾|末尾|最后"
    rf"|文末)[^,{QUOTE[1:-1]}]{{0,8}}[是为写用加上附说句]:?"
)
_ORDINALS = {
    word: place for place, word in enumerate(("first", "second", "third", "fourth", "fifth", "sixth"), 1)
}
_PARAGRAPH = re.compile(
    r"paragraph (\d)|(\d)(?:st|nd|rd|th) paragraph"
    rf"|({'|'.join(_ORDINALS)}) paragraph|第 ?([\d一二三四五六]) ?段"
)
_OTHER_PART = finder(
    "sections?, paragraphs?, sentences(?= )|each sentence, titles?, subject, headings?, names?, "
    "keys?, ids?, stanza, post ?script, conversation, questions, files?",
    "部分 段 标题 附言 说明 备注 每句",
)
_FULL_STOP = finder(
    "(?:trailing|final|ending|closing|end (?:it )?with an?) (?:period|full stop"
    "|dot), (?:period|full stop) at the end",
    "句号(?=结尾|。?$)",
)
_EACH_PIECE = re.compile(r"(?:each|every) (?:line|bullet|item)|每[行句]")
_A_QUESTION = re.compile(r"(?:with|in|asking|be) an? (?:follow-up |open |short )?question\b(?!:)")
_POSTSCRIPT = re.compile(r"P\.P\.S|P\.S\.")
_IN_QUOTES = re.compile(
    r"(?:wrap|put|enclose|surround)[a-z]* [^.]{0,60}double quot|double quot[a-z ]{1,14} around|双引号"
)
_TITLE = re.compile(r"double angular brackets|双尖括号")
_REPEAT = re.compile(
    r"repeat [^.]{0,30}(?:request|prompt|sentence|question|line|text)|重复[^,。]{0,8}(?:请求|要求|句子|提示)"
)


def read_edges(clause: Clause) -> Iterator[Rule]:
    plain = clause.plain
    if (postscript := _POSTSCRIPT.search(clause.source.words)) and re.search(
        "post ?script|add|end|附|添加|结尾", plain
    ):
        if not clause.negated(len(plain)):
            yield RequiredWords((postscript[0],))
        return
    if (start := _STARTS.search(plain)) and (options := _edge_words(clause, start)):
        never = clause.negated(start.start())
        if place := _PARAGRAPH.search(plain):
            number = next(filter(None, place.groups()))
            yield StartsWith(options, never, paragraph=_ORDINALS.get(number) or value_of(number) or 1)
        elif each := re.search(
            r"(?:each|every|all) (?:(line)|bullet|item|point|step)|每一?(?:(行)|[条点项](?!回|消息))",
            clause.sentence,
        ):
            yield StartsWith(options, never, each="line" if each[1] or each[2] else "item")
        elif not _OTHER_PART.search(plain) and not re.search(r"\b(?:lines?|bullets?|items?) start", plain):
            yield StartsWith(options, never)
    yield from _ending(clause)


def _ending(clause: Clause) -> Iterator[Rule]:
    end = _ENDS.search(clause.plain)
    if not end or _OTHER_PART.search(clause.plain[: end.end()]) or _EACH_PIECE.search(clause.plain):
        return
    if options := _edge_words(clause, end) or (("?",) if _A_QUESTION.search(clause.plain) else ()):
        yield EndsWith(options, clause.negated(end.start()))


def read_full_stop(clause: Clause) -> Iterator[Rule]:
    found = _FULL_STOP.search(clause.plain)
    if (
        found
        and clause.negated(found.start() + 1)
        and not re.search("bullet|item|each|heading|每", clause.sentence)
    ):
        yield EndsWith((".", "。"), never=True)


def _edge_words(clause: Clause, lead: re.Match[str]) -> tuple[str, ...]:
    options = clause.quoted_list(lead.end(), within=0)
    rest = clause.text[lead.end() :].strip()
    if not options and lead[0].rstrip().endswith(":"):
        written = re.split(
            "[:：]",
            clause.source.words,
            maxsplit=clause.sentence[: clause.sentence.find(lead[0]) + len(lead[0])].count(":"),
        )[-1]
        line = (
            written + clause.following.partition("\n")[0]
            if rest
            else clause.following.strip().partition("\n")[0]
        )
        options = (
            (line.strip(' "“”'),)
            if line.strip() and (not rest or not clause.following.partition("\n")[0].strip())
            else ()
        )
    elif not options and lead[0].endswith("word ") and len(rest.split()) == 1:
        options = (rest.rstrip("."),)
    elif not options and (
        tag := re.match(
            r"[A-Z_]{3,20}:?(?=\.?$)|<[A-Z_]{2,20}>|\[[A-Z][\w -]{1,20}\]|[A-Z]\w{1,20}:(?=\.?$)", rest
        )
    ):
        options = (tag[0],)
    return tuple(
        option
        for option in options
        if option.strip(" .") and not re.search(r"<[a-z ]+>|\{|\[[a-z _]+\]|\b[XN]\b|\.\.\.|…|XX|X$", option)
    )


def read_wrapping(clause: Clause) -> Iterator[Rule]:
    plain = clause.plain
    if (
        (quotes := _IN_QUOTES.search(plain))
        and not clause.negated(quotes.end())
        and re.search("entire|whole|response|整|全文|完整", clause.sentence)
    ):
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
