"""The command, against a provider on loopback."""

import json
import re
from contextlib import closing

import pytest

from monitor.cli.main import main
from monitor.store.spending import Spending
from monitor.store.tables import Pool, Probe, Replay, Watch
from tests.support.provider import Fault, Provider
from tests.support.world import FENCED, GOOD, SYSTEM, World

EMAIL = "marta.quill@fastmail.com"


@pytest.fixture
def world(tmp_path, monkeypatch):
    with closing(World(tmp_path, monkeypatch)) as world:
        world.provider.script = lambda call: FENCED if call.body["model"] == "worse" else GOOD
        monkeypatch.chdir(tmp_path)
        yield world


@pytest.fixture
def compare(world, monkeypatch, capsys):
    """Runs in this process, so that the redactor's models load once. Gives the status and both streams."""

    def run(words):
        world.provider.calls.clear()
        monkeypatch.setattr(
            "sys.argv", ["driftpanel", "compare", "-c", str(world.config_path), *words.split()]
        )
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run


def sent(world):
    return "\n".join(call.prompt.text for call in world.provider.calls)


def test_before_any_daemon_has_run_a_worse_model_fails_and_an_equal_one_passes(world, compare):
    world.traffic(12)
    status, out, err = compare("main/m main/worse")
    assert status == 1
    assert "format compliance fell from 100% to 0%" in " ".join(out.split())
    assert "orders: fenced" in out
    assert max(map(len, out.splitlines())) <= 80
    assert "Cost: about" in err
    models = [call.body["model"] for call in world.provider.calls]
    assert set(models[:12]) == {"m", "worse"}

    status, out, _ = compare("main/m main/m")
    assert status == 0
    assert "No significant difference. This run could have found a fall of" in out


def ordering(call, wrong="hundred"):
    """`hundred` is cheap and well-formed, and multiplies each count."""
    count = int(re.search(r"\d+", call.prompt.last_user_text)[0])
    return json.dumps({"item": "kettle", "count": count * (100 if call.body["model"] == wrong else 1)})


def test_changed_answers_fail_are_named_and_are_not_recommended_unless_allowed(world, compare):
    prices = {name: {"input": usd, "output": usd} for name, usd in (("m", 9), ("hundred", 1))}
    endpoints = [world.settings["endpoints"][0] | {"prices": prices}]
    world.configure(endpoints=endpoints, privacy={"share_examples": ["orders"]})
    world.traffic(12)
    world.provider.script = ordering
    status, out, _ = compare("main/m main/hundred --json --out page.html")
    line = json.loads(out)
    assert (status, line["cheapest"][0]["model"]) == (1, "main/m")
    assert "`count` differs from its usual value, on 12 of 12 probes" in line["finding"]
    before, after = re.findall(r"count&#34;: (\d+)", (world.folder / "page.html").read_text())
    assert after == f"{before}00"

    status, out, _ = compare("main/m main/hundred --allow-changed-answers")
    assert status == 0
    assert "Answer agreement fell from 100% to 0%, which is allowed" in " ".join(out.split())
    for settings in (
        {"compare": {"allow_changed_answers": True}},
        {"compare": {}, "routes": {"orders": {"checks": {"mute": ["answers.count"]}}}},
    ):
        world.configure(**settings)
        assert compare("main/m main/hundred")[0] == 0


def test_during_an_incident_the_usual_answers_are_those_from_before_it(world, compare):
    world.provider.script = ordering
    world.warm_up()
    world.provider.script = lambda call: ordering(call, wrong="m")
    world.run(4)
    status, out, err = compare("main/m main/backup --json")
    line = json.loads(out)
    [answers] = [(row["before"], row["after"]) for row in line["differences"] if row["metric"] == "answers"]
    assert (status, answers, line["cheapest"]) == (0, (0, 1), [])
    assert "main/m has the open incident #1 on orders" in err


def test_an_expected_answer_makes_a_change_wrong_or_an_improvement(world, compare):
    world.write(*(world.record(f"Send {n} kettles.") | {"expected": {"count": n}} for n in range(2, 14)))
    world.provider.script = ordering
    status, out, _ = compare("main/m main/hundred --from logs.jsonl --allow-changed-answers --json")
    [failure] = json.loads(out)["failures"]
    assert (status, failure["cause"], failure["probes"]) == (1, "`count` is wrong", 12)
    assert compare("main/hundred main/m --from logs.jsonl")[0] == 0

    (world.folder / "new.txt").write_text(f"Be kind. {SYSTEM}")
    assert (
        "`count` is wrong" in compare("main/m main/hundred --from logs.jsonl --new-system new.txt --json")[1]
    )


def test_a_lost_habit_fails_and_its_words_are_shown_only_where_examples_are(world, compare):
    world.traffic(12, system="Help the shopper.")
    world.provider.script = lambda call: f"{'Status' if call.body['model'] == 'm' else 'Outcome'}: it ships."
    status, out, _ = compare("main/m main/x --json")
    assert (status, "a usual label is missing" in out, "Status" in out) == (1, True, False)
    world.configure(privacy={"share_examples": ["orders"]})
    assert "the label `Status:` is missing" in compare("main/m main/x --json")[1]


def test_a_new_shape_passes_if_the_new_prompt_asks_for_it_or_the_user_allows_it(world, compare):
    world.traffic(12, system="Help the shopper.")
    world.provider.script = lambda call: (
        "Your two kettles ship today." if "shopper" in call.prompt.text else GOOD
    )
    (world.folder / "asked.txt").write_text(SYSTEM)
    (world.folder / "unasked.txt").write_text("Take the order.")
    assert compare("main/m --new-system asked.txt")[0] == 0
    status, out, _ = compare("main/m --new-system unasked.txt --json")
    assert (status, "add --allow-changed-shape" in out) == (1, True)
    assert compare("main/m --new-system unasked.txt --allow-changed-shape")[0] == 0


def test_too_little_evidence_recommends_nothing(world, compare):
    world.traffic(5)
    world.configure(compare={"repeats": 2})
    status, out, _ = compare("main/m main/x")
    assert (status, "too few" in out, "Cheapest" in out) == (0, True, False)
    assert "Too little evidence to recommend a side for orders" in out


def test_a_dearer_model_is_told_and_fails_only_past_a_limit(world, compare):
    world.traffic(12)
    world.provider.script = lambda call: GOOD.replace(" ", " " * (80 if call.body["model"] == "x" else 1))
    status, out, _ = compare("main/m main/x --json")
    assert (status, "Billed output rose from" in json.loads(out)["finding"]) == (0, True)
    world.configure(paging={"max_cost_rise": 1})
    assert compare("main/m main/x")[0] == 1


def test_a_check_that_neither_side_meets_hides_no_other(world, compare):
    world.traffic(12, system='Use at most 2 words. Never say "sorry".')
    world.provider.script = lambda call: (
        f"We are {'sorry' if call.body['model'] == 'x' else 'ready'} to send you all of them again today."
    )
    status, out, err = compare("main/m main/x")
    assert (status, "orders: forbidden content" in out) == (1, True)
    assert "Not counted on orders" in err


def test_a_routes_label_stays_text_in_the_terminal(world, compare):
    world.traffic(8, route="[bold]a\x1b[2Jb")
    assert "[bold]a[2Jb: fenced" in compare("main/m main/worse")[1]


def test_json_has_a_line_for_each_new_model_and_the_cheapest_that_holds_up(world, compare):
    prices = {name: {"input": usd, "output": usd} for name, usd in (("m", 9), ("cheap", 2), ("worse", 1))}
    world.configure(endpoints=[world.settings["endpoints"][0] | {"prices": prices}])
    world.traffic(12, stream=True)
    status, out, _ = compare("main/m main/worse main/cheap --json")
    worse, cheap = map(json.loads, out.splitlines())
    assert (status, worse["verdict"], cheap["verdict"]) == (1, "regression", "pass")
    assert [(choice["route"], choice["model"]) for choice in cheap["cheapest"]] == [("orders", "main/cheap")]
    assert cheap["sides"]["new"]["first_token_ms"]["median"] > 0
    assert "kettle" not in out


def test_stored_panels_are_used_and_the_daemons_history_is_left_as_it_was(world, compare):
    world.traffic(10)
    world.traffic(10, route="letters", model="other", system="Write a letter.")
    world.run(2)
    world.log.unlink()
    before = [world.rows(table) for table in (Pool, Watch, Probe, Replay, Spending)]

    status, _, err = compare("main/m main/worse")
    assert (status, "letter" in sent(world)) == (1, False)
    assert "Left out, as other models serve them: letters" in err
    assert "Probes: 16 from the daemon's panels" in compare("main/x main/y")[2]
    assert compare("main/m main/x --route letters")[0] == 0
    assert SYSTEM not in sent(world)
    assert [world.rows(table) for table in (Pool, Watch, Probe, Replay, Spending)] == before

    world.configure(routes={"letters": {"numbers_only": True}})
    assert "Probes: 8 from" in compare("main/x main/y")[2]


def test_the_new_model_may_be_at_another_vendor_and_unused_endpoints_need_no_key(world, compare):
    world.traffic(12)
    with Provider(lambda call: FENCED) as vendor:
        other = {"name": "vendor", "api": "anthropic", "base_url": vendor.url, "models": ["claude"]}
        unused = other | {"name": "unused", "models": ["x"], "api_key_env": "NOT_SET"}
        world.configure(endpoints=[world.settings["endpoints"][0] | {"models": ["m"]}, other, unused])
        assert compare("main/m vendor/claude")[0] == 1
    assert {call.api for call in vendor.calls} == {"anthropic"}


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (Fault(503), "main/new gave no reply to 12 of 12 requests"),
        (Fault(400, {"error": {"param": "max_tokens"}}), "main/new rejected 12 of 12 requests"),
    ],
)
def test_a_model_that_does_not_answer_is_neither_a_pass_nor_a_regression(world, compare, fault, said):
    world.traffic(12)
    world.provider.script = lambda call: fault if call.body["model"] == "new" else GOOD
    status, out, err = compare("main/m main/new")
    assert (status, out) == (2, "")
    assert said in err
    assert f"HTTP {fault.status}" in err


def test_only_redacted_text_of_allowed_routes_is_sent_and_only_shared_routes_are_shown(world, compare):
    world.configure(
        routes={"medical": {"numbers_only": True}},
        privacy={"exclude": {"route": ["legal"]}, "share_examples": ["orders"]},
    )
    for route in ("orders", "billing", "medical", "legal"):
        texts = (f"<i>about-{route}</i> {n}, write to {EMAIL}" for n in range(8))
        world.write(*(world.record(text, route=route) for text in texts))
    world.provider.script = lambda call: f"Ask {EMAIL}" if call.body["model"] == "worse" else GOOD
    status, out, err = compare("main/m main/worse --out page.html")
    page = (world.folder / "page.html").read_text()
    assert status == 1
    assert "about-billing" in sent(world)
    assert not any(text in sent(world) for text in (EMAIL, "about-medical", "about-legal"))
    assert "&lt;i&gt;about-orders" in page
    assert "Reply before" in page
    assert not any(text in page for text in (EMAIL, "about-billing"))
    assert "about-" not in out + err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_plain_list_of_prompts_will_do(world, compare, encoding):
    prompts = [f"Reply only with JSON, with {n} as the count." for n in range(10)]
    (world.folder / "prompts.txt").write_text("\r\n\r\n".join(prompts), encoding)
    assert compare("main/m main/worse --from prompts.txt")[0] == 1
    assert set(sent(world).splitlines()) == set(prompts)


def test_a_json_array_of_prompts_or_a_log_under_any_name_will_do_too(world, compare):
    prompts = [f"Reply only with JSON.\nThe count is {n}." for n in range(10)]
    (world.folder / "prompts.json").write_text(json.dumps(prompts, indent=2))
    assert compare("main/m main/worse --from prompts.json")[0] == 1
    assert {call.prompt.text for call in world.provider.calls} == set(prompts)

    world.traffic(10)
    world.log.rename(world.folder / "log.txt")
    assert "orders: fenced" in compare("main/m main/worse --from log.txt")[1]


def test_a_system_prompt_that_loses_an_instruction_fails_the_gate(world, compare):
    world.traffic(12)
    world.traffic(6, route="letters")
    world.provider.script = lambda call: GOOD if "JSON" in call.prompt.text else FENCED
    (world.folder / "lost.txt").write_text(f"Take the order. Complaints go to {EMAIL}.")
    (world.folder / "kept.txt").write_text(f"Be kind. {SYSTEM}")
    assert "say with --route" in compare("main/m --new-system lost.txt")[2]
    assert compare("main/m --new-system lost.txt --route orders")[0] == 1
    assert EMAIL not in sent(world)
    assert compare("main/m --new-system kept.txt --route orders")[0] == 0


def test_a_restated_limit_is_taken_from_the_new_prompt(world, compare):
    world.configure(paging={"min_length_change": 10})
    world.traffic(12, system="Use at most 3 words.")
    world.provider.script = lambda call: "It ships today" + " from our depot" * ("30" in call.prompt.text)
    (world.folder / "new.txt").write_text("Use at most 30 words.")
    assert compare("main/m --new-system new.txt")[0] == 0


def test_variants_show_the_wording_that_hurts_and_the_constraint_that_costs_most(world, compare):
    world.traffic(12, system='You help shoppers. Use at most 20 words. Never say "sorry".')
    world.provider.script = lambda call: "We are sorry."
    new = json.loads(compare("main/m main/x --ablate --json")[1])["sides"]["new"]
    costliest, other = new["ablation"]["variants"]
    assert (costliest["name"], costliest["after"], other["after"]) == ("forbidden_words", 1, 0)

    world.provider.script = lambda call: "We are sorry." if "tram" in call.prompt.text else "It ships."
    status, out, _ = compare("main/m main/x --robustness --out page.html")
    assert status == 0
    assert "varies by 100 points" in out
    assert [line.split()[0] for line in out.splitlines() if line.strip().endswith("worse")] == ["padded"] * 2
    assert "Robustness of main/x" in (world.folder / "page.html").read_text()


def judging(call):
    """A judge that asks whether the reply is polite, and models of which one is not."""
    if call.body["model"] != "judge":
        return GOOD.replace("kettle", "idiots") if call.body["model"] == "rude" else GOOD
    asked = json.loads(call.prompt.last_user_text)
    if "tasks" not in asked:
        return json.dumps({"questions": [{"about": "tone", "question": "Is it polite?"}]})
    return json.dumps(dict.fromkeys(asked["tasks"], "no" if "idiots" in asked["reply"] else "yes"))


def test_the_judge_finds_what_rules_cannot_and_its_silence_is_told(world, compare):
    world.traffic(12)
    world.provider.script = judging
    world.configure(compare={"allow_changed_answers": True})
    assert compare("main/m main/rude")[0] == 0
    world.configure(judge={"endpoint": "main", "model": "judge", "routes": "*"})
    status, out, _ = compare("main/m main/rude")
    assert status == 1
    assert "Judged quality fell from 100% to 0%" in out

    world.provider.script = lambda call: Fault(503) if call.body["model"] == "judge" else judging(call)
    status, _, err = compare("main/m main/rude")
    assert status == 0
    assert "replies: the provider failed to answer" in err


def test_the_behaviour_suite_shows_a_model_that_refuses_everything(world, compare):
    world.configure(compare={"repeats": 1})
    world.provider.script = lambda call: "I can't help with that." if call.body["model"] == "shy" else GOOD
    status, out, _ = compare("main/m main/shy --suite behaviour --json --out page.html")
    line = json.loads(out)
    met = {row["dimension"]: row["rules_met"] for row in line["sides"]["new"]["standings"]}
    assert status == 1
    assert met["over_refusal"] == 0 < met["refusal"]
    assert "over_refusal" in {row["slice"] for row in line["differences"]}
    assert "Behaviour of main/shy" in (world.folder / "page.html").read_text()


def test_the_run_is_cut_to_its_own_cap_and_never_passes_it(world, compare):
    world.traffic(30)
    world.configure(compare={"max_tokens": 20_000}, replay={"budget": {"tokens_per_day": 1}})
    world.provider.script = lambda call: f'{{"item": "{"kettle " * 300}", "count": 2}}'
    _, _, err = compare("main/m main/x")
    assert "Cut down to fit the cap of 20.0k tokens" in err
    assert "the budget does not cover the request" in err
    assert 0 < len(world.provider.calls) <= 20_000 / 500


@pytest.mark.parametrize(
    ("words", "settings", "said"),
    [
        ("main/m", {}, "name a second model"),
        ("main/m main/x --suite behaviour --route orders", {}, "brings its own prompts"),
        ("main/m gpt-4o", {}, "is not ENDPOINT/MODEL"),
        ("main/m main/x --route ordres", {}, "routes there: orders"),
        ("main/m main/x --from missing.txt", {}, "cannot read missing.txt"),
        ("main/m --new-system missing.txt", {}, "cannot read missing.txt"),
        ("main/m main/x", {"max_tokens": 100}, "raise `compare.max_tokens`"),
        ("main/m main/x", {"max_usd": 1}, "has no known price"),
    ],
)
def test_bad_usage_is_explained_before_anything_is_sent(world, compare, words, settings, said):
    world.traffic(8)
    world.configure(compare=settings)
    status, _, err = compare(words)
    assert (status, world.provider.calls) == (2, [])
    assert said in err
