"""A fault in one record costs the others nothing: the record becomes a `Skip`, which is counted."""

import logging
import threading
import traceback
from collections import Counter
from collections.abc import Callable, Iterable
from typing import ParamSpec, TypeVar

from cachetools import TTLCache, cached

from monitor.errors import UserError
from monitor.logs.exchange import Skip
from monitor.privacy.redactor import RedactionFailed

log = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")


def attempt(work: Callable[P, T], *args: P.args, **options: P.kwargs) -> T | Skip:
    """A `UserError` concerns all records, so it passes."""
    try:
        return work(*args, **options)
    except RedactionFailed:
        return Skip("redaction_failed")
    except UserError:
        raise
    except Exception as error:
        _log_fault(error)
        return Skip("internal_fault")


def _places(error: Exception) -> tuple[tuple[str, int], ...]:
    return tuple((frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__))


@cached(TTLCache(maxsize=256, ttl=600), key=_places, lock=threading.Lock())
def _log_fault(error: Exception) -> None:
    """Each fault every ten minutes, and not once for each of a million records."""
    log.error("a record was skipped because of an error in driftpanel or in a check", exc_info=error)


def count_skips(results: Iterable[T | Skip]) -> tuple[list[T], Counter[str]]:
    """The results that are no `Skip`, and the others by reason."""
    listed = list(results)
    skipped = Counter(str(each) for each in listed if isinstance(each, Skip))
    return [each for each in listed if not isinstance(each, Skip)], skipped
