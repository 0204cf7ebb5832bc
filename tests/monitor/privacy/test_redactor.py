import logging
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from presidio_analyzer import pattern_recognizer

from monitor.privacy import models
from monitor.privacy.recognizers import emails_ips_handles
from monitor.privacy.recognizers.names.spacy_tagger import spacy_tagger
from monitor.privacy.redactor import MOST_CHARACTERS, RedactionFailed


def test_an_error_inside_becomes_a_failure_that_holds_no_text(redactor_with, monkeypatch):
    def broken(passage):
        raise ValueError(passage.text)

    monkeypatch.setattr(emails_ips_handles, "find", broken)
    with pytest.raises(RedactionFailed) as failure:
        redactor_with().text("mariam@okafor.org")
    assert (failure.value.args, failure.value.__context__) == (("error",), None)


def test_a_body_past_a_limit_is_refused(redactor):
    deep = {}
    for _ in range(200):
        deep = {"a": deep}
    for body, reason in ((deep, "too_deep"), ({"input": "a" * (MOST_CHARACTERS + 1)}, "too_large")):
        with pytest.raises(RedactionFailed, match=reason):
            redactor.body(body)


@pytest.mark.parametrize(
    "text",
    [
        "I am Maria Okafor, maria@example.org, +1 415 555 2671, born 12 March 1984, from 203.0.113.9.",
        "Card 4111 1111 1111 1111, IBAN GB82 WEST 1234 5698 7654 32, SSN 219-09-9999, 42 Elm Grove, Leeds.",
        "password: hunter2-Blue! and the key sk-proj-Ab3dEf6hIj9kLm2nOp5qRs8tUv1wXy4z",
        "我叫王小明，手机号13812345678，住在北京市朝阳区建国路88号。",
    ],
)
def test_redacting_again_changes_only_what_is_newly_found(redactor, redactor_with, text):
    once, surrogates = redactor.with_surrogates({"input": f"{text} See TK-40417."})

    assert redactor.with_surrogates(once, surrogates)[0] == once
    stricter, _ = redactor_with(patterns=[r"TK-\d+"]).with_surrogates(once, surrogates)
    assert stricter["input"].startswith(once["input"].removesuffix("TK-40417."))
    assert "40417" not in stricter["input"]


def test_a_users_pattern_that_never_ends_drops_the_record(redactor_with):
    with pytest.raises(RedactionFailed, match="timeout"):
        redactor_with(patterns=["(a|aa)+$"], timeout="0.1s").text("a" * 80 + "!")


def test_a_time_out_inside_presidio_drops_the_record(redactor_with, monkeypatch):
    monkeypatch.setattr(pattern_recognizer, "REGEX_TIMEOUT_SECONDS", 1e-9)
    with pytest.raises(RedactionFailed, match="timeout"):
        redactor_with().text("12345678Z " * 200)


def test_a_lone_surrogate_is_replaced(redactor):
    assert redactor.text("\ud83d Ask Aldersey, or \\ud83d").startswith("\ufffd Ask ")


def test_nothing_is_logged_even_at_debug_level(redactor_with, caplog):
    redactor = redactor_with()
    redactor.text("load")
    with caplog.at_level(logging.DEBUG), caplog.at_level(logging.DEBUG, "presidio-analyzer"):
        redactor.text("Corwin Aldersey has the IBAN DE89 3704 0044 0532 0130 00")
    assert caplog.records == []


def test_no_connection_is_opened(redactor_with, monkeypatch):
    attempts = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_: attempts.append(address))
    assert "okafor" not in redactor_with().text("mariam@okafor.org paid with DE89370400440532013000")
    assert attempts == []


def test_the_model_keeps_no_word_that_it_has_seen(redactor):
    redactor.text("Yesterday Zqxwvbrandt flew home.")
    assert "Zqxwvbrandt" not in spacy_tagger(models.ensure()).vocab.strings


def test_threads_get_the_same_results_as_one_thread(redactor_with):
    texts = [
        f"Yesterday Aldersey{letter} flew home, said Priya on 415-555-0132." for letter in "abcdefghijkl"
    ]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(redactor_with().text, texts)) == list(map(redactor_with().text, texts))


def test_users_add_patterns_and_allow_values(redactor_with):
    redactor = redactor_with(patterns=[r"CUST-(?P<value>\d+)"], allow=["help@acme.example", "Priya"])
    text = "CUST-482913 asked PRIYA at help@acme.example about Priya Raman"
    customer, rest = redactor.text(text).split(" ", 1)
    assert customer.startswith("CUST-")
    assert customer != "CUST-482913"
    assert rest.startswith("asked PRIYA at help@acme.example about ")
    assert "Raman" not in rest


def test_the_version_follows_only_settings_that_change_the_text(redactor, redactor_with):
    assert redactor_with(retention="1d").version == redactor.version
    assert (
        len({r.version for r in (redactor, redactor_with(allow=["a"]), redactor_with(patterns=["a"]))}) == 3
    )


@pytest.mark.parametrize(
    "plain", ["r1", "chatcmpl-9x8SDf7f6SDFa8sd7fKJH2", "0000012345", "claude-3-5-sonnet"]
)
def test_an_id_stays_usable_for_joining(redactor, plain):
    assert redactor.identifier(plain) == plain


@pytest.mark.parametrize("personal", ["mariam@okafor.org", "chat-mariam.okafor", "+14155550132"])
def test_an_id_that_holds_personal_data_becomes_a_hash(redactor, personal):
    assert len(bytes.fromhex(redactor.identifier(personal))) == 16


def test_words_in_a_script_that_cannot_be_read_are_refused_or_go(redactor):
    for refused in (
        lambda: redactor.body({"input": "שמי דוד"}),
        lambda: redactor.reply(r"\u05d3\u05d5\u05d3", ""),
    ):
        with pytest.raises(RedactionFailed, match="script"):
            refused()
    assert redactor.text("chat-דוד").isascii()
    formula = {"input": "Solve \u03b1\u03b2 + Δx = π for 5 μs ¯\\_(ツ)_/¯"}
    assert redactor.body(formula) == formula
