"""Where the dashboards live."""

from datetime import datetime
from urllib.parse import quote, urlencode

FOLDER = TAG = "driftpanel"
FLEET = "driftpanel-fleet"
WATCH = "driftpanel-watch"
WEEKLY = "driftpanel-weekly"


def week_uid(start: datetime) -> str:
    return f"driftpanel-week-{start:%Y-%m-%d}"


def milliseconds(time: datetime) -> int:
    return int(time.timestamp() * 1000)


def link(home: str, uid: str, start: datetime, end: datetime | None, **variables: str) -> str:
    query = {"from": milliseconds(start), "to": milliseconds(end) if end else "now"}
    query |= {f"var-{name}": value for name, value in variables.items()}
    return f"{home}d/{uid}?{urlencode(query, quote_via=quote)}"
