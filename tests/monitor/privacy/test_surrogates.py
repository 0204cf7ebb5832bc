import ipaddress
import json
import re
from datetime import date
from urllib.parse import parse_qs, urlencode

from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.privacy.normalise import NormalisedText
from monitor.privacy.recognizers.numbers import digits_of, iban_remainder, luhn_remainder

quick = settings(derandomize=True, deadline=None, max_examples=60)
NOTE = "Meredith Okafor, m.okafor@example.com, +44 20 7946 0381"


def test_a_value_keeps_its_surrogate_over_time_but_not_under_another_key(redactor, redactor_with):
    assert redactor.text(NOTE) == redactor_with().text(NOTE) != redactor_with(key=b"other").text(NOTE)


def test_a_name_has_one_surrogate_in_every_case_and_alone(redactor):
    first, last, loud, quiet = redactor.text("Corwin Aldersey / CORWIN / aldersey").replace("/", "").split()
    assert (loud, quiet) == (first.upper(), last.lower())
    assert first != "Corwin"


def test_a_phone_number_has_one_surrogate_however_it_is_written(redactor):
    redacted = redactor.text("(415) 555-0132; +1 415 555 0132; 415.555.0132").split(";")
    [number] = {digits_of(spelling)[-10:] for spelling in redacted}
    assert number != "4155550132"


def test_surrogates_pass_the_checks_that_their_originals_pass(redactor):
    assert luhn_remainder(digits_of(redactor.text("4111 1111 1111 1111"))) == 0
    assert iban_remainder(redactor.text("DE89 3704 0044 0532 0130 00")) == 1


@quick
@given(st.dates(date(1920, 1, 1), date(2020, 1, 1)))
def test_a_birth_date_becomes_another_real_date(redactor, born):
    assert date.fromisoformat(redactor.text(f"DOB: {born}").removeprefix("DOB: ")) != born


@quick
@given(st.tuples(st.integers(11, 126), st.integers(0, 255), st.integers(0, 255), st.integers(2, 254)))
def test_an_ip_address_becomes_another(redactor, octets):
    address = ".".join(map(str, octets))
    assert str(ipaddress.ip_address(redactor.text(address))) != address


@quick
@given(st.text(max_size=20), st.booleans(), st.integers(1, 3))
def test_json_stays_valid_however_deeply_it_is_quoted(redactor, noise, ascii_only, depth):
    text = {"note": f"{noise}\n{NOTE}\n", "full_name": "Zoë Müller", "phone": 4155550132, "n": 3}
    for _ in range(depth):
        text = json.dumps(text, ensure_ascii=ascii_only)
    result = redactor.text(text)
    for _ in range(depth):
        result = json.loads(result)
    assert (list(result), result["n"]) == (["note", "full_name", "phone", "n"], 3)
    assert not re.search("Meredith|(?i:okafor)|7946 0381|Zoë|Müller|4155550132", str(result))


def test_a_query_string_stays_a_query_string(redactor):
    query = urlencode({"name": "Zoë Okafor", "email": "zoe@okafor.org", "lang": "en"})
    fields = parse_qs(redactor.text(query))
    assert (list(fields), fields["lang"]) == (["name", "email", "lang"], ["en"])
    assert not re.search("(?i)zo[eë]|okafor", str(fields))


@quick
@given(st.lists(st.sampled_from(["\\", "n", "u00e9", "%", "40", "&", "amp;", "\u200b", "１", "é", '"'])))
def test_plain_text_maps_back_onto_the_whole_original(pieces):
    original = "".join(pieces)
    plain = NormalisedText(original)
    offsets = list(map(plain.original_offset, range(len(plain.text) + 1)))
    assert (offsets, offsets[-1]) == (sorted(set(offsets)), len(original))


def test_a_reply_keeps_the_prompts_surrogates_and_loses_new_values(redactor):
    prompt = redactor.text(NOTE + ", 客户陈沐")
    assert redactor.reply(prompt, prompt) == prompt
    reply = redactor.reply(f"Dear {prompt.split()[0]}, ask Priyanka Raman on 415-555-0132.", prompt)
    assert reply.startswith(f"Dear {prompt.split()[0]}, ask ")
    assert not re.search("Priyanka|Raman|555-0132", reply)
