"""Models favour their own kin's writing, and a vendor's update can move judge and watched model at once."""

import re
from collections.abc import Iterable

from alerts.phrases import listing
from monitor.config import Config

_FAMILIES = {
    "openai": r"gpt|\bo\d\b",
    "anthropic": "claude|sonnet|opus|haiku",
    "google": "gemini|gemma",
    "meta": "llama",
    "mistral": "mistral|mixtral|ministral|codestral",
    "qwen": "qwen|qwq",
}


def family_of(model: str) -> str:
    """The maker where the name is a known one, else the name's first word."""
    name = model.rpartition("/")[2].lower()
    known = (family for family, pattern in _FAMILIES.items() if re.search(pattern, name))
    return next(known, re.split(r"[\W\d_]", name)[0] or name)


def family_warning(config: Config, models: Iterable[str]) -> str | None:
    judge = config.judge
    kin = sorted({model for model in models if judge and family_of(model) == family_of(judge.model)})
    if not (judge and kin):
        return None
    return (
        f"The judge, {judge.model}, is from the same family as {listing(kin)}: it may favour their replies, "
        "and change when they do. A judge from another maker is safer."
    )
