"""Whoever tunes or deploys a model names it, at times after a customer. Only replays need that name."""

import re
from functools import cache

from monitor.privacy.redactor import RedactionFailed, Redactor
from monitor.routes.personal_labels import without_ids

# The base model and the job's id stay, so that the model can still be found at its provider.
_FINE_TUNED = (
    re.compile(r"(\bft:[^:]+:)[^:]*:.*?(:[^:]+(?::ckpt-step-\d+)?)$"),  # OpenAI and Mistral.
    re.compile(r"(\.ft-[0-9a-f]{32}-).+()$"),  # Azure.
)
_LEFT_OUT = "..."
_OWNERS_OWN = re.compile(r"\bft[:-]|\btunedModels/|\baccounts/(?!fireworks/)|@[\w-]+\.[a-z]{2}")
_WORD = re.compile(r"[^\W\d_]{2,}")


def shown_name(model: str, redactor: Redactor) -> str | None:
    """The name without its owner's own words, or None if no part of it can be trusted."""
    for form in _FINE_TUNED:
        if form.search(model):
            return form.sub(rf"\1{_LEFT_OUT}\2", model)
    if _OWNERS_OWN.search(model) or without_ids(model) != model:
        return None
    # Gemma and Claude are given names too, so the redactor is asked only about what no public model has.
    own = "-".join(word for word in _WORD.findall(model) if word.lower() not in _public_words())
    try:
        return model if not own or redactor.identifier(own) == own else None
    except RedactionFailed:
        return None


@cache
def _public_words() -> frozenset[str]:
    from genai_prices.data_snapshot import get_snapshot  # It is slow to load.

    names = (f"{host.id} {model.id}" for host in get_snapshot().providers for model in host.models)
    return frozenset(_WORD.findall(" ".join(names).lower()))
