"""Brings Grafana's folder, dashboards and annotations in line, writing only what differs."""

import html
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from grafana_client.api import GrafanaApi
from grafana_client.client import GrafanaClientError, GrafanaException

from alerts.grafana.addresses import PROVISIONED, milliseconds
from alerts.grafana.dashboards import Json
from alerts.grafana.panels import POSTGRES

_MOST_ANNOTATIONS = 10_000
_NOT_GRAFANA = "the address does not answer as Grafana's API does; check `alerts.grafana.url`"
_HIDDEN_FOLDER = "the Grafana token cannot see driftpanel's folder; let its service account edit it"
_REFUSALS = {
    401: "Grafana refused the token; make a new one for its service account",
    403: "the Grafana token may not do this; give its service account the Editor role",
    404: _NOT_GRAFANA,
    409: _HIDDEN_FOLDER,
    412: _HIDDEN_FOLDER,
}
# Grafana may tell only an Admin that a folder is missing, and answer an Editor with 403.
_MISSING_OR_HIDDEN = (403, 404)


class GrafanaError(Exception):
    """The message names the cause and the fix, and repeats nothing that the server said."""


@dataclass(frozen=True)
class Annotation:
    key: str  # Stored as a tag, by which the annotation is found again.
    kind: str  # `incident` or `change`.
    watch: int
    start: datetime
    end: datetime
    text: str


class Grafana:
    def __init__(self, url: str, token: str) -> None:
        self._api = GrafanaApi.from_url(url, credential=token)

    def check(self, datasource: str) -> None:
        """Changes nothing."""
        with _explained_errors():
            _expect(self._api.annotations.find_annotations(tags=[PROVISIONED], limit=1), list)
            found = _unless_missing(self._api.datasource.get_datasource_by_uid, datasource)
            if not found or found.get("type") not in (POSTGRES, "postgres"):
                raise GrafanaError(
                    f"Grafana has no PostgreSQL data source with the uid `{datasource}`; "
                    "add it, or give the uid of yours in `alerts.grafana.datasource`"
                )

    def publish(self, name: str, dashboards: Sequence[Json]) -> None:
        with _explained_errors():
            if stale := [dashboard for dashboard in dashboards if self._is_stale(dashboard)]:
                self._ensure_folder(name)
            for dashboard in stale:
                change = {"dashboard": dashboard, "folderUid": name, "overwrite": True}
                _expect(self._api.dashboard.update_dashboard(change), dict)

    def annotate(self, name: str, annotations: Sequence[Annotation]) -> None:
        if not annotations:
            return
        api = self._api.annotations
        with _explained_errors():
            found = _expect(api.find_annotations(tags=[name], limit=_MOST_ANNOTATIONS), list)
            by_tag = {tag: known for known in found for tag in known["tags"]}
            for annotation in annotations:
                start, end = milliseconds(annotation.start), milliseconds(annotation.end)
                text = html.escape(annotation.text)  # Grafana shows it as HTML.
                tags = [name, annotation.kind, f"watch:{annotation.watch}", annotation.key]
                if not (known := by_tag.get(annotation.key)):
                    api.add_annotation(time_from=start, time_to=end, tags=tags, text=text)
                elif (known["time"], known.get("timeEnd"), known["text"]) != (start, end, text):
                    api.update_annotation(known["id"], time_from=start, time_to=end, tags=tags, text=text)

    def _is_stale(self, dashboard: Json) -> bool:
        """A provisioned dashboard belongs to its file, and Grafana refuses to overwrite it."""
        found = _unless_missing(self._api.dashboard.get_dashboard, dashboard["uid"], _MISSING_OR_HIDDEN)
        if found is None:
            return True
        differs: bool = found["dashboard"].get("description") != dashboard["description"]
        return differs and not found["meta"].get("provisioned")

    def _ensure_folder(self, name: str) -> None:
        if not _unless_missing(self._api.folder.get_folder, name, _MISSING_OR_HIDDEN):
            self._api.folder.create_folder(name, uid=name)


def _unless_missing(get: Callable[[str], Any], uid: str, missing: Sequence[int] = (404,)) -> Json | None:
    try:
        found: Json = _expect(get(uid), dict)
    except GrafanaClientError as error:
        if error.status_code not in missing:
            raise
        return None
    return found


def _expect(answer: Any, kind: type) -> Any:
    """A login page in front of Grafana answers 200 with HTML."""
    if not isinstance(answer, kind):
        raise GrafanaError(_NOT_GRAFANA)
    return answer


@contextmanager
def _explained_errors() -> Iterator[None]:
    try:
        yield
    except GrafanaException as error:
        answered = f"answered {error.status_code}" if error.status_code else "did not answer in time"
        raise GrafanaError(_REFUSALS.get(error.status_code, f"Grafana {answered}; see its log")) from None
    except (KeyError, TypeError, ValueError):
        raise GrafanaError(_NOT_GRAFANA) from None
    except OSError:  # The HTTP library's connection errors are of this kind.
        raise GrafanaError("cannot reach Grafana; check `alerts.grafana.url`") from None
