"""Runs of words that might be a name, and what stands around them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from spacy.lang.en.stop_words import STOP_WORDS

from monitor.privacy.recognizers import name_words as cues
from monitor.privacy.recognizers.lexicon import PARTICLES, WORD, Lexicon, Look

_LONGEST_NAME, _LONGEST_CUE, _LONGEST_GAP, _SURROUNDINGS = 6, 3, 12, 8
_CODE_BEFORE = re.compile(r"(?:[A-Za-z)\]]\.|[_$<\\/{`0-9]|::)\Z")
_CODE_AFTER = re.compile(r"[_(\[=0-9]|\.[a-z]|::|[ ]=")
_AFTER_A_SUBJECT = re.compile(r"[ ]?'s|[ ](?:is|was|has|had|and|will|would|did|does|got|went|\w+ed)\b")
_CAMEL_PAIR = re.compile(r"([A-Z][a-z]{2,})([A-Z][a-z]{2,})")
_TELLING = (Look.NAME, Look.UNKNOWN)


class Word(NamedTuple):
    start: int
    end: int
    lower: str
    is_capitalised: bool  # Not in lower case, and not all in capitals.
    is_initial: bool
    look: Look


@dataclass
class Mention:
    text: str
    words: list[Word]
    before: list[Word]
    after: list[Word]
    lexicon: Lexicon

    def __post_init__(self) -> None:
        self.start, self.end = self.words[0].start, self.words[-1].end
        full_words = [word for word in self.words if not word.is_initial and word.lower not in PARTICLES]
        self.looks = {word.look for word in full_words}
        self.is_capitalised = any(word.is_capitalised for word in self.words)
        self.gap_before = self.text[self.before[-1].end : self.start][-_LONGEST_GAP:] if self.before else "\n"
        self._next = self.text[self.end : self.end + _LONGEST_GAP]
        previous = [word.lower for word in self.before[-_LONGEST_CUE:]]
        self._lead_ins = [" ".join(previous[skip:]) for skip in range(len(previous))]

    def follows(self, phrases: frozenset[str]) -> bool:
        return not phrases.isdisjoint(self._lead_ins)

    def precedes(self, phrases: frozenset[str]) -> bool:
        following = [word.lower for word in self.after[:3] if word.lower != "s"][:2]
        is_adjacent = re.match(r"(?:'s)?,?[ ]\w", self._next)
        return bool(is_adjacent and following) and (following[0] in phrases or " ".join(following) in phrases)

    @property
    def spelling(self) -> str:
        return self.text[self.start : self.end]

    @property
    def phrase(self) -> str:
        return " ".join(word.lower for word in self.words)

    @property
    def is_code(self) -> bool:
        before = self.text[max(0, self.start - 2) : self.start]
        is_glued = re.search(r"\w\w[._]\w", self.spelling)
        is_in_code = _CODE_BEFORE.search(before) and not self.follows(cues.TITLES)
        return bool(is_glued or is_in_code or _CODE_AFTER.match(self._next))

    @property
    def could_be_anyone(self) -> bool:
        """Not a placeholder or a piece of a sentence, even where a name is due."""
        first = self.words[0]
        if first.lower in cues.NEVER_NAMES or self.gap_before.endswith("= "):
            return False
        if first.look is not Look.ORDINARY or (first.is_initial and len(self.words) > 1):
            return True
        is_quoted = self.gap_before[-1:] == self._next[:1] == '"'
        return (first.is_capitalised or is_quoted) and (first.lower not in STOP_WORDS or is_quoted)

    @property
    def has_title(self) -> bool:
        """Not `200 ms latency`, `MS Word` or `don't miss Kyoto`."""
        title = self.before[-1]
        return title.is_capitalised or (
            title.lower not in ("ms", "miss", "rev", "lt", "mx", "sr", "professor")
        )

    @property
    def is_beside_a_thing(self) -> bool:
        return (self.follows(cues.THINGS_BEFORE) and self.gap_before == " ") or self.precedes(
            cues.THINGS_AFTER
        )

    @property
    def is_cut_short(self) -> bool:
        """More capitalised words follow, as in a product's name."""
        return bool(re.match(r"[ ][A-Z0-9]", self._next))

    @property
    def is_speaker(self) -> bool:
        return self.gap_before.endswith(("\n", "] ")) and self._next.startswith(": ") and self.is_listed

    @property
    def is_listed(self) -> bool:
        return Look.EITHER not in self.looks or (self.lexicon.score(self.words[0].lower) or 0) > 0.25

    @property
    def opens_sentence(self) -> bool:
        return bool(re.search(r"""[\n.!?:"*#-]\W*\Z""", self.gap_before))

    @property
    def is_subject(self) -> bool:
        return bool(_AFTER_A_SUBJECT.match(self._next))

    @property
    def is_possessive(self) -> bool:
        return self._next.startswith("'s")

    @property
    def takes_an_object(self) -> bool:
        """As in `then Bill the department`."""
        return bool(re.match(r"[ ](?:the|an?|each|every|all|it|them|your|this)\b", self._next))

    @property
    def is_salutation(self) -> bool:
        """Alone on its line, above or below a message."""
        is_first = self.start == 0 and self._next.startswith(",")
        return is_first or ("\n" in self.gap_before and bool(self.before) and self.end == len(self.text))

    @property
    def ends_line(self) -> bool:
        return bool(re.match(r"""[.!]?[ ]*(?:[\r\n",(|]|$)""", self._next))

    @cached_property
    def is_foreign(self) -> bool:
        """In another language every word is unknown, and the English model tags at random."""
        around = [word.lower for word in (*self.before, *self.after) if len(word.lower) > 1]
        foreign = sum(word in self.lexicon.foreign or not word.isascii() for word in around)
        return foreign > sum(word in STOP_WORDS for word in around) and foreign > len(around) / 5


def mentions(text: str, lexicon: Lexicon) -> Iterator[Mention]:
    words = _words(text, lexicon)
    index = 0
    while index < len(words):
        if not _may_open(text, words, index):
            index += 1
            continue
        end = (
            index + 1 if _only_leads_up_to_a_name(words, index, lexicon) else _end_of_run(text, words, index)
        )
        before = words[max(0, index - _SURROUNDINGS) : index]
        yield Mention(text, words[index:end], before, words[end : end + _SURROUNDINGS], lexicon)
        index = end


def _words(text: str, lexicon: Lexicon) -> list[Word]:
    seen: dict[str, tuple[str, bool, bool, Look]] = {}
    words = []
    for match in WORD.finditer(text):
        if (spelling := match[0]) not in seen:
            is_capitalised = spelling[0].isupper() and not spelling.isupper()
            is_initial = len(spelling) == 1 and spelling.isupper()
            seen[spelling] = (spelling.lower(), is_capitalised, is_initial, _look(spelling, lexicon))
        words.append(Word(match.start(), match.end(), *seen[spelling]))
    return words


def _look(spelling: str, lexicon: Lexicon) -> Look:
    if len(spelling) == 1 or len(spelling) > 30:
        return Look.ORDINARY
    look = lexicon.look(spelling.lower())
    if look is Look.UNKNOWN and re.search(
        "[a-z]{3}[A-Z]|[A-Z]{2}[a-z]", spelling
    ):  # JaneMiller, or HttpClient.
        pair = _CAMEL_PAIR.fullmatch(spelling)
        is_name = pair and pair[1].lower() in lexicon.given and lexicon.look(pair[1].lower()) is Look.NAME
        return Look.NAME if is_name else Look.ORDINARY
    return look


_OPENERS = frozenset(cue.split()[-1] for cue in cues.TITLES | cues.INTRODUCTIONS | cues.NAME_FIELDS)


def _may_open(text: str, words: list[Word], index: int) -> bool:
    word = words[index]
    if word.lower in cues.TITLES:
        return False
    if word.is_initial:
        is_bare = word.lower not in "ai" and re.match(r"[ ][A-Z][ ][A-Z]", text[word.end : word.end + 4])
        return bool(is_bare or re.match(r"\.[ ]?[A-Z]", text[word.end : word.end + 3]))
    if word.lower in ("al", "el") and re.match("-[A-Z]", text[word.end : word.end + 2]):
        return True
    is_due = index > 0 and words[index - 1].lower in _OPENERS and _is_due(words, index)
    if word.look is Look.EITHER and not word.is_capitalised and not is_due:
        return word.lower not in STOP_WORDS and word.lower not in cues.PERSON_CUES
    is_cue = word.lower in cues.PERSON_CUES or word.lower in cues.HINTS
    return is_due or (word.look is not Look.ORDINARY and not is_cue)


def _is_due(words: list[Word], index: int) -> bool:
    previous = [word.lower for word in words[max(0, index - _LONGEST_CUE) : index]]
    lead_ins = {" ".join(previous[skip:]) for skip in range(len(previous))}
    is_cued = any(lead_ins & phrases for phrases in (cues.TITLES, cues.INTRODUCTIONS, cues.NAME_FIELDS))
    return is_cued and words[index].lower not in ("is", "was")


def _only_leads_up_to_a_name(words: list[Word], index: int, lexicon: Lexicon) -> bool:
    """As in `Summarise Priya's notes` or `cust-mariam.okafor`."""
    first, second = words[index], words[min(index + 1, len(words) - 1)]
    is_abbreviation = first.look is Look.UNKNOWN and not first.is_capitalised and len(first.lower) < 5
    is_word = first.look in (Look.RARE, Look.EITHER) or is_abbreviation
    is_listed = first.lower in lexicon.given or first.lower in lexicon.family
    if not first.is_capitalised and first.look is Look.EITHER:
        is_listed = (lexicon.score(first.lower) or 0) > 0.05
    return is_word and not is_listed and second.look is Look.NAME and second.lower in lexicon.given


def _end_of_run(text: str, words: list[Word], first: int) -> int:
    end = first + 1
    for index in range(first + 1, min(first + _LONGEST_NAME, len(words))):
        word, previous = words[index], words[index - 1]
        gap = text[previous.end : word.start]
        if gap not in (" ", "  ", "-", "_", ".", "+") and not (previous.is_initial and gap == ". "):
            break
        if word.lower in PARTICLES and not word.is_capitalised:
            continue  # It belongs to the name only if more of the name follows.
        is_initial = word.is_initial and (word.lower not in "ai" or text[word.end : word.end + 1] == ".")
        if not is_initial and not _continues(words[first:index], word, words[index + 1 : index + 2], text):
            break
        end = index + 1
    return end


def _continues(run: list[Word], word: Word, following: list[Word], text: str) -> bool:
    first = run[0]
    if word.lower in cues.NEVER_NAMES or (word.lower in cues.THINGS_AFTER and word.look is Look.ORDINARY):
        return False
    if len(run) > 1 and text[word.start - 1] == "-" and run[-1].look in _TELLING:
        return word.is_capitalised == first.is_capitalised or word.look is not Look.ORDINARY
    if run[-1].lower in PARTICLES and word.is_capitalised and (first.look in _TELLING or len(run) == 1):
        return True
    if not (first.is_capitalised or first.is_initial):
        is_same_case = text[first.start].isupper() == text[word.start].isupper() or first.look is Look.NAME
        is_verb_first = (
            first.look is Look.EITHER and word.look is not Look.NAME and word.look is not Look.UNKNOWN
        )
        is_third = len(run) > 1 and word.look in (Look.EITHER, Look.RARE) and run[-1].lower not in PARTICLES
        is_word = word.look is Look.ORDINARY or word.lower in STOP_WORDS
        return is_same_case and not (is_word or is_third or is_verb_first)
    if not text[word.start].isupper():
        if text[word.start - 1] == "-":  # Kim Min-jun.
            return word.look is not Look.ORDINARY
        return len(run) == 1 and first.look is Look.NAME and word.look in _TELLING
    if word.look is not Look.ORDINARY:
        return word.is_capitalised or word.look in _TELLING
    # Any word can be a surname, but not in a heading where every word has a capital.
    in_heading = any(other.is_capitalised and other.start == word.end + 1 for other in following)
    is_surname_due = first.look is Look.NAME and all(other.is_initial for other in run[1:])
    return is_surname_due and word.is_capitalised and word.lower not in STOP_WORDS and not in_heading
