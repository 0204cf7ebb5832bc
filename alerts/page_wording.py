"""What a page says, as plain text. `slack/messages.py` lays it out, and `incidents show` prints it."""

from collections import Counter
from collections.abc import Sequence

from alerts import phrases
from alerts.fault_wording import describe_fault, fault_with_reach
from alerts.phrases import capitalised, count, listing, movement, percent, sentence
from alerts.values import ExampleReplies, IncidentSummary, PageSummary
from detectors.findings import Change
from detectors.observation import EXPENSES, MEANINGS, Metric

DRILL = "This is a drill: the regression is fake, and no model was called."
_NEXT_STEPS = {
    "upstream": "Pin an earlier snapshot of the model, or switch to another model. Tell the provider.",
    "prompt": "Review that change to the route, and roll it back if this was not intended.",
    "traffic": "See who is sending the new requests, and whether the prompt can handle them.",
    "unknown": "Look at what changed at that time in the application and the gateway, then at the provider.",
}
# Where that metric leads, and the model is to blame.
_OWN_NEXT_STEPS = {
    Metric.REJECTED: "Change the requests so that the provider accepts them again, or move to another model.",
    Metric.LATENCY: "Check your timeouts and the provider's status page, or move to a faster deployment.",
    Metric.COST: "Check the bill, then lower the reasoning effort or the token limit, or pin a snapshot.",
}
_EXPENSE_WORDS = {Metric.LATENCY: "slower", Metric.COST: "more expensive"}
_UPDATES = {
    "joined": "Also affected",
    "worse": "Worse",
    "explained": "New cause",
    "acknowledged": "Acknowledged",
    "muted": "Muted",
    "recovered": "Recovered",
    "accepted": "Accepted",
    "dropped": "Closed",
}
_ENDINGS = {
    "noted": "a notice, which pages nobody",
    "recovered": "recovered",
    "accepted": "accepted as the new baseline",
    "dropped": "closed, but not known to have recovered",
}


def first_line(page: PageSummary) -> str:
    """What broke, where and by how much."""
    lead = page.lead
    more = f"; {others} affected" if (others := _others(page.incidents)) else ""
    if fault := _lead_fault(lead):
        return f"{capitalised(fault)} of {place(lead)}{more}"
    what = movement(lead.worst_first[0]) if lead.changes else "something changed"
    return f"{capitalised(what)} on {place(lead)}{more}"


def second_line(page: PageSummary) -> str:
    """Whose change it is, since when, and on how many replies."""
    lead, onset = page.lead, min(incident.onset for incident in page.incidents)
    when = f"Since about {phrases.moment(onset)} ({phrases.span(page.now - onset)} ago)."
    figures = [
        sentence(f"{f'{movement(change)}, ' if _lead_fault(lead) else ''}measured on {_counts(change)}")
        for change in lead.worst_first[:1]
    ]
    is_ours = page.edited and lead.cause == "prompt"
    cause = f"we changed {page.edited}" if is_ours else phrases.cause_name(lead.cause)
    return " ".join([sentence(cause), when, *figures])


def notice_lines(page: PageSummary) -> tuple[str, str]:
    """The first two lines of a post about a change that pages nobody."""
    lead, onset = page.lead, min(incident.onset for incident in page.incidents)
    expenses = [_EXPENSE_WORDS[metric] for metric in _risen_expenses(page)]
    what = f"has become {listing(expenses)}" if expenses else "has changed upstream"
    when = f"Since about {phrases.moment(onset)}. {_evidence(lead)}".strip()
    title = f"For information: {lead.model} at {lead.endpoint} {what}"
    return title, f"{when} The change is not bad enough for a page, and there will be no reminder."


def notice_next_step(page: PageSummary) -> str:
    steps = [
        f"{_OWN_NEXT_STEPS[metric]} To be paged for this, set `paging.{MEANINGS[metric].limit}`."
        for metric in _risen_expenses(page)
    ]
    return " ".join(steps) or "Nothing, unless your product depends on what changed."


def _risen_expenses(page: PageSummary) -> list[Metric]:
    risen = {change.metric for each in page.incidents for change in each.changes if change.move > 0}
    return [metric for metric in EXPENSES if metric in risen]


def what_broke(page: PageSummary) -> tuple[str, list[str]]:
    """A heading and its lines."""
    if len(page.incidents) > 1:
        return "What broke", list(map(one_line, page.incidents))
    return f"What broke (incident #{page.lead.id})", _figures(page.lead)


def facts(page: PageSummary) -> dict[str, str]:
    """Each heading with its sentences, where there are any."""
    lead = page.lead
    how = f"How it fails on {lead.route}" if len(page.incidents) > 1 else "How it fails"
    all_facts = {how: _faults(lead), "Impact": _reach(page), "Evidence": _evidence(lead)}
    return {heading: words for heading, words in all_facts.items() if words}


def edit_text(page: PageSummary) -> dict[str, str]:
    """The edit, unless the second line has said all that there is to say."""
    if not page.edited or (page.lead.cause == "prompt" and not page.difference):
        return {}
    return {"Our edit": "\n".join([sentence(f"we changed {page.edited}"), *page.difference])}


def example_texts(example: ExampleReplies) -> dict[str, str]:
    texts = {
        f"A prompt on {example.route} (redacted)": example.prompt,
        "Its reply before": example.before,
        "Its reply after": example.after,
    }
    return {heading: text or "(empty)" for heading, text in texts.items() if text is not None}


def next_step(page: PageSummary) -> str:
    if page.drill:
        return "Nothing. A real page shows the next step and the commands here."
    for change in page.lead.worst_first[:1] if page.lead.cause == "upstream" else ():
        if change.metric in _OWN_NEXT_STEPS:
            return _OWN_NEXT_STEPS[change.metric]
    return _NEXT_STEPS[page.lead.cause]


def commands(page: PageSummary) -> list[tuple[str, str]]:
    """What a person can do, each with its command line."""
    if page.drill:
        return []
    accept = "accept --page" if len(page.incidents) > 1 else "accept"
    verbs = {"Details": "show"}
    if page.lead.severity != "notice":
        verbs |= {"Reproduce": "replay", "Acknowledge": "ack", "Accept as the baseline": accept}
    lines = (phrases.command(f"incidents {verb} {page.lead.id}", page.config_path) for verb in verbs.values())
    return list(zip(verbs, lines, strict=True))


def update(event: str, incidents: Sequence[IncidentSummary]) -> str:
    """The title of a reply in the page's thread."""
    cause = f": {phrases.cause_name(incidents[0].cause)}" if event == "explained" else ""
    return f"{_UPDATES[event]}: {_places(incidents)}{cause}"


def ending(incidents: Sequence[IncidentSummary]) -> tuple[str, str]:
    """The two lines of a page that has ended."""
    endings = {incident.state for incident in incidents}
    verb = _UPDATES[endings.pop()] if endings in ({"recovered"}, {"accepted"}) else "Closed"
    metrics = dict.fromkeys(phrases.metric_name(c.metric) for each in incidents for c in each.worst_first)
    outcome = "back at the baseline" if verb == "Recovered" else states(incidents)
    reasons = dict.fromkeys(incident.reason for incident in incidents if incident.reason)
    ended = max(incident.closed_at or incident.onset for incident in incidents)
    lasted = f"It lasted {phrases.span(ended - min(incident.onset for incident in incidents))}."
    title = f"{verb}: {listing(list(metrics))} on {_places(incidents)}"
    return title, " ".join([sentence(outcome), *reasons, lasted])


def details(
    page: PageSummary, examples: Sequence[ExampleReplies], others: Sequence[int]
) -> list[tuple[str, str]]:
    """The lead incident in full, as headings and texts. `others` are the incidents that share its page."""
    lead = page.lead
    shared = f"It shares a page with {phrases.incident_numbers(others)}." if others else None
    state = " ".join(filter(None, (f"Incident {lead.id} is {_state(lead)}.", lead.reason, shared)))
    sections = [
        (first_line(page), f"{second_line(page)}\n{state}"),
        ("What changed", "\n".join(_figures(lead))),
        (
            "Also changed",
            "\n".join(sentence(movement(c)) for c in lead.changes if c.metric in lead.explained),
        ),
        *edit_text(page).items(),
        *facts(page).items(),
        *(text for example in examples for text in example_texts(example).items()),
        ("Dashboard", page.link or ""),
    ]
    if not lead.closed_at:
        lines = (f"{why}: {command}" for why, command in commands(page)[1:])
        sections.append(("Next", "\n".join([next_step(page), *lines])))
    return [(heading, text) for heading, text in sections if text]


def one_line(incident: IncidentSummary) -> str:
    state = "" if incident.waiting and not incident.worse else f" [{_state(incident)}]"
    state = "" if incident.severity == "notice" else state
    fault = f"{words}; " if (words := _lead_fault(incident)) else ""
    return f"#{incident.id} {place(incident)}: {fault}{', '.join(map(movement, incident.worst_first))}{state}"


def place(incident: IncidentSummary) -> str:
    """`support (gpt-4o)`."""
    if incident.is_a_trip:
        return f"{incident.model} at {incident.endpoint}"
    return f"{incident.route} ({incident.model}{f', host {incident.host}' if incident.host else ''})"


def states(incidents: Sequence[IncidentSummary]) -> str:
    """`acknowledged by ana`, or `2 open; 1 recovered`."""
    tally = Counter(map(_state, incidents))
    return "; ".join(f"{number} {words}" if len(tally) > 1 else words for words, number in tally.items())


def _state(incident: IncidentSummary) -> str:
    state, person = incident.state, incident.handled_by
    by = f" by {person}" if person and state in ("acknowledged", "accepted") else ""
    if incident.closed_at:
        return _ENDINGS[state] + by
    if incident.quiet:
        return "inactive, and not known to have recovered"
    if incident.muted_until:
        return f"muted until {phrases.moment(incident.muted_until)}"
    return "open, and worse than at first" if incident.worse and state == "open" else state + by


def _places(incidents: Sequence[IncidentSummary]) -> str:
    """`support (gpt-4o) and 3 more routes`."""
    return " and ".join(filter(None, (place(incidents[0]), _others(incidents))))


def _others(incidents: Sequence[IncidentSummary]) -> str:
    noun = "more model" if len({incident.route for incident in incidents}) == 1 else "more route"
    return count(len(incidents) - 1, noun) if len(incidents) > 1 else ""


def _figures(incident: IncidentSummary) -> list[str]:
    return [
        sentence(f"{movement(change)} (95% interval {phrases.interval(change)}; {_counts(change)})")
        for change in incident.worst_first
    ]


def _counts(change: Change) -> str:
    return f"{change.count_before:,} {phrases.REPLIES[change.lane]} before and {change.count_after:,} after"


def _lead_fault(incident: IncidentSummary) -> str | None:
    if incident.logged_cause:
        return f"{describe_fault('failed', 'check', incident.logged_cause)} in the logs"
    return fault_with_reach(incident.lead_fault) if incident.lead_fault else None


def _faults(incident: IncidentSummary) -> str:
    """A share of the replays would not match figures from the logs, so those get none."""
    replayed = {change.metric for change in incident.changes if change.lane == "replay"}
    return "\n".join(
        sentence(
            fault_with_reach(f) + (f", in {percent(f.after)} of replays" if f.metric in replayed else "")
        )
        for f in incident.faults
    )


def _reach(page: PageSummary) -> str:
    words = []
    if page.traffic_share and not page.lead.is_a_trip:
        requests = count(round(float(f"{page.requests_per_day:.2g}")), "request")
        volume = f", about {requests} a day" if page.requests_per_day >= 1 else ""
        words.append(f"{percent(page.traffic_share)} of watched traffic{volume}.")
    if page.suspects:
        words.append(f"Still being confirmed: {listing(page.suspects, most=8)}.")
    return " ".join(words)


def _evidence(incident: IncidentSummary) -> str:
    sentences = list(incident.evidence)
    if incident.reproduced is False and not any("reproduce" in each for each in sentences):
        sentences.append("it shows in the logs, but replays did not reproduce it")
    return " ".join(map(sentence, sentences))
