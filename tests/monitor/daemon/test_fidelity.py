"""Replays in the API that production used, and what the daemon says where they cannot be the same."""

import json
from base64 import b64encode

import pytest

from monitor.providers import bodies
from monitor.store.tables import Probe
from tests.support.provider import Say
from tests.support.provider_bodies import RESPONSES
from tests.support.vendor_types import validate
from tests.support.world import FENCED, GOOD, driftpanel, json_lines

PICTURE = b64encode(b"mira.holt@example.com 4111111111111111 " * 200).decode()
VERTEX = "/projects/p/locations/l"


def logged_in(api, world, text=None, stream=False, **settings):
    record = world.record(text, model="claude-x" if api == "anthropic" else "m", temperature=0, **settings)
    request = bodies.translate(record["request"], "openai-chat", api)
    whole, events = RESPONSES[api](Say(GOOD), {"id": record["id"], "model": "m"}, (50, 9))
    return record | {"request": request, "response": events if stream else whole}


@pytest.mark.parametrize(
    ("api", "endpoint", "path", "ending"),
    [
        ("openai-responses", "openai-chat", "", "/responses"),
        ("gemini", "gemini", VERTEX, ":streamGenerateContent?alt=sse"),
        ("anthropic", "gemini", VERTEX, ":streamRawPredict"),
        ("bedrock-converse", "bedrock-converse", "", "/converse-stream"),
        ("anthropic", "bedrock-converse", "", "/invoke-with-response-stream"),
    ],
)
def test_streamed_calls_are_replayed_in_their_own_api_up_to_a_page(world, api, endpoint, path, ending):
    world.configure(endpoints=[{"name": "main", "api": endpoint, "base_url": world.provider.url + path}])
    world.write(
        *(logged_in(api, world, f"Send {n} lamps to mira.holt@example.com.", stream=True) for n in range(12))
    )
    world.run(6)
    world.provider.script = lambda call: FENCED
    world.run(2)

    assert len(world.pages()) == 1
    assert all(
        call.path.endswith(ending) and b"mira.holt" not in call.payload for call in world.provider.calls
    )
    assert bodies.settings_of(world.provider.calls[0].body)["temperature"] == 0
    assert world.status()["orders"].fidelity.approximate_share == 0


def span(number, **attributes):
    said = {
        "gen_ai.prompt": f"Is part {number} in stock?",
        "gen_ai.request.model": "m",
        "gen_ai.completion": "Yes.",
    }
    return {"span_id": f"s{number}", "attributes": said | attributes}


def test_status_and_the_dry_run_say_what_differs_why_and_what_to_change(world):
    as_json = {"gen_ai.output.type": "json", "gen_ai.completion": '{"in_stock": true}'}
    world.write(*(span(n, route="stock", **(as_json if n % 4 == 0 else {})) for n in range(20)))
    world.write(
        {"attributes": {"gen_ai.request.model": "m"}}, *(logged_in("gemini", world) for _ in range(9))
    )
    dry_run = driftpanel("run", "-c", world.config_path, "--dry-run").stdout
    world.run()

    for shown in (dry_run, driftpanel("status", "-c", world.config_path).stdout):
        shown = " ".join(shown.split())
        assert "25% not replayed (no_schema in otel-genai): the reply is JSON" in shown
        assert "75% approximate (maybe_sampling in otel-genai)" in shown
        assert "trace the provider's own SDK" in shown
        assert "100% approximate (translated gemini)" in shown
        assert "CAPTURE_MESSAGE_CONTENT" in shown
    _, stock = json_lines(driftpanel("status", "-c", world.config_path, "--json"))
    assert (stock["replayable_share"], stock["fidelity"]["approximate_share"]) == (0.75, 0.75)
    assert not any("response_format" in call.body for call in world.provider.calls)


def with_picture(api, world, url=f"data:image/png;base64,{PICTURE}"):
    record = world.record()
    asked = record["request"]["messages"][-1]
    text = {"type": "text", "text": f"{asked['content']} For mira.holt@example.com."}
    asked["content"] = [text, {"type": "image_url", "image_url": {"url": url}}]
    return record | {"request": bodies.translate(record["request"], "openai-chat", api)}


@pytest.mark.parametrize("api", RESPONSES)
def test_inline_files_are_stored_and_sent_only_while_the_route_allows_it(world, api):
    def stored():
        return any(PICTURE in json.dumps(probe.request) for probe in world.rows(Probe))

    def run_with(**route):
        world.configure(routes={"orders": route})
        world.write(*(with_picture(api, world) for _ in range(3)))
        world.run()

    world.configure(endpoints=[{"name": "main", "api": api, "base_url": world.provider.url}])
    run_with()
    assert (stored(), world.provider.calls) == (False, [])
    assert "replay_files" in world.status()["orders"].note

    run_with(replay_files=True)
    sent = list(world.provider.calls)
    assert stored()
    assert {(PICTURE in call.payload.decode(), b"mira.holt" in call.payload) for call in sent} == {
        (True, False)
    }
    validate(api, sent[0].body)

    run_with(replay_files=False)
    assert (stored(), world.provider.calls) == (False, sent)


def test_a_linked_file_is_never_replayed_and_redact_prints_no_file(world):
    world.configure(routes={"orders": {"replay_files": True}})
    world.write(with_picture("openai-chat", world, "https://pictures.example.test/7.png"))
    world.run()
    assert (world.provider.calls, "linked_file" in world.status()["orders"].note) == ([], True)

    world.write(with_picture("anthropic", world))
    printed = driftpanel("redact", world.log).stdout
    assert (printed.count('"media"'), "pictures" in printed, PICTURE[:20] in printed) == (2, False, False)


def test_a_probe_starts_anew_when_it_comes_to_be_sent_in_another_api(world):
    endpoint = world.settings["endpoints"][0]
    world.configure(endpoints=[endpoint | {"other_apis": []}])
    world.write(*(logged_in("openai-responses", world) for _ in range(12)))
    world.provider.script = lambda call: GOOD if call.api == "openai-chat" else FENCED
    world.run(6)
    world.configure(endpoints=[endpoint])
    world.run(3)
    assert (world.provider.calls[-1].api, world.pages()) == ("openai-responses", [])
