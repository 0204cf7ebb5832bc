import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from detectors.variants import REWORDINGS, merged, without

TEXT = "You sell lamps. Be brief. Our shop is small. Use no commas. We close at six."
SPANS = [(TEXT.index(words), TEXT.index(words) + len(words)) for words in ("Be brief.", "Use no commas.")]
REST = "You sell lamps. Our shop is small. We close at six."


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("reordered", "You sell lamps. Use no commas. Our shop is small. Be brief. We close at six."),
        ("at the start", f"Be brief.\n\nUse no commas.\n\n{REST}"),
        (
            "in the middle",
            "You sell lamps.\n\nBe brief.\n\nUse no commas.\n\nOur shop is small. We close at six.",
        ),
        ("at the end", f"{REST}\n\nBe brief.\n\nUse no commas."),
        ("listed", f"{REST}\n\nRequirements:\n1. Be brief.\n2. Use no commas."),
    ],
)
def test_a_rewording_moves_the_constraints_and_nothing_else(name, expected):
    assert REWORDINGS[name](TEXT, SPANS) == expected


def test_a_chinese_message_is_listed_and_padded_in_chinese():
    for name in ("listed", "padded"):
        assert not any(
            c.isascii() and c.isalpha() for c in REWORDINGS[name]("介绍台灯。不要用逗号。", [(5, 11)])
        )


def test_dropping_a_constraint_leaves_the_rest():
    assert without(TEXT, SPANS) == REST


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.tuples(st.integers(0, 7), st.integers(1, 3)), min_size=1), st.sampled_from(list(REWORDINGS))
)
def test_no_rewording_loses_or_repeats_a_sentence_however_the_constraints_overlap(places, name):
    sentences = [f"Say w{number}." for number in range(10)]
    spans = merged((8 * first, 8 * (first + size) - 1) for first, size in places)
    reworded = REWORDINGS[name](" ".join(sentences), spans)
    assert [reworded.count(sentence) for sentence in sentences] == [1] * 10
