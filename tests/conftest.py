"""The real services. Each starts when a test first asks for it, and serves the whole test run."""

import gc
import logging
import os
import sqlite3
from contextlib import closing

import pytest
from hypothesis import settings
from sqlalchemy import Engine, event

from tests.support.kafka import KafkaBroker
from tests.support.kubernetes import Cluster
from tests.support.postgres import PostgresServer
from tests.support.servers import Unavailable
from tests.support.world import World

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")
gc.set_threshold(20_000)  # As the command does, since most tests run its code in this process.


@event.listens_for(Engine, "connect")
def _never_wait_for_the_disk(connection, _):
    if isinstance(connection, sqlite3.Connection):
        connection.execute("PRAGMA synchronous = OFF")


def _serve(server):
    try:
        with server:
            yield server
    except Unavailable as reason:
        if os.environ.get("CI") == "true":
            raise
        pytest.skip(str(reason))


@pytest.fixture(autouse=True)
def _own_log():
    """A command that runs in this process points the log at a stream that closes with its test."""
    yield
    logging.getLogger("monitor").handlers.clear()


@pytest.fixture(autouse=True, scope="session")
def _keys_away_from_home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="session")
def kafka():
    yield from _serve(KafkaBroker())


@pytest.fixture(scope="session")
def postgres():
    yield from _serve(PostgresServer())


@pytest.fixture(scope="module")
def cluster():
    yield from _serve(Cluster())


@pytest.fixture
def postgres_url(postgres):
    return postgres.new_database()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'driftpanel.db'}"
    return request.getfixturevalue("postgres_url")


@pytest.fixture
def world(tmp_path, monkeypatch):
    with closing(World(tmp_path, monkeypatch)) as world:
        yield world


@pytest.fixture
def live(world):
    """The world with production's settings, for `serve`."""
    world.as_in_production()
    return world


@pytest.fixture
def either_world(world, database_url):
    """The world, once on each kind of database."""
    world.configure(database=database_url)
    return world
