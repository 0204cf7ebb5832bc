"""The page is laid out in frames, since a headless window is never as narrow as a phone."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

from monitor.report.report import write_report
from tests.support.history import DAY, HOUR, MONDAY, History, fenced_from

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --dump-dom"""
MEASURE = """
function measure(frame) {
  const page = frame.contentDocument, all = query => [...page.querySelectorAll(query)];
  all("details").forEach(part => part.open = true);
  const style = element => frame.contentWindow.getComputedStyle(element);
  const behind = element => {
    const colour = style(element).backgroundColor;
    return colour == "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : colour;
  };
  return {
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    background: behind(page.body),
    colours: [...new Set(all("main :not(svg, svg *)").map(part => style(part).color + behind(part)))],
    lines: all("path.line").map(line => line.getBoundingClientRect().width),
    foreign: all("script, img, link, [src], a:not([href^='#'])").length,
    deadLinks: all("a").filter(link => !page.getElementById(link.hash.slice(1))).length,
  };
}
const measureAll = () => [...document.querySelectorAll("iframe")].map(measure);
onload = () => document.body.textContent = JSON.stringify(measureAll());
"""


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    with History(folder, privacy={"share_examples": ["*"]}) as history:
        start, onset = MONDAY - 4 * DAY, MONDAY - DAY
        watch = history.watch(
            "a_long_unbroken_route_name_" * 4, start, prompt="<script>x</script>" + "y" * 500
        )
        history.replay(watch, start, MONDAY, fenced_from(onset, share=1), logged=20)
        history.incident(watch, onset)
        history.replay(history.watch("calm", start, probes=1, state="thin"), start, MONDAY)
        write_report(history.config, history.store, folder / "report.html", MONDAY - HOUR, note="A note.")
    return (folder / "report.html").read_text()


def luminance(channels):
    linear = [
        c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in (n / 255 for n in channels)
    ]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def numbers(text):
    return [int(number) for number in re.findall(r"\d+", text)]


def contrast(colours):
    darker, lighter = sorted((luminance(numbers(colours)[:3]), luminance(numbers(colours)[3:])))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("dark", [False, True])
def test_the_page_fits_and_is_readable_on_a_phone_a_tablet_and_a_desktop(page, tmp_path, dark):
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("chromium is not on PATH")
    frames = "".join(
        f'<iframe width="{width}" srcdoc="{html.escape(page)}"></iframe>' for width in (340, 760, 1280)
    )
    harness = tmp_path / "harness.html"
    harness.write_text(f'<meta charset="utf-8"><script>{MEASURE}</script>{frames}')
    flags = [
        *FLAGS.split(),
        f"--user-data-dir={tmp_path}",
        f"--blink-settings=preferredColorScheme={int(not dark)}",
    ]
    if os.geteuid() == 0:
        flags.append("--no-sandbox")  # Chromium refuses to start as root without it.
    shown = subprocess.run([chromium, *flags, harness.as_uri()], capture_output=True, text=True, timeout=180)

    for seen in json.loads(re.search(r"<body>(.*)</body>", shown.stdout, re.DOTALL)[1]):
        assert (seen["overflow"], seen["foreign"], seen["deadLinks"]) == (0, 0, 0)
        assert (luminance(numbers(seen["background"])) < 0.1) == dark
        assert min(map(contrast, seen["colours"])) >= 4.5
        assert len(seen["lines"]) == 19
        assert min(seen["lines"]) > 150
