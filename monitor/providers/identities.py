"""Signing in to a cloud through its own library, which finds the credentials and renews them.

Each library is an extra, imported only for an endpoint whose `auth` names it.
"""

from collections.abc import Callable
from importlib import import_module

from monitor.config.endpoints import Endpoint
from monitor.errors import UserError

Headers = dict[str, str]
Proof = Callable[[str, bytes], Headers]  # From a call's URL and body to the headers that prove who sends it.

_LIBRARIES = {"aws": "botocore", "google": "google.auth", "azure": "azure.identity"}
_GOOGLE_SCOPE = "https://www.googleapis.com/auth/cloud-platform"
_ENTRA_SCOPE = "https://cognitiveservices.azure.com/.default"


def require(extra: str, endpoint: Endpoint) -> None:
    try:
        import_module(_LIBRARIES[extra])
    except ImportError:
        raise UserError(
            f"the endpoint `{endpoint.name}` needs the extra `{extra}`; "
            f'run `pip install ".[{extra}]"` in driftpanel\'s folder'
        ) from None


def _aws(endpoint: Endpoint) -> Proof:
    from botocore.auth import SigV4Auth
    from botocore.awsrequest import AWSRequest
    from botocore.exceptions import NoCredentialsError
    from botocore.session import Session

    session = Session()
    session.set_config_variable("region", endpoint.aws_region)  # For the calls that assume a role.
    if (credentials := session.get_credentials()) is None:
        raise NoCredentialsError
    service = "bedrock-mantle" if "bedrock-mantle" in endpoint.host else "bedrock"

    def sign(url: str, payload: bytes) -> Headers:
        request = AWSRequest("POST", url, data=payload)
        SigV4Auth(credentials.get_frozen_credentials(), service, endpoint.aws_region).add_auth(request)
        return dict(request.headers.items())

    return sign


def _google(endpoint: Endpoint) -> Proof:
    import google.auth
    from google.auth.transport.requests import Request

    credentials, _ = google.auth.default(scopes=[_GOOGLE_SCOPE])
    transport = Request()

    def sign(url: str, payload: bytes) -> Headers:
        headers: Headers = {}
        if not credentials.valid:
            credentials.refresh(transport)
        credentials.apply(headers)
        return headers

    return sign


def _entra(endpoint: Endpoint) -> Proof:
    from azure.identity import DefaultAzureCredential, get_bearer_token_provider

    token = get_bearer_token_provider(DefaultAzureCredential(), _ENTRA_SCOPE)
    return lambda url, payload: {"authorization": f"Bearer {token()}"}


# For each `auth`: its extra, and how to sign in.
CLOUDS: dict[str | None, tuple[str, Callable[[Endpoint], Proof]]] = {
    "aws": ("aws", _aws),
    "google": ("google", _google),
    "entra": ("azure", _entra),
}
