"""What the real servers that tests start have in common."""

import shutil
import socket
import subprocess
import tempfile
import time
from abc import ABC, abstractmethod
from contextlib import ExitStack, contextmanager
from pathlib import Path

TOOLS = Path(__file__).parents[2] / ".tools"


class Unavailable(Exception):
    """This machine lacks what a server needs."""


def free_ports(count):
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


class Server(ABC):
    """A child process with a scratch folder. It keeps its ports and data from a stop to the next start."""

    @abstractmethod
    def prepare(self):
        """Fill `self.folder`, or raise Unavailable."""

    @abstractmethod
    def launch(self, **output) -> subprocess.Popen: ...

    @abstractmethod
    def is_ready(self) -> bool: ...

    @abstractmethod
    def interrupt(self):
        """Ask the process to end at once."""

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="driftpanel-test-"))
        self.process = None
        with ExitStack() as on_failure:
            on_failure.push(self)
            self.prepare()
            self.start()
            on_failure.pop_all()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    @property
    def log(self):
        return (self.folder / "server.log").read_text(errors="replace")

    def start(self):
        if self.process:
            return
        with (self.folder / "server.log").open("w") as log:
            self.process = self.launch(stdout=log, stderr=subprocess.STDOUT)
        deadline = time.monotonic() + 180
        while not self.is_ready():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{type(self).__name__} did not start:\n{self.log[-3000:]}")
            time.sleep(0.1)

    def stop(self):
        if self.process:
            self.interrupt()
            self.process.wait()
            self.process = None

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process = None

    @contextmanager
    def down(self):
        self.stop()
        try:
            yield
        finally:
            self.start()
