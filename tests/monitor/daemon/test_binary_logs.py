"""From OTLP Protobuf and Avro on a real broker to a page."""

import pytest

from monitor.config import load_config
from monitor.store.intake import IntakeState
from monitor.tools.check_connections import diagnose
from tests.support.encodings import CALL_SCHEMA, avro_call, gen_ai, otlp_spans
from tests.support.kafka_services import Registry
from tests.support.world import FENCED


@pytest.fixture
def registry():
    with Registry() as registry:
        yield registry


def assert_a_worse_model_is_paged(world):
    world.run(8)
    assert world.slack.posts == []
    world.provider.script = lambda call: FENCED
    world.run(4)
    [page] = world.pages()
    assert all(word in page.everything for word in ("orders", "fenced"))


def test_spans_from_opentelemetry_s_own_encoder_lead_to_a_page(world, kafka):
    topic = kafka.new_topic()
    batch = otlp_spans(gen_ai(world.record()) for _ in range(20)).SerializeToString()
    kafka.produce(topic, [batch[:-9], batch])
    world.settings["source"] = {"kafka": kafka.settings(topic)}
    world.configure()
    assert_a_worse_model_is_paged(world)


def test_avro_records_wait_out_a_registry_s_outage_and_lead_to_a_page(world, kafka, registry):
    def state_after_a_cycle():
        with world.daemon() as daemon:
            daemon.cycle()
            with daemon.store.read() as session:
                return IntakeState.load(session)

    def checked():
        return next(it.ok for it in diagnose(load_config(world.config_path)) if it.check == "schema registry")

    topic, schema_id = kafka.new_topic(), registry.register(CALL_SCHEMA)
    world.settings["source"] = {"kafka": kafka.settings(topic) | {"schema_registry": {"url": registry.url}}}
    world.configure()
    assert checked()
    registry.fault = 503
    assert not checked()
    before = state_after_a_cycle()
    kafka.produce(topic, [avro_call(schema_id, world.record()) for _ in range(20)])
    after = state_after_a_cycle()
    assert (after.position, after.skipped) == (before.position, {})
    assert "Schema Registry" in after.problem

    registry.fault = None
    assert_a_worse_model_is_paged(world)
    assert not any("temperature" in call.body for call in world.provider.calls)
