"""`driftpanel run --dry-run`."""

from collections import Counter
from itertools import islice
from textwrap import shorten

from rich.table import Table

from alerts.phrases import count, percent
from monitor.cli.output import results
from monitor.cli.plan import show_totals
from monitor.clock import utc_now
from monitor.config import Config
from monitor.probes.costs import refuse_unpriced_judge
from monitor.probes.selection import best_first
from monitor.providers import bodies
from monitor.routes.destination import NotReplayed
from monitor.routes.streams import Stream
from monitor.store.tables import Watch
from monitor.tools.plan import bill, survey
from monitor.tools.preview import Preview, preview

_SAMPLES = 2


def show_dry_run(config: Config) -> None:
    refuse_unpriced_judge(config)
    seen = preview(config)
    results.print("Dry run: nothing is sent and nothing is stored.")
    watched = seen.streams[: config.replay.max_watches]
    for stream in watched:
        results.print(f"\n{stream.key.route} on {stream.key.model}", style="bold")
        results.print(_facts(config, seen, stream))
    if beyond := len(seen.streams) - len(watched):
        results.print(
            f"\n{count(beyond, 'quieter route')} would not be watched: `replay.max_watches` is reached."
        )
    if workloads := survey(seen.streams, config):
        results.print()
        show_totals(bill(workloads, config), config)
    if seen.skipped:
        results.print("\nSkipped: " + ", ".join(f"{n:,} {reason}" for reason, n in seen.skipped.items()))


def _facts(config: Config, seen: Preview, stream: Stream) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    why_not = f"; the rest mostly for {stream.unreplayable}" if stream.unreplayable else ""
    table.add_row(
        "Sampled",
        f"{count(len(stream.entries), 'request')}, {percent(stream.replayable_share)} replayable{why_not}",
    )
    checks = (f"{name} ({percent(n / len(stream.entries))})" for name, n in stream.check_names.most_common())
    table.add_row("Checks", ", ".join(checks) or "generic only, so weakly covered")
    if isinstance(endpoint := stream.destination(config), NotReplayed):
        table.add_row("Replays", f"none: {endpoint.note}")
    else:
        table.add_row("Replays", f"to {endpoint.name}, {endpoint.base_url}")
        watch = Watch(**stream.key._asdict())
        for probe in islice(
            seen.probes.make(watch, best_first(stream.replayable), utc_now(), Counter()), _SAMPLES
        ):
            table.add_row("Redacted", shorten(bodies.prompt_of(probe.api, probe.request).last_user_text, 400))
    return table
