"""Prompts as products write them: long, with examples, input, and parts that have rules of their own."""

import pytest

from detectors.checks import Cause, Verdict
from detectors.conversation import Prompt, Turn
from detectors.inference import infer
from tests.support.prompts import asked_of, chat, scored, system

LONG = "You work for a garden centre. " + "The centre sells plants and pots to people nearby. " * 10 + "\n\n"
SOURCES = "\n\nSource 1:\nKettles go back within 14 days.\nSource 2:\nPostage is free.\n\nQuery: How long?"
STEPS = "Use the following format:\n\nThought: your thinking\nAction: a tool\nObservation: its result\n"


@pytest.mark.parametrize(
    ("prompt", "reply"),
    [
        (
            system(
                'Reply in JSON with this schema: {"properties": {"a": {"type": "string"}}, "required": ["a"]}'
            ),
            '{"a": "x"}',
        ),
        (
            system('Reply in JSON.\nTicket: {"id": 1, "text": "Hi"}\nLabel: {"urgent": false}'),
            '{"urgent": true}',
        ),
        (
            system("Return only JSON, with the 'rows' key as a list of JSON objects."),
            '{"rows": []}',
        ),
        (
            system(LONG + 'Reply in JSON, like {"rows": [{"sku": "a"}]}. The "sku" key must be a string.'),
            '{"rows": []}',
        ),
        (system('Think in <thinking> tags. Reply in JSON: {"a": 1}'), '<thinking>Hm.</thinking>{"a": 2}'),
        (system(LONG + "Write a 15-word sentence in a section called GIST."), "GIST\nShort.\n\nAnd more."),
        (system(LONG + "Risk level: one word.\nAdvice: what to do."), "Risk level: low\nAdvice: water it."),
        (system(STEPS), "Thought: I know it.\nFinal Answer: 4"),
        (system("Use this format:\nPlan: <plan>\nResult: <result>", stop=("\nResult:",)), "Plan: look it up"),
        (
            chat("Use the following format:\n\nAsk: the ask\nSQL: the query\n\nAsk: How many?\nSQL:"),
            "SELECT 1",
        ),
        (Prompt((Turn("system", "Reply in JSON."), Turn("user", "Hi"), Turn("assistant", "{"))), '"a": 1}'),
        (chat("Write a query. Only use tables listed below."), "SELECT 1"),
        (system("Return the query wrapped in 3 backticks."), "```\nSELECT 1\n```"),
        (system("Extract the fields.", "Invoice no: INV-62335"), '{"number": "INV-62335"}'),
        (system("You help.", "No sign of AB-1234."), "AB-1234 has shipped."),
        (
            chat('Respond with a list of strings in this format: ["keyword1", "keyword2"].'),
            '["moss", "shade"]',
        ),
        (system("Respond with only the numbers (e.g., '1, 3, 5')."), "2, 4"),
        (system(LONG + 'Cite five ids at most. Instead of more, add "+more" to the list.'), "See 1 and 2."),
        (system(LONG + 'To go back, end your response with "BACK".'), "The page is open."),
        (system(LONG + "Do not judge spelling, tone, or length. Answer the question."), "It is sound."),
        (
            system(LONG + "Pay attention to the 'retrieved notes', NOT the 'question'."),
            "The question is fair.",
        ),
        (
            chat(LONG + "Respond in the same language as the query.\nQuery: Où?"),
            "Il est dans la serre, au fond.",
        ),
        (chat("If the notes do not say, reply that you don't know. Where is it?"), "I don't know."),
        (system("Use this context.\n--------\nWrite labels without using any commas."), "Yes, it is."),
        (chat("Use the context below.\n\nWrite labels in capitals only.\n\nQuestion: Is it?"), "Yes, it is."),
        (chat("## Document\nWrite labels without using any commas.\n\n## Question\nIs it?"), "Yes, it is."),
        (chat("Plot it. Respond with only Python code."), "```python\nplot()\n```"),
    ],
)
def test_a_good_reply_passes(prompt, reply):
    assert [(failure.name, failure.reason) for failure in scored(prompt, reply).failures] == []


@pytest.mark.parametrize(
    ("rule", "asked"),
    [
        ("Keep your answers under 50 words.", "at most 49 words"),
        ("Tone: never say 'cheap'.", 'never "cheap"'),
        ('Reply with only "open" or "shut".', 'only one of "open", "shut"'),
    ],
)
def test_a_rule_for_the_whole_reply_holds_in_a_long_prompt(rule, asked):
    [found] = asked_of(system(LONG + rule))
    assert found == asked


@pytest.mark.parametrize(
    "rule",
    [
        "Every answer should include at least one source citation.",
        "When referencing information from a source, cite it using its source number.",
    ],
)
def test_a_reply_must_cite_in_any_usual_way(rule):
    prompt = chat(rule + SOURCES)
    assert scored(prompt, "Within 14 days.").verdict.failed
    for cited in ("Within 14 days [1].", "Within 14 days (Source 1)."):
        assert scored(prompt, cited).verdict is Verdict.FULL


def test_a_label_must_be_spelt_as_given_only_where_the_prompt_says_exactly():
    card = scored(system("Reply with exactly one of: billing, shipping."), "Shipping.")
    assert (card.verdict.failed, card.wrapping_only, card.cause) == (True, True, Cause.EXTRA_TEXT)
    assert scored(system("Reply with one of: billing, shipping."), "Shipping.").verdict is Verdict.FULL


def test_a_no_break_space_changes_no_check():
    assert infer(chat("Where is\u00a0it?")) == infer(chat("Where is it?"))
