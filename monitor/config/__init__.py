"""The config file: one module per section."""

from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import Field, PrivateAttr, ValidationError, model_validator

from monitor.config.base import EnvName, Section
from monitor.config.compare import Compare
from monitor.config.daemon import Daemon
from monitor.config.endpoints import Endpoint, Endpoints
from monitor.config.judge import Judge
from monitor.config.privacy import Privacy
from monitor.config.replay import Paging, Replay
from monitor.config.reports import Grafana, Weekly
from monitor.config.routes import Route
from monitor.config.slack import Slack
from monitor.config.source import Source
from monitor.errors import UserError


class Alerts(Section):
    slack: Slack | None = None
    grafana: Grafana | None = None
    weekly: Weekly = Field(default_factory=Weekly)


class Config(Section):
    database: str = "sqlite:///driftpanel.db"
    database_env: EnvName | None = None  # For a URL that holds a password; it wins over `database`.
    source: Source = Field(default_factory=Source)
    endpoints: Endpoints = ()
    replay: Replay = Field(default_factory=Replay)
    paging: Paging = Field(default_factory=Paging)
    privacy: Privacy = Field(default_factory=Privacy)
    routes: dict[str, Route] = Field(default_factory=dict)
    alerts: Alerts = Field(default_factory=Alerts)
    daemon: Daemon = Field(default_factory=Daemon)
    compare: Compare = Field(default_factory=Compare)
    judge: Judge | None = None
    _path: Path = PrivateAttr(Path("driftpanel.yaml"))

    @model_validator(mode="after")
    def _judge_has_an_endpoint(self) -> Self:
        if self.judge and all(endpoint.name != self.judge.endpoint for endpoint in self.endpoints):
            raise ValueError(f"the judge's endpoint `{self.judge.endpoint}` is not under `endpoints`; add it")
        return self

    @property
    def path(self) -> Path:
        return self._path

    def endpoint(self, name: str) -> Endpoint:
        return next(endpoint for endpoint in self.endpoints if endpoint.name == name)

    def route(self, name: str) -> Route:
        """The settings under the route's own name, else under the first pattern that it matches."""
        patterns = (pattern for pattern in self.routes if fnmatchcase(name, pattern))
        return self.routes.get(name if name in self.routes else next(patterns, name), _DEFAULT_ROUTE)

    def is_judged(self, route: str) -> bool:
        return bool(self.judge and self.judge.covers(route)) and not self.route(route).numbers_only

    def shares_examples(self, route: str) -> bool:
        return any(fnmatchcase(route, pattern) for pattern in self.privacy.share_examples)


_DEFAULT_ROUTE = Route()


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
    return parse_config(read_yaml(path, mend="`driftpanel init` writes a config"), path)


def first_problem(path: Path, error: ValidationError) -> UserError:
    first = error.errors()[0]
    where = ".".join(map(str, first["loc"])) or "top level"
    return UserError(f"{path}: {where}: {first['msg'].removeprefix('Value error, ')}")


def read_yaml(path: Path, mend: str) -> Any:
    """`mend` is the advice for a file that cannot be opened."""
    try:
        return yaml.load(path.read_bytes(), _StrictLoader) or {}
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}; {mend}") from None
    except yaml.MarkedYAMLError as error:
        # Its own message quotes the line, which may hold a password.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UserError(f"{path}: line {line} is not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, RecursionError):
        raise UserError(f"{path} is not YAML in UTF-8; save it as that") from None
