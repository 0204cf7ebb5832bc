"""The built wheel, away from the checkout."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[2]
PACKAGES = ("alerts", "detectors", "monitor")


def test_the_wheel_holds_every_file_of_the_packages_and_runs_the_demo(tmp_path):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    install = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--target",
        tmp_path / "site",
    ]
    subprocess.run([*install, wheel], check=True, capture_output=True)
    sources = {p for name in PACKAGES for p in (ROOT / name).rglob("*.*") if "__pycache__" not in p.parts}
    assert {str(path.relative_to(ROOT)) for path in sources} <= set(zipfile.ZipFile(wheel).namelist())

    def run(*command):
        away = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        return subprocess.run(command, cwd=tmp_path, env=away, capture_output=True, text=True)

    assert run(sys.executable, "-c", "import monitor; print(monitor.__file__)").stdout.startswith(
        str(tmp_path)
    )
    demo = run(tmp_path / "site" / "bin" / "driftpanel", "demo", "--out", "out")

    assert demo.returncode == 0, demo.stderr
    assert "This is a demo" in demo.stdout
    assert demo.stdout.count("An alert, as Slack would get it") == 2
    assert "`refund.cents` differs from its usual value" in demo.stdout
    steady, changed = demo.stderr.split("The provider changes both models")
    assert ("→ Slack" in steady, "→ Slack" in changed) == (False, True)
    assert "<svg" in (tmp_path / "out" / "report.html").read_text()
