"""Reads messages in Confluent's wire format by the schemas in a Schema Registry."""

from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import quote

from cachetools import LRUCache, TTLCache

from detectors.conversation import JsonObject
from monitor.config.base import secret
from monitor.config.source import RegistryConfig
from monitor.errors import UserError
from monitor.logs.kafka.web import Service, checked_token
from monitor.providers.answer import MISSHAPEN, Unusable

_ToJson = Callable[[bytes, int], bytes]
_SETTING = "source.kafka.schema_registry"
_NOT_FOUND = (40401, 40402, 40403)  # The registry's own codes: no such subject, version or schema.
_MOST_SCHEMAS = 1000
_MOST_UNUSABLE = 100  # Ids asked for in vain in a minute. Damaged messages can each have their own.


class SchemaRegistry:
    """A registry that fails raises `UserError`, so that the intake keeps its position."""

    def __init__(self, settings: RegistryConfig) -> None:
        self._settings = settings
        url = settings.url.rstrip("/")
        self._service = Service(
            "the Schema Registry", url, f"{_SETTING}.url", settings.tls, f"{_SETTING}.tls"
        )
        self._readers: LRUCache[int, _ToJson] = LRUCache(_MOST_SCHEMAS)
        self._unusable: TTLCache[int, str] = TTLCache(_MOST_UNUSABLE, ttl=60)

    def check(self) -> str:
        status, subjects = self._get("subjects")
        if status != 200 or not isinstance(subjects, list):
            raise self._service.bad_answer(status, "list of subjects")
        return f"{self._service.url} answered"

    def read(self, schema_id: int, body: bytes, limit: int) -> bytes:
        if schema_id not in self._readers:
            if schema_id in self._unusable or len(self._unusable) >= _MOST_UNUSABLE:
                raise Unusable(self._unusable.get(schema_id, "unknown_schema"))
            try:
                self._readers[schema_id] = self._reader(schema_id)
            except Unusable as unusable:
                self._unusable[schema_id] = unusable.reason
                raise
        return self._readers[schema_id](body, limit)

    def _reader(self, schema_id: int) -> _ToJson:
        from monitor.logs.encodings.avro import AvroSchema

        if schema_id >= 2**31:  # No id, and the registry would answer as for a wrong path.
            raise Unusable("unknown_schema")
        entry = self._entry(f"schemas/ids/{schema_id}")
        match entry.get("schemaType") or "AVRO":
            case "JSON":
                return lambda body, _: body
            case "AVRO":
                return AvroSchema(entry["schema"], list(self._references(entry, set()))).to_json
        raise Unusable("unsupported_encoding")

    def _references(self, entry: JsonObject, seen: set[str]) -> Iterator[str]:
        """The schemas that the entry refers to, each once and after its own references."""
        try:
            paths = [
                f"subjects/{quote(it['subject'], safe='')}/versions/{int(it['version'])}?deleted=true"
                for it in entry.get("references") or ()
            ]
        except MISSHAPEN:
            raise self._service.bad_answer(200, "readable references") from None
        for path in paths:
            if path not in seen:
                seen.add(path)
                referred = self._entry(path)
                yield from self._references(referred, seen)
                yield referred["schema"]

    def _entry(self, path: str) -> JsonObject:
        match self._get(path):
            case 200, {"schema": str()} as entry:
                return dict(entry)
            case 404, {"error_code": code} if code in _NOT_FOUND:
                raise Unusable("unknown_schema")
            case status, _:
                raise self._service.bad_answer(status, "schema")

    def _get(self, path: str) -> tuple[int, Any]:
        settings, login = self._settings, dict[str, Any]()
        if name := settings.password_env:
            login["auth"] = settings.username, secret(name, "the Schema Registry's login")
            fix = f"check `{_SETTING}.username`, the password in {name} and its right to read the schemas"
        elif name := settings.token_env:
            token = checked_token(secret(name, "the Schema Registry's login"), name)
            login["headers"] = {"authorization": f"Bearer {token}"}
            fix = f"check the token in {name} and its right to read the schemas"
        else:
            fix = f"set `username` and `password_env`, or `token_env`, under `{_SETTING}`"
        status, answer = self._service.ask("GET", f"{self._service.url}/{path}", **login)
        if status in (401, 403):
            raise UserError(f"{self._service} refused the request ({status}); {fix}")
        return status, answer
