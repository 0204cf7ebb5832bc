"""A real model server on loopback. It needs micromamba, and downloads SmolLM2 from huggingface.co."""

import subprocess
from contextlib import contextmanager, suppress

import httpx

from benchmarks.gguf_file import convert
from tests.support.conda import conda_bin
from tests.support.servers import TOOLS, free_ports
from tests.support.world import wait_for

ALIAS = "smol"


@contextmanager
def llama_server(size="135M", quantisation="Q8_0", port=None, slots=1, more_options=(), context=256):
    """The base URL of a server for SmolLM2-Instruct in this size, which takes `slots` requests at once."""
    programs = conda_bin("llama", "llama.cpp=*=cpu*")
    full, weights = (TOOLS / "llama" / f"{size}-{name}.gguf" for name in ("F16", quantisation))
    if not full.exists():
        convert(f"HuggingFaceTB/SmolLM2-{size}-Instruct", full)
    if not weights.exists():
        quantise = [programs / "llama-quantize", full, weights, quantisation, "1"]
        subprocess.run(quantise, check=True, capture_output=True)
    port = port or free_ports(1)[0]
    tokens = max(2048, context * slots)
    options = f"--host 127.0.0.1 --port {port} -c {tokens} -np {slots} -t 1 --alias {ALIAS}".split()
    command = [programs / "llama-server", "-m", weights, *options, *more_options]
    server = subprocess.Popen(command, stderr=subprocess.DEVNULL)

    def ready():
        with suppress(httpx.HTTPError):
            return httpx.get(f"http://127.0.0.1:{port}/health").is_success

    try:
        wait_for(ready)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()
