"""The vendors' own libraries, with made-up credentials and a token server on loopback."""

import hashlib
import hmac
import json
import os
import socket
import sys
import threading
import time
from functools import reduce
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from monitor.config.endpoints import Endpoint
from monitor.errors import UserError
from monitor.replay.budget import MemoryBudget
from monitor.replay.replayer import Replayer
from tests.support.provider import Fault, Provider
from tests.support.replays import ask


@pytest.fixture(autouse=True)
def _only_loopback(monkeypatch, tmp_path):
    """No credential of this machine's is found, and no metadata service is looked up."""
    for name in [
        name
        for name in os.environ
        if name.upper().startswith(("AWS_", "GOOGLE_", "AZURE_")) or "PROXY" in name.upper()
    ]:
        monkeypatch.delenv(name)
    switches = {"AWS_EC2_METADATA_DISABLED": "true", "NO_GCE_CHECK": "true", "HOME": str(tmp_path)}
    for name, value in (switches | {"AZURE_TOKEN_CREDENTIALS": "EnvironmentCredential"}).items():
        monkeypatch.setenv(name, value)
    look_up = socket.getaddrinfo

    def guarded(host, *args, **options):
        if host != "127.0.0.1":
            pytest.fail(f"{host} was looked up")
        return look_up(host, *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)


@pytest.fixture
def provider():
    with Provider() as server:
        yield server


@pytest.fixture
def tokens():
    """Gives out token-1, token-2 and so on, which last for `lifetime` seconds."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(
                self.path + self.rfile.read(int(self.headers.get("content-length", 0))).decode()
            )
            token, end = f"token-{len(server.asked)}", time.time() + server.lifetime
            oauth = {"access_token": token, "expires_in": server.lifetime, "expires_on": int(end)}
            expiration = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(end))
            aws = {
                "AccessKeyId": "AKIDROLE",
                "SecretAccessKey": "s",
                "Token": token,
                "Expiration": expiration,
            }
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(oauth | aws).encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.lifetime, server.url = [], 3600, f"http://127.0.0.1:{server.server_port}/token"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def replayer(provider, **settings):
    return Replayer([provider.endpoint(retries=0, **settings)], MemoryBudget(1e9))


def signature_of(call, secret):
    """Signature Version 4, from AWS's description of it."""
    parts = dict(part.split("=") for part in call.headers["authorization"].partition(" ")[2].split(", "))
    scope, names = parts["Credential"].split("/", 1)[1], parts["SignedHeaders"]
    headers = "".join(f"{name}:{call.headers[name]}\n" for name in names.split(";"))
    request = f"POST\n{quote(call.path)}\n\n{headers}\n{names}\n{hashlib.sha256(call.payload).hexdigest()}"
    digest = hashlib.sha256(request.encode()).hexdigest()
    text = f"AWS4-HMAC-SHA256\n{call.headers['x-amz-date']}\n{scope}\n{digest}"
    steps = [*scope.split("/"), text]
    signed = reduce(
        lambda key, step: hmac.digest(key, step.encode(), "sha256"), steps, f"AWS4{secret}".encode()
    )
    return scope.split("/")[1:3], signed.hex() == parts["Signature"]


def test_aws_signs_each_call_and_finds_a_rotated_file_once_it_is_refused(provider, tmp_path, monkeypatch):
    def rotate(secret):
        (tmp_path / "keys").write_text(
            f"[default]\naws_access_key_id=AKIDMADEUP\naws_secret_access_key={secret}\n"
        )
        provider.script = lambda call: "Hi" if signature_of(call, secret)[1] else Fault(403)

    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "keys"))
    with replayer(provider, api="bedrock-converse", auth="aws", region="eu-west-1") as sender:
        answered = []
        for secret in ("old", "new", "new"):
            rotate(secret)
            answered += [outcome.answer is not None for outcome in sender.send_all([ask(model="nova-v1:0")])]
    assert answered == [True, False, True]
    assert signature_of(provider.calls[0], "old") == (["eu-west-1", "bedrock"], True)


def sign_in_to_aws(tokens, monkeypatch, folder):
    monkeypatch.setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", tokens.url)
    return {"auth": "aws", "api": "bedrock-converse", "region": "eu-west-1"}, "x-amz-security-token", ""


def sign_in_to_google(tokens, monkeypatch, folder):
    key = rsa.generate_private_key(65537, 2048)
    pem = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    account = {"type": "service_account", "client_email": "replays@example.test", "project_id": "made-up"}
    (folder / "key.json").write_text(
        json.dumps(account | {"private_key": pem.decode(), "token_uri": tokens.url})
    )
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(folder / "key.json"))
    return {"auth": "google", "api": "gemini"}, "authorization", "Bearer "


def sign_in_to_entra(tokens, monkeypatch, folder):
    monkeypatch.setenv("AZURE_TOKEN_CREDENTIALS", "ManagedIdentityCredential")
    monkeypatch.setenv("IDENTITY_ENDPOINT", tokens.url)
    monkeypatch.setenv("IDENTITY_HEADER", "made-up")
    return {"auth": "entra"}, "authorization", "Bearer "


@pytest.mark.parametrize("sign_in", [sign_in_to_aws, sign_in_to_google, sign_in_to_entra])
def test_a_token_is_renewed_as_it_expires_and_not_before(provider, tokens, monkeypatch, tmp_path, sign_in):
    settings, header, prefix = sign_in(tokens, monkeypatch, tmp_path)
    with replayer(provider, **settings) as sender:
        assert tokens.asked == []
        for tokens.lifetime in (100, 3600, 3600):
            assert all(outcome.answer for outcome in sender.send_all([ask()]))
    first, second, third = (call.headers[header] for call in provider.calls)
    assert first != second == third == f"{prefix}token-{len(tokens.asked)}"


def test_a_cloud_identity_is_used_only_where_the_config_asks_for_it(provider, tokens, monkeypatch, tmp_path):
    sign_in_to_aws(tokens, monkeypatch, tmp_path)
    with replayer(provider, api="bedrock-converse") as sender:
        sender.send_all([ask()])
    assert (tokens.asked, "authorization" in provider.calls[0].headers) == ([], False)


@pytest.mark.parametrize("auth", ["aws", "entra"])
def test_without_credentials_nothing_is_sent_and_the_failure_says_so(provider, auth):
    with replayer(provider, auth=auth, region="eu-west-1") as sender:
        failures = {str(outcome.failure) for outcome in sender.send_all([ask()] * 20)}
    assert (provider.calls, ["no credentials" in each for each in failures]) == ([], [True])


def test_a_rotated_key_file_is_used_for_the_next_call(provider, tmp_path, monkeypatch):
    monkeypatch.setenv("KEY_FILE", str(key := tmp_path / "key"))
    key.write_text("old")
    with replayer(provider, api_key_env="KEY") as sender:
        sender.send_all([ask()])
        key.write_text("new\n")
        sender.send_all([ask()])
    assert [call.headers["authorization"] for call in provider.calls] == ["Bearer old", "Bearer new"]


def test_a_missing_library_names_its_extra(provider, monkeypatch):
    monkeypatch.setitem(sys.modules, "azure.identity", None)
    with pytest.raises(UserError, match=r'pip install "\.\[azure\]"'):
        replayer(provider, auth="entra")


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ({"auth": "google", "base_url": "http://models.example.test"}, "in clear"),
        ({"auth": "aws", "base_url": "https://models.example.test"}, "needs a `region`"),
        ({"auth": "entra", "base_url": "https://models.example.test", "api_key_env": "KEY"}, "no key"),
    ],
)
def test_a_sign_in_that_cannot_work_or_is_unsafe_is_refused(settings, says):
    with pytest.raises(ValueError, match=says):
        Endpoint(name="main", **settings)
