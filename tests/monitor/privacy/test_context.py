"""A label governs its value wherever the two stand."""

import json
import re
from pathlib import Path

import pytest

DATA = Path(__file__).parents[2] / "data"
# In each line, what must go stands in « », and ` // ` parts the assistant's turn from the user's.
MARKED = (DATA / "privacy" / "labelled.txt").read_text("utf-8").splitlines()
FIELD = list(map(json.loads, (DATA / "field" / "privacy.jsonl").read_text("utf-8").splitlines()))
ROW = {"columns": ["first", "last", "dob", "ssn"], "rows": [["Hope", "Stone", "1964-11-02", 412687730]]}


@pytest.mark.parametrize("line", MARKED)
def test_the_marked_values_go_and_all_else_stays(redactor, line):
    marked = line.replace("\\n", "\n").replace("\\t", "\t")
    *asked, said = re.sub("[«»]", "", marked).split(" // ")
    messages = [
        *({"role": "assistant", "content": each} for each in asked),
        {"role": "user", "content": said},
    ]
    redacted = " // ".join(each["content"] for each in redactor.body({"messages": messages})["messages"])
    parts = re.split("[«»]", marked)
    kept = re.fullmatch("(.+)".join(map(re.escape, parts[::2])), redacted)
    assert kept, redacted
    assert [value for value, now in zip(parts[1::2], kept.groups(), strict=True) if value == now] == []


@pytest.mark.parametrize("case", FIELD, ids=lambda case: case["id"])
def test_a_request_from_the_field(redactor, case):
    redacted = json.dumps(redactor.body(case["request"]), ensure_ascii=False)
    assert [value for value in case.get("gone", ()) if value in redacted] == []
    assert [value for value in case.get("kept", ()) if value not in redacted] == []


@pytest.mark.parametrize(
    "body",
    [
        {
            "messages": [
                {"role": "assistant", "content": [{"type": "tool_use", "name": "save", "input": ROW}]}
            ]
        },
        {"contents": [{"role": "user", "parts": [{"functionResponse": {"name": "find", "response": ROW}}]}]},
        {"messages": [{"role": "user", "content": [{"toolResult": {"content": [{"json": ROW}]}}]}]},
    ],
)
def test_an_object_is_read_as_its_json_text_would_be(redactor, body):
    as_text = redactor.text(json.dumps(ROW))
    assert not re.search("Hope|Stone|1964|412687730", as_text)
    assert as_text in json.dumps(redactor.body(body))


@pytest.mark.parametrize(
    ("turns", "role", "part"),
    [("contents", "model", "parts"), ("messages", "assistant", "content"), ("input", "assistant", "content")],
)
def test_a_question_governs_its_answer_in_every_api(redactor, turns, role, part):
    def answered(question):
        body = {
            turns: [
                {"role": role, part: [{"text": question}]},
                {"role": "user", part: [{"text": "412687730"}]},
            ]
        }
        return redactor.body(body)[turns][1][part][0]["text"]

    assert answered("And your social security number?") != answered("And your order number?") == "412687730"
