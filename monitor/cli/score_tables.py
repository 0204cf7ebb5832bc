"""What `score` shows on a terminal."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from textwrap import shorten

from rich import box
from rich.table import Table

from detectors.checks import Check, Scorecard, Verdict
from monitor.cli.output import results
from monitor.tools.score.quoting import CheckText, check_text
from monitor.tools.score.tallies import CheckTally, RouteTally

_COLOURS = {Verdict.PARTIAL: "yellow", Verdict.NONE: "red", Verdict.UNSCORED: "dim"}


def print_routes(
    tallies: Mapping[str, RouteTally],
    route_name: Callable[[str], str],
    habit_name: Callable[[str, str], str],
    quoting: bool,
) -> None:
    if not tallies:
        results.print("No record is on that route. Run without --route to see the routes.")
    for route, tally in sorted(tallies.items(), key=lambda item: -item[1].records):
        results.print(
            f"{_one_line(route_name(route))}: {tally.records:,} record{'s' * (tally.records != 1)}",
            style="bold",
        )
        results.print(_summary(tally))
        table = _table("check", "asks for", "scored", "strict", "lenient", "main cause")
        for name, check in sorted(tally.checks.items(), key=lambda item: _order(item[1])):
            if check.example and (check.causes or not check.example.rule.generic):
                cause = "".join(f"{cause} ({count:,})" for cause, count in check.causes.most_common(1))
                cause = "never met, so not counted" if check.never_met else cause
                asks = _asks(check.example, check_text(check.example, quoting), check.varies)
                table.add_row(
                    name, asks, f"{check.strict.count:,}", str(check.strict), str(check.lenient), cause
                )
        results.print(table if table.rows else "")
        _print_habits(tally, partial(habit_name, route))


def _print_habits(tally: RouteTally, name_of: Callable[[str], str]) -> None:
    if not tally.habits:
        return
    broken = Counter(dict.fromkeys(map(name_of, tally.habits.marks), 0))
    for mark, count in tally.broken.items():
        broken[name_of(mark) + " (usually absent)" * (mark in tally.habits.absent)] += count
    table = _table("habit of these replies", "broken by")
    for name, count in broken.items():
        table.add_row(_one_line(name), f"{count:,}")
    results.print(table if table.rows else "")


def _order(check: CheckTally) -> tuple[bool, int]:
    return bool(check.example and check.example.rule.generic), -check.strict.count


def _summary(tally: RouteTally) -> str:
    if not tally.meet_all.count:
        return "No reply was logged, so nothing is scored."
    facts = [f"{tally.meet_all} of replies meet every check"]
    if tally.checks_met.count:
        facts.append(f"{tally.checks_met} of checks are met")
    if tally.steps.count:
        facts.append(f"{tally.steps} of steps are there")
    if tally.wrapping_only:
        facts.append(f"{tally.wrapping_only:,} fail only because of a code fence or text around the answer")
    summary = "; ".join(facts) + "."
    if tally.weak * 2 > tally.records:
        summary += (
            f"\n{tally.weak:,} of {tally.records:,} prompts have only the generic checks. Add your own "
            "under routes.<route>.checks."
        )
    return summary


def print_record(record: str, route: str, card: Scorecard, words: Sequence[CheckText]) -> None:
    cause = f", {card.cause}" if card.cause else ""
    results.print(f"{_one_line(record)} ({_one_line(route)}): {card.verdict}{cause}", style="bold")
    table = _table("check", "asks for", "strict", "lenient", "why")
    for result, said in zip(card.results, words, strict=True):
        if result.verdict.failed or not result.check.rule.generic:
            cells = (result.name, _asks(result.check, said), result.verdict, result.lenient, result.reason)
            table.add_row(*cells, style=_COLOURS.get(result.verdict))
    results.print(table if table.rows else "")


def _table(*headers: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for header in headers:
        table.add_column(header, overflow="fold")
    return table


def _asks(check: Check, said: CheckText, varies: bool = False) -> str:
    if check.rule.generic:
        return "(on every reply)"
    asks = _one_line(f"{'e.g. ' * varies}{said.asks}") if said.asks else "(not quoted)"
    return f"{asks}\n← {_one_line(said.source)}" if said.source else asks


def _one_line(text: str) -> str:
    spaced = " ".join(text[:400].split())
    return shorten(spaced, 120, placeholder="…") if " " in spaced[:100] else spaced[:120]
