"""A page's sentences, as plain text."""

import shlex
from collections import Counter
from collections.abc import Sequence

from alerts import phrases
from alerts.slack.values import Hit, Shift, Story

_NEXT_STEPS = {
    "upstream": "Pin an earlier snapshot of the model or move the traffic to another, and tell the provider.",
    "prompt": "Review the route's latest prompt or parameter change, and roll it back if this was not meant.",
    "traffic": "See who is sending the new requests, and whether the prompt is fit for them.",
    "unknown": "Look at what changed at that time in the application and the gateway, then at the provider.",
}
_ENDINGS = {
    "recovered": "recovered",
    "accepted": "accepted as the new baseline",
    "dropped": "closed with no verdict, as its baseline was reset",
}


def place(hit: Hit) -> str:
    """`support (gpt-4o)`."""
    return f"{hit.route} ({hit.model}{f', host {hit.host}' if hit.host else ''})"


def places(hits: Sequence[Hit]) -> str:
    """`support (gpt-4o) and 3 more routes`."""
    if len(hits) == 1:
        return place(hits[0])
    noun = "more model" if len({hit.route for hit in hits}) == 1 else "more route"
    return f"{place(hits[0])} and {phrases.count(len(hits) - 1, noun)}"


def headline(story: Story) -> str:
    """What broke, where and by how much."""
    lead = story.lead
    what = _movement(lead.shifts[0]) if lead.shifts else "something changed"
    first, *others = story.hits
    noun = "more model" if all(hit.route == first.route for hit in others) else "more route"
    more = f"; {phrases.count(len(others), noun)} hit" if others else ""
    return phrases.sentence(f"{what} on {place(lead)}{more}").removesuffix(".")


def byline(story: Story) -> str:
    """Whose change it is, since when, and on how many replies."""
    lead = story.lead
    onset = min(hit.onset for hit in story.hits)
    when = f"Since about {phrases.moment(onset)} ({phrases.span(story.now - onset)} ago)."
    counts = [phrases.sentence(f"measured on {_counts(shift)}") for shift in lead.shifts[:1]]
    return " ".join([phrases.sentence(phrases.cause_name(lead.cause)), when, *counts])


def figures(shift: Shift) -> str:
    """A shift in full, with its interval and counts."""
    return f"{_movement(shift)} (95% interval {phrases.interval(shift.metric, *shift.interval)}; {_counts(shift)})"


def summary(hit: Hit) -> str:
    """One incident in one line."""
    status = "" if hit.waiting and not hit.worse else f" [{standing(hit)}]"
    return f"#{hit.id} {place(hit)}: {', '.join(map(_movement, hit.shifts))}{status}"


def standing(hit: Hit) -> str:
    """Where an incident is in its life."""
    by = f" by {hit.handled_by}" if hit.handled_by and hit.state in ("acknowledged", "accepted") else ""
    if hit.closed_at:
        return _ENDINGS.get(hit.state, hit.state) + by
    if hit.quiet:
        return "gone quiet, not known to have recovered"
    if hit.muted_until:
        return f"muted until {phrases.moment(hit.muted_until)}"
    return "open, and worse than at first" if hit.worse and hit.state == "open" else hit.state + by


def standings(hits: Sequence[Hit]) -> str:
    """`acknowledged by ana`, or `2 open; 1 recovered`."""
    tally = Counter(map(standing, hits))
    return "; ".join(f"{number} {words}" if len(tally) > 1 else words for words, number in tally.items())


def evidence(story: Story) -> str:
    sentences = list(story.lead.evidence)
    if story.lead.reproduced is False and not any("reproduce" in each for each in sentences):
        sentences.append("it shows in the logs, but replays did not reproduce it")
    return " ".join(map(phrases.sentence, sentences))


def failures(story: Story) -> str:
    causes = (
        f"{cause.name} in {phrases.percent(cause.after)} of replays (was {phrases.percent(cause.before)})"
        for cause in story.failures
    )
    return "; ".join(causes)


def reach(story: Story) -> str:
    words = []
    if story.requests_per_day >= 1:
        requests = phrases.count(round(float(f"{story.requests_per_day:.2g}")), "request")
        words.append(f"{phrases.percent(story.traffic_share)} of watched traffic, about {requests} a day.")
    if story.suspects:
        words.append(f"Still being confirmed: {phrases.listing(story.suspects, most=8)}.")
    return " ".join(words)


def next_step(story: Story) -> str:
    if story.drill:
        return "Nothing. Had this been real, the next step and the commands to act on it would be here."
    if any(shift.metric == "rejected" for shift in story.lead.shifts):
        return (
            "The provider now refuses requests that it used to accept: change them, or move to another model."
        )
    return _NEXT_STEPS[story.lead.cause]


def commands(story: Story) -> list[tuple[str, str]]:
    """What a person can do, each with its command line."""
    if story.drill:
        return []
    verbs = {"Evidence": "show", "Reproduce": "replay", "I am on it": "ack", "New normal": "accept"}
    config = shlex.quote(story.config_path)
    return [(why, f"driftpanel incidents {verb} {story.lead.id} -c {config}") for why, verb in verbs.items()]


def outcome(story: Story) -> tuple[str, str]:
    """The two lines of a page that has ended."""
    states = {hit.state for hit in story.hits}
    verb = {"recovered": "Recovered", "accepted": "Accepted"}.get(states.pop()) if len(states) == 1 else None
    ended = max(hit.closed_at or hit.onset for hit in story.hits)
    lasted = f"It lasted {phrases.span(ended - min(hit.onset for hit in story.hits))}."
    metrics = dict.fromkeys(phrases.metric_name(shift.metric) for hit in story.hits for shift in hit.shifts)
    verdict = "back at the baseline" if verb == "Recovered" else standings(story.hits)
    title = f"{verb or 'Closed'}: {phrases.listing(list(metrics))} on {places(story.hits)}"
    return title, f"{phrases.sentence(verdict)} {lasted}"


def _movement(shift: Shift) -> str:
    return phrases.movement(shift.metric, shift.before, shift.after)


def _counts(shift: Shift) -> str:
    noun = "logged replies" if shift.lane == "live" else "replays"
    return f"{shift.count_before:,} {noun} before and {shift.count_after:,} after"
