"""A strict stand-in on loopback for every provider API, scripted request by request."""

import json
import re
import threading
import uuid
from base64 import b64encode
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from detectors.tripwire.prompts import PROMPTS
from monitor.config.endpoints import Endpoint
from monitor.providers.bodies import prompt_of
from tests.support.provider_bodies import RESPONSES, aws_frame, wrong_parameter

_APIS = {
    r"/chat/completions": "openai-chat",
    r"/responses": "openai-responses",
    r"/v1/messages": "anthropic",
    r"/anthropic/models/(?P<model>[^/]+):(rawPredict|streamRawPredict)": "anthropic",
    r"/model/(?P<model>[^/]+)/invoke(?P<frames>-with-response-stream)?": "anthropic",
    r"/model/(?P<model>[^/]+)/converse(?P<frames>-stream)?": "bedrock-converse",
    r"/models/(?P<model>[^/]+):(generateContent|(?P<stream>streamGenerateContent)(?=\?alt=sse))": "gemini",
}


@dataclass(frozen=True)
class Call:
    api: str
    path: str
    body: dict
    headers: dict  # Names in lower case.
    number: int  # Counted from 0.
    payload: bytes = b""

    @property
    def prompt(self):
        return prompt_of(self.api, self.body)

    @property
    def is_tiny(self):
        return len(self.payload) < 1000 and any(json.dumps(text).encode() in self.payload for text in PROMPTS)


@dataclass(frozen=True)
class Say:
    text: str = ""
    tool_calls: tuple = ()
    finish: str = "stop"
    model: str | None = None
    id: str | None = None
    delay: float = 0
    headers: dict = field(default_factory=dict)
    cut: bool = False  # Hang up halfway through.
    drip: float = 0  # Seconds between one byte and the next.
    logprobs: dict | None = None  # Of the likeliest first tokens.


@dataclass(frozen=True)
class Fault:
    status: int | None = 500  # None closes the connection with no answer.
    body: dict | str | bytes | None = None
    headers: dict = field(default_factory=dict)
    delay: float = 0

    @classmethod
    def hang(cls):
        return cls(None, delay=3600)

    @classmethod
    def disconnect(cls):
        return cls(None)


class Provider(ThreadingHTTPServer):
    """`script` takes a `Call` and gives a string, a `Say` or a `Fault`. It may be swapped at any time.

    The tripwire's calls are kept apart, and go to `tiny_script`.
    """

    request_queue_size = 256

    def __init__(self, script=lambda call: "Hi", port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.script = script
        self.calls = []
        self.tiny_script = lambda call: "Hi"
        self.tiny_calls = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.closing = threading.Event()
        self._lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def endpoint(self, **settings):
        return Endpoint.model_validate({"name": "main", "base_url": self.url, **settings})

    def record(self, api, path, body, headers, payload):
        with self._lock:
            call = Call(api, path, body, headers, len(self.calls), payload)
            (self.tiny_calls if call.is_tiny else self.calls).append(call)
            return call


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # Clients hang up on slow answers.
            super().handle()

    def log_message(self, *_):
        pass

    def do_POST(self):
        body = json.loads(payload := self.rfile.read(int(self.headers["content-length"])))
        found = ((api, re.search(rf"{path}(\?|$)", self.path)) for path, api in _APIS.items())
        api, match = next((each for each in found if each[1]), (None, None))
        if api is None:
            return self._fail(Fault(404))
        self._in_path = match.groupdict()
        headers = {name.lower(): value for name, value in self.headers.items()}
        call = self.server.record(api, self.path, body, headers, payload)
        if wrong := self._wrong_parameter(api, body):
            return self._fail(
                Fault(400, {"error": {"message": f"Bad parameter: '{wrong}'.", "param": wrong}})
            )
        action = (self.server.tiny_script if call.is_tiny else self.server.script)(call)
        action = Say(action) if isinstance(action, str) else action
        if self.server.closing.wait(action.delay):
            action = Fault.disconnect()
        return self._fail(action) if isinstance(action, Fault) else self._say(call, action)

    def _wrong_parameter(self, api, body):
        """The clouds want the model in the path alone, and Claude's version in the body."""
        if "model" not in self._in_path:
            return wrong_parameter(api, body)
        if "model" in body or (api == "anthropic") != ("anthropic_version" in body):
            return "model"
        return wrong_parameter(
            api, {k: v for k, v in body.items() if k != "anthropic_version"} | {"model": "m"}
        )

    def _fail(self, fault):
        if fault.status is None:
            self.close_connection = True
            return
        body = {"error": {"message": "Something went wrong."}} if fault.body is None else fault.body
        self._send(fault.status, body if isinstance(body, str | bytes) else json.dumps(body), fault.headers)

    def _say(self, call, say):
        model = call.body.get("model") or unquote(self._in_path["model"])
        head = {"id": say.id or f"stub-{uuid.uuid4().hex}", "model": say.model or model}
        tokens = (len(json.dumps(call.body)) // 4, len(say.text) // 4 + 1)
        whole, events = RESPONSES[call.api](say, head, tokens)
        if self._in_path.get("frames"):
            return self._send_frames(call, events[:2] if say.cut else events)
        if not (call.body.get("stream") or self._in_path.get("stream")):
            return self._send(200, json.dumps(whole), say.headers, say.cut, say.drip)
        named = (f"event: {event['type']}\n" if "type" in event else "" for event in events)
        lines = [f"{name}data: {json.dumps(event)}\n\n" for name, event in zip(named, events, strict=True)]
        lines += ["data: [DONE]\n\n"] if call.api == "openai-chat" else []
        text = "".join(lines[:-1][:2] if say.cut else lines)
        return self._send(200, text, {"content-type": "text/event-stream", **say.headers}, drip=say.drip)

    def _send_frames(self, call, events):
        if call.api == "anthropic":
            events = [
                {"chunk": {"bytes": b64encode(json.dumps(event).encode()).decode()}} for event in events
            ]
        frames = b"".join(aws_frame(*pair) for event in events for pair in event.items())
        return self._send(200, frames, {"content-type": "application/vnd.amazon.eventstream"})

    def _send(self, status, text, headers, cut=False, drip=0):
        data = text if isinstance(text, bytes) else text.encode()
        self.send_response(status)
        for name, value in {
            "content-type": "application/json",
            "content-length": len(data),
            **headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        if cut:
            data, self.close_connection = data[: len(data) // 2], True
        for piece in [data[n : n + 1] for n in range(len(data))] if drip else [data]:
            self.wfile.write(piece)
            self.server.closing.wait(drip)
