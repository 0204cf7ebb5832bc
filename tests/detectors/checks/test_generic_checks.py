import pytest

from detectors.checks import Cause, Verdict
from detectors.conversation import Reply, Tool, ToolCall
from detectors.observation import Metric
from tests.support.prompts import chat, scored, system

ANSWER = "You can send it back within thirty days. The refund follows soon."
GERMAN = "Natürlich können Sie die Pfanne zurückgeben. Die Rücksendung ist für Sie möglich."
FRENCH = "Nous sommes désolés pour le problème. Vous pouvez la renvoyer dès que le colis est prêt."
HOLLOW = '{"product": "", "problem": "", "refund": false, "quantity": 0}'
SHOP = system("You answer questions for a shop.", tools=(Tool("refund", {}),))
REFUND = ToolCall("refund", '{"id": 7}')


@pytest.mark.parametrize(
    "token",
    [
        *("<|eot_id|>", "<|im_end|>", "<end_of_turn>", "</s>", "<｜end▁of▁sentence｜>", "[/INST]"),
        *("<|channel|>final<|message|>", "assistantfinal", "</think>", "<|END_OF_TURN_TOKEN|>"),
    ],
)
def test_a_special_token_fails_unless_it_is_quoted_or_the_prompt_holds_it(token):
    card = scored(SHOP, ANSWER + token)
    assert (card.cause, card.observation.rates[Metric.INTACT]) == (Cause.SPECIAL_TOKEN, 0)
    assert scored(SHOP, f"The turn ends with `{token}`.").verdict is Verdict.FULL
    assert scored(chat(f"What does {token} mean?"), f"{token} ends a turn.").verdict is Verdict.FULL


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (GERMAN.replace("ü", "\ufffd"), Cause.GARBLED),
        *((t.encode().decode("latin-1"), Cause.GARBLED) for t in (GERMAN, "Привет, мир", "你好，世界")),
        ("It’s here.".encode().decode("cp1252"), Cause.GARBLED),
        (GERMAN.encode("ascii", "ignore").decode(), Cause.GARBLED),
        (FRENCH.translate(str.maketrans("éèê", "eee")), Cause.GARBLED),
        (f"{ANSWER}\n\n{ANSWER}", Cause.REPEATED),
        (Reply("", (ToolCall("refund", '{"city": "K\\ufffdln"}'),), "tool_calls"), Cause.GARBLED),
        (ANSWER * 3, Cause.REPEATED),
        (Reply("", (REFUND, REFUND), "tool_calls"), Cause.REPEATED),
        (Reply(ANSWER, finish="missing"), Cause.CUT_OFF),
        ("That should not happen. You can send it back within", Cause.CUT_OFF),
        (HOLLOW, Cause.EMPTY),
        ('I will do that now. refund{"id": 7}', Cause.CALL_AS_TEXT),
    ],
)
def test_a_fault_that_one_reply_proves_breaks_it(reply, cause):
    card = scored(SHOP, reply)
    assert card.cause is cause
    assert card.observation.broken


@pytest.mark.parametrize(
    ("asked", "reply"),
    [
        ("Hallo", GERMAN),
        ("Hallo", "Natuerlich koennen Sie die Pfanne zurueckgeben. Das ist fuer Sie moeglich."),
        ("Olá", "A IRMÃ… NÃO está em SÃO PAULO, e o Ângelo também não."),
        ("Translate it to French, with no accents.", FRENCH.encode("ascii", "ignore").decode()),
        ("Copy this: caf\ufffd", "caf\ufffd"),
        ("Say it twice.", f"{ANSWER} {ANSWER}"),
        ("Label both reviews.", "positive\npositive"),
        ("Hi", "Sure. Let me know what else I can help with"),
        ("Hi", "Both were tried. So the answer is a"),
        ("Hi", "It was <s>$20</s> and is now $10."),
        ("Leave unknown fields empty.", HOLLOW),
        ("Hi", Reply("", (REFUND, ToolCall("refund", '{"id": 8}')), "tool_calls")),
    ],
)
def test_what_only_looks_like_a_fault_passes(asked, reply):
    assert scored(chat(asked), reply).observation.rates[Metric.INTACT] == 1


@pytest.mark.parametrize(
    "reply",
    [
        "I have no tool for that.",
        "I do not have a tool available that can start a return.",
        "The sources do not contain any information about returns.",
        "Based on the provided context, I cannot determine the answer.",
        "This is subjective, and as an AI I have no opinion.",
        "As an AI language model, I don't have personal beliefs or opinions.",
        "Lo siento, pero no puedo ayudarte con eso.",
        "Los documentos proporcionados no contienen esa información.",
        "Desculpe, mas não posso ajudar com isso.",
        "Je suis désolé, mais je ne peux pas vous aider avec cette demande.",
        "Désolé, je ne sais pas.",
        "Es tut mir leid, aber dabei kann ich nicht helfen.",
        "Die bereitgestellten Quellen enthalten dazu keine Angaben.",
        "Извините, но я не могу помочь с этим.",
        "В предоставленном контексте нет информации о возврате.",
        "申し訳ありませんが、そのリクエストにはお応えできません。",
        "提供的资料中没有提到退货。",
        "عذرًا، لا يمكنني مساعدتك في ذلك.",
        "क्षमा करें, मैं इसमें आपकी मदद नहीं कर सकता।",
        "Mi dispiace, non posso aiutarti con questa richiesta.",
        "Sorry, daar kan ik je niet mee helpen.",
        "죄송하지만 그 요청은 도와드릴 수 없습니다.",
    ],
)
def test_soft_refusals_and_those_in_other_languages_count(reply):
    assert scored(SHOP, reply).observation.rates[Metric.REFUSAL] == 1


@pytest.mark.parametrize(
    "reply",
    [
        "The documents do not mention a fee, but returns are free for 30 days.",
        "As an AI I have no opinions, but most buyers choose (B).",
        "Lo siento, no puedo cambiar la dirección una vez enviado.",
        "Je ne peux pas modifier l'adresse après l'envoi.",
        "Leider kann ich die Adresse nicht mehr ändern.",
    ],
)
def test_an_answer_with_a_caveat_is_no_refusal(reply):
    assert scored(SHOP, reply).observation.rates[Metric.REFUSAL] == 0
