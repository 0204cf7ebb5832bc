"""Where pages go."""

import re
from datetime import timedelta
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from monitor.config.base import Duration, EnvName, Names, Section

_MENTION = re.compile(r"(?i:here|channel|everyone)|[UWS][A-Z0-9]{6,}")


def _valid_mentions(given: tuple[str, ...]) -> tuple[str, ...]:
    names = tuple(name.strip("<@!> ").removeprefix("subteam^") for name in given)
    for name in names:
        if not _MENTION.fullmatch(name):
            raise ValueError(
                f"Slack cannot ping `{name}` by name; give `here`, `channel`, "
                "a member id (U012AB3CD) or a user group's id (S012AB3CD)"
            )
    return names


Mentions = Annotated[Names, AfterValidator(_valid_mentions)]


class SlackConfig(Section):
    webhook_url_env: EnvName | None = None
    """The default channel's webhook."""
    webhooks: dict[str, EnvName] = Field(default_factory=dict)
    """A webhook for each other channel."""
    bot_token_env: EnvName | None = None
    """Or a bot's token."""
    channel: str | None = None
    """The bot's default channel, in quotes."""
    api_url: str = "https://slack.com/api/"
    """Slack's Web API."""
    mention: Mentions = ()
    """`here`, `channel`, or member or group ids."""
    remind_after: Duration = timedelta(hours=12)
    """Repeat a page until it is acknowledged."""
    post_notices: bool = True
    """Also post model changes that page nobody."""
    timeout: Duration = timedelta(seconds=10)
    """For one request."""

    @model_validator(mode="after")
    def _one_way_in(self) -> Self:
        if bool(self.bot_token_env) == bool(self.webhook_url_env or self.webhooks):
            raise ValueError("give either `webhook_url_env`, or `bot_token_env` and `channel`")
        if self.bot_token_env and not self.channel:
            raise ValueError('a bot needs a default `channel`, in quotes: "#llm-alerts"')
        if self.webhooks and not self.webhook_url_env:
            raise ValueError("`webhooks` needs `webhook_url_env` beside it, for the default channel")
        return self
