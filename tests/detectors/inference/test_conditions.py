"""A rule under a condition gives a check only where the condition is plainly met."""

import pytest

from detectors.conversation import Tool
from tests.support.prompts import asked_of, scored, system


def demands_a_call(rule, question):
    return scored(system(rule, question, tools=(Tool("find_order", {}),)), "It is on its way.").verdict.failed


@pytest.mark.parametrize(
    ("rule", "meets", "does_not"),
    [
        (
            "When asked to compare plans, use a table.",
            "Compare Gold and Basic.",
            "Is there a compare button?",
        ),
        (
            "Whenever you describe a procedure, use a numbered list.",
            "How do I log in?",
            "I know how to log in.",
        ),
    ],
)
def test_a_condition_that_the_question_plainly_meets_is_decided(rule, meets, does_not):
    assert (len(asked_of(system(rule, meets))), asked_of(system(rule, does_not))) == (1, [])


@pytest.mark.parametrize(
    ("rule", "question"),
    [
        ("If the user asks for detail, write at least 200 words.", "What detail is on the coin?"),
        ("If the user asks about refunds, use bullet points.", "My refund came. When do you open?"),
        ("When asked to cancel a subscription, answer in one sentence.", "Cancel my table."),
        ("If a premium user asks to compare plans, use a table.", "Compare Gold and Basic."),
        ("When asked to compare plans, and the screen is wide, use a table.", "Compare Gold and Basic."),
        ("When asked how to delete an account, use a numbered list.", "How do I log in?"),
        ("On the voice channel, avoid lists and keep to one sentence.", "What do I need?"),
        ("用户问到退款时，回复不超过20字。", "退款收到了，几点开门？"),
    ],
)
def test_a_condition_that_cannot_be_decided_gives_no_check(rule, question):
    assert asked_of(system(rule, question)) == []


def test_a_tool_is_due_when_the_user_gives_the_id_that_the_rule_names():
    rule = "When the customer gives an order number, call find_order."
    assert demands_a_call(rule, "Where is order 4471?")
    assert not demands_a_call(rule, "Can I order 300 mugs?")


@pytest.mark.parametrize(
    "rule",
    [
        "If the customer wants to cancel an order, call find_order.",
        "For delivery questions, always call find_order.",
        "Cancellations must go through find_order.",
        "用户问到订单进度时，务必调用 find_order。",
    ],
)
def test_a_shared_word_or_a_number_makes_no_tool_due(rule):
    assert not demands_a_call(rule, "Does order 4471 earn points? 订单有积分吗？")
