"""A route's checks: those inferred from its prompts, as the user's config amends them."""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from importlib.metadata import entry_points
from typing import Any

import orjson

from detectors.checks import SCORER_VERSION, BadRuleError, Check, Checklist, Rule, compose
from detectors.checks.catalog import CATALOG
from detectors.checks.catalog.expected import Expected
from detectors.checks.catalog.judged import Question
from detectors.checks.checklist import Catalog
from detectors.checks.composition import nearest
from detectors.checks.parsing import PARSER_VERSION
from detectors.conversation import JsonObject, Prompt
from detectors.inference import infer
from detectors.names import is_named
from detectors.observation import RATES, Metric
from monitor.config import Config
from monitor.errors import UserError
from monitor.logs.exchange import Exchange

ENTRY_POINT_GROUP = "driftpanel.checks"
QUESTIONED = "questioned"  # Set in a probe's stored checks once questions have been written for it.
WRITTEN = "judged_"  # The name of each such question starts so.
_ACTIONS = ["add", "override", "mute"]


@dataclass(frozen=True, slots=True)
class _Amendments:
    added: tuple[Check, ...]
    dropped: tuple[str, ...]  # Patterns for the names of inferred checks.
    version: str

    def applied_to(self, inferred: Checklist) -> Checklist:
        kept = (c for c in inferred.checks if not is_named(c.name, self.dropped))
        return Checklist.of((*self.added, *kept))  # The user's come first, so that their names stand.


class Scorer:
    """Raises UserError at once if any route's rules are wrong."""

    def __init__(self, config: Config) -> None:
        self._config = config
        plugins, self._plugin_versions = _installed_rules()
        self._catalog: Catalog = {**plugins, **CATALOG}
        try:
            self._amendments = {
                name: self._read(route.checks, f"routes.{name}.checks")
                for name, route in config.routes.items()
                if route.checks
            }
        except BadRuleError as error:
            raise UserError(f"{config.path}: {error}") from None

    def checklist(self, route: str | None, prompt: Prompt, expected: object = None) -> Checklist:
        amendments = self._for(route)
        checklist = amendments.applied_to(infer(prompt)) if amendments else infer(prompt)
        if expected is None:
            return checklist
        return Checklist.of((Check(Expected.kind, Expected(expected)), *checklist.checks))

    def version(self, route: str | None) -> str:
        """Changes whenever the route's verdicts could, so that stored checks are looked over."""
        amendments = self._for(route)
        return amendments.version if amendments else SCORER_VERSION

    def load(self, stored: JsonObject) -> Checklist:
        """A stored checklist, with the rules that users have registered."""
        return Checklist.from_json(stored, self._catalog)

    def dump(self, checklist: Checklist, route: str) -> JsonObject:
        """For storing, with the version of each rule that is not a built-in one as first written."""
        versions = {check.rule.kind: self._rule_version(check.rule) for check in checklist.checks}
        versions |= {"habits": self._habits_version(route)}
        return checklist.to_json() | {"versions": {kind: each for kind, each in versions.items() if each}}

    def signatures(self, route: str, checklists: Iterable[Checklist]) -> dict[str, Metric]:
        """For each kind of check among these, a word that changes when it does and holds no prompt's text."""
        amendments = self._for(route)
        own = {check.name: repr(check) for check in amendments.added} if amendments else {}
        checks = {check.name: check for checklist in checklists for check in checklist.checks}
        facts = {
            repr((name, own.get(name), self._rule_version(c.rule))): c.metric for name, c in checks.items()
        }
        facts |= {f"habits {self._habits_version(route)}": Metric.SHAPE, "compact JSON": Metric.LENGTH}
        return {sha256(fact.encode()).hexdigest()[:8]: metric for fact, metric in facts.items()}

    def differences(self, old: JsonObject, new: JsonObject) -> set[Metric]:
        """The metrics on which two stored checklists could score one reply differently."""
        after = self.load(new)
        try:
            before = self.load(old)
        except (ValueError, LookupError, TypeError):
            return set(RATES)
        was, now = old.get("versions", {}), new["versions"]
        rewritten = {c.metric for c in after.checks if was.get(c.rule.kind) != now.get(c.rule.kind)}
        rewritten |= {Metric.SHAPE} if was.get("habits") != now.get("habits") else set()
        return rewritten | {metric for metric in RATES if before.deciding(metric) != after.deciding(metric)}

    def _habits_version(self, route: str) -> str:
        """Habits are learnt anew when replies are parsed otherwise, or when one of them is muted."""
        muted = [
            name for name in self._config.route(route).muted if name.startswith(("shape", "answers", "*"))
        ]
        return " ".join(sorted(muted) + [str(PARSER_VERSION)] * (PARSER_VERSION > 1))

    def _rule_version(self, rule: Rule) -> str:
        as_first_written = rule.scorer_version == 1 and rule.kind in CATALOG
        return "" if as_first_written else f"{rule.scorer_version} {self._plugin_versions.get(rule.kind, '')}"

    def _for(self, route: str | None) -> _Amendments | None:
        entries = self._config.entries_for(route or "") if self._amendments else ()
        return next((self._amendments[name] for name in entries if name in self._amendments), None)

    def _read(self, written: dict[str, Any], path: str) -> _Amendments:
        if unknown := [key for key in written if key not in _ACTIONS]:
            raise BadRuleError(f"{path}: unknown key `{unknown[0]}`; {nearest(unknown[0], _ACTIONS)}")
        muted = written.get("mute") or []
        muted = [muted] if isinstance(muted, str) else muted
        if not isinstance(muted, list) or not all(isinstance(name, str) for name in muted):
            raise BadRuleError(f"{path}.mute: give a list of check names, as `driftpanel score` shows them")
        overrides = compose(written.get("override") or [], self._catalog, f"{path}.override")
        added = (*compose(written.get("add") or [], self._catalog, f"{path}.add"), *overrides)
        replaced = (pattern for check in overrides for pattern in (check.name, f"{check.name}_[0-9]*"))
        dropped = (*sorted(muted), *replaced)
        added = tuple(c for c in added if c.name not in muted)
        releases = [self._plugin_versions.get(check.rule.kind) for check in added]
        digest = sha256(orjson.dumps([Checklist(added).to_json(), dropped, releases])).hexdigest()
        return _Amendments(added, dropped, f"{SCORER_VERSION}-{digest[:12]}")


def expected_of(exchange: Exchange) -> object:
    """The right answer, which a native record may give."""
    return exchange.record.get("expected") if exchange.format == "native" else None


def stored_expected(checks: JsonObject) -> object:
    first: JsonObject = next(iter(checks["checks"]), {})
    return first["rule"]["values"] if first.get("kind") == Expected.kind else None


def is_question(check: Check) -> bool:
    return isinstance(check.rule, Question)


def needs_judge(check: Check) -> bool:
    return is_question(check) or bool(check.part)


def for_the_judge(checklist: Checklist) -> list[Check]:
    return list(filter(needs_judge, checklist.checks))


def _installed_rules() -> tuple[dict[str, type[Rule]], dict[str, str]]:
    """The rules that other packages register, and those packages' versions, both by kind."""
    rules, versions = {}, {}
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        try:
            rule = entry.load()
        except Exception as error:
            problem = f"cannot load the check `{entry.name}` from {entry.value} ({type(error).__name__})"
            raise UserError(f"{problem}; fix or uninstall its package") from None
        if not (
            isinstance(rule, type) and issubclass(rule, Rule) and getattr(rule, "kind", "") == entry.name
        ):
            raise UserError(f"{entry.value} must be a detectors.checks.Rule whose `kind` is `{entry.name}`")
        rules[entry.name] = rule
        versions[entry.name] = entry.dist.version if entry.dist else ""
    return rules, versions
