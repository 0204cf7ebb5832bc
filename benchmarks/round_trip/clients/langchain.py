"""LangChain: a chain for single calls and an agent for the tool loop, so that there are outer spans."""

from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic
from langchain_core.language_models import BaseChatModel
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_google_genai import ChatGoogleGenerativeAI
from langchain_openai import ChatOpenAI

from ..script import CAP, KEY, QUESTION, SYSTEM, THINKING_BUDGET, THINKING_CAP, Stock, count_stock
from ..tracing import Tracing

# For each API: the class, the base URL's path, its settings, and those that reasoning adds.
MODELS = {
    "openai-chat": (ChatOpenAI, "/v1", {"model": "gpt-4.1"}, {"model": "gpt-5.5", "reasoning_effort": "low"}),
    "openai-responses": (
        ChatOpenAI,
        "/v1",
        {"model": "gpt-4.1", "use_responses_api": True},
        {"model": "gpt-5.5", "reasoning": {"effort": "low", "summary": "auto"}},
    ),
    "anthropic": (
        ChatAnthropic,
        "",
        {"model": "claude-haiku-4-5"},
        {"thinking": {"type": "enabled", "budget_tokens": THINKING_BUDGET}},
    ),
    "gemini": (
        ChatGoogleGenerativeAI,
        "",
        {"model": "gemini-3.5-flash"},
        {"thinking_budget": THINKING_BUDGET, "include_thoughts": True},
    ),
}


def run(call: str, tracing: Tracing, api: str) -> None:
    model = _model(call, tracing.url, api)
    prompt = ChatPromptTemplate([("system", SYSTEM), ("user", "{question}")])
    question, config = {"question": QUESTION}, {"callbacks": tracing.callbacks}
    if call == "tool-loop":
        agent = create_agent(model, [count_stock], system_prompt=SYSTEM)
        agent.invoke({"messages": [{"role": "user", "content": QUESTION}]}, config)
    elif call == "structured":
        (prompt | model.with_structured_output(Stock, method="json_schema")).invoke(question, config)
    elif call == "streamed":
        list((prompt | model | StrOutputParser()).stream(question, config))
    else:
        (prompt | model | StrOutputParser()).invoke(question, config)


def _model(call: str, url: str, api: str) -> BaseChatModel:
    kind, path, settings, reasoning = MODELS[api]
    extra = (
        reasoning | {"max_tokens": THINKING_CAP}
        if call == "reasoning"
        else {"temperature": 0, "max_tokens": CAP}
    )
    return kind(base_url=url + path, api_key=KEY, max_retries=0, **settings | extra)
