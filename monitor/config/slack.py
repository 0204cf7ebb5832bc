"""Where pages go."""

from monitor.config.base import EnvName, Section


class Slack(Section):
    webhook_url_env: EnvName | None = None
