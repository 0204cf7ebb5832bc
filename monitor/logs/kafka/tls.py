"""TLS towards the brokers, and towards the services beside them."""

import ssl

from monitor.config.base import secret
from monitor.config.source import TlsConfig
from monitor.errors import UserError


def tls_context(tls: TlsConfig, setting: str) -> ssl.SSLContext:
    # Without a password OpenSSL would ask for one on the terminal.
    password = secret(tls.key_password_env, f"the key under `{setting}`") if tls.key_password_env else ""
    try:
        context = ssl.create_default_context(cafile=tls.ca_file)
        if tls.cert_file:
            context.load_cert_chain(tls.cert_file, tls.key_file, password)
    except OSError:
        raise UserError(
            f"cannot load the files under `{setting}`; each must exist and be PEM, "
            "and an encrypted key needs `key_password_env`"
        ) from None
    return context


def explain_distrust(error: Exception, server: str, setting: str) -> str | None:
    if "CERTIFICATE_VERIFY_FAILED" not in str(error):
        return None
    return (
        f"the certificate of {server} is not trusted or is for another host; "
        f"set `{setting}.ca_file` to the authority that signed it"
    )
