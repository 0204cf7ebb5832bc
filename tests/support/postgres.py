"""A real PostgreSQL server on loopback."""

import os
import shutil
import signal
import subprocess
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg

from tests.support.servers import Server, Unavailable, free_ports


def _programs():
    # Debian keeps the server's programs off the PATH.
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not initdb:
        raise Unavailable("PostgreSQL's server is not installed (no initdb)")
    return Path(initdb).resolve().parent


class PostgresServer(Server):
    def prepare(self):
        self._programs = _programs()
        [self.port] = free_ports(1)
        self._as_owner = {"cwd": self.folder}
        if os.geteuid() == 0:  # The server refuses to run as root.
            shutil.chown(self.folder, "nobody")
            self._as_owner["user"] = "nobody"
        options = ["--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
        subprocess.run(
            [self._programs / "initdb", "data", *options], check=True, capture_output=True, **self._as_owner
        )

    def launch(self, **output):
        options = ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-F"]
        return subprocess.Popen([self._programs / "postgres", *options], **self._as_owner, **output)

    def is_ready(self):
        return "ready to accept connections" in self.log

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)  # Unlike SIGTERM, this does not wait for clients to leave.

    @contextmanager
    def frozen(self):
        """Its connections stay open, and nothing answers on them."""
        with psycopg.connect(self.url()) as connection:
            others = "SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()"
            processes = [self.process.pid, *(pid for (pid,) in connection.execute(others))]
        self._signal(processes, signal.SIGSTOP)
        try:
            yield
        finally:
            self._signal(processes, signal.SIGCONT)

    def _signal(self, processes, number):
        for process in processes:
            with suppress(ProcessLookupError):
                os.kill(process, number)

    def url(self, database="postgres"):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)
