"""What each API accepts and sends, written apart from the product so that each checks the other."""

import json
import struct
import zlib

_SHARED = "model stream temperature top_p tools tool_choice metadata service_tier"
FIELDS = {
    "openai-chat": f"{_SHARED} messages max_tokens max_completion_tokens stop seed n user store "
    "frequency_penalty presence_penalty logit_bias logprobs top_logprobs response_format parallel_tool_calls "
    "stream_options functions function_call reasoning_effort verbosity".split(),
    "openai-responses": f"{_SHARED} input instructions max_output_tokens text reasoning store user "
    "parallel_tool_calls top_logprobs truncation include".split(),
    "anthropic": f"{_SHARED} messages system max_tokens top_k stop_sequences thinking output_config".split(),
    "gemini": [
        "contents",
        "systemInstruction",
        "generationConfig",
        "safetySettings",
        "tools",
        "toolConfig",
        "labels",
    ],
    "bedrock-converse": [
        "messages",
        "system",
        "inferenceConfig",
        "toolConfig",
        "outputConfig",
        "guardrailConfig",
        "additionalModelRequestFields",
        "requestMetadata",
    ],
}
_REQUIRED = {
    "openai-chat": ["messages"],
    "openai-responses": ["input"],
    "anthropic": ["messages", "max_tokens"],
    "gemini": ["contents"],
    "bedrock-converse": ["messages"],
}
_TOOL_KEYS = {
    "openai-chat": {"type", "function"},
    "openai-responses": {"type", "name"},
    "anthropic": {"input_schema"},
    "gemini": {"functionDeclarations"},
}


def wrong_parameter(api, body):
    """The first field that the real API would refuse. `body` holds the model, wherever it was named."""
    wrong = [key for key in body if key not in (*FIELDS[api], "model")]
    wrong += [key for key in ("model", *_REQUIRED[api]) if not body.get(key)]
    if any(not _TOOL_KEYS[api] <= tool.keys() for tool in body.get("tools", ())):
        wrong.append("tools")
    if "tool_choice" in body and not body.get("tools"):
        wrong.append("tool_choice")
    if api == "anthropic" and any(m["role"] not in ("user", "assistant") for m in body.get("messages", ())):
        wrong.append("messages")
    if body.get("max_output_tokens", 16) < 16:
        wrong.append("max_output_tokens")
    return next(iter(wrong), None)


def _halves(text):
    return [text[: len(text) // 2], text[len(text) // 2 :]]


def _logprobs(say):
    likeliest = [{"token": token, "logprob": value, "bytes": []} for token, value in say.logprobs.items()]
    return [likeliest[0] | {"top_logprobs": likeliest}]


def _chat(say, head, tokens):
    calls = [
        {"id": f"call_{n}", "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
        for n, call in enumerate(say.tool_calls)
    ]
    finish = {"refusal": "content_filter", "stop": "tool_calls" if calls else "stop"}.get(
        say.finish, say.finish
    )
    usage = {"prompt_tokens": tokens[0], "completion_tokens": tokens[1], "total_tokens": sum(tokens)}
    message = {"role": "assistant", "content": say.text} | ({"tool_calls": calls} if calls else {})
    deltas = [{"role": "assistant", "content": ""}, *({"content": half} for half in _halves(say.text))]
    deltas += [{"tool_calls": [{"index": n, **call}]} for n, call in enumerate(calls)]
    choices = [
        *({"delta": delta, "finish_reason": None} for delta in deltas),
        {"delta": {}, "finish_reason": finish},
    ]
    events = [{**head, "choices": [{"index": 0, **choice}]} for choice in choices]
    whole = {**head, "choices": [{"index": 0, "message": message, "finish_reason": finish}], "usage": usage}
    if say.logprobs:
        whole["choices"][0]["logprobs"] = {"content": _logprobs(say)}
    return whole, [*events, {**head, "choices": [], "usage": usage}]


def _responses(say, head, tokens):
    said = {"type": "output_text", "text": say.text, "annotations": []}
    said |= {"logprobs": _logprobs(say)} if say.logprobs else {}
    output = [
        {"type": "message", "id": "msg_1", "status": "completed", "role": "assistant", "content": [said]}
    ]
    output += [
        {"type": "function_call", "call_id": f"call_{n}", "name": call.name, "arguments": call.arguments}
        for n, call in enumerate(say.tool_calls)
    ]
    reason = {"length": "max_output_tokens", "refusal": "content_filter"}.get(say.finish)
    whole = {
        **head,
        "object": "response",
        "status": "incomplete" if reason else "completed",
        "output": output,
    }
    whole["created_at"] = 1_767_225_600
    whole["incomplete_details"] = reason and {"reason": reason}
    whole["usage"] = {"input_tokens": tokens[0], "output_tokens": tokens[1], "total_tokens": sum(tokens)}
    return whole, [
        {"type": "response.created", "response": {**head, "status": "in_progress", "output": []}},
        *({"type": "response.output_text.delta", "delta": half} for half in _halves(say.text)),
        {"type": f"response.{whole['status']}", "response": whole},
    ]


def _anthropic(say, head, tokens):
    uses = [
        {"type": "tool_use", "id": f"toolu_{n}", "name": call.name, "input": json.loads(call.arguments)}
        for n, call in enumerate(say.tool_calls)
    ]
    reason = {"length": "max_tokens", "refusal": "refusal"}.get(
        say.finish, "tool_use" if uses else "end_turn"
    )
    start = {
        **head,
        "type": "message",
        "role": "assistant",
        "content": [],
        "usage": {"input_tokens": tokens[0]},
    }
    blocks = [({"type": "text", "text": ""}, "text_delta", "text", say.text)]
    blocks += [
        ({**use, "input": {}}, "input_json_delta", "partial_json", json.dumps(use["input"])) for use in uses
    ]
    events = [{"type": "message_start", "message": start}]
    for index, (block, kind, key, text) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        deltas = ({"type": kind, key: half} for half in _halves(text))
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
    events.append(
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": tokens[1]}}
    )
    whole = start | {"content": [{"type": "text", "text": say.text}, *uses], "stop_reason": reason}
    whole["usage"] = {"input_tokens": tokens[0], "output_tokens": tokens[1]}
    return whole, [*events, {"type": "message_stop"}]


def _gemini(say, head, tokens):
    calls = [{"functionCall": {"name": c.name, "args": json.loads(c.arguments)}} for c in say.tool_calls]
    reason = {"length": "MAX_TOKENS", "refusal": "SAFETY"}.get(say.finish, "STOP")
    usage = {"promptTokenCount": tokens[0], "candidatesTokenCount": tokens[1]}

    def chunk(parts, **ending):
        candidate = {"content": {"role": "model", "parts": parts}, **ending}
        return {
            "responseId": head["id"],
            "modelVersion": head["model"],
            "usageMetadata": usage,
            "candidates": [candidate],
        }

    first, second = _halves(say.text)
    whole = chunk([{"text": say.text}, *calls], finishReason=reason)
    if say.logprobs:
        likeliest = [{"token": token, "logProbability": value} for token, value in say.logprobs.items()]
        whole["candidates"][0]["logprobsResult"] = {"topCandidates": [{"candidates": likeliest}]}
    return whole, [chunk([{"text": first}]), chunk([{"text": second}, *calls], finishReason=reason)]


def _converse(say, head, tokens):
    uses = [{"toolUseId": f"tooluse_{n}", "name": call.name} for n, call in enumerate(say.tool_calls)]
    reason = {"length": "max_tokens", "refusal": "content_filtered"}.get(
        say.finish, "tool_use" if uses else "end_turn"
    )
    usage = {"inputTokens": tokens[0], "outputTokens": tokens[1]}
    content, events = [{"text": say.text}], [{"messageStart": {"role": "assistant"}}]
    events += [
        {"contentBlockDelta": {"contentBlockIndex": 0, "delta": {"text": half}}} for half in _halves(say.text)
    ]
    for index, (use, call) in enumerate(zip(uses, say.tool_calls, strict=True), 1):
        content.append({"toolUse": use | {"input": json.loads(call.arguments)}})
        events.append({"contentBlockStart": {"contentBlockIndex": index, "start": {"toolUse": use}}})
        deltas = ({"toolUse": {"input": half}} for half in _halves(call.arguments))
        events += [{"contentBlockDelta": {"contentBlockIndex": index, "delta": delta}} for delta in deltas]
    whole = {
        "output": {"message": {"role": "assistant", "content": content}},
        "stopReason": reason,
        "usage": usage,
    }
    return whole, [*events, {"messageStop": {"stopReason": reason}}, {"metadata": {"usage": usage}}]


def aws_frame(kind, payload, message_type="event"):
    """One message of an event stream: two lengths, headers, the payload and two checksums."""
    named = {":message-type": message_type, ":event-type": kind}
    headers = b"".join(
        struct.pack(f">B{len(k)}sBH{len(v)}s", len(k), k.encode(), 7, len(v), v.encode())
        for k, v in named.items()
    )
    data = json.dumps(payload).encode()
    lengths = struct.pack(">II", 16 + len(headers) + len(data), len(headers))
    message = lengths + struct.pack(">I", zlib.crc32(lengths)) + headers + data
    return message + struct.pack(">I", zlib.crc32(message))


# Each gives the whole response, and the same as a stream's events.
RESPONSES = {
    "openai-chat": _chat,
    "openai-responses": _responses,
    "anthropic": _anthropic,
    "gemini": _gemini,
    "bedrock-converse": _converse,
}
