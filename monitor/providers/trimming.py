"""Cutting a request down to the part that is safe to store and to send again, and noting what that costs."""

import re
import tomllib
from collections.abc import Callable, Collection, Mapping
from importlib.resources import files
from typing import Any

from detectors.conversation import JsonObject
from monitor.config.endpoints import ApiName
from monitor.providers import chat
from monitor.providers.answer import Unusable
from monitor.providers.dicts import picked, without

_LISTED = tomllib.loads(files(__package__).joinpath("request_fields.toml").read_text())
KEPT_FIELDS = {api: frozenset(names.split()) for api, names in _LISTED["kept"].items()}
_UNNEEDED, _STORED_DATA, _SERVER_TOOLS = (
    frozenset(_LISTED[key].split()) for key in ("unneeded", "stored_data", "server_tools")
)
_SEARCHES_OWN_DATA = re.compile(r"file_?search|retrieval", re.IGNORECASE)
_FIELD_NAME = re.compile(r"[a-z][A-Za-z_]{0,39}")  # Anything else might be a user's text.
_HARMLESS_PLUGINS = ("response-healing", "context-compression")  # OpenRouter's.


class Trimmer:
    """For one request. Its methods raise `Unusable` where what is left would be another task."""

    def __init__(self, more_fields: Collection[str] = ()) -> None:
        self.gaps: set[str] = set()
        self._more_fields = more_fields

    def fields(self, request: JsonObject, api: ApiName) -> JsonObject:
        body = {}
        for name, value in request.items():
            if value is None or name in _UNNEEDED or name.startswith("litellm_"):
                continue
            if name in _STORED_DATA:
                raise Unusable("stored_data")
            if name in _SERVER_TOOLS or (name == "plugins" and not all(map(_is_harmless, value))):
                self.gaps.add("tool_removed")
            elif name in KEPT_FIELDS[api] or name in self._more_fields:
                body[name] = value
            else:
                self.gaps.add(f"unknown_field {name}" if _FIELD_NAME.fullmatch(name) else "unknown_field")
        if "audio" in body.get("modalities", ()):
            raise Unusable("not_text")
        return body

    def tools(self, body: JsonObject, is_own: Callable[[JsonObject], bool], forced: bool) -> JsonObject:
        """Without those that the provider runs. `forced` says that the request exists to run one of them."""
        offered = body.get("tools") or []
        removed = [tool for tool in offered if not is_own(tool)]
        if any(_SEARCHES_OWN_DATA.search(f"{tool.get('type')} {[*tool]}") for tool in removed):
            raise Unusable("stored_data")
        if removed and forced:
            raise Unusable("server_tools")
        if removed:
            self.gaps.add("tool_removed")
        if kept := list(filter(is_own, offered)):
            return body | {"tools": kept}
        return without(body, ("tools", "tool_choice", "parallel_tool_calls", "toolConfig"))

    def chosen_tools(self, body: JsonObject, is_own: Callable[[JsonObject], bool]) -> JsonObject:
        """As `tools`, for the APIs that have a `tool_choice`."""
        choice = body.get("tool_choice")
        kind = choice.get("type") if isinstance(choice, dict) else choice
        own = [chat.forced_name(tool) for tool in body.get("tools") or () if is_own(tool)]
        can_be_met = own if kind in ("required", "any") else (chat.forced_name(choice) or "") in own
        return self.tools(body, is_own, forced=kind not in (None, "auto", "none") and not can_be_met)

    def note_sealed_reasoning(self) -> None:
        """Signed or encrypted reasoning holds text that cannot be redacted, so it goes."""
        self.gaps.add("reasoning_removed")


def known_parts(content: Any, keys: Mapping[str, tuple[str, ...]]) -> Any:
    """Each part with only the `keys` of its type. Any other type comes from a tool that the provider ran."""
    if not isinstance(content, list):
        return content
    if any(part.get("type") not in keys for part in content):
        raise Unusable("server_tools")
    return [picked(part, ("type", *keys[part["type"]], "cache_control")) for part in content]


def _is_harmless(plugin: JsonObject) -> bool:
    return plugin.get("id") in _HARMLESS_PLUGINS
