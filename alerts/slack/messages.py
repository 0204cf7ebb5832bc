"""Each message that driftpanel sends, laid out as a Slack payload. A page's words are in `page_wording`."""

from collections.abc import Sequence
from datetime import datetime

from alerts import page_wording as wording
from alerts import phrases
from alerts.slack import blocks
from alerts.slack.blocks import Payload
from alerts.values import IncidentSummary, PageSummary


def opening(page: PageSummary) -> Payload:
    """A page's first message. A bot rewrites it as things change, so its dot shows the state at a glance."""
    over = all(incident.closed_at or incident.quiet for incident in page.incidents)
    dot = "🔴" if any(incident.waiting for incident in page.incidents) else "⚪" if over else "🟡"
    untouched = all(incident.waiting and not incident.worse for incident in page.incidents)
    heading, lines = wording.what_broke(page)
    body = [
        *([] if untouched else [blocks.paragraph(f"Now: {wording.states(page.incidents)}.")]),
        *([] if over else blocks.pings(page.mentions)),
        blocks.caption(heading),
        *blocks.listed(lines),
        *blocks.labelled(wording.edit_text(page), limit=1500),
        *blocks.labelled(wording.facts(page)),
        *([blocks.DIVIDER, *blocks.labelled(wording.example_texts(page.example))] if page.example else []),
        *([] if over else _what_to_do(page)),
        *blocks.link(page.link, "Open the dashboard for this period"),
    ]
    return _page_message(page, dot, wording.first_line(page), wording.second_line(page), body)


def reminder(page: PageSummary) -> Payload:
    body = [*blocks.pings(page.mentions), *_listed(page.incidents), *_what_to_do(page)]
    return _page_message(
        page, "🔴", f"Still open: {wording.first_line(page)}", wording.second_line(page), body
    )


def ending(page: PageSummary) -> Payload:
    dot = "🟢" if all(incident.state == "recovered" for incident in page.incidents) else "⚪"
    link = blocks.link(page.link, "Open the dashboard")
    body = [blocks.caption("What happened"), *_listed(page.incidents), *link]
    return _page_message(page, dot, *wording.ending(page.incidents), body)


def update(page: PageSummary, event: str, incidents: Sequence[int]) -> Payload:
    """A reply in the page's thread."""
    concerned = [incident for incident in page.incidents if incident.id in incidents]
    title = _title(page, wording.update(event, concerned))
    pings = blocks.pings(page.mentions) if event in ("joined", "worse") else []
    return blocks.message([title], [blocks.paragraph(title), *pings, *_listed(concerned)])


def notice(page: PageSummary) -> Payload:
    """It has no header, dot or mention, so that nobody takes it for a page."""
    title, line = wording.notice_lines(page)
    body = [
        blocks.paragraph(f"{title}. {line}"),
        *_listed(page.incidents),
        *blocks.labelled(wording.example_texts(page.example) if page.example else {}),
        _next(page, wording.notice_next_step(page)),
        *blocks.link(page.link, "Open the dashboard for this period"),
    ]
    return blocks.message([title, wording.one_line(page.lead)], body)


def chart_title(page: PageSummary, metric: str) -> str:
    return blocks.escape(_title(page, f"{phrases.metric_name(metric)} on {wording.place(page.lead)}"), 200)


def health_alert(problem: str, since: datetime) -> Payload:
    title = "⚠️ driftpanel needs attention"
    note = f"Since {phrases.moment(since)}. Until this is fixed, driftpanel may miss a regression."
    return blocks.message(
        [f"{title}: {problem}"], [blocks.header(title), blocks.paragraph(problem), blocks.caption(note)]
    )


def health_alert_cleared(problem: str, since: datetime, until: datetime) -> Payload:
    title = f"🟢 driftpanel's problem is fixed, after {phrases.span(until - since)}"
    return blocks.message([title, f"It was: {problem}"], [blocks.paragraph(f"{title}. It was: {problem}")])


def digest(title: str, lines: Sequence[str], link: str | None) -> Payload:
    body = [blocks.header(title), *blocks.listed(lines, sections=3), *blocks.link(link, "Open the report")]
    return blocks.message([title, *lines[:1]], body)


def _page_message(page: PageSummary, dot: str, title: str, line: str, body: list[Payload]) -> Payload:
    title = f"{dot} {_title(page, title)}"
    label = [blocks.caption(wording.DRILL)] if page.drill else []
    others = [wording.place(incident) for incident in page.incidents[1:]]
    lines = [title, line, *([f"Also on {phrases.listing(others, most=12)}."] if others else [])]
    return blocks.message(lines, [blocks.header(title), blocks.paragraph(line), *label, *body])


def _title(page: PageSummary, words: str) -> str:
    return f"[DRILL] {words}" if page.drill else words


def _listed(incidents: Sequence[IncidentSummary]) -> list[Payload]:
    return blocks.listed([wording.one_line(incident) for incident in incidents])


def _what_to_do(page: PageSummary) -> list[Payload]:
    return [blocks.DIVIDER, _next(page, wording.next_step(page))]


def _next(page: PageSummary, step: str) -> Payload:
    lines = [f"{why}: `{blocks.escape(command, 250)}`" for why, command in wording.commands(page)]
    return blocks.markup("\n".join([f"*Next:* {step}", *lines]))
