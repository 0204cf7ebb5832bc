import html
from dataclasses import replace
from datetime import UTC, datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from alerts.slack import blocks, messages
from alerts.slack.chart import draw_chart
from alerts.values import ExampleReplies, Fault, IncidentSummary, PageSummary
from detectors.findings import Change
from detectors.observation import Metric
from tests.support.slack import breaches

NOW = datetime(2027, 1, 4, 12, tzinfo=UTC)
CHANGE = Change(Metric.FORMAT, 0, 0.96, 0.41, (-0.6, -0.5), 300, 90)

pieces = st.sampled_from(["&", "<", ">", "<!channel>", "&amp;", "`", "\n", " ", "界", "😀", "word "])
texts = st.builds(
    lambda parts, times: "".join(parts) * times, st.lists(pieces, max_size=4), st.integers(1, 900)
)
seeded = settings(derandomize=True, deadline=None, max_examples=40)


@seeded
@given(texts, st.integers(20, 3000))
def test_escaped_text_fits_its_limit_and_is_whole_if_it_can_be(text, limit):
    escaped = blocks.escape(text, limit)
    assert len(escaped) <= limit
    if len(html.escape(text, quote=False)) <= limit:
        assert html.unescape(escaped) == text
    else:
        head, tail = html.unescape(escaped).split(" […] ")
        assert (text.startswith(head), text.endswith(tail)) == (True, True)


@seeded
@given(texts, st.sampled_from([1, 3, 200]))
def test_every_message_fits_slack_whatever_text_is_put_in_it(text, routes):
    incident = IncidentSummary(1, 1, text, text, text, "upstream", [CHANGE] * 9, NOW, NOW, NOW)
    incident = replace(incident, state="acknowledged", evidence=[text], host=text, handled_by=text)
    incident = replace(incident, faults=[Fault(Metric.FORMAT, "lost", "key", text, 0, 1, 3, 20)] * 9)
    page = PageSummary(
        incidents=[replace(incident, id=number) for number in range(routes)],
        now=NOW,
        config_path=text,
        edited=text,
        difference=(text,) * 7,
        suspects=(text,) * 50,
        example=ExampleReplies(text, text, text, text),
        link=f"https://grafana.example/?route={text}",
        mentions=("here",),
    )
    payloads = [
        *(message(page) for message in (messages.opening, messages.reminder, messages.ending)),
        messages.notice(page),
        messages.update(page, "worse", range(routes)),
        messages.health_alert(text, NOW),
        messages.health_alert_cleared(text, NOW, NOW),
        messages.digest(text, [text] * routes, None),
    ]
    for payload in payloads:
        assert list(breaches(payload)) == []
        assert "<!channel" not in str(payload)


def test_the_stand_in_notices_what_slack_would_refuse():
    section = {"type": "section", "text": {"type": "plain_text", "text": "<" * 3001}}
    assert set(breaches({"text": "a < b", "blocks": [section] * 51})) == {
        "over 50 blocks",
        "message too long",
        "unescaped top-level text",
        "section of 3001 characters",
        "unescaped text in a section",
    }


def test_a_list_too_long_for_slack_says_how_much_is_left_out():
    sections = blocks.listed([f"line {number} " + "x" * 90 for number in range(500)])
    *shown, last = "\n".join(section["text"]["text"] for section in sections).splitlines()
    assert last == f"… and {500 - len(shown)} more"


def test_a_chart_can_be_drawn_of_one_moment_and_of_empty_replies():
    assert draw_chart("length", [(NOW, 0.0)], NOW).startswith(b"\x89PNG")
