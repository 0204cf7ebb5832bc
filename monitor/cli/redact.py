"""`driftpanel redact`: a log as the daemon would store it."""

import secrets
from collections import Counter
from contextlib import closing
from functools import partial

from detectors.conversation import JsonObject
from monitor.cli.options import LogFile, OptionalConfigPath
from monitor.cli.output import notes, print_json
from monitor.config import Config, load_config
from monitor.errors import UserError
from monitor.logs.exchange import Exchange, Skip
from monitor.logs.formats.native import native_record
from monitor.logs.reasons import by_reason
from monitor.privacy.redactor import RedactionFailed, Redactor
from monitor.providers.answer import Unusable
from monitor.routes.patterns import RoutePatterns
from monitor.routes.permissions import may_read
from monitor.routes.personal_labels import with_shared_label
from monitor.tools.cores import on_every_core
from monitor.tools.whole_log import read_unerased, seconds_to_redact


def command(file: LogFile, config_path: OptionalConfigPath = None) -> None:
    """Personal data is replaced by fake values. They are the same within a run, and differ between runs."""
    config = load_config(config_path)
    redact = partial(
        _redacted, config, RoutePatterns(config), Redactor(config.privacy, secrets.token_bytes(32))
    )
    left_out: Counter[str] = Counter()
    printed = 0
    exchanges = read_unerased(file, config, has_database=bool(config_path))
    with closing(on_every_core(redact, exchanges, seconds_to_redact)) as results:
        for _, record in results:
            if isinstance(record, Skip):
                left_out[record.reason] += 1
            else:
                print_json(record)
                printed += 1
    reasons = by_reason(left_out)
    if not printed and not (left_out and set(left_out) <= {"out_of_scope", "numbers_only"}):
        raise UserError(
            f"no record could be redacted ({reasons}); check `privacy.patterns`, `timeout` and "
            "`allow_scripts`"
        )
    if left_out:
        notes.print(f"left out {left_out.total():,}: {reasons}")


def _redacted(
    config: Config, patterns: RoutePatterns, redactor: Redactor, exchange: Exchange
) -> JsonObject | Skip:
    if not may_read(config, exchange):
        return Skip("out_of_scope")
    if exchange.route and config.route(exchange.route).numbers_only:
        return Skip("numbers_only")
    try:
        record = native_record(with_shared_label(exchange, patterns))
        together: JsonObject = {key: record[key] for key in ("route", "request", "response") if key in record}
        return record | {"id": redactor.identifier(exchange.id)} | redactor.body(together)
    except RedactionFailed as failure:
        return Skip(f"redaction_{failure.reason}")
    except Unusable as unusable:
        return Skip(unusable.reason)
