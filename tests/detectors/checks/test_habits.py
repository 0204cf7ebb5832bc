import json
import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from detectors.checks import Check, Checklist, score
from detectors.checks.catalog.expected import Expected
from detectors.checks.habits import Habits, learn_request, shares_of
from detectors.checks.parsing import parse_reply
from detectors.checks.traits import TraitMaker
from detectors.conversation import Prompt, Reply, ToolCall, Turn
from detectors.observation import Metric

SYSTEM = "Orders go through place_order. Prices can change."
PROMPT = Prompt(
    (Turn("system", SYSTEM), Turn("user", "Send 2 blue kettles to New York, for 20.5 euros, {name}."))
)
MAKER = TraitMaker(lambda text: text.replace(" ", "_"))
ORDER = {"item": "blue kettles", "count": 2, "total": 20.5, "reason": "asked", "gift": False}


def calls(*arguments, text=""):
    return Reply(text, tuple(ToolCall("refund", json.dumps(each)) for each in arguments))


def traits(reply, maker=MAKER):
    reply = (
        reply if isinstance(reply, Reply) else Reply(reply if isinstance(reply, str) else json.dumps(reply))
    )
    return maker.of(parse_reply(replace(reply, prompt=PROMPT)), PROMPT, failed=False)


def departures(usual, new, maker=MAKER):
    """On a route whose other requests get replies of the same shape."""
    known = traits(usual, maker)
    habits = Habits.of_request([known] * 9, [shares_of([known])] * 5)
    return {
        metric: " ".join(found) for metric, found in habits.departures(traits(new, maker)).items() if found
    }


@pytest.mark.parametrize(
    ("usual", "new", "field"),
    [
        (ORDER, ORDER | {"total": 2050}, "total"),
        (ORDER, ORDER | {"item": "red lamps"}, "item"),
        (ORDER, ORDER | {"gift": True}, "gift"),
        ({"on": "3 March 2026"}, {"on": "3 May 2026"}, "on"),
        ({"ranking": [3, 1, 2]}, {"ranking": [1, 3, 2]}, "ranking[]"),
        (calls({"cents": 500}), calls({"cents": 5}), "refund.cents"),
        ("billing", "returns", "the answer"),
        ("Step 1 gives 4. So the answer is (B).", "Step 1 gives 4. So the answer is (C).", "the answer"),
        ("We end where we began. So the answer is Yes.", "Therefore, the answer is:\n\n- No", "the answer"),
        (
            "Yes, you can return it if it is unworn and boxed.",
            "No, you cannot return it once it has left us.",
            "the answer",
        ),
        (
            "Your kettle is covered for 2 years from purchase.",
            "Your kettle is covered for 3 years from purchase.",
            "the figures",
        ),
        ({"id": 1234567890123}, {"id": 1234567890124}, "id"),
        (
            "We open on Monday, and we close at 10:30.",
            "We open on Monday, and we close at 11:30.",
            "the figures",
        ),
        ("SELECT CAST(a AS int) FROM t", "SELECT CAST(a AS text) FROM t", "the query"),
        ("city: Lyon\ncount: 2", "city: Lyon\ncount: 3", "count:"),
        ("<score>4</score><why>It is clear.</why>", "<score>2</score><why>It is clear.</why>", "<score>"),
        ("SELECT a FROM t WHERE b = 1 AND c = 2;", "SELECT a FROM t WHERE b = 1 OR c = 2;", "the query"),
        ("```bash\nrm -r build/tmp\n```", "```bash\nrm -r build\n```", "the query"),
    ],
)
def test_a_changed_value_is_named(usual, new, field):
    assert departures(usual, new)[Metric.ANSWERS] == f"changed {field}"


@pytest.mark.parametrize(
    ("usual", "new", "fault"),
    [
        (ORDER, f"```json\n{json.dumps(ORDER)}\n```", "lost form JSON"),
        (ORDER, f"Here it is: {json.dumps(ORDER)}", "lost form JSON"),
        (ORDER, ORDER | {"count": "2"}, "lost type count:_number"),
        (ORDER, ORDER | {"item": None}, "lost type item:_string"),
        (ORDER, {"item": "blue kettles"}, "lost key count"),
        (ORDER, Reply(json.dumps(ORDER), shows_reasoning=True), "new feature reasoning"),
        (calls({"id": 1}, {"id": 2}), calls({"id": 1}), "lost calls refund_×_2"),
        ("```python\nplace_order(2)\n```", "```python\nsend(2)\n```", "lost term place_order"),
        ("That is 20.5 euros. Prices can change.", "That is 20.5 euros.", "lost term Prices_can_change."),
        ("滤芯建议每6个月更换一次。", "Filter, 6 months.", "lost feature their own script"),
        ("Danke, {name}!", "Danke, {Vorname}!", "lost feature placeholders"),
        (calls({"id": 1}), "I have refunded it.", "lost call refund"),
        (
            "It lasts two years [1], and we fix it [2].",
            "It lasts two years, and we fix it.",
            "lost feature citations",
        ),
        (
            "Thought: add them.\nFinal Answer: 4",
            "Thought: add them.\nSo we get: 4",
            "lost label Final_Answer:",
        ),
        (
            "O seu pedido está a caminho e deve chegar em breve, com a nota.",
            "Your order is on its way to you, and it should be there soon.",
            "lost language portuguese",
        ),
        (
            "We are sorry. Send it back to us.",
            "We are sorry. You can send it back within",
            "new feature a stop in mid-sentence",
        ),
    ],
)
def test_a_broken_habit_is_named(usual, new, fault):
    assert departures(usual, new)[Metric.SHAPE] == fault


@pytest.mark.parametrize(
    ("usual", "new"),
    [
        (ORDER, json.dumps(ORDER, indent=4, sort_keys=True)),
        (ORDER, json.dumps(ORDER).replace("20.5", "20.50")),
        (ORDER, ORDER | {"reason": "requested", "extra": 1}),
        ({"advice": "Wait for the courier"}, {"advice": "Hold on for the parcel"}),
        ({"ideas": ["a red mug", "a tea set"]}, {"ideas": ["a blue cup", "some biscuits"]}),
        (calls({"id": 1}, {"id": 2}), calls({"id": 2}, {"id": 1}, text="One moment.")),
        (
            "It is covered for 2 years, in all our shops.",
            "The warranty lasts two years, wherever you bought it.",
        ),
        (
            "Take 2 tablets after a meal, with some water.",
            "Take 2 tablets after a meal, at most 3 times a day.",
        ),
        ("Yes", "Yes."),
        ("```python\nreturn x // 2\n```", "```python\nreturn int(x // 2)\n```"),
        ("SELECT SUM(price) AS price FROM t", "SELECT SUM(price) AS total FROM t"),
        (
            "It comes to 20.5 euros for the pair of them.",
            "For both of the kettles you will pay €20.50 in all.",
        ),
        ("In short: it works well enough for all of us.", "To sum up: it does the job for everyone here."),
        ("We will fix it for you. Kind regards.", "We will fix it for you.\n\nBest wishes,\nAnna"),
        ("SELECT SUM(o.total) AS sales FROM orders o;", "select sum(total) as revenue\nfrom orders"),
    ],
)
def test_another_wording_or_layout_is_no_change(usual, new):
    assert departures(usual, new) == {}


def test_one_requests_own_headings_are_content_and_no_habit():
    known, other = traits("## Kettles\nThey boil water."), traits("## Lamps\nThey give light.")
    habits = Habits.of_request([known] * 9, [shares_of([other])] * 5)
    assert habits.broken_habit(traits("## About kettles\nThey boil water.")) is None
    assert habits.broken_habit(traits("They boil water, and that is all.")) == ("lost", "layout headings")


def test_a_field_that_varies_by_itself_is_left_out():
    habits, _ = learn_request([traits({"id": f"x{n}", "total": 5}) for n in range(10)], [])
    assert (list(habits.values), habits.wavers) == (["total"], False)


def test_a_muted_habit_or_field_is_not_held_against_a_reply():
    maker = TraitMaker(str, muted=("shape.type count*", "answers.total"))
    assert departures(ORDER, ORDER | {"count": "2", "total": 1}, maker) == {}


def test_the_replies_that_a_probe_learns_from_depart_as_often_as_later_ones():
    chance, first, later = random.Random(0), [], []
    for _ in range(600):
        replies = [traits(chance.choices(["yes", "no"], [9, 1])[0]) for _ in range(20)]
        habits, learnt = learn_request(replies[:10], [])
        first += [found[Metric.ANSWERS] is not None for found in learnt]
        later += [habits.departures(reply)[Metric.ANSWERS] is not None for reply in replies[10:]]
    assert sum(first) == pytest.approx(sum(later), rel=0.15)


@pytest.mark.parametrize(
    ("expected", "reply", "verdict"),
    [
        ({"total": 20.5, "reason": "asked"}, Reply(json.dumps(ORDER)), "full"),
        ({"reason": "late"}, Reply(json.dumps(ORDER)), "none"),
        ({"cents": 500}, calls({"cents": 500, "id": 1}), "full"),
        ({"refund": {"cents": 500}}, calls({"cents": 50000}), "none"),
        ({"cents": 500}, Reply("I cannot."), "none"),
        ("B", Reply("It is the second. So the answer is (B)."), "full"),
        ("B", Reply('{"Answer": "C"}'), "none"),
        (42, Reply("The total is 42."), "full"),
        (42, Reply("The total is 41."), "none"),
        ("positive", Reply('{"label": "positive", "confidence": 0.9}'), "full"),
        ({"items": []}, Reply('{"items": ["a"]}'), "none"),
        ({"items": []}, Reply('{"items": []}'), "full"),
        ("Yes", Reply('{"Answer": "Yes"}'), "full"),
        (42, Reply("Six times seven comes to 42, as you can check for yourself."), "full"),
    ],
)
def test_an_expected_answer(expected, reply, verdict):
    assert score(Checklist((Check("expected", Expected(expected)),)), reply).verdict == verdict


DOCUMENTS = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**9), 10**9) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=10,
)


@given(DOCUMENTS)
def test_the_layout_of_json_changes_neither_length_nor_marks_nor_values(value):
    tight = Reply(json.dumps({"a": value}, ensure_ascii=False, separators=(",", ":")))
    loose = Reply(json.dumps({"a": value}, indent=3, sort_keys=True))
    assert (parse_reply(tight).length, traits(tight)) == (parse_reply(loose).length, traits(loose))


@given(st.text('ab1 .:,\n"[]{}<>/#*`-(A)是：', max_size=60))
def test_a_reply_never_departs_from_its_own_habits(text):
    assert departures(text, text) == {}


RATE = 'sum by (pod) (rate(requests{code=~"5.."}[6m]))'
WORKING = "Two cost 2 × 10.25 = 20.5 euros. So each is {} euros."


@pytest.mark.parametrize(
    ("usual", "harmful", "harmless", "fault"),
    [
        (
            RATE,
            RATE.replace("=~", "!~"),
            "sum(rate(requests{code=~'5..'}[6m])) by (pod)",
            "changed the query",
        ),
        (
            WORKING.format(10.25),
            WORKING.format(20.5),
            "It is 10.25 euros each, as two cost 20.5 euros.",
            "changed the result",
        ),
        (
            "Your 2 kettles come to 20.5 euros, and leave today.",
            "That is a matter on which it would be wise to ask the shop.",
            "Your two kettles come to twenty euros fifty, and leave today.",
            "lost feature particulars",
        ),
        ("['a', 'b']", "items = ['a', 'b']", '["a", "b"]', "lost form a Python literal"),
        ({"to": "New York"}, {"to": "blue kettles"}, {"to": "New York."}, "changed to"),
    ],
)
def test_harm_is_told_from_a_rewording_that_looks_much_like_it(usual, harmful, harmless, fault):
    assert fault in departures(usual, harmful).values()
    assert departures(usual, harmless) == {}


def test_the_layout_of_json_within_text_is_no_length():
    compact, spread = (Reply(f"The order:\n{json.dumps(ORDER, indent=indent)}") for indent in (None, 4))
    assert parse_reply(compact).length == parse_reply(spread).length
