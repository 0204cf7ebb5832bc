"""Records the race's second set of replies: other prompts, another model and other changes than the demo's.

python -m benchmarks.change.record
"""

import gzip
import json
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import httpx

from benchmarks.change.streams import UNSEEN
from benchmarks.llama_server import ALIAS, llama_server

HIDDEN = "You are a careful assistant. Be accurate and polite, and do not guess. "
# The weights, a hidden system prompt, the temperature, and how many replies to each prompt.
VARIANTS = {
    "base": ("Q8_0", "", 0.7, 24),
    "hidden": ("Q8_0", HIDDEN, 0.7, 12),
    "int4": ("Q4_0", "", 0.7, 12),
    "hotter": ("Q8_0", "", 1.1, 12),
}
AT_ONCE, CLIENTS = 12, 10  # On a CPU, only large batches are quick.
THINGS = ("bicycle", "coffee grinder", "tent", "desk lamp", "rain jacket")
PLACES = ("Oslo", "Nairobi", "Lima", "Hanoi", "Dublin")


def prompts():
    """Each system prompt and message, with the check that its replies should pass."""
    for thing, buyer in product(THINGS, ("students", "travellers", "parents")):
        ask = f"Write a slogan for a {thing} sold to {buyer}."
        yield "You write adverts. Use at most 20 words.", ask, {"kind": "max_words", "n": 20}
    for place, topic in product(PLACES, ("the weather", "the food", "getting around")):
        ask = f"Tell me about {topic} in {place}."
        yield "You are a travel guide. Answer in two sentences.", ask, {"kind": "max_sentences", "n": 2}
    for thing, word in product(THINGS, ("refund", "warranty", "delivery")):
        ask = f'Write one sentence to a customer about their {thing}. Use the word "{word}".'
        yield "You work in a shop.", ask, {"kind": "include", "word": word}
    for thing, deed in product(THINGS, ("eat", "buy", "repair")):
        ask = f"Can a person {deed} a {thing}? Answer yes or no."
        yield "Answer with one word.", ask, {"kind": "max_words", "n": 3}


def replies(url, system, message, temperature, count):
    messages = [{"role": "system", "content": system}, {"role": "user", "content": message}]
    body = {"model": ALIAS, "messages": messages, "temperature": temperature, "max_tokens": 64, "n": AT_ONCE}
    for seed in range(0, count, AT_ONCE):
        answer = httpx.post(f"{url}/chat/completions", json=body | {"seed": 1 + 100 * seed}, timeout=600)
        yield from ([each["message"]["content"], each["finish_reason"]] for each in answer.json()["choices"])


def main():
    UNSEEN.mkdir(exist_ok=True)
    with (UNSEEN / "prompts.jsonl").open("w") as file:
        for id, (system, message, check) in enumerate(prompts()):
            messages = [{"role": "system", "content": system}, {"role": "user", "content": message}]
            print(json.dumps({"id": id, "messages": messages, "checks": [check]}), file=file)
    for name, (weights, hidden, *sampling) in VARIANTS.items():
        with (
            llama_server("135M", weights, slots=AT_ONCE * CLIENTS) as url,
            ThreadPoolExecutor(CLIENTS) as pool,
        ):
            calls = [
                pool.submit(list, replies(url, hidden + system, message, *sampling))
                for system, message, _ in prompts()
            ]
            rows = [{"id": id, "replies": call.result()} for id, call in enumerate(calls)]
        lines = "".join(f"{json.dumps(row)}\n" for row in rows)
        (UNSEEN / f"{name}.jsonl.gz").write_bytes(gzip.compress(lines.encode(), mtime=0))


if __name__ == "__main__":
    main()
