"""The judge on a real model server, and ComplexBench's worked example written as checks.

python -m benchmarks.judge [DATA_FOLDER]    (needs micromamba; downloads SmolLM2 from huggingface.co)
"""

import json
import random
import sys
from itertools import islice, product
from pathlib import Path

from benchmarks.llama_server import ALIAS, llama_server
from detectors.checks import Checklist, Judgement, compose, score
from detectors.conversation import Reply
from detectors.inference import infer
from monitor.config import parse_config
from monitor.judge.judge import Judge, Subject
from monitor.privacy.redactor import Redactor
from monitor.providers import bodies
from monitor.replay.budget import MemoryBudget
from monitor.replay.replayer import Replayer
from monitor.tools.demo.provider import recorded_prompts, recorded_replies

PROMPTS, WRITTEN_FOR = 10, 3
LONGEST_REPLY = 300


def pairs():
    """For a prompt, a rule put as a question, with a recorded reply that passes it and one that fails."""
    replies = recorded_replies("base")
    for request in random.Random(0).sample(recorded_prompts(), len(replies)):
        prompt = bodies.prompt_of("openai-chat", request)
        short = [Reply(text) for text, _ in replies[request["id"]] if len(text) < LONGEST_REPLY]
        for check in infer(prompt).specific[:1]:
            by_verdict = {not check.rule.check(reply).verdict.failed: reply for reply in short}
            question = f"Does the reply meet this requirement: {check.describe()}?"
            subject = Subject("any", prompt, Checklist(compose([{"question": question}])))
            if len(by_verdict) == 2:
                yield [(subject, reply, passed) for passed, reply in by_verdict.items()]


def on_llama():
    chosen = [case for pair in islice(pairs(), PROMPTS) for case in pair]
    with llama_server("360M", "Q8_0") as url:
        endpoint = {"name": "llama", "base_url": url, "concurrency": 1, "retries": 0}
        settings = {"endpoints": [endpoint], "judge": {"endpoint": "llama", "model": ALIAS, "routes": "*"}}
        config = parse_config(settings, Path("driftpanel.yaml"))
        with Replayer(config.endpoints, MemoryBudget(10**6)) as replayer:
            judge = Judge(config, replayer, Redactor(config.privacy, bytes(32)))
            rulings = judge.rule_on([(subject, reply) for subject, reply, _ in chosen])
            bare = [Subject("any", subject.prompt, infer(subject.prompt)) for subject, *_ in chosen[::2]]
            written = judge.with_questions(bare[:WRITTEN_FOR])
    said = [ruling.judgement and ruling.judgement.answers["question"] for ruling in rulings]
    print("| SmolLM2-360M as the judge | |\n| --- | --- |")
    print(f"| readable judgements | {len(said) - said.count(None)} of {len(said)} |")
    for name, truth in (("passes", True), ("failures", False)):
        answers = [answer for answer, (*_, passed) in zip(said, chosen, strict=True) if passed == truth]
        print(f"| agrees with the rule's {name} | {answers.count(truth)} of {len(answers)} |")
    print(f"| tokens a judged reply | {sum(ruling.cost for ruling in rulings) / len(rulings):.0f} |")
    print(f"| well-formed lists of questions | {len(written) - written.count(None)} of {len(written)} |")


def as_check(question):
    placement = {"name": question["point_id"], "needs": question["dep"]}
    if question["rule"] is None:
        return placement | {"question": question["question_en"]}
    low, high = json.loads(question["rule"].removeprefix("model_length:"))
    return placement | {"characters": {"min": low, "max": high}, "part": question["question_en"]}


def complexbench(folder):
    """Under every mix of raw verdicts, a question must pass only if it and those in its `dep` do."""
    questions = json.loads((folder / "complexbench/scored-example.jsonl").read_text())["scoring_questions"]
    checklist = Checklist(compose(list(map(as_check, questions))))
    mixes, alike = list(product((True, False), repeat=len(questions))), 0
    for raw in mixes:
        judged = list(zip(checklist.checks, raw, strict=True))
        parts = {c.name: ["字" * (c.rule.max + 1 - true)] for c, true in judged if c.part}
        card = score(checklist, Reply("字"), Judgement({c.name: true for c, true in judged}, parts))
        wanted = [raw[q["point_id"]] and all(raw[need] for need in q["dep"]) for q in questions]
        passed = [not result.verdict.failed for result in card.results]
        alike += passed == wanted and card.share_met == sum(wanted) / len(wanted)
    print("| ComplexBench's example | |\n| --- | --- |")
    print(f"| mixes of raw verdicts that aggregate as published | {alike} of {len(mixes)} |\n", flush=True)


if __name__ == "__main__":
    if sys.argv[1:]:
        complexbench(Path(sys.argv[1]))
    on_llama()
