"""Endpoints on Bedrock, Vertex AI and Azure, at the place that the logs show."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from monitor.logs.exchange import Exchange


class Cloud(NamedTuple):
    api: str
    auth: str
    place: re.Pattern[str]
    base_url: str  # With the groups of `place` filled in, or else their names.


class CloudDraft(NamedTuple):
    api: str
    auth: str
    base_url: str
    is_complete: bool


CLOUDS = {
    "bedrock": Cloud(
        "bedrock-converse",
        "aws",
        re.compile(r"(?:^|bedrock(?:-runtime)?[.:])(?P<REGION>[a-z]{2}(?:-[a-z]+)+-\d)\b"),
        "https://bedrock-runtime.{REGION}.amazonaws.com",
    ),
    "vertex": Cloud(
        "gemini",
        "google",
        re.compile(r"projects/(?P<PROJECT>[a-z0-9-]+)/locations/(?P<LOCATION>[a-z0-9-]+)"),
        "https://{LOCATION}-aiplatform.googleapis.com/v1/projects/{PROJECT}/locations/{LOCATION}",
    ),
    "azure": Cloud(
        "openai-chat",
        "entra",
        re.compile(
            r"^(?:https://)?(?P<RESOURCE>[a-z0-9-]+)\.(?:openai|cognitiveservices)\.azure\.com(?:/|$)"
        ),
        "https://{RESOURCE}.openai.azure.com/openai/v1",
    ),
}


def cloud_draft(name: str, exchanges: Sequence[Exchange]) -> CloudDraft:
    """It is complete only if the logs show one place and no other."""
    cloud = CLOUDS[name]
    found = (cloud.place.search(exchange.place or "") for exchange in exchanges if exchange.vendor == name)
    urls = {
        cloud.base_url.format_map(place.groupdict()).replace("//global-", "//") for place in found if place
    }
    blank = cloud.base_url.format_map({part: f"YOUR-{part}" for part in cloud.place.groupindex})
    return CloudDraft(cloud.api, cloud.auth, urls.pop() if (is_one := len(urls) == 1) else blank, is_one)
