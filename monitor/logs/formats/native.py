"""Writing an exchange as a native log record."""

from detectors.conversation import JsonObject
from monitor.logs.exchange import Exchange
from monitor.providers import bodies, files
from monitor.providers.dicts import present


def native_record(exchange: Exchange) -> JsonObject:
    return present(
        id=exchange.id,
        time=exchange.time.isoformat().replace("+00:00", "Z") if exchange.time else None,
        route=exchange.route,
        served_by=exchange.vendor,
        request=files.left_out(bodies.translate(exchange.request, exchange.api, "openai-chat")),
        response=exchange.response,
    )
