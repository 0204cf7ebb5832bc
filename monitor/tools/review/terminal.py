"""The review in a terminal: its questions and its results."""

from collections.abc import Iterator, Sequence

import yaml
from rich.console import Console
from rich.panel import Panel
from rich.prompt import Prompt
from rich.table import Table

from alerts.phrases import count, listing, percent
from monitor.config import Config
from monitor.store.reviews import ReviewMark
from monitor.tools.review.error_rates import Agreement, Rate
from monitor.tools.review.sample import TAGS, ReviewCard

_LONGEST_PROMPT = 3000


def ask_about(cards: Sequence[ReviewCard], reviewer: str, console: Console) -> Iterator[ReviewMark]:
    """Each mark as it is given, until the cards, the reviewer's patience or the input ends."""
    menu = ", ".join(f"{number} {tag}" for number, tag in enumerate(TAGS, 1))
    numbers = {str(number): tag for number, tag in enumerate(TAGS, 1)}
    try:
        for place, card in enumerate(cards, 1):
            _show(card, f"{place} of {len(cards)}", console)
            answer = _choose("Is the scorer right, wrong, or skip or quit? (r/w/s/q)", "rwsq", console)
            if answer == "q":
                return
            if answer != "s":
                tag = numbers[_choose(f"Why? {menu}", "".join(numbers), console)] if answer == "w" else None
                yield ReviewMark(item_id=card.id, reviewer=reviewer, wrong=answer == "w", tag=tag)
    except (EOFError, KeyboardInterrupt):
        console.print()


def show_figures(config: Config, rates: Sequence[Rate], pairs: Sequence[Agreement], console: Console) -> None:
    table = Table("Check", "Reviewed", "Wrong", "Rate", "95% interval", "Why", box=None, pad_edge=False)
    for rate in rates:
        interval = " to ".join(map(percent, rate.interval))
        why = ", ".join(f"{tag} {number}" for tag, number in rate.tags.items())
        name = rate.check or "all checks"
        table.add_row(name, str(rate.reviewed), str(rate.wrong), percent(rate.rate), interval, why)
    console.print(table)
    console.print("\nThe sample has more failures than usual. The rates are corrected for that.")
    for pair in pairs:
        kappa = "undefined, because all marks are the same" if pair.kappa is None else f"{pair.kappa:.2f}"
        shared = f"{percent(pair.agreed)} of {count(pair.shared, 'verdict')}"
        console.print(f"{listing(pair.reviewers)} agree on {shared}; kappa is {kappa}.")
    if lines := _mute_lines(config, rates):
        console.print("\nThese checks are wrong more than 10% of the time. To mute them, merge this into")
        console.print(f"{config.path} and restart; their metrics then take a new baseline.\n", soft_wrap=True)
        console.print(lines, soft_wrap=True, end="")


def _mute_lines(config: Config, rates: Sequence[Rate]) -> str:
    mutes: dict[str, list[str]] = {}
    for rate in (rate for rate in rates if rate.worth_muting):
        for route in rate.routes:
            settings = config.route(route)
            # Checks under the route's own name would replace those of a pattern that it matches.
            entry = next((name for name in config.entries_for(route) if config.routes[name].checks), route)
            if rate.check and not settings.mutes(rate.check):
                mutes.setdefault(entry, settings.muted).append(rate.check)
    routes = {name: {"checks": {"mute": sorted(set(checks))}} for name, checks in mutes.items()}
    return yaml.safe_dump({"routes": routes}, default_flow_style=None, allow_unicode=True) if routes else ""


def _show(card: ReviewCard, place: str, console: Console) -> None:
    prompt, half = card.prompt, _LONGEST_PROMPT // 2
    if len(prompt) > _LONGEST_PROMPT:
        prompt = f"{prompt[:half]}\n[... --export has more ...]\n{prompt[-half:]}"
    console.print(f"\n{place}: {card.route}", style="bold")
    for title, text in (("Prompt", prompt), ("Reply", card.reply)):
        console.print(Panel(text, title=title, title_align="left"), soft_wrap=False)
    console.print(f"Check:  {card.check}: {card.asks}")
    console.print(f"Scorer: {card.verdict}{card.reason and f' ({card.reason})'}", style="bold")


def _choose(question: str, keys: str, console: Console) -> str:
    return Prompt.ask(question, console=console, choices=list(keys), show_choices=False, case_sensitive=False)
