"""Holds a request's body against the vendor's own types: its SDK's, or for Bedrock its service model."""

from base64 import b64decode
from functools import cache

from jsonschema import Draft202012Validator
from pydantic import TypeAdapter


def validate(api, body):
    """Raises unless the vendor's types take `body`, and know each of its keys."""
    if api == "gemini":
        _gemini(body)
    elif api == "bedrock-converse":
        _converse(body)
    else:
        _validator(api).validate(body | {"stream": True})


@cache
def _validator(api):
    """These SDKs' types are typed dicts, which let unknown keys pass until their schema is closed."""
    if api == "anthropic":
        from anthropic.types.message_create_params import MessageCreateParamsStreaming as Parameters
    elif api == "openai-chat":
        from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming as Parameters
    else:
        from openai.types.responses.response_create_params import ResponseCreateParamsStreaming as Parameters
    schema = TypeAdapter(Parameters).json_schema()
    for each in (schema, *schema["$defs"].values()):
        each.setdefault("additionalProperties", "properties" not in each)
        each["required"] = [
            key for key in each.get("required", ()) if key != "strict"
        ]  # LangChain sends none.
    if api == "anthropic":  # The SDK speaks a later version than replays do, and that has no sampling.
        schema["properties"] |= {name: {"type": "number"} for name in ("temperature", "top_p", "top_k")}
    return Draft202012Validator(schema)


def _gemini(body):
    from google.genai import types

    models = {
        "contents": list[types.Content],
        "systemInstruction": types.Content,
        "generationConfig": types.GenerationConfig,
        "tools": list[types.Tool],
        "toolConfig": types.ToolConfig,
        "safetySettings": list[types.SafetySetting],
        "labels": dict[str, str],
        "model": str,
    }
    for key, value in body.items():
        TypeAdapter(models[key]).validate_python(value)


def _converse(body):
    from botocore.validate import validate_parameters

    given = _with_bytes(body)
    given["modelId"] = given.pop("model", "m")
    validate_parameters(given, _converse_shape())


@cache
def _converse_shape():
    from botocore.session import Session

    return Session().get_service_model("bedrock-runtime").operation_model("Converse").input_shape


def _with_bytes(node):
    if isinstance(node, dict):
        return {
            key: b64decode(value) if key == "bytes" else _with_bytes(value) for key, value in node.items()
        }
    return list(map(_with_bytes, node)) if isinstance(node, list) else node
