"""Programs from conda-forge, installed on first use."""

import fcntl
import shutil
import subprocess

from tests.support.servers import TOOLS, Unavailable


def conda_bin(name, *packages):
    """The folder that holds the programs of these packages."""
    prefix = TOOLS / name
    TOOLS.mkdir(exist_ok=True)
    with (TOOLS / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "installed").exists():
            if not shutil.which("micromamba"):
                raise Unavailable(f"micromamba is needed to install {', '.join(packages)}")
            create = ["micromamba", "create", "-q", "-y", "-p", prefix, "-c", "conda-forge", *packages]
            if (result := subprocess.run(create, capture_output=True, text=True)).returncode:
                raise Unavailable(f"cannot install {', '.join(packages)}: {result.stderr[-500:]}")
            (prefix / "installed").touch()
    return prefix / "bin"
