"""Names in alphabetic scripts, by logistic regression on the facts in evidence.py.

A first look gives each word a chance. The slow tagger is asked only about the doubtful ones, and a second
look adds its label and the neighbours' chances. `python -m benchmarks.fit_names` fits the weights of both.
"""

import csv
import math
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import pairwise, repeat
from pathlib import Path
from string import ascii_uppercase

from monitor.privacy import models
from monitor.privacy.languages import folded
from monitor.privacy.passage import Passage, Word
from monitor.privacy.recognizers.names.evidence import Candidate, candidates, link
from monitor.privacy.recognizers.names.lexicon import lexicon_of
from monitor.privacy.recognizers.names.spacy_tagger import spacy_tagger
from monitor.privacy.spans import Kind, PiiSpan
from monitor.privacy.words import word_set

Weights = dict[str, dict[str, float]]  # By column, then by fact.

# The chance above which a word goes, by the first row that fits it. It follows what a mistake would cost:
# to rewrite an everyday word spoils a prompt, and to leave one gives little away.
THRESHOLDS = (
    # Abbreviations, and parts of names in code.
    ({"two letters", "lower"}, 0.7),
    ({"three letters", "lower"}, 0.7),
    ({"two letters", "after code"}, 0.9),
    ({"after a hump", "both"}, 0.8),
    ({"after a hump", "word"}, 0.8),
    ({"upper", "before an underscore"}, 0.85),
    ({"upper", "after an underscore"}, 0.85),
    ({"upper", "unknown"}, 0.5),
    ({"upper", "word"}, 0.6),
    # Someone is addressed.
    ({"follows title", "title"}, 0.15),
    ({"follows office", "title"}, 0.15),
    # Words that have another meaning here.
    ({"follows place", "in also_places"}, 0.7),
    ({"labelled as something else", "both"}, 0.7),
    ({"labelled as something else"}, 0.5),
    ({"opening", "latin"}, 0.45),
    ({"opening", "ru", "frequency over 4.4"}, 0.6),
    ({"ends like a Russian verb"}, 0.7),
    ({"caseless", "both"}, 0.7),
    ({"listed as a thing"}, 0.5),
    ({"in seldom_people"}, 0.5),
    ({"in also_things"}, 0.4),
    ({"word", "an English verb"}, 0.45),
    ({"lower"}, 0.4),
    # The rest.
    ({"tagged as person", "en", "title"}, 0.15),
    ({"word"}, 0.45),
    ({"both"}, 0.35),
    ({"unknown"}, 0.25),
    ({"name"}, 0.12),
)
_ON_ITS_OWN = 0.7  # An answer of one word is seldom a name, unless one was asked for.
_DOUBTFUL = (0.04, 0.85)
_NEIGHBOURLY = (0.1, 0.4, 0.8)
_PARTICLES = word_set("particles")
_PUBLIC_FIGURES = frozenset(map(folded, word_set("public_figures")))
_PRIVATE = frozenset(
    ["follows relation", "follows greeting", "follows role", "follows sign_off", "labelled as person"]
)


class NameFinder:
    def __init__(self, folder: Path | None) -> None:
        self._english, self._other = (
            models.ensure(folder, model) for model in (models.ENGLISH, models.OTHERS)
        )
        self.lexicon = lexicon_of(self._english)

    def find(self, passage: Passage) -> Iterator[PiiSpan]:
        found = self.with_second_look(passage, list(candidates(passage, self.lexicon)), weights("first_look"))
        for run in _runs(passage, _names(passage, found)):
            words = passage.words[run[0].number : run[-1].number + 1]
            is_famous = " ".join(word.folded for word in words) in _PUBLIC_FIGURES
            is_a_particle = len(words) == 1 and words[0].spelling in _PARTICLES
            if not is_a_particle and (not is_famous or not _PRIVATE.isdisjoint(run[0].facts)):
                yield PiiSpan(Kind.NAME, words[0].start, words[-1].end)

    def with_second_look(self, passage: Passage, found: list[Candidate], first: Weights) -> list[Candidate]:
        words, chances = passage.words, {each.number: chance(each, first) for each in found}
        doubtful = [words[number] for number, own in chances.items() if _DOUBTFUL[0] < own < _DOUBTFUL[1]]
        labels = self._labels(passage, doubtful)
        return [
            each._replace(facts=[*each.facts, *_second_facts(passage, each.number, chances, labels)])
            for each in found
        ]

    def _labels(self, passage: Passage, words: list[Word]) -> dict[Word, str]:
        english = [word for word in words if word.language == "en"]
        others = [word for word in words if word.language not in ("en", "ar", "hi")]
        labels: dict[Word, str] = {}
        for model, own in ((self._english, english), (self._other, others)):
            if ranges := [(word.start, word.end) for word in own]:
                labels |= zip(
                    own, spacy_tagger(model).labels(passage.text, ranges, passage.deadline), strict=True
                )
        return labels


def chance(candidate: Candidate, table: Weights) -> float:
    facts, columns = candidate.facts, ("any", *candidate.columns)
    return 1 / (1 + math.exp(-sum(sum(map(table[column].get, facts, repeat(0.0))) for column in columns)))


@cache
def weights(name: str) -> Weights:
    rows = list(csv.DictReader(files(__package__).joinpath(f"{name}.csv").read_text("utf-8").splitlines()))
    return {column: {row["fact"]: float(row[column] or 0) for row in rows} for column in list(rows[0])[1:]}


def _second_facts(
    passage: Passage, number: int, chances: dict[int, float], labels: dict[Word, str]
) -> Iterator[str]:
    words = passage.words
    if label := labels.get(words[number]):
        yield f"tagged as {label}"
    elif chances[number] >= _DOUBTFUL[1]:
        yield "sure at first"
    for side, step in (("left", -1), ("right", 1)):
        others = [other for other in (number + step, number + 2 * step) if other in chances]
        for other in others:
            left, right = words[min(number, other)], words[max(number, other)]
            has_a_particle = abs(other - number) == 2 and words[number + step].folded in _PARTICLES
            is_bridged = has_a_particle and right.start - left.end < 9
            if how := "joined to" if is_bridged else link(passage.text, left, right):
                theirs = chances[other]
                yield from (f"{how} {level} on the {side}" for level in _NEIGHBOURLY if theirs > level)
                if how == "joined to" and theirs < _NEIGHBOURLY[0] and words[other].spelling[0].isupper():
                    yield f"joined to a capitalised word on the {side} that is no name"
                break


def _names(passage: Passage, found: list[Candidate]) -> list[Candidate]:
    """The likely ones. Half a name is a leak, so an odd word that is joined to one goes too."""
    words, table = passage.words, weights("second_look")
    least = _ON_ITS_OWN if len(words) == 1 and passage.question else 0
    likely = {each.number for each in found if chance(each, table) > max(_threshold(each), least)}
    for step, in_order in ((-1, found), (1, found[::-1])):
        for each in in_order:
            if each.number + step in likely:
                how = link(passage.text, *sorted([words[each.number], words[each.number + step]]))
                likely.update([each.number] if how and _may_complete(each, step, how) else [])
    return [each for each in found if each.number in likely]


def _threshold(candidate: Candidate) -> float:
    facts = {*candidate.facts, *candidate.columns}
    return next(threshold for fitting, threshold in THRESHOLDS if fitting <= facts)


def _may_complete(candidate: Candidate, step: int, how: str) -> bool:
    """`step` leads from the word to the name beside it."""
    (case, _, kind), facts = candidate.columns, candidate.facts
    is_given = "listed as a given name" in facts and "frequency over 5.6" not in facts
    is_capitalised, is_odd = case in ("title", "opening"), "frequency over 3.4" not in facts
    if "listed as a thing" in facts or (kind == "word" and not (is_odd and "an English verb" not in facts)):
        return False
    if how == "listed with":  # As in `Okafor, Verity`.
        return step < 0 and is_given and case == "title"
    if step < 0 and (case == "title" or "after a hyphen" in facts):
        return True
    return kind == "name" or (
        is_capitalised and (is_given or (is_odd and case == "title" and "over eleven letters" not in facts))
    )


def _runs(passage: Passage, names: list[Candidate]) -> Iterator[list[Candidate]]:
    """The words of each name, with the particles and initials between them."""
    words, run = passage.words, list[Candidate]()
    for name in names:
        stretch = words[run[-1].number : name.number + 1] if run and name.number - run[-1].number < 4 else []
        is_joined = stretch and all(link(passage.text, *pair) == "joined to" for pair in pairwise(stretch))
        is_bridged = all(w.folded in _PARTICLES or w.spelling in ascii_uppercase for w in stretch[1:-1])
        if run and not (is_joined and is_bridged):
            yield run
            run = []
        run.append(name)
    if run:
        yield run
