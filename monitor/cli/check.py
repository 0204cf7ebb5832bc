"""`driftpanel check`."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial

import typer
from rich.text import Text

from alerts.phrases import count
from monitor.cli.options import AsJson, ConfigPath
from monitor.cli.output import print_json, results
from monitor.clock import utc_now
from monitor.config import Config, load_config
from monitor.config.base import is_pattern
from monitor.config.endpoints import Endpoint
from monitor.errors import UserError
from monitor.jobs.notify.channels import check_slack
from monitor.jobs.publish.job import check_grafana
from monitor.probes.costs import refuse_unpriced_judge
from monitor.probes.maker import replay_request
from monitor.probes.selection import best_first
from monitor.replay.budget import MemoryBudget
from monitor.replay.replayer import Replayer
from monitor.replay.request import ReplayRequest
from monitor.routes.checks import Scorer
from monitor.routes.destination import NotReplayed
from monitor.routes.streams import Stream
from monitor.store.database import open_store
from monitor.store.keys import key_of_store
from monitor.store.spending import DailyCap
from monitor.store.tables import Watch
from monitor.tools.preview import Preview, preview

_GREETING = {"messages": [{"role": "user", "content": "Reply with the word OK."}]}
_MODELS_TRIED = 5


def command(config_path: ConfigPath, as_json: AsJson = False) -> None:
    """Sends one redacted request of each route to its model. Pages nobody. Exits 1 if anything fails."""
    config = load_config(config_path)
    Scorer(config)  # Refuses rules that are written wrongly.
    refuse_unpriced_judge(config)
    all_well = True
    for name, trial in _trials(config):
        try:
            ok, detail = True, trial()
        except UserError as error:
            ok, detail, all_well = False, str(error), False
        if as_json:
            print_json({"check": name, "ok": ok, "detail": detail})
        else:
            mark = ("ok    ", "green") if ok else ("FAILED", "bold red")
            results.print(Text.assemble(mark, f" {name}: {detail}"), soft_wrap=True)
    raise typer.Exit(0 if all_well else 1)


def _trials(config: Config) -> Iterator[tuple[str, Callable[[], str]]]:
    previews: list[Preview] = []  # Filled by the source's trial, for those after it.
    yield "source", partial(_try_source, config, previews)
    yield "database", partial(_try_database, config)
    streams = [stream for seen in previews for stream in seen.streams[: config.replay.max_watches]]
    for endpoint in config.endpoints:
        yield (
            f"endpoint {endpoint.name}",
            partial(_try_endpoint, endpoint, _models(config, endpoint, streams)),
        )
    for stream in streams:
        yield (
            f"route {stream.key.route} on {stream.key.model}",
            partial(_try_route, config, previews[0], stream),
        )
    yield "slack", partial(check_slack, config)
    if config.alerts.grafana:
        yield "grafana", partial(check_grafana, config)


def _models(config: Config, endpoint: Endpoint, streams: list[Stream]) -> list[str]:
    served = [stream.key.model for stream in streams if stream.key.endpoint == endpoint.name]
    named = [pattern for pattern in endpoint.models if not is_pattern(pattern)]
    judging = [config.judge.model] if config.judge and config.judge.endpoint == endpoint.name else []
    return list(dict.fromkeys([*judging, *(served or named)]))[:_MODELS_TRIED]


def _try_source(config: Config, previews: list[Preview]) -> str:
    previews.append(seen := preview(config, may_be_empty=True))
    reasons = ", ".join(f"{n} {reason}" for reason, n in seen.skipped.items())
    return f"read {count(len(seen.exchanges), 'request')}" + (f"; skipped {reasons}" if reasons else "")


def _try_database(config: Config) -> str:
    store = open_store(config)
    key_of_store(config, store)
    store.close()
    return f"{store.url.get_backend_name()}, writable, schema current"


def _try_endpoint(endpoint: Endpoint, models: list[str]) -> str:
    with Replayer([endpoint], MemoryBudget(float("inf"))) as replayer:
        if not models and endpoint.models:
            raise UserError("no logged model matches its `models`, so there is nothing to try it with")
        outcomes = replayer.send_all(
            [ReplayRequest(endpoint.name, m, "openai-chat", _GREETING) for m in models], retry=False
        )
    for model, outcome in zip(models, outcomes, strict=True):
        if outcome.failure:
            raise UserError(f"{model}: {outcome.failure}")
    return f"{', '.join(models)} answered" if models else "not tried, since it serves no logged model"


def _try_route(config: Config, seen: Preview, stream: Stream) -> str:
    """A greeting passes where a real request does not, as when the provider refuses one of its fields."""
    endpoint = stream.destination(config)
    if isinstance(endpoint, NotReplayed):
        if endpoint.alert in ("no price", "two endpoints"):
            raise UserError(endpoint.note)
        return f"only its logs are scored: {endpoint.note}"
    probes = seen.probes.make(
        Watch(**stream.key._asdict()), best_first(stream.replayable), utc_now(), Counter()
    )
    if (probe := next(probes, None)) is None:
        return f"only its logs are scored: its requests cannot be replayed ({stream.unreplayable})"
    with (
        closing(open_store(config)) as store,
        Replayer([endpoint], DailyCap(store, config.replay.budget, utc_now)) as replayer,
    ):
        [outcome] = replayer.send_all([replay_request(probe, endpoint.name, stream.key.model)], retry=False)
    if outcome.failure:
        raise UserError(str(outcome.failure))
    return f"{endpoint.name} answered one of its requests"
