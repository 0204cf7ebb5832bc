"""One module for each provider's API, and the table of them.

To read a new API, write a module with the functions of `Api` and list it in `_APIS`.
To replay it too, add those of `ReplayedApi`, and name it in `REPLAYED`, in the config's `ApiName`, in
request_fields.toml and in addresses.py.
What a replay adds to a body, such as a cap on the reply, is decided in monitor/replay/request.py.
"""

from typing import Protocol

from detectors.conversation import JsonObject
from monitor.config.endpoints import ApiName
from monitor.providers.apis import (
    anthropic,
    bedrock_converse,
    gemini,
    openai_chat,
    openai_responses,
    text_completions,
)
from monitor.providers.trimming import Trimmer


class Api(Protocol):
    def is_request(self, request: JsonObject, answered: bool, /) -> bool:
        """A plain conversation looks alike in several APIs; `answered` says if this one answered it."""

    def is_response(self, body: JsonObject, /) -> bool:
        """Also true of one event of a stream."""

    def request_to_chat(self, request: JsonObject, /) -> JsonObject: ...

    def response_to_chat(self, response: JsonObject, /) -> JsonObject: ...

    def assemble(self, events: list[JsonObject], /) -> JsonObject:
        """The response that a stream's events add up to."""


class ReplayedApi(Api, Protocol):
    CAP: tuple[str, ...]  # The path to the cap on a reply's tokens.

    def request_from_chat(self, request: JsonObject, /) -> JsonObject: ...

    def safe_request(self, request: JsonObject, trimmer: Trimmer, /) -> JsonObject:
        """Known fields only, so that the provider stores nothing, runs nothing and learns of no user."""

    def with_system_prompt(self, request: JsonObject, text: str, /) -> JsonObject:
        """A copy in which `text` takes the place of every system and developer message."""

    def with_user_text(self, request: JsonObject, text: str, /) -> JsonObject:
        """A copy in which `text` takes the place of the last thing that the user wrote."""


# Chat is tried first on a response, where `choices` settle it, and last on a request, as others have
# `messages` too. So requests go through this list backwards.
_APIS: list[Api] = [openai_chat, openai_responses, anthropic, gemini, bedrock_converse, text_completions]
REPLAYED: dict[ApiName, ReplayedApi] = {
    "openai-chat": openai_chat,
    "openai-responses": openai_responses,
    "anthropic": anthropic,
    "gemini": gemini,
    "bedrock-converse": bedrock_converse,
}
NAMES: dict[Api, ApiName] = {api: name for name, api in REPLAYED.items()}


def of_request(request: JsonObject, answered_in: Api | None = None) -> Api | None:
    return next((api for api in reversed(_APIS) if api.is_request(request, api is answered_in)), None)


def of_response(body: JsonObject) -> Api | None:
    return next((api for api in _APIS if api.is_response(body)), None)
