"""Walks a wire body of any API, telling the values that the protocol needs from those that people wrote."""

import json
import re
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from pydantic.alias_generators import to_snake

from monitor.logs.ids import is_a_persons_key
from monitor.privacy.failure import RedactionFailed

DEEPEST = 100
LONGEST_QUESTION = 240
_MODEL_ROLES = ("assistant", "model", "function_call")
_ANSWERING_ROLES = ("user", "tool", "function", "function_call_output")


def _keys(listed: str) -> set[str]:
    """Google's SDKs write them in snake case too."""
    return {spelt for key in listed.split(",") for spelt in (key.strip(), to_snake(key.strip()))}


# The protocol's own objects stand under these keys. Anywhere else, `id` or `name` may hold anything.
_PROTOCOL_OBJECTS = _keys("""
    request, response, message, delta, function, function_call, custom, tool_choice, response_format,
    json_schema, text, format, reasoning, thinking, source, usage, output_config, extra_content, google,
    systemInstruction, generationConfig, toolConfig, functionCall, functionResponse, inlineData,
    outputConfig, additionalModelRequestFields, inferenceConfig, toolSpec, toolChoice, tool, toolUse,
    toolResult, audio, extra_body, output_format, textFormat, structure, jsonSchema, structured_outputs,
    reasoningContent, reasoningText
""")
_PROTOCOL_LISTS = _keys("""
    messages, choices, content, input, output, system, tools, functions, tool_calls, contents, parts,
    functionDeclarations
""")
# The provider allows only its own words and numbers under these.
_SETTINGS = _keys("""
    effort, reasoning_effort, verbosity, max_tokens, maxTokens, maxOutputTokens, budget_tokens,
    stop_token_ids, logit_bias, preset, models, betas, anthropic_beta, safetySettings, thinkingConfig,
    functionCallingConfig, guardrailConfig, provider, plugins, transforms, modalities, responseModalities,
    voice, speechConfig, responseMimeType, speed, inference_geo, reasoning_format, prompt_mode, truncation,
    context_management, performanceConfig, serviceTier, cache_control, include, server_url, server_label,
    vector_store_ids, container, cachedContent
""")
_PROTOCOL_WORDS = _keys("""
    model, role, type, object, status, id, call_id, tool_call_id, tool_use_id, item_id, previous_response_id,
    system_fingerprint, finish_reason, stop_reason, service_tier, tool_choice, signature, encrypted_content,
    namespace, toolUseId, thoughtSignature, thought_signature, media_type, mimeType, redactedContent, file_id
""")
_PROTOCOL_NUMBERS = _keys("created, created_at, completed_at, seed")
_BLOCK_KEYS = _keys("""
    type, role, text, input, call_id, message, delta, function, functionCall, description, parameters,
    input_schema
""")
_TAGS = _keys("metadata, requestMetadata, labels")
_PROSE_KEYS = _keys(
    "content, text, input, output, system, instructions, description, arguments, route, args, json"
)
_SCHEMAS = _keys("""
    parameters, input_schema, inputSchema, schema, responseSchema, responseJsonSchema, parametersJsonSchema,
    guided_json, $defs, properties, required, guided_choice
""")
_STOPS = _keys("stop, stop_sequences, stopSequences")
_NAMED_PARTS = _keys("properties, $defs, definitions, patternProperties")
_PART_NAMES = _keys("required, propertyOrdering, $ref, type, format, $schema")
_CHOICES = _keys("enum, const, default, title, pattern, guided_choice")
_FIELD_NAME = re.compile("[a-z][A-Za-z_]*")
_TOKEN = re.compile(r"[\w.:/+=-]*", re.ASCII)


class Use(Enum):
    TEXT = auto()
    TURN = auto()  # What someone said in the conversation.
    END_USER = auto()  # It stands for a person, whatever it looks like.
    KEY = auto()  # Of a schema.
    CHOICE = auto()  # One of the values that a schema allows.


class Value(NamedTuple):
    text: str
    use: Use = Use.TEXT
    label: str = ""  # The key that it stands under, which may say what it is.
    question: str = ""  # The end of the turn that it answers.


_PLAIN = Value("")


@dataclass(frozen=True)
class Walker:
    """Copies a body, with `rewrite` applied to whatever is not the protocol's or in `spared`."""

    rewrite: Callable[[Value], str]
    spared: Container[str] = ()

    def body(self, body: Any) -> Any:
        _check_depth(body)
        return self._protocol(body, _PLAIN)

    def _protocol(self, node: Any, place: Value) -> Any:
        if isinstance(node, dict):
            keys = (key if _FIELD_NAME.fullmatch(key) else self.rewrite(Value(key)) for key in node)
            return dict(zip(keys, (self._field(node, key, place) for key in node), strict=True))
        if isinstance(node, list | tuple):
            return [
                (self._data if _is_a_record(item) else self._protocol)(item, own)
                for item, own in zip(node, _as_turns(node, place), strict=True)
            ]
        return self._data(node, place)

    def _field(self, node: dict[str, Any], key: str, place: Value) -> Any:
        value = node[key]
        if _is_needed_as_it_is(node, key):
            return value
        if key == "logprobs" and isinstance(value, dict | list):
            return None  # They spell the reply out again, in pieces too small to recognize.
        if _names_the_end_user(node, key):
            return self._end_user(value)
        if key in _SCHEMAS and node.get("type") != "tool_use":
            return self._schema(value, key, "")
        place = place._replace(label="" if key in _PROSE_KEYS else key)
        if key in _STOPS:
            return self._schema(value, "enum", "")
        if key in _TAGS and isinstance(value, dict):
            return dict(self._tags(value))
        is_result = key in ("response", "input") and place.use is Use.TURN
        if key in (_PROTOCOL_LISTS if isinstance(value, list) else _PROTOCOL_OBJECTS) and not is_result:
            return self._protocol(value, place)
        is_a_parameter = place.label and ("messages" in node or "contents" in node) and _is_tokens(value)
        return self._schema(value, "enum", key) if is_a_parameter else self._data(value, place)

    def _tags(self, tags: dict[str, Any]) -> Iterator[tuple[str, Any]]:
        for key, value in tags.items():
            is_an_id = _names_the_end_user(tags, key)
            own = self._end_user(value) if is_an_id else self._data(value, Value("", label=key))
            yield self.rewrite(Value(key)), own

    def _end_user(self, id: str | int) -> str | int:
        return type(id)(self.rewrite(Value(str(id), Use.END_USER)))

    def _schema(self, node: Any, key: str, part: str) -> Any:
        """`part` is the name of the property that is described."""
        if isinstance(node, list | tuple):
            return [self._schema(item, key, part) for item in node]
        if isinstance(node, dict) and key in _NAMED_PARTS:
            return {self.rewrite(Value(name, Use.KEY)): self._schema(node[name], "", name) for name in node}
        if isinstance(node, dict) and key not in ("default", "examples", "const", "enum"):
            return {self.rewrite(Value(word, Use.KEY)): self._schema(node[word], word, part) for word in node}
        if key in _CHOICES:
            return self._data(node, Value("", Use.CHOICE, "" if key in ("title", "pattern") else part))
        if key == "examples":
            return self._data(node, Value("", label=part))
        use = Use.KEY if key in _PART_NAMES else Use.TEXT
        return self._data(node, Value("", use)) if isinstance(node, str) else node

    def _data(self, node: Any, place: Value) -> Any:
        """An object or a list is read as JSON text, in which its labels and values stand together."""
        if isinstance(node, str):
            return node if node in self.spared else self.rewrite(place._replace(text=node))
        if isinstance(node, dict | list | tuple) and any(text in self.spared for text in _strings(node)):
            return self._protocol(node, place)
        is_small = isinstance(node, int | float) and len(str(node)) < 4
        if node is None or isinstance(node, bool) or is_small or node in ({}, []):
            return node
        text = json.dumps({place.label: node}, ensure_ascii=False)
        changed = self.rewrite(Value(text, Use.CHOICE if place.use is Use.CHOICE else Use.TEXT))
        return node if changed == text else next(iter(json.loads(changed).values()))


def _check_depth(node: Any, depth: int = 0) -> None:
    if depth > DEEPEST:
        raise RedactionFailed("too_deep")
    for item in node.values() if isinstance(node, dict) else node if isinstance(node, list | tuple) else ():
        _check_depth(item, depth + 1)


def _strings(node: Any, keys: Container[str] | None = None, key: str = "") -> Iterator[str]:
    if isinstance(node, dict):
        for name, value in node.items():
            yield from _strings(value, keys, name)
    elif isinstance(node, list | tuple):
        for item in node:
            yield from _strings(item, keys, key)
    elif isinstance(node, str) and (keys is None or key in keys):
        yield node


def _as_turns(items: Sequence[Any], place: Value) -> Iterator[Value]:
    """Until the model speaks again, messages answer its last words, and tools' results the tools' names."""
    question, is_answered = "", False
    for item in items:
        role = item.get("role") or item.get("type") if isinstance(item, dict) else None
        if role in _MODEL_ROLES:
            said = " ".join(_strings(item, ("content", "text", "name")))
            question, is_answered = (said if is_answered else f"{question} {said}")[-LONGEST_QUESTION:], False
            yield Value("", Use.TURN)
        elif role in _ANSWERING_ROLES:
            is_answered = True
            yield Value("", Use.TURN, question=question)
        else:
            yield place


def _is_a_record(item: Any) -> bool:
    """A tool's own row where the protocol's blocks are due."""
    return isinstance(item, dict) and len(item) > 2 and _BLOCK_KEYS.isdisjoint(item)


def _names_the_end_user(node: dict[str, Any], key: str) -> bool:
    value = node[key]
    if key == "prompt_cache_key":  # Without a number, it names a prompt.
        return isinstance(value, str) and bool(re.search(r"\d\d", value))
    is_named = is_a_persons_key(key) or (key == "name" and node.get("role") == "user")
    return is_named and type(value) in (str, int)


def _is_needed_as_it_is(node: dict[str, Any], key: str) -> bool:
    value = node[key]
    if key in _SETTINGS:
        return _is_tokens(value)
    if key in _PROTOCOL_NUMBERS:
        return isinstance(value, int | float)
    if key == "name":  # A tool's, but not a speaker's or a file's.
        is_needed = node.get("role", "tool") in ("tool", "function") and "source" not in node
    else:
        is_needed = key in _PROTOCOL_WORDS or (key == "data" and node.get("type") == "redacted_thinking")
    return is_needed and isinstance(value, str) and bool(_TOKEN.fullmatch(value))


def _is_tokens(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_tokens, [*value, *value.values()] if isinstance(value, dict) else value))
    return not isinstance(value, str) or bool(_TOKEN.fullmatch(value))
