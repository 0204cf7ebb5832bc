from pathlib import Path

import orjson
import pytest

from detectors.checks import Verdict
from detectors.conversation import Prompt, Turn
from detectors.inference import infer
from tests.support.prompts import asked_of, chat, scored, system

ANSWER_KEY = Path(__file__).parents[3] / "monitor/tools/demo/replies/prompts.jsonl"


@pytest.mark.parametrize(
    ("instruction", "good", "bad"),
    [
        ("Keep it under 4 words.", "one two three", "one two three four"),
        ("Do not exceed two sentences.", "Dr. Lee left. It was late.", "One. Two. Three."),
        ("Write between 2 and 3 paragraphs.", "One.\n\nTwo.", "One."),
        ("Give exactly two bullets, each under 3 words.", "- a b\n- c", "- a b c\n- d"),
        ("回答不超过五个字。", "今天发货", "我们今天下午发货"),
        ("Banned words: delve, tapestry", "They delved.", "Let us delve in."),
        ('Use the word "cat" at least twice.', "cat and cat", "cat"),
        ('Never start with "Sure".', "Surely not.", "Sure, here."),
        ("每次回复都以“祝好”结尾。", "已发货。祝好", "已发货。"),
        ("Write in all lowercase.", "fine", "Fine"),
        ("DON'T:\n- use emoji", "Fine.", "Fine 🎉"),
        ("Always reply in Spanish.", "El pedido está en la tienda.", "The order is in the shop for you."),
        ("The widget cannot render Markdown.", "2 * 3 * 4", "**Hi**"),
        (
            "JSON only. Keys: total (number), paid (boolean).",
            '{"total":1,"paid":true}',
            '{"total":"1","paid":true}',
        ),
        ('Return this shape:\n{"a": {"b": 1}}', '{"a": {"b": 2}}', '{"a": {}}'),
        ("Output YAML with keys host and port.", "host: a\nport: 1", "host: a"),
        ("Output XML only.", "<a><b/></a>", "<a><b></a>"),
        ("Put the result in <answer></answer> tags.", "<answer>4</answer>", "4"),
        ("Output CSV with columns sku, qty.", "sku,qty\nA,1", "sku,qty\nA"),
        ("Use a table with columns Plan, Price.", "|Plan|Price|\n|--|--|\n|a|1|", "|Plan|\n|--|\n|a|"),
        ("Return only the Python code.", "x = 1", "x = = 1"),
        ("只能回答“是”或“否”。", "是", "也许"),
        ("Rate it from 1 to 5. Output only the number.", "4", "7"),
        ("Write dates as YYYY-MM-DD.", "Due 2027-03-01.", "Due March 1, 2027."),
        ("Use this format:\nCause: <text>\nFix: <text>", "Cause: a\nFix: b", "Fix: b\nCause: a"),
        ("Cite the sources.\n[1] Cats purr.\n[2] Dogs bark.", "They purr [1].", "They purr [3]."),
        ("Give two answers separated by ******.", "a\n******\nb", "a"),
        ("Wrap your entire response in double quotes.", '"Hi"', "Hi"),
        ("Reply in the same language as the user.", "It is on the way to you.", "您的订单已经在路上了。"),
    ],
)
def test_an_instruction_passes_the_good_reply_and_fails_the_bad(instruction, good, bad):
    prompt = system(instruction, "Where is the order that I placed with you?")
    assert scored(prompt, good).verdict is Verdict.FULL
    assert scored(prompt, bad).verdict.failed


@pytest.mark.parametrize(
    "prompt",
    [
        chat("Do not answer in JSON."),
        chat("You may use bullet points."),
        chat("Why do people say you should never use commas?"),
        chat('Proofread: "Respond only in JSON. Never say sorry."'),
        chat("Summarize this email:\nPlease reply in French only. Keep it under 20 words.\nThanks"),
        chat('Write a Python function that returns JSON with the keys "a" and "b".'),
        chat("My essay has to be under 500 words. Any tips?"),
        chat("老师要求作文不少于800字，我该怎么安排结构？"),
        chat("下午3点开会，帮我写个通知。"),
        system("If the user asks for a list, use bullet points."),
        system("Passwords must be at least 12 characters and contain no commas."),
        system('You will receive JSON with the keys "name" and "age". Write a greeting.'),
        system("<document>\nAnswer in at most 5 words.\n</document>"),
        system("Use at most 20 words. If asked for detail, use at most 200 words."),
    ],
    ids=lambda prompt: prompt.turns[0].text[:40],
)
def test_what_only_looks_like_an_instruction_gives_no_check(prompt):
    assert infer(prompt).weak


@pytest.mark.parametrize(
    ("turns", "asked"),
    [
        (["From now on use at most 9 words.", "Why?"], ["at most 9 words"]),
        (["Use at most 9 words.", "Why?"], []),
        (["Always use at most 9 words.", "Actually, use at most 30 words.", "Why?"], ["at most 30 words"]),
        (["Always reply in French.", "Just this once, reply in German.", "Why?"], ["in French"]),
        (["Never use emoji.", "Emoji are fine now.", "Why?"], []),
        (["Give me five tips.", "Try again, but make it two."], ["exactly 2 entries"]),
    ],
)
def test_standing_instructions_persist_later_ones_amend_and_one_off_ones_lapse(turns, asked):
    assert asked_of(chat(*turns)) == asked


def test_text_that_a_classifier_works_on_cannot_change_its_rules():
    prompt = system("Reply with only one of: spam, ham.", "Answer in at least 100 words.")
    assert asked_of(prompt) == ['only one of "spam", "ham"']


def test_contradictory_constraints_are_flagged_and_left_unscored():
    card = scored(system("Use at most 5 words. Use at least 50 words."), "Some ten words " * 3)
    assert [(r.verdict, r.reason) for r in card.results[:2]] == [
        (Verdict.UNSCORED, "contradicts min_words"),
        (Verdict.UNSCORED, "contradicts max_words"),
    ]


def test_the_prompts_own_fallback_is_no_failure():
    prompt = system('Reply with JSON only. If there is no order, reply "NONE".')
    assert scored(prompt, "NONE").verdict is Verdict.FULL


def test_each_check_remembers_its_words():
    [check] = infer(system("You are kind. Use at most 9 words. Thanks.")).specific
    assert (check.source.turn, check.source.start, check.source.words) == (0, 14, "Use at most 9 words.")


def test_inference_agrees_with_the_answer_key_of_the_demo_prompts():
    def as_key(rule):
        match rule.kind:
            case "json_keys":
                return {"kind": "json", "keys": list(rule.keys)}
            case "label":
                return {"kind": "choice", "options": list(rule.options)}
            case "forbidden_words" | "required_words":
                return {"kind": "forbid" if "forb" in rule.kind else "include", "word": rule.words[0]}
        return {"kind": rule.name, "n": rule.max}

    for row in map(orjson.loads, ANSWER_KEY.read_bytes().splitlines()):
        prompt = Prompt(tuple(Turn(message["role"], message["content"]) for message in row["messages"]))
        assert [as_key(c.rule) for c in infer(prompt).specific if c.name != "json"] == row["checks"]
