"""The Slack client that the config asks for."""

import math

from alerts.slack.client import Bot, Undelivered, Webhooks
from monitor.config import Config
from monitor.config.base import secret
from monitor.errors import UserError


def connect(config: Config) -> Bot | Webhooks | None:
    """It reads the secrets, and sends nothing yet."""
    slack = config.alerts.slack
    if slack is None:
        return None
    timeout = math.ceil(slack.timeout.total_seconds())
    if slack.bot_token_env and slack.channel:
        return Bot(secret(slack.bot_token_env, "Slack"), slack.channel, slack.api_url, timeout)
    for name, route in config.routes.items():
        if route.channel and route.channel not in slack.webhooks:
            raise UserError(
                f"routes.{name}.channel is `{route.channel}`, but a webhook posts to one channel only; "
                "add a webhook for it under `alerts.slack.webhooks`, or use a bot token"
            )
    variables = [(None, slack.webhook_url_env), *slack.webhooks.items()]
    return Webhooks({channel: _webhook_url(name) for channel, name in variables if name}, timeout)


def check_slack(config: Config) -> str:
    """Try the credentials without posting anything."""
    try:
        return slack.check() if (slack := connect(config)) else "not configured"
    except Undelivered as failure:
        raise UserError(explain(failure)) from None


def explain(failure: Undelivered) -> str:
    """The failure, and its fix."""
    if failure.code == "missing_scope":
        return f"{failure}; give the bot the scopes chat:write and files:write"
    if failure.code in ("not_in_channel", "channel_not_found", "is_archived", "channel_is_archived"):
        return f"{failure}; check the channel's name, and invite the app to it"
    if failure.permanent:
        return f"{failure}; check the secret that `alerts.slack` names, which may have been revoked"
    return f"{failure}; check the network and any proxy, or wait for Slack"


def _webhook_url(variable: str) -> str:
    url = secret(variable, "Slack")
    if not url.startswith(("https://", "http://")):
        raise UserError(
            f"{variable} does not hold a URL; set it to the webhook's full address, starting with https://"
        )
    return url
