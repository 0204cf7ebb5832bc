"""One incident in full, for the terminal. Examples are always shown here, as they go nowhere else."""

from collections.abc import Iterator
from datetime import datetime
from textwrap import indent

from sqlmodel import Session

from alerts import phrases
from alerts.slack import wording
from alerts.slack.values import Example, Story
from monitor.config import Config
from monitor.incidents import evidence
from monitor.incidents.summaries import story_of
from monitor.store.incidents import Incident, Page, incidents_of
from monitor.store.tables import Watch


def gather(
    session: Session, config: Config, incident: Incident, watch: Watch, now: datetime
) -> tuple[Story, list[Example], list[int]]:
    """Its story, its examples, and the other incidents on its page."""
    story = story_of(session, config, [(incident, watch)], now)
    page = incidents_of(session, session.get_one(Page, incident.page_id)) if incident.page_id else []
    others = [other.id for other, _ in page if other.id != incident.id]
    return story, evidence.examples(session, incident, story.lead, most=3), others


def account(story: Story, examples: list[Example], others: list[int]) -> Iterator[tuple[str, str]]:
    """Headings, each with its indented text."""
    hit = story.lead
    state = [f"Incident {hit.id} is {wording.standing(hit)}."]
    if hit.reason:
        state.append(hit.reason)
    if others:
        state.append(f"It shares a page with {phrases.listing([f'#{id}' for id in others], most=20)}.")
    sections = [
        (wording.headline(story), f"{wording.byline(story)}\n{' '.join(state)}"),
        ("What moved", "\n".join(phrases.sentence(wording.figures(shift)) for shift in hit.shifts)),
        *wording.facts(story).items(),
        *(text for example in examples for text in wording.example_texts(example).items()),
        ("Dashboard", story.link or ""),
    ]
    if not hit.closed_at:
        commands = (f"{why}: {command}" for why, command in wording.commands(story)[1:])
        sections.append(("Next", "\n".join([wording.next_step(story), *commands])))
    return ((heading, indent(text, "  ")) for heading, text in sections if text)
