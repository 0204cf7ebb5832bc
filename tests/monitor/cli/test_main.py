import subprocess
import sys
from importlib.metadata import version

from tests.support.world import driftpanel

FAULTY = """
import logging, warnings
from monitor.cli import main

def build(_):
    logging.getLogger("library").warning("tamsin")
    warnings.warn("tamsin")
    raise KeyError("tamsin")

main.build = build
main.main()
"""


def test_neither_a_crash_nor_a_library_prints_the_text_at_hand():
    result = subprocess.run([sys.executable, "-c", FAULTY], capture_output=True, text=True)
    assert result.returncode == 3
    assert "KeyError" in result.stderr
    assert "main.py:" in result.stderr
    assert "tamsin" not in result.stderr


def test_the_version_can_be_asked_for():
    assert driftpanel("--version").stdout == f"driftpanel {version('driftpanel')}\n"
