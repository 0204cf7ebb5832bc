"""Every built-in rule, by the name that YAML and the database know it by."""

from detectors.checks.catalog import behaviour, json, judged, tools
from detectors.checks.rule import Rule

CATALOG: dict[str, type[Rule]] = {
    rule.kind: rule
    for module in (behaviour, json, judged, tools)
    for rule in vars(module).values()
    if isinstance(rule, type) and issubclass(rule, Rule) and "kind" in vars(rule)
}
