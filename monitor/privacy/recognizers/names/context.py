"""A run of words that might be a name, and what stands around it."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from spacy.lang.en.stop_words import STOP_WORDS

from monitor.privacy.recognizers.names import cues
from monitor.privacy.recognizers.names.lexicon import PARTICLES, Lexicon, Look

_LONGEST_CUE, _LONGEST_GAP = 3, 12
_CODE_BEFORE = re.compile(r"(?:[A-Za-z)\]]\.|[_$<\\/{`0-9]|::)\Z")
_CODE_AFTER = re.compile(r"[_(\[=0-9]|\.[a-z]|::|[ ]=")
_AFTER_A_SUBJECT = re.compile(r"[ ]?'s|[ ](?:is|was|has|had|and|will|would|did|does|got|went|\w+ed)\b")
_SPOKEN_TO = re.compile(r",[ ](?:I|you|u|please|can you)\b")
_ADDRESS_AFTER = re.compile(r"""["']{0,2}[ ]?[<(\[]?(?<![\w])[\w.+:-]{1,64}@""")


class Word(NamedTuple):
    start: int
    end: int
    lower: str
    is_capitalised: bool  # Not in lower case, and not all in capitals.
    is_initial: bool
    look: Look
    leads_a_name: bool  # More often a name than not, so that a surname may follow.


def lead_ins(before: list[Word]) -> list[str]:
    """The phrases that end with the last of the words."""
    previous = [word.lower for word in before[-_LONGEST_CUE:]]
    return [" ".join(previous[skip:]) for skip in range(len(previous))]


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
        self._lead_ins = lead_ins(self.before)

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
    def score(self) -> float:
        """How much its first word is used like a name, or 0 if the model does not know the word."""
        return self.lexicon.score(self.words[0].lower) or 0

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
        if not self.follows(cues.TITLES) or self.gap_before not in (" ", ". ", "."):
            return False
        title = self.before[-1]
        return title.lower not in cues.TITLES_IF_CAPITALISED or (title.is_capitalised and self.is_capitalised)

    @property
    def is_beside_a_thing(self) -> bool:
        return (self.follows(cues.THINGS_BEFORE) and self.gap_before == " ") or self.precedes(
            cues.THINGS_AFTER
        )

    @property
    def is_named_after_someone(self) -> bool:
        """As Lake Louise and Hurricane Katrina are."""
        prefix = self.before[-1] if self.follows(cues.PLACE_PREFIXES) else None
        return bool(prefix and prefix.is_capitalised and self.gap_before == " ")

    @property
    def is_cut_short(self) -> bool:
        """More capitalised words follow, as in a product's name."""
        return bool(re.match(r"[ ][A-Z0-9]", self._next))

    @property
    def is_speaker(self) -> bool:
        is_labelled = self.gap_before.endswith(("\n", "] ")) and self._next.startswith(": ")
        return is_labelled and (Look.EITHER not in self.looks or self.score > 0.25)

    @property
    def is_given(self) -> bool:
        return self.words[0].lower in self.lexicon.given

    @property
    def is_listed(self) -> bool:
        return self.is_given or self.words[0].lower in self.lexicon.family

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
        """As in `then Bill the department`, but not `send Bill the form`."""
        may_be_a_verb = self.opens_sentence or self.follows(cues.BEFORE_A_VERB)
        return may_be_a_verb and bool(
            re.match(r"[ ](?:the|an?|each|every|all|it|them|your|this)\b", self._next)
        )

    @property
    def only_opens_sentence(self) -> bool:
        """Its capital tells nothing, and nor does what follows it."""
        return self.opens_sentence and not self.is_subject and not self.ends_line

    @property
    def is_salutation(self) -> bool:
        """Alone on its line, above or below a message, or spoken to."""
        is_first = self.start == 0 and self._next.startswith((",", ":\n", " -\n", "-\n"))
        is_last = "\n" in self.gap_before and self.text[self.end : self.end + 3].strip() in ("", ":", "-")
        return is_first or is_last or (self.opens_sentence and bool(_SPOKEN_TO.match(self._next)))

    @property
    def has_an_address(self) -> bool:
        """As in an email's header."""
        return bool(_ADDRESS_AFTER.match(self.text, self.end))

    @property
    def is_called_he_or_she(self) -> bool:
        return self.is_subject and any(word.lower in cues.PRONOUNS for word in self.after)

    @property
    def is_amid_software(self) -> bool:
        return any(self.lexicon.is_technical(word.lower) for word in (*self.before, *self.after))

    @property
    def ends_line(self) -> bool:
        return bool(re.match(r"""[.!]?[ ]*(?:[\r\n",(|]|$)""", self._next))

    @cached_property
    def is_foreign(self) -> bool:
        """In another language every word is unknown, and the English model tags at random."""
        around = [
            w.lower for w in (*self.before, *self.after) if len(w.lower) > 1 and w.look is not Look.NAME
        ]
        foreign = sum(word in self.lexicon.foreign or not word.isascii() for word in around)
        return foreign > sum(word in STOP_WORDS for word in around) and foreign > len(around) / 5
