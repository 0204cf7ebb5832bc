"""What real tracers logged of real SDKs' calls. benchmarks/round_trip records it."""

from pathlib import Path

import pytest

from benchmarks.round_trip.comparison import cases, differences_between, results, sources
from benchmarks.round_trip.report import table
from tests.support.vendor_types import validate


@pytest.mark.parametrize("source", sources())
def test_each_replay_is_what_was_sent_or_says_how_it_may_differ_and_suits_the_vendors_types(source):
    for case in cases(source):
        for result in results(case):
            assert (result.misread, result.unreported) == (False, set()), (case["client"], case["call"])
            assert result.skipped != "malformed"
            if result.replay:
                validate(result.replay.api, result.replay.body)


def test_the_comparison_sees_a_lost_schema():
    [case] = [c for c in cases("mlflow") if (c["client"], c["call"]) == ("openai-chat", "structured")]
    [result] = results(case)
    del result.replay.body["response_format"]
    assert differences_between(result.replay, case["sent"][0]) == {"schema"}


@pytest.mark.parametrize(
    ("api", "body"),
    [
        ("openai-chat", {"model": "m", "messages": [], "tool_choice": {"type": "tool", "name": "find"}}),
        ("openai-responses", {"model": "m", "input": "Hi", "max_tokens": 9}),
        ("anthropic", {"model": "m", "messages": [], "max_tokens": 9, "stop": ["END"]}),
        ("gemini", {"contents": [], "generationConfig": {"maxTokens": 9}}),
        ("bedrock-converse", {"messages": [{"role": "user", "content": "Hi"}]}),
    ],
)
def test_the_vendors_types_refuse_another_apis_words(api, body):
    with pytest.raises(Exception, match=r"(?i)valid|not allowed"):
        validate(api, body)


def test_the_docs_show_what_each_source_supports():
    assert table() in (Path(__file__).parents[4] / "docs" / "benchmarks.md").read_text()
