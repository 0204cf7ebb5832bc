"""The three read-only requests that sampling makes of Kafka: metadata, offsets and fetch.

Not through KafkaConsumer, which unpacks batches whole, costs more CPU and calls a wrong password a time-out.
"""

import logging
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kafka import errors
from kafka.net import KafkaNetClient
from kafka.protocol.consumer import FetchRequest, ListOffsetsRequest
from kafka.protocol.metadata import MetadataRequest

from monitor.config.base import secret
from monitor.config.source import KafkaConfig, SaslConfig
from monitor.errors import UserError
from monitor.logs.kafka.batches import RecordBatch, batches_in
from monitor.logs.kafka.tls import explain_distrust, tls_context
from monitor.logs.kafka.tokens import Tokens

# At debug level the library prints whole responses, with the users' text in them.
logging.getLogger("kafka").setLevel(logging.CRITICAL)

EARLIEST, LATEST = -2, -1
_OffsetsOf = ListOffsetsRequest.ListOffsetsTopic.ListOffsetsPartition
_FetchOf = FetchRequest.FetchTopic.FetchPartition
_COMMITTED = 1  # The isolation level.
_PATIENCE_SECONDS = 8
_SPARE_BROKERS = 3
_LONGEST_THROTTLE_SECONDS = 60
_MAX_RESPONSE_BYTES = 200_000_000


class BrokersUnavailable(UserError):
    """A passing state, as while a partition changes its leader."""


@dataclass(frozen=True, slots=True)
class Partition:
    topic: str
    number: int
    leader: int  # Negative while no broker serves the partition.
    topic_id: str  # Changes when a topic is deleted and made again.

    @property
    def name(self) -> str:
        return f"{self.topic}/{self.number}"


class Brokers:
    def __init__(self, settings: KafkaConfig, known_brokers: Sequence[str], tokens: Tokens | None) -> None:
        """Brokers known from an earlier connection stand in for bootstrap servers that are down."""
        self._settings, self._tokens = settings, tokens
        self._servers = list(dict.fromkeys([*settings.bootstrap_servers, *known_brokers[:_SPARE_BROKERS]]))
        self._client = KafkaNetClient(
            bootstrap_servers=self._servers,
            client_id="driftpanel",
            receive_message_max_bytes=_MAX_RESPONSE_BYTES,
            **_security(settings, tokens),
        )

    def close(self) -> None:
        self._client.close()

    def partitions(self) -> list[Partition]:
        """Every partition that the user may see. No topic is named, so none can be created by a typo."""
        metadata = self._bootstrap(MetadataRequest(topics=None, allow_auto_topic_creation=False))
        self._client.cluster.update_metadata(metadata)
        return [
            Partition(topic.name, partition.partition_index, partition.leader_id, str(topic.topic_id))
            for topic in metadata.topics
            if not topic.is_internal
            for partition in topic.partitions
        ]

    def addresses(self) -> list[str]:
        return [_address(broker) for broker in self._client.cluster.brokers()]

    def offsets(self, partitions: Sequence[Partition], at: int) -> list[int]:
        """Each partition's first offset from a time in milliseconds on; -1 if it has none so late."""
        asked: dict[int, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
        for it in partitions:
            asked[it.leader][it.topic].append(_OffsetsOf(partition_index=it.number, timestamp=at))
        found = {}
        for leader, topics in asked.items():
            request = ListOffsetsRequest(replica_id=-1, isolation_level=_COMMITTED, topics=[*topics.items()])
            for topic in self._ask_broker(leader, request).topics:
                for answer in topic.partitions:
                    _raise_for(answer.error_code, topic.name)
                    found[topic.name, answer.partition_index] = answer.offset
        return [found[it.topic, it.number] for it in partitions]

    def fetch(self, partition: Partition, offset: int, max_bytes: int) -> list[RecordBatch]:
        """Record batches from `offset` on, at least one whole; none if retention has just passed it."""
        wanted = _FetchOf(partition=partition.number, fetch_offset=offset, partition_max_bytes=max_bytes)
        request = FetchRequest(
            max_wait_ms=0,
            min_bytes=0,
            max_bytes=max_bytes,
            isolation_level=_COMMITTED,
            topics=[(partition.topic, [wanted])],
            max_version=12,  # Later versions know topics by id only.
        )
        # A broker answers a fetch that is over the client's quota with nothing but a time to wait,
        # and does so again and again until the bytes read have left its window, of 11 seconds by default.
        deadline = time.monotonic() + _LONGEST_THROTTLE_SECONDS
        while time.monotonic() < deadline:
            answer = self._ask_broker(partition.leader, request)
            _raise_for(answer.error_code, partition.topic)
            if answer.responses:
                fetched = answer.responses[0].partitions[0]
                if fetched.error_code != errors.OffsetOutOfRangeError.errno:
                    _raise_for(fetched.error_code, partition.topic)
                return list(batches_in(fetched))
        raise UserError(
            f"Kafka's quota leaves no room to read `{partition.topic}`; raise the `consumer_byte_rate` "
            "of this user or of the client id `driftpanel`"
        )

    def _bootstrap(self, request: Any) -> Any:
        turns = {server: turn for turn, server in enumerate(self._servers)}  # The library shuffles them.
        servers = sorted(self._client.cluster.bootstrap_brokers(), key=lambda it: turns.get(_address(it), 0))
        given = self._settings.bootstrap_servers
        refusal, address = None, ", ".join(given)
        for server in servers:
            try:
                return self._ask(server.node_id, request, _PATIENCE_SECONDS / len(given))
            except (errors.KafkaError, OSError) as error:
                refusal = refusal or self._refusal(error, address)
        raise UserError(refusal or _unreachable(address, "`bootstrap_servers`"))

    def _ask_broker(self, broker_id: int, request: Any) -> Any:
        broker = self._client.cluster.broker_metadata(broker_id)
        try:
            return self._ask(broker_id, request, _PATIENCE_SECONDS)
        except (errors.KafkaError, OSError) as error:
            # The login has worked before, so this is most likely a leader that has just died.
            address = _address(broker) if broker else f"broker {broker_id}"
            refusal = None if _hung_up(error) else self._refusal(error, address)
            raise BrokersUnavailable(
                refusal or _unreachable(address, "the broker's advertised address")
            ) from None

    def _ask(self, node: int | str, request: Any, seconds: float) -> Any:
        if throttled_ms := self._client.throttle_delay(node):
            time.sleep(min(throttled_ms / 1000, _LONGEST_THROTTLE_SECONDS))
        self._client.poll(timeout_ms=0)  # Lets the library lift a throttle that has run out.
        answer = self._client.send(node, request)
        self._client.poll(timeout_ms=seconds * 1000, future=answer)
        if not answer.succeeded():
            raise answer.exception or errors.KafkaTimeoutError()
        return answer.value

    def _refusal(self, error: Exception, address: str) -> str | None:
        sasl = self._settings.sasl
        # A broker hangs up right after refusing a login, and the library may notice that first.
        if sasl and (_hung_up(error) or isinstance(error, errors.SaslAuthenticationFailedError)):
            if self._tokens:
                self._tokens.forget()  # It may have been revoked.
            return (
                f"Kafka at {address} refused the login; check {_login_advice(sasl)}, "
                "the mechanism and whether it needs `tls`"
            )
        if isinstance(error, errors.UnsupportedSaslMechanismError | errors.IllegalSaslStateError):
            return f"Kafka at {address} does not offer that SASL mechanism; check `source.kafka.sasl`"
        return explain_distrust(error, f"Kafka at {address}", "source.kafka.tls")


def _login_advice(sasl: SaslConfig) -> str:
    if sasl.password_env:
        return f"`source.kafka.sasl.username`, the password in {sasl.password_env}"
    if sasl.region:
        return "`source.kafka.sasl.region`, that the AWS identity is allowed `kafka-cluster:Connect`"
    return "the token's expiry, issuer, audience and scope, `source.kafka.sasl.extensions`"


def _hung_up(error: Exception) -> bool:
    return "socket disconnected" in str(error)


def _unreachable(address: str, setting: str) -> str:
    return (
        f"cannot reach Kafka at {address}; check that it is up, {setting}, "
        "and that `source.kafka.tls` and `sasl` match its listener"
    )


def _address(broker: Any) -> str:
    return f"[{broker.host}]:{broker.port}" if ":" in broker.host else f"{broker.host}:{broker.port}"


def _raise_for(code: int, topic: str) -> None:
    if code == errors.TopicAuthorizationFailedError.errno:
        raise UserError(f"Kafka does not let this user read `{topic}`; grant it Read on the topic")
    if code:
        raise BrokersUnavailable(
            f"Kafka cannot serve `{topic}` now ({errors.for_code(code).__name__}); try again"
        )


def _security(settings: KafkaConfig, tokens: Tokens | None) -> dict[str, Any]:
    options: dict[str, Any] = {"security_protocol": "PLAINTEXT"}
    if settings.tls:
        options = {"security_protocol": "SSL", "ssl_context": tls_context(settings.tls, "source.kafka.tls")}
    if sasl := settings.sasl:
        options["security_protocol"] = f"SASL_{options['security_protocol']}"
        if tokens:
            tokens.token()  # Now, so that a slow token server does not use up a broker's time to answer.
            options |= {"sasl_mechanism": "OAUTHBEARER", "sasl_oauth_token_provider": tokens}
        elif sasl.password_env:
            options |= {
                "sasl_mechanism": sasl.mechanism,
                "sasl_plain_username": sasl.username,
                "sasl_plain_password": secret(sasl.password_env, "the Kafka login"),
            }
    return options
