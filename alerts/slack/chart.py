"""The chart in a page's thread: one metric over time, with the onset marked."""

import io
from collections.abc import Sequence
from datetime import datetime

from PIL import Image, ImageDraw, ImageFont

from alerts import phrases

_WIDTH, _HEIGHT = 1400, 560
_LEFT, _TOP, _RIGHT, _BOTTOM = 120, 110, 1350, 480
_INK, _GRID, _BEFORE, _AFTER, _SHADE = "#454245", "#e2e2e2", "#1264a3", "#d1242f", "#fdf1f1"


def draw_chart(metric: str, points: Sequence[tuple[datetime, float]], onset: datetime) -> bytes:
    """A PNG of `points`, which are in time order."""
    start, end = min(points[0][0], onset), max(points[-1][0], onset)
    highest = max(1, *(value * 1.1 for _, value in points)) if phrases.is_amount(metric) else 1

    def x(time: datetime) -> float:
        return _LEFT + (_RIGHT - _LEFT) * ((time - start) / (end - start) if end > start else 0.5)

    def y(value: float) -> float:
        return _BOTTOM - (_BOTTOM - _TOP) * value / highest

    image = Image.new("RGB", (_WIDTH, _HEIGHT), "white")
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(24)
    _, unit = phrases.move_unit(metric)
    title = phrases.metric_name(metric).capitalize() + ("" if unit in ("points", "ms") else f", in {unit}")
    pen.text((_LEFT, 20), title, _INK, ImageFont.load_default(32))
    pen.rectangle((x(onset), _TOP, _RIGHT, _BOTTOM), _SHADE)
    pen.text((x(onset), _TOP - 12), "start", _AFTER, font, anchor="ms")
    for level in (highest * quarter / 4 for quarter in range(5)):
        pen.line((_LEFT, y(level), _RIGHT, y(level)), _GRID, 2)
        pen.text((_LEFT - 16, y(level)), phrases.level(metric, level), _INK, font, anchor="rm")
    pen.text((_LEFT, _BOTTOM + 20), phrases.moment(start), _INK, font, anchor="la")
    pen.text((_RIGHT, _BOTTOM + 20), phrases.moment(end), _INK, font, anchor="ra")
    pen.line([(x(time), y(value)) for time, value in points], _INK, 2)
    for time, value in points:
        pen.circle((x(time), y(value)), 7, _BEFORE if time < onset else _AFTER)

    png = io.BytesIO()
    image.save(png, "PNG")
    return png.getvalue()
