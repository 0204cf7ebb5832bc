"""Draws docs/images/page.png: `python docs/render_page.py`. It needs Chromium and an emoji font.

The payload is the real one, made from invented values. The styling only imitates Slack's.
"""

import re
import subprocess
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageOps

from alerts.slack import messages
from alerts.slack.blocks import Payload
from alerts.values import ExampleReplies, Fault, IncidentSummary, PageSummary
from detectors.findings import Change
from detectors.observation import Metric

PICTURE = Path(__file__).with_name("images") / "page.png"
STYLE = """
body { margin: 20px; font: 15px/22px Lato, sans-serif; color: #1d1c1d; background: white }
div { white-space: pre-wrap; margin: 4px 0 }
.header { font-size: 18px; font-weight: 900; margin: 8px 0 }
.context { font-size: 13px; color: #616061; margin: 10px 0 -4px }
.divider { border-top: 1px solid #ddd; margin: 12px 0 }
code { font-size: 12px; color: #c01343; background: #f6f6f6; border: 1px solid #ddd; padding: 1px 3px }
a { color: #1264a3 }
"""


def typical_page() -> PageSummary:
    now = datetime(2027, 1, 5, 11, 40, tzinfo=UTC)
    invoices = IncidentSummary(
        id=17,
        watch_id=1,
        route="invoice-extraction",
        endpoint="main",
        model="acme-large",
        cause="upstream",
        onset=now - timedelta(hours=2, minutes=30),
        opened_at=now,
        updated_at=now,
        changes=[Change(Metric.ANSWERS, 0, 0.98, 0.41, (-0.66, -0.48), 1240, 120)],
        faults=[
            Fault(Metric.ANSWERS, "changed", "field", "total", 0.01, 0.5, 21, 30),
            Fault(Metric.ANSWERS, "changed", "field", "vendor", 0.01, 0.09, 4, 30),
        ],
        evidence=(
            "120 fresh replays of 30 unchanged requests differ from the earlier replies "
            "to the same requests.",
            "The logs show it too.",
        ),
    )
    triage = replace(
        invoices,
        id=18,
        route="ticket-triage",
        changes=[Change(Metric.ANSWERS, 0, 0.99, 0.8, (0, 0), 0, 0)],
        faults=[Fault(Metric.ANSWERS, "changed", "field", "priority", 0.01, 0.2, 8, 30)],
    )
    reply = '{"vendor": "Northwind Paper", "total": 412.5}'
    prompt = "Reply with JSON only: vendor and total.\nInvoice from Northwind Paper. Amount due: $412.50"
    return PageSummary(
        incidents=(invoices, triage),
        now=now,
        config_path="/etc/driftpanel/driftpanel.yaml",
        requests_per_day=48_000,
        traffic_share=0.31,
        example=ExampleReplies(invoices.route, prompt, reply, reply.replace("412.5", "41250")),
        link="https://grafana.example/d/driftpanel-watch",
    )


def as_html(block: Payload) -> str:
    """A payload's text is escaped already, and in the same way as HTML's."""
    text = block.get("text") or block.get("elements", [{"type": "plain_text", "text": ""}])[0]
    words = text["text"]
    if text["type"] == "mrkdwn":
        words = re.sub(r"<[^|>]+\|([^>]+)>", r"<a>\1</a>", words)
        words = re.sub(r"`(.+?)`", r"<code>\1</code>", re.sub(r"\*(.+?)\*", r"<b>\1</b>", words))
    return f'<div class="{block["type"]}">{words}</div>'


def main() -> None:
    body = "".join(map(as_html, messages.opening(typical_page())["blocks"]))
    with TemporaryDirectory() as folder:
        page = Path(folder, "page.html")
        page.write_text(f'<meta charset="utf-8"><style>{STYLE}</style><b>driftpanel</b>{body}', "utf-8")
        window = ["--window-size=760,1200", "--force-device-scale-factor=2", f"--user-data-dir={folder}"]
        command = [
            "chromium",
            "--headless",
            "--no-sandbox",
            *window,
            f"--screenshot={PICTURE}",
            page.as_uri(),
        ]
        subprocess.run(command, check=True, capture_output=True)
    shot = Image.open(PICTURE).convert("RGB")
    ImageOps.expand(shot.crop(ImageOps.invert(shot).getbbox()), 40, "white").save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
