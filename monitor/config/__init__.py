"""The config file: one module per section. The text under each key becomes docs/config.md."""

from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import Field, PrivateAttr, ValidationError, model_validator

from detectors.names import is_named
from detectors.policy.settings import DAY, Settings
from monitor.config.base import EnvName, LocalPath, Section, is_pattern
from monitor.config.compare import CompareConfig
from monitor.config.daemon import DaemonConfig
from monitor.config.endpoints import Endpoint, Endpoints
from monitor.config.judge import JudgeConfig
from monitor.config.privacy import PrivacyConfig
from monitor.config.replay import PagingConfig, ReplayConfig
from monitor.config.reports import GrafanaConfig, WeeklyConfig
from monitor.config.routes import RouteConfig
from monitor.config.slack import SlackConfig
from monitor.config.source import SourceConfig
from monitor.errors import UserError


class AlertsConfig(Section):
    slack: SlackConfig | None = None
    """Give a webhook or a bot. Without Slack, pages go to the daemon's log."""
    grafana: GrafanaConfig | None = None
    """Needs PostgreSQL."""
    weekly: WeeklyConfig = Field(default_factory=WeeklyConfig)
    """The weekly report."""


class Config(Section):
    database: str = "sqlite:///driftpanel.db"
    """SQLite, or `postgresql://USER@HOST/NAME`. Grafana and several replicas need PostgreSQL."""
    database_env: EnvName | None = None
    """A database URL with a password. Wins over `database`."""
    key_file: LocalPath | None = None
    """The secret key, made if missing. Default: in `~/.local/state/driftpanel`. `DRIFTPANEL_KEY` wins."""
    source: SourceConfig = Field(default_factory=SourceConfig)
    """Where the logs are. Give `file` or `kafka`."""
    endpoints: Endpoints = ()
    """A list of the servers that get replays. No two may serve the same logged model."""
    replay: ReplayConfig = Field(default_factory=ReplayConfig)
    """How much is replayed."""
    paging: PagingConfig = Field(default_factory=PagingConfig)
    """How large a change must be. Reports, `compare` and `backtest` use the same limits."""
    privacy: PrivacyConfig = Field(default_factory=PrivacyConfig)
    """What is read, redacted, stored and shown."""
    routes: dict[str, RouteConfig] = Field(default_factory=dict)
    """Settings by route name or pattern. A route need not be listed to be watched."""
    alerts: AlertsConfig = Field(default_factory=AlertsConfig)
    """Where results go."""
    daemon: DaemonConfig = Field(default_factory=DaemonConfig)
    """The daemon's own health."""
    compare: CompareConfig = Field(default_factory=CompareConfig)
    """Limits for one run of `compare`."""
    judge: JudgeConfig | None = None
    """A second model that answers what rules cannot. It spends from `replay.budget`."""
    _path: Path = PrivateAttr(Path("driftpanel.yaml"))

    @model_validator(mode="after")
    def _judge_has_an_endpoint(self) -> Self:
        if self.judge and all(endpoint.name != self.judge.endpoint for endpoint in self.endpoints):
            raise ValueError(f"the judge's endpoint `{self.judge.endpoint}` is not under `endpoints`; add it")
        return self

    @property
    def path(self) -> Path:
        return self._path

    def policy(self, *, paced: bool = True) -> Settings:
        replay = self.replay
        return Settings(
            daily_cap=replay.budget.per_day,
            carries_over=replay.budget.in_dollars,
            every=replay.every.total_seconds(),
            panel_size=replay.panel_size,
            per_cycle=replay.per_cycle,
            probe_life=min(replay.probe_life, self.privacy.retention).total_seconds(),
            sampled_per_day=self.source.sample_size * DAY / self.source.every.total_seconds(),
            paced=paced,
            **dict(self.paging),
        )

    def endpoint(self, name: str) -> Endpoint:
        return next(endpoint for endpoint in self.endpoints if endpoint.name == name)

    def entries_for(self, route: str) -> list[str]:
        """The keys under `routes` that apply: the route's own name, then each pattern that it matches."""
        patterns = [pattern for pattern in self._patterns if pattern != route and fnmatchcase(route, pattern)]
        return [route, *patterns] if route in self.routes else patterns

    def route(self, name: str) -> RouteConfig:
        """Each setting comes from the first entry that gives it. `numbers_only` holds if any sets it."""
        entries = [self.routes[key] for key in reversed(self.entries_for(name))]
        settings = {key: getattr(entry, key) for entry in entries for key in entry.model_fields_set}
        private = is_named(name.casefold(), self._private)
        return _DEFAULT_ROUTE.model_copy(update=settings | {"numbers_only": private})

    @cached_property
    def _patterns(self) -> list[str]:
        return [key for key in self.routes if is_pattern(key)]

    @cached_property
    def _private(self) -> list[str]:
        """Letter case is ignored here, since a slip in it must not let text out."""
        return [key.casefold() for key, entry in self.routes.items() if entry.numbers_only]


_DEFAULT_ROUTE = RouteConfig()


class _StrictLoader(yaml.SafeLoader):
    """YAML would let the second of two `privacy:` sections silently replace the first."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if (name := str(key.value)) in seen:
                raise yaml.MarkedYAMLError(problem=f"`{name}` is given twice", problem_mark=key.start_mark)
            seen.add(name)
        return node


def parse_config(settings: Any, path: Path) -> Config:
    """Validate `settings` as if they had been read from `path`."""
    try:
        config = Config.model_validate(settings, context={"folder": path.parent})
    except ValidationError as error:
        raise first_problem(path, error) from None
    config._path = path
    return config


def load_config(path: Path | None) -> Config:
    """The config in `path`; all defaults without one."""
    if path is None:
        return Config()
    return parse_config(read_yaml(path, fix="`driftpanel init` writes a config"), path)


def first_problem(path: Path, error: ValidationError) -> UserError:
    first = error.errors()[0]
    where = ".".join(map(str, first["loc"])) or "top level"
    return UserError(f"{path}: {where}: {first['msg'].removeprefix('Value error, ')}")


def read_yaml(path: Path, fix: str) -> Any:
    """`fix` is the advice for a file that cannot be opened."""
    try:
        return yaml.load(path.read_bytes(), _StrictLoader) or {}
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}; {fix}") from None
    except yaml.MarkedYAMLError as error:
        # Its own message quotes the line, which may hold a password.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UserError(f"{path}: line {line} is not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, RecursionError):
        raise UserError(f"{path} is not YAML in UTF-8; save it as that") from None
