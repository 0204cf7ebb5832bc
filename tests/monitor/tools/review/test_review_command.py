import csv
from contextlib import closing

import yaml

from monitor.store.checkpoints import Checkpoint
from monitor.store.reviews import ReviewItem, ReviewMark
from tests.support.world import FENCED, GOOD, SYSTEM, World, driftpanel, json_lines


def replay_some(world):
    world.provider.script = lambda call: world.random.choice([GOOD, FENCED + "\x1b[2J[bold]"])
    world.traffic()
    world.run(2)


def review(world, *words, keys=""):
    return driftpanel("review", "-c", world.config_path, *words, input=keys)


def test_the_terminal_flow_saves_each_mark_and_goes_on_where_it_stopped(world):
    assert "no scored replays" in review(world).stderr
    replay_some(world)
    first = review(world, "--reviewer", "ana", "--size", "10", keys="R\nnonsense\nw\n4\ns\n")
    assert first.returncode == 0
    assert "[2J[bold]" in first.stderr
    assert "\x1b" not in first.stderr
    assert [(mark.wrong, mark.tag) for mark in world.rows(ReviewMark)] == [
        (False, None),
        (True, "ambiguous check"),
    ]
    assert "1 of 8" in review(world, "--reviewer", "ana", keys="q\n").stderr


def test_a_sheet_holds_only_the_routes_that_share_examples(world):
    world.traffic(route="therapy", system=f"{SYSTEM} Be gentle.")
    replay_some(world)
    sheet = world.folder / "sheet.csv"

    refused = review(world, "--export", sheet)
    assert (refused.returncode, sheet.exists()) == (2, False)
    assert "`privacy.share_examples` does not list orders and therapy" in refused.stderr

    world.configure(privacy={"share_examples": ["ord*"]})
    assert "does not list therapy" in review(world, "--export", sheet).stderr
    text = sheet.read_text(encoding="utf-8-sig")
    assert (SYSTEM[:20] in text, "gentle" in text, "therapy" in text) == (True, False, False)


def test_a_sheet_comes_back_with_rates_kappa_an_offer_to_mute_and_a_figure_for_the_report(
    tmp_path, monkeypatch, database_url
):
    with closing(World(tmp_path, monkeypatch, database_url)) as world:
        world.configure(routes={"ord*": {"priority": 2}}, privacy={"share_examples": ["orders"]})
        replay_some(world)
        review(world, "--export", tmp_path / "sheet.csv")
        rows = list(csv.DictReader((tmp_path / "sheet.csv").open(encoding="utf-8-sig", newline="")))
        marks = [(row["id"], "wrong" if row["check"] == "json" else "right") for row in rows]
        with (tmp_path / "ana.csv").open("w") as file:
            csv.writer(file).writerows([("id", "mark"), *marks])
        shown = review(world, "--import", tmp_path / "ana.csv").stdout
        assert yaml.safe_load(shown[shown.index("routes:") :]) == {
            "routes": {"orders": {"checks": {"mute": ["json"]}}}
        }

        whole, worst, *_, pair = json_lines(
            review(world, "--import", tmp_path / "ana.csv", "--reviewer", "bo", "--json")
        )
        assert (whole["reviewed"], worst["check"], worst["rate"], pair["kappa"]) == (len(rows), "json", 1, 1)
        [figure] = world.rows(Checkpoint, Checkpoint.name == "review")
        assert (figure.value["wrong"], figure.value["interval"]) == (worst["wrong"], whole["interval"])

        world.command("erase", *(f"--record=r{number}" for number in range(20)))
        assert world.rows(ReviewItem) == world.rows(ReviewMark) == []
