"""A strict stand-in for Slack on loopback: incoming webhooks, and the Web API calls that a bot makes."""

import json
import re
import threading
from collections import deque
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote, urlsplit

DEFAULT_CHANNEL = "#alerts"
_TEXT_LIMITS = {"header": 150, "section": 3000, "context": 3000}
_UNESCAPED = re.compile(r"[<>]|&(?!amp;|lt;|gt;)")
_MARKUP = re.compile(r"<(?:!here|!channel|!everyone|!subteam\^\w+|@\w+|https?://[^|<>]+\|[^<>]+)>")


class Refused(Exception):
    """With Slack's error code."""


@dataclass
class Post:
    channel: str
    ts: str
    thread_ts: str | None
    payload: dict  # As first posted.
    edits: list[dict] = field(default_factory=list)

    @property
    def text(self):
        return self.payload["text"]

    @property
    def everything(self):
        return json.dumps(self.payload, ensure_ascii=False)

    @property
    def current(self):
        return [self.payload, *self.edits][-1]


def breaches(payload):
    """Every way in which a message breaks Slack's limits, or leaves text unescaped."""
    blocks = payload.get("blocks", [])
    texts = [
        (block["type"], text)
        for block in blocks
        for text in block.get("elements", [block.get("text")])
        if text
    ]
    if len(blocks) > 50:
        yield "over 50 blocks"
    if len(payload.get("text", "")) > 40_000 or sum(len(text["text"]) for _, text in texts) > 13_000:
        yield "message too long"
    if _UNESCAPED.search(payload.get("text", "")):
        yield "unescaped top-level text"
    for kind, text in texts:
        words = _MARKUP.sub("", text["text"]) if text["type"] == "mrkdwn" else text["text"]
        if not 0 < len(text["text"]) <= _TEXT_LIMITS[kind]:
            yield f"{kind} of {len(text['text'])} characters"
        if kind == "header" and text["type"] != "plain_text":
            yield "header with markup"
        if _UNESCAPED.search(words):
            yield f"unescaped text in a {kind}"


class SlackStub:
    """A message that breaks a limit is refused, and fails the test when the stub closes."""

    token = "xoxb-test"

    def __init__(self):
        self.posts = []
        self.files = []  # (thread_ts, bytes)
        self.requests = 0
        self.scopes = {"chat:write", "files:write"}
        self.missing_channels = set()
        self._is_down = False
        self._faults = deque()
        self._breaches = []
        self._uploads = []
        self._lock = threading.Lock()

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stub = self
        self._url = f"http://127.0.0.1:{self._server.server_port}"
        self.api_url = f"{self._url}/api/"
        self.webhook_url = self.webhook(DEFAULT_CHANNEL)
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        assert not self._breaches

    def webhook(self, channel):
        return f"{self._url}/hook/{quote(channel)}"

    def fail(self, status, times=1, code="internal_error"):
        self._faults.extend([(status, code, {})] * times)

    def rate_limit(self, seconds, times=1):
        self._faults.extend([(429, "ratelimited", {"Retry-After": str(seconds)})] * times)

    def go_down(self):
        self._is_down = True

    def come_back(self):
        self._is_down = False

    @contextmanager
    def down(self):
        self.go_down()
        try:
            yield
        finally:
            self.come_back()

    def answer(self, path, headers, body):
        """(status, body, headers), or None to cut the connection."""
        with self._lock:
            self.requests += 1
            if self._is_down:
                return None
            _, kind, name = urlsplit(path).path.split("/", 2)
            if self._faults:
                status, code, extra = self._faults.popleft()
                return status, json.dumps({"ok": False, "error": code}) if kind == "api" else code, extra
            if kind == "upload":
                self._uploads.append(body)
                return 200, "OK", {}
            if kind == "hook":
                return self._answer_webhook(unquote(name), json.loads(body))
            is_json = "json" in headers.get("Content-Type", "")
            arguments = json.loads(body) if is_json and body else dict(parse_qsl(body.decode()))
            return self._answer_api(name, headers.get("Authorization"), arguments)

    def _answer_webhook(self, channel, payload):
        try:
            self._post(payload | {"channel": channel})
        except Refused as refusal:
            return 404 if channel in self.missing_channels else 400, str(refusal), {}
        return 200, "ok", {}

    def _answer_api(self, method, authorization, arguments):
        methods = {
            "auth.test": lambda _: {"user": "driftpanel"},
            "chat.postMessage": self._post,
            "chat.update": self._update,
            "files.getUploadURLExternal": lambda _: {"file_id": "F1", "upload_url": f"{self._url}/upload/F1"},
            "files.completeUploadExternal": self._share,
        }
        try:
            if authorization != f"Bearer {self.token}":
                raise Refused("invalid_auth")
            if method != "auth.test" and f"{method.split('.')[0]}:write" not in self.scopes:
                raise Refused("missing_scope")
            answer = {"ok": True, **methods[method](arguments)}
        except Refused as refusal:
            answer = {"ok": False, "error": str(refusal)}
        return 200, json.dumps(answer), {"x-oauth-scopes": ",".join(sorted(self.scopes))}

    def _post(self, payload):
        channel, thread_ts = payload["channel"], payload.get("thread_ts")
        if channel in self.missing_channels:
            raise Refused("channel_not_found")
        self._check(payload)
        if thread_ts:
            channel = self._find(channel, thread_ts).channel
        self.posts.append(Post(channel, f"1800000000.{self.requests:06}", thread_ts, payload))
        return {"channel": _channel_id(channel), "ts": self.posts[-1].ts}

    def _update(self, payload):
        self._check(payload)
        self._find(payload["channel"], payload["ts"]).edits.append(payload)
        return {}

    def _share(self, arguments):
        thread = self._find(arguments["channel_id"], arguments["thread_ts"])
        self.files.append((thread.ts, self._uploads.pop()))
        return {"files": [{"id": "F1"}]}

    def _find(self, channel_id, ts):
        """As in Slack, these calls take a channel's id and not its name."""
        for post in self.posts:
            if (_channel_id(post.channel), post.ts) == (channel_id, ts):
                return post
        raise Refused("message_not_found")

    def _check(self, payload):
        if not payload.get("text") and not payload.get("blocks"):
            raise Refused("no_text")
        if found := list(breaches(payload)):
            self._breaches += found
            raise Refused("invalid_blocks")


def _channel_id(name):
    return f"C{name.encode().hex().upper()}"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if answer := self.server.stub.answer(self.path, self.headers, request):
            status, body, headers = answer
            self.send_response(status)
            for name, value in {"Content-Length": len(body.encode()), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
