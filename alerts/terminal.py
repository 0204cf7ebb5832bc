"""A payload as text for a terminal."""

import html
import re

from alerts.slack.blocks import Payload

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def as_text(payload: Payload) -> str:
    lines: list[str] = []
    indent = ""
    for block in payload["blocks"]:
        if block["type"] == "divider":
            lines.append("")
            indent = ""
        elif block["type"] == "context":
            lines += ["", *map(_words, block["elements"])]
            indent = "  "
        else:
            lines += (indent + line for line in _words(block["text"]).split("\n"))
    return printable(re.sub(r"\n{3,}", "\n\n", "\n".join(lines)))


def printable(text: str) -> str:
    """Without control characters, by which a model's reply could command the terminal."""
    return _CONTROL.sub("", text.replace("\r\n", "\n"))


def _words(text: Payload) -> str:
    words: str = text["text"]
    if text["type"] == "mrkdwn":
        words = re.sub(r"<([^|>]+)\|([^>]+)>", r"\2: \1", words)
        words = re.sub(r"<[!@](?:subteam\^)?(\w+)>", r"@\1", words)
        words = re.sub(r"^\*(.+?)\*", r"\1", words).replace("`", "")
    return html.unescape(words)
