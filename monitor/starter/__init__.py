"""Drafts a first config from a look at the logs."""

import json
import re
from collections import Counter
from importlib.resources import files
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined

from alerts.phrases import percent
from monitor.config import Config
from monitor.traffic.preview import Preview

_ROUTES_LISTED = 30


class _Vendor(NamedTuple):
    name: str
    api: str
    base_url: str
    api_key_env: str
    model_pattern: str


_VENDORS = (
    _Vendor(
        "openai",
        "openai-chat",
        "https://api.openai.com/v1",
        "OPENAI_API_KEY",
        r"(ft:)?(gpt-(?!oss)|chatgpt-|o\d)",
    ),
    _Vendor("anthropic", "anthropic", "https://api.anthropic.com", "ANTHROPIC_API_KEY", r"claude-[^@]*$"),
)


def draft_config(config: Config, seen: Preview) -> str:
    models = sorted({stream.key.model for stream in seen.streams})
    served = {vendor: [m for m in models if re.match(vendor.model_pattern, m)] for vendor in _VENDORS}
    kafka = config.source.kafka
    environment = Environment(trim_blocks=True, keep_trailing_newline=True, undefined=StrictUndefined)
    # JSON is YAML, so a name from the logs stays one quoted value whatever it holds.
    environment.filters["quote"] = lambda value: re.sub(
        "[\x7f-\x9f\u2028\u2029]", " ", json.dumps(value, ensure_ascii=False)
    )
    return environment.from_string((files("monitor.starter") / "config.yaml.j2").read_text()).render(
        name=config.path.name,
        records=len(seen.exchanges),
        formats=sorted({exchange.format for exchange in seen.exchanges}),
        file=config.source.file and str(config.source.file.resolve()),
        servers=kafka and kafka.bootstrap_servers,
        topics=kafka and kafka.topics,
        known=[_endpoint(vendor, models, seen) for vendor, models in served.items() if models],
        unknown=[model for model in models if not any(model in names for names in served.values())],
        routes=_routes(seen),
    )


def _endpoint(vendor: _Vendor, models: list[str], seen: Preview) -> dict[str, object]:
    """Requests go back through the API that they came by, where the vendor has several."""
    apis = Counter(e.api for e in seen.exchanges if e.model in models and e.api.startswith(vendor.name))
    return vendor._asdict() | {"models": models, "api": max(apis, key=apis.__getitem__, default=vendor.api)}


def _routes(seen: Preview) -> list[dict[str, object]]:
    requests: Counter[str] = Counter()
    checks: dict[str, Counter[str]] = {}
    for stream in seen.streams:
        requests[stream.key.route] += len(stream.entries)
        checks.setdefault(stream.key.route, Counter()).update(stream.check_names)
    return [
        {
            "name": route,
            "share": percent(count / requests.total()),
            "checks": [name for name, _ in checks[route].most_common(5)],
        }
        for route, count in requests.most_common(_ROUTES_LISTED)
    ]
