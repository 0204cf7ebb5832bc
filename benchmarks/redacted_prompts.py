"""Does a real model do as well on redacted prompts as on the originals?

python -m benchmarks.redacted_prompts    (needs micromamba; downloads SmolLM2 from huggingface.co)
"""

import math
from collections.abc import Iterator
from random import Random

import httpx

from benchmarks.llama_server import ALIAS, llama_server
from benchmarks.redaction import KEY, PROBES, SETTINGS, records
from benchmarks.tables import header, row
from detectors.checks import score
from detectors.conversation import JsonObject
from detectors.inference import infer
from monitor.privacy.redactor import Redactor
from monitor.providers import chat
from monitor.tools.demo.provider import recorded_prompts

SENTENCES_FOR_EACH = 5


def requests() -> Iterator[JsonObject]:
    """The demo's prompts that have short answers, each with a sentence of personal data behind it."""
    probes = (probe for name in ("a", "b") for probe in records(PROBES / f"pii-{name}.jsonl"))
    sentences, rng = [probe["text"] for probe in probes if probe.get("gone") and "text" in probe], Random(0)
    for prompt in recorded_prompts():
        *earlier, last = prompt["messages"]
        for sentence in rng.sample(
            sentences, SENTENCES_FOR_EACH * (prompt["route"] in ("classify", "extract"))
        ):
            messages = [*earlier, last | {"content": f"{last['content']}\n{sentence}"}]
            yield {"model": ALIAS, "messages": messages, "temperature": 0, "max_tokens": 48}


def passes(url: str, request: JsonObject) -> bool:
    prompt = chat.prompt_of(request)
    response = httpx.post(f"{url}/chat/completions", json=request, timeout=300).json()
    return not score(infer(prompt), chat.answer_of(response, prompt).reply).observation.failed


def main() -> None:
    redactor = Redactor(SETTINGS, KEY)
    with llama_server("360M") as url:
        pairs = [(passes(url, request), passes(url, redactor.body(request))) for request in requests()]
    original, redacted = (100 * sum(side) / len(pairs) for side in zip(*pairs, strict=True))
    differing = sum(one != other for one, other in pairs)
    header(
        "requests", "pass, original", "pass, redacted", "verdicts that differ", "difference, with 95% margin"
    )
    margin = 196 * math.sqrt(differing) / len(pairs)
    row(
        len(pairs),
        f"{original:.1f}%",
        f"{redacted:.1f}%",
        differing,
        f"{redacted - original:+.1f} ± {margin:.1f}",
    )


if __name__ == "__main__":
    main()
