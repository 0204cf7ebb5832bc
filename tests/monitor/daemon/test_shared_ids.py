"""Two daemons on one PostgreSQL database."""

from monitor.store.intake import IntakeState
from monitor.store.tables import Replay
from tests.support.provider import Say
from tests.support.world import GOOD


def test_one_replica_knows_another_s_replay_in_the_logs(world, postgres_url):
    world.configure(database=postgres_url)
    world.traffic(8)
    world.provider.script = lambda call: Say(GOOD, id=f"id-{call.number}")
    with world.daemon() as one, world.daemon() as other:
        one.cycle()
        replays = list(world.provider.calls)
        for call in replays:
            record = world.record() | {"request": call.body}
            record["response"]["id"] = f"id-{call.number}"
            world.write(record)
        other.cycle()
        with other.store.read() as session:
            assert IntakeState.load(session).skipped.get("own_replay") == len(replays) > 0


def test_a_cache_is_noticed_by_a_replica_that_has_sent_nothing_yet(world, postgres_url):
    world.configure(database=postgres_url, replay={"per_cycle": 8})
    world.traffic(8)
    world.provider.script = lambda call: Say(GOOD, id=call.prompt.last_user_text)
    with world.daemon() as one, world.daemon() as other:
        one.cycle()
        other.cycle()
    assert [replay.failure for replay in world.rows(Replay)].count(None) == 8
