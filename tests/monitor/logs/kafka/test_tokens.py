"""Token logins at a real broker, with a stand-in for the token server and made-up AWS credentials."""

import hashlib
import hmac
import os
import sys
import time
from base64 import urlsafe_b64decode
from contextlib import closing
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import pytest
from kafka.net.sasl.oauth import SaslMechanismOAuth

from monitor.config.source import KafkaConfig, SaslConfig
from monitor.errors import UserError
from monitor.logs.kafka import tokens
from monitor.logs.kafka.brokers import Brokers
from monitor.logs.sources import open_source
from tests.support.intake import Intake, numbered
from tests.support.kafka import PASSWORD, SCOPE, USERNAME
from tests.support.kafka_services import BASIC, TokenServer, unsigned_token

MSK = {"mechanism": "aws_msk_iam", "region": "eu-west-1"}


@pytest.fixture(scope="module")
def settings(kafka):
    topic = kafka.new_topic()
    kafka.produce(topic, numbered(0, 3))
    secured = {"bootstrap_servers": kafka.addresses["SASLTLS"], "tls": {"ca_file": kafka.certificate}}
    return lambda sasl: Intake(kafka=kafka.settings(topic) | secured | {"sasl": sasl}).settings


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("CLIENT_SECRET", PASSWORD)
    with TokenServer(BASIC) as server:
        yield server


@pytest.fixture
def aws(monkeypatch, tmp_path):
    """No credentials, and nowhere to look for any."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, str(tmp_path / "none"))
    return lambda **variables: [monkeypatch.setenv(*each) for each in variables.items()]


def client_of(url, **more):
    client = {"client_id": USERNAME, "client_secret_env": "CLIENT_SECRET", "scope": SCOPE}
    return {"mechanism": "OAUTHBEARER", "token_url": f"{url}/token", **client, **more}


def test_a_token_is_kept_until_it_is_about_to_expire(settings, server, monkeypatch):
    extensions = {"logicalCluster": "lkc-1", "identityPoolId": "pool-1"}
    source, granted = open_source(settings(client_of(server.url, extensions=extensions))), []
    for seconds in (0, 2800, 2900):
        monkeypatch.setattr(tokens, "monotonic", lambda seconds=seconds: seconds)
        assert source.sample({}).new == 3
        granted.append(len(server.requests))
    assert granted == [1, 1, 2]
    greeting = SaslMechanismOAuth(sasl_oauth_token_provider=source._tokens).auth_bytes()
    assert greeting.endswith(b"\1logicalCluster=lkc-1\1identityPoolId=pool-1\1\1")


def test_a_connection_outlives_its_first_token(settings, server, monkeypatch):
    monkeypatch.setattr(tokens, "_SHARE_OF_LIFE", 0.1)  # However slow this machine is.
    server.life, kafka = 2, settings(client_of(server.url)).kafka
    with closing(Brokers(kafka, [], tokens.Tokens(kafka.sasl))) as brokers:
        partitions = [each for each in brokers.partitions() if each.topic in kafka.topics]
        before = brokers.offsets(partitions, -1)
        time.sleep(2.1)  # The broker's clock is real.
        assert before == brokers.offsets(partitions, -1) == [3]
    assert len(server.requests) > 1


def test_a_token_that_the_broker_refuses_is_explained_and_not_used_again(settings, server):
    source = open_source(settings(client_of(server.url, scope="another")))
    for _ in range(2):
        with pytest.raises(UserError, match=r"refused the login; check the token's .*scope") as refusal:
            source.sample({})
    assert ("eyJ" in str(refusal.value), len(server.requests)) == (False, 2)


def test_a_token_server_that_refuses_or_fails_is_explained_without_the_secret(server, monkeypatch):
    provider = tokens.Tokens(SaslConfig.model_validate(client_of(server.url)))
    monkeypatch.setenv("CLIENT_SECRET", "mistyped")
    for server.fault, message in [(None, r"refused the login \(401\).*CLIENT_SECRET"), (200, "no token")]:
        with pytest.raises(UserError, match=message) as refusal:
            provider.token()
        assert not {"mistyped", "Basic"} & set(str(refusal.value).split())


def test_a_token_server_that_fails_during_a_sample_is_named_as_the_cause(settings, server):
    kafka = settings(client_of(server.url)).kafka
    with closing(Brokers(kafka, [], provider := tokens.Tokens(kafka.sasl))) as brokers:
        server.fault = 503
        provider.forget()
        with pytest.raises(UserError, match=r"token server at .* answered 503"):
            brokers.partitions()


def test_the_token_server_has_its_own_tls(kafka, monkeypatch):
    monkeypatch.setenv("CLIENT_SECRET", PASSWORD)
    mutual = {"ca_file": kafka.certificate, "cert_file": kafka.certificate, "key_file": kafka.key}
    with TokenServer(BASIC, kafka.certificate, kafka.key) as server:
        assert tokens.Tokens(SaslConfig.model_validate(client_of(server.url, token_tls=mutual))).token()
        with pytest.raises(UserError, match=r"not trusted.*sasl.token_tls.ca_file"):
            tokens.Tokens(SaslConfig.model_validate(client_of(server.url))).token()


def test_a_token_file_is_read_again_when_it_is_rotated(settings, tmp_path):
    path = tmp_path / "token"
    source = open_source(settings({"mechanism": "OAUTHBEARER", "token_file": path}))
    with pytest.raises(UserError, match=r"cannot read .*token_file"):
        source.sample({})
    for text, message in [("", "holds no token"), (unsigned_token(SCOPE, life=-60), "token's expiry")]:
        path.write_text(text)
        with pytest.raises(UserError, match=message):
            source.sample({})
    path.write_text(unsigned_token(SCOPE) + "\n")
    assert source.sample({}).new == 3


def test_an_msk_token_is_a_request_to_connect_signed_with_signature_version_4(aws):
    aws(AWS_ACCESS_KEY_ID="MADEUP", AWS_SECRET_ACCESS_KEY="made-up-key", AWS_SESSION_TOKEN="made/up")
    url = urlsplit(urlsafe_b64decode(tokens.Tokens(SaslConfig.model_validate(MSK)).token() + "==").decode())
    query = dict(parse_qsl(url.query))
    signature, _ = query.pop("X-Amz-Signature"), query.pop("User-Agent")
    scope = f"{query['X-Amz-Date'][:8]}/eu-west-1/kafka-cluster/aws4_request"
    assert (query["Action"], query["X-Amz-Credential"]) == ("kafka-cluster:Connect", f"MADEUP/{scope}")
    assert (url.netloc, query["X-Amz-Security-Token"]) == ("kafka.eu-west-1.amazonaws.com", "made/up")

    signed = urlencode(sorted(query.items()), quote_via=quote)
    request = f"GET\n/\n{signed}\nhost:{url.netloc}\n\nhost\n{hashlib.sha256().hexdigest()}"
    text = f"AWS4-HMAC-SHA256\n{query['X-Amz-Date']}\n{scope}\n{hashlib.sha256(request.encode()).hexdigest()}"
    key = b"AWS4made-up-key"
    for part in (*scope.split("/"), text):
        key = hmac.digest(key, part.encode(), "sha256")
    assert signature == key.hex()


def test_each_way_that_an_msk_login_fails_names_its_fix(settings, aws, monkeypatch):
    source = open_source(settings(MSK))
    with pytest.raises(UserError, match="no working AWS credentials"):
        source.sample({})
    aws(AWS_ACCESS_KEY_ID="MADEUP", AWS_SECRET_ACCESS_KEY="made-up-key")
    with pytest.raises(UserError, match=r"refused the login.*kafka-cluster:Connect"):
        source.sample({})  # Apache Kafka gets the token, and cannot check it.
    monkeypatch.setitem(sys.modules, "aws_msk_iam_sasl_signer.MSKAuthTokenProvider", None)
    with pytest.raises(UserError, match=r'pip install "\.\[aws\]"'):
        source.sample({})


@pytest.mark.parametrize(
    ("sasl", "message"),
    [
        (client_of("https://login.example"), "`OAUTHBEARER` without TLS sends the token in clear"),
        (MSK, "`AWS_MSK_IAM` without TLS sends the token in clear"),
        (client_of("http://login.example"), "secret in clear; use https://"),
        (client_of("https://login.example", token_file="token"), "`token_file` does not go with `token_url`"),
        (client_of("https://login.example", extensions={"a": "b\1auth=c"}), "should match pattern"),
        (
            {"mechanism": "OAUTHBEARER"},
            "needs `token_url`, `client_id`, `client_secret_env`; or `token_file`",
        ),
        ({"mechanism": "AWS_MSK_IAM"}, "needs `region`"),
        ({"mechanism": "PLAIN", "username": "me"}, "needs `username`, `password_env`"),
    ],
)
def test_settings_that_are_unsafe_or_unclear_are_refused(sasl, message):
    with pytest.raises(ValueError, match=message):
        KafkaConfig.model_validate({"bootstrap_servers": "kafka:9092", "topics": "logs", "sasl": sasl})
