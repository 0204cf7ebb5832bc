"""The weekly report and Grafana."""

from monitor.config.base import EnvName, Section


class Grafana(Section):
    url: str
    token_env: EnvName | None = None


class Weekly(Section):
    enabled: bool = True
