from contextlib import closing

import pytest

from tests.support.world import World


@pytest.fixture
def world(tmp_path, monkeypatch):
    with closing(World(tmp_path, monkeypatch)) as world:
        yield world


@pytest.fixture
def either_world(world, database_url):
    """The world, once on each kind of database."""
    world.configure(database=database_url)
    return world
