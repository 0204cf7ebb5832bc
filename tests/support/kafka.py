"""Real Apache Kafka brokers on loopback, with plain, TLS and SASL listeners."""

import fcntl
import json
import re
import shutil
import subprocess
import uuid
import zlib
from contextlib import closing
from pathlib import Path

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition

from tests.support.servers import TOOLS, Server, Unavailable, free_ports

USERNAME, PASSWORD = "reader", "reader-secret"
SCOPE = "read-logs"
_POM = Path(__file__).with_name("kafka-broker.pom.xml")
_COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
_LISTENERS = {
    "PLAINTEXT": "PLAINTEXT",
    "TLS": "SSL",
    "MUTUAL": "SSL",
    "SASL": "SASL_PLAINTEXT",
    "SASLTLS": "SASL_SSL",
    "CONTROLLER": "PLAINTEXT",
}
_LOGIN = "org.apache.kafka.common.security"


def _check_programs():
    if missing := [name for name in ("java", "mvn", "openssl") if not shutil.which(name)]:
        raise Unavailable(f"the Kafka broker needs {' and '.join(missing)}")
    banner = subprocess.run(["java", "-version"], capture_output=True, text=True).stderr
    version = re.search(r'version "(\d+)', banner)
    if not version or int(version[1]) < 17:
        raise Unavailable("the Kafka broker needs Java 17 or later")


def _jars():
    """The broker's jars, fetched once however many test runs ask at the same time."""
    jars = TOOLS / f"kafka-{zlib.crc32(_POM.read_bytes()):08x}"
    TOOLS.mkdir(exist_ok=True)
    with (TOOLS / "kafka.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not jars.exists():
            partial = jars.with_suffix(".partial")
            command = ["mvn", "-q", "-B", "-f", _POM, _COPY_JARS, f"-DoutputDirectory={partial}"]
            maven = subprocess.run(command, capture_output=True, text=True)
            if maven.returncode:
                raise Unavailable(f"Maven could not fetch the Kafka broker: {maven.stdout[-500:]}")
            partial.rename(jars)
    return jars


class KafkaBroker(Server):
    def __init__(self, number=1, joining=None):
        """The first broker of a cluster is also its controller, and the others join it."""
        self.number, self._controller = number, joining or self

    def prepare(self):
        _check_programs()
        self._java = ["java", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", _jars() / "*"]
        ports = free_ports(len(_LISTENERS))
        self.addresses = {name: f"127.0.0.1:{port}" for name, port in zip(_LISTENERS, ports, strict=True)}
        self.address = self.addresses["PLAINTEXT"]
        self._make_certificate()
        properties = "".join(f"{name}={value}\n" for name, value in self._properties().items())
        (self.folder / "server.properties").write_text(properties)
        users = [f"--add-scram=SCRAM-SHA-{bits}=[name={USERNAME},password={PASSWORD}]" for bits in (256, 512)]
        options = ["--cluster-id=Xh2vyR1rTxy0QWspFxafCQ", "--config=server.properties", *users]
        self._run(*self._java, "kafka.tools.StorageTool", "format", *options)

    def launch(self, **output):
        command = [*self._java, "-Dlog4j2.level=INFO", "kafka.Kafka", "server.properties"]
        return subprocess.Popen(command, cwd=self.folder, **output)

    def is_ready(self):
        return "Kafka Server started" in self.log

    def interrupt(self):
        self.process.terminate()

    def admin(self):
        return closing(KafkaAdminClient(bootstrap_servers=self.address))

    def producer(self, **options):
        return closing(KafkaProducer(bootstrap_servers=self.address, **options))

    def settings(self, *topics):
        """What goes under `source.kafka` to read these topics."""
        return {"bootstrap_servers": [self.address], "topics": list(topics)}

    def new_topic(self, partitions=1, config=None, name=None, replicas=None):
        """`replicas` lists each partition's brokers, its leader first."""
        name = name or f"logs-{uuid.uuid4().hex[:12]}"
        layout = {"num_partitions": partitions, "replication_factor": 1}
        if replicas:
            layout, partitions = {"assignments": dict(enumerate(replicas))}, len(replicas)
        with self.admin() as admin:
            admin.create_topics({name: layout | {"configs": config or {}}}, wait_for_metadata=True)
        self.wait_until_served(name, partitions)
        return name

    def wait_until_served(self, topic, partitions):
        """A partition is listed a moment before its log is open; the consumer retries until then."""
        with closing(
            KafkaConsumer(bootstrap_servers=self.address, allow_auto_create_topics=False)
        ) as consumer:
            consumer.end_offsets([TopicPartition(topic, n) for n in range(partitions)], timeout_ms=60_000)

    def produce(self, topic, values, partition=None, timestamp_ms=None, **options):
        """Send bytes as they are, None as a tombstone and anything else as JSON."""
        with self.producer(**options) as producer:
            sent = [
                producer.send(
                    topic,
                    key=str(number).encode(),
                    value=value if value is None or isinstance(value, bytes) else json.dumps(value).encode(),
                    partition=partition,
                    timestamp_ms=timestamp_ms,
                )
                for number, value in enumerate(values)
            ]
            producer.flush()
            for each in sent:
                each.get()

    def _run(self, *command):
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)

    def _make_certificate(self):
        """One self-signed certificate serves as the authority, the broker's and the client's."""
        self.certificate, self.key = self.folder / "certificate.pem", self.folder / "key.pem"
        subject = ["-subj", "/CN=broker", "-addext", "subjectAltName=IP:127.0.0.1"]
        files = ["-keyout", self.key, "-out", self.certificate]
        self._run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *subject, *files)
        (self.folder / "keystore.pem").write_text(self.key.read_text() + self.certificate.read_text())

    def _properties(self):
        logins = {
            "plain": f'{_LOGIN}.plain.PlainLoginModule required user_{USERNAME}="{PASSWORD}";',
            "scram-sha-256": f"{_LOGIN}.scram.ScramLoginModule required;",
            "scram-sha-512": f"{_LOGIN}.scram.ScramLoginModule required;",
            # With no validator named, the broker takes unsigned tokens, and checks their expiry and scope.
            "oauthbearer": f"{_LOGIN}.oauthbearer.OAuthBearerLoginModule required "
            f'unsecuredLoginStringClaim_sub="broker" unsecuredValidatorRequiredScope="{SCOPE}";',
        }
        controls = self._controller is self
        listeners = {name: at for name, at in self.addresses.items() if controls or name != "CONTROLLER"}
        return {
            "process.roles": "broker,controller" if controls else "broker",
            "node.id": self.number,
            "log.dirs": self.folder / "data",
            "controller.quorum.voters": f"1@{self._controller.addresses['CONTROLLER']}",
            "controller.listener.names": "CONTROLLER",
            "inter.broker.listener.name": "PLAINTEXT",
            "listeners": ",".join(f"{name}://{address}" for name, address in listeners.items()),
            "listener.security.protocol.map": ",".join(map(":".join, _LISTENERS.items())),
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": self.folder / "keystore.pem",
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.certificate,
            "listener.name.mutual.ssl.client.auth": "required",
            "sasl.enabled.mechanisms": ",".join(logins).upper(),
            **{
                f"listener.name.{listener}.{mechanism}.sasl.jaas.config": login
                for listener in ("sasl", "sasltls")
                for mechanism, login in logins.items()
            },
            **{  # So a login ends with its token.
                f"listener.name.{listener}.oauthbearer.connections.max.reauth.ms": 3_600_000
                for listener in ("sasl", "sasltls")
            },
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "transaction.state.log.num.partitions": 1,
            "log.retention.ms": -1,
            "log.cleaner.backoff.ms": 200,
            "log.cleaner.dedupe.buffer.size": 8_000_000,
        }
