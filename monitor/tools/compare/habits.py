"""Holds both sides' replies against the shape and the values that the old side usually gives."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from detectors.checks import score
from detectors.checks.catalog.language import Language
from detectors.checks.habits import Departure, Habits, Shares, rates_of, shares_of
from detectors.checks.learning import Example, example_of, never_met, unmet_shares
from detectors.checks.rule import Group
from detectors.checks.traits import TraitMaker, Traits
from detectors.observation import Metric
from monitor.config import Config
from monitor.tools.compare.tasks import Trial

FEWEST_OLD_REPLIES = 2  # To a probe. One alone does not show how steady the old side is.

ByProbe = dict[int, list[tuple[Trial, Example]]]


class PairedTrials(NamedTuple):
    old: list[Trial]
    new: list[Trial]
    set_aside: Mapping[str, Sequence[str]]  # By route, the inferred checks that neither side meets.
    wavering: Mapping[int, bool]  # By probe, whether the old side gave more than one answer.


def with_habits(old: Sequence[Trial], new: Sequence[Trial], config: Config) -> PairedTrials:
    """The same trials, scored on `shape` and `answers` too."""
    paired_old, paired_new = ([trial for trial in side if not trial.card] for side in (old, new))
    set_aside: dict[str, list[str]] = {}
    wavering: dict[int, bool] = {}
    for route in dict.fromkeys(trial.task.route for trial in (*old, *new)):
        maker = TraitMaker(muted=tuple(config.route(route).muted))
        before, after = (_examples([t for t in side if t.task.route == route], maker) for side in (old, new))
        aside = sorted(_never_met(before) & _never_met(after))
        set_aside |= {route: aside} if aside else {}
        marks = {probe: shares_of([example.traits for _, example in own]) for probe, own in before.items()}
        for probe in sorted(before.keys() | after.keys()):
            others = [shares for other, shares in marks.items() if other != probe]
            own_old, own_new, wavering[probe] = _of_probe(
                before.get(probe, ()), after.get(probe, ()), others, aside
            )
            paired_old += own_old
            paired_new += own_new
    return PairedTrials(paired_old, paired_new, set_aside, wavering)


def _examples(trials: Sequence[Trial], maker: TraitMaker) -> ByProbe:
    found: ByProbe = defaultdict(list)
    for trial in trials:
        if trial.card:
            found[trial.task.probe].append((trial, example_of(trial.card, maker, trial.task.prompt)))
    return found


def _never_met(side: ByProbe) -> set[str]:
    return set(never_met([unmet_shares([example for _, example in own]) for own in side.values()]))


def _of_probe(
    old: Sequence[tuple[Trial, Example]],
    new: Sequence[tuple[Trial, Example]],
    others: Sequence[Shares],
    aside: Sequence[str],
) -> tuple[list[Trial], list[Trial], bool]:
    """The old side's trials, the new side's, and whether the old side wavers.

    Each old reply is held against the habits of the rest, and a new reply against those very habits. Neither
    has shaped them, so a model that is compared with itself departs as often on both sides.
    """
    traits = _repeated_fields([example.without(aside) for _, example in (*old, *new)])
    before, after = traits[: len(old)], traits[len(old) :]
    enough = len(before) >= FEWEST_OLD_REPLIES
    habits = [Habits.of_request(before[:n] + before[n + 1 :], others) for n in range(len(before)) if enough]
    # Whether the rest agree depends on the reply left out, so to leave some unscored would tilt the sides.
    as_usual: dict[Metric, Departure | None] = (
        {Metric.ANSWERS: None} if any(h.values or h.wavers for h in habits) else {}
    )
    reshaped = bool(new) and 2 * sum(_has_shape_asked(new[0][0], trial) for trial, _ in old) < len(old)
    scored: tuple[list[Trial], list[Trial]] = [], []
    for side, replies, trials in zip((old, new), (before, after), scored, strict=True):
        for place, ((trial, _), reply) in enumerate(zip(side, replies, strict=True)):
            assert trial.card
            if (baseline := trial.task.baseline) and baseline.usual.habits:  # Today's old replies are bad.
                found = baseline.departures(trial.card, trial.task.prompt)
            else:
                found = as_usual | (habits[place % len(habits)].departures(reply) if habits else {})
            if habits and reshaped and side is new and _has_shape_asked(trial, trial):
                found[Metric.SHAPE] = None
            card = replace(trial.card.setting_aside(aside), learnt=rates_of(found))
            trials.append(replace(trial, card=card, departures={m: d for m, d in found.items() if d}))
    return *scored, enough and Habits.of_request(before, ()).wavers


def _repeated_fields(replies: Sequence[Traits]) -> list[Traits]:
    """Less the values that no two replies share, such as a fresh id: one reply would take them for usual."""
    seen = Counter(value for reply in replies for value in reply.values.items())
    repeated = {name for (name, _), times in seen.items() if times > 1}
    return [replace(reply, exact=reply.exact & repeated) for reply in replies]


def _has_shape_asked(asking: Trial, answering: Trial) -> bool:
    """Whether a reply has the format and the language that a new system prompt asks for, if there is one."""
    if not (asking.task.own_checks and answering.outcome.answer):
        return True
    failed = score(asking.task.own_checks, answering.outcome.answer.reply).failures
    return not any(r.check.rule.group is Group.FORMAT or isinstance(r.check.rule, Language) for r in failed)
