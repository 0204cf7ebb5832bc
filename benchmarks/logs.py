"""Logs to time commands on. No request comes twice, so that no cache of whole requests helps."""

import gzip
import itertools
import json
import random
import re
from pathlib import Path

OWN_DATA = Path(__file__).with_name("data")
TOOLS = [
    {
        "type": "function",
        "function": {
            "name": name,
            "description": f"Runs {name} and returns its output.",
            "parameters": {
                "type": "object",
                "properties": {"query": {"type": "string"}},
                "required": ["query"],
            },
        },
    }
    for name in ("search", "read_page", "read_file", "run_code", "ask_colleague")
]


def rows(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as lines:
        return [json.loads(line) for line in lines]


def with_more(messages, text):
    *earlier, last = messages
    return [*earlier, last | {"content": f"{last['content']}\n{text}"}]


def short_prompts(world, each_route=400):
    """The model-written product prompts in benchmarks/data."""
    cases = [case for case in rows(OWN_DATA / "prompts-a.jsonl") if isinstance(case["good"], str)]
    for number, case in enumerate(itertools.cycle(cases)):
        record = world.record(route=f"route-{number // each_route}", reply=case["good"])
        record["request"]["messages"] = with_more(case["request"]["messages"], f"(Ticket {number})")
        yield record


def passages(data):
    return [row["reply"] for row in rows(data / "ifeval" / "replies.jsonl.gz") if row["reply"]]


def long_prompts(world, data):
    """Real products' templates with six real passages pasted in, and no route label."""
    templates, texts, rng = rows(data / "routes" / "routes.jsonl.gz"), passages(data), random.Random(0)
    for template in itertools.cycle(templates):
        case = rng.choice(template["cases"])
        record = world.record(route=None, reply=rng.choice(case["good"]), **template["params"])
        pasted = "\n\n".join(["\nContext:", *rng.sample(texts, 6)])
        record["request"]["messages"] = with_more(case["messages"], pasted)
        yield record


def agent_records(world, data):
    """A real agent's system prompt and 100 turns: ten real tasks, each with four tool calls."""
    [agent] = (each for each in rows(data / "routes" / "routes.jsonl.gz") if each["id"] == "smol-code")
    tasks = [row["prompt"] for row in rows(data / "ifeval" / "prompts.jsonl")]
    texts, rng = passages(data), random.Random(0)

    def work_on(number):
        yield {"role": "user", "content": f"{rng.choice(tasks)} (Task {rng.randrange(10**6)})"}
        for id in (f"call-{number}-{step}" for step in range(4)):
            arguments = json.dumps({"query": rng.choice(tasks)[:60]})
            function = {"name": rng.choice(TOOLS)["function"]["name"], "arguments": arguments}
            yield {"role": "assistant", "tool_calls": [{"id": id, "type": "function", "function": function}]}
            yield {"role": "tool", "tool_call_id": id, "content": f"{id}: {rng.choice(texts)[:800]}"}
        yield {"role": "assistant", "content": rng.choice(texts)}

    for number in itertools.count():
        *turns, reply = agent["cases"][0]["messages"][0], *(turn for n in range(10) for turn in work_on(n))
        record = world.record(route=f"agent-{number % 2}", reply=reply["content"], tools=TOOLS)
        record["request"]["messages"] = turns
        yield record


def new_templates(world, data):
    """No label, and for each record a system prompt of its own: a role, and eight real instructions."""
    tasks = " ".join(row["prompt"] for row in rows(data / "ifeval" / "prompts.jsonl"))
    orders = sorted(set(re.findall(r"(?<=\. )[A-Z][a-z ,]{30,150}\.", tasks)))
    words, rng = sorted(set(re.findall(r"\b[a-z]{5,12}\b", tasks))), random.Random(0)
    while True:
        role = "You are an expert on {}, {} and {}.".format(*rng.sample(words, 3))
        yield world.record(route=None, system=" ".join([role, *rng.sample(orders, 8)]))
