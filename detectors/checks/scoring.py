"""Running a checklist over a reply."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from detectors.checks.catalog.behaviour import Refusal
from detectors.checks.catalog.judged import Question
from detectors.checks.checklist import Check, Checklist
from detectors.checks.parsing import ParsedReply, parse_reply
from detectors.checks.rule import Group
from detectors.checks.scorecard import Result, Scorecard
from detectors.checks.verdict import Cause, Verdict
from detectors.conversation import Reply

SCORER_VERSION = "2"  # Raise it when an inferred check could change, or a rule's own version does.


@dataclass(frozen=True, slots=True)
class Judgement:
    """What a judge, model or human, found in one reply. Both mappings go by check name."""

    answers: Mapping[str, bool] = field(default_factory=dict)
    parts: Mapping[str, Sequence[str]] = field(default_factory=dict)  # Every segment must pass.


_NO_JUDGE = Judgement()


def score(checklist: Checklist, reply: Reply | None, judgement: Judgement = _NO_JUDGE) -> Scorecard:
    """Each check's strict and lenient verdict. With no reply, every check is unscored."""
    checks = checklist.checks
    if reply is None:
        return Scorecard(tuple(_skip(check, "no reply was logged") for check in checks), ParsedReply(0))
    excuse = _excuse(checklist, reply)
    alone = {check.name: _run(check, reply, judgement, excuse) for check in checks}
    results = (_compose(alone[check.name], alone) for check in checks if not check.condition)
    return Scorecard(tuple(results), parse_reply(reply))


def _excuse(checklist: Checklist, reply: Reply) -> str | None:
    """Why the rules about the text do not apply to this reply, if they do not."""
    if reply.tool_calls:
        return "the reply is a tool call"
    if any(isinstance(c.rule, Refusal) and c.rule.is_fallback(reply.text) for c in checklist.checks):
        return "the reply is the prompt's own fallback"
    return None


def _skip(check: Check, reason: str) -> Result:
    return Result(check, Verdict.UNSCORED, Verdict.UNSCORED, reason)


def _run(check: Check, reply: Reply, judgement: Judgement, excuse: str | None) -> Result:
    if check.conflict:
        return _skip(check, f"contradicts {check.conflict}")
    is_judged = isinstance(check.rule, Question) and check.name in judgement.answers
    if is_judged and (reply.tool_calls or not excuse):
        if judgement.answers[check.name]:
            return Result(check, Verdict.FULL, Verdict.FULL, "judged yes")
        return Result(check, Verdict.NONE, Verdict.NONE, "judged no", Cause.WRONG_CONTENT)
    if excuse and not (check.rule.reads_calls or check.rule.group is Group.BEHAVIOUR):
        return _skip(check, excuse)
    if check.part is None:
        return _strict_then_lenient(check, reply)
    if check.name not in judgement.parts:
        return _skip(check, "needs a judge to find the part")
    parts = judgement.parts[check.name] or [""]
    results = [_strict_then_lenient(check, Reply(part, prompt=reply.prompt)) for part in parts]
    return next((result for result in results if result.verdict.failed), results[0])


def _strict_then_lenient(check: Check, reply: Reply) -> Result:
    strict = check.rule.check(reply)
    result = Result(
        check, strict.verdict, strict.verdict, strict.reason, strict.cause, strict.choice, strict.share
    )
    if strict.verdict.failed and check.rule.has_lenient_reading:
        for wrapping, text in check.rule.unwrap(reply.text):
            inner = Reply(text, prompt=reply.prompt)
            if text.strip() and (found := check.rule.check(inner)).verdict is Verdict.FULL:
                return replace(result, lenient=Verdict.FULL, cause=wrapping, choice=found.choice)
    return result


def _compose(result: Result, alone: Mapping[str, Result]) -> Result:
    """Apply branches and prerequisites. A prerequisite counts by its own verdict, not by those before it."""
    check = result.check
    for name, wanted in check.when:
        if name not in alone or alone[name].verdict is Verdict.UNSCORED:
            return _skip(check, f"the condition {name} is undecided")
        if (alone[name].verdict is Verdict.FULL) != wanted:
            return _skip(check, "another branch applies")
    failed = [alone[name] for name in check.needs if name in alone and alone[name].verdict.failed]
    if not failed:
        return result
    return replace(
        result,
        verdict=Verdict.NONE,
        lenient=Verdict.NONE if any(need.lenient.failed for need in failed) else result.lenient,
        reason=f"needs {failed[0].name}, which failed",
        cause=Cause.PREREQUISITE,
    )
