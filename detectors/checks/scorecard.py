"""One reply's results, and what they add up to."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from detectors.checks.checklist import Check
from detectors.checks.parsing import ParsedReply
from detectors.checks.rule import CheckType
from detectors.checks.verdict import Cause, Verdict
from detectors.conversation import JsonObject
from detectors.observation import Metric, Observation

NEVER_MET = "set aside, since the route's replies never meet it"
_WRAPPING = (Cause.FENCED, Cause.TEXT_BEFORE_JSON, Cause.EXTRA_TEXT)
_BAD_CALLS = (Cause.CALL_AS_TEXT, Cause.UNKNOWN_TOOL, Cause.BAD_ARGUMENTS, Cause.WRONG_TOOL)
_RANK = {cause: rank for rank, cause in enumerate(Cause)}


@dataclass(slots=True)
class Result:
    check: Check
    verdict: Verdict
    lenient: Verdict
    reason: str
    cause: Cause | None = None
    choice: str | None = None
    share: float | None = None

    @property
    def name(self) -> str:
        return self.check.name

    @property
    def type(self) -> CheckType:
        return self.check.rule.type

    @property
    def metric(self) -> Metric:
        return self.check.metric

    @property
    def broken(self) -> bool:
        """The caller's program cannot use the reply at all."""
        if not self.verdict.failed:
            return False
        unparsable = self.check.rule.kind == "json" and self.cause in (Cause.INVALID_JSON, *_WRAPPING)
        return unparsable or self.metric is Metric.INTACT or self.cause in _BAD_CALLS

    def to_json(self) -> JsonObject:
        """Holds no text of the prompt or the reply."""
        return {
            "name": self.name,
            "group": self.check.rule.group,
            "type": self.type,
            "dimension": self.check.rule.dimension,
            "verdict": self.verdict,
            "lenient": self.lenient,
            "reason": self.reason,
            "cause": self.cause,
            "reader": self.check.reader,
        }


@dataclass(frozen=True, slots=True)
class Scorecard:
    results: tuple[Result, ...]
    parsed: ParsedReply
    learnt: Mapping[Metric, int] = field(default_factory=dict)  # Set by whoever knows the earlier replies.

    @property
    def length(self) -> int:
        return self.parsed.length

    @property
    def verdict(self) -> Verdict:
        return self._overall([result.verdict for result in self.results])

    @property
    def lenient(self) -> Verdict:
        return self._overall([result.lenient for result in self.results])

    @property
    def failures(self) -> tuple[Result, ...]:
        return tuple(result for result in self.results if result.verdict.failed)

    @property
    def cause(self) -> Cause | None:
        return min((r.cause for r in self.failures if r.cause), key=_RANK.__getitem__, default=None)

    @property
    def choice(self) -> str | None:
        return next((result.choice for result in self.results if result.choice), None)

    @property
    def wrapping_only(self) -> bool:
        """A right answer in the wrong wrapping."""
        return self.verdict.failed and self.lenient is Verdict.FULL

    @property
    def share_met(self) -> float | None:
        """Of the prompt's own scored checks, the share met in full."""
        met = [r.verdict is Verdict.FULL for r in self._scored() if not r.check.rule.generic]
        return fmean(met) if met else None

    @property
    def step_completeness(self) -> float | None:
        """Of the required sections and the steps of chains, the share that are there."""
        steps: dict[str, bool] = {}
        for result in self._scored():
            if step := result.check.step:
                steps[step] = steps.get(step, True) and result.verdict is Verdict.FULL
        shares = [result.share for result in self.results if result.share is not None]
        if steps:
            shares.append(fmean(steps.values()))
        return fmean(shares) if shares else None

    @property
    def observation(self) -> Observation:
        rates: dict[Metric, int] = {}
        for result in self.results:
            metric = result.metric
            if metric is Metric.REFUSAL:
                # Counted even where the prompt allows it: a rise is still news.
                rates[metric] = int(result.cause in (Cause.REFUSED, Cause.ABSTAINED))
            elif result.verdict is not Verdict.UNSCORED:
                rates[metric] = rates.get(metric, 1) & (result.verdict is Verdict.FULL)
        broken = {result.metric for result in self.failures if result.broken}
        worst = next((metric for metric in (Metric.INTACT, Metric.FORMAT) if metric in broken), None)
        return Observation({**self.learnt, **rates}, self.length, self.choice, worst)

    def setting_aside(self, names: Collection[str]) -> "Scorecard":
        """With these inferred checks unscored, since the route's replies never meet them."""
        if not names:
            return self
        results = (
            Result(result.check, Verdict.UNSCORED, Verdict.UNSCORED, NEVER_MET)
            if result.name in names and result.check.source
            else result
            for result in self.results
        )
        return replace(self, results=tuple(results))

    def _scored(self) -> list[Result]:
        return [result for result in self.results if result.verdict is not Verdict.UNSCORED]

    def _overall(self, verdicts: Sequence[Verdict]) -> Verdict:
        if not any(verdict.failed for verdict in verdicts):
            return Verdict.FULL if Verdict.FULL in verdicts else Verdict.UNSCORED
        # Passing a generic check, such as not being empty, earns no partial credit.
        credit = any(
            verdict in (Verdict.FULL, Verdict.PARTIAL) and not result.check.rule.generic
            for result, verdict in zip(self.results, verdicts, strict=True)
        )
        return Verdict.PARTIAL if credit else Verdict.NONE
