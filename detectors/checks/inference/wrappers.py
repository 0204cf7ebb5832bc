"""Reading what goes around the answer, or must not: a preamble, quotes, a title, a postscript."""

import re
from collections.abc import Iterator

from detectors.checks.catalog.answers import Pattern
from detectors.checks.catalog.counts import COUNTS
from detectors.checks.catalog.documents import Quoted
from detectors.checks.catalog.wording import EndsWith, NoPreamble, RequiredWords, StartsWith
from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.edges import POSTSCRIPT
from detectors.checks.inference.phrases import ANSWERING, finder
from detectors.checks.rule import Rule

# Openings that prompts ban by name.
_OPENERS = {
    finder("preambles?, lead-ins?, pleasantries", "开场白 客套话?"): (
        *(
            "Sure",
            "Certainly",
            "Of course",
            "Absolutely",
            "Great question",
            "Here is",
            "Here's",
            "好的",
            "当然",
        ),
    ),
    finder("greetings?, greet, salutations?", "问候语? 打招呼 寒暄"): (
        "Hi",
        "Hello",
        "Hey",
        "Dear",
        "你好",
        "您好",
    ),
}
_ANSWER_ALONE = finder(
    f"""(?:{ANSWERING}|emit) (?:back |with |me )?(?:(?:only|just|nothing but) the
    |the [a-z -]{{1,30}} (?:alone|only|by itself|on its own)(?=\\W*$)), ^just the,
    (?:and |^)nothing (?:else|more)(?=\\W*$),
    (?:no|without(?: any)?) (?:(?:other|extra|surrounding) (?:text|words)(?! should
    | after)|preamble|intro|commentary|chit-?chat)""",
    "(?:[只仅]|直接)(?:输出|返回) 不要(?:任何)?(?:开场白|多余)",
)
_FULL_STOP = finder(
    """(?:trailing|final|ending|closing|terminal|end (?:it )?(?:with
    |in) an?) (?:period|full stop|dot|punctuation), (?:period|full stop|punctuation) at the end""",
    "句号(?=结尾|。?$)",
)
_IN_QUOTES = finder("double quot[a-z]*, in(?:side)? quot(?:es|ation marks)", "双引号")
_WRAPS = re.compile("wrap|put|enclose|surround|around|be in|inside|end with|引号")
_A_POSTSCRIPT = re.compile("(?:add|include|with) an? post ?script")
_TITLE = finder("double ang(?:ular|le) brackets, title[a-z ,.]{0,20}<<[a-z ]+", "双尖括号")
_REPEAT = re.compile(
    r"(?:repeat|restate|copy) [^.]{0,30}(?:request|prompt|sentence|question|line|text)|^repeat it\b"
    r"|重复[^,。]{0,8}(?:请求|要求|句子|提示)"
)


def read_banned_edges(clause: Clause) -> Iterator[Rule]:
    for name, openers in _OPENERS.items():
        if (found := name.search(clause.plain)) and clause.negated(*found.span()):
            yield StartsWith(openers, never=True)
    if _ANSWER_ALONE.search(clause.plain) and not re.search("then|followed|然后", clause.sentence):
        yield NoPreamble()
    found = _FULL_STOP.search(clause.plain)
    if (
        found
        and clause.negated(found.start() + 1)
        and not re.search("bullet|item|each|heading|每", clause.sentence)
    ):
        yield EndsWith((".", "。"), never=True)


def read_postscript(clause: Clause) -> Iterator[Rule]:
    marker = POSTSCRIPT.search(clause.source.words)
    asked = (
        re.search(r"post ?script|add|end|includ|p\.s|附|添加|结尾", clause.plain)
        if marker
        else _A_POSTSCRIPT.search(clause.plain)
    )
    if asked and not clause.negated(len(clause.plain)):
        yield RequiredWords((marker[0],)) if marker else Pattern(r"(?i)\bp\.? ?s\b|post ?script")


def read_wrapping(clause: Clause) -> Iterator[Rule]:
    plain = clause.plain
    quotes = _IN_QUOTES.search(plain)
    is_whole = quotes and re.search("entire|whole|response|answer|reply|整|全文|完整", clause.sentence)
    wraps = is_whole and _WRAPS.search(plain) and not re.search("keys|strings|titles?|names|terms", plain)
    if quotes and wraps and not clause.negated(quotes.end()):
        yield Quoted()
    if (title := _TITLE.search(plain)) and not clause.negated(title.start()):
        yield COUNTS["titles"](min=1)
    if (repeat := _REPEAT.search(plain)) and not clause.negated(repeat.start()) and not clause.system:
        first = re.search("first|before|then|beginning|先|然后", clause.sentence)
        verbatim = repeat[0].startswith(("repeat", "重复")) or re.search("word for word|verbatim", plain)
        if first and verbatim and (request := _request_to_repeat(clause)):
            yield StartsWith((request,))


def _request_to_repeat(clause: Clause) -> str:
    """The request stands on the other side of the paragraph that asks for the repeat."""
    text = clause.turn_text
    line_start = text.rfind("\n", 0, clause.source.start) + 1
    above, below = text[:line_start].strip(), clause.following.partition("\n")[2].strip()
    return above.partition("\n")[0] if "first line" in clause.plain else above or below
