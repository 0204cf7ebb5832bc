"""Know what a prompt asked for, and whether the reply did it: `score(infer(prompt), reply)`."""

from detectors.checks.checklist import Check, Checklist, Source
from detectors.checks.composition import BadRuleError, compose
from detectors.checks.inference import infer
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
    "infer",
    "met",
    "missed",
    "score",
    "unscored",
]
