import pytest

from monitor.config.privacy import PrivacyConfig
from monitor.privacy.redactor import Redactor


@pytest.fixture(scope="session")
def redactor_with():
    return lambda key=b"k" * 32, **settings: Redactor(PrivacyConfig(**settings), key)


@pytest.fixture(scope="session")
def redactor(redactor_with):
    return redactor_with()
