import itertools
import json
import os
import pickle
import signal
import subprocess
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from detectors.checks.catalog import CATALOG
from monitor.errors import UserError
from monitor.tools import cores
from tests.support.world import DRIFTPANEL, GOOD, SYSTEM, driftpanel, wait_for

PLUGIN = """
import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from detectors.checks import Rule
from detectors.checks.verdict import met

@dataclass(frozen=True)
class Noting(Rule):
    kind = "noting"

    def check(self, reply):
        Path(__file__).with_name(f"{os.getpid()}.pid").touch()
        return met("noted")
"""
needs_two_cores = pytest.mark.skipif(cores._cores() < 2, reason="there is one core")


@pytest.fixture
def spread(monkeypatch):
    monkeypatch.setattr(cores, "_cores", lambda: 3)
    return lambda work, items: cores.on_every_core(work, items, lambda _: cores.CHUNK_SECONDS / 4)


def test_a_long_job_keeps_its_order_and_leaves_no_process(spread):
    done = list(spread(lambda n: (2 * n, os.getpid()), range(500)))
    assert [(n, double) for n, (double, _) in done] == [(n, 2 * n) for n in range(500)]
    workers = {pid for _, (_, pid) in done} - {os.getpid()}
    assert len(workers) == 3
    for pid in workers:
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)


def test_a_short_job_starts_no_process(spread):
    assert {pid for _, pid in spread(lambda _: os.getpid(), range(42))} == {os.getpid()}


def test_it_reads_only_a_little_ahead(spread):
    endless = itertools.count()
    with closing(spread(str, endless)) as results:
        assert list(itertools.islice(results, 1000))[-1] == (999, "999")
    assert next(endless) < 1200


def test_an_error_comes_in_its_place_and_only_from_the_parent(spread, capfd):
    def work(n):
        if n == 102:
            raise UserError("no good")

    results = spread(work, range(500))
    assert len(list(itertools.islice(results, 102))) == 102
    with pytest.raises(UserError, match="no good"):
        next(results)
    assert capfd.readouterr() == ("", "")


def test_a_killed_worker_and_a_result_that_cannot_be_sent_cost_nothing(spread):
    parent = os.getpid()

    def work(n):
        if n == 100 and os.getpid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)
        return (lambda: n) if n == 200 else n

    assert [n for n, result in spread(work, range(500)) if result != n] == [200]


def test_every_built_in_rule_can_come_back_from_a_worker():
    assert pickle.loads(pickle.dumps(CATALOG)) == CATALOG


def long_log(count):
    """A long tool result makes a record heavy, though quick to score. The JSON breaks midway."""
    for n in range(count):
        turns = {"system": SYSTEM, "user": f"Send {n} lamps.", "assistant": "ok", "tool": "stock " * 2000}
        request = {"model": "m", "messages": [{"role": r, "content": text} for r, text in turns.items()]}
        reply = {"choices": [{"message": {"content": GOOD if n < 140 else "Sorry?"}}]}
        yield json.dumps({"id": f"r{n}", "route": "orders", "request": request, "response": reply}) + "\n"


@pytest.fixture
def with_plugin(tmp_path):
    """The words that name the config, and the environment."""
    (tmp_path / "noting.py").write_text(PLUGIN)
    (package := tmp_path / "noting-1.dist-info").mkdir()
    (package / "METADATA").write_text("Name: noting\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[driftpanel.checks]\nnoting = noting:Noting\n")
    (tmp_path / "config.yaml").write_text("routes: {orders: {checks: {add: [noting]}}}")
    path = os.pathsep.join([str(tmp_path), str(Path(cores.__file__).parents[2])])
    return ["-c", str(tmp_path / "config.yaml")], os.environ | {"PYTHONPATH": path}


@needs_two_cores
@pytest.mark.parametrize("command", ["score", "backtest"])
def test_a_command_prints_the_same_on_one_core_and_on_two(command, with_plugin, tmp_path):
    (config, env), log = with_plugin, "".join(long_log(200))
    one, two = (
        driftpanel(command, "-", "--json", *config, input=log, env=env | {"LOKY_MAX_CPU_COUNT": count})
        for count in "12"
    )
    assert (one.returncode, one.stdout, one.stderr) == (two.returncode, two.stdout, two.stderr)
    assert '"r14' in one.stdout
    assert len(list(tmp_path.glob("*.pid"))) == 1 + 3


@needs_two_cores
@pytest.mark.parametrize(
    ("send", "how", "status"), [(os.killpg, signal.SIGINT, 130), (os.kill, signal.SIGKILL, -9)]
)
def test_workers_end_with_the_command_and_say_nothing(send, how, status, with_plugin, tmp_path):
    config, env = with_plugin
    pipes = dict.fromkeys(("stdin", "stderr"), subprocess.PIPE)
    words = [DRIFTPANEL, "score", "-", *config]
    # A shell's background job ignores Ctrl-C, and so would the command.
    as_in_a_terminal = {
        "start_new_session": True,
        "preexec_fn": partial(signal.signal, signal.SIGINT, signal.SIG_DFL),
    }
    with subprocess.Popen(words, env=env, text=True, **as_in_a_terminal, **pipes) as process:
        process.stdin.writelines(long_log(2010))  # It then waits for the rest of its second batch.
        wait_for(lambda: len(list(tmp_path.glob("*.pid"))) > 2)
        send(process.pid, how)
        assert process.stderr.read() == ""  # The workers hold this pipe too.
    assert process.returncode == status
