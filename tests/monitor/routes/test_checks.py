from dataclasses import dataclass
from importlib.metadata import EntryPoint
from pathlib import Path

import pytest

from detectors.checks import Cause, Rule, met, missed, score
from detectors.conversation import Reply
from monitor.config import parse_config
from monitor.errors import UserError
from monitor.routes.checks import ENTRY_POINT_GROUP, Scorer
from tests.support.prompts import system

PROMPT = system("Use at most 9 words. No emoji.")


def scorer(**checks):
    return Scorer(parse_config({"routes": {"shop-*": {"checks": checks}}}, Path("driftpanel.yaml")))


def described(checks, route="shop-eu"):
    return checks.checklist(route, PROMPT).describe()


def test_a_route_adds_overrides_and_mutes_checks():
    checks = scorer(add=[{"links": 0}], override=[{"words": 30}], mute=["no_emoji"])
    assert described(checks) == ["no_links: no links", "max_words: at most 30 words"]
    assert described(checks, "other") == ["max_words: at most 9 words", "no_emoji: no emoji"]


def test_only_the_amended_routes_version_changes():
    one, other = scorer(add=[{"words": 5}]), scorer(add=[{"words": 6}])
    assert one.version("shop-eu") == scorer(add=[{"words": 5}]).version("shop-eu") != other.version("shop-eu")
    assert one.version("other") == other.version("other")


@pytest.mark.parametrize("checks", [{"ad": []}, {"add": [{"wrds": 1}]}, {"mute": 3}])
def test_a_bad_rule_is_refused_at_the_start(checks):
    with pytest.raises(UserError, match=r"routes\.shop-\*\.checks"):
        scorer(**checks)


@dataclass(frozen=True)
class Palindrome(Rule):
    kind = "palindrome"

    def check(self, reply):
        return met("mirrors") if reply.text == reply.text[::-1] else missed("does not", Cause.WRONG_CONTENT)


def test_a_registered_rule_is_scored_stored_and_unscored_once_uninstalled(monkeypatch):
    entry = EntryPoint("palindrome", f"{__name__}:Palindrome", ENTRY_POINT_GROUP)
    with monkeypatch.context() as installed:
        installed.setattr("monitor.routes.checks.entry_points", lambda group: [entry])
        checks = scorer(add=["palindrome"])
    stored = checks.checklist("shop-eu", PROMPT).to_json()

    assert score(checks.load(stored), Reply("ab")).results[0].verdict == "none"
    assert score(scorer().load(stored), Reply("ab")).results[0].verdict == "unscored"
