"""Framed messages on a real broker, with a stand-in for the Schema Registry."""

import json

import pytest

from monitor.config.source import RegistryConfig
from monitor.errors import UserError
from monitor.logs.files.reader import nothing_readable
from monitor.logs.kafka.registry import SchemaRegistry
from monitor.logs.sources import open_source
from monitor.providers.answer import Unusable
from monitor.providers.replay_mark import MARK
from tests.support.encodings import CALL_SCHEMA, avro, avro_call, avro_record, frame
from tests.support.intake import Intake, numbered
from tests.support.kafka import PASSWORD, USERNAME
from tests.support.kafka_services import BASIC, Registry

LOGIN = {"username": USERNAME, "password_env": "REGISTRY_SECRET"}


@pytest.fixture
def registry():
    with Registry() as registry:
        yield registry


def client(registry, **settings):
    return SchemaRegistry(RegistryConfig.model_validate({"url": registry.url} | settings))


def test_a_mixed_topic_is_read_and_each_schema_is_fetched_once(kafka, registry):
    calls, topic = numbered(0, 6), kafka.new_topic()
    bodies = avro_record("Bodies", id="string", request="bytes")
    ids = [
        registry.register(CALL_SCHEMA),
        registry.register(bodies),
        registry.register("message Call {}", kind="PROTOBUF"),
        registry.register({"type": "object"}, kind="JSON"),
    ]
    messages = [
        avro_call(ids[0], calls[0] | {"time": "2027-01-02T03:04:05+00:00"}),
        avro_call(ids[0], calls[1])[:-5],
        avro_call(ids[0], calls[1] | {"route": MARK}),
        avro_call(ids[0], calls[1]),
        frame(ids[1], avro(bodies, calls[2] | {"request": json.dumps(calls[2]["request"]).encode()})),
        frame(ids[2], b"\0\n\2r9"),
        frame(ids[3], json.dumps(calls[3]).encode()),
        frame(ids[3], b" " + json.dumps(calls[4]).encode()),
        *[frame(99, b"lost")] * 2,
        frame(2**32 - 1, b"noise"),
        calls[5],
    ]
    kafka.produce(topic, messages)
    intake = Intake(kafka=kafka.settings(topic) | {"schema_registry": {"url": registry.url}})
    assert intake.take() == list(range(6))
    assert intake.skipped == {"truncated": 1, "own_replay": 1, "unsupported_encoding": 1, "unknown_schema": 3}
    assert intake.exchanges[0].time.isoformat() == "2027-01-02T03:04:05+00:00"
    assert intake.exchanges[0].request == calls[0]["request"]
    assert sorted(registry.requests) == [f"/schemas/ids/{number}" for number in (*ids, 99)]

    without = Intake(kafka=kafka.settings(topic))
    assert without.take() == [3, 5]
    message = str(nothing_readable("the source", without.skipped))
    assert ("source.kafka.schema_registry.url" in message, "source.mapping" in message) == (True, False)


def test_an_outage_fails_the_intake_only_while_a_schema_is_new(kafka, registry):
    topic, schema_id = kafka.new_topic(), registry.register(CALL_SCHEMA)
    source = open_source(
        Intake(kafka=kafka.settings(topic) | {"schema_registry": {"url": registry.url}}).settings
    )
    position = source.sample({}).position
    kafka.produce(topic, [avro_call(schema_id, record) for record in numbered(0, 3)])
    registry.fault = 503
    with pytest.raises(UserError, match=r"Schema Registry at .* answered 503.*check its health"):
        source.sample(position)
    for registry.fault in (None, 503):
        exchanges, skipped = source.sample(position).exchanges_and_skips()
        assert (len(exchanges), skipped) == (3, {})


def test_references_are_followed_once_each_and_may_make_up_a_union(registry):
    registry.register(avro_record("a.Text", text="string"), "common/text")
    registry.register(avro_record("a.Ask", says="Text"), "ask", ["common/text"])
    registry.register(avro_record("b.Reply", says="a.Text"), "reply", ["common/text", "reply"])
    schema_id = registry.register(["a.Ask", "b.Reply"], references=["ask", "reply"])
    assert json.loads(client(registry).read(schema_id, b"\2\4Hi", 1000)) == {"says": {"text": "Hi"}}
    assert len(registry.requests) == 4


def test_noise_cannot_flood_the_registry(registry):
    reader = client(registry)
    reader._unusable.update(dict.fromkeys(range(1000, 1098), "unknown_schema"))
    for schema_id in range(50):
        with pytest.raises(Unusable, match="unknown_schema"):
            reader.read(schema_id, b"", 1000)
    assert len(registry.requests) == 2


@pytest.mark.parametrize(
    ("login", "header"), [(LOGIN, BASIC), ({"token_env": "REGISTRY_SECRET"}, f"Bearer {PASSWORD}")]
)
def test_a_login_is_sent_and_a_refusal_is_explained_without_it(registry, monkeypatch, login, header):
    registry.authorization, reader = header, client(registry, tls=False, **login)
    monkeypatch.setenv("REGISTRY_SECRET", PASSWORD)
    assert reader.check() == f"{registry.url} answered"
    for wrong in ("mistyped", "mistyped é"):
        monkeypatch.setenv("REGISTRY_SECRET", wrong)
        with pytest.raises(UserError, match="REGISTRY_SECRET") as refusal:
            reader.read(1, b"", 1000)
        assert "mistyped" not in str(refusal.value)
    with pytest.raises(UserError, match=r"refused the request \(401\); set `username`"):
        client(registry).check()


def test_a_wrong_address_is_no_unknown_schema_and_a_redirect_is_not_followed(registry):
    with pytest.raises(UserError, match=r"answered 404 with no schema; check `.*schema_registry.url`"):
        client(registry, url=f"{registry.url}/wrong").read(1, b"", 1000)
    registry.fault = 307
    with pytest.raises(UserError, match="answered 307"):
        client(registry).check()
    assert "/elsewhere" not in registry.requests


def test_tls_takes_an_authority_and_a_client_certificate(kafka):
    mutual = {"ca_file": kafka.certificate, "cert_file": kafka.certificate, "key_file": kafka.key}
    with Registry(None, kafka.certificate, kafka.key) as registry:
        assert client(registry, tls=mutual).check()
        with pytest.raises(UserError, match=r"not trusted.*schema_registry.tls.ca_file"):
            client(registry).check()
    with pytest.raises(UserError, match=f"cannot reach the Schema Registry at {registry.url}"):
        client(registry, tls=mutual).check()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"url": "http://registry", **LOGIN}, "in clear"),
        ({"url": "http://registry", "token_env": "TOKEN", "tls": None}, "in clear"),
        ({"url": "http://registry", "token_env": "TOKEN", "tls": True}, "disagree"),
        ({"url": "https://me:secret@registry"}, "no password"),
        ({"url": "registry:8081"}, "starts with https://"),
        ({"url": "https://registry", "username": "me"}, "both `username` and `password_env`"),
        ({"url": "https://registry", "token_env": "TOKEN", **LOGIN}, "not both"),
    ],
)
def test_settings_that_are_unsafe_or_unclear_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        RegistryConfig.model_validate(settings)
