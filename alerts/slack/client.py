"""The two ways into Slack. Each call is one attempt: the outbox does the retrying."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPException
from typing import Any

from slack_sdk import WebClient, WebhookClient
from slack_sdk.errors import SlackApiError, SlackClientError

from alerts.slack.blocks import Payload

_LONGEST_DELAY = 3600
_TRANSIENT = {"ratelimited", "internal_error", "fatal_error", "service_unavailable", "request_timeout"}


class Undelivered(Exception):
    """Its words hold a status and Slack's error code, and never a URL, a token or the message."""

    def __init__(self, status: int | None, code: object = "", retry_after: str | None = None) -> None:
        self.status = status
        self.code = code if isinstance(code, str) and re.fullmatch("[a-z_]{1,40}", code) else ""
        self.retry_after = (
            min(int(retry_after), _LONGEST_DELAY) if retry_after and retry_after.isdecimal() else 0
        )
        super().__init__(
            f"Slack answered {status} {self.code}".strip() if status else "Slack cannot be reached"
        )

    @property
    def permanent(self) -> bool:
        """Trying again will not help until a person fixes something."""
        transient = self.status is None or self.status >= 500 or self.status in (408, 429)
        return not transient and self.code not in _TRANSIENT


@dataclass(frozen=True)
class Thread:
    channel: str
    ts: str


class Webhooks:
    """Incoming webhooks by channel, with the default under None. They can post, and nothing else."""

    def __init__(self, urls: Mapping[str | None, str], timeout: int) -> None:
        self._clients = {name: WebhookClient(url, timeout, retry_handlers=[]) for name, url in urls.items()}

    def post(self, payload: Payload, channel: str | None) -> None:
        with _one_attempt():
            response = self._clients.get(channel, self._clients[None]).send_dict(payload)
        if response.status_code >= 300:
            raise Undelivered(response.status_code, response.body, _retry_after(response.headers))

    def check(self) -> str:
        """A live webhook refuses an empty message with 400, and a dead one with another status."""
        for channel in self._clients:
            try:
                self.post({"text": ""}, channel)
            except Undelivered as refusal:
                if refusal.status != 400:
                    raise
        return "the webhook answers" if len(self._clients) == 1 else f"{len(self._clients)} webhooks answer"


class Bot:
    def __init__(self, token: str, channel: str, api_url: str, timeout: int) -> None:
        self._client = WebClient(
            token, base_url=f"{api_url.rstrip('/')}/", timeout=timeout, retry_handlers=[]
        )
        self._channel = channel

    def post(self, payload: Payload, channel: str | None) -> Thread:
        with _one_attempt():
            posted = self._client.chat_postMessage(channel=channel or self._channel, **payload)
        return Thread(posted["channel"], posted["ts"])

    def reply(self, thread: Thread, payload: Payload, *, broadcast: bool) -> None:
        with _one_attempt():
            self._client.chat_postMessage(
                channel=thread.channel, thread_ts=thread.ts, reply_broadcast=broadcast, **payload
            )

    def rewrite(self, thread: Thread, payload: Payload) -> None:
        with _one_attempt():
            self._client.chat_update(
                channel=thread.channel, ts=thread.ts, text=payload["text"], blocks=payload["blocks"]
            )

    def attach(self, thread: Thread, png: bytes, title: str) -> None:
        with _one_attempt():
            self._client.files_upload_v2(
                channel=thread.channel, thread_ts=thread.ts, file=png, filename="chart.png", title=title
            )

    def check(self) -> str:
        with _one_attempt():
            identity = self._client.auth_test()
        headers = {name.lower(): value for name, value in identity.headers.items()}
        scopes = re.split(r",\s*", headers.get("x-oauth-scopes", "chat:write,files:write"))
        if "chat:write" not in scopes:
            raise Undelivered(identity.status_code, "missing_scope")
        lacking = "" if "files:write" in scopes else ", but pages get no chart without the scope files:write"
        return f"signed in as {identity.get('user', 'a bot')}{lacking}"


@contextmanager
def _one_attempt() -> Iterator[None]:
    try:
        yield
    except SlackApiError as error:
        response = error.response
        code = response.data.get("error") if isinstance(response.data, dict) else ""
        raise Undelivered(response.status_code, code, _retry_after(response.headers)) from None
    except (OSError, HTTPException, SlackClientError, ValueError):
        raise Undelivered(None) from None


def _retry_after(headers: Mapping[str, Any]) -> str | None:
    return headers.get("Retry-After") or headers.get("retry-after")
