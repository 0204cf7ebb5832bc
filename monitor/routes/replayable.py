"""The part of a logged request that is safe to store and to send again."""

from detectors.conversation import JsonObject
from monitor.logs.exchange import Exchange, Skip
from monitor.providers import bodies
from monitor.providers.answer import MISSHAPEN, Unusable
from monitor.providers.apis import REPLAYED


def replayable(exchange: Exchange) -> JsonObject | Skip:
    try:
        body = REPLAYED[exchange.api].safe_request(exchange.request)
        bodies.prompt_of(exchange.api, body)  # What is stored must read back.
        return body
    except Unusable as unusable:
        return Skip(unusable.reason)
    except MISSHAPEN:
        return Skip("malformed")
