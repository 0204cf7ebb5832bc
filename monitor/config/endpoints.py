"""Where replays are sent."""

from pydantic import PositiveInt

from monitor.config.base import EnvName, Names, Section
from monitor.wire.answer import ApiName


class Endpoint(Section):
    name: str
    api: ApiName = "openai-chat"
    base_url: str
    api_key_env: EnvName | None = None
    models: Names = ("*",)
    concurrency: PositiveInt = 8
