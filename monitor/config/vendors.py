"""The vendors that serve models in public, and how to know each by a host, a word or a model's name."""

import re
from fnmatch import translate
from functools import cache, lru_cache
from typing import NamedTuple

OTHER = "other"  # A private host, or a vendor that is not in the table.


class Vendor(NamedTuple):
    """Each field but `resells` holds shell-style patterns, with spaces between them."""

    domains: str  # Their subdomains count too.
    words: str  # What gateways, tracers and the prefix on a model's name call it.
    makes: str = ""  # A maker's own models, as its API names them.
    spells: str = ""  # Names that are written so on this host alone.
    resells: bool = False  # It serves the makers' closed models too.


VENDORS = {
    "openai": Vendor(
        "openai.com",
        "openai text-completion-openai",
        makes="gpt-3.5* gpt-[4-9]* gpt-audio* ft:gpt-* chatgpt-* codex-* o[1-9] o[1-9]-*",
    ),
    "anthropic": Vendor("anthropic.com", "anthropic", makes="claude-*"),
    "google": Vendor("generativelanguage.googleapis.com", "gemini google", makes="gemini-*"),
    "mistral": Vendor(
        "mistral.ai",
        "mistral codestral",
        makes="*stral-*latest *stral-2??? *stral-small-2??? *stral-medium-2??? *stral-large-2???",
    ),
    "deepseek": Vendor("deepseek.com", "deepseek", makes="deepseek-chat deepseek-reasoner"),
    "xai": Vendor("x.ai", "xai x", makes="grok-*"),
    "cohere": Vendor("cohere.com cohere.ai", "cohere cohere_chat", makes="command-*-20??"),
    "perplexity": Vendor("perplexity.ai", "perplexity", makes="sonar sonar-*"),
    "azure": Vendor(
        "openai.azure.* cognitiveservices.azure.* ai.azure.* api.cognitive.microsoft.*",
        "azure* az.ai.*",
        spells="gpt-35-*",
        resells=True,
    ),
    "bedrock": Vendor(
        "bedrock*.amazonaws.com bedrock*.api.aws",
        "*bedrock* aws",
        spells="arn:aws* *anthropic.claude* *amazon.nova* *amazon.titan* *-v[0-9]:[0-9] openai.gpt*",
        resells=True,
    ),
    "vertex": Vendor(
        "*aiplatform.googleapis.com aiplatform.*.googleapis.com",
        "vertex* gcp.vertex_ai google?vertex*",
        spells="claude-*@* *@[0-9][0-9][0-9]* *publishers/*/models/*",
        resells=True,
    ),
    "openrouter": Vendor("openrouter.ai", "openrouter*", resells=True),
    "groq": Vendor("groq.com", "groq groq.*"),
    "together": Vendor("together.xyz together.ai", "together together?ai togetherai*"),
    "fireworks": Vendor("fireworks.ai", "fireworks*", spells="accounts/*/models/*"),
    "cerebras": Vendor("cerebras.ai", "cerebras cerebras.*"),
    "deepinfra": Vendor("deepinfra.com", "deepinfra*"),
    "sambanova": Vendor("sambanova.ai", "sambanova"),
    "nvidia": Vendor("api.nvidia.com", "nvidia_nim"),
    "huggingface": Vendor("huggingface.co", "huggingface"),
    "alibaba": Vendor("dashscope*.aliyuncs.com", "dashscope"),
    "moonshot": Vendor("moonshot.ai moonshot.cn", "moonshot"),
    OTHER: Vendor("", "ollama* *vllm* lm?studio llamafile litellm_proxy sagemaker* databricks* *watsonx*"),
}
_OPEN_WEIGHTS = "*gpt-oss* *gpt-j* *gpt-neo* *llama* *qwen* *gemma* *mixtral* *phi-[0-9]* *distill*"


@cache
def _compiled(patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns.split())) or "(?!)")


def _fits(text: str, patterns: str) -> bool:
    return _compiled(patterns).match(text) is not None


@lru_cache(maxsize=1024)
def vendor_at(host: str) -> str | None:
    """Whose public host this is."""
    labels = host.lower().rstrip(".").split(".")
    domains = [".".join(labels[start:]) for start in range(len(labels))]
    return next((name for name, v in VENDORS.items() if any(_fits(d, v.domains) for d in domains)), None)


@lru_cache(maxsize=1024)
def vendor_called(word: str) -> str | None:
    word = word.lower()
    return next((name for name, v in VENDORS.items() if word == name or _fits(word, v.words)), None)


def host_called(word: str) -> str | None:
    """As `vendor_called`, for a word that may only say whose SDK was used or who made the model."""
    name = vendor_called(word)
    return None if name and VENDORS[name].makes else name


@lru_cache(maxsize=1024)
def vendor_spelling(model: str) -> str | None:
    """Who served a model, where its name shows that: `azure/gpt-4o`, `claude-sonnet-4@20250514`."""
    prefix, slash, _ = model.partition("/")
    spelt = (name for name, vendor in VENDORS.items() if _fits(model.lower(), vendor.spells))
    return (host_called(prefix) if slash else None) or next(spelt, None)


@lru_cache(maxsize=1024)
def maker_of(model: str) -> str | None:
    """The maker whose own API has a model of this name, with or without the maker's prefix."""
    prefix, _, bare = model.rpartition("/")
    if vendor_spelling(model) or _fits(bare.lower(), _OPEN_WEIGHTS):
        return None
    maker = next((name for name, vendor in VENDORS.items() if _fits(bare, vendor.makes)), None)
    return maker if not prefix or vendor_called(prefix) == maker else None


def known_to_serve(name: str, model: str, logged: str | None) -> bool:
    """A maker is known by its models' names. Any other host needs the log or the spelling to name it."""
    if VENDORS[name].makes:
        return maker_of(model) == name
    return (logged or vendor_spelling(model)) == name


def could_serve(name: str, model: str) -> bool:
    """Whether the model's name leaves open that this vendor served it."""
    vendor = VENDORS[name]
    if spelt := vendor_spelling(model):
        return spelt == name
    if maker := maker_of(model.rpartition("/")[2]):
        return maker == name or vendor.resells
    return not (vendor.makes and _fits(model.lower(), _OPEN_WEIGHTS))
