"""Dates. One counts only under a label that says it is a birth date; deadlines and timestamps stay."""

import re
from collections.abc import Iterator

from monitor.privacy.languages import month_lists, unaccented
from monitor.privacy.recognizers.patterns import compiled

# For text without accents. The longest comes first, so that `march` is not read as `mar`.
_MONTHS = {unaccented(month).lower() for months in month_lists() for month in months} | {"sept"}
MONTH = "(?:" + "|".join(map(re.escape, sorted(_MONTHS, key=lambda month: (-len(month), month)))) + ")"
_DAY = r"\d\d?(?:st|nd|rd|th|er|\.|º|-?го)?"
_DATE = compiled(
    rf"""(?i)(?<![A-Za-z0-9])(?:
      \d{{4}}[ ./-]\d\d?[ ./-]\d\d? | \d\d?[ ./-]\d\d?[ ./-](?:\d{{4}}|\d\d)
    | (?:19|20)\d{{6}} | \d{{4}}(?:19|20)\d\d
    | {_DAY}[ /-]?(?:of[ ]|de[ ])?{MONTH}(?![a-z])(?:\.?,?[ /-]?(?:del?[ ]|عام[ ]|سنة[ ]|')?(?:\d{{4}}|\d\d))?
    | {MONTH}\.?[ ](?:the[ ])?{_DAY}(?:,?[ ]'?(?:\d{{4}}|\d\d))? | {MONTH}[ ](?:de[ ])?\d{{4}} | \d\d?/\d\d?
    | (?:\d{{1,4}}[ ]?[年년][ ]?)?\d\d?[ ]?[月월](?:[ ]?\d\d?[ ]?[日号일])?
    )(?!\d)"""
)


def in_text(text: str) -> Iterator[tuple[int, int]]:
    return (date.span() for date in _DATE.finditer(unaccented(text)))
