"""What free text holds that another wording would keep: figures, units, names, links, and who has what."""

import re
from collections import Counter

from detectors.checks.catalog.behaviour import Refusal
from detectors.checks.parsing.parts import PAIRED_BY, Mark, ParsedReply, any_of, plain_number, synonyms
from detectors.conversation import Prompt, Reply

_SHORT = 600  # Characters. A longer reply picks its details anew each time.
_READ = 4000
_UNITS, _NUMBER_WORDS = synonyms("units"), synonyms("number_words")
_AMOUNT = re.compile(r"([$€£¥₹]?)(\d++(?>[.,]\d++)*+)[ -]?(°?[^\W\d]++|[%$€£])?")
_CAPITALISED = re.compile(r"[A-ZÀ-ÞА-Я][^\W\d]{2,}+")
_NAME_IN_A_SLOT = re.compile(
    rf"\b([a-zà-ÿа-я]++|{any_of('greetings')}) ({_CAPITALISED.pattern})(?= ?(\w++|\S|$))"
)
_OTHER_NAME = "?"
_WORD = re.compile(r"[^\W\d]++")
_LINK = re.compile(r"https?://(?:www\.)?([^\s<>\"'`)\]#]++)")
_NO_ANSWER = re.compile(rf"(?i){any_of('no_answer')}\.?")
_OWNED = re.compile(r"[^\W\d]{4,}+|\d[\d.]*(?<!\.)")
_COUNTER = re.compile(r"\d|\b\w$")  # "Step 2" and "Option B" are places in a list, which own nothing.
_MOST_ROWS, _MOST_OWNED = 12, 40


def read_details(parsed: ParsedReply, text: str, prompt: Prompt) -> None:
    parsed.add_details("the links", (link.rstrip("/.,;:!?*") for link in _LINK.findall(text[:_READ])))
    if len(text) <= _SHORT:
        text, request = _LINK.sub("", text), prompt.text
        _read_amounts(parsed, text, request)
        _read_names(parsed, text, request)


def _read_amounts(parsed: ParsedReply, text: str, request: str) -> None:
    """Figures from the model's own knowledge come and go with the wording, so details are the request's."""
    amounts = _AMOUNT.findall(text)
    spelled = (_NUMBER_WORDS[word] for word in _NUMBER_WORDS.keys() & _WORD.findall(text.lower()))
    figures = {plain_number(number) for _, number, _ in amounts}.union(spelled)
    given = request.replace(",", "")
    parsed.add_details("the details", (figure for figure in figures if figure.replace(",", "") in given))
    units = ((_UNITS.get(sign or word.lower()), number) for sign, number, word in amounts)
    parsed.add_details("the units", (f"{unit}{PAIRED_BY}{plain_number(n)}" for unit, n in units if unit))


def _read_names(parsed: ParsedReply, text: str, request: str) -> None:
    """Each name with the words on either side, and alone. Those that the request lacks all count as one."""
    if Mark("language", "german") in parsed.marks:  # Every noun would pass for a name.
        return
    if slots := _NAME_IN_A_SLOT.findall(text):
        given = {word for word in _CAPITALISED.findall(text) if word in request}
        pairs = [(name if name in given else _OTHER_NAME, f"{left} {right}") for left, name, right in slots]
        pairs += ((name, "") for name in (*given, _OTHER_NAME))
        parsed.add_details("the names", map(PAIRED_BY.join, pairs))


def read_stance(parsed: ParsedReply, text: str) -> None:
    """For the one text in a wrapper, where the check for refusals does not look."""
    declines = _NO_ANSWER.fullmatch(text) or Refusal().check(Reply(text)).cause
    parsed.add_details("the stance", ["declines" if declines else "answers"])


def read_owners(parsed: ParsedReply, prompt: Prompt) -> None:
    """Each of the request's words and figures that stands in just one row, with that row's owner."""
    rows = [(owner, text) for owner, text in parsed.rows[:_MOST_ROWS] if not _COUNTER.search(owner)]
    if len(rows) < 2:
        return
    request = set(_OWNED.findall(prompt.last_user_text[-_READ:].casefold()))
    pairs = {
        (word, owner.casefold())
        for owner, text in rows
        for word in request.intersection(_OWNED.findall(text[:_SHORT].casefold()))
    }
    owners = Counter(word for word, _ in pairs)
    owned = sorted(f"{owner}{PAIRED_BY}{word}" for word, owner in pairs if owners[word] == 1)
    parsed.add_details("the owners", owned[:_MOST_OWNED])
