"""The key, the scope rules and what importing costs."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

from monitor.config import parse_config
from monitor.errors import UserError
from monitor.privacy.key import keyed_hash, load_key
from monitor.routes.permissions import may_read


@pytest.fixture(autouse=True)
def no_key_in_the_environment(monkeypatch):
    monkeypatch.delenv("DRIFTPANEL_KEY", raising=False)
    monkeypatch.delenv("DRIFTPANEL_KEY_FILE", raising=False)


def privacy(**settings):
    return parse_config({"privacy": settings}, Path("driftpanel.yaml")).privacy


def test_racing_starts_agree_on_one_private_key_file(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(load_key, [tmp_path / "driftpanel.key"] * 8))) == 1
    [file] = tmp_path.iterdir()
    assert (file.name, file.stat().st_mode & 0o777) == ("driftpanel.key", 0o600)


def test_the_environments_key_wins_and_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("DRIFTPANEL_KEY", "0123456789abcdef")
    assert (load_key(tmp_path / "key"), list(tmp_path.iterdir())) == (b"0123456789abcdef", [])


def test_a_guessable_key_is_refused(tmp_path, monkeypatch):
    (tmp_path / "secret").write_text("abc\n")
    monkeypatch.setenv("DRIFTPANEL_KEY_FILE", str(tmp_path / "secret"))
    with pytest.raises(UserError, match="could be guessed"):
        load_key(tmp_path / "key")


def test_a_folder_that_cannot_hold_the_key_names_the_variable(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UserError, match="set DRIFTPANEL_KEY"):
        load_key(tmp_path / "file" / "key")


def test_a_hash_depends_on_both_key_and_text():
    assert len({keyed_hash(b"a", "x"), keyed_hash(b"b", "x"), keyed_hash(b"a", "\ud83d")}) == 3


@pytest.mark.parametrize(
    ("route", "record", "expected"),
    [
        ("support-eu", {"consent": True, "tenant": "globex"}, True),
        ("Support", {"consent": "Yes"}, True),
        ("support", {"consent": False}, False),
        ("support", {}, False),
        ("billing", {"consent": True}, False),
        (None, {"consent": True}, False),
        ("support", {"consent": True, "tenant": ["globex", "ACME"]}, False),
        ("support", {"consent": True, "tenant": 42}, False),
        ("support", {"consent": True, "tenant": "Initech [EU]"}, False),
    ],
)
def test_a_record_must_match_every_include_and_no_exclude(route, record, expected):
    rules = privacy(
        include={"route": "support*", "consent": True}, exclude={"tenant": ["acme", 42, "Initech [EU]"]}
    )
    assert may_read(SimpleNamespace(privacy=rules), SimpleNamespace(route=route, record=record)) is expected


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"patterns": ["("]}, "not a regular expression"),
        ({"patterns": ["a*"]}, "matches empty text"),
        ({"exclude": {"x-tenant": "a"}}, "double quotes"),
        ({"exclude": {"metadata": {"tenant": "a"}}}, "a value or a list"),
    ],
)
def test_a_wrong_setting_is_explained(settings, message):
    with pytest.raises(UserError, match=message):
        privacy(**settings)


def test_importing_loads_no_model_library():
    code = (
        "import sys, monitor.privacy.redactor, monitor.routes.permissions; sys.exit('spacy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
