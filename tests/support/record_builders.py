"""Small log records, and a short way to read one."""

import json

from monitor.config.formats import FormatConfig
from monitor.logs.formats.reader import RecordReader

HI = [{"role": "user", "content": "Hi"}]
REQUEST = {"model": "m", "messages": HI}


def said(content, finish="stop", **fields):
    return {
        "choices": [{"message": {"role": "assistant", "content": content}, "finish_reason": finish}],
        **fields,
    }


NATIVE = {"request": REQUEST, "response": said("Hello")}


def read_all(record, **settings):
    raw = record if isinstance(record, bytes | None) else json.dumps(record).encode()
    return list(RecordReader(FormatConfig.model_validate(settings)).read(raw, "7"))


def read(record, **settings):
    [item] = read_all(record, **settings)
    return item


def span(attributes, **fields):
    return {"span_id": "s1", "attributes": {"gen_ai.request.model": "m", **attributes}, **fields}


def langfuse(output, given=HI):
    return {"type": "GENERATION", "traceId": "t", "model": "m", "input": given, "output": output}


def asking(text):
    return {"request": {"model": "m", "messages": [{"role": "user", "content": text}]}}
