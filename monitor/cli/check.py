"""`driftpanel check`."""

from collections.abc import Callable, Iterator
from functools import partial

import typer
from rich.text import Text

from alerts.phrases import count
from monitor.cli.options import AsJson, ConfigPath
from monitor.cli.output import print_json, results
from monitor.config import Config, load_config
from monitor.config.endpoints import Endpoint
from monitor.errors import UserError
from monitor.jobs.publish import check_grafana
from monitor.logs.files import nothing_readable
from monitor.logs.sources import open_source
from monitor.oncall.channels import check_slack
from monitor.replay.budget import MemoryBudget
from monitor.replay.replayer import Replayer
from monitor.replay.requests import ReplayRequest
from monitor.replay.routing import endpoint_for
from monitor.scoring import Scorer
from monitor.store.database import open_store
from monitor.store.keys import key_of_store

_GREETING = {"messages": [{"role": "user", "content": "Reply with the word OK."}]}
_MODELS_TRIED = 5


def command(config_path: ConfigPath, as_json: AsJson = False) -> None:
    """Each model gets one short request of driftpanel's own. Nobody is paged. Exits 1 if anything fails."""
    config = load_config(config_path)
    Scorer(config)  # Refuses rules that are written wrongly.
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
    models: dict[str, Endpoint | None] = {}  # Filled by the source's trial, for the endpoints' trials.
    yield "source", partial(_try_source, config, models)
    yield "database", partial(_try_database, config)
    for endpoint in config.endpoints:
        yield f"endpoint {endpoint.name}", partial(_try_endpoint, endpoint, _models(config, endpoint, models))
    yield "slack", partial(check_slack, config)
    if config.alerts.grafana:
        yield "grafana", partial(check_grafana, config)


def _models(config: Config, endpoint: Endpoint, logged: dict[str, Endpoint | None]) -> list[str]:
    served = [model for model, server in logged.items() if server is endpoint]
    named = [pattern for pattern in endpoint.models if not set(pattern) & set("*?[")]
    judging = [config.judge.model] if config.judge and config.judge.endpoint == endpoint.name else []
    return list(dict.fromkeys([*judging, *(served or named)]))[:_MODELS_TRIED]


def _try_source(config: Config, models: dict[str, Endpoint | None]) -> str:
    sample = open_source(config.source).sample({})
    exchanges, skipped = sample.read(config.source)
    reasons = ", ".join(f"{n} {reason}" for reason, n in skipped.items())
    if sample.records and not exchanges:
        raise nothing_readable("the source", skipped)
    models |= {e.model: endpoint_for(config.endpoints, e.model, e.alias) for e in exchanges}
    unserved = ", ".join(sorted(model for model, server in models.items() if server is None))
    return "; ".join(
        filter(
            None,
            (
                f"read {count(len(exchanges), 'request')}",
                reasons and f"skipped {reasons}",
                unserved and f"no endpoint serves {unserved}, so only their logs are scored",
            ),
        )
    )


def _try_database(config: Config) -> str:
    store = open_store(config)
    key_of_store(config, store)
    store.close()
    return f"{store.url.get_backend_name()}, writable, schema current"


def _try_endpoint(endpoint: Endpoint, models: list[str]) -> str:
    with Replayer([endpoint.model_copy(update={"retries": 0})], MemoryBudget(float("inf"))) as replayer:
        if not models and endpoint.models:
            raise UserError("no logged model matches its `models`, so there is nothing to try it with")
        outcomes = replayer.send_all(
            [ReplayRequest(endpoint.name, m, "openai-chat", _GREETING) for m in models]
        )
    for model, outcome in zip(models, outcomes, strict=True):
        if outcome.failure:
            raise UserError(f"{model}: {outcome.failure}")
    return f"{', '.join(models)} answered" if models else "not tried, since it serves no logged model"
