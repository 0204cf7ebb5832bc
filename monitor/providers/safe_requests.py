"""What the APIs share in cutting a request down to the part that is safe to store and to send again."""

from collections.abc import Callable
from typing import Any

from detectors.conversation import JsonObject
from monitor.providers import chat
from monitor.providers.answer import Unusable

_COMMON_FIELDS = "model temperature top_p service_tier tools tool_choice"
ROUTING_FIELDS = "provider models route transforms"  # OpenRouter's.
_MEDIA_WORDS = ("image", "audio", "video", "file", "document", "media", "upload")


def known_fields(request: JsonObject, names: str) -> JsonObject:
    """The fields that are common to the APIs or among `names`, in the order in which they were logged."""
    if "audio" in (request.get("modalities") or ()):
        raise Unusable("media")
    known = {*_COMMON_FIELDS.split(), *names.split()}
    return chat.picked(request, (key for key in request if key in known))


def text_only(content: Any) -> Any:
    if not isinstance(content, list):
        return content
    for part in content:
        if (kind := str(part.get("type"))) not in ("text", "input_text", "output_text", "refusal"):
            raise Unusable("media" if any(word in kind for word in _MEDIA_WORDS) else "server_tools")
    return [chat.picked(part, ("type", "text", "refusal", "cache_control")) for part in content]


def without_server_tools(body: JsonObject, is_function: Callable[[JsonObject], bool]) -> JsonObject:
    offered, choice = body.get("tools") or [], body.get("tool_choice")
    kept = list(filter(is_function, offered))
    if not kept:
        return chat.without(body, ("tools", "tool_choice", "parallel_tool_calls"))
    is_forced = isinstance(choice, dict) and choice.get("type") not in ("auto", "any", "none")
    if is_forced and len(kept) < len(offered) and _name(choice) not in map(_name, kept):
        raise Unusable("server_tools")  # The request exists to run one.
    return body | {"tools": kept}


def _name(tool: Any) -> Any:
    return tool.get("function", tool).get("name")
