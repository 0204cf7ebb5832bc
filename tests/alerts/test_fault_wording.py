from typing import get_args

import pytest

from alerts.fault_wording import describe_fault
from detectors.checks.parsing.parts import FIXED_FIELDS, MarkKind
from detectors.checks.verdict import Cause


@pytest.mark.parametrize(
    ("name", "words"),
    [
        (("lost", "language", "portuguese"), "replies are no longer in Portuguese"),
        (("lost", "feature", "citations"), "citations are missing"),
        (("lost", "layout", "a table"), "replies no longer have a table"),
        (("lost", "lines", "there are 5"), "replies no longer have their usual 5 lines"),
        (("lost", "type", "the reply: list"), "the reply is no longer a list"),
        (("lost", "type", "a_name_that_was_cut"), "`a_name_that_was_cut` is no longer of its usual type"),
        (("lost", "entries", "ideas: 3"), "`ideas` has a different number of entries"),
        (("new", "layout", "headings"), "replies now have headings"),
        (("changed", "field", "items[#]"), "the number of entries in `items` differs from its usual value"),
        (("failed", "check", "a plugin's own"), "replies fail a check (a plugin's own)"),
    ],
)
def test_a_fault_reads_as_a_sentence(name, words):
    assert describe_fault(*name) == words


def test_every_kind_of_mark_has_words_without_its_text():
    assert not any("{" in describe_fault("lost", kind, "") for kind in get_args(MarkKind))


def test_every_part_of_a_reply_has_words_of_its_own():
    assert [part for part in FIXED_FIELDS if "`" in describe_fault("changed", "part", part)] == []


def test_every_cause_has_words_of_its_own():
    assert [cause for cause in Cause if "fail a check" in describe_fault("failed", "check", cause)] == []
