"""Tries each connection that the config names, as the daemon would use it."""

from collections.abc import Callable, Iterator
from contextlib import closing
from typing import NamedTuple

from alerts.phrases import count
from monitor.clock import utc_now
from monitor.config import Config
from monitor.config.base import is_pattern
from monitor.config.endpoints import Endpoint
from monitor.errors import UserError
from monitor.jobs.notify.channels import check_slack
from monitor.jobs.publish.job import check_grafana
from monitor.judge.grader import refuse_unpriced_judge
from monitor.logs.files.reader import nothing_readable
from monitor.logs.kafka.registry import SchemaRegistry
from monitor.logs.sources import open_source
from monitor.probes.maker import replay_request
from monitor.replay.budget import MemoryBudget
from monitor.replay.replayer import Replayer
from monitor.replay.request import ReplayRequest
from monitor.routes.destination import NotReplayed
from monitor.routes.streams import Stream
from monitor.store.database import open_store
from monitor.store.keys import key_beside, key_of_store
from monitor.store.spending import DailyCap
from monitor.store.tables import Probe
from monitor.tools.preview import Preview, Previewer

_GREETING = {"messages": [{"role": "user", "content": "Reply with the word OK."}]}
_MODELS_TRIED = 5


class Diagnosis(NamedTuple):
    check: str
    ok: bool
    detail: str


def diagnose(config: Config) -> Iterator[Diagnosis]:
    """Each as soon as it is known, since some take long."""
    previewer = Previewer(config)  # Refuses rules that are written wrongly.
    refuse_unpriced_judge(config)
    streams: list[Stream] = []

    def try_source() -> str:
        seen = _sample(previewer)
        streams.extend(seen.streams[: config.replay.max_watches])
        return f"read {count(len(seen.exchanges), 'request')}" + (
            seen.reasons and f"; skipped {seen.reasons}"
        )

    yield _tried("source", try_source)
    if config.source.kafka and (registry := config.source.kafka.schema_registry):
        yield _tried("schema registry", SchemaRegistry(registry).check)
    yield _tried("database", _try_database, config)
    for endpoint in config.endpoints:
        yield _tried(f"endpoint {endpoint.name}", _try_endpoint, endpoint, _models(config, endpoint, streams))
    for stream in streams:
        yield _tried(f"route {stream.key.route} on {stream.key.model}", _try_route, previewer, stream)
    yield _tried("slack", check_slack, config)
    if config.alerts.grafana:
        yield _tried("grafana", check_grafana, config)


def _tried(name: str, trial: Callable[..., str], *args: object) -> Diagnosis:
    try:
        return Diagnosis(name, True, trial(*args))
    except UserError as error:
        return Diagnosis(name, False, str(error))


def _sample(previewer: Previewer) -> Preview:
    """An empty source is fine: the product may have had no traffic yet."""
    exchanges, unread = open_source(previewer.config.source).sample({}).exchanges_and_skips()
    if unread and not exchanges:
        raise nothing_readable("the source", unread)
    return previewer.of(exchanges, unread)


def _models(config: Config, endpoint: Endpoint, streams: list[Stream]) -> list[str]:
    served = [stream.key.model for stream in streams if stream.key.endpoint == endpoint.name]
    named = [pattern for pattern in endpoint.models if not is_pattern(pattern)]
    judging = [config.judge.model] if config.judge and config.judge.endpoint == endpoint.name else []
    return list(dict.fromkeys([*judging, *(served or named)]))[:_MODELS_TRIED]


def _try_database(config: Config) -> str:
    store = open_store(config)
    key_of_store(config, store)
    store.close()
    found = f"{store.url.get_backend_name()}, writable, schema current"
    if store.file and (key := key_beside(config, store)):
        found += f"; a copy of its folder would include the secret key {key}, so move that and set `key_file`"
    return found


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


def _try_route(previewer: Previewer, stream: Stream) -> str:
    """A greeting passes where a real request does not, as when the provider refuses one of its fields."""
    config = previewer.config
    endpoint = stream.destination(config)
    if isinstance(endpoint, NotReplayed):
        if endpoint.alert in ("no price", "two endpoints"):
            raise UserError(endpoint.note)
        return f"only its logs are scored: {endpoint.note}"
    if not (probe := next((each for each in previewer.probes(stream) if isinstance(each, Probe)), None)):
        return f"only its logs are scored: its requests cannot be replayed ({stream.unreplayable})"
    with (
        closing(open_store(config)) as store,
        Replayer([endpoint], DailyCap(store, config.replay.budget, utc_now)) as replayer,
    ):
        [outcome] = replayer.send_all([replay_request(probe, endpoint.name, stream.key.model)], retry=False)
    if outcome.failure:
        raise UserError(str(outcome.failure))
    return f"{endpoint.name} answered one of its requests"
