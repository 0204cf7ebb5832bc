"""Against a real Apache Kafka broker."""

import json
import logging
import socket
import time
from collections import Counter
from itertools import count

import pytest
from kafka import TopicPartition

from monitor.config.source import KafkaConfig
from monitor.errors import UserError
from monitor.logs.kafka import brokers
from tests.support.intake import Intake, numbered
from tests.support.kafka import PASSWORD, USERNAME

CODECS = ["gzip", "snappy", "lz4", "zstd"]


def reading(kafka, *topics, sample_size=100, **options):
    return Intake(kafka=kafka.settings(*topics) | options, sample_size=sample_size)


def send(producer, topic, records, key=None):
    for record in records:
        producer.send(topic, json.dumps(record).encode(), key=key or record["id"].encode())
    producer.flush()


def take_until(intake, last):
    """A transaction's marker reaches the log a moment after the commit returns."""
    taken, deadline = [], time.monotonic() + 30
    while last not in taken and time.monotonic() < deadline:
        taken += intake.take()
    return taken


@pytest.fixture(scope="module")
def greetings(kafka):
    topic = kafka.new_topic()
    kafka.produce(topic, numbered(0, 3))
    return topic


def test_the_newest_come_first_then_all_of_a_few_then_some_of_many(kafka):
    topic = kafka.new_topic(partitions=4)
    intake = reading(kafka, topic)
    kafka.produce(topic, numbered(0, 1000), timestamp_ms=1_600_000_000_000)
    first = intake.take()
    assert len(first) == 100
    assert min(first) > 750
    assert intake.take() == []

    kafka.produce(topic, numbered(1000, 1100))
    assert (sorted(intake.take()), intake.sample.new) == (list(range(1000, 1100)), 100)

    kafka.produce(topic, numbered(2000, 6000))
    drawn = intake.take()
    assert (len(set(drawn)), intake.sample.new) == (100, 4000)
    assert min(Counter(number // 1000 for number in drawn)[thousand] for thousand in range(2, 6)) > 15
    assert len({record.place[0] for record in intake.sample.calls}) == 4
    times = [exchange.time for exchange in intake.exchanges]
    assert times == sorted(times)


def test_a_pattern_passes_over_a_disused_topic_and_finds_new_topics_and_partitions(kafka):
    busy = kafka.new_topic()
    kafka.produce(kafka.new_topic(name=f"{busy}-old"), numbered(1000, 2000), timestamp_ms=1_600_000_000_000)
    kafka.produce(busy, numbered(0, 150))
    intake = reading(kafka, f"{busy}*")
    assert intake.take() == list(range(50, 150))

    kafka.produce(kafka.new_topic(name=f"{busy}-new"), numbered(150, 155))
    with kafka.admin() as admin:
        admin.create_partitions({busy: 2})
    kafka.wait_until_served(busy, 2)
    kafka.produce(busy, numbered(155, 160), partition=1)
    assert sorted(intake.take()) == list(range(150, 160))


@pytest.mark.parametrize("name", CODECS)
def test_each_codec_is_read_whether_the_producer_or_the_topic_chose_it(kafka, name):
    by_producer, by_topic = kafka.new_topic(), kafka.new_topic(config={"compression.type": name})
    kafka.produce(by_producer, numbered(0, 20), compression_type=name)
    kafka.produce(by_topic, numbered(20, 40))
    assert sorted(reading(kafka, by_producer, by_topic).take()) == list(range(40))


@pytest.mark.parametrize("codec", [None, *CODECS])
def test_keys_headers_and_the_broker_s_own_time_are_read_rightly(kafka, codec):
    stamped = kafka.new_topic(config={"message.timestamp.type": "LogAppendTime"})
    for topic in (kafka.new_topic(), stamped):
        with kafka.producer(linger_ms=60_000, compression_type=codec) as producer:
            sent = [
                producer.send(topic, json.dumps(record).encode(), key, [("trace", b"t" * 300)], 0, when)
                for record, key, when in zip(
                    numbered(0, 2), [None, b"k" * 200], [10**12, 10**11], strict=True
                )
            ]
            producer.flush()
        intake = reading(kafka, topic)
        assert intake.take() == [0, 1]
        times = [round(exchange.time.timestamp() * 1000) for exchange in intake.exchanges]
        assert times == [each.get().timestamp for each in sent]


def test_a_position_stored_by_the_first_release_is_understood(kafka, greetings):
    intake = reading(kafka, greetings)
    with kafka.admin() as admin:
        [described] = admin.describe_topics([greetings])
    intake.position = {"partitions": {f"{greetings}/0": [str(described["topic_id"]), 2]}}
    assert intake.take() == [2]


def test_aborted_records_are_never_read_and_open_transactions_wait(kafka):
    topic = kafka.new_topic()
    intake = reading(kafka, topic, sample_size=12)
    intake.take()
    with kafka.producer(transactional_id=topic) as producer:
        producer.init_transactions()
        for start, finish in enumerate([producer.commit_transaction, producer.abort_transaction] * 2):
            producer.begin_transaction()
            send(producer, topic, numbered(10 * start, 10 * start + 5))
            finish()
        producer.begin_transaction()
        send(producer, topic, numbered(40, 42))
        assert (take_until(intake, 24), intake.skipped) == ([*range(5), *range(20, 25)], {})
        producer.commit_transaction()
    assert take_until(intake, 41) == [40, 41]


def test_what_compaction_leaves_is_read_in_full(kafka):
    eager = {"cleanup.policy": "compact", "segment.ms": "100", "min.cleanable.dirty.ratio": "0"}
    topic = kafka.new_topic(config=eager)
    intake = reading(kafka, topic)
    intake.take()
    start = intake.position
    with kafka.producer() as producer:
        for key in range(5):
            send(producer, topic, numbered(500 * key, 500 * key + 500), key=b"%d" % key)
        time.sleep(0.2)  # Only a closed segment is compacted, and the next record closes it.
        send(producer, topic, numbered(9000, 9001))
    deadline = time.monotonic() + 60
    while len(taken := intake.take()) > 6 and time.monotonic() < deadline:
        intake.position = start
        time.sleep(0.2)
    assert taken == [499, 999, 1499, 1999, 2499, 9000]


def test_retention_passing_the_position_loses_only_what_is_gone(kafka):
    topic = kafka.new_topic()
    intake = reading(kafka, topic)
    intake.take()
    kafka.produce(topic, numbered(0, 500))
    with kafka.admin() as admin:
        admin.delete_records({TopicPartition(topic, 0): 480})
    assert intake.take() == list(range(480, 500))


def test_a_topic_made_again_is_read_from_its_start(kafka):
    topic = kafka.new_topic()
    kafka.produce(topic, numbered(0, 5))
    intake = reading(kafka, topic)
    intake.take()
    with kafka.admin() as admin:
        admin.delete_topics([topic])
    kafka.produce(kafka.new_topic(name=topic), numbered(10, 20))
    assert intake.take() == list(range(10, 20))


def test_tombstones_bad_bytes_and_huge_records_are_counted_and_nothing_is_logged(kafka, caplog):
    topic = kafka.new_topic(config={"max.message.bytes": "20000000"})
    values = [*numbered(0, 1), None, b'{"a": "\xff"}', b"x" * 12_000_000, *numbered(1, 2)]
    kafka.produce(topic, values, max_request_size=20_000_000)
    intake = reading(kafka, topic)
    with caplog.at_level(logging.DEBUG):
        assert intake.take() == [0, 1]
    assert (intake.skipped.total(), intake.skipped["empty"], intake.skipped["too_large"]) == (3, 1, 1)
    assert caplog.text == ""


def test_a_misspelt_topic_is_reported_and_the_cluster_is_left_as_it_was(kafka, greetings):
    with kafka.admin() as admin:
        before = set(admin.list_topics()), admin.list_groups()
        with pytest.raises(UserError, match=f"no topic `{greetings}s`.*did you mean `{greetings}`"):
            reading(kafka, f"{greetings}s").take()
        assert reading(kafka, greetings).take() == [0, 1, 2]
        assert (set(admin.list_topics()), admin.list_groups()) == before


def secured(kafka, topic, listener, mechanism=None, tls=None):
    sasl = mechanism and {"mechanism": mechanism, "username": USERNAME, "password_env": "KAFKA_PASSWORD"}
    return reading(kafka, topic, bootstrap_servers=kafka.addresses[listener], sasl=sasl, tls=tls)


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-256", "scram-sha-512"])
@pytest.mark.parametrize("listener", ["SASL", "SASLTLS"])
def test_the_right_password_logs_in_and_a_wrong_one_is_explained(
    kafka, greetings, monkeypatch, listener, mechanism
):
    tls = {"ca_file": kafka.certificate} if listener == "SASLTLS" else False
    intake = secured(kafka, greetings, listener, mechanism, tls)
    monkeypatch.setenv("KAFKA_PASSWORD", PASSWORD)
    assert intake.take() == [0, 1, 2]
    monkeypatch.setenv("KAFKA_PASSWORD", "mistyped")
    with pytest.raises(UserError, match=r"refused the login.*KAFKA_PASSWORD") as refusal:
        intake.take()
    assert "mistyped" not in str(refusal.value)


def test_a_password_is_sent_in_clear_only_where_the_config_says_so():
    def configured(mechanism, **tls):
        sasl = {"mechanism": mechanism, "username": USERNAME, "password_env": "KAFKA_PASSWORD"}
        return KafkaConfig.model_validate(
            {"bootstrap_servers": "kafka:9092", "topics": "logs", "sasl": sasl, **tls}
        )

    for unsaid in ({}, {"tls": None}):
        with pytest.raises(ValueError, match=r"in clear; set `tls: true`, or `tls: false`"):
            configured("plain", **unsaid)
    assert configured("PLAIN", tls=True).tls
    assert configured("PLAIN", tls=False).tls is configured("SCRAM-SHA-256").tls is None


def test_tls_works_with_and_without_a_client_certificate(kafka, greetings):
    trusting = {"ca_file": kafka.certificate}
    mutual = trusting | {"cert_file": kafka.certificate, "key_file": kafka.key}
    assert secured(kafka, greetings, "TLS", tls=trusting).take() == [0, 1, 2]
    assert secured(kafka, greetings, "MUTUAL", tls=mutual).take() == [0, 1, 2]


@pytest.mark.parametrize(
    ("listener", "tls", "message"),
    [
        ("TLS", True, "not trusted.*ca_file"),
        ("TLS", {"ca_file": "missing.pem"}, "cannot load"),
        ("TLS", None, "match its listener"),
        ("SASL", None, "match its listener"),
    ],
)
def test_security_settings_that_do_not_fit_are_explained(kafka, greetings, listener, tls, message):
    with pytest.raises(UserError, match=message):
        secured(kafka, greetings, listener, tls=tls).take()


def test_a_server_that_never_answers_is_given_up_or_passed_over(kafka, greetings, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        assert reading(kafka, greetings, bootstrap_servers=f"{address}, {kafka.address}").take() == [0, 1, 2]
        monkeypatch.setattr(brokers, "_PATIENCE_SECONDS", 0.2)
        with pytest.raises(UserError, match=f"cannot reach Kafka at {address}"):
            reading(kafka, greetings, bootstrap_servers=address).take()


def test_reading_resumes_where_it_stopped_once_the_broker_is_back(kafka):
    topic = kafka.new_topic()
    intake = reading(kafka, topic)
    kafka.produce(topic, numbered(0, 5))
    intake.take()
    kafka.produce(topic, numbered(5, 10))
    with kafka.down(), pytest.raises(UserError, match="cannot reach Kafka"):
        intake.take()
    kafka.produce(topic, numbered(10, 15))
    assert intake.take() == list(range(5, 15))


def test_a_fetch_is_sent_again_for_as_long_as_a_quota_may_hold_it_back(kafka, greetings, monkeypatch):
    ask, refusals = brokers.Brokers._ask, iter(range(30))

    def over_quota(self, node, request, seconds):
        answer = ask(self, node, request, seconds)
        if isinstance(request, brokers.FetchRequest) and next(refusals, None) is not None:
            answer.responses = []
        return answer

    monkeypatch.setattr(brokers.Brokers, "_ask", over_quota)
    assert reading(kafka, greetings).take() == [0, 1, 2]
    assert not list(refusals)

    refusals = count()
    monkeypatch.setattr(brokers, "_LONGEST_THROTTLE_SECONDS", 0.1)
    with pytest.raises(UserError, match=r"quota.*consumer_byte_rate"):
        reading(kafka, greetings).take()
