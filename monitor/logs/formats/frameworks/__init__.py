"""How each framework writes messages, their parts and replies. There is one file for each.

A framework's `plain` rewrites what it knows as its own, and gives anything else back as it is. A plain
message has a `role` and a `content`, and perhaps `tool_calls` or a `tool_call_id`. A plain part is in any
provider's form.
"""

from typing import Any

from monitor.logs.formats.frameworks import (
    ai_sdk,
    google_adk,
    langchain,
    llama_index,
    openinference,
    opentelemetry,
)

_FRAMEWORKS = (langchain, llama_index, google_adk, ai_sdk, openinference, opentelemetry)


def plain(given: Any) -> Any:
    for framework in _FRAMEWORKS:
        if isinstance(given, dict):
            given = framework.plain(given)
    return given
