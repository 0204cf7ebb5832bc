"""`driftpanel run --dry-run`."""

from itertools import islice
from textwrap import shorten

from rich.table import Table

from alerts.phrases import count, listing, percent
from monitor.cli.output import results
from monitor.cli.plan import show_totals
from monitor.config import Config
from monitor.judge.grader import refuse_unpriced_judge
from monitor.logs.reasons import advice
from monitor.providers import bodies
from monitor.providers.addresses import api_at
from monitor.routes.destination import NotReplayed
from monitor.routes.fidelity import Fidelity
from monitor.routes.streams import Stream
from monitor.store.tables import Probe
from monitor.tools.plan import bill, survey
from monitor.tools.preview import Previewer

_SAMPLES = 2


def show_dry_run(config: Config) -> None:
    refuse_unpriced_judge(config)
    previewer = Previewer(config)
    seen = previewer.of_source()
    results.print("Dry run: nothing is sent and nothing is stored.")
    watched = seen.streams[: config.replay.max_watches]
    for stream in watched:
        results.print(f"\n{stream.key.route} on {stream.key.model}", style="bold")
        results.print(_facts(previewer, stream))
    if beyond := len(seen.streams) - len(watched):
        results.print(
            f"\n{count(beyond, 'quieter route')} would not be watched: `replay.max_watches` is reached."
        )
    if workloads := survey(seen.streams, config):
        results.print()
        show_totals(bill(workloads, config), config)
    if seen.skipped:
        results.print(f"\nSkipped: {seen.reasons}")
        for line in advice(seen.skipped):
            results.print(f"  {line}")


def _facts(previewer: Previewer, stream: Stream) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    table.add_row(
        "Sampled", f"{count(len(stream.entries), 'request')}, {percent(stream.replayable_share)} replayable"
    )
    for line in Fidelity.of(stream, previewer.config).in_words():
        table.add_row("", line)
    checks = (f"{name} ({percent(n / len(stream.entries))})" for name, n in stream.check_names.most_common())
    table.add_row("Checks", ", ".join(checks) or "only the generic checks")
    if isinstance(endpoint := stream.destination(previewer.config), NotReplayed):
        table.add_row("Replays", f"none: {endpoint.note}")
    else:
        made_in = {entry.exchange.api for entry in stream.replayable}
        apis = sorted({api_at(endpoint, api, stream.key.model, served_it=True) for api in made_in})
        table.add_row(
            "Replays", f"to {endpoint.name}, {endpoint.base_url}, as {listing(apis)}" if apis else "none"
        )
        for probe in islice((p for p in previewer.probes(stream) if isinstance(p, Probe)), _SAMPLES):
            table.add_row("Redacted", shorten(bodies.prompt_of(probe.api, probe.request).last_user_text, 400))
    return table
