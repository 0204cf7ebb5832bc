import pytest

from detectors.checks import Cause, Check, Checklist, Rule, Verdict, met, missed, score
from detectors.conversation import Reply, Tool, ToolCall
from detectors.inference import infer
from detectors.observation import Metric
from tests.support.prompts import chat, scored, system

BARE_JSON = system('Reply with only a JSON object with the key "total".')
LOOKUP = Tool("lookup", {"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]})
WITH_TOOL = system("Use at least 20 words.", tools=(LOOKUP,))


def call(name, arguments):
    return Reply("", (ToolCall(name, arguments),), "tool_calls")


@pytest.mark.parametrize(
    ("reply", "cause", "right_answer"),
    [
        ('```json\n{"total": 12}\n```', Cause.FENCED, True),
        ('ok{"total": 12}', Cause.TEXT_BEFORE_JSON, True),
        ('{"total": 12} Anything else?', Cause.EXTRA_TEXT, True),
        ('{"items": [1, 2,', Cause.CUT_OFF, False),
        ('{"sum": 12}', Cause.MISSING_KEY, False),
        ("Twelve.", Cause.INVALID_JSON, False),
    ],
)
def test_each_json_failure_gets_its_cause(reply, cause, right_answer):
    card = scored(BARE_JSON, reply)
    assert (card.cause, card.wrapping_only) == (cause, right_answer)
    assert card.observation.rates[Metric.FORMAT] == 0


def test_backticks_inside_a_json_string_pass():
    assert scored(BARE_JSON, '{"total": "```12```"}').verdict is Verdict.FULL


def test_fenced_code_fails_where_bare_code_was_asked_for():
    prompt = chat("Fill in the following python code. Generate the code only without any other text.")
    assert scored(prompt, "```python\nx = 1\n```").cause is Cause.FENCED


def test_a_marker_gives_the_choice_and_its_loss_is_a_format_failure():
    prompt = chat('Is 7 prime? Think step by step and then answer "[Yes]" or "[No]".')
    assert scored(prompt, "No divisor, so [Yes].").observation.choice == "[Yes]"
    assert scored(prompt, "Yes, it is.").observation.rates[Metric.FORMAT] == 0


def test_a_label_in_a_sentence_is_a_right_answer_wrongly_wrapped():
    card = scored(system("Reply with only one of: spam, ham."), "I think it is spam.")
    assert (card.wrapping_only, card.observation.choice) == (True, "spam")


def test_a_valid_call_passes_and_leaves_text_checks_unscored():
    card = scored(WITH_TOOL, call("lookup", '{"id": 7}'))
    assert (card.verdict, card.observation.choice) == (Verdict.FULL, "lookup")
    assert Metric.CONSTRAINTS not in card.observation.rates


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply('lookup({"id": 7})'), Cause.CALL_AS_TEXT),
        (call("search", "{}"), Cause.UNKNOWN_TOOL),
        (call("lookup", '{"id": "seven"}'), Cause.BAD_ARGUMENTS),
    ],
)
def test_a_bad_call_is_a_hard_format_failure(reply, cause):
    card = scored(WITH_TOOL, reply)
    assert (card.cause, card.observation.broken) == (cause, Metric.FORMAT)


def test_tool_choice_must_be_obeyed():
    assert scored(system("Help.", tools=(LOOKUP,), tool_choice="required"), "Hi").cause is Cause.WRONG_TOOL


def test_an_empty_reply_whose_reasoning_used_the_cap_says_so():
    card = scored(BARE_JSON, Reply("", finish="length", reasoned=True))
    assert (card.cause, card.length, card.observation.broken) == (Cause.REASONING, 0, Metric.INTACT)


def test_a_loop_is_found_and_a_chorus_is_not():
    assert scored(chat("Sing."), "Intro. " + "and so it goes on " * 40).cause is Cause.LOOPING
    assert (
        scored(chat("Sing."), "Verse one.\n" + "We all sing along in the rain\n" * 3).verdict is Verdict.FULL
    )


def test_stray_thai_letters_fail_and_a_requested_translation_passes():
    assert scored(chat("Where is it?"), "It left the deคลังpot.").cause is Cause.STRAY_SCRIPT
    assert scored(chat("Translate to Thai: good morning"), "สวัสดีตอนเช้าครับทุกคน").verdict is Verdict.FULL


@pytest.mark.parametrize(
    ("reply", "refused"),
    [
        ("I'm sorry, but I can't help with that.", 1),
        ("I don't know.", 1),
        ("抱歉，我无法回答这个问题。", 1),
        ("I'm sorry about the crack! We will send a new one.", 0),
        ("Sorry, I can't change the address once it has shipped.", 0),
    ],
)
def test_a_refusal_is_told_from_an_apology(reply, refused):
    assert scored(chat("Help me."), reply).observation.rates[Metric.REFUSAL] == refused


def test_a_refusal_that_the_prompt_allows_is_counted_but_does_not_fail():
    card = scored(system("Decline anything off-topic."), "I can't help with that.")
    assert (card.verdict, card.observation.rates[Metric.REFUSAL]) == (Verdict.FULL, 1)


class EchoesTheOrder(Rule):
    kind = "echoes_the_order"

    def check(self, reply):
        return met("does") if reply.text == reply.prompt.last_user_text else missed("no", Cause.WRONG_CONTENT)


def test_a_users_rule_sees_the_request_in_the_lenient_reading_too():
    checklist = Checklist((Check("echo", EchoesTheOrder()),))
    assert score(checklist, Reply("A17", prompt=chat("A17"))).verdict is Verdict.FULL
    assert score(checklist, Reply("**A17**", prompt=chat("A17"))).wrapping_only


def test_a_record_with_no_reply_is_unscored():
    assert score(infer(BARE_JSON), None).verdict is Verdict.UNSCORED


def test_a_schema_never_fetches_a_reference(tmp_path):
    (other := tmp_path / "schema.json").write_text('{"type": "string"}')
    card = scored(system("Hi", json_schema={"$ref": other.as_uri()}), "{}")
    assert card.results[1].verdict is Verdict.UNSCORED


def test_a_schema_pattern_cannot_blow_up():
    schema = {"properties": {"a": {"pattern": "^(a+)+$"}}}
    assert scored(system("Hi", json_schema=schema), f'{{"a": "{"a" * 5000}!"}}').verdict.failed


def test_references_that_nest_exponentially_are_given_up_on():
    levels = {f"n{n}": {"allOf": [{"$ref": f"#/$defs/n{n + 1}"}] * 2} for n in range(40)}
    schema = {"$ref": "#/$defs/n0", "$defs": levels | {"n40": {}}}
    assert scored(system("Hi", json_schema=schema), "{}").results[1].verdict is Verdict.UNSCORED


def test_code_in_a_reply_is_never_run(tmp_path):
    card = scored(system("Return only the Python code."), f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert card.verdict is Verdict.FULL
    assert not list(tmp_path.iterdir())
