"""One server on loopback that plays every provider and every tracer's back end."""

import gzip
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from .apis import anthropic, converse, gemini, openai_chat, openai_responses
from .script import REPLIES, TOOL

APIS = {
    "openai-chat": (r"/chat/completions$", openai_chat),
    "openai-responses": (r"/responses$", openai_responses),
    "anthropic": (r"/v1/messages(\?|$)", anthropic),
    "gemini": (r"/models/(?P<model>.+):(generateContent|(?P<stream>streamGenerateContent))", gemini),
    "bedrock-converse": (r"/model/(?P<model>.+)/converse(?P<stream>-stream)?$", converse),
}


class Loopback(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages: dict[str, dict] = {}  # What a tracer's back end answers, by path.
        self.expect("plain")
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def expect(self, call: str) -> None:
        """Starts a case: the provider will give this call's replies."""
        self.replies = iter(REPLIES[call])
        self.sent: list[dict] = []
        self.uploads: list[tuple[str, bytes]] = []

    def answer(self, path: str, data: bytes) -> tuple[str, bytes]:
        for name, (pattern, api) in APIS.items():
            if match := re.search(pattern, unquote(path)):
                body, reply = json.loads(data), next(self.replies)
                calls = [{"name": TOOL["name"], "arguments": reply.arguments}] if reply.arguments else []
                self.sent.append(
                    {"api": name, "path": path, "body": body, "reply_text": reply.text, "reply_calls": calls}
                )
                request = (
                    body | match.groupdict()
                )  # Google and Amazon put the model and streaming in the path.
                return (
                    api.streamed(reply, request)
                    if request.get("stream")
                    else _json(api.whole(reply, request))
                )
        self.uploads.append((path, data))
        return _json(self.pages.get(path, {}))


class _Handler(BaseHTTPRequestHandler):
    server: Loopback

    def do_POST(self) -> None:
        content_type, data = self.server.answer(self.path, self._body())
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST

    def _body(self) -> bytes:
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        if self.headers["Transfer-Encoding"] == "chunked":
            while size := int(self.rfile.readline(), 16):
                body += self.rfile.read(size)
                self.rfile.readline()
        return gzip.decompress(body) if self.headers["Content-Encoding"] == "gzip" else body

    def log_message(self, *_: object) -> None:
        pass


def _json(value: dict) -> tuple[str, bytes]:
    return "application/json", json.dumps(value).encode()
