"""Rules, the checks that apply them to a prompt, and whether a reply meets them."""

from detectors.checks.checklist import Check, Checklist, Source
from detectors.checks.composition import BadRuleError, compose
from detectors.checks.rule import Group, Rule
from detectors.checks.scorecard import Result, Scorecard
from detectors.checks.scoring import SCORER_VERSION, Judgement, score
from detectors.checks.verdict import Cause, Outcome, Verdict, met, missed, unscored

__all__ = [
    "SCORER_VERSION",
    "BadRuleError",
    "Cause",
    "Check",
    "Checklist",
    "Group",
    "Judgement",
    "Outcome",
    "Result",
    "Rule",
    "Scorecard",
    "Source",
    "Verdict",
    "compose",
    "met",
    "missed",
    "score",
    "unscored",
]
