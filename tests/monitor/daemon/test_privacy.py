"""What is stored and sent, and how it goes away."""

import json
from datetime import timedelta

from monitor.privacy.redactor import RedactionFailed, Redactor
from monitor.store.tables import Probe, Replay, Watch
from monitor.store.tallies import DayTally
from tests.support.provider import Fault
from tests.support.world import FENCED

EMAIL = "tamsin.vole@quillmere.org"


def sent(world):
    return json.dumps([call.body for call in world.provider.calls])


def test_personal_data_is_stored_from_no_part_of_a_record_reply_or_error(world):
    record = world.record(
        f"Mail {EMAIL}", route=f"inbox {EMAIL}", reply=EMAIL, user=EMAIL, metadata={"to": EMAIL}
    )
    world.write(record | {"id": EMAIL, "group": EMAIL})
    world.configure(source={"mapping": {"alias": "group"}})
    world.provider.script = lambda call: f"Ask {EMAIL}" if call.number % 4 else Fault(500, {"error": EMAIL})

    result = world.command("run", "--cycles", 2)

    assert b"Ask " in world.stored_bytes()
    for place in (world.stored_bytes().decode("latin-1"), sent(world), result.stderr):
        assert "tamsin" not in place
        assert "quillmere" not in place


def test_a_request_that_cannot_be_redacted_is_dropped_and_counted(world, monkeypatch):
    redact = Redactor.with_surrogates

    def fail_on_one(self, body, earlier, spared):
        if "unlucky" in json.dumps(body):
            raise RedactionFailed("error")
        return redact(self, body, earlier, spared)

    monkeypatch.setattr(Redactor, "with_surrogates", fail_on_one)
    world.write(world.record("An unlucky one"), world.record("A lucky one"))
    world.run(1)

    assert len(world.rows(Probe)) == 1
    assert "unlucky" not in sent(world)
    assert "1 redaction_failed" in world.command("status").stdout


def test_a_numbers_only_route_stores_and_sends_no_text(world):
    world.configure(routes={"orders": {"numbers_only": True}})
    world.write(*(world.record(f"Zebra crossing {n}") for n in range(20)))
    world.run(2)

    assert world.provider.calls == []
    assert b"Zebra" not in world.stored_bytes()
    assert world.rows(DayTally)


def test_text_goes_when_its_route_is_excluded_later(world):
    world.write(world.record("Zebra crossing"))
    world.run(1)
    world.provider.calls.clear()
    world.configure(privacy={"exclude": {"route": ["orders"]}})
    world.run(1, before_each=world.traffic)

    assert world.provider.calls == []
    assert b"Zebra" not in world.stored_bytes()


def test_records_out_of_scope_leave_no_trace(world):
    world.configure(privacy={"include": {"request.metadata.consent": True}})
    world.traffic(3, route="consented", metadata={"consent": True})
    world.traffic(3, route="withheld")
    world.run(1)

    assert [watch.route for watch in world.rows(Watch)] == ["consented"]
    assert b"withheld" not in world.stored_bytes()


def test_erase_removes_a_users_or_a_records_text_down_to_the_free_pages(either_world):
    world = either_world
    world.provider.script = lambda call: f"About {call.prompt.last_user_text}"
    zebra, walrus = world.record("zebra crossings", user="u-1"), world.record("walrus tusks")
    world.write(zebra, walrus, world.record("heron nests", user="u-2"))
    with world.daemon() as daemon:
        daemon.cycle()
        assert b"About zebra" in world.stored_bytes()

        result = world.command("erase", "--user", "u-1", "--record", walrus["id"])

        assert "2 probes" in result.stdout
        stored = world.stored_bytes()
        assert [word in stored for word in (b"zebra", b"walrus", b"heron")] == [False, False, True]
        world.provider.calls.clear()
        daemon.cycle()
    assert {call.prompt.last_user_text for call in world.provider.calls} == {"heron nests"}


def test_erase_under_another_key_is_refused(world, monkeypatch):
    world.warm_up()
    monkeypatch.setenv("DRIFTPANEL_KEY", "another key that is long enough to be taken for one")
    result = world.command("erase", "--record", "r1")
    assert (result.returncode, "another secret key" in result.stderr) == (2, True)


def test_text_ends_with_retention_and_the_numbers_stay(either_world):
    world = either_world
    world.write(world.record("zebra crossings"))
    world.run(2)
    assert b"zebra" in world.stored_bytes()

    world.now += timedelta(days=91)
    world.run(1)

    assert b"zebra" not in world.stored_bytes()
    assert (world.rows(Replay), bool(world.rows(DayTally))) == ([], True)


def test_examples_reach_slack_only_from_routes_that_share_them(world):
    world.warm_up()
    world.provider.script = lambda call: FENCED
    world.run(3)

    [page] = world.slack.posts
    assert "kettle" not in page.everything
    assert "kettle" in world.command("incidents", "show", world.regressions()[0].id).stdout


def test_a_dry_run_shows_the_plan_and_sends_and_stores_nothing(world):
    world.write(*(world.record(f"Mail {EMAIL} about order {n}") for n in range(5)))
    before = set(world.folder.iterdir())

    result = world.command("run", "--dry-run")

    assert all(
        word in result.stdout for word in ("orders", "100% replayable", "json", world.provider.url, "Mail")
    )
    assert EMAIL not in result.stdout + result.stderr
    assert (world.provider.calls, set(world.folder.iterdir())) == ([], before)


def test_a_script_that_cannot_be_redacted_is_scored_but_stored_and_sent_only_if_allowed(world):
    world.write(*(world.record(f"제 이름은 김민준입니다. 주문 {n}번을 취소해 주세요.") for n in range(6)))
    advice = "add Hangul to `privacy.allow_scripts`"
    assert advice in " ".join(world.command("run", "--dry-run").stdout.split())
    world.run(1)
    assert (world.rows(Probe), world.provider.calls) == ([], [])
    assert advice in " ".join(world.command("status").stdout.split())

    world.configure(privacy={"allow_scripts": ["Hangul"]})
    world.write(*(world.record(f"제 이름은 김민준입니다. 주문 {n}번은 어디 있나요?") for n in range(6)))
    world.run(2)
    sent = [call.prompt.last_user_text for call in world.provider.calls]
    assert sent
    assert all("주문" in text and "김민준" not in text for text in sent)
