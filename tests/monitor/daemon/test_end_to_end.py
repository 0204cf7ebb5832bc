"""From a real broker, through a real PostgreSQL, to Slack, by the real command."""

import json

from monitor.tools.demo.provider import RecordedModel, recorded_prompts
from tests.support.provider import Say
from tests.support.world import json_lines

PLANTED = {
    "My name is Marguerite Okonkwo.": ["Marguerite", "Okonkwo"],
    "Write to m.okonkwo@fernhollow.org": ["m.okonkwo", "fernhollow"],
    "Call +1 415 555 0162.": ["555 0162"],
    "My card is 4539 1488 0343 6467.": ["0343 6467"],
    "IBAN DE89370400440532013000": ["0532013000"],
}


def test_a_silent_model_change_gives_one_alert_and_leaks_nothing(world, kafka, postgres_url):
    model, topic, prompts = RecordedModel(), kafka.new_topic(partitions=3), recorded_prompts()
    records = []
    for number, prompt in enumerate(prompts):
        request = {"model": "smol", "messages": prompt["messages"], "max_tokens": 100}
        response = model.respond(request)
        if number % 4 == 0:
            system, user = prompt["messages"]
            planted = list(PLANTED)[number // 4 % len(PLANTED)]
            request |= {"messages": [system, user | {"content": f"{user['content']} {planted}"}]}
            request |= {"user": "m.okonkwo@fernhollow.org"}
        records.append(
            {"id": f"r{number}", "route": prompt["route"], "request": request, "response": response}
        )
    kafka.produce(topic, [*records[:60], b"\xff not json: Marguerite", None, *records[60:]])

    def answer(call):
        [choice] = model.respond(call.body)["choices"]
        return Say(choice["message"]["content"], finish=choice["finish_reason"])

    world.provider.script = answer
    world.settings["source"] = {"kafka": kafka.settings(topic)}
    world.configure(
        database=postgres_url,
        replay={"panel_size": 30, "per_cycle": 30},
        privacy={"share_examples": ["*"]},
        daemon={"log_level": "debug"},
    )

    steady = world.command("run", "--cycles", 12)
    assert steady.returncode == 0, steady.stderr
    assert world.slack.posts == []
    assert json.loads(steady.stderr.splitlines()[0])["skipped"] == {"not_llm": 1, "empty": 1}

    model.serve("hidden")
    changed = world.command("run", "--cycles", 4)
    [alert] = world.slack.posts
    assert "smol" in alert.text
    incidents = json_lines(world.command("incidents", "--json"))
    assert {i["cause"] for i in incidents if i["severity"] == "regression"} == {"upstream"}

    assert world.command("report", "--out", world.folder / "report.html").returncode == 0
    places = {
        "database": world.stored_bytes().decode(),
        "log": steady.stderr + changed.stderr,
        "replays": json.dumps([call.body for call in world.provider.calls]),
        "alert": alert.everything,
        "report": (world.folder / "report.html").read_text(),
    }
    assert all(["My card is" in places["database"], "My card is" in places["replays"]])
    leaks = [
        (p, value) for p, text in places.items() for v in PLANTED.values() for value in v if value in text
    ]
    assert leaks == []
