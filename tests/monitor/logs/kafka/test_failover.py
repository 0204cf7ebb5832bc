"""Against a cluster of three real brokers."""

import pytest

from monitor.logs.kafka import source as kafka_source
from monitor.logs.kafka.brokers import Brokers
from tests.support.intake import Intake, numbered
from tests.support.kafka import PASSWORD, USERNAME, KafkaBroker


@pytest.fixture
def brokers(kafka):  # The shared broker is left alone; it only shows that this machine can run one.
    with KafkaBroker(1) as first, KafkaBroker(2, first) as second, KafkaBroker(3, first) as third:
        yield first, second, third


def test_a_sample_goes_on_from_the_new_leaders_when_its_bootstrap_server_is_killed(brokers, monkeypatch):
    survivor, victim, _ = brokers
    topic = survivor.new_topic(replicas=[[1, 2, 3], [2, 3, 1], [3, 1, 2]])
    monkeypatch.setenv("KAFKA_PASSWORD", PASSWORD)
    monkeypatch.setattr(kafka_source, "_SETTLING_SECONDS", 180)  # However slow this machine is.
    login = {"mechanism": "SCRAM-SHA-256", "username": USERNAME, "password_env": "KAFKA_PASSWORD"}

    def bootstrapping_from(*servers):
        addresses = [server.addresses["SASL"] for server in servers]
        return Intake(kafka={"bootstrap_servers": addresses, "topics": topic, "sasl": login})

    intake = bootstrapping_from(victim)
    intake.take()
    survivor.produce(topic, numbered(0, 600, lambda _: 2000), acks="all")
    fetch, fetched = Brokers.fetch, []

    def kill_a_leader_once_the_sample_is_under_way(self, partition, *wanted):
        if fetched and partition.leader == victim.number and victim.process:
            victim.kill()
        fetched.append(partition)
        return fetch(self, partition, *wanted)

    monkeypatch.setattr(Brokers, "fetch", kill_a_leader_once_the_sample_is_under_way)
    assert (sorted(intake.take()), intake.sample.new) == (list(range(600)), 600)
    old, *_, new = [partition.leader for partition in fetched if partition.number == 1]
    assert (old, new) == (2, 3)

    restarted = bootstrapping_from(victim, survivor)
    restarted.position = intake.position
    survivor.produce(topic, numbered(600, 630), acks="all")
    assert sorted(restarted.take()) == list(range(600, 630))
