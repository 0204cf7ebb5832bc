"""Vercel's AI SDK, which runs in Node and exports its own spans."""

import json
import os
import subprocess
import sys
from pathlib import Path

from .. import script
from ..tracing import Tracing

PROJECT = Path(sys.prefix).parent / "node"  # Beside this Python environment.
PROGRAM = Path(__file__).with_suffix(".mjs")


def run(call: str, tracing: Tracing, api: str) -> None:
    names = ("KEY", "SYSTEM", "QUESTION", "CAP", "THINKING_CAP", "SCHEMA", "TOOL", "TOOL_SCHEMA")
    case = {name: getattr(script, name) for name in names}
    case |= {"call": call, "api": api, "url": tracing.url, "result": script.count_stock("fern")}
    # Given as text, the program finds its packages from the working directory.
    command = ["node", "--input-type=module", "--eval", PROGRAM.read_text()]
    subprocess.run(command, cwd=PROJECT, env=os.environ | {"CASE": json.dumps(case)}, check=True)
