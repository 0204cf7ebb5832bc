import doctest
import gzip
import json
import pickle
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from benchmarks.change import streams
from detectors import PairedDetector
from detectors.change import paired
from detectors.observation import Metric

KINDS = ("rate", "length", "reply")


@pytest.fixture(scope="module")
def base():
    return streams.recorded("base")


@pytest.fixture(scope="module")
def hidden_prompt(base):
    return streams.changed(base, streams.recorded("hidden"), 1, seed=0)


def pairs(stream, kind):
    return [(("probe", probe), reply.value(kind)) for probe, reply in stream]


def feed(detector, replays, batch):
    found = (detector.update(replays[start : start + batch]) for start in range(0, len(replays), batch))
    return [change for change in found if change]


def test_the_documented_example_runs():
    assert doctest.testmod(paired) == (0, 4)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("batch", [1, 20, 5000])
def test_a_hidden_system_prompt_is_reported_once_in_any_batch_size(hidden_prompt, kind, batch):
    [change] = feed(PairedDetector(kind), pairs(hidden_prompt, kind), batch)
    assert change.onset == pytest.approx(1200, abs=60)
    assert change.interval[0] < change.after - change.before < change.interval[1]


def test_the_whole_reply_shows_a_change_sooner_than_either_metric(base):
    int4 = streams.recorded("int4")
    runs = [streams.changed(base, int4, 1, seed) for seed in range(5)]
    rate, length, reply = (np.median([streams.delay(run, kind) for run in runs]) for kind in KINDS)
    assert reply < min(rate, length)


@pytest.mark.parametrize("kind", KINDS)
def test_quiet_runs_far_past_the_window_keep_to_the_allowance(base, kind):
    five = dict(list(base.items())[::24])
    runs = (streams.quiet(five, seed, rounds=50) for seed in range(60))
    assert sum(any(streams.alarms(run, kind, 1250)) for run in runs) <= 12


def test_harder_probes_and_a_rise_in_the_pass_rate_are_no_alarm():
    easy, hard = ([(f"{passed}-{n % 20}", passed) for n in range(400)] for passed in (1, 0))
    fixed = [(probe, 1) for probe, _ in hard]
    assert feed(PairedDetector("rate"), easy + hard + fixed, 20) == []


def test_other_words_of_the_same_length_are_a_change_of_wording():
    old, new = ([(n % 10, (True, text)) for n in range(100)] for text in ("是的，可以", "不行，抱歉"))
    [change] = feed(PairedDetector("reply"), old + new, 10)
    assert change.metric is Metric.WORDING
    assert change.after > 0.5 > change.before


def test_a_second_change_is_found_even_in_the_same_batch():
    detector = PairedDetector("length")
    first = detector.update([(n % 20, length) for length in (100, 200, 50) for n in range(1000)])
    second = detector.update([])
    assert [(one.before, one.after) for one in (first, second)] == [(100, 200), (200, 50)]
    assert detector.update([]) is None


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_detector_decides_as_the_original_does(hidden_prompt, kind):
    replays, detector = pairs(hidden_prompt[:1600], kind), PairedDetector(kind)
    feed(detector, replays[:1210], 10)
    copies = (
        PairedDetector.from_state(json.loads(json.dumps(detector.state()))),
        pickle.loads(pickle.dumps(detector)),
    )
    expected = feed(detector, replays[1210:], 10)
    assert expected
    assert [feed(copy, replays[1210:], 10) for copy in copies] == [expected, expected]


def test_endless_new_probes_do_not_grow_the_state(monkeypatch):
    monkeypatch.setattr(paired, "MAX_PROBES", 50)
    detector = PairedDetector("rate")
    detector.update((n, n % 2) for n in range(500))
    assert len(detector.state()["probes"]) == 50


def test_numpy_values_and_odd_text_are_taken():
    rng = random.Random(0)
    texts = ["", "\ud800", "\0", "🙂" * 5000]
    assert PairedDetector("reply").update([(None, [np.True_, rng.choice(texts)]) for _ in range(50)]) is None
    assert PairedDetector("length").update(zip(np.arange(3), np.float32([0, 2.5, 1e9]), strict=True)) is None


@pytest.mark.parametrize(
    ("kind", "bad"),
    [
        ("rate", ("a", 2)),
        ("rate", ("a", "1")),
        ("rate", (["a"], 1)),
        ("rate", "a"),
        ("length", ("a", -1)),
        ("length", ("a", float("nan"))),
        ("length", ("a", float("inf"))),
        ("length", ("a", 10**400)),
        ("reply", ("a", 1)),
        ("reply", ("a", (1, None))),
        ("reply", ("a", (0.5, "text"))),
    ],
)
def test_a_batch_with_a_bad_pair_is_refused_whole(kind, bad):
    detector = PairedDetector(kind)
    with pytest.raises(ValueError, match=r"must be|takes"):
        detector.update([("a", streams.Reply(1, "fine").value(kind)), bad])
    assert detector.replays == 0


@pytest.mark.parametrize(
    "arguments", [("mean",), ("rate", 0), ("rate", 1), ("rate", float("nan")), ("rate", "9")]
)
def test_bad_settings_are_refused(arguments):
    with pytest.raises(ValueError, match="must be"):
        PairedDetector(*arguments)


def test_importing_it_loads_no_other_library_than_numpy():
    script = "import sys; from detectors import PairedDetector; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"monitor", "alerts", "httpx", "scipy", "spacy", "socket", "sqlite3"} & set(loaded.split())


@pytest.mark.parametrize("kind", ["rate", "length", "reply"])
def test_a_pickle_from_the_first_release_still_knows_its_baseline(kind):
    """Each had 15 replies to five probes, nine in ten of them good."""
    stored = Path(__file__).parents[2] / "data" / "released" / "0.1.0" / "detectors.pickle.gz"
    detector = pickle.loads(gzip.decompress(stored.read_bytes()))[kind]
    bad = {"rate": 0, "length": 7, "reply": (False, "no way ")}[kind]
    changes = (detector.update([(f"p{probe}", bad) for probe in range(5)]) for _ in range(4))
    change = next(filter(None, changes))
    assert change.count_before > 60
    assert change.after < change.before / 2
