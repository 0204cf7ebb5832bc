"""Each message that driftpanel sends, as a Slack payload."""

from collections.abc import Sequence
from datetime import datetime

from alerts import phrases
from alerts.slack import blocks, wording
from alerts.slack.blocks import Payload
from alerts.slack.values import Hit, Story

_DRILL = "This is a drill: the regression is fake, and no model was called."
_NEWS = {
    "joined": "Also hit",
    "worse": "Worse",
    "explained": "New cause",
    "acknowledged": "Acknowledged",
    "muted": "Muted",
    "recovered": "Recovered",
    "accepted": "Accepted",
    "dropped": "Closed",
}


def page(story: Story) -> Payload:
    """The first message. A bot rewrites it as things change, so its dot shows the state at a glance."""
    over = all(hit.closed_at or hit.quiet for hit in story.hits)
    dot = "🔴" if any(hit.waiting for hit in story.hits) else "⚪" if over else "🟡"
    untouched = all(hit.waiting and not hit.worse for hit in story.hits)
    body = [
        *([] if untouched else [blocks.paragraph(f"Now: {wording.standings(story.hits)}.")]),
        *([] if over else _pings(story)),
        *_what_broke(story),
        *_labelled(wording.facts(story)),
        *([blocks.divider(), *_labelled(wording.example_texts(story.example))] if story.example else []),
        *([] if over else _what_to_do(story)),
        *blocks.link(story.link, "Open the dashboard for this period"),
    ]
    return _about(story, dot, wording.headline(story), wording.byline(story), body)


def reminder(story: Story) -> Payload:
    body = [*_pings(story), *_summaries(story.hits), *_what_to_do(story)]
    return _about(story, "🔴", f"Still open: {wording.headline(story)}", wording.byline(story), body)


def ending(story: Story) -> Payload:
    dot = "🟢" if all(hit.state == "recovered" for hit in story.hits) else "⚪"
    body = [blocks.caption("What had happened"), *_summaries(story.hits)]
    return _about(story, dot, *wording.outcome(story), body + blocks.link(story.link, "Open the dashboard"))


def news(story: Story, event: str, incidents: Sequence[int]) -> Payload:
    """A reply in the page's thread."""
    hits = [hit for hit in story.hits if hit.id in incidents]
    title = f"{'[DRILL] ' * story.drill}{_NEWS[event]}: {wording.places(hits)}"
    if event == "explained":
        title += f": {phrases.cause_name(hits[0].cause)}"
    body = [*(_pings(story) if event in ("joined", "worse") else []), *_summaries(hits)]
    return blocks.message([title], [blocks.paragraph(title), *body])


def trouble(problem: str, since: datetime) -> Payload:
    title = "⚠️ driftpanel needs attention"
    note = f"Since {phrases.moment(since)}. This is about the monitor: it may miss a regression meanwhile."
    return blocks.message(
        [f"{title}: {problem}"], [blocks.header(title), blocks.paragraph(problem), blocks.caption(note)]
    )


def mended(problem: str, since: datetime, until: datetime) -> Payload:
    title = f"🟢 driftpanel's trouble is over, after {phrases.span(until - since)}"
    return blocks.message([title, f"It was: {problem}"], [blocks.paragraph(f"{title}. It was: {problem}")])


def digest(title: str, lines: Sequence[str], link: str | None) -> Payload:
    body = [blocks.header(title), *blocks.listed(lines, sections=3), *blocks.link(link, "Open the report")]
    return blocks.message([title, *lines[:1]], body)


def _about(story: Story, dot: str, title: str, line: str, body: list[Payload]) -> Payload:
    title = f"{dot} {'[DRILL] ' * story.drill}{title}"
    label = [blocks.caption(_DRILL)] if story.drill else []
    others = [wording.place(hit) for hit in story.hits[1:]]
    lines = [title, line, *([f"Also on {phrases.listing(others, most=12)}."] if others else [])]
    return blocks.message(lines, [blocks.header(title), blocks.paragraph(line), *label, *body])


def _pings(story: Story) -> list[Payload]:
    return [blocks.marked(blocks.pings(story.mentions))] if story.mentions else []


def _summaries(hits: Sequence[Hit]) -> list[Payload]:
    return blocks.listed([wording.summary(hit) for hit in hits])


def _what_broke(story: Story) -> list[Payload]:
    if len(story.hits) > 1:
        return [blocks.caption("What broke"), *_summaries(story.hits)]
    lines = [phrases.sentence(wording.figures(shift)) for shift in story.lead.shifts]
    return [blocks.caption(f"What broke (incident #{story.lead.id})"), *blocks.listed(lines)]


def _labelled(texts: dict[str, str]) -> list[Payload]:
    parts = ((blocks.caption(label), blocks.paragraph(text)) for label, text in texts.items())
    return [block for part in parts for block in part]


def _what_to_do(story: Story) -> list[Payload]:
    lines = [f"{why}: `{blocks.inert(command, 250)}`" for why, command in wording.commands(story)]
    return [blocks.divider(), blocks.marked("\n".join([f"*Next:* {wording.next_step(story)}", *lines]))]
