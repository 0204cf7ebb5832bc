"""Every built-in rule, by the name that YAML and the database know it by."""

from importlib import import_module
from pkgutil import iter_modules

from detectors.checks.catalog.counts import COUNTS
from detectors.checks.rule import Rule

CATALOG: dict[str, type[Rule]] = {
    rule.kind: rule
    for module in iter_modules(__path__)
    for rule in vars(import_module(f"{__name__}.{module.name}")).values()
    if isinstance(rule, type) and issubclass(rule, Rule) and "kind" in vars(rule)
} | COUNTS
