"""Our own log: one line per event on standard error, with no user text and no secret."""

import logging
import sys
import traceback
from datetime import UTC, datetime

import orjson

_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime"}


class Formatter(logging.Formatter):
    """JSON for collectors, and `key=value` for a person at a terminal."""

    def __init__(self, *, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time, level = datetime.fromtimestamp(record.created, UTC), record.levelname.lower()
        facts = {key: value for key, value in vars(record).items() if key not in _STANDARD}
        if record.exc_info and (error := record.exc_info[1]):
            facts |= {"error": type(error).__name__, "at": places_of(error)}
        if self._as_json:
            line = {"time": time, "level": level, "event": record.getMessage(), **facts}
            return orjson.dumps(line, default=str, option=orjson.OPT_NON_STR_KEYS).decode()
        pairs = "".join(f" {key}={value}" for key, value in facts.items())
        return f"{time:%H:%M:%S} {level:7} {record.getMessage()}{pairs}"


def places_of(error: BaseException) -> list[str]:
    """An exception's message may quote a prompt or a URL; its class and the places it passed cannot."""
    return [f"{frame.filename}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)[-6:]]


def start_logging(level: str) -> None:
    """Show our own events only: libraries log request bodies, secret URLs and the words round a name."""
    handler = logging.StreamHandler()
    handler.setFormatter(Formatter(as_json=not sys.stderr.isatty()))
    logging.getLogger().handlers = [logging.NullHandler()]
    logging.captureWarnings(True)
    for package in ("monitor", "alerts"):
        logger = logging.getLogger(package)
        logger.handlers = [handler]
        logger.setLevel(level.upper())
