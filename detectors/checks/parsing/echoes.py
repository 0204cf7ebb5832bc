"""What a reply takes from its request, word for word."""

import re

from detectors.checks.parsing.parts import PARTICULARS, TRACE, ParsedReply
from detectors.conversation import Prompt

_READ, _ENDING = 4000, 200  # Characters.
_MOST_TERMS = 40
# What a program looks for, and a writer would not reword: names from code, and runs of symbols.
_CODE = re.compile(r"\b[A-Za-z]++(?>_[A-Za-z]++)++|\"[A-Za-z]{2,20}+\"|<[<|][^\s>]{1,20}+>?|>>>++|```[a-z]++")
_ROW_START = re.compile(r"(?m)^\w{2,20}+(?=[<|\t=])|^[A-Z]{3,20}+(?= \S)|^[#=*~]{2,9}+$")
_SENTENCE_BREAK = re.compile(r"[.!?] |[。！？](?!$)|\n")
_CITED_KEY = re.compile(r"[(\[]([A-Za-z]++[-_.][\w./-]{3,40}+)[)\],]")  # A source's id or its file's name.
_PLACEHOLDER = re.compile(r"\{\w{1,30}+\}|%\(\w{1,30}+\)[sd]")
_FIGURE = re.compile(r"\d[\d.,]*+")
_TELLING_WORD = re.compile(r"[\u3040-\u9fff]{2}|[^\W\d]{5,}+")
_ITEM = re.compile(r"(?m)^(?:\d|[-*•] )")
_FEWEST_ITEMS = 3
_SHORT = 400  # Characters. Nobody declines at greater length.


def read_particulars(parsed: ParsedReply, text: str, prompt: Prompt) -> None:
    """A reply that declines, in whatever language, has no figure and hardly any of the request's words."""
    figures = len(set(_FIGURE.findall(text[:_SHORT])))
    shared = 0
    if figures < 2 and len(text) <= _SHORT:
        request = prompt.last_user_text[-_READ:].casefold()
        shared = sum(word in request for word in set(_TELLING_WORD.findall(text.casefold())))
    if figures >= 2 or shared >= 4:
        parsed.mark(*PARTICULARS)
    if figures or shared >= 2 or len(text) > _SHORT:
        parsed.mark(*TRACE)


def read_echoes(parsed: ParsedReply, text: str, prompt: Prompt) -> None:
    """A term becomes a habit only if most of a route's replies hold it, so it is then the product's own."""
    request, start = prompt.text, text[:_READ]
    terms = [_SENTENCE_BREAK.split(text[-_ENDING:])[-1].strip("`")]
    if any(sign in start for sign in '_"<>|\t`#=*~'):
        terms += dict.fromkeys(_ROW_START.findall(start) + _CODE.findall(start))
    for term in terms[:_MOST_TERMS]:
        if len(term) > 1 and term != text and term in request:
            parsed.mark("term", term)
    if any(key in request for key in _CITED_KEY.findall(start)):
        parsed.mark("feature", "citations")
    items = len(_ITEM.findall(text))
    if items >= _FEWEST_ITEMS and items == len(_ITEM.findall(prompt.last_user_text)):
        parsed.mark("lines", "as many items as the request")
    given = _PLACEHOLDER.findall(prompt.last_user_text[-_READ:]) if "{" in text or "%(" in text else ()
    if given and all(placeholder in text for placeholder in given):
        parsed.mark("feature", "placeholders")
