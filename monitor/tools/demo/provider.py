"""A stand-in provider on loopback. It answers with real recorded replies, and can change them silently."""

import gzip
import itertools
import random
import threading
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Any, Self

import orjson

from detectors.conversation import JsonObject

MODEL = "smollm2-360m"
_RECORDINGS = files("monitor.tools.demo") / "replies"


def recorded_prompts() -> list[JsonObject]:
    return [orjson.loads(line) for line in (_RECORDINGS / "prompts.jsonl").read_bytes().splitlines()]


def recorded_replies(variant: str) -> dict[str, list[list[str]]]:
    """Each prompt's replies, as text and finish reason, from `base`, `hidden` or `int4`."""
    lines = gzip.decompress((_RECORDINGS / f"{variant}.jsonl.gz").read_bytes()).splitlines()
    return {row["id"]: row["replies"] for row in map(orjson.loads, lines)}


class RecordedModel:
    def __init__(self, seed: int = 0) -> None:
        self._seed = seed
        self._ids = {_text(prompt): prompt["id"] for prompt in recorded_prompts()}
        self._serials = itertools.count()
        self.serve("base")

    def serve(self, variant: str) -> None:
        """Switch the replies, and nothing else: the model's name stays."""
        self._turns = {id: self._draws(id, replies) for id, replies in recorded_replies(variant).items()}

    def respond(self, request: JsonObject) -> JsonObject:
        prompt = _text(request)
        if prompt not in self._ids:  # Redaction has replaced a name in it.
            [nearest] = get_close_matches(prompt, list(self._ids), n=1, cutoff=0.5)
            self._ids[prompt] = self._ids[nearest]
        text, finish = next(self._turns[self._ids[prompt]])
        return {
            "id": f"chatcmpl-{next(self._serials)}",
            "model": MODEL,
            "choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": finish}],
            "usage": {"prompt_tokens": len(prompt) // 4, "completion_tokens": len(text) // 4},
        }

    def _draws(self, id: str, replies: list[list[str]]) -> Iterator[list[str]]:
        # A stream for each prompt, so that a run does not depend on the order in which threads arrive.
        draw = random.Random(f"{self._seed} {id}").choice
        return map(draw, itertools.repeat(replies))


def _text(request: JsonObject) -> str:
    return "\n".join(message["content"] for message in request["messages"])


class StandIn(ThreadingHTTPServer):
    """Plays the provider, and Slack's webhook too."""

    request_queue_size = 64

    def __init__(self, respond: Callable[[JsonObject], JsonObject]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond = respond
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.slack_messages: list[JsonObject] = []

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: StandIn
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        request = orjson.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/slack":
            self.server.slack_messages.append(request)
            body, kind = b"ok", "text/plain"
        else:
            body, kind = orjson.dumps(self.server.respond(request)), "application/json"
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """The demo prints its own progress."""
