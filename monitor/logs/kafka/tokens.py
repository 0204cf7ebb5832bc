"""The tokens of SASL OAUTHBEARER: from a token server, from a file, or signed for Amazon MSK."""

import math
from time import monotonic

from kafka.net.sasl.oauth import AbstractTokenProvider

from monitor.config.base import secret
from monitor.config.source import SaslConfig
from monitor.errors import UserError, file_errors
from monitor.logs.kafka.web import Service, checked_token

_SETTING = "source.kafka.sasl"
_SHARE_OF_LIFE = 0.8  # As in Kafka's own clients.
_SHORT_LIFE_SECONDS = 60  # For a token whose life is not known.


class Tokens(AbstractTokenProvider):  # type: ignore[misc]
    """Asked at each connection, and whenever a broker wants the login renewed."""

    def __init__(self, sasl: SaslConfig) -> None:
        self._sasl = sasl
        self.forget()

    def forget(self) -> None:
        self._token, self._renew_at = "", -math.inf

    def token(self) -> str:
        sasl, now = self._sasl, monotonic()
        if path := sasl.token_file:
            with file_errors(f"read {path}", f"check `{_SETTING}.token_file`"):
                return checked_token(path.read_text(errors="replace").strip(), str(path))
        if now >= self._renew_at:
            self._token, seconds = _signed_for_msk(sasl.region) if sasl.region else _granted(sasl)
            self._renew_at = now + seconds * _SHARE_OF_LIFE
        return self._token

    def extensions(self) -> dict[str, str]:
        return self._sasl.extensions


def _granted(sasl: SaslConfig) -> tuple[str, float]:
    """By OAuth's client-credentials grant: the token, and the seconds that it lives."""
    assert sasl.token_url
    assert sasl.client_secret_env
    server = Service(
        "the token server", sasl.token_url, f"{_SETTING}.token_url", sasl.token_tls, f"{_SETTING}.token_tls"
    )
    login = sasl.client_id, secret(sasl.client_secret_env, "the Kafka login")
    form = {"grant_type": "client_credentials"} | ({"scope": sasl.scope} if sasl.scope else {})
    match server.ask("POST", server.url, auth=login, data=form, headers={"accept": "application/json"}):
        case 200, {"access_token": str(token)} as grant:
            life = str(grant.get("expires_in"))  # Some servers write it as a string.
            seconds = int(life) if life.isdecimal() else _SHORT_LIFE_SECONDS
            return checked_token(token, f"the answer of {server}"), seconds
        case (400 | 401 | 403) as status, _:
            raise UserError(
                f"{server} refused the login ({status}); check `{_SETTING}.client_id`, "
                f"the secret in {sasl.client_secret_env} and `scope`"
            )
        case status, _:
            raise server.bad_answer(status, "token")


def _signed_for_msk(region: str) -> tuple[str, float]:
    try:
        from aws_msk_iam_sasl_signer.MSKAuthTokenProvider import generate_auth_token
    except ImportError:
        raise UserError(
            '`AWS_MSK_IAM` needs the `aws` extra; run `pip install ".[aws]"` in a clone of driftpanel'
        ) from None
    try:
        token, _ = generate_auth_token(region)
    except Exception:  # Each source of credentials fails in its own way; none at all is an AttributeError.
        raise UserError(
            "found no working AWS credentials for `AWS_MSK_IAM`; give this machine or pod a role, "
            "or set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
        ) from None
    return token, _SHORT_LIFE_SECONDS  # It dies with the credentials that signed it, whatever it says.
