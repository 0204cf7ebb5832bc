"""Names in alphabetic scripts. Word lists and cues settle most; the slow model is asked only about the rest."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from spacy.lang.en.stop_words import STOP_WORDS

from monitor.privacy.failure import Deadline
from monitor.privacy.recognizers import name_words as cues
from monitor.privacy.recognizers.lexicon import Look
from monitor.privacy.recognizers.mentions import Mention, mentions
from monitor.privacy.recognizers.tagger import Tagger
from monitor.privacy.spans import Kind, Span

_FIELD_GAP = re.compile(r"""["'*]{0,2}[ ]{0,2}(?:[:=>]|=>)\**\s{0,4}\[?["']?""")
_PLAIN_GAP = re.compile(r"""[,:]?[ ]["'(@]?""")
_SIGN_OFF_GAP = re.compile(r"[,.!]?\s*\n\s*-{0,2}[ ]?|,[ ]|[ ]-[ ]?")
_LIST_GAP = re.compile(r""""?(?:,|,?[ ](?:and|or|&|und|et|y))[ ]"?|/|;[ ]""")
_NOT_PEOPLE = frozenset(["GPE", "LOC", "FAC", "ORG", "PRODUCT", "EVENT", "LAW", "LANGUAGE", "NORP", "DATE"])


class Verdict(Enum):
    YES = auto()
    NO = auto()
    IF_TAGGED = auto()  # A name if the model says so.
    UNLESS_TAGGED = auto()  # A name unless the model says that it is something else.


class Cue(Enum):
    CERTAIN = auto()
    PERSON = auto()
    HINT = auto()
    NONE = auto()


@dataclass(frozen=True)
class Names:
    tagger: Tagger

    def find(self, text: str, deadline: Deadline) -> Iterator[Span]:
        doubtful: list[tuple[Mention, Verdict]] = []
        last_name_end = None
        for mention in mentions(text, self.tagger.lexicon):
            in_list = last_name_end is not None and bool(
                _LIST_GAP.fullmatch(text, last_name_end, mention.start)
            )
            verdict = self._verdict(mention, in_list)
            if verdict is Verdict.YES:
                last_name_end = mention.end
                yield Span(Kind.NAME, mention.start, mention.end)
            elif verdict is not Verdict.NO:
                doubtful.append((mention, verdict))
        labels = self.tagger.labels(text, [(mention.start, mention.end) for mention, _ in doubtful], deadline)
        for (mention, verdict), label in zip(doubtful, labels, strict=True):
            if label == "PERSON" or (verdict is Verdict.UNLESS_TAGGED and label not in _NOT_PEOPLE):
                yield Span(Kind.NAME, mention.start, mention.end)

    def _verdict(self, mention: Mention, in_list: bool) -> Verdict:
        cue = _cue(mention)
        if cue is Cue.CERTAIN and not mention.is_code and mention.could_be_anyone:
            return Verdict.YES
        if not mention.looks - {Look.ORDINARY} or mention.phrase in cues.PUBLIC_FIGURES:
            return Verdict.NO
        if mention.follows(cues.PERSONA_CUES) and len(mention.words) == 1:
            return Verdict.NO
        if mention.is_code:
            return Verdict.YES if self._is_full_name(mention) and Look.NAME in mention.looks else Verdict.NO
        cue = Cue.HINT if in_list and cue is Cue.NONE else cue
        if not mention.is_capitalised:
            return Verdict.YES if self._is_name_without_capitals(mention, cue) else Verdict.NO
        if cue is Cue.PERSON and (mention.looks != {Look.RARE} or not mention.follows(cues.PERSON_FIELDS)):
            return Verdict.YES
        if len(mention.words) > 1:
            return self._verdict_on_several_words(mention, cue)
        return self._verdict_on_one_word(mention, cue)

    def _is_full_name(self, mention: Mention) -> bool:
        lexicon, first, last = self.tagger.lexicon, mention.words[0], mention.words[-1]
        if len(mention.words) < 2 or first.lower not in lexicon.given:
            return False
        if first.look is Look.NAME:
            return last.look in (Look.NAME, Look.UNKNOWN) or last.lower in lexicon.family
        return last.look is Look.NAME

    def _is_name_without_capitals(self, mention: Mention, cue: Cue) -> bool:
        lexicon, first = self.tagger.lexicon, mention.words[0]
        if self._is_full_name(mention) and not mention.is_foreign:
            return not mention.precedes(cues.THINGS_AFTER)
        is_given = first.lower in lexicon.given
        if cue is Cue.PERSON:
            could_be = is_given and (lexicon.score(first.lower) or 0) > 0.2 and first.lower not in STOP_WORDS
            return first.look in (Look.NAME, Look.UNKNOWN) or could_be
        if mention.is_foreign or mention.is_beside_a_thing:
            return False
        if cue is Cue.HINT and len(mention.words) > 1 and mention.looks <= {Look.NAME, Look.UNKNOWN}:
            return True
        if cue is Cue.HINT:
            return first.look is Look.NAME
        return any(word.look is Look.NAME and lexicon.is_clearly_a_name(word.lower) for word in mention.words)

    def _verdict_on_several_words(self, mention: Mention, cue: Cue) -> Verdict:
        lexicon, first, last = self.tagger.lexicon, mention.words[0], mention.words[-1]
        if mention.precedes(cues.THINGS_AFTER) or first.lower in cues.THINGS_BEFORE:
            return Verdict.IF_TAGGED
        if Look.NAME in mention.looks or any(word.is_initial for word in mention.words[1:-1]):
            return Verdict.UNLESS_TAGGED if mention.is_beside_a_thing else Verdict.YES
        if first.lower in lexicon.given and (last.look is Look.UNKNOWN or last.lower in lexicon.family):
            return Verdict.YES if cue is Cue.HINT or last.look is Look.UNKNOWN else Verdict.UNLESS_TAGGED
        if mention.is_foreign:
            return Verdict.NO
        if mention.looks == {Look.UNKNOWN} and not mention.is_beside_a_thing:
            return Verdict.YES
        return (
            Verdict.UNLESS_TAGGED if cue is Cue.HINT and Look.UNKNOWN in mention.looks else Verdict.IF_TAGGED
        )

    def _verdict_on_one_word(self, mention: Mention, cue: Cue) -> Verdict:
        lexicon, [word] = self.tagger.lexicon, mention.words
        is_given = word.lower in lexicon.given
        if mention.is_beside_a_thing or len(word.lower) < 2:
            return Verdict.IF_TAGGED if word.look is Look.NAME and is_given else Verdict.NO
        if word.look is Look.NAME:
            if cue is Cue.HINT or (is_given and lexicon.is_clearly_a_name(word.lower)):
                return Verdict.YES
            if mention.is_foreign:
                return Verdict.YES if is_given and not mention.opens_sentence else Verdict.NO
            return Verdict.UNLESS_TAGGED
        if mention.is_foreign:
            return Verdict.NO
        if cue is Cue.HINT:
            return Verdict.IF_TAGGED if word.look is Look.RARE else Verdict.UNLESS_TAGGED
        is_plain_word = word.look is Look.EITHER and mention.opens_sentence and mention.could_be_a_command
        return (
            Verdict.NO
            if is_plain_word or word.look is Look.RARE or word.lower in cues.ALSO_THINGS
            else Verdict.IF_TAGGED
        )


def _cue(mention: Mention) -> Cue:
    gap = mention.gap_before
    if (mention.follows(cues.TITLES) and gap in (" ", ". ", ".") and mention.has_title) or (
        mention.follows(cues.INTRODUCTIONS) and _PLAIN_GAP.fullmatch(gap)
    ):
        return Cue.CERTAIN
    if _FIELD_GAP.fullmatch(gap):
        if mention.follows(cues.NAME_FIELDS):
            return Cue.CERTAIN
        if mention.follows(cues.PERSON_FIELDS):
            return Cue.PERSON if mention.is_capitalised and not mention.is_cut_short else Cue.HINT
    if mention.follows(cues.PERSON_CUES) and _PLAIN_GAP.fullmatch(gap):
        return Cue.PERSON
    if mention.follows(cues.SIGN_OFFS) and _SIGN_OFF_GAP.fullmatch(gap) and mention.ends_line:
        return Cue.PERSON
    is_hinted = (mention.follows(cues.HINTS) and _PLAIN_GAP.fullmatch(gap)) or mention.precedes(
        cues.HINTS_AFTER
    )
    return Cue.HINT if is_hinted or mention.is_speaker else Cue.NONE
