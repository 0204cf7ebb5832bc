"""Where the dashboards live. An installation's name is its folder, its tag and the start of each uid."""

from datetime import datetime
from urllib.parse import quote, urlencode

PROVISIONED = "driftpanel"  # The name, and the data source's uid, in the files for provisioning.
FLEET, WATCH, WEEKLY = (f"{PROVISIONED}-{page}" for page in ("fleet", "watch", "weekly"))


def week_uid(start: datetime) -> str:
    return f"{PROVISIONED}-week-{start:%Y-%m-%d}"


def uid_under(uid: str, name: str) -> str:
    """The uid of the same dashboard in the installation that has this name."""
    return name + uid.removeprefix(PROVISIONED)


def milliseconds(time: datetime) -> int:
    return int(time.timestamp() * 1000)


def link(home: str, uid: str, start: datetime, end: datetime | None, **variables: str) -> str:
    query = {"from": milliseconds(start), "to": milliseconds(end) if end else "now"}
    query |= {f"var-{name}": value for name, value in variables.items()}
    return f"{home}d/{uid}?{urlencode(query, quote_via=quote)}"
