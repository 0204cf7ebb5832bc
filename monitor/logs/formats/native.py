"""Writing an exchange as a native log record."""

from detectors.conversation import JsonObject
from monitor.logs.exchange import Exchange
from monitor.providers import bodies, chat, files


def native_record(exchange: Exchange) -> JsonObject:
    return chat.present(
        id=exchange.id,
        time=exchange.time.isoformat().replace("+00:00", "Z") if exchange.time else None,
        route=exchange.route,
        served_by=exchange.vendor,
        request=files.left_out(bodies.translate(exchange.request, exchange.api, "openai-chat")),
        response=exchange.response,
    )
