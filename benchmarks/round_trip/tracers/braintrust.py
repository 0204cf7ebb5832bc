"""Braintrust's rows, one for each span."""

import json
import os

import braintrust
from braintrust.integrations.langchain import BraintrustCallbackHandler

from ..loopback import Loopback
from ..script import KEY
from ..tracing import Tracing

WRAPPERS = {"OpenAI": braintrust.wrap_openai, "Anthropic": braintrust.wrap_anthropic}


def start(server: Loopback, packages: list[str]) -> Tracing:
    # With one flush for a case, the SDK merges a span's updates into one row before it sends them.
    os.environ.update(BRAINTRUST_SYNC_FLUSH="1", BRAINTRUST_API_URL=server.url, BRAINTRUST_APP_URL=server.url)
    organisation = {"id": "shop", "name": "shop", "api_url": server.url, "proxy_url": server.url}
    server.pages["/api/apikey/login"] = {"org_info": [organisation]}
    logger = braintrust.init_logger(project="shop", project_id="shop", api_key=KEY, app_url=server.url)

    def logs() -> list:
        logger.flush()
        return [row for path, data in server.uploads if path == "/logs3" for row in json.loads(data)["rows"]]

    return Tracing(
        server.url,
        logs,
        wrap=lambda client: WRAPPERS[type(client).__name__](client),
        callbacks=[BraintrustCallbackHandler()],
    )
