"""A page's sentences, as plain text."""

import shlex
from collections import Counter
from collections.abc import Sequence

from alerts import phrases
from alerts.slack.values import Example, Hit, Shift, Story

_NEXT_STEPS = {
    "upstream": "Pin an earlier snapshot of the model or move the traffic to another, and tell the provider.",
    "prompt": "Review the route's latest prompt or parameter change, and roll it back if this was not meant.",
    "traffic": "See who is sending the new requests, and whether the prompt is fit for them.",
    "unknown": "Look at what changed at that time in the application and the gateway, then at the provider.",
}
_ENDINGS = {
    "noted": "a notice, which pages nobody",
    "recovered": "recovered",
    "accepted": "accepted as the new baseline",
    "dropped": "closed with no verdict",
}


def place(hit: Hit) -> str:
    """`support (gpt-4o)`."""
    return f"{hit.route} ({hit.model}{f', host {hit.host}' if hit.host else ''})"


def places(hits: Sequence[Hit]) -> str:
    """`support (gpt-4o) and 3 more routes`."""
    return " and ".join(filter(None, (place(hits[0]), _others(hits))))


def headline(story: Story) -> str:
    """What broke, where and by how much."""
    lead = story.lead
    what = _movement(lead.shifts[0]) if lead.shifts else "something changed"
    more = f"; {others} hit" if (others := _others(story.hits)) else ""
    return f"{what[0].upper()}{what[1:]} on {place(lead)}{more}"


def byline(story: Story) -> str:
    """Whose change it is, since when, and on how many replies."""
    lead = story.lead
    onset = min(hit.onset for hit in story.hits)
    when = f"Since about {phrases.moment(onset)} ({phrases.span(story.now - onset)} ago)."
    counts = [phrases.sentence(f"measured on {_counts(shift)}") for shift in lead.shifts[:1]]
    return " ".join([phrases.sentence(phrases.cause_name(lead.cause)), when, *counts])


def figures(shift: Shift) -> str:
    """A shift in full, with its interval and counts."""
    interval = phrases.interval(shift.metric, *shift.interval)
    return f"{_movement(shift)} (95% interval {interval}; {_counts(shift)})"


def summary(hit: Hit) -> str:
    """One incident in one line."""
    status = "" if hit.waiting and not hit.worse else f" [{standing(hit)}]"
    return f"#{hit.id} {place(hit)}: {', '.join(map(_movement, hit.shifts))}{status}"


def standing(hit: Hit) -> str:
    """Where an incident is in its life."""
    by = f" by {hit.handled_by}" if hit.handled_by and hit.state in ("acknowledged", "accepted") else ""
    if hit.closed_at:
        return _ENDINGS[hit.state] + by
    if hit.quiet:
        return "gone quiet, not known to have recovered"
    if hit.muted_until:
        return f"muted until {phrases.moment(hit.muted_until)}"
    return "open, and worse than at first" if hit.worse and hit.state == "open" else hit.state + by


def standings(hits: Sequence[Hit]) -> str:
    """`acknowledged by ana`, or `2 open; 1 recovered`."""
    tally = Counter(map(standing, hits))
    return "; ".join(f"{number} {words}" if len(tally) > 1 else words for words, number in tally.items())


def facts(story: Story) -> dict[str, str]:
    """Each heading with its sentences, where there are any."""
    all_facts = {"How it fails": _failures(story), "Reach": _reach(story), "Evidence": _evidence(story)}
    return {heading: words for heading, words in all_facts.items() if words}


def example_texts(example: Example) -> dict[str, str]:
    texts = {
        f"A prompt on {example.route} (redacted)": example.prompt,
        "Its reply before": example.before,
        "Its reply after": example.after,
    }
    return {heading: text or "(empty)" for heading, text in texts.items() if text is not None}


def next_step(story: Story) -> str:
    if story.drill:
        return "Nothing. Had this been real, the next step and the commands to act on it would be here."
    if any(shift.metric == "rejected" for shift in story.lead.shifts):
        return "Change the requests so that the provider takes them again, or move to another model."
    return _NEXT_STEPS[story.lead.cause]


def commands(story: Story) -> list[tuple[str, str]]:
    """What a person can do, each with its command line."""
    if story.drill:
        return []
    accept = "accept --page" if len(story.hits) > 1 else "accept"
    verbs = {"Details": "show", "Reproduce": "replay", "I am on it": "ack", "New normal": accept}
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
    reasons = dict.fromkeys(hit.reason for hit in story.hits if hit.reason)
    return title, " ".join([phrases.sentence(verdict), *reasons, lasted])


def _evidence(story: Story) -> str:
    sentences = list(story.lead.evidence)
    if story.lead.reproduced is False and not any("reproduce" in each for each in sentences):
        sentences.append("it shows in the logs, but replays did not reproduce it")
    return " ".join(map(phrases.sentence, sentences))


def _failures(story: Story) -> str:
    causes = (
        f"{cause.name} in {phrases.percent(cause.after)} of replays (was {phrases.percent(cause.before)})"
        for cause in story.failures
    )
    return "; ".join(causes)


def _reach(story: Story) -> str:
    words = []
    if story.traffic_share:
        requests = phrases.count(round(float(f"{story.requests_per_day:.2g}")), "request")
        volume = f", about {requests} a day" if story.requests_per_day >= 1 else ""
        words.append(f"{phrases.percent(story.traffic_share)} of watched traffic{volume}.")
    if story.suspects:
        words.append(f"Still being confirmed: {phrases.listing(story.suspects, most=8)}.")
    return " ".join(words)


def _others(hits: Sequence[Hit]) -> str:
    noun = "more model" if len({hit.route for hit in hits}) == 1 else "more route"
    return phrases.count(len(hits) - 1, noun) if len(hits) > 1 else ""


def _movement(shift: Shift) -> str:
    return phrases.movement(shift.metric, shift.before, shift.after)


def _counts(shift: Shift) -> str:
    noun = "logged replies" if shift.lane == "live" else "replays"
    return f"{shift.count_before:,} {noun} before and {shift.count_after:,} after"
