"""The prompts and replies that a report shows. Text is read only for routes that share examples."""

from collections.abc import Iterable, Sequence

from sqlmodel import Session, col, select

from alerts.values import ExampleReplies, IncidentSummary
from monitor.config import Config
from monitor.incidents import evidence
from monitor.providers import bodies
from monitor.routes.permissions import may_share
from monitor.store.tables import Probe, Replay, Watch
from monitor.store.weeks import Week

_TYPICAL_FAILURES = 3  # For each watch.
MOST_EXAMINED = 20  # Incidents, for all watches together: one bad model can open hundreds.
_LONGEST_TEXT = 2000


def incident_examples(
    session: Session, config: Config, incidents: Iterable[IncidentSummary]
) -> dict[int, ExampleReplies]:
    """By incident, a reply from before and after, for the first regressions."""
    shared = [each for each in incidents if each.severity == "regression" and may_share(config, each.route)]
    return {
        incident.id: shortened(example)
        for incident in shared[:MOST_EXAMINED]
        for example in evidence.examples(session, incident, most=1)
    }


def typical_failures(
    session: Session, config: Config, week: Week, watch: Watch, causes: Sequence[str]
) -> dict[str, ExampleReplies]:
    """For each of the commonest causes, the week's first kept reply."""
    if not may_share(config, watch.route):
        return {}
    kept = select(Replay).filter_by(watch_id=watch.id).where(col(Replay.text).is_not(None))
    first = kept.where(week.holds(Replay.sent_at)).order_by(col(Replay.sent_at)).limit(1)
    found = {}
    for cause in causes[:_TYPICAL_FAILURES]:
        replay = session.exec(first.where(Replay.cause == cause)).first()
        if replay and (probe := session.get(Probe, replay.probe_id)) and probe.request:
            prompt = bodies.prompt_of(probe.api, probe.request).text
            found[cause] = shortened(ExampleReplies(watch.route, prompt, None, replay.text or ""))
    return found


def shortened(example: ExampleReplies) -> ExampleReplies:
    before = example.before and _both_ends(example.before)
    return ExampleReplies(example.route, _both_ends(example.prompt), before, _both_ends(example.after))


def _both_ends(text: str) -> str:
    """Instructions and broken wrappings are at the ends."""
    if len(text) <= _LONGEST_TEXT:
        return text
    half = _LONGEST_TEXT // 2
    return f"{text[:half]}\n[{len(text) - _LONGEST_TEXT:,} characters left out]\n{text[-half:]}"
