"""Drafts a first config from a look at the logs."""

import json
import re
from collections import Counter
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from alerts.phrases import percent
from monitor.config import Config
from monitor.routes.streams import Stream
from monitor.tools.init.clouds import CLOUDS, cloud_draft
from monitor.tools.init.endpoints import drafts, guesses
from monitor.tools.preview import Preview

_ROUTES_LISTED = 30


def draft_config(config: Config, seen: Preview) -> str:
    guessed = guesses(seen.exchanges)
    # The preview's key is thrown away, so the daemon would never know a route by such a name.
    renamed = {
        stream.key.route
        for stream in seen.streams
        if any(entry.exchange.route not in (None, stream.key.route) for entry in stream.entries)
    }
    kafka = config.source.kafka
    environment = Environment(trim_blocks=True, keep_trailing_newline=True, undefined=StrictUndefined)
    # JSON is YAML, so a name from the logs stays one quoted value whatever it holds.
    environment.filters["quote"] = lambda value: re.sub(
        "[\x7f-\x9f\u2028\u2029]", " ", json.dumps(value, ensure_ascii=False)
    )
    return environment.from_string((files("monitor.tools.init") / "config.yaml.j2").read_text()).render(
        name=config.path.name,
        records=len(seen.exchanges),
        formats=sorted({exchange.format for exchange in seen.exchanges}),
        file=config.source.file and str(config.source.file.resolve()),
        servers=kafka and kafka.bootstrap_servers,
        topics=kafka and kafka.topics,
        guesses=guessed,
        drafts=drafts(seen.exchanges, guessed),
        clouds={name: cloud_draft(name, seen.exchanges) for name in CLOUDS},
        routes=_routes([s for s in seen.streams if s.key.route not in renamed], len(seen.exchanges)),
        renamed=len(renamed),
    )


def _routes(streams: list[Stream], total: int) -> list[dict[str, object]]:
    requests: Counter[str] = Counter()
    checks: dict[str, Counter[str]] = {}
    for stream in streams:
        requests[stream.key.route] += len(stream.entries)
        checks.setdefault(stream.key.route, Counter()).update(stream.check_names)
    return [
        {
            "name": route,
            "share": percent(count / total),
            "checks": [name for name, _ in checks[route].most_common(5)],
        }
        for route, count in requests.most_common(_ROUTES_LISTED)
    ]
