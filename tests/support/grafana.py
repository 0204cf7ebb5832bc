"""A stand-in for Grafana's HTTP API, and for the way it turns a panel's SQL into a query."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import psycopg
from psycopg.rows import dict_row

DEPLOY = Path(__file__).parents[2] / "deploy" / "grafana"


class GrafanaStub:
    """Served under a sub-path. Set `fault` to a status and a body to answer every request with them."""

    token = "glsa_test"

    def __init__(self):
        self.folders, self.dashboards, self.annotations = {}, {}, []
        self.datasources = {"driftpanel": {"type": "grafana-postgresql-datasource"}}
        self.provisioned = set()
        self.requests = []
        self.fault = None

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stub = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/grafana"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def writes(self):
        return [request for request in self.requests if request[0] != "GET"]

    def answer(self, method, path, query, body):
        match method, path.removeprefix("/grafana/api/").split("/"):
            case "GET", ["folders", uid] if uid in self.folders:
                return 200, self.folders[uid]
            case "GET", ["folders", _]:  # As Grafana 13 answers an Editor.
                return 403, {"message": "Permissions needed: folders:read"}
            case "POST", ["folders"]:
                return (200 if self.folders.setdefault(body["uid"], body) is body else 409), body
            case "GET", ["datasources", "uid", uid] if uid in self.datasources:
                return 200, self.datasources[uid]
            case "GET", ["dashboards", "uid", uid] if uid in self.dashboards:
                return 200, {
                    "dashboard": self.dashboards[uid],
                    "meta": {"provisioned": uid in self.provisioned},
                }
            case "POST", ["dashboards", "db"]:
                return self._save(body)
            case "GET", ["annotations"]:
                found = [mark for mark in self.annotations if set(query["tags"]) <= set(mark["tags"])]
                return 200, found[::-1][: int(query.get("limit", [100])[0])]
            case "POST", ["annotations"]:
                self.annotations.append(body | {"id": len(self.annotations) + 1})
                return 200, {"id": len(self.annotations)}
            case "PUT", ["annotations", number]:
                self.annotations[int(number) - 1] |= body
                return 200, {"message": "Annotation updated"}
        return 404, {"message": "Not found"}

    def _save(self, body):
        uid = body["dashboard"]["uid"]
        if len(uid) > 40 or uid in self.provisioned or body["folderUid"] not in self.folders:
            return 400, {"message": "Bad request"}
        if uid in self.dashboards and not body.get("overwrite"):
            return 412, {"message": "Version mismatch"}
        self.dashboards[uid] = body["dashboard"]
        return 200, {"uid": uid, "status": "success"}


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        stub, url = self.server.stub, urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        stub.requests.append((self.command, url.path))
        if self.headers["Authorization"] != f"Bearer {stub.token}":
            status, answer = 401, {"message": "Invalid API key"}
        else:
            status, answer = stub.fault or stub.answer(self.command, url.path, parse_qs(url.query), body)
        text = answer if isinstance(answer, str) else json.dumps(answer)
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if isinstance(answer, str) else "application/json")
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    do_GET = do_POST = do_PUT = _serve

    def log_message(self, *_):
        pass


def reader(database_url):
    """A connection as the role that the documented SQL makes."""
    with psycopg.connect(database_url, autocommit=True) as owner:
        owner.execute((DEPLOY / "role.sql").read_text())
    return psycopg.connect(database_url, user="driftpanel_grafana", autocommit=True, row_factory=dict_row)


def shipped_queries():
    """The SQL of each panel and variable in the shipped JSON, by dashboard and title."""
    found = {}
    for path in sorted((DEPLOY / "dashboards").glob("*.json")):
        dashboard = json.loads(path.read_text())
        name = dashboard["uid"].removeprefix("driftpanel-")
        found |= {(name, panel["title"]): panel["targets"][0]["rawSql"] for panel in dashboard["panels"]}
        variables = dashboard["templating"]["list"]
        found |= {(name, f"${v['name']}"): v["query"] for v in variables if v["type"] == "query"}
    return found


def expand(sql, start, end, step=86_400, **variables):
    """Macros as Grafana's PostgreSQL source expands them: an argument ends at the first `)`."""
    since, until = (f"'{time:%Y-%m-%dT%H:%M:%SZ}'" for time in (start, end))
    macros = {
        "timeFrom": lambda _: since,
        "timeTo": lambda _: until,
        "timeFilter": lambda column: f"{column} BETWEEN {since} AND {until}",
        "timeGroupAlias": lambda column, _: f'floor(extract(epoch from {column})/{step})*{step} AS "time"',
    }
    sql = re.sub(r"\$__(\w+)\(([^)]*)\)", lambda call: macros[call[1]](*call[2].split(",")), sql)
    return re.sub(
        r"\$\{(\w+):sqlstring}", lambda use: "'" + str(variables[use[1]]).replace("'", "''") + "'", sql
    )
