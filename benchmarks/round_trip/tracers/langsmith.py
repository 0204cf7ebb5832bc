"""LangSmith's runs, each with its start and its end merged as the server would."""

import json
import os

from langsmith.run_trees import get_cached_client
from langsmith.wrappers import wrap_anthropic, wrap_gemini, wrap_openai

from ..loopback import Loopback
from ..script import KEY
from ..tracing import Tracing

WRAPPERS = {"OpenAI": wrap_openai, "Anthropic": wrap_anthropic, "Client": wrap_gemini}
# A server that answers so is sent plain JSON batches.
BATCHING = {
    "use_multipart_endpoint": False,
    "size_limit": 100,
    "size_limit_bytes": None,
    "scale_up_qsize_trigger": 1000,
    "scale_up_nthreads_limit": 1,
    "scale_down_nempty_trigger": 4,
}


def start(server: Loopback, packages: list[str]) -> Tracing:
    os.environ.update(LANGSMITH_TRACING="true", LANGSMITH_ENDPOINT=server.url, LANGSMITH_API_KEY=KEY)
    server.pages["/info"] = {"batch_ingest_config": BATCHING}

    def logs() -> list:
        get_cached_client().flush()
        batches = [json.loads(data) for path, data in server.uploads if path == "/runs/batch"]
        runs: dict[str, dict] = {}
        for run in (run for verb in ("post", "patch") for batch in batches for run in batch.get(verb, [])):
            runs.setdefault(run["id"], {}).update(
                {name: value for name, value in run.items() if value is not None}
            )
        return list(runs.values())

    return Tracing(server.url, logs, wrap=lambda client: WRAPPERS[type(client).__name__](client))
