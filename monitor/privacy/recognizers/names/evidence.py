"""The facts for and against a word being part of a name. Each has a row in the tables of weights."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from monitor.privacy import languages
from monitor.privacy.context import Topic
from monitor.privacy.context.cues import VAGUE, topic_of
from monitor.privacy.languages.frequencies import GRAMMAR, RARE, is_common_somewhere, is_international, zipf
from monitor.privacy.passage import WORD, Passage, Word
from monitor.privacy.recognizers.names.lexicon import Lexicon, stems
from monitor.privacy.scripts import language_of_script
from monitor.privacy.words import word_set


def _compiled(patterns: dict[str, str]) -> dict[str, re.Pattern[str]]:
    return {fact: re.compile(pattern) for fact, pattern in patterns.items()}


_LISTS = {
    name: frozenset(map(languages.folded, word_set(name)))
    for name in ("never_names", "plain_surnames", "seldom_people", "also_places", "also_things", "particles")
}
_NAME_SHARES = (0.0, 0.03, 0.07, 0.12, 0.18, 0.25, 0.33)
_SPELLINGS = (-1.5, -1.0, -0.6, -0.3, 0.0, 0.3, 0.6, 1.0)
_FREQUENCIES = (0.1, 3.4, 3.9, 4.4, 5.0, 5.6)
_SHAPES = _compiled(
    {
        "ends like a product": r"\w+(?:ify|fly|db|js|sql|hub|lab|ops|base|flow|desk|ware|soft|bot|app|cloud"
        r"|net)",
        "ends like a Russian verb": r"\w{3,}(?:ите|йте|ьте|[аеия]ть|[аиу]ет|ешь|ть?ся)",
        "has the article": r"ال.+",
        "has no vowel": r"[b-df-hj-np-tv-xz]{2,}",
    }
)
_BEFORE = _compiled(
    {
        "opens a line": r"(?:^|\n)[ \t]*[-*>#]*[ ]?\Z",
        "opens a quotation": r"""["'(\[«]\Z""",
        "after a comma": r",[ ]?\Z",
        "after a colon": r""":[ "']*\Z""",
        "after a dash": r"[ \n]-{1,2}[ ]?\Z",
        "after an at sign": r"@[ ]?\Z",
        "after code": r"(?:[\w)\]]\.|[$<\\/{`\d]|::|[ ]=[ ]|--)\Z",
        "after an underscore": r"_\Z",
        "after a hyphen": r"\w-\Z",
        "after a hump": r"[a-z]\Z",
        "after a number": r"\d[ ]\Z",
    }
)
_AFTER = _compiled(
    {
        "ends a line": r"[.!]?[ ]*(?:[\r\n]|\Z)",
        "before a comma": r"[ ]?[,،]",
        "before a colon": r":[ \n]",
        "before a full stop": r"\.(?:[ ]|\Z)",
        "closes a quotation": r"""["')\]»](?!s\b)""",
        "owns something": r"[ ]?'[ ]?s\b",
        "before code": r"[(\[=]|-?\d|\.[a-z]|::|[ ]=|\":",
        "before an underscore": r"_",
        "before a hyphen": r"-\w",
        "before a hump": r"[A-Z]",
        "before a number": r"[ ]\d",
        "before an email address": r"""["']{0,2}[ ]?[<(\[]?(?<!\w)[\w.+:-]{1,64}@""",
        "in a file's name": r"[\w-]{0,50}\.(?:pdf|docx?|xlsx?|jpe?g|png|csv|txt|zip|mp[34]|heic|pptx?)\b",
    }
)
_SENTENCE_START = re.compile(r"""(?:^|[\n.!?:"*#¿¡«„]|[ ]-)\W*\Z""")
_JOINS = re.compile(r"[ ]{1,2}|[-_./+]?")
_LISTS_TOGETHER = re.compile(r""""?(?:[ ]?,|,?[ ](?:and|or|&|und|et|y|e|и))[ ]"?|;[ ]?""")
_NUMBERED = re.compile(r"-?\d")
_PRONOUNS = frozenset(["he", "she", "him", "his", "her"])
_NEARBY = 6
_SIDES = ("before_names", "after_names")


class Candidate(NamedTuple):
    number: int  # Among the passage's words.
    columns: tuple[str, str, str]  # Its letter case, its kind of language, and what the lists say of it.
    facts: list[str]


def candidates(passage: Passage, lexicon: Lexicon) -> Iterator[Candidate]:
    """Every word but the everyday ones in lower case."""
    words, text = passage.words, passage.text
    labels = {field.start: field for field in passage.context.fields if field.topic in VAGUE}
    things = (f for f in passage.context.fields if f.topic is Topic.THING and f.end - f.start < 40)
    of_things = {word for field in things for word in passage.words_in(field.start, field.end)}
    for number, word in enumerate(words):
        kind, own = _own_facts(word.spelling, word.language, lexicon)
        if not own or word in of_things or _is_code(text, word, lexicon):
            continue
        before, after = text[max(0, word.start - 12) : word.start], text[word.end : word.end + 70]
        facts = [
            *own,
            *(fact for fact, pattern in _BEFORE.items() if pattern.search(before)),
            *(fact for fact, pattern in _AFTER.items() if pattern.match(after)),
        ]
        facts += _cues(passage, number)
        facts += _neighbours(passage, number, lexicon)
        if (field := labels.get(word.start)) and field.topic:
            facts.append(f"labelled as {field.topic.name.lower().replace('_', ' ')}")
        elif passage.context.fills_another_field(word.start, word.end):
            facts.append("labelled as something else")
        yield Candidate(number, (_case(word, before), _kind_of_language(word.language), kind), facts)


def link(text: str, left: Word, right: Word) -> str | None:
    """Whether two words could be parts of one name, or stand in one list."""
    is_an_initial = len(left.spelling) == 1 and text[left.end : right.start] == ". "
    if is_an_initial or _JOINS.fullmatch(text, left.end, right.start):
        return "joined to"
    if left.spelling.islower() != right.spelling.islower():
        return None
    return "listed with" if _LISTS_TOGETHER.fullmatch(text, left.end, right.start) else None


@lru_cache(maxsize=20_000)
def _own_facts(spelling: str, language: str, lexicon: Lexicon) -> tuple[str, tuple[str, ...]]:
    word = languages.folded(spelling)
    forms, frequency = set(stems(word, language)), zipf(word, language)
    share = lexicon.name_share(word) if word.isascii() else None
    is_listed = any(map(lexicon.is_listed, forms))
    # The commonest Arabic names are as frequent as grammar words.
    is_grammar = frequency > (6.5 if language == "ar" and word in lexicon.given else GRAMMAR)
    is_word = (
        is_grammar
        or lexicon.is_everyday(word)
        or any(form in lexicon.also_words or form in lexicon.things for form in forms)
        or (not is_listed and frequency > RARE and not is_international(word))
    )
    is_plain = is_word and ((is_grammar and frequency > 5.8) or (not is_listed and (share or 0) < 0.12))
    if (
        len(word) > 30
        or word in languages.words("no_names")
        or (is_plain and (spelling.islower() or (not spelling[0].isupper() and frequency > 5.3)))
    ):
        return "", ()
    spelt = lexicon.spelling(language_of_script(word)).log_odds(word, lexicon.is_listed(word))
    facts = {
        "always": True,
        "listed as a given name": word in lexicon.given,
        "listed as a family name": word in lexicon.family,
        "listed in another form": is_listed and not lexicon.is_listed(word),
        "listed as a place": not forms.isdisjoint(lexicon.places),
        "listed as a thing": not forms.isdisjoint(lexicon.things),
        "listed as software": word in lexicon.software,
        "as common in other languages": is_international(word),
        "itself a cue": bool(topic_of(word)) or any(word in _phrases(side, language) for side in _SIDES),
        "common in some language": is_common_somewhere(word),
        "ends like a Russian surname": any(
            form.endswith(tuple(languages.words("surname_endings"))) for form in forms
        ),
        "an English verb": lexicon.is_in(word, lexicon.verbs),
        "an English adjective": word in lexicon.adjectives,
        "an English noun": lexicon.is_in(word, lexicon.nouns),
        "has no vector": share is None and word.isascii(),
        "has an accent": word.isascii() and not spelling.isascii(),
        "has a capital inside": bool(re.search("[a-z][A-Z]|[A-Z]{2}[a-z]", spelling)),
        "one letter": len(word) == 1,
        "two letters": len(word) == 2,
        "three letters": len(word) == 3,
        "over eleven letters": len(word) > 11,
        **{f"in {name}": word in listed for name, listed in _LISTS.items()},
        **{f"name share over {level}": share is not None and share > level for level in _NAME_SHARES},
        **{f"spelt like a name over {level}": spelt > level for level in _SPELLINGS},
        **{f"frequency over {level}": frequency > level for level in _FREQUENCIES},
    }
    kind = ("both" if is_word else "name") if is_listed else ("word" if is_word else "unknown")
    return kind, (
        *(fact for fact, holds in facts.items() if holds),
        *(fact for fact, pattern in _SHAPES.items() if pattern.fullmatch(word)),
    )


def _is_code(text: str, word: Word, lexicon: Lexicon) -> bool:
    """As in `len(rows)`, `TK-40417` and `claude-summary`."""
    after = text[word.end : word.end + 2]
    if after.startswith("(") and text.endswith(("= ", "=", ".", "new "), 0, word.start):
        return True
    if word.spelling.islower():
        return after.startswith(("(", "[")) or (word.folded in lexicon.software and after.startswith("-"))
    return (word.spelling.isupper() or word.folded in lexicon.things) and bool(_NUMBERED.match(after))


def _cues(passage: Passage, number: int) -> Iterator[str]:
    words, text = passage.words, passage.text
    word = words[number]
    before, after = words[max(0, number - 3) : number], words[number + 1 : number + 4]
    if before and re.fullmatch(r"""[.,:!،]?\s{0,4}[-"'(@/]{0,2}[ ]?""", text[before[-1].end : word.start]):
        phrases = (" ".join(other.folded for other in before[skip:]) for skip in range(len(before)))
        yield from _facts_of(phrases, "before_names", word.language)
    if after and text[word.end : after[0].start] in (" ", ", ", "'"):
        following = [other.folded for other in after if other.folded != "s"]
        phrases = (" ".join(following[:length]) for length in (1, 2))
        yield from _facts_of(phrases, "after_names", word.language)


def _facts_of(phrases: Iterator[str], side: str, language: str) -> set[str]:
    return {fact for phrase in phrases for fact in _phrases(side, language).get(phrase, ())}


def _neighbours(passage: Passage, number: int, lexicon: Lexicon) -> Iterator[str]:
    words, word = passage.words, passage.words[number]
    for side, other in (("left", number - 1), ("right", number + 1)):
        if 0 <= other < len(words) and link(passage.text, *sorted([words[other], word])) == "joined to":
            neighbour = words[other]
            yield f"{side} word is {'capitalised' if neighbour.spelling[0].isupper() else 'plain'}"
            if neighbour.folded in _LISTS["particles"]:
                yield f"{side} word is a particle"
            if neighbour.spelling.islower() and neighbour.folded.endswith("ed"):
                yield f"{side} word ends in ed"
    near = words[max(0, number - _NEARBY) : number] + words[number + 1 : number + _NEARBY + 1]
    if not near:
        yield "stands alone"
    if word.folded.isascii() and any(lexicon.is_technical(other.folded) for other in near):
        yield "amid software talk"
    if any(other.folded in _PRONOUNS for other in near):
        yield "near he or she"
    if near and passage.text[max(0, word.start - 100) : word.end + 100].islower():
        yield "amid lower case"
    if sum(other.spelling[0].isupper() for other in near) > max(2, 0.6 * len(near)):
        yield "amid capitals"


def _case(word: Word, before: str) -> str:
    if word.spelling.islower():
        return "lower"
    if word.spelling.isupper():
        return "upper"
    if not word.spelling[0].isupper():
        return "lower" if word.spelling != word.spelling.lower() else "caseless"
    is_first = _SENTENCE_START.search(before if len(before) < 12 else "x" + before)
    return "opening" if is_first else "title"


def _kind_of_language(language: str) -> str:
    return language if language in ("en", "de", "ru", "ar", "hi") else "latin"


@cache
def _phrases(section: str, language: str) -> dict[str, list[str]]:
    """For each phrase, the facts that it stands for. Titles are the same in any sentence."""
    facts = defaultdict(list)
    for name in languages.list_names(section):
        spoken = () if name == "title" else (language, "more")
        for phrase in languages.phrases(section, name, *spoken):
            words = " ".join(WORD.findall(languages.folded(phrase)))
            facts[words].append(f"{'follows' if section == 'before_names' else 'precedes'} {name}")
    return dict(facts)
