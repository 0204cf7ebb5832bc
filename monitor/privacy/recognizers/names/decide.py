"""Whether a mention is a name, from how it looks and what stands around it."""

import re
from enum import Enum, auto

from spacy.lang.en.stop_words import STOP_WORDS

from monitor.privacy.recognizers.names import cues
from monitor.privacy.recognizers.names.context import Mention
from monitor.privacy.recognizers.names.lexicon import Look

_FIELD_GAP = re.compile(r"""["'*]{0,2}[ ]{0,2}(?:[:=>?]|=>)\**\s{0,4}\[?["']?""")
_PLAIN_GAP = re.compile(r"""[,:]?[ ]["'(@]?""")
_SIGN_OFF_GAP = re.compile(r"[,.!]?\s*\n\s*-{0,2}[ ]?|,[ ]|[ ]-[ ]?")
_PRODUCT = re.compile(r"(?:ify|fly|db|js|sql|hub|lab|ops|base|flow|desk|ware|soft|bot|app|cloud|net)$")
_KOREAN = re.compile(r"[A-Z][a-z]{1,4}-[a-z]{2,5} [A-Z][a-z]{1,4}|[A-Z][a-z]{1,4} [A-Z][a-z]{1,4}-[a-z]{2,5}")
_PLACES = frozenset(["GPE", "LOC", "FAC", "DATE", "LANGUAGE"])
_THINGS = _PLACES | {"ORG", "PRODUCT", "EVENT", "LAW", "NORP"}


class IsName(Enum):
    YES = auto()
    UNLESS_A_PLACE = auto()  # The model takes many unfamiliar names for firms.
    UNLESS_TAGGED = auto()  # A name unless the model says that it is something else.
    IF_TAGGED = auto()  # A name if the model says so.
    NO = auto()

    def accepts(self, label: str | None) -> bool:
        """For a decision in doubt, given the model's label."""
        if self is IsName.IF_TAGGED:
            return label == "PERSON"
        return label not in (_PLACES if self is IsName.UNLESS_A_PLACE else _THINGS)


class Cue(Enum):
    CERTAIN = auto()
    PERSON = auto()
    HINT = auto()
    NONE = auto()


def decide(mention: Mention) -> IsName:
    cue = _cue(mention)
    if cue is Cue.CERTAIN and not mention.is_code and mention.could_be_anyone:
        return IsName.YES
    is_famous = mention.phrase in cues.PUBLIC_FIGURES and cue is not Cue.PERSON
    is_persona = mention.follows(cues.PERSONA_CUES) and len(mention.words) == 1
    if is_famous or is_persona or not mention.looks - {Look.ORDINARY}:
        return IsName.NO
    if mention.is_code:
        return IsName.YES if _is_full_name(mention) and Look.NAME in mention.looks else IsName.NO
    if not mention.is_capitalised:
        return _on_uncapitalised(mention, cue)
    if cue is Cue.PERSON and (mention.looks != {Look.RARE} or not mention.follows(cues.PERSON_FIELDS)):
        return IsName.YES
    return _on_several_words(mention, cue) if len(mention.words) > 1 else _on_one_word(mention, cue)


def _cue(mention: Mention) -> Cue:
    gap = mention.gap_before
    if mention.has_title or (mention.follows(cues.INTRODUCTIONS) and _PLAIN_GAP.fullmatch(gap)):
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
    is_led_up_to = mention.follows(cues.HINTS) and gap in (" ", ", ", " @", "/ ")
    acts = mention.precedes(cues.HINTS_AFTER) or mention.is_called_he_or_she
    is_placed = mention.is_speaker or mention.is_salutation or mention.has_an_address
    return Cue.HINT if is_led_up_to or acts or is_placed else Cue.NONE


def _on_uncapitalised(mention: Mention, cue: Cue) -> IsName:
    """All in lower case or all in capitals."""
    if _is_plainly_a_name(mention, cue):
        return IsName.YES
    is_likely = mention.is_given and mention.phrase not in cues.SELDOM_PEOPLE and mention.score > 0.1
    if mention.words[0].look is Look.UNKNOWN and mention.spelling.islower() and "-" not in mention.spelling:
        is_likely = " " in mention.spelling or mention.is_subject or mention.score > 0
    if not is_likely and mention.words[0].look is not Look.NAME:
        return IsName.NO
    is_thing = mention.is_beside_a_thing or mention.is_amid_software or mention.follows(cues.PRODUCT_CUES)
    return IsName.NO if is_thing or mention.is_foreign else IsName.IF_TAGGED


def _is_plainly_a_name(mention: Mention, cue: Cue) -> bool:
    lexicon, first = mention.lexicon, mention.words[0]
    if _is_full_name(mention) and not mention.is_foreign:
        return not mention.precedes(cues.THINGS_AFTER)
    if cue is Cue.PERSON:
        could_be = mention.is_given and mention.score > 0.2 and first.lower not in STOP_WORDS
        return first.look in (Look.NAME, Look.UNKNOWN) or could_be
    if mention.is_foreign or mention.is_beside_a_thing:
        return False
    if _is_strange_pair(mention):
        return True
    if mention.is_salutation and mention.before and first.look is Look.UNKNOWN:
        return mention.score > 0  # A signature, and not a command on a line of its own.
    if cue is Cue.HINT:
        return first.leads_a_name or (len(mention.words) > 1 and mention.looks <= {Look.NAME, Look.UNKNOWN})
    return any(word.look is Look.NAME and lexicon.is_clearly_a_name(word.lower) for word in mention.words)


def _on_several_words(mention: Mention, cue: Cue) -> IsName:
    lexicon, first, last = mention.lexicon, mention.words[0], mention.words[-1]
    if all(word.lower in cues.SELDOM_PEOPLE for word in mention.words):
        return IsName.IF_TAGGED if cue is Cue.HINT and not mention.is_beside_a_thing else IsName.NO
    has_article = mention.follows(cues.ARTICLES) and mention.is_beside_a_thing
    if has_article or mention.precedes(cues.THINGS_AFTER) or first.lower in cues.THINGS_BEFORE:
        return IsName.IF_TAGGED
    has_middle_initial = any(word.is_initial for word in mention.words[1:-1])
    if Look.NAME in mention.looks or has_middle_initial or _KOREAN.fullmatch(mention.spelling):
        return IsName.UNLESS_TAGGED if mention.is_beside_a_thing else IsName.YES
    if mention.is_given and (last.look is Look.UNKNOWN or (lexicon.score(last.lower) or 0) > 0.2):
        return IsName.YES
    if mention.is_given and (last.lower in lexicon.family or not lexicon.in_dictionary(last.lower)):
        return IsName.YES if cue is Cue.HINT else IsName.UNLESS_TAGGED
    if mention.is_foreign:
        return IsName.NO
    if mention.looks == {Look.UNKNOWN} and not mention.is_beside_a_thing:
        return IsName.YES
    return IsName.UNLESS_TAGGED if cue is Cue.HINT and Look.UNKNOWN in mention.looks else IsName.IF_TAGGED


def _on_one_word(mention: Mention, cue: Cue) -> IsName:
    [word] = mention.words
    if mention.precedes(cues.THINGS_AFTER):  # The Wilson method, but also Sara's number.
        is_owner = mention.is_possessive and mention.lexicon.is_usually_given(word.lower)
        return IsName.UNLESS_A_PLACE if is_owner else IsName.NO
    if cue is Cue.NONE and (
        mention.is_named_after_someone or (not mention.is_listed and mention.is_amid_software)
    ):
        return IsName.NO
    if word.look is Look.NAME:
        return _on_likely_name(mention, cue)
    if mention.is_foreign:
        return IsName.NO
    if word.lower in cues.ALSO_THINGS:
        return _on_namesake(mention, cue)
    if mention.is_beside_a_thing:  # The Jimenez family.
        is_surname = mention.is_listed and not mention.is_given and mention.score > 0.05
        return IsName.IF_TAGGED if is_surname else IsName.NO
    return (
        _on_dictionary_word(mention, cue) if word.look is Look.EITHER else _on_unfamiliar_word(mention, cue)
    )


def _on_likely_name(mention: Mention, cue: Cue) -> IsName:
    """Priyanka, Nguyen."""
    is_in_dictionary = mention.lexicon.in_dictionary(mention.phrase)
    if mention.is_beside_a_thing:
        return IsName.IF_TAGGED if is_in_dictionary or mention.is_foreign else IsName.UNLESS_A_PLACE
    if mention.is_foreign and cue is Cue.NONE:
        stands_out = mention.lexicon.is_clearly_a_name(mention.phrase) or not mention.opens_sentence
        return IsName.YES if mention.is_given and stands_out else IsName.NO
    could_be_a_place = mention.follows(cues.PLACE_CUES) and (is_in_dictionary or not mention.is_given)
    is_typical = mention.is_given or (not is_in_dictionary and mention.score > 0.35)
    is_sure = not could_be_a_place and (is_typical or mention.opens_sentence or mention.is_possessive)
    return IsName.YES if cue is Cue.HINT or is_sure else IsName.UNLESS_A_PLACE


def _on_namesake(mention: Mention, cue: Cue) -> IsName:
    """Austin, Julia, Claude."""
    is_seldom = mention.phrase in cues.SELDOM_PEOPLE
    if mention.is_beside_a_thing:
        return IsName.NO
    if (mention.precedes(cues.HINTS_AFTER) or mention.is_salutation) and not is_seldom:
        return IsName.YES
    is_place = mention.phrase in cues.ALSO_PLACES and mention.follows(cues.PLACE_CUES)
    is_thing = is_seldom or is_place or mention.is_amid_software or _is_like_a_product(mention)
    return IsName.IF_TAGGED if _is_hinted(mention, cue) or not is_thing else IsName.NO


def _on_dictionary_word(mention: Mention, cue: Cue) -> IsName:
    """Bill, Grace, Brown."""
    if cue is Cue.HINT:
        return IsName.UNLESS_A_PLACE if mention.is_given else IsName.IF_TAGGED
    is_plain_word = mention.score < 0.05 and (mention.only_opens_sentence or mention.is_cut_short)
    if is_plain_word or mention.takes_an_object:
        return IsName.NO
    return IsName.UNLESS_A_PLACE if mention.is_given and mention.score > 0.25 else IsName.IF_TAGGED


def _on_unfamiliar_word(mention: Mention, cue: Cue) -> IsName:
    """Aldersey, Kubernetes."""
    if mention.looks == {Look.RARE}:
        is_possible = mention.is_subject or mention.score > (0.08 if mention.only_opens_sentence else 0.02)
        is_worth_asking = cue is Cue.HINT or (is_possible and not _is_like_a_product(mention))
        return IsName.IF_TAGGED if is_worth_asking else IsName.NO
    if _is_like_a_product(mention):
        return IsName.NO
    if _is_hinted(mention, cue) or (mention.is_subject and mention.opens_sentence):
        return IsName.UNLESS_A_PLACE
    return IsName.UNLESS_TAGGED if mention.score else IsName.IF_TAGGED


def _is_full_name(mention: Mention) -> bool:
    first, last = mention.words[0], mention.words[-1]
    if len(mention.words) < 2 or not mention.is_given:
        return False
    if first.look is Look.NAME:
        return last.look in (Look.NAME, Look.UNKNOWN) or last.lower in mention.lexicon.family
    return last.look is Look.NAME


def _is_like_a_product(mention: Mention) -> bool:
    return bool(_PRODUCT.search(mention.phrase)) or mention.follows(cues.PRODUCT_CUES)


def _is_hinted(mention: Mention, cue: Cue) -> bool:
    """By a word that would not as well lead up to a tool, as `with` does."""
    return cue is Cue.HINT and not mention.follows(cues.TOOL_CUES)


def _is_strange_pair(mention: Mention) -> bool:
    """Two long unfamiliar words amid ordinary English, and not the arguments of a command."""
    if len(mention.words) != 2 or any(len(word.lower) < 6 for word in mention.words):
        return False
    neighbours = [*mention.before[-1:], *mention.after[:1]]
    in_prose = bool(neighbours) and all(word.look is Look.ORDINARY for word in neighbours)
    unfamiliar = {Look.NAME, Look.UNKNOWN} | ({Look.RARE} if mention.spelling.isupper() else set())
    is_unfamiliar = mention.words[0].look is not Look.RARE and mention.looks <= unfamiliar
    return in_prose and is_unfamiliar and " " in mention.spelling and not mention.follows(cues.PRODUCT_CUES)
