"""Spreads a long job over the cores. Its results, their order and its errors are those of one core."""

import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import chain, islice
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

SECONDS_ALONE = 1.0  # A short job ends before workers would pay, and a long one fills the caches for them.
CHUNK_SECONDS = 0.1
_CHUNKS_AHEAD = 8  # For each worker, so that it has work while the caller reads or prints.
_FORK = multiprocessing.get_context("fork")


def on_every_core(
    work: Callable[[T], R], items: Iterable[T], seconds: Callable[[T], float]
) -> Generator[tuple[T, R], None, None]:
    """Each item with its result. `seconds` guesses an item's cost. Close this, to end the workers.

    They are forks, so `work` may be any closure, and `hash` agrees. It must change nothing but caches.
    """
    remaining, spent = iter(items), 0.0
    for item in remaining:
        yield item, work(item)
        if (spent := spent + seconds(item)) >= SECONDS_ALONE:
            break
    chunks = _chunks(remaining, seconds)
    first = list(islice(chunks, 2))
    if len(first) > 1 and (cores := _cores()) > 1:
        yield from _in_workers(work, chain(first, chunks), cores)
    else:
        yield from ((item, work(item)) for item in chain(*first, remaining))


def _cores() -> int:
    from loky import cpu_count  # It heeds affinity, a container's limit and LOKY_MAX_CPU_COUNT.

    return int(cpu_count())


def _chunks(items: Iterator[T], seconds: Callable[[T], float]) -> Iterator[list[T]]:
    chunk, total = [], 0.0
    for item in items:
        chunk.append(item)
        if (total := total + seconds(item)) >= CHUNK_SECONDS:
            yield chunk
            chunk, total = [], 0
    if chunk:
        yield chunk


def _in_workers(work: Callable[[T], R], chunks: Iterator[list[T]], count: int) -> Iterator[tuple[T, R]]:
    """A `ProcessPoolExecutor` can hang when a worker is killed, and its workers outlive a killed parent."""
    idle: SimpleQueue[Connection] = SimpleQueue()

    def ask(chunk: list[T]) -> list[R]:
        worker = idle.get()
        try:
            worker.send(chunk)
            return list(worker.recv())
        finally:
            idle.put(worker)

    with ThreadPoolExecutor(count) as threads, ExitStack() as workers:
        for _ in range(count):
            idle.put(_fork(work, workers))
        begun = ((chunk, threads.submit(ask, chunk)) for chunk in chunks)
        ahead = deque(islice(begun, count * _CHUNKS_AHEAD))
        while ahead:
            ahead.extend(islice(begun, 1))
            chunk, future = ahead.popleft()
            # Whatever went wrong there is done again here, where it ends as it would have without workers.
            yield from zip(chunk, map(work, chunk) if future.exception() else future.result(), strict=True)


def _fork(work: Callable[[Any], Any], workers: ExitStack) -> Connection:
    ours, theirs = _FORK.Pipe()
    worker = _FORK.Process(target=_serve, args=(work, theirs, ours), daemon=True)
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})  # Only the parent hears Ctrl-C.
    try:
        with theirs, suppress(OSError):  # If the system refuses a process, its pipe is as a dead one's.
            worker.start()
            workers.callback(worker.join)
            workers.callback(worker.kill)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
    return ours


def _serve(work: Callable[[Any], Any], pipe: Connection, other_end: Connection) -> None:
    other_end.close()  # So that the parent's death ends the wait.
    try:
        while True:
            pipe.send(list(map(work, pipe.recv())))
    finally:
        os._exit(1)  # With no traceback, which could quote a log.
