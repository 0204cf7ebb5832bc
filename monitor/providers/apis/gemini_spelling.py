"""Gemini's requests as its REST API spells them. Its SDKs write snake_case, and allow many short forms."""

from typing import Any

from pydantic.alias_generators import to_camel, to_snake

from detectors.conversation import JsonObject
from monitor.providers.dicts import picked, present, without

# The SDKs put these into `config`, beside what the API has under `generationConfig`.
_OUTSIDE = (
    *("systemInstruction", "tools", "toolConfig", "safetySettings"),
    *("labels", "cachedContent", "serviceTier"),
)
_CLIENT_SETTINGS = ("httpOptions", "automaticFunctionCalling", "shouldReturnHttpResponse")
# The user names the keys within these.
_USERS_OWN = ("args", "response", "labels", "default", "example")


def camel(body: JsonObject | None) -> JsonObject:
    fields = (body or {}).items()
    return {to_camel(key) if "_" in key else key: value for key, value in fields if value is not None}


def as_on_the_wire(request: JsonObject) -> JsonObject:
    body: JsonObject = _camel_throughout(request)
    config = without(body.pop("config", {}), _CLIENT_SETTINGS)
    settings = without(config, _OUTSIDE) | body.pop("generationConfig", {})
    body |= picked(config, _OUTSIDE)
    given = body["contents"] if isinstance(body["contents"], list) else [body["contents"]]
    are_turns = any(isinstance(each, dict) and each.keys() & {"role", "parts"} for each in given)
    system = body.pop("systemInstruction", None)
    return body | present(
        contents=[{"role": "user", **_content(each)} for each in (given if are_turns else [given])],
        systemInstruction=_content(system) if system else None,
        generationConfig=settings or None,
    )


def _content(given: Any) -> JsonObject:
    content = given if isinstance(given, dict) and given.keys() & {"role", "parts"} else {"parts": given}
    parts = content.get("parts") or []
    listed = parts if isinstance(parts, list) else [parts]
    return content | {"parts": [{"text": part} if isinstance(part, str) else part for part in listed]}


def _camel_throughout(node: Any, key: str = "") -> Any:
    if isinstance(node, list):
        return [_camel_throughout(item) for item in node]
    if not isinstance(node, dict) or key in _USERS_OWN:
        return node
    if key.endswith("JsonSchema"):
        return _restored(node)
    if key == "properties":
        return {name: _camel_throughout(schema) for name, schema in node.items()}
    return {name: _camel_throughout(value, name) for name, value in camel(node).items()}


def _restored(schema: Any) -> Any:
    """OpenInference writes every key in snake_case. `required` still shows how the properties were spelt."""
    if isinstance(schema, list):
        return list(map(_restored, schema))
    if not isinstance(schema, dict):
        return schema
    spelt = {to_snake(name): name for name in schema.get("required", ())}
    restored = {}
    for key, value in schema.items():
        if key in ("properties", "$defs"):
            names = {name: name if name in spelt.values() else spelt.get(name, name) for name in value}
            restored[key] = {names[name]: _restored(each) for name, each in value.items()}
        else:
            is_data = key in ("const", "default", "enum", "examples")
            restored[to_camel(key) if "_" in key else key] = value if is_data else _restored(value)
    return restored


def json_schema(schema: JsonObject) -> JsonObject:
    """Gemini's own schemas have types in capitals, counts as strings, and `nullable` as OpenAPI does."""
    schema = without(schema, ("propertyOrdering",))
    if isinstance(schema.get("type"), str):
        kind = schema["type"].lower()
        schema["type"] = [kind, "null"] if schema.pop("nullable", False) else kind
    if "items" in schema:
        schema["items"] = json_schema(schema["items"])
    if "anyOf" in schema:
        schema["anyOf"] = list(map(json_schema, schema["anyOf"]))
    if "properties" in schema:
        schema["properties"] = {name: json_schema(each) for name, each in schema["properties"].items()}
    counts = picked(schema, ("minItems", "maxItems", "minLength", "maxLength"))
    return schema | {key: int(count) for key, count in counts.items()}
