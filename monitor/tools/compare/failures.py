"""The faults that a new side has more often than the old one, each with an example."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from alerts.compare.values import TypicalFailure
from alerts.fault_wording import describe_fault
from alerts.values import ExampleReplies
from detectors.checks.catalog.expected import Expected
from detectors.observation import Metric
from monitor.config import Config
from monitor.incidents.faults import FIXED_WORDS, FaultName, departure_name, shown_names
from monitor.privacy.redactor import RedactionFailed, Redactor
from monitor.privacy.reply_names import is_harmless
from monitor.report.examples import shortened
from monitor.routes.permissions import may_share
from monitor.tools.compare.habits import PairedTrials
from monitor.tools.compare.tasks import Trial

_MOST_FAILURES = 6

Faulty = dict[tuple[str, Metric | None], list[Trial]]  # By a fault's words, and the metric that it is of.


def typical_failures(
    paired: PairedTrials, config: Config, redactor: Redactor, *, examples: bool
) -> list[TypicalFailure]:
    """Those that grew most, each on a route."""
    found = []
    for route in sorted({trial.task.route for trial in paired.new}):
        old, new = ([t for t in side if t.card and t.task.route == route] for side in paired[:2])
        shares = may_share(config, route)
        for failure, before, after in _faults_of_route(old, new, _wording([*old, *new], redactor, shares)):
            if failure.after - failure.before >= config.paging.min_rate_drop:
                found.append((failure, before, after, examples and shares))
    found.sort(key=lambda each: each[0].before - each[0].after)
    return [
        replace(failure, example=_example(before, after, redactor)) if shown else failure
        for failure, before, after, shown in found[:_MOST_FAILURES]
    ]


def _faults_of_route(
    old: Sequence[Trial], new: Sequence[Trial], word: Callable[[FaultName], str]
) -> Iterator[tuple[TypicalFailure, Trial | None, Trial]]:
    """Each with a reply that lacks it and one that has it, from the probe on which it grew most."""
    old_replies, new_replies = (Counter(trial.task.probe for trial in side) for side in (old, new))
    known = {(trial.task.probe, trial.card.cause) for trial in old if trial.card}
    had: Faulty = defaultdict(list)
    has: Faulty = defaultdict(list)
    for side, faulty in ((old, had), (new, has)):
        for trial in side:
            # A check that fails for the first time says why the shape broke.
            explained = trial.card and trial.card.cause and (trial.task.probe, trial.card.cause) not in known
            for fault in {(word(name), m) for name, m in _faults(trial) if not (explained and m)}:
                faulty[fault].append(trial)
    for fault, trials in sorted(has.items(), key=repr) if old else ():
        was, now = (Counter(trial.task.probe for trial in side) for side in (had[fault], trials))
        growth = {p: now[p] / new_replies[p] - was[p] / old_replies[p] for p in now if old_replies[p]}
        if probes := sum(more > 0 for more in growth.values()):
            worst = max(growth, key=growth.__getitem__)
            shares = len(had[fault]) / len(old), len(trials) / len(new)
            failure = TypicalFailure(new[0].task.route, *fault, *shares, probes, len(new_replies))
            sound = (t for t in old if t.task.probe == worst and not any(t is each for each in had[fault]))
            before = min(sound, key=lambda trial: len(list(_faults(trial))), default=None)
            yield failure, before, next(trial for trial in trials if trial.task.probe == worst)


def _faults(trial: Trial) -> Iterator[tuple[FaultName, Metric | None]]:
    """With the metric of a departure from the old side's habits, or None for a failed check."""
    assert trial.card
    failed = [rule for result in trial.card.failures if isinstance(rule := result.check.rule, Expected)]
    if failed and trial.outcome.answer and len(trial.card.failures) == 1:
        yield departure_name("wrong", failed[0].wrong_fields(trial.outcome.answer.reply)[0]), None
    elif trial.card.cause:
        yield FaultName("failed", "check", trial.card.cause), None
    rates = trial.card.observation.rates
    for metric, departure in trial.departures.items():
        # Where the right answer is known, the usual one is beside the point.
        if not rates[metric] and not (failed and metric is Metric.ANSWERS):
            yield departure_name(*departure), metric


def _wording(trials: Sequence[Trial], redactor: Redactor, shares: bool) -> Callable[[FaultName], str]:
    probes = defaultdict(set)
    for trial in trials:
        for name, _ in _faults(trial):
            probes[name].add(trial.task.probe)
    shown = shown_names(probes, shares)

    @cache
    def word(name: FaultName) -> str:
        text = name.text * (name.kind in FIXED_WORDS)
        if shown[name].text and not text:
            own = (trial for trial in trials if trial.task.probe in probes[name])
            replies = ((t.outcome.answer.reply, t.task.prompt.text) for t in own if t.outcome.answer)
            text = name.text * is_harmless(redactor, name.text, replies)
        return text if name.kind == "check" else describe_fault(name.how, name.kind, text)

    return word


def _example(before: Trial | None, after: Trial, redactor: Redactor) -> ExampleReplies | None:
    prompt = after.task.prompt.text

    def reply(trial: Trial) -> str:
        return redactor.reply(trial.outcome.answer.reply.content if trial.outcome.answer else "", prompt)

    try:
        earlier = reply(before) if before else None
        return shortened(ExampleReplies(after.task.route, prompt, earlier, reply(after)))
    except RedactionFailed:
        return None
