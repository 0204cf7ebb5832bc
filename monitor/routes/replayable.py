"""The part of a logged request that is safe to store and to send again."""

import json
from typing import NamedTuple

from detectors.conversation import JsonObject
from monitor.config import Config
from monitor.logs.exchange import Exchange, Skip
from monitor.privacy.scripts import first_unhandled
from monitor.providers import chat, files
from monitor.providers.answer import MISSHAPEN, Unusable
from monitor.providers.apis import REPLAYED
from monitor.providers.trimming import Trimmer


class Allowed(NamedTuple):
    """What the config lets through beyond text and the known fields."""

    files: bool = False
    fields: tuple[str, ...] = ()
    scripts: tuple[str, ...] = ()

    @classmethod
    def on(cls, config: Config, route: str) -> "Allowed":
        return cls(config.route(route).replay_files, config.replay.keep_fields, config.privacy.allow_scripts)


class SafeRequest(NamedTuple):
    body: JsonObject
    gaps: frozenset[str]  # How it may differ from what production sent.


_TEXT_ONLY = Allowed()


def replayable(exchange: Exchange, allowed: Allowed = _TEXT_ONLY) -> SafeRequest | Skip:
    api, trimmer = REPLAYED[exchange.api], Trimmer(allowed.fields)
    try:
        if exchange.lacks:
            raise Unusable(exchange.lacks)
        body = api.safe_request(exchange.request, trimmer)
        in_chat_form = api.request_to_chat(body)
        chat.prompt_of(in_chat_form)  # What is stored must read back.
        for part in files.parts_in(in_chat_form):
            if not allowed.files:
                raise Unusable("media")
            files.inline(part)
        if script := first_unhandled(json.dumps(body, ensure_ascii=False), allowed.scripts):
            raise Unusable(f"script {script}")
        return SafeRequest(body, frozenset((*exchange.gaps, *trimmer.gaps)))
    except Unusable as unusable:
        return Skip(unusable.reason, exchange.format)
    except MISSHAPEN:
        return Skip("malformed", exchange.format)
