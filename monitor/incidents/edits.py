"""What the edit behind an incident was. It is looked up in the probes, so erased text stays erased."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlmodel import Session, col, select

from alerts.phrases import listing
from detectors.conversation import JsonObject
from detectors.policy.live import LiveLane
from detectors.policy.model_switch import SWITCHED
from detectors.policy.revision_name import RevisionName
from monitor.config import Config
from monitor.providers import bodies
from monitor.routes.permissions import may_share, may_store
from monitor.routes.prompt_templates.comparison import ChangedLines, changed_sentences, changed_settings
from monitor.routes.prompt_templates.prompt_text import words
from monitor.routes.prompt_templates.revisions import PARAMETERS
from monitor.routes.router import first_message, system_prompt
from monitor.store.incidents import Incident
from monitor.store.panels import HOLDS_TEXT
from monitor.store.tables import Probe, Watch

_MOST_PROBES, _MOST_LINES, _LONGEST_LINE = 200, 6, 200
# These hold the application's own words, so only their kind is named.
_WORDED = {
    **dict.fromkeys(("tools", "functions", "toolConfig"), "the tools"),
    **dict.fromkeys(
        ("response_format", "text", "output_format", "output_config", "outputConfig"), "the output schema"
    ),
    **{name: f"`{name}`" for name in ("stop", "stop_sequences", "logit_bias", "function_call")},
}
_API_PATHS = PARAMETERS - _WORDED.keys() | {
    *("reasoning.effort", "thinking.type", "thinking.budget_tokens"),
    *("text.verbosity", "output_config.effort", "tool_choice.type"),
    *(f"generationConfig.{name}" for name in ("temperature", "topP", "topK", "maxOutputTokens")),
    *(f"inferenceConfig.{name}" for name in ("temperature", "topP", "maxTokens")),
    *("generationConfig.thinkingConfig.thinkingBudget", "outputConfig.effort"),
}
_API_WORDS = ("none", "minimal", "low", "medium", "high", "auto", "any", "required", "enabled", "disabled")


@dataclass(frozen=True)
class EditDescription:
    what: str  # Such as "the system prompt and `temperature` from 0 to 1". It holds nobody's text.
    difference: list[str] | None  # Redacted lines that start with `-` or `+`, if the route shares examples.


def edit_of(session: Session, config: Config, incident: Incident, watch: Watch) -> EditDescription | None:
    """None if no edit came with the incident, or if nothing is left that shows which."""
    lane = LiveLane.from_json(watch.live)
    edits = {logged.declared.onset for logged in lane.signal.changes.values() if logged.edited}
    if incident.cause != "prompt" and edits.isdisjoint(change.onset for change in incident.changes):
        return None
    probes = _by_revision(session, config, watch.route, watch.id)
    if (switch := lane.signal.switch) and any(each.startswith(SWITCHED) for each in incident.evidence):
        earlier = _by_revision(session, config, watch.route, switch.old_watch)
        parts = list(_compared(probes, list(probes)[-1:], earlier)) if switch.with_edit else []
        return _described(config, watch, [f"the model from {switch.old} to {switch.new}"], parts)
    new, old = lane.revisions.edits_near(incident.onset.timestamp(), incident.updated_at.timestamp())
    parts = list(_compared(probes, new, {name: probes[name] for name in old if name in probes}))
    return _described(config, watch, [] if parts else _by_names_alone(new, old), parts)


def _described(
    config: Config, watch: Watch, names: Sequence[str], parts: Sequence[tuple[str, ChangedLines]]
) -> EditDescription | None:
    names = list(dict.fromkeys([*names, *(name for name, _ in parts)]))
    if not names:
        return None
    difference = _shown([lines for _, lines in parts]) if may_share(config, watch.route) else None
    return EditDescription(listing(names, most=len(names)), difference)


def _by_revision(session: Session, config: Config, route: str, watch_id: int) -> dict[str, list[Probe]]:
    """The newest first, retired ones included."""
    stored = select(Probe).filter_by(watch_id=watch_id, pinned=False).where(HOLDS_TEXT)
    probes = defaultdict(list)
    if may_store(config, route):
        for probe in session.exec(stored.order_by(col(Probe.id).desc()).limit(_MOST_PROBES)):
            probes[probe.revision].append(probe)
    return dict(probes)


def _compared(
    probes: dict[str, list[Probe]], new: Sequence[str], old: dict[str, list[Probe]]
) -> Iterator[tuple[str, ChangedLines]]:
    """Each new revision against the one that it was made from: the latest of those that are most like it."""
    vocabulary = {name: _words_in(its[0]) for name, its in old.items()}
    for name in (name for name in new if name in probes and old):
        own = _words_in(probes[name][0])
        source = max(
            old, key=lambda other: len(own & vocabulary[other]) / (len(own | vocabulary[other]) or 1)
        )
        yield from _parts(old[source], probes[name])


def _words_in(probe: Probe) -> set[str]:
    name = RevisionName.parse(probe.revision)
    system = system_prompt(bodies.prompt_of(probe.api, probe.request))
    return {*words(system), name.setup, f"kind {name.kind}"}


def _parts(old: Sequence[Probe], new: Sequence[Probe]) -> Iterator[tuple[str, ChangedLines]]:
    before, after = (RevisionName.parse(side[0].revision) for side in (old, new))
    prompts = [[bodies.prompt_of(probe.api, probe.request) for probe in side] for side in (old, new)]
    if before.setup != after.setup:
        if any(lines := changed_sentences(*(list(map(system_prompt, side)) for side in prompts))):
            yield "the system prompt", lines
        yield from _parameters([probe.request for probe in old], [probe.request for probe in new])
    if before.wording != after.wording:
        messages = [list(dict.fromkeys(map(first_message, side))) for side in prompts]
        lines = changed_sentences(*messages) if min(map(len, messages)) > 1 else ChangedLines([], [])
        if any(lines) or before.setup == after.setup:
            yield "the message template", lines


def _parameters(old: Sequence[JsonObject], new: Sequence[JsonObject]) -> Iterator[tuple[str, ChangedLines]]:
    for name in sorted(PARAMETERS):
        sides = ([request.get(name) for request in side] for side in (old, new))
        for path, values in changed_settings(name, *sides).items():
            if path in _API_PATHS and all(not isinstance(each, str) or each in _API_WORDS for each in values):
                yield "`{}` from {} to {}".format(path, *map(_spelt, values)), ChangedLines([], [])
            else:
                lines = ([] if each is None else [f"{path}: {_spelt(each)}"] for each in values)
                yield _WORDED.get(name, f"`{name}`"), ChangedLines(*lines)


def _spelt(value: Any) -> str:
    return "unset" if value is None else value if isinstance(value, str) else json.dumps(value)


def _by_names_alone(new: Sequence[str], old: Sequence[str]) -> list[str]:
    """Without probes, the revisions' digests still tell which half of the request changed."""
    setups = {RevisionName.parse(name).setup for name in old}
    kinds = (
        "the message template"
        if RevisionName.parse(name).setup in setups
        else "the system prompt or parameters"
        for name in new
    )
    return list(dict.fromkeys(kinds))


def _shown(parts: Sequence[ChangedLines]) -> list[str] | None:
    """A rewrite shows some of what went and some of what came."""
    counts = [Counter(line for part in parts for line in part[side]) for side in (0, 1)]
    # Where several prompts were edited alike, a line that only one shows is how it differs from the others.
    least = min(max((count for side in counts for count in side.values()), default=0), 2)
    removed, added = ([line for line in side if side[line] >= least] for side in counts)
    marked = [f"- {line}" for line in removed[: max(_MOST_LINES // 2, _MOST_LINES - len(added))]]
    marked += [f"+ {line}" for line in added[: _MOST_LINES - len(marked)]]
    lines = [" ".join(line.split()) for line in marked]
    lines = [line if len(line) <= _LONGEST_LINE else f"{line[: _LONGEST_LINE - 1]}…" for line in lines]
    more = len(removed) + len(added) - len(lines)
    return lines + [f"… and {more} more"] * bool(more) or None
