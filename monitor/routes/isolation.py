"""A fault in one record or route must cost the others nothing."""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from monitor.errors import UserError
from monitor.privacy.redactor import RedactionFailed

log = logging.getLogger(__name__)


@contextmanager
def isolated(skipped: Counter[str]) -> Iterator[None]:
    """Counts what goes wrong inside, and goes on. A `UserError` concerns all records, so it passes."""
    try:
        yield
    except RedactionFailed:
        skipped["redaction_failed"] += 1
    except UserError:
        raise
    except Exception:
        if not skipped["internal_fault"]:
            log.exception("a record was skipped for a fault in driftpanel or in a check")
        skipped["internal_fault"] += 1
