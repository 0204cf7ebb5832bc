"""The redactor beside stock Presidio: what each finds, what each spoils, and what each costs."""

import gzip
import json
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import tldextract
from presidio_analyzer import AnalyzerEngine
from presidio_analyzer.nlp_engine import SpacyNlpEngine

from benchmarks.tables import header, row
from monitor.config.privacy import PrivacyConfig
from monitor.privacy import models
from monitor.privacy.bodies import Value
from monitor.privacy.failure import Deadline
from monitor.privacy.redactor import Redactor
from monitor.privacy.rewriter import Rewriter
from monitor.privacy.spans import Kind

PROBES = Path(__file__).parent / "data"
FIELD_CASES = Path(__file__).parents[1] / "tests" / "data" / "field" / "privacy.jsonl"
KEY = b"a key for benchmarks only"
# The public sets hold a few words in these, which would else be refused or counted as found.
SETTINGS = PrivacyConfig(
    allow_scripts=(
        "Greek",
        "Hangul",
        "Hebrew",
        "Thai",
        "Bengali",
        "Tamil",
        "Telugu",
        "Kannada",
        "Gujarati",
        "Gurmukhi",
        "Malayalam",
    )
)
LONG_REQUEST = 24_000
# It loads every model and list.
WARM_UP = (
    "Baker wrote to Corwin on 415-555-0132. Der Koch kommt nicht. Ciao a tutti, sono qui. Ik weet het niet. "
    "Nie wiem, co to jest. Bu bir şey değil. Saya tidak tahu. Jag vet inte. "
    "Ольга дома. يوسف هنا. पूजा आई। 周雅岚说了这件事情。"
)
PUBLIC_SETS = ("synth", "uner-en-ewt", "wnut17", "uner-de-pud", "uner-pt-bosque", "uner-ru-pud")


class Found(NamedTuple):
    start: int
    end: int
    is_name: bool


Find = Callable[[str], list[Found]]


def ours() -> Find:
    rewriter = Rewriter(SETTINGS, KEY)

    def find(text: str) -> list[Found]:
        [found] = rewriter.find([Value(text)], Deadline(SETTINGS.timeout)).values()
        offset = found.normalised.original_offset
        return [Found(offset(start), offset(end), kind is Kind.NAME) for kind, start, end in found.spans]

    return find


def stock() -> Find:
    """Presidio's default configuration, with only the model changed to the same one."""
    # Its email recognizer would fetch the list of domain suffixes; the bundled copy serves as well.
    tldextract.tldextract.TLD_EXTRACTOR.suffix_list_urls = ()
    model = {"lang_code": "en", "model_name": str(models.ensure())}
    engine = AnalyzerEngine(nlp_engine=SpacyNlpEngine([model]))
    return lambda text: [
        Found(result.start, result.end, result.entity_type == "PERSON")
        for result in engine.analyze(text, "en")
    ]


def records(path: Path) -> list[dict[str, Any]]:
    lines = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return list(map(json.loads, lines.splitlines()))


def covered(text: str, found: list[Found]) -> set[int]:
    return {offset for start, end, _ in found for offset in range(start, end) if text[offset].isalnum()}


def is_gone(text: str, start: int, end: int, offsets: set[int]) -> bool:
    """Every letter and digit is covered, apart from those that only spell an escape such as %40."""
    wanted = (offset for offset in range(start, end) if "%" not in text[max(0, offset - 2) : offset])
    return all(offset in offsets or not text[offset].isalnum() for offset in wanted)


def share(hits: list[bool]) -> str:
    return f"{sum(hits) / len(hits):.0%} ({sum(hits)}/{len(hits)})"


def probe_figures(path: Path, find: Find) -> dict[str, str]:
    caught, spoiled, altered, famous = (list[bool]() for _ in range(4))
    for probe in records(path):
        text = probe.get("text") or "".join(probe["text_parts"])
        gone = probe.get("gone") or list(map("".join, probe.get("gone_parts", [])))
        offsets = covered(text, find(text))
        if not gone:
            (famous if probe["kind"] == "clean_famous" else altered).append(bool(offsets))
            continue
        caught.append(all(is_gone(text, at := text.index(value), at + len(value), offsets) for value in gone))
        kept = (range(at := text.index(words), at + len(words)) for words in probe["kept"])
        spoiled.append(any(offsets.intersection(words) for words in kept))
    measures = {
        "probes caught": caught,
        "probes that lose wanted words": spoiled,
        "clean instructions and code altered": altered,
        "texts about famous people altered": famous,
    }
    return {name: share(hits) for name, hits in measures.items() if hits}


def name_figures(path: Path, find: Find) -> dict[str, str]:
    """The weights were fitted to the even lines; these are the odd ones."""
    removed, neatly, right = [], [], []
    for record in records(path)[1::2]:
        text, found = record["text"], find(record["text"])
        names = [(span["start"], span["end"]) for span in record["spans"] if span["type"] == "PERSON"]
        offsets = covered(text, found)
        others = offsets.difference(*(range(*name) for name in names))
        removed += [is_gone(text, *name, offsets) for name in names]
        neatly += [is_gone(text, *name, offsets) and len(others) <= 3 for name in names]
        right += [any(start < b and a < end for a, b in names) for start, end, is_name in found if is_name]
    figures = {"names removed": share(removed), "precision of names": share(right)}
    if "-zh-" in path.name:
        figures["names removed, at most 3 other characters changed"] = share(neatly)
    return figures


def print_accuracy(folder: Path | None, finders: list[Find]) -> None:
    sets = [(path, probe_figures) for path in sorted(PROBES.glob("pii-*.jsonl"))]
    if folder:
        public = (*PUBLIC_SETS, "uner-zh-gsdsimp")
        sets += [(folder / "pii" / f"{name}.jsonl", name_figures) for name in public]
    print("| set | measure | stock Presidio | driftpanel |\n" + "| --- " * 4 + "|")
    for path, measure in sets:
        theirs, mine = (measure(path, find) for find in finders)
        for name in mine:
            print(f"| {path.stem} | {name} | {theirs[name]} | {mine[name]} |")


def print_requests() -> None:
    """Whole requests, by whether each listed value still stands anywhere in them."""
    redactor = Redactor(PrivacyConfig(), KEY)
    header("requests", "with personal data: leak", "lose wanted words", "clean: damaged")
    for path in (FIELD_CASES, *sorted(PROBES.glob("requests-*.jsonl"))):
        leaks, spoiled, damaged = (list[bool]() for _ in range(3))
        for case in records(path):
            redacted = json.dumps(redactor.body(case["request"]), ensure_ascii=False)
            (spoiled if "gone" in case else damaged).append(
                any(v not in redacted for v in case.get("kept", ()))
            )
            leaks += [any(value in redacted for value in case["gone"])] if "gone" in case else []
        row(path.stem, *map(share, (leaks, spoiled, damaged)))


def seconds(work: Callable[[Any], object], items: list[Any]) -> float:
    started = time.process_time()
    for item in items:
        work(item)
    return time.process_time() - started


def request(text: str) -> dict[str, Any]:
    return {"model": "gpt-4o", "max_tokens": 500, "messages": [{"role": "user", "content": text}]}


def pieces(text: str, count: int) -> list[str]:
    return [text[n * LONG_REQUEST : (n + 1) * LONG_REQUEST] for n in range(count)]


def print_speed(folder: Path, theirs: Find) -> None:
    """No text repeats, so the cache gives nothing."""
    redactor = Redactor(SETTINGS, KEY)
    redactor.text(WARM_UP)
    personal = list(dict.fromkeys(record["text"] for record in records(folder / "pii" / "synth.jsonl")))
    replies = "\n".join(record["reply"] or "" for record in records(folder / "ifeval" / "replies.jsonl.gz"))
    chinese = [record["text"] for record in records(folder / "pii" / "uner-zh-gsdsimp.jsonl")]
    workloads = {
        "short instructions": [record["prompt"] for record in records(folder / "ifeval" / "prompts.jsonl")],
        "short, full of personal data": personal,
        "24 KB of prose": pieces(replies, 8),
        "24 KB, full of personal data": pieces("\n".join(personal), 2),
        "short, in Chinese": chinese,
    }
    print("\n| requests per CPU-second | stock Presidio | driftpanel | ratio |\n" + "| --- " * 4 + "|")
    for name, texts in workloads.items():
        slow, fast = seconds(theirs, texts), seconds(redactor.body, list(map(request, texts)))
        print(f"| {name} | {len(texts) / slow:.1f} | {len(texts) / fast:.1f} | {slow / fast:.1f}x |")


def print_growth() -> None:
    redactor = Redactor(SETTINGS, KEY)
    redactor.text(WARM_UP)
    shapes: dict[str, Callable[[int], str]] = {
        "prose with names": lambda n: f"On day {n} Priya Raman met Aldersey about the late parcel. ",
        "contacts": lambda n: f"user{n}@example.com, +44 20 7946 {n % 10_000:04}\n",
        "Chinese": lambda n: f"客户陈沐对第{n}号订单的售后服务不满意。",
        "Japanese": lambda n: f"山田さんは注文{n}について問い合わせました。",
        "one unbroken run": lambda n: "a-a.",
        "digits": lambda n: f"{n % 97} ",
    }
    print("| CPU-seconds | 100 KB | 1 MB | peak memory so far |\n" + "| --- " * 4 + "|")
    for name, line in shapes.items():
        whole = "".join(map(line, range(400_000))).encode()
        costs = [seconds(redactor.text, [whole[:size].decode(errors="ignore")]) for size in (10**5, 10**6)]
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        print(f"| {name} | {costs[0]:.2f} | {costs[1]:.1f} | {megabytes} MB |")
    print()


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else None
    print_growth()  # First, while the process holds only the redactor.
    theirs = stock()
    print_accuracy(folder, [theirs, ours()])
    print_requests()
    if folder:
        print_speed(folder, theirs)


if __name__ == "__main__":
    main()
