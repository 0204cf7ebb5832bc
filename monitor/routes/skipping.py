"""A fault in one record costs the others nothing: the record becomes a `Skip`, which is counted."""

import logging
import traceback
from collections import Counter
from collections.abc import Callable, Iterable
from typing import ParamSpec, TypeVar

from monitor.errors import UserError
from monitor.logs.exchange import Skip
from monitor.privacy.redactor import RedactionFailed

log = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")

_logged_places: set[tuple[str, int | None]] = set()


def attempt(work: Callable[P, T], *args: P.args, **options: P.kwargs) -> T | Skip:
    """A `UserError` concerns all records, so it passes."""
    try:
        return work(*args, **options)
    except RedactionFailed:
        return Skip("redaction_failed")
    except UserError:
        raise
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        if (frame.filename, frame.lineno) not in _logged_places:  # Not once for each of a million records.
            _logged_places.add((frame.filename, frame.lineno))
            log.exception("a record was skipped for a fault in driftpanel or in a check")
        return Skip("internal_fault")


def count_skips(results: Iterable[T | Skip]) -> tuple[list[T], Counter[str]]:
    """The results that are no `Skip`, and the others by reason."""
    listed = list(results)
    skipped = Counter(each.reason for each in listed if isinstance(each, Skip))
    return [each for each in listed if not isinstance(each, Skip)], skipped
