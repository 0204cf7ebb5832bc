"""Redaction fails closed: the record is dropped and counted."""

import time
from datetime import timedelta
from typing import Literal

Reason = Literal["timeout", "too_large", "too_deep", "script", "error"]


class RedactionFailed(Exception):
    """Holds a fixed word and never the text."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason

    @property
    def in_words(self) -> str:
        if self.reason == "script":
            return (
                "it has words in a script that cannot be redacted; add the script to `privacy.allow_scripts`"
            )
        return f"redaction failed ({self.reason}); shorten it"


class Deadline:
    """Counts this thread's processor time, so that a busy machine drops no records."""

    def __init__(self, allowed: timedelta) -> None:
        self._end = time.thread_time() + allowed.total_seconds()

    def check(self) -> float:
        """The seconds that are left; raises when there are none."""
        if (left := self._end - time.thread_time()) <= 0:
            raise RedactionFailed("timeout")
        return left
