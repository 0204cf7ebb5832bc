import pytest

from tests.support.oncall import open_desk


@pytest.fixture
def desk(tmp_path, monkeypatch):
    with open_desk(tmp_path, monkeypatch.setenv) as desk:
        yield desk


@pytest.fixture
def any_desk(tmp_path, monkeypatch, database_url):
    """On SQLite, and on PostgreSQL."""
    with open_desk(tmp_path, monkeypatch.setenv, database_url) as desk:
        yield desk
