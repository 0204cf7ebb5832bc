import pytest

from tests.support.judge import scripted
from tests.support.provider import Provider


@pytest.fixture
def grader():
    with Provider(scripted()) as provider:
        yield provider
