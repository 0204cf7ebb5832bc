"""LlamaIndex, given our own messages: its agents and query engines would add their prompt templates."""

from google.genai.types import GenerateContentConfig
from llama_index.core.llms import LLM, ChatMessage
from llama_index.core.prompts import ChatPromptTemplate
from llama_index.core.tools import FunctionTool
from llama_index.llms.google_genai import GoogleGenAI
from llama_index.llms.openai import OpenAI, OpenAIResponses

from ..script import CAP, KEY, QUESTION, SYSTEM, THINKING_CAP, TOOL, Stock, count_stock
from ..tracing import Tracing
from .google_genai import MODEL, THINKING


def run(call: str, tracing: Tracing, api: str) -> None:
    model = _model(call, tracing.url, api)
    messages = [ChatMessage(role="system", content=SYSTEM), ChatMessage(role="user", content=QUESTION)]
    if call == "tool-loop":
        tools = [FunctionTool.from_defaults(count_stock, **TOOL)]
        reply = model.chat_with_tools(tools, chat_history=[*messages])
        [use] = model.get_tool_calls_from_response(reply)
        output = tools[0].call(**use.tool_kwargs)
        result = ChatMessage(
            role="tool", content=output.content, additional_kwargs={"tool_call_id": use.tool_id}
        )
        model.chat_with_tools(tools, chat_history=[*messages, reply.message, result])
    elif call == "structured":
        model.structured_predict(Stock, ChatPromptTemplate(messages))
    elif call == "streamed":
        list(model.stream_chat(messages))
    else:
        model.chat(messages)


def _model(call: str, url: str, api: str) -> LLM:
    reasoning = call == "reasoning"
    cap = THINKING_CAP if reasoning else CAP
    shared = {"api_key": KEY, "max_retries": 0, "temperature": 1 if reasoning else 0}
    if api == "gemini":
        config = GenerateContentConfig(
            temperature=shared["temperature"],
            max_output_tokens=cap,
            thinking_config=THINKING if reasoning else None,
        )
        limits = {"max_tokens": cap, "context_window": 100_000}  # Or it asks the provider for them.
        return GoogleGenAI(
            MODEL, http_options={"base_url": url}, generation_config=config, **limits, **shared
        )
    shared |= {"model": "gpt-5.5" if reasoning else "gpt-4.1", "api_base": f"{url}/v1"}
    if api == "openai-chat":
        return OpenAI(max_tokens=cap, reasoning_effort="low" if reasoning else None, **shared)
    return OpenAIResponses(
        max_output_tokens=cap, reasoning_options={"effort": "low"} if reasoning else None, **shared
    )
