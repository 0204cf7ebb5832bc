"""Records what real clients send to a provider on loopback, and what real tracers log of it.

    make round-trips                                         # Builds the environments, and records.
    python -m benchmarks.round_trip.record otel langfuse     # Records some tracers again.

Each tracer gets `tests/data/round_trip/NAME.jsonl.gz`, with a line for each client and kind of call.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from .matrix import TRACERS

ROOT = Path(__file__).parents[2]
ENVIRONMENTS = ROOT / ".tools/round_trip"
# The libraries see these variables and none of the caller's, so no real key or endpoint reaches them.
VARIABLES = {
    "PATH": os.environ["PATH"],
    "PYTHONPATH": str(ROOT),
    "USER": "app",
    "OTEL_SERVICE_NAME": "shop",
    "GOOGLE_API_KEY": "made-up-key",
    "AWS_EC2_METADATA_DISABLED": "true",
    "DO_NOT_TRACK": "true",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_LOCAL_AUTOROUTER_PRESETS": "True",
    "LITELLM_LOCAL_BLOG_POSTS": "True",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_POLICY_TEMPLATES": "True",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "TRACELOOP_TELEMETRY": "false",
}


def record(name: str) -> None:
    """Gives the tracer a process of its own, since tracers patch the libraries that they watch."""
    tracer = TRACERS[name]
    command = [ENVIRONMENTS / tracer.environment / "bin/python", "-m", f"{__package__}.cases", name]
    with tempfile.TemporaryDirectory() as home:
        subprocess.run(command, cwd=home, env=VARIABLES | tracer.variables | {"HOME": home}, check=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or TRACERS:
        record(name)
