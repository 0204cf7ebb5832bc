"""Names in alphabetic scripts. Word lists and cues settle most; the slow model is asked about the rest."""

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

_FIELD_GAP = re.compile(r"""["'*]{0,2}[ ]{0,2}(?:[:=>?]|=>)\**\s{0,4}\[?["']?""")
_PLAIN_GAP = re.compile(r"""[,:]?[ ]["'(@]?""")
_SIGN_OFF_GAP = re.compile(r"[,.!]?\s*\n\s*-{0,2}[ ]?|,[ ]|[ ]-[ ]?")
_PRODUCT = re.compile(r"(?:ify|fly|db|js|sql|hub|lab|ops|base|flow|desk|ware|soft|bot|app|cloud|net)$")
_KOREAN = re.compile(r"[A-Z][a-z]{1,4}-[a-z]{2,5} [A-Z][a-z]{1,4}|[A-Z][a-z]{1,4} [A-Z][a-z]{1,4}-[a-z]{2,5}")
_LIST_GAP = re.compile(r""""?(?:,|,?[ ](?:and|or|&|und|et|y))[ ]"?|/|;[ ]""")


class Verdict(Enum):
    YES = auto()
    NO = auto()
    IF_TAGGED = auto()  # A name if the model says so.
    UNLESS_TAGGED = auto()  # A name unless the model says that it is something else.
    UNLESS_A_PLACE = auto()  # The model takes many unfamiliar names for firms.


_PLACES = frozenset(["GPE", "LOC", "FAC", "DATE", "LANGUAGE"])
_RULED_OUT_BY = {
    Verdict.UNLESS_A_PLACE: _PLACES,
    Verdict.UNLESS_TAGGED: _PLACES | {"ORG", "PRODUCT", "EVENT", "LAW", "NORP"},
}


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
        previous: Mention | None = None
        after_a_name = False
        for mention in mentions(text, self.tagger.lexicon):
            in_list = previous is not None and bool(_LIST_GAP.fullmatch(text, previous.end, mention.start))
            verdict = self._verdict(mention, in_list and after_a_name)
            if verdict is Verdict.YES:
                if previous and in_list and not after_a_name and _could_be_listed(previous):
                    yield Span(Kind.NAME, previous.start, previous.end)  # As in `PEMBERTON, Lucille`.
                yield Span(Kind.NAME, mention.start, mention.end)
            elif verdict is not Verdict.NO:
                doubtful.append((mention, verdict))
            previous, after_a_name = mention, verdict is Verdict.YES
        labels = self.tagger.labels(text, [(mention.start, mention.end) for mention, _ in doubtful], deadline)
        for (mention, verdict), label in zip(doubtful, labels, strict=True):
            if label == "PERSON" or (verdict in _RULED_OUT_BY and label not in _RULED_OUT_BY[verdict]):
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
        is_strange = len(mention.words) > 1 and mention.looks <= {Look.NAME, Look.UNKNOWN}
        if (is_strange and cue is Cue.HINT) or _is_strange_pair(mention):
            return True
        if cue is Cue.HINT:
            return first.look is Look.NAME
        return any(word.look is Look.NAME and lexicon.is_clearly_a_name(word.lower) for word in mention.words)

    def _verdict_on_several_words(self, mention: Mention, cue: Cue) -> Verdict:
        lexicon, first, last = self.tagger.lexicon, mention.words[0], mention.words[-1]
        if all(word.lower in cues.SELDOM_PEOPLE for word in mention.words):
            return Verdict.IF_TAGGED if cue is Cue.HINT and not mention.is_beside_a_thing else Verdict.NO
        if mention.precedes(cues.THINGS_AFTER) or first.lower in cues.THINGS_BEFORE:
            return Verdict.IF_TAGGED
        has_middle_initial = any(word.is_initial for word in mention.words[1:-1])
        if Look.NAME in mention.looks or has_middle_initial or _KOREAN.fullmatch(mention.spelling):
            return Verdict.UNLESS_TAGGED if mention.is_beside_a_thing else Verdict.YES
        is_surname = last.look is Look.UNKNOWN or (lexicon.score(last.lower) or 0) > 0.2
        if first.lower in lexicon.given and (is_surname or last.lower in lexicon.family):
            return Verdict.YES if cue is Cue.HINT or is_surname else Verdict.UNLESS_TAGGED
        if mention.is_foreign:
            return Verdict.NO
        if mention.looks == {Look.UNKNOWN} and not mention.is_beside_a_thing:
            return Verdict.YES
        return (
            Verdict.UNLESS_TAGGED if cue is Cue.HINT and Look.UNKNOWN in mention.looks else Verdict.IF_TAGGED
        )

    def _verdict_on_one_word(self, mention: Mention, cue: Cue) -> Verdict:
        lexicon, [word] = self.tagger.lexicon, mention.words
        if mention.precedes(cues.THINGS_AFTER):
            return Verdict.NO
        if word.look is not Look.NAME:
            is_ruled_out = mention.is_foreign or mention.is_beside_a_thing
            return Verdict.NO if is_ruled_out else self._verdict_on_unclear_word(mention, cue)
        is_given, is_in_dictionary = word.lower in lexicon.given, lexicon.in_dictionary(word.lower)
        if mention.is_beside_a_thing:
            return Verdict.IF_TAGGED if is_in_dictionary or mention.is_foreign else Verdict.UNLESS_A_PLACE
        if mention.is_foreign and cue is Cue.NONE:
            is_name = is_given and (lexicon.is_clearly_a_name(word.lower) or not mention.opens_sentence)
            return Verdict.YES if is_name else Verdict.NO
        could_be_a_place = mention.follows(cues.PLACE_CUES) and (is_in_dictionary or not is_given)
        is_sure = not could_be_a_place and (is_given or mention.opens_sentence or mention.is_possessive)
        return Verdict.YES if cue is Cue.HINT or is_sure else Verdict.UNLESS_A_PLACE

    def _verdict_on_unclear_word(self, mention: Mention, cue: Cue) -> Verdict:
        lexicon, [word] = self.tagger.lexicon, mention.words
        is_hinted = cue is Cue.HINT and not mention.follows(cues.TOOL_CUES)
        score = lexicon.score(word.lower) or 0
        is_product = _PRODUCT.search(word.lower) or mention.follows(cues.PRODUCT_CUES)
        if word.lower in cues.ALSO_THINGS:
            if mention.precedes(cues.HINTS_AFTER) and word.lower not in cues.SELDOM_PEOPLE:
                return Verdict.YES
            is_thing = word.lower in cues.SELDOM_PEOPLE or mention.follows(cues.PLACE_CUES) or is_product
            return Verdict.IF_TAGGED if is_hinted or (mention.is_subject and not is_thing) else Verdict.NO
        if word.look is Look.RARE:
            return Verdict.IF_TAGGED if cue is Cue.HINT or (score > 0.08 and not is_product) else Verdict.NO
        if word.look is Look.UNKNOWN:
            unhinted = Verdict.UNLESS_TAGGED if score else Verdict.IF_TAGGED
            return Verdict.NO if is_product else Verdict.UNLESS_A_PLACE if is_hinted else unhinted
        is_plain_word = mention.takes_an_object or (mention.opens_sentence and not mention.is_subject)
        if is_plain_word and cue is Cue.NONE:
            return Verdict.NO
        is_likely = word.lower in lexicon.given and (cue is Cue.HINT or (score > 0.25 and mention.is_subject))
        return Verdict.UNLESS_TAGGED if is_likely else Verdict.IF_TAGGED


def _is_strange_pair(mention: Mention) -> bool:
    """Two long unfamiliar words amid ordinary English, and not the arguments of a command."""
    if len(mention.words) != 2 or any(len(word.lower) < 6 for word in mention.words):
        return False
    neighbours = [*mention.before[-1:], *mention.after[:1]]
    in_prose = bool(neighbours) and all(word.look is Look.ORDINARY for word in neighbours)
    unfamiliar = (
        {Look.NAME, Look.UNKNOWN, Look.RARE} if mention.spelling.isupper() else {Look.NAME, Look.UNKNOWN}
    )
    is_unfamiliar = mention.words[0].look is not Look.RARE and mention.looks <= unfamiliar
    return in_prose and is_unfamiliar and " " in mention.spelling and not mention.follows(cues.PRODUCT_CUES)


def _could_be_listed(mention: Mention) -> bool:
    """Whether `mention`, which stands in a list before a name, is one too."""
    spelling, lexicon = mention.spelling, mention.lexicon
    is_known = mention.phrase in cues.PUBLIC_FIGURES or mention.phrase in cues.ALSO_THINGS
    if is_known or spelling.islower() or mention.is_code or mention.is_beside_a_thing:
        return False
    if mention.phrase in lexicon.family or (spelling.isupper() and len(spelling) > 5):
        return True
    return mention.is_listed and not mention.looks & {Look.ORDINARY, Look.RARE}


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
            could_be_a_thing = mention.is_cut_short or mention.phrase in cues.ALSO_THINGS
            return Cue.PERSON if mention.is_capitalised and not could_be_a_thing else Cue.HINT
    if mention.follows(cues.PERSON_CUES) and _PLAIN_GAP.fullmatch(gap):
        return Cue.PERSON
    if mention.follows(cues.SIGN_OFFS) and _SIGN_OFF_GAP.fullmatch(gap) and mention.ends_line:
        return Cue.PERSON
    is_hinted = (mention.follows(cues.HINTS) and gap in (" ", ", ", " @", "/ ")) or mention.precedes(
        cues.HINTS_AFTER
    )
    return Cue.HINT if is_hinted or mention.is_speaker or mention.is_salutation else Cue.NONE
