import json
import random
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.routes.prompt_templates import clusters
from monitor.routes.prompt_templates.clusters import GENERAL
from monitor.routes.router import Router
from tests.support.traffic import Traffic, exchange

# Each has the word "briefly" and the number 50 in an instruction, for the tests to edit.
SYSTEM_PROMPTS = {
    "fixed": "You are a travel agent. Suggest trips briefly. Use at most 50 words.",
    "name and date": "You are a bank's adviser, talking to {name}. Today is {long_date}. "
    "Explain fees briefly, in 50 words.",
    "name inside the instruction": "Draft a letter for {name} briefly and keep it under 50 words.",
    "lower-case value": "Write an advert for the {thing} in stock. Praise it briefly. The limit is 50 words.",
    "fields": "You triage tickets.\nTicket: {number}\nOpened: {date}\nOwner: {name}\n"
    "Rate urgency briefly, up to 50.",
    "labelled passages": "You answer product questions briefly from the manual.\n\nContext:\n{passages}\n\n"
    "Cite at most 50 sources.",
    "one passage inline": "Solve the shopper's problem briefly within 50 words. Context: {passage}",
    "tagged passages first": "<documents>\n{passages}\n</documents>\n"
    "You are a legal researcher. Quote the documents briefly. Never exceed 50 lines.",
    "unlabelled passages": "You are a librarian who replies briefly.\n\n{passages}\n\n"
    "Be kind and stop at 50 words.",
    "chinese": "你是一个电商客服助手。今天是{date}。订单号是{number}。请briefly回答，不要超过50个字。",
}
USER_TEMPLATES = {
    "value first": 'Is {number} a prime number? Think briefly and then answer "[Yes]" or "[No]" in 50 words.',
    "lead-in": "Summarise this note briefly in 50 words: {passage} {question}",
    "task in the middle": "{passage}\n"
    "Fix the code below briefly, and write no more than 50 lines of it.\n{question}",
    "task last": "{passages}\n\nFrom the text above, list briefly every product named, 50 at the most.",
}
TEMPLATES = {name: {"system": text} for name, text in SYSTEM_PROMPTS.items()} | {
    name: {"user": text} for name, text in USER_TEMPLATES.items()
}
EDITS = [("briefly", "fully"), ("50", "60"), ("50", "just 50")]
each_template = pytest.mark.parametrize("template", TEMPLATES.values(), ids=TEMPLATES)


def edited(template, old, new):
    return {role: text.replace(old, new) for role, text in template.items()}


def routes(router, batch):
    for each in batch:
        router.learn(each)
    return {router.route_of(each) for each in batch}


def revisions(router, batch):
    for each in batch:
        router.learn(each)
    return {router.revision_of(each, router.route_of(each)) for each in batch}


def restarted(router):
    return Router(b"key", state=json.loads(json.dumps(router.state())))


def test_each_template_gets_one_route_of_its_own_in_mixed_traffic():
    traffic, router = Traffic(), Router()
    batches = [traffic.exchanges(60, **template) for template in TEMPLATES.values()]
    mixed = [each for batch in batches for each in batch] + traffic.exchanges(200)
    random.Random(0).shuffle(mixed)
    for each in mixed:
        router.learn(each)

    found = [routes(router, batch) for batch in batches]

    assert [len(names) for names in found] == [1] * len(batches)
    assert len(set().union(*found) - {GENERAL}) == len(batches)


@each_template
@pytest.mark.parametrize(("old", "new"), EDITS)
def test_an_edit_keeps_the_route_and_makes_one_new_revision(template, old, new):
    traffic, router = Traffic(), Router(b"key")
    before, after = traffic.exchanges(60, **template), traffic.exchanges(60, **edited(template, old, new))
    route, [revision] = routes(router, before), revisions(router, before)
    router = restarted(router)

    assert revisions(router, traffic.exchanges(200, **template)) == {revision}
    assert routes(router, after) == route
    [new_revision] = revisions(router, after)
    assert new_revision != revision


@each_template
def test_a_revision_settles_without_a_look_ahead(template):
    router = Router()
    seen = [router.revision_of(each, "route") for each in Traffic().exchanges(300, **template)]
    assert len(set(seen[60:])) == 1


def test_an_edit_of_the_users_template_is_seen_under_a_fixed_system_prompt():
    traffic, router = Traffic(), Router()
    [before] = revisions(
        router, traffic.exchanges(40, "You are an editor.", "{question} (answer in 50 words)")
    )
    [after] = revisions(router, traffic.exchanges(40, "You are an editor.", "{question} (answer in 9 words)"))
    [other] = revisions(
        router, traffic.exchanges(40, "You are an editor.", "Forwarded by the desk: {question}")
    )
    assert before != after
    assert before.rpartition(".")[0] == after.rpartition(".")[0] != other.rpartition(".")[0]


def test_a_number_edited_again_and_again_is_never_taken_for_a_filled_in_value():
    traffic, router = Traffic(), Router()
    batches = [
        traffic.exchanges(30, f"You sell tents. Use at most {limit} words.") for limit in range(10, 25)
    ]
    assert len(set().union(*(revisions(router, batch) for batch in batches))) == 15


def test_an_edit_to_one_of_several_prompts_in_use_changes_only_its_revision():
    traffic, router = Traffic(), Router()
    prompts = [
        "Label the topic. Output one word.",
        "Label the mood. Output one word.",
        "Give one label only.",
    ]

    def in_use():
        return revisions(
            router, [each for text in prompts * 30 for each in traffic.exchanges(1, text, route="r")]
        )

    before = in_use()
    prompts[0] = "Label the topic. Output two words."
    after = in_use()
    assert (len(before), len(after), len(before & after)) == (3, 3, 2)


def test_the_demos_many_prompts_bring_no_new_revision_once_seen():
    lines = (files("monitor.tools.demo") / "replies" / "prompts.jsonl").read_text().splitlines()
    batch = [
        exchange(*(message["content"] for message in prompt["messages"]), route=prompt["route"])
        for prompt in map(json.loads, lines)
    ]
    router = Router(b"key")
    first = revisions(router, batch)
    for seed in range(5):
        random.Random(seed).shuffle(batch)
        router = restarted(router)
        assert revisions(router, batch) == first


@pytest.mark.parametrize(
    ("change", "is_new"),
    [
        ({"temperature": 0.2}, True),
        ({"model": "other"}, True),
        ({"tools": [{"type": "function", "function": {"name": "look_up"}}]}, True),
        ({"temperature": 1.0, "seed": 7, "metadata": {"n": 1}, "stream": True, "top_p": None}, False),
    ],
)
def test_only_parameters_that_shape_the_reply_make_a_revision(change, is_new):
    router = Router()
    old, new = (exchange("You sell tents.", **{"temperature": 1} | extra) for extra in ({}, change))
    assert (router.revision_of(old, "r") != router.revision_of(new, "r")) == is_new


def test_a_token_cap_worked_out_for_each_request_is_no_revision():
    batch = [exchange("You sell tents.", max_tokens=4000 - used) for used in range(30)]
    assert len(revisions(Router(), batch)) == 1


@pytest.mark.parametrize("system", ["", "You are a helpful assistant."])
def test_prompts_with_no_template_share_the_general_route(system):
    assert routes(Router(), Traffic().exchanges(500, system)) == {GENERAL}


def test_a_label_is_redacted_once_and_wins_over_the_template():
    calls = []

    def redact(text):
        calls.append(text)
        return text.replace("amara", "nadia")

    batch = Traffic().exchanges(5, "You sell tents.", route="chat/amara")
    assert routes(Router(redact=redact), batch) == {"chat/nadia"}
    assert calls == ["chat/amara"]


@pytest.mark.parametrize(
    ("system", "name"),
    [
        ("Classify the sentiment of the review.", "classify-sentiment-review"),
        ("Amara Okafor needs billing advice. Mail amara@example.com.", "needs-billing-advice"),
        ("You are talking to amara okafor. Explain billing.", "explain-billing"),
        ("You are a pundit. Odd things befell my neighbour. She left town.", "pundit"),
        ("Tell secretword about billing.", "tell-billing"),
        ("你是一个电商客服助手。请简短回答。", "电商客服助手"),
    ],
)
def test_a_route_is_named_by_plain_words_of_its_prompt(system, name):
    router = Router(redact=lambda text: text.replace("secretword", "surrogate"))
    assert router.route_of(exchange(system)) == name


def test_the_state_holds_no_text_but_route_names_and_depends_on_the_key():
    batch = Traffic().exchanges(40, SYSTEM_PROMPTS["labelled passages"] + " Greet {name}.")
    states = []
    for key in (b"one", b"two"):
        router = Router(key)
        [name] = routes(router, batch)
        states.append(json.dumps(router.state()).replace(name, ""))
    assert states[0] != states[1]
    assert not [
        word for each in batch for word in each.prompt.text.split() if word.istitle() and word in states[0]
    ]


def test_templates_past_the_limit_go_to_the_general_route(monkeypatch):
    monkeypatch.setattr(clusters, "MAX_CLUSTERS", 2)
    router = Router()
    found = [router.route_of(exchange(text)) for text in ("Sell tents.", "Rate poems.", "Fix code.")]
    assert found[2] == GENERAL not in found[:2]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.text(), st.text()), max_size=12))
def test_any_text_gets_a_route_that_survives_a_restart(prompts):
    router, batch = Router(b"key"), [exchange(*prompt) for prompt in prompts]
    found = routes(router, batch)
    assert all(found)
    assert routes(restarted(router), batch) == found
