"""Which clients are recorded under which tracers. Code is named, not imported: no environment has it all."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Client:
    run: str  # A function in `clients`.
    packages: list[str]
    arguments: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Tracer:
    start: str  # A function in `tracers`.
    packages: list[str]
    clients: dict[str, Client]
    variables: dict[str, str] = field(default_factory=dict)
    environment: str = "tracers"


def only(clients: dict[str, Client], *names: str) -> dict[str, Client]:
    return {name: clients[name] for name in names}


SDK_OF = {
    "openai-chat": "openai",
    "openai-responses": "openai",
    "anthropic": "anthropic",
    "gemini": "google-genai",
}
SDKS = {
    "openai-chat": Client("openai_chat:run", ["openai"]),
    "openai-responses": Client("openai_responses:run", ["openai"]),
    "anthropic": Client("anthropic:run", ["anthropic"]),
    "google-genai": Client("google_genai:run", ["google-genai"]),
    "boto3": Client("boto3:run", ["boto3"]),
}
OPENAI = only(SDKS, "openai-chat", "openai-responses")
OPENAI_AND_ANTHROPIC = OPENAI | only(SDKS, "anthropic")
LANGCHAIN = {
    f"langchain-{api}": Client("langchain:run", ["langchain", "langchain-core", sdk], {"api": api})
    for api, sdk in SDK_OF.items()
}
LLAMAINDEX = {
    f"llamaindex-{api}": Client("llamaindex:run", ["llama-index-core", sdk], {"api": api})
    for api, sdk in SDK_OF.items()
    if api != "anthropic"  # LlamaIndex's Anthropic client fails on version 2 of the SDK.
}
FRAMEWORKS = LANGCHAIN | LLAMAINDEX
AGENTS = {
    f"pydantic-ai-{api}": Client("pydantic_ai:run", ["pydantic-ai-slim", sdk], {"api": api})
    for api, sdk in SDK_OF.items()
} | {"adk": Client("adk:run", ["google-adk", "google-genai"])}
AI_SDK = {f"ai-sdk-{api}": Client("ai_sdk:run", ["ai", "@ai-sdk/otel"], {"api": api}) for api in SDK_OF}
LITELLM = {
    "litellm-completion": Client("litellm:completion", []),
    "litellm-completion-anthropic": Client(
        "litellm:completion", [], {"model": "anthropic/claude-haiku-4-5", "path": ""}
    ),
    "litellm-completion-gemini": Client(
        "litellm:completion", [], {"model": "gemini/gemini-3.5-flash", "path": "/v1beta"}
    ),
    "litellm-responses": Client("litellm:responses", []),
    "litellm-messages": Client("litellm:messages", []),
}
PROXIED = OPENAI_AND_ANTHROPIC | {
    "openai-chat-to-anthropic": Client("openai_chat:run", ["openai"], {"model": "claude-haiku-4-5"})
}


def family(prefix: str, names: str) -> list[str]:
    return [f"{prefix}-{name}" for name in names.split()]


OTEL_FRAMEWORKS = family("opentelemetry-instrumentation-genai", "langchain llama-index")
OTEL_SDKS = family("opentelemetry-instrumentation", "genai-openai genai-anthropic genai-bedrock google-genai")
OPENLLMETRY_FRAMEWORKS = family("opentelemetry-instrumentation", "langchain llamaindex")
OPENLLMETRY_SDKS = family("opentelemetry-instrumentation", "openai anthropic bedrock google-generativeai")
OPENINFERENCE_FRAMEWORKS = family("openinference-instrumentation", "langchain llama-index")
OPENINFERENCE_SDKS = family("openinference-instrumentation", "openai anthropic bedrock google-genai")

ON_SPANS = {"OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT": "SPAN_ONLY"}
IN_EVENTS = {
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT": "EVENT_ONLY",
    "OTEL_INSTRUMENTATION_GENAI_EMIT_EVENT": "true",
}
ADK_CONTENT = ON_SPANS | {"OTEL_SEMCONV_STABILITY_OPT_IN": "gen_ai_latest_experimental"}
ANTHROPIC_CONTENT = {"ANTHROPIC_OPEN_TELEMETRY_TRACES_CONTENT_MODE": "content"}

# A tracer whose name ends in "-frameworks" leaves the SDKs beneath the framework uninstrumented.
TRACERS = {
    "otel": Tracer("otlp:start", OTEL_SDKS + OTEL_FRAMEWORKS, SDKS | FRAMEWORKS, ON_SPANS),
    "otel-events": Tracer(
        "otlp:start", OTEL_SDKS + OTEL_FRAMEWORKS, SDKS | only(LANGCHAIN, "langchain-openai-chat"), IN_EVENTS
    ),
    "otel-frameworks": Tracer("otlp:start", OTEL_FRAMEWORKS, LANGCHAIN, ON_SPANS),
    "openllmetry": Tracer("otlp:start", OPENLLMETRY_SDKS + OPENLLMETRY_FRAMEWORKS, SDKS | FRAMEWORKS),
    "openinference": Tracer("otlp:start", OPENINFERENCE_SDKS + OPENINFERENCE_FRAMEWORKS, SDKS | FRAMEWORKS),
    "openinference-frameworks": Tracer("otlp:start", OPENINFERENCE_FRAMEWORKS, FRAMEWORKS),
    "anthropic-sdk": Tracer("otlp:start", [], only(SDKS, "anthropic"), ANTHROPIC_CONTENT),
    "ai-sdk": Tracer("otlp:start", [], AI_SDK, {"AI_SDK_INTEGRATION": "OpenTelemetry"}),
    "ai-sdk-legacy": Tracer("otlp:start", [], AI_SDK, {"AI_SDK_INTEGRATION": "LegacyOpenTelemetry"}),
    "langfuse": Tracer("langfuse:start", ["langfuse", "openai"], OPENAI),
    "langfuse-frameworks": Tracer("langfuse:start", ["langfuse"], LANGCHAIN | AGENTS, ADK_CONTENT),
    "langsmith": Tracer(
        "langsmith:start", ["langsmith"], OPENAI_AND_ANTHROPIC | only(SDKS, "google-genai") | LANGCHAIN
    ),
    "mlflow": Tracer("mlflow:start", ["mlflow-skinny"], SDKS | FRAMEWORKS),
    "braintrust": Tracer("braintrust:start", ["braintrust"], OPENAI_AND_ANTHROPIC | LANGCHAIN),
    "litellm": Tracer("litellm:library", ["litellm"], LITELLM, environment="litellm"),
    "litellm-proxy": Tracer("litellm:proxy", ["litellm"], PROXIED, environment="litellm"),
    "litellm-spend": Tracer("litellm:spend_log", ["litellm"], PROXIED, environment="litellm"),
}
