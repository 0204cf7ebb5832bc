import pytest

from detectors.checks import BadRuleError, Checklist, Judgement, compose, score
from detectors.conversation import Reply

NO_JUDGE = Judgement()


def card(written, text, judgement=NO_JUDGE):
    checklist = Checklist.from_json(Checklist(compose(written)).to_json())
    return score(checklist, Reply(text), judgement)


def verdicts(*arguments):
    return [result.verdict for result in card(*arguments).results]


def test_a_step_fails_when_an_earlier_one_does():
    chain = {"chain": [{"starts_with": "Dear"}, {"all": [{"words": 9}, {"required_words": "refund"}]}]}
    assert verdicts(chain, "Your refund is sent.") == ["none", "none", "none"]
    assert card(chain, "Dear Ann, it is sent.").step_completeness == 0.5
    assert card(chain, "Dear Ann, it is sent.").share_met == pytest.approx(2 / 3)


def test_a_selection_scores_only_the_branch_that_applies():
    selection = {"if": {"required_words": "refund"}, "then": {"required_words": "days"}, "else": {"words": 2}}
    assert verdicts(selection, "A refund takes days.") == ["full", "unscored"]
    assert verdicts(selection, "It left us today.") == ["unscored", "none"]


def test_questions_and_parts_wait_for_a_judge():
    written = [{"if": {"question": "Is it angry?"}, "then": {"words": 2}}, {"words": 2, "part": "the title"}]
    assert verdicts(written, "one two three") == ["unscored", "unscored"]


def test_a_judged_item_counts_a_prerequisite_by_its_own_verdict_alone():
    written = [
        {"name": "a", "question": "Is country A eligible?"},
        {"name": "b", "question": "Is there an application?", "needs": "a"},
        {"name": "c", "question": "Is it sound?", "needs": "b"},
        {"name": "d", "characters": {"min": 5}, "part": "the application", "needs": "b"},
    ]
    judgement = Judgement({"a": False, "b": True, "c": True}, {"d": ["long enough"]})
    assert verdicts(written, "...", judgement) == ["none", "none", "full", "full"]


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ({"wrds": 3}, "did you mean `words`"),
        ({"words": {"maks": 3}}, "did you mean `max`"),
        ({"words": {"min": 5, "max": 2}}, "`min` is above `max`"),
        ({"label": [True, False]}, "in quotes"),
        ({"pattern": "(?<=a)b"}, "look-around"),
        ({"words": 3, "needs": "json"}, "not an earlier check"),
        ({"if": "json"}, "`if` with `then`"),
    ],
)
def test_a_bad_rule_is_refused_with_its_place_and_the_fix(written, message):
    with pytest.raises(BadRuleError, match=rf"checks\[0\].*{message}"):
        compose([written])


def test_a_check_keeps_the_repr_that_stored_signatures_hash():
    [case, pattern, plain] = compose([{"case": "lower"}, {"pattern": "a"}, "plain_text"])
    assert repr(case) == (
        "Check(name='case', rule=Case(letters='lower'), source=None, needs=(), when=(), condition=False, "
        "step=None, part=None, conflict=None)"
    )
    assert repr((pattern.rule, plain.rule)) == "(Pattern(regex='a', never=False), PlainText(lists=False))"
