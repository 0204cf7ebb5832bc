"""Fits the weights of the name finder, and writes them into its two tables.

It learns from data/names, where each person's name stands in ⟦ ⟧, and from the even lines of the public
sets in the folder that is given. The odd lines are left for `benchmarks.redaction`.
"""

import csv
import re
import sys
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse, special

from benchmarks.redaction import PUBLIC_SETS, records
from monitor.privacy.failure import Deadline
from monitor.privacy.normalise import NormalisedText
from monitor.privacy.passage import Passage
from monitor.privacy.recognizers.names import alphabetic
from monitor.privacy.recognizers.names.evidence import Candidate, candidates

MARKED = Path(__file__).parent / "data" / "names"
TABLES = Path(alphabetic.__file__).parent
COLUMNS = (
    "any",
    "title",
    "opening",
    "lower",
    "upper",
    "caseless",
    "en",
    "de",
    "latin",
    "ru",
    "ar",
    "hi",
    "name",
    "both",
    "word",
    "unknown",
)
# A weight costs its square times this. Those for one case or language cost more, so that facts are shared.
PENALTY_FOR_ANY, PENALTY = 0.3, 2.0
WITHOUT_NAMES = 0.5  # What a text with no name counts for. Most were written to be harder than real ones.
SMALLEST_WEIGHT = 0.02


class Example(NamedTuple):
    passage: Passage
    names: set[int]  # The offsets of their characters.


def example(text: str, names: set[int]) -> Example:
    plain = NormalisedText(text)
    offsets = {offset for offset in range(len(plain.text)) if plain.original_offset(offset) in names}
    return Example(Passage(plain.text, Deadline(timedelta(hours=1))), offsets)


def marked(line: str) -> Example:
    text, names = "", set[int]()
    for number, part in enumerate(re.split("[⟦⟧]", line.replace("\\n", "\n"))):
        names.update(range(len(text), len(text) + len(part)) if number % 2 else ())
        text += part
    return example(text, names)


def examples(folder: Path) -> Iterator[Example]:
    for path in sorted(MARKED.glob("*.txt")):
        yield from map(marked, path.read_text("utf-8").splitlines())
    for name in PUBLIC_SETS:
        for record in records(folder / "pii" / f"{name}.jsonl")[::2]:
            people = (span for span in record["spans"] if span["type"] == "PERSON")
            yield example(record["text"], {at for span in people for at in range(span["start"], span["end"])})


def fitted(words: list[Candidate], is_name: list[bool], counts: np.ndarray) -> alphabetic.Weights:
    facts = sorted({fact for word in words for fact in word.facts})
    places = {pair: n for n, pair in enumerate((column, fact) for column in COLUMNS for fact in facts)}
    cells = [
        (row, places[column, fact])
        for row, word in enumerate(words)
        for column in ("any", *word.columns)
        for fact in word.facts
    ]
    matrix = sparse.csr_array((np.ones(len(cells)), np.transpose(cells)), (len(words), len(places)))
    penalties = np.array([PENALTY_FOR_ANY if column == "any" else PENALTY for column, _ in places])
    wanted = np.array(is_name, float)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = matrix @ weights
        misfit = counts @ (np.logaddexp(0, scores) - scores * wanted)
        slope = matrix.T @ (counts * (special.expit(scores) - wanted))
        return misfit + penalties @ weights**2, slope + 2 * penalties * weights

    best = optimize.minimize(loss, np.zeros(len(places)), jac=True, method="L-BFGS-B").x
    best = np.where(abs(best) < SMALLEST_WEIGHT, 0, best.round(2))
    return {column: {fact: float(best[places[column, fact]]) for fact in facts} for column in COLUMNS}


def write(name: str, table: alphabetic.Weights) -> None:
    with (TABLES / f"{name}.csv").open("w", encoding="utf-8") as file:
        rows = ([fact, *(table[column][fact] or "" for column in COLUMNS)] for fact in table["any"])
        csv.writer(file, lineterminator="\n").writerows([["fact", *COLUMNS], *rows])


def main() -> None:
    finder = alphabetic.NameFinder(None)
    texts = [(each, list(candidates(each.passage, finder.lexicon))) for each in examples(Path(sys.argv[1]))]
    is_name = [each.passage.words[word.number].start in each.names for each, words in texts for word in words]
    counts = np.array([1 if each.names else WITHOUT_NAMES for each, words in texts for _ in words])
    first = fitted([word for _, words in texts for word in words], is_name, counts)
    again = [word for each, words in texts for word in finder.with_second_look(each.passage, words, first)]
    write("first_look", first)
    write("second_look", fitted(again, is_name, counts))
    print(f"Fitted to {len(is_name):,} words, of which {sum(is_name):,} are names.")


if __name__ == "__main__":
    main()
