"""How much to send: as much as was asked for, or as much as fits under the cap."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from alerts.phrases import amount, count
from detectors.change.effects import FEWEST_PROBES
from monitor.config import Config
from monitor.config.compare import CompareConfig
from monitor.errors import UserError
from monitor.judge.grader import JudgeGrader
from monitor.probes.costs import Tariff
from monitor.probes.grader import Grader
from monitor.providers.costs import estimate_input_tokens
from monitor.tools.compare.habits import FEWEST_OLD_REPLIES
from monitor.tools.compare.tasks import Side, Task

Study = Callable[[Task], Iterable[Task]]

_VARIANT_REPEATS = 2
_FEWEST_REPEATS = 2  # Under a tight cap, more probes say more than more repeats.
_PLANNED_SHARE = 0.8  # Of the cap: the estimate is rough, and a new model may write more.


@dataclass(frozen=True)
class Plan:
    tasks: Mapping[Side, Sequence[Task]]  # The same probes for each side, the old side first.
    variants: Mapping[Side, Sequence[Task]]
    repeats: int
    config: Config

    @property
    def probes(self) -> Sequence[Task]:
        return next(iter(self.tasks.values()))

    @property
    def variant_repeats(self) -> int:
        return min(self.repeats, _VARIANT_REPEATS)

    @property
    def extra_old_rounds(self) -> int:
        return max(FEWEST_OLD_REPLIES - self.repeats, 0)

    @property
    def replays(self) -> int:
        return sum(times for _, _, times in self._sendings())

    def costs(self, in_dollars: bool) -> dict[int, float]:
        """For each probe, on all sides, with its repeats and its variants."""
        costs = dict.fromkeys((task.probe for task in self.probes), 0.0)
        judge = JudgeGrader(self.config)
        for side, task, times in self._sendings():
            grader = Grader() if task.study else judge  # Variants are measured by the rules alone.
            tariff = Tariff(task.route, side.endpoint, side.model, in_dollars, grader)
            costs[task.probe] += times * tariff.of(estimate_input_tokens(task.body), task.reply_tokens)
        return costs

    def only(self, probes: set[int]) -> "Plan":
        def kept(sent: Mapping[Side, Sequence[Task]]) -> dict[Side, list[Task]]:
            return {side: [task for task in tasks if task.probe in probes] for side, tasks in sent.items()}

        return replace(self, tasks=kept(self.tasks), variants=kept(self.variants))

    def _sendings(self) -> Iterator[tuple[Side, Task, int]]:
        for sent, times in ((self.tasks, self.repeats), (self.variants, self.variant_repeats)):
            yield from ((side, task, times) for side, tasks in sent.items() for task in tasks)
        yield from ((next(iter(self.tasks)), task, self.extra_old_rounds) for task in self.probes)


def planned(tasks: Mapping[Side, Sequence[Task]], studies: Sequence[Study], config: Config) -> Plan:
    settings = config.compare
    variants = {
        side: [variant for task in own for study in studies for variant in study(task)]
        for side, own in tasks.items()
    }
    plan, room = Plan(tasks, variants, settings.repeats, config), _PLANNED_SHARE * settings.cap
    while sum((costs := plan.costs(settings.in_dollars)).values()) > room and plan.repeats > _FEWEST_REPEATS:
        plan = replace(plan, repeats=plan.repeats - 1)
    fitting = set()
    for task in _route_by_route(plan.probes):
        if costs[task.probe] <= room:
            room -= costs[task.probe]
            fitting.add(task.probe)
    if len(fitting) < FEWEST_PROBES:
        key = "max_usd" if settings.in_dollars else "max_tokens"
        raise UserError(
            f"the cap of {_cap(settings)} does not cover {FEWEST_PROBES} probes; raise `compare.{key}`"
        )
    return plan.only(fitting)


def quote(plan: Plan, asked_probes: int) -> str:
    settings = plan.config.compare
    cost = f"{amount(sum(plan.costs(in_dollars=False).values()))} tokens"
    with suppress(UserError):  # A model has no known price.
        cost += f" (${sum(plan.costs(in_dollars=True).values()):,.2f})"
    cut = (len(plan.probes), plan.repeats) != (asked_probes, settings.repeats)
    return (
        f"Cost: about {cost} for {count(plan.replays, 'replay')} of {count(len(plan.probes), 'probe')}, "
        f"less if the answer is clear early. {'Cut down to fit the' if cut else 'The'} cap"
        f"{' of' if cut else ' is'} {_cap(settings)}."
    )


def _cap(settings: CompareConfig) -> str:
    return f"${settings.cap:,g}" if settings.in_dollars else f"{amount(settings.cap)} tokens"


def _route_by_route(tasks: Sequence[Task]) -> list[Task]:
    """Each route's first, then each route's second, so that a cut leaves every route some."""
    seen: Counter[str] = Counter()

    def place(task: Task) -> int:
        seen[task.route] += 1
        return seen[task.route]

    return sorted(tasks, key=place)
