"""The three read-only requests that sampling makes of a Kafka cluster: metadata, offsets and fetch.

They are sent one at a time through kafka-python's network client. Its consumer is made for reading
everything: it fetches ahead after each seek, and reports a wrong password as a time-out.
"""

import logging
import ssl
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from kafka import errors
from kafka.net import KafkaNetClient
from kafka.protocol.consumer import FetchRequest, ListOffsetsRequest
from kafka.protocol.metadata import MetadataRequest

from monitor.config.base import secret
from monitor.config.source import Kafka, Tls
from monitor.errors import UserError

# At debug level the library prints whole responses, with the users' text in them.
logging.getLogger("kafka").setLevel(logging.CRITICAL)

EARLIEST, LATEST = -2, -1
_READ_COMMITTED = 1
_PATIENCE_SECONDS = 8
_SPARE_BROKERS = 3
_THROTTLED_FETCHES = 5
_LONGEST_THROTTLE_SECONDS = 60
_MAX_RESPONSE_BYTES = 200_000_000


class Unsettled(UserError):
    """A passing state of the cluster, as while a partition changes its leader."""


@dataclass(frozen=True, slots=True)
class Partition:
    topic: str
    number: int
    leader: int  # Negative while no broker serves the partition.
    topic_id: str  # Changes when a topic is deleted and made again.

    @property
    def name(self) -> str:
        return f"{self.topic}/{self.number}"


class Cluster:
    def __init__(self, settings: Kafka, known_brokers: Sequence[str]) -> None:
        """Brokers known from an earlier connection stand in for bootstrap servers that are down."""
        self._settings = settings
        self._servers = list(dict.fromkeys([*settings.bootstrap_servers, *known_brokers[:_SPARE_BROKERS]]))
        self._client = KafkaNetClient(
            bootstrap_servers=self._servers,
            client_id="driftpanel",
            receive_message_max_bytes=_MAX_RESPONSE_BYTES,
            **_security(settings),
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

    def brokers(self) -> list[str]:
        return [_address(broker) for broker in self._client.cluster.brokers()]

    def offsets(self, partitions: Iterable[Partition], at: int) -> dict[Partition, int]:
        """Each partition's first offset from a time in milliseconds on; -1 if it has none so late."""
        by_leader: dict[int, dict[tuple[str, int], Partition]] = defaultdict(dict)
        for partition in partitions:
            by_leader[partition.leader][partition.topic, partition.number] = partition
        offsets = {}
        for leader, led in by_leader.items():
            for topic in self._ask_broker(leader, _offsets_request(led, at)).topics:
                for answer in topic.partitions:
                    _raise_for(answer.error_code, topic.name)
                    offsets[led[topic.name, answer.partition_index]] = answer.offset
        return offsets

    def fetch(self, partition: Partition, offset: int, max_bytes: int) -> Any | None:
        """Record batches from `offset` on, at least one whole; None if retention has just passed it."""
        wanted = FetchRequest.FetchTopic.FetchPartition(
            partition=partition.number, fetch_offset=offset, partition_max_bytes=max_bytes
        )
        request = FetchRequest(
            max_wait_ms=0,
            min_bytes=0,
            max_bytes=max_bytes,
            isolation_level=_READ_COMMITTED,
            topics=[(partition.topic, [wanted])],
            max_version=12,  # Later versions know topics by id only.
        )
        fetched = self._within_quota(partition, request)
        if fetched.error_code == errors.OffsetOutOfRangeError.errno:
            return None
        _raise_for(fetched.error_code, partition.topic)
        return fetched

    def _within_quota(self, partition: Partition, request: Any) -> Any:
        """A broker answers a fetch that is over the client's quota with nothing but a time to wait."""
        for _ in range(_THROTTLED_FETCHES):
            answer = self._ask_broker(partition.leader, request)
            _raise_for(answer.error_code, partition.topic)
            if answer.responses:
                return answer.responses[0].partitions[0]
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
            # The login has worked on this cluster, so this is most likely a leader that has just died.
            address = _address(broker) if broker else f"broker {broker_id}"
            refusal = None if _hung_up(error) else self._refusal(error, address)
            raise Unsettled(refusal or _unreachable(address, "the broker's advertised address")) from None

    def _ask(self, node: int | str, request: Any, seconds: float) -> Any:
        time.sleep(min(self._client.throttle_delay(node) / 1000, _LONGEST_THROTTLE_SECONDS))
        self._client.poll(timeout_ms=0)
        answer = self._client.send(node, request)
        self._client.poll(timeout_ms=seconds * 1000, future=answer)
        if not answer.succeeded():
            raise answer.exception or errors.KafkaTimeoutError()
        return answer.value

    def _refusal(self, error: Exception, address: str) -> str | None:
        sasl = self._settings.sasl
        # A broker hangs up right after refusing a login, and the library may notice that first.
        if sasl and (_hung_up(error) or isinstance(error, errors.SaslAuthenticationFailedError)):
            return (
                f"Kafka at {address} refused the login; check `source.kafka.sasl.username`, "
                f"the password in {sasl.password_env}, the mechanism and whether it needs `tls`"
            )
        if isinstance(error, errors.UnsupportedSaslMechanismError | errors.IllegalSaslStateError):
            return f"Kafka at {address} does not offer that SASL mechanism; check `source.kafka.sasl`"
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return (
                f"the certificate of Kafka at {address} is not trusted or is for another host; "
                "set `source.kafka.tls.ca_file` to the authority that signed it"
            )
        return None


def _hung_up(error: Exception) -> bool:
    return "socket disconnected" in str(error)


def _unreachable(address: str, setting: str) -> str:
    return (
        f"cannot reach Kafka at {address}; check that it is up, {setting}, "
        "and that `source.kafka.tls` and `sasl` match its listener"
    )


def _address(broker: Any) -> str:
    return f"[{broker.host}]:{broker.port}" if ":" in broker.host else f"{broker.host}:{broker.port}"


def _offsets_request(partitions: Iterable[tuple[str, int]], at: int) -> Any:
    by_topic = defaultdict(list)
    for topic, number in partitions:
        by_topic[topic].append(
            ListOffsetsRequest.ListOffsetsTopic.ListOffsetsPartition(partition_index=number, timestamp=at)
        )
    return ListOffsetsRequest(replica_id=-1, isolation_level=_READ_COMMITTED, topics=list(by_topic.items()))


def _raise_for(code: int, topic: str) -> None:
    if code == errors.TopicAuthorizationFailedError.errno:
        raise UserError(f"Kafka does not let this user read `{topic}`; grant it Read on the topic")
    if code:
        raise Unsettled(f"Kafka cannot serve `{topic}` now ({errors.for_code(code).__name__}); try again")


def _security(settings: Kafka) -> dict[str, Any]:
    options: dict[str, Any] = {"security_protocol": "PLAINTEXT"}
    if settings.tls:
        options = {"security_protocol": "SSL", "ssl_context": _tls_context(settings.tls)}
    if sasl := settings.sasl:
        options |= {
            "security_protocol": f"SASL_{options['security_protocol']}",
            "sasl_mechanism": sasl.mechanism,
            "sasl_plain_username": sasl.username,
            "sasl_plain_password": secret(sasl.password_env, "the Kafka login"),
        }
    return options


def _tls_context(tls: Tls) -> ssl.SSLContext:
    # Without a password OpenSSL would ask for one on the terminal.
    password = secret(tls.key_password_env, "the Kafka client key") if tls.key_password_env else ""
    try:
        context = ssl.create_default_context(cafile=tls.ca_file)
        if tls.cert_file:
            context.load_cert_chain(tls.cert_file, tls.key_file, password)
    except OSError:
        raise UserError(
            "cannot load the files under `source.kafka.tls`; each must exist and be PEM, "
            "and an encrypted key needs `key_password_env`"
        ) from None
    return context
