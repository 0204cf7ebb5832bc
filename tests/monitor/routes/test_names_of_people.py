"""People in route labels and in models' names."""

import pytest

from monitor.config import Config
from monitor.privacy.redactor import Redactor
from monitor.routes.patterns import RoutePatterns
from monitor.routes.personal_labels import shared_label, without_ids
from monitor.routes.safe_names import SafeNames
from tests.support.traffic import exchange

KEY = b"a key for the tests of names"
UUID = "3f2b8c1e-9a4d-4e6f-8b7a-1c2d3e4f5a6b"


@pytest.mark.parametrize(
    ("label", "person", "shared"),
    [
        ("chat-user-4417", "", "chat-user-{id}"),
        ("chat-user-4417", "user-4417", "chat-user-{id}"),
        ("chat_customer_id_7", "", "chat_customer_id_{id}"),
        (f"users/{UUID}/chat", "", "users/{id}/chat"),
        ("chat?user=jsmith", "", "chat?user={id}"),
        ("support/JSmith", "jsmith", "support/{id}"),
        ("support/jsmith", "jsmith@example.org", "support/{id}"),
        ("inbox jsmith@example.org", "jsmith@example.org", "inbox {id}"),
        ("notes-jane_doe", "Jane Doe", "notes-{id}"),
        (f"chat:{UUID.replace('-', '')}", UUID, "chat:{id}"),
        ("chat/88213", "cus_88213", "chat/{id}"),
    ],
)
def test_an_id_leaves_a_label(label, person, shared):
    assert without_ids(label, [person]) == shared
    assert without_ids(shared, [person]) == shared


@pytest.mark.parametrize(
    "label", ["user-2fa", "customer-support-v2", "tier-2", "default-chat", "annual-report", f"prompt-{UUID}"]
)
def test_a_features_label_stays(label):
    assert without_ids(label, ["2", "default", "ann"]) == label


@pytest.mark.parametrize(
    ("entry", "shared"),
    [("chat-user-4417", "chat-user-4417"), ("chat-*", "chat-user-{id}"), ("*-user-44*", "chat-user-44{id}")],
)
def test_a_shared_label_keeps_its_settings(entry, shared):
    config = Config.model_validate({"routes": {entry: {"numbers_only": True}}})

    assert shared_label("chat-user-4417", [], RoutePatterns(config)) == shared
    assert config.route(shared).numbers_only


@pytest.fixture(scope="module")
def names():
    return SafeNames(Config(), Redactor(Config().privacy, KEY), KEY)


def test_a_route_is_not_named_after_someone_whom_another_sentence_shows(names):
    system = "Summarise the rene inbox every morning. Its owner is René Dubois."

    assert names.router().route_of(exchange(system)) == "summarise-inbox-every"


@pytest.mark.parametrize(
    ("model", "shown"),
    [
        ("ft:gpt-4o-mini:acme:jane-doe:abc", "ft:gpt-4o-mini:...:abc"),
        ("openai/ft:gpt-4o:jdoe::abc:ckpt-step-88", "openai/ft:gpt-4o:...:abc:ckpt-step-88"),
        (f"gpt-4o.ft-{'a1' * 16}-jdoe", f"gpt-4o.ft-{'a1' * 16}-..."),
    ],
)
def test_a_fine_tuned_model_loses_its_owners_words(names, model, shown):
    assert names.model(model) == shown


@pytest.mark.parametrize(
    "model",
    ["ft:gpt-4o:acme:jdoe", "tunedModels/jdoe-x1", "llama-3-user-4417", "gemma-maria_okafor-v2", "j@x.org/m"],
)
def test_any_other_model_that_may_name_a_person_gets_a_hash(names, model):
    assert names.model(model) == f"model-{names.conceal(model)}"


@pytest.mark.parametrize(
    "model",
    [
        "gemma-3-27b-it",
        "claude-3-5-sonnet@20240620",
        "us.anthropic.claude-sonnet-4-20250514-v1:0",
        "Qwen/Qwen3-32B",
        "accounts/fireworks/models/llama-v3p1-8b-instruct",
        "support-prod-eu",
    ],
)
def test_a_public_or_plain_name_stays(names, model):
    assert names.model(model) == model
