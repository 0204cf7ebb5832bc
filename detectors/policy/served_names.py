"""A new fingerprint starts a short surge; a new served model gives a notice too. Neither pages."""

from collections.abc import Iterable

from detectors.findings import Finding
from detectors.policy.watch import PooledWatch

_NAMES_KEPT = 32


def follow_names(
    watch: PooledWatch, source: str, models: Iterable[str | None], fingerprints: Iterable[str | None]
) -> list[Finding]:
    state = watch.state
    if _new_names(state.names, "fingerprint", source, fingerprints):
        state.renamed = watch.cycle, "The provider's fingerprint changed at about the same time."
        watch.start_short_surge("fingerprint")
    earlier = state.names.get(f"model in {source}", [])
    if not (new := _new_names(state.names, "model", source, models)):
        return []
    sentence = f"The served model changed from {earlier[-1]} to {new[-1]}."
    state.renamed = watch.cycle, sentence
    watch.start_short_surge("model")
    if not watch.once_in(watch.settings.day, "renamed"):
        return []
    return [Finding(watch.id, "notice", "upstream", evidence=(sentence,))]


def _new_names(names: dict[str, list[str]], kind: str, source: str, given: Iterable[str | None]) -> list[str]:
    """Names that neither lane has met, once this lane has met any. The first that it meets are no change."""
    key = f"{kind} in {source}"
    known = names.get(key, [])
    new = [name for name in dict.fromkeys(given) if name and name not in known]
    if not new:
        return []
    elsewhere = [name for other, seen in names.items() if other.startswith(kind) for name in seen]
    names[key] = (known + new)[-_NAMES_KEPT:]
    return [name for name in new if known and name not in elsewhere]
