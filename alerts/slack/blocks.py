"""Block Kit, built so that no text can ping, link or format, and none can pass Slack's limits."""

import html
from collections.abc import Mapping, Sequence
from typing import Any

Payload = dict[str, Any]

DIVIDER = {"type": "divider"}
_HEADER_LIMIT = 150
_SECTION_LIMIT = 2500  # Slack allows 3,000, but only about 13,000 in a whole message.
_GAP = " […] "


def escape(text: str, limit: int) -> str:
    """Escaped, and within `limit` after escaping. The middle goes, as a reply often breaks at its end."""
    escaped = html.escape(text, quote=False)
    if len(escaped) <= limit:
        return escaped
    room = limit - len(_GAP)
    head, tail = _fitting(text, room - room // 3), _fitting(text[::-1], room // 3)[::-1]
    return html.escape(head + _GAP + tail, quote=False)


def header(text: str) -> Payload:
    return {"type": "header", "text": _plain(text, _HEADER_LIMIT)}


def paragraph(text: str, limit: int = 600) -> Payload:
    return {"type": "section", "text": _plain(text, limit)}


def caption(text: str) -> Payload:
    return {"type": "context", "elements": [_plain(text, 300)]}


def markup(text: str) -> Payload:
    """For our own markup only; whatever else is in it must have been through `escape`."""
    return {"type": "section", "text": {"type": "mrkdwn", "text": text, "verbatim": True}}


def labelled(texts: Mapping[str, str], limit: int = 600) -> list[Payload]:
    return [block for label, text in texts.items() for block in (caption(label), paragraph(text, limit))]


def listed(lines: Sequence[str], sections: int = 2) -> list[Payload]:
    """As many whole lines as fit in so many sections, and how many more there are."""
    packed = [""]
    for shown, line in enumerate(escape(line, 400) for line in lines):
        if len(packed[-1]) + len(line) > _SECTION_LIMIT - 30:
            if len(packed) == sections:
                packed[-1] += f"… and {len(lines) - shown} more"
                break
            packed.append("")
        packed[-1] += f"{line}\n"
    return [paragraph(html.unescape(text.strip()), _SECTION_LIMIT) for text in packed if text.strip()]


def link(url: str | None, label: str) -> list[Payload]:
    if not url or len(target := html.escape(url.replace("|", "%7C"), quote=False)) > 1000:
        return []
    return [markup(f"<{target}|{label}>")]


def pings(mentions: Sequence[str]) -> list[Payload]:
    """Each mention is `here`, a member's id or a user group's id."""
    return [markup(" ".join(map(_ping, mentions[:30])))] if mentions else []


def message(lines: Sequence[str], blocks: Sequence[Payload]) -> Payload:
    """`lines` are what a phone's notification shows."""
    text = "\n".join(escape(line, 500) for line in lines)
    return {"text": text, "blocks": list(blocks), "unfurl_links": False, "unfurl_media": False}


def _ping(name: str) -> str:
    if name.lower() in ("here", "channel", "everyone"):
        return f"<!{name.lower()}>"
    return f"<!subteam^{name}>" if name.startswith("S") else f"<@{name}>"


def _plain(text: str, limit: int) -> Payload:
    # Slack refuses a block with no text.
    return {"type": "plain_text", "text": escape(text, limit) if text.strip() else "(empty)", "emoji": False}


def _fitting(text: str, room: int) -> str:
    """The longest start of `text` that fits once escaped."""
    for end, character in enumerate(text):
        room -= len(html.escape(character, quote=False))
        if room < 0:
            return text[:end]
    return text
