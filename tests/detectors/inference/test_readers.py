"""Each check names its reader, and the data files agree with the code beside them."""

import re
from importlib import import_module
from pathlib import Path

import pytest

from detectors import inference
from detectors.checks import Checklist, compose
from detectors.conversation import Prompt, Tool, Turn
from detectors.inference import infer
from tests.support.prompts import chat, scored, system

ROOT = Path(inference.__file__).parent
DATA_FILES = sorted(ROOT.rglob("*.toml"))
EXAMPLES = [Turn(role, text) for role, text in [("user", "Ann"), ("assistant", '{"a": 1}')] * 2]


@pytest.mark.parametrize(
    ("prompt", "check", "reader"),
    [
        (system("Use at most 9 words."), "max_words", "counts.read_counts"),
        (system("Never apologise."), "forbidden_words", "keywords.no_apology"),
        (system("Output 1 if toxic, 0 if not."), "label", "labels.read_cases"),
        (system("Hi", json_mode=True), "json", "json.read_parameters"),
        (system("Hi", tools=(Tool("find", {}),)), "tool_calls", "tools.read_offered"),
        (system("Hi"), "not_empty", "behaviour.read_generic"),
        (Prompt((*EXAMPLES, Turn("user", "Bo"))), "json_keys", "examples.read_examples"),
        (chat("Give me five tips.", "Try again, but make it two."), "entries", "counts.read_counts"),
    ],
)
def test_a_result_names_the_reader_that_made_its_check(prompt, check, reader):
    readers = {result.name: result.to_json()["reader"] for result in scored(prompt, "Hi").results}
    assert readers[check] == reader
    assert all(readers.values())


def test_the_reader_is_no_part_of_what_is_stored_or_hashed():
    checklist = infer(system("Use at most 9 words."))
    assert "read_counts" not in f"{checklist!r} {checklist.to_json()}"
    assert Checklist.from_json(checklist.to_json()) == checklist


@pytest.mark.parametrize("path", DATA_FILES, ids=lambda path: path.stem)
def test_each_entry_that_is_named_exists_and_each_that_exists_is_named(path):
    module = import_module(".".join((inference.__name__, *path.relative_to(ROOT).with_suffix("").parts)))
    name = "COMMON" if path.parent == ROOT else "PHRASES"
    users = [*ROOT.rglob("*.py"), *DATA_FILES] if name == "COMMON" else [path.with_suffix(".py"), path]
    text = "".join(user.read_text("utf-8") for user in users)
    phrases = getattr(module, name)

    attributes = set(re.findall(rf"\b{name}\.(\w+)", text))
    assert all(getattr(phrases, attribute) for attribute in attributes)
    named = attributes | set(re.findall(r"""[{"'](\w+)[}"']""", text))
    assert phrases.data.keys() - named <= {"rules"}
    assert all(compose(entry["rule"]) for entry in phrases.data.get("rules", ()))
