import os
from datetime import timedelta

import pytest
from sqlalchemy import event

from monitor.errors import UserError
from monitor.incidents.health_alerts import set_health_alert
from monitor.jobs.notify.channels import check_slack
from monitor.jobs.notify.job import NotifyJob
from monitor.store.incidents import open_health_alerts
from monitor.store.leases import Lease, LeaseLost, Leases
from monitor.store.outbox import queue_digest

both_ways = pytest.mark.parametrize("bot", [False, True], ids=["webhook", "bot"])


@both_ways
def test_after_a_429_and_a_restart_the_page_is_delivered_once_the_delay_is_over(desk, bot):
    desk.configure(bot=bot)
    desk.slack.rate_limit(seconds=30)
    desk.find("support")
    desk.find("support", model="other")
    desk.wait("29s")
    assert desk.slack.requests == 1
    desk.wait("1s")
    assert len(desk.titles) == 2


def test_retries_start_after_a_second_and_back_off_to_five_minutes(desk):
    desk.slack.go_down()
    desk.find("support")
    delays = []
    for _ in range(11):
        delays.append((desk.pending[0].due_at - desk.now).total_seconds())
        desk.wait(f"{delays[-1]}s")
    assert delays == [1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300]
    assert desk.slack.requests == 12


@both_ways
def test_a_long_outage_loses_nothing_keeps_the_order_and_ends_in_no_flood(any_desk, bot):
    desk = any_desk
    desk.configure(bot=bot)
    with desk.slack.down():
        desk.find("support")
        for _ in range(4):
            desk.wait("12h")
        desk.find("support", "recovered")
    desk.wait("5m")
    opening, ending = desk.slack.posts
    assert "fell from 96% to 41%" in opening.text
    assert "Now: recovered" in opening.everything
    assert "Recovered" in ending.text
    assert desk.pending == []


def test_a_clock_that_jumps_back_does_not_strand_a_page(desk):
    desk.slack.rate_limit(seconds=30)
    desk.find("support")
    desk.now -= timedelta(days=400)
    desk.deliver()
    assert len(desk.titles) == 1


def test_a_flush_tries_each_message_once_whatever_its_back_off(desk):
    desk.slack.fail(503, times=2)
    desk.find("support")
    desk.deliver(flush=True)
    assert (desk.slack.requests, desk.titles) == (2, [])
    desk.deliver(flush=True)
    assert len(desk.titles) == 1


@pytest.mark.parametrize(("asked", "waited"), [(3, 3), (600, 0)])
def test_a_flush_waits_out_a_short_pause_only(desk, asked, waited):
    start = desk.now
    desk.slack.rate_limit(seconds=asked)
    desk.find("support")
    desk.deliver(flush=True)
    assert (len(desk.titles), (desk.now - start).total_seconds()) == (1, waited)


def test_a_revoked_webhook_keeps_the_page_and_never_shows_its_address(desk, caplog):
    desk.slack.fail(404, code="no_service")
    desk.find("support")
    [message] = desk.pending
    assert message.error.startswith("Slack answered 404 no_service; check")
    assert "/hook" not in str(
        [vars(record) for record in caplog.records if record.name.startswith("monitor")]
    )
    desk.wait("1s")
    assert len(desk.titles) == 1


def test_a_page_for_a_missing_channel_goes_to_the_default_one(desk):
    desk.configure(bot=True, routes={"support": {"channel": "#gone"}})
    desk.slack.missing_channels.add("#gone")
    desk.find("support")
    desk.find("support", "recovered")
    assert [post.channel for post in desk.slack.posts] == ["#alerts", "#alerts"]


def test_a_refused_layout_is_sent_again_as_its_first_two_lines(desk):
    desk.slack.fail(400, code="invalid_blocks")
    desk.find("support")
    [post] = desk.slack.posts
    assert post.payload["blocks"] == []
    assert "upstream" in post.text


def test_a_replica_that_lost_its_lease_sends_nothing(desk):
    desk.record(desk.finding("support"))
    with pytest.raises(LeaseLost):
        NotifyJob(desk.config, lambda: desk.now).run(Lease(desk.store, "notify", "stale", lambda: None))
    assert desk.slack.requests == 0


def test_an_idle_call_is_one_query(desk):
    desk.find("support")
    statements = []
    event.listen(desk.store.engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    NotifyJob(desk.config, lambda: desk.now).run(Lease(desk.store, "notify", "unused", lambda: None))
    assert [statement.split()[0] for statement in statements] == ["BEGIN", "SELECT"]


def test_a_digest_is_sent_once_for_its_key(any_desk):
    desk, queued = any_desk, []
    for _ in range(2):
        with desk.store.write() as session:
            queued.append(
                queue_digest(session, "W01", "Week 1", ["a < b"], "https://g.example/d?a&b", desk.now)
            )
        desk.deliver(flush=True)
    [post] = desk.slack.posts
    assert queued == [True, False]
    assert post.text == "Week 1\na &lt; b"
    assert "<https://g.example/d?a&amp;b|" in post.everything


def test_a_health_alert_is_raised_once_and_cleared_once_and_is_no_incident(any_desk):
    desk = any_desk
    for problem in (None, "Cannot read the logs.", "Cannot read the logs: timed out."):
        desk.act(set_health_alert, "logs", problem)
        desk.wait("1d")
    with desk.store.read() as session:
        assert [trouble.problem for trouble in open_health_alerts(session)] == [
            "Cannot read the logs: timed out."
        ]
    for _ in range(2):
        desk.act(set_health_alert, "logs", None)
    assert desk.titles == [
        "⚠️ driftpanel needs attention: Cannot read the logs.",
        "🟢 driftpanel's problem is fixed, after 2 days",
    ]
    assert desk.incidents == []


@both_ways
def test_the_check_posts_nothing(desk, bot):
    desk.configure(bot=bot)
    assert check_slack(desk.config) in ("the webhook answers", "signed in as driftpanel")
    assert (desk.slack.requests, desk.slack.posts) == (1, [])


def test_the_check_names_what_is_wrong(desk, monkeypatch):
    desk.slack.missing_channels.add("#alerts")
    with pytest.raises(UserError, match="404 channel_not_found; check the channel"):
        check_slack(desk.config)
    with desk.slack.down(), pytest.raises(UserError, match="cannot be reached"):
        check_slack(desk.config)
    desk.configure(bot=True)
    desk.slack.scopes = {"files:write"}
    with pytest.raises(UserError, match="chat:write"):
        check_slack(desk.config)
    monkeypatch.setenv("TOKEN", "xoxb-revoked")
    with pytest.raises(UserError, match="invalid_auth"):
        check_slack(desk.config)


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"slack": {"webhook_url_env": "UNSET_HOOK"}}, "needs the environment variable UNSET_HOOK"),
        ({"slack": {"webhook_url_env": "TOKEN"}}, "TOKEN does not hold a URL"),
        ({"slack": {"bot_token_env": "TOKEN"}}, "give either"),
        ({"slack": {"channel": None}, "bot": True}, "needs a default `channel`"),
        ({"slack": {"mention": "@ana"}}, "cannot ping `ana` by name"),
        ({"routes": {"support": {"channel": "#team"}}}, "a webhook posts to one channel only"),
    ],
)
def test_settings_that_could_not_deliver_are_refused_at_the_start(desk, settings, complaint):
    def start():
        desk.configure(**settings)
        NotifyJob(desk.config, lambda: desk.now)

    with pytest.raises(UserError, match=complaint):
        start()


@pytest.fixture
def secret_file(desk, bot, tmp_path, monkeypatch):
    """Slack's secret, moved from its variable to a file."""
    desk.configure(bot=bot)
    variable, file = "TOKEN" if bot else "HOOK", tmp_path / "secret"
    file.write_text(os.environ[variable])
    monkeypatch.delenv(variable)
    monkeypatch.setenv(f"{variable}_FILE", str(file))
    return file


def page_with(job, desk):
    desk.record(desk.finding("support"))
    with Leases(desk.store).take("notify") as lease:
        job.run(lease)


@both_ways
def test_a_rotated_secret_is_used_with_no_restart(desk, secret_file):
    valid = secret_file.read_text()
    secret_file.write_text(f"{desk.slack.api_url}revoked")
    job = NotifyJob(desk.config, lambda: desk.now)
    secret_file.write_text(valid)
    page_with(job, desk)
    assert len(desk.titles) == 1


@both_ways
@pytest.mark.parametrize("content", [None, b"", b"\xff"], ids=["missing", "empty", "no text"])
def test_a_secret_file_that_goes_bad_holds_up_no_page(desk, secret_file, content):
    job = NotifyJob(desk.config, lambda: desk.now)
    secret_file.unlink()
    if content is not None:
        secret_file.write_bytes(content)
    page_with(job, desk)
    assert len(desk.titles) == 1
