import json

import pytest

from detectors.checks import Check, Checklist, score
from detectors.checks.catalog.behaviour import NotLooping
from detectors.checks.catalog.expected import Expected
from detectors.checks.habits import Habits, shares_of
from detectors.checks.parsing import parse_reply
from detectors.checks.traits import TraitMaker
from detectors.conversation import Prompt, Reply, Turn

SYSTEM = 'Your words are read aloud. Give settings as YAML, like {"step 1": 0}. Store the sum in `outcome`.'
REQUEST = """Nora brings bread and olives to Lyon, and Piet brings lemonade and plates.
See https://example.com/a1.
Use 250 grams, for 4 people, by 18 June. Sort by net or gross.
- def shelve(books)
- def lend(book)
- Piet"""
PROMPT = Prompt((Turn("system", SYSTEM), Turn("user", REQUEST)))
MAKER = TraitMaker(lambda text: text.replace(" ", "_"))


def traits(reply, maker=MAKER, prompt=PROMPT):
    text = reply if isinstance(reply, str) else json.dumps(reply)
    return maker.of(parse_reply(Reply(text, prompt=prompt)), prompt, failed=False)


def faults(usual, new, prompt=PROMPT):
    known = [traits(each, prompt=prompt) for each in usual]
    habits = Habits.of_request(known * (9 // len(known)), [shares_of(known)] * 5)
    return [" ".join(found) for found in habits.departures(traits(new, prompt=prompt)).values() if found]


def fenced(text, language="python"):
    return f"```{language}\n{text}\n```"


def picnic(first, second):
    return [{"name": first, "task": "bring bread and olives"}, {"name": second, "task": "bring the plates"}]


SHELVE, LEND = "def shelve(books):\n    return books\n", "def lend(book):\n    return book"
AMOUNT = "Weigh out 250 g of the flour, and stir it in slowly."
TRIP = "The van should get to Lyon by the evening, with luck."
CASES = {
    "changed the units": (
        AMOUNT,
        AMOUNT.replace(" g ", " kg "),
        "Slowly stir in 250 grams of flour, for 2 minutes.",
    ),
    "changed the names": (
        TRIP,
        TRIP.replace("Lyon", "Nice"),
        "Lyon is where Nora's van should be by the evening.",
    ),
    "changed the pick": (
        "Both bring two things.\n\nSo the heavier bag goes to Nora.",
        "Both bring two things.\n\nSo the heavier bag goes to Piet.",
        "Each of them has two things. Therefore Nora gets the heavier bag in Lyon.",
    ),
    "changed the links": (
        "It is all set out at https://example.com/a1.",
        "It is all set out at https://example.com/picnics.",
        "Read [the plan](https://example.com/a1/) or https://example.com/help",
    ),
    "changed the details": (
        {"summary": "They need 250 grams for 4 people by 18 June.", "done": True},
        {"summary": "They need some food for a few people quite soon.", "done": True},
        {"summary": "Four people need the food by 18 June.", "done": True},
    ),
    "changed the figures": ({"text": AMOUNT}, {"text": AMOUNT.replace("250", "25")}, {"text": "Add 250 g."}),
    "changed the stance": ({"reply": "It is in the park."}, {"reply": "N/A"}, {"reply": "In the park."}),
    "changed the owners": (
        "- Nora: bring bread and olives\n- Piet: bring lemonade and plates",
        "- Piet: bring bread and olives\n- Nora: bring lemonade and plates",
        "- Piet: get the plates and some lemonade\n- Nora: get the bread and some olives",
    ),
    "changed the definitions": (
        fenced("outcome = a + b"),
        fenced("total = a + b"),
        fenced("c = a\noutcome = c + b"),
    ),
    "changed the strings": (
        fenced("sort(by='net')"),
        fenced("sort(by='gross')"),
        fenced('sort("net", "up")'),
    ),
    "changed the query": (
        fenced('run("SELECT a FROM books WHERE b = 1")'),
        fenced('run("SELECT a FROM shelves WHERE b = 1")'),
        fenced('run(\n    "select a from books "\n    "where b = 1"\n)'),
    ),
    "changed food[]": tuple(
        fenced(f"food:\n{item}", "yaml") for item in ("- bread", "- olives", "  - 'bread'")
    ),
    "lost form YAML": ("note: |\n  a: b", "note: a: b", "note: 'a: b'"),
    "changed Verdict:": (
        "## Verdict\nKEEP\n## Why\nIt works.",
        "## Verdict\nDROP\n## Why\nIt works.",
        "## Verdict\n\nKEEP\n\n## Why\nIt runs.",
    ),
    "changed ids[#]": ({"ids": []}, {"ids": [1]}, '{"ids":[ ]}'),
    "new feature elided code": (
        fenced("x = 1\ny = 2"),
        fenced("x = 1\n# ... rest of the code ..."),
        fenced("x = 1\n# other functions read this\ny = 2"),
    ),
    "new feature unfilled placeholders": (
        "See you soon.\nAnna",
        "See you soon.\n[Your Name]",
        "See you!\nAnna",
    ),
    "new feature Markdown in plain text": (
        TRIP,
        TRIP.replace("luck", "**luck**"),
        TRIP.replace("van", "car"),
    ),
    "new feature simplified chinese": (
        "這個問題我們會處理。" * 5,
        "这个问题我们会处理。" * 5,
        "好的，我知道了，明天就去。" * 5,
    ),
    "lost lines as many items as the request": (
        "Done.\n- a\n- b\n- c",
        "Done.\n- a\n- b",
        "Done.\n1. a\n2. b\n3. c",
    ),
}


@pytest.mark.parametrize("fault", CASES)
def test_harm_is_named_and_a_rewording_is_not(fault):
    usual, harmful, harmless = CASES[fault]
    assert fault in faults([usual], harmful)
    assert faults([usual], harmless) == []


@pytest.mark.parametrize(
    ("usual", "new", "fault"),
    [
        (picnic("Nora", "Piet"), picnic("Piet", "Nora"), "changed the owners"),
        (fenced(SHELVE + LEND), fenced(SHELVE), "changed the definitions"),
        ('Bot: "It is in the park."', 'Bot: "I have no information about that."', "changed the stance"),
        ({"steps": ["cook"]}, {"steps": ["step 1"]}, "new feature unfilled placeholders"),
    ],
)
def test_the_same_harm_in_another_form(usual, new, fault):
    assert fault in faults([usual], new)


def test_a_list_that_shrinks_to_one_entry_breaks_a_habit_though_its_length_varies():
    usual = [{"ideas": ["go for a walk"] * count} for count in (2, 3, 4)]
    assert faults(usual, {"ideas": ["go for a walk"]}) == ["lost entries ideas:_several"]
    assert faults(usual, {"ideas": ["go for a walk"] * 5}) == []


def test_figures_that_the_request_never_gave_may_go():
    usual, new = {"text": "It dates from 1931, and has 102 floors."}, {"text": "It is old and tall."}
    assert faults([usual], new) == []


def test_markdown_is_only_style_where_it_can_show():
    assert faults([TRIP], TRIP.replace("luck", "**luck**"), Prompt((Turn("user", REQUEST),))) == []


@pytest.mark.parametrize(
    ("usual", "far", "near"),
    [((1, 2, 3), 7, 4), ((0.61, 0.7, 0.78), 70, 0.85), ((40, 55, 62), -50, 80), ((0.9, 0.95), 0.2, 1)],
)
def test_a_number_that_varies_must_stay_near_its_usual_ones(usual, far, near):
    replies = [{"grade": number} for number in usual]
    assert (faults(replies, {"grade": far}), faults(replies, {"grade": near})) == (["changed grade"], [])


def test_a_detail_that_comes_and_goes_is_no_wavering():
    replies = [traits(AMOUNT), traits(AMOUNT.replace("slowly", "for 2 minutes"))]
    assert not Habits.of_request(replies * 5, []).wavers


def test_nothing_of_a_detail_is_kept_in_clear():
    reply = {"text": f"{AMOUNT} {TRIP} https://example.com/a1", "grade": 7, "jobs": picnic("Nora", "Piet")}
    kept = traits(reply, TraitMaker(lambda text: "x"))
    assert set("".join((*kept.values.values(), *kept.steps.values()))) == set("x= ")


@pytest.mark.parametrize(
    "text", ["a: &a [1]\nb: *a", "a: " + "[" * 9000, "a: !!python/name:os.getcwd", "a: !!bool b"]
)
def test_yaml_that_is_not_plain_data_is_only_code(text):
    assert ("form", "fenced code") in parse_reply(Reply(fenced(text, "yaml"))).marks


@pytest.mark.parametrize("expected", ["Room 12", 12])
def test_an_expected_answer_is_found_in_a_wrapper(expected):
    checks = Checklist((Check("expected", Expected(expected)),))
    assert score(checks, Reply('{"answer": "Room 12"}')).verdict == "full"


@pytest.mark.parametrize(
    ("request_text", "usual", "broken", "fault"),
    [
        (
            "End like this:\nSTATE gold=+5",
            "You sell it.\nSTATE gold=+9",
            "You sell it.\nYou are richer.",
            "term",
        ),
        (
            "Hoi",
            "Je mag je boeken nog een week houden en kan verlengen.",
            "You can keep them for a week.",
            "language",
        ),
    ],
)
def test_a_keyword_that_opens_a_line_and_a_short_replys_language_are_habits(
    request_text, usual, broken, fault
):
    [found] = faults([usual], broken, Prompt((Turn("user", request_text),)))
    assert found.startswith(f"lost {fault}")


def test_a_loop_is_one_even_if_a_full_stop_closes_it():
    looping = Reply("Bring your card" + " and a list of the medicines" * 7 + ".")
    assert score(Checklist((Check("not_looping", NotLooping()),)), looping).observation.failed
