"""Stand-ins on loopback for the services beside Kafka: a Schema Registry and an OAuth token server."""

import json
import re
import ssl
import threading
import time
from base64 import b64encode, urlsafe_b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.support.kafka import PASSWORD, USERNAME

BASIC = "Basic " + b64encode(f"{USERNAME}:{PASSWORD}".encode()).decode()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        service = self.server
        service.requests.append(self.path)
        if service.fault:
            status, body = service.fault, {"message": str(self.headers)}
        elif self.headers["authorization"] != service.authorization:
            status, body = 401, {"message": str(self.headers)}
        else:
            form = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
            status, body = service.answer(self.command, urlsplit(self.path).path, dict(parse_qsl(form)))
        self.send_response(status)
        self.send_header("location", "/elsewhere")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    do_POST = do_GET


class _Service(ThreadingHTTPServer):
    """Its refusals quote the request's headers, so that a message which repeats one leaks the secret."""

    def __init__(self, authorization=None, certificate=None, key=None):
        """With a certificate it serves TLS, and asks the client for the same one."""
        super().__init__(("127.0.0.1", 0), _Handler)
        self.authorization, self.fault, self.requests = authorization, None, []
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.server_port}"
        if certificate:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=certificate)
            context.verify_mode = ssl.CERT_REQUIRED
            context.load_cert_chain(certificate, key)
            self.socket = context.wrap_socket(self.socket, server_side=True)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Registry(_Service):
    def __init__(self, *args):
        super().__init__(*args)
        self._entries, self._subjects = {}, {}

    def register(self, schema, subject=None, references=(), kind=None):
        """The schema's id. Each subject has one version."""
        entry = {"schema": schema if isinstance(schema, str) else json.dumps(schema)}
        entry |= {"schemaType": kind} if kind else {}
        if references:
            entry["references"] = [{"name": name, "subject": name, "version": 1} for name in references]
        schema_id = len(self._entries) + 1
        self._entries[schema_id] = self._subjects[subject or f"subject-{schema_id}"] = entry
        return schema_id

    def answer(self, method, path, _):
        assert method == "GET"
        if path == "/subjects":
            return 200, list(self._subjects)
        if asked := re.fullmatch(r"/schemas/ids/(\d+)", path):
            entry, code = self._entries.get(int(asked[1])), 40403 if int(asked[1]) < 2**31 else 404
        elif asked := re.fullmatch(r"/subjects/([^/]+)/versions/1", path):
            entry, code = self._subjects.get(unquote(asked[1])), 40401
        else:
            entry, code = None, 404
        return (200, entry) if entry else (404, {"error_code": code})


class TokenServer(_Service):
    life = 3600

    def answer(self, method, path, form):
        if (method, path, form.get("grant_type")) != ("POST", "/token", "client_credentials"):
            return 404, {}
        token = unsigned_token(form.get("scope"), self.life)
        return 200, {"access_token": token, "token_type": "Bearer", "expires_in": self.life}


def unsigned_token(scope, life=3600):
    claims = {"sub": USERNAME, "exp": time.time() + life, "scope": [scope] if scope else []}
    parts = (urlsafe_b64encode(json.dumps(part).encode()).rstrip(b"=") for part in ({"alg": "none"}, claims))
    return b".".join([*parts, b""]).decode()
