"""Every built-in rule, by the name that YAML and the database know it by."""

from detectors.checks.catalog import (
    answers,
    behaviour,
    code,
    counts,
    documents,
    json,
    judged,
    language,
    tools,
    wording,
)
from detectors.checks.rule import Rule

_MODULES = (answers, behaviour, code, counts, documents, json, judged, language, tools, wording)

CATALOG: dict[str, type[Rule]] = {
    rule.kind: rule
    for module in _MODULES
    for rule in vars(module).values()
    if isinstance(rule, type) and issubclass(rule, Rule) and "kind" in vars(rule)
} | counts.COUNTS
