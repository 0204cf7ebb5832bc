"""Which of an endpoint's APIs a request is sent in, and at which address. Only the config names the host."""

import re
from urllib.parse import quote, urlencode, urlsplit

from monitor.config.endpoints import ApiName, Endpoint
from monitor.config.vendors import vendor_called

OPENAI_APIS: tuple[ApiName, ...] = ("openai-chat", "openai-responses")
_PATHS = {"openai-chat": "/chat/completions", "openai-responses": "/responses", "anthropic": "/v1/messages"}
_WHOLE_NAMES = ("groq/compound", "openrouter/auto", "arn:")  # These only look as if they had a prefix.
_VERTEX_PATH = re.compile(r"/projects/[^/]+/locations/")


def on_bedrock(endpoint: Endpoint) -> bool:
    """Its runtime, or a private way to it. Bedrock's other hosts speak only the makers' APIs."""
    if endpoint.vendor:
        return "bedrock-runtime" in endpoint.host
    return endpoint.auth == "aws" or endpoint.api == "bedrock-converse"


def on_vertex(endpoint: Endpoint) -> bool:
    return endpoint.vendor == "vertex" or _VERTEX_PATH.search(endpoint.base_url) is not None


def api_at(endpoint: Endpoint, made_in: ApiName, model: str, *, served_it: bool) -> ApiName:
    """The request's own API if the endpoint speaks it. `served_it` says that production called it."""
    spoken = _apis_at(endpoint, model, served_it)
    return made_in if made_in in spoken else spoken[0]


def _apis_at(endpoint: Endpoint, model: str, served_it: bool) -> tuple[ApiName, ...]:
    api, is_claude = endpoint.api, "claude" in model
    if endpoint.other_apis is not None:
        return (api, *endpoint.other_apis)
    if endpoint.gateway:
        return (api, *OPENAI_APIS, "anthropic")
    own: tuple[ApiName, ...] = (api,)
    if api in OPENAI_APIS and (served_it or endpoint.vendor == "openai"):
        own = (api, *OPENAI_APIS)
    # A cloud has one API for Claude and another for the rest, whichever of them the config names.
    if on_bedrock(endpoint) and is_claude:
        return (*own, "bedrock-converse", "anthropic")
    if on_bedrock(endpoint):
        return (*(own if api in OPENAI_APIS else ()), "bedrock-converse")
    if on_vertex(endpoint) and is_claude:
        return ("anthropic",)
    if on_vertex(endpoint) or endpoint.vendor == "google":
        return (*(own if api in OPENAI_APIS else ()), "gemini")
    return own


def name_at(endpoint: Endpoint, api: ApiName, model: str) -> str:
    """A gateway logs `openai/gpt-4o`, which the maker's own API knows only as `gpt-4o`."""
    maker, _, bare = model.partition("/")
    host = "bedrock" if on_bedrock(endpoint) else "vertex" if on_vertex(endpoint) else endpoint.vendor
    if bare and host and vendor_called(maker) == host and not model.startswith(_WHOLE_NAMES):
        model = bare.removeprefix("converse/")
    if host == "vertex" and model.removeprefix("google/").startswith("gemini"):
        return ("google/" if api in OPENAI_APIS else "") + model.removeprefix("google/")
    return model


def invokes_on_bedrock(endpoint: Endpoint, api: ApiName) -> bool:
    """Claude's bodies go to Bedrock's own path, unless `base_url` names the one that mimics Anthropic's."""
    return (
        api == "anthropic" and on_bedrock(endpoint) and "/anthropic" not in urlsplit(endpoint.base_url).path
    )


def url_for(endpoint: Endpoint, api: ApiName, model: str, stream: bool) -> str:
    base, query = endpoint.base_url.rstrip("/"), dict(endpoint.query)
    if api == "bedrock-converse" or invokes_on_bedrock(endpoint, api):
        url = _at_bedrock(base, api, stream)
    elif api == "gemini" or (api == "anthropic" and on_vertex(endpoint)):
        url = _at_google(endpoint, api, model, stream)
        query |= {"alt": "sse"} if stream and api == "gemini" else {}
    elif api == "openai-responses" and "/openai/deployments/" in base:  # Azure has it on its newer path only.
        url = base.partition("/deployments/")[0] + "/v1/responses"
        query.pop("api-version", None)
    else:
        root = re.sub(f"({'|'.join(_PATHS.values())})$", "", base)
        url = (root.removesuffix("/v1") if api == "anthropic" else root) + _PATHS[api]
    # A logged name must not steer the path, so dots that could climb it are escaped too.
    safe = "@" if on_vertex(endpoint) else ""
    segment = quote(model, safe) if model.strip(".") else "%2E" * len(model)
    return url.replace("{model}", segment) + (f"?{urlencode(query)}" if query else "")


def _at_bedrock(base: str, api: ApiName, stream: bool) -> str:
    if api == "anthropic":
        action = "invoke-with-response-stream" if stream else "invoke"
    else:
        action = "converse-stream" if stream else "converse"
    return f"{_before(base, 'openai|anthropic|model')}/model/{{model}}/{action}"


def _at_google(endpoint: Endpoint, api: ApiName, model: str, stream: bool) -> str:
    root = _before(_before(endpoint.base_url.rstrip("/"), "publishers"), "endpoints|models|openai")
    root += "" if "/v1" in urlsplit(root).path else "/v1beta"
    if api == "anthropic":
        action = "streamRawPredict" if stream else "rawPredict"
        return f"{root}/publishers/anthropic/models/{{model}}:{action}"
    path = "publishers/google/models/{model}" if on_vertex(endpoint) else "models/{model}"
    if tuned := re.search(r"\bendpoints/\d+$", model):
        path = tuned[0]
    return f"{root}/{path}:{'streamGenerateContent' if stream else 'generateContent'}"


def _before(url: str, folders: str) -> str:
    """The URL without the last part of its path that starts at one of these folders."""
    parts = urlsplit(url)
    return parts._replace(path=re.sub(rf"^(.*)/({folders})(/.*)?$", r"\1", parts.path)).geturl()
