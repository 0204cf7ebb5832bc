"""`driftpanel redact`: a log as the daemon would store it."""

import secrets
from collections import Counter

from detectors.conversation import JsonObject
from monitor.cli.options import LogFile, OptionalConfigPath
from monitor.cli.output import notes, print_json
from monitor.config import load_config
from monitor.errors import UserError
from monitor.logs.exchange import Exchange
from monitor.logs.formats.native import native_record
from monitor.logs.reasons import by_reason
from monitor.privacy.redactor import RedactionFailed, Redactor
from monitor.providers.answer import Unusable
from monitor.routes.patterns import RoutePatterns
from monitor.routes.permissions import may_read
from monitor.routes.personal_labels import with_shared_label
from monitor.tools.whole_log import read_unerased


def command(file: LogFile, config_path: OptionalConfigPath = None) -> None:
    """Personal data is replaced by fake values. They are the same within a run, and differ between runs."""
    config = load_config(config_path)
    redactor = Redactor(config.privacy, secrets.token_bytes(32))
    patterns = RoutePatterns(config)
    left_out: Counter[str] = Counter()
    printed = 0
    for exchange in read_unerased(file, config, has_database=bool(config_path)):
        if not may_read(config, exchange):
            left_out["out_of_scope"] += 1
            continue
        if exchange.route and config.route(exchange.route).numbers_only:
            left_out["numbers_only"] += 1
            continue
        try:
            print_json(_redacted(with_shared_label(exchange, patterns), redactor))
            printed += 1
        except RedactionFailed as failure:
            left_out[f"redaction_{failure.reason}"] += 1
        except Unusable as unusable:
            left_out[unusable.reason] += 1
    reasons = by_reason(left_out)
    if not printed and not (left_out and set(left_out) <= {"out_of_scope", "numbers_only"}):
        raise UserError(
            f"no record could be redacted ({reasons}); check `privacy.patterns`, `timeout` and "
            "`allow_scripts`"
        )
    if left_out:
        notes.print(f"left out {left_out.total():,}: {reasons}")


def _redacted(exchange: Exchange, redactor: Redactor) -> JsonObject:
    record = native_record(exchange)
    together: JsonObject = {key: record[key] for key in ("route", "request", "response") if key in record}
    return record | {"id": redactor.identifier(exchange.id)} | redactor.body(together)
