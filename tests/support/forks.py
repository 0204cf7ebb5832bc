"""Processes that start at once, since they fork from a server that has loaded the name model."""

import multiprocessing
import os
import subprocess
import tempfile
from pathlib import Path

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["tests.support.preloaded"])


def fork(function, *arguments):
    """Start a function of `preloaded.py`, which is named so that this process need not load it."""
    process = FORKS.Process(target=_call, args=(function, arguments))
    process.start()
    return process


def _call(function, arguments):
    from tests.support import preloaded

    getattr(preloaded, function)(*arguments)


def run_forked(words):
    with tempfile.TemporaryDirectory() as folder:
        process = fork("run_command", words, dict(os.environ), Path(folder))
        process.join(300)
        process.kill()
        output = (Path(folder, name).read_text() for name in ("stdout", "stderr"))
        return subprocess.CompletedProcess(words, process.exitcode, *output)
