"""Finds the runs of words that might be a name."""

import re
from collections.abc import Iterator

from spacy.lang.en.stop_words import STOP_WORDS

from monitor.privacy.recognizers.names import cues
from monitor.privacy.recognizers.names.context import Mention, Word, lead_ins
from monitor.privacy.recognizers.names.lexicon import PARTICLES, WORD, Lexicon, Look

_LONGEST_NAME, _SURROUNDINGS = 6, 8
_CAMEL_CASE = re.compile("[a-z]{3}[A-Z]|[A-Z]{2}[a-z]")
_CAMEL_PAIR = re.compile(r"([A-Z][a-z]{2,})([A-Z][a-z]{2,})")
_TELLING = (Look.NAME, Look.UNKNOWN)
_BEFORE_ANY_NAME = cues.TITLES | cues.INTRODUCTIONS | cues.NAME_FIELDS
_OPENERS = frozenset(cue.split()[-1] for cue in _BEFORE_ANY_NAME)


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
    seen: dict[str, tuple[str, bool, bool, Look, bool]] = {}
    words = []
    for match in WORD.finditer(text):
        if (spelling := match[0]) not in seen:
            is_capitalised = spelling[0].isupper() and not spelling.isupper()
            is_initial = len(spelling) == 1 and spelling.isupper()
            lower, look = spelling.lower(), _look(spelling, lexicon)
            leads_a_name = look is Look.NAME or (look is Look.EITHER and lexicon.is_usually_given(lower))
            seen[spelling] = (lower, is_capitalised, is_initial, look, leads_a_name)
        words.append(Word(match.start(), match.end(), *seen[spelling]))
    return words


def _look(spelling: str, lexicon: Lexicon) -> Look:
    if len(spelling) == 1 or len(spelling) > 30:
        return Look.ORDINARY
    look = lexicon.look(spelling.lower())
    if look is Look.UNKNOWN and _CAMEL_CASE.search(spelling):  # JaneMiller, or HttpClient.
        pair = _CAMEL_PAIR.fullmatch(spelling)
        is_name = pair and pair[1].lower() in lexicon.given and lexicon.look(pair[1].lower()) is Look.NAME
        return Look.NAME if is_name else Look.ORDINARY
    if look is Look.ORDINARY and spelling.istitle() and lexicon.may_be_a_proper_noun(spelling.lower()):
        return Look.RARE
    return look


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
    is_cued = not _BEFORE_ANY_NAME.isdisjoint(lead_ins(words[max(0, index - _SURROUNDINGS) : index]))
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
    is_surname_due = first.leads_a_name and all(other.is_initial for other in run[1:])
    if is_surname_due and word.is_capitalised and word.lower in cues.PLAIN_SURNAMES:
        return True
    if word.lower in cues.NEVER_NAMES or (word.lower in cues.THINGS_AFTER and word.look is Look.ORDINARY):
        return False
    if len(run) > 1 and text[word.start - 1] == "-" and run[-1].look in _TELLING:
        return word.is_capitalised == first.is_capitalised or word.look is not Look.ORDINARY
    if run[-1].lower in PARTICLES and word.is_capitalised and (first.look in _TELLING or len(run) == 1):
        return True
    if not (first.is_capitalised or first.is_initial):
        is_same_case = text[first.start].isupper() == text[word.start].isupper() or first.look is Look.NAME
        is_surname = word.look in _TELLING or (is_surname_due and word.look is Look.RARE)
        is_verb_first = first.look is Look.EITHER and not is_surname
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
    return is_surname_due and word.is_capitalised and word.lower not in STOP_WORDS and not in_heading
