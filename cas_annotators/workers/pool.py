"""Worker processes that are watched, so that one that dies or hangs costs only the job that it held.

A worker is a new interpreter that is sent a line of JSON for each job and answers with one. Whatever else it prints is
discarded, since it may quote a note.

The standard pools can neither stop one task nor outlive a worker. Pebble (5.2) can, but a worker that is killed between
two jobs breaks its whole pool, and its time limit runs on while the program is suspended. Like all `multiprocessing`,
it must also fork a caller's threads or run the caller's script again, which breaks one with no `__main__` guard.
"""

import json
import math
import os
import signal
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, Generic, NamedTuple, TypeVar

from cas_annotators.errors import InputError

Tag = TypeVar("Tag")
Result = TypeVar("Result")

TIMEOUT = 600  # seconds for one file: many times what the largest that we accept takes on a busy machine

_LOADING_SECONDS = 600  # a user's word vectors can take minutes
_PIPE_BYTES = 4000  # what a pipe holds on any system, so that sending does not wait for a busy worker
_MOST_FALSE_STARTS = 3
_TICK = 0.2
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")


class Lost(NamedTuple):
    """In place of the answer of a worker that gave none."""

    reason: str


class _Held(NamedTuple):
    number: int
    tag: Any
    line: str


class _Worker:
    """A process whose lines go to `answers`, followed by an empty one when it ends."""

    def __init__(self, module: str, answers: "SimpleQueue[tuple[_Worker, bytes]]") -> None:
        self.loaded = False
        self.held: deque[_Held] = deque()  # its job, and the next, which it can begin without waiting for the pool
        self.seconds = 0.0  # on its job, or on loading
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
        Thread(target=self._listen, args=(answers,), daemon=True).start()

    def send(self, line: str) -> None:
        assert self.process.stdin
        with suppress(OSError):  # it has died, which `_listen` reports
            self.process.stdin.write(line.encode())
            self.process.stdin.flush()

    def stop(self) -> None:
        assert self.process.stdin
        self.process.kill()
        with suppress(OSError):
            self.process.stdin.close()
        self.status()

    def status(self) -> int | None:
        with suppress(subprocess.TimeoutExpired):  # stuck on a network share, it cannot even be killed
            self.process.wait(1)
        return self.process.returncode

    def _listen(self, answers: "SimpleQueue[tuple[_Worker, bytes]]") -> None:
        assert self.process.stdout
        with self.process.stdout as lines:
            for line in lines:
                answers.put((self, line))
        answers.put((self, b""))


class Pool(Generic[Tag]):
    """Up to `size` workers, each started when it is first needed. `module` calls `serve`, which is given `setup`."""

    def __init__(self, module: str, setup: object, *, size: int, timeout: float) -> None:
        self._module, self._setup, self._size, self._timeout = module, setup, size, timeout
        self._answers: SimpleQueue[tuple[_Worker, bytes]] = SimpleQueue()
        self._workers: list[_Worker] = []
        self._false_starts = 0
        self._clock = time.monotonic()

    def map(
        self, tasks: Iterable[tuple[Tag, object]], settle: Callable[[Tag, Any], Result], *, ahead: int
    ) -> Iterator[Result]:
        """`settle(tag, answer)` for each `(tag, job)`: called as each ends, and yielded in the order of `tasks`.

        A job of None goes to no worker, and its answer is None. At most `ahead` results wait for a slow job before
        them. Raises `InputError` if workers cannot load.
        """
        waiting: dict[int, Result] = {}
        due = 0

        def collect(*, wait: bool) -> Iterator[Result]:
            nonlocal due
            while wait or not self._answers.empty():
                if ended := self._next_ended():
                    held, answer = ended
                    waiting[held.number], wait = settle(held.tag, answer), False
            while due in waiting:
                due += 1
                yield waiting.pop(due - 1)

        for number, (tag, job) in enumerate(tasks):
            while len(waiting) > ahead:
                yield from collect(wait=True)
            if job is None:
                waiting[number] = settle(tag, None)
            else:
                held = _Held(number, tag, _line(job))
                while not self._submit(held):
                    yield from collect(wait=True)
            yield from collect(wait=False)
        while self._busy:
            yield from collect(wait=True)

    @property
    def unfinished(self) -> list[Tag]:
        """The jobs that workers hold, or held when the pool was closed."""
        return [held.tag for worker in self._workers for held in worker.held]

    def close(self) -> None:
        """End every worker at once."""
        for worker in self._workers:
            worker.process.kill()
        for worker in self._workers:
            worker.stop()

    @property
    def _busy(self) -> list[_Worker]:
        return [worker for worker in self._workers if worker.held]

    def _submit(self, held: _Held) -> bool:
        """Give a job to an idle worker, to a new one, or to the one that has been at its job for the shortest time."""
        self._keep_time()
        worker = min(self._workers, key=lambda each: (len(each.held), each.seconds), default=None)
        if worker is None or (worker.held and len(self._workers) < self._size):
            self._workers.append(worker := _Worker(self._module, self._answers))
            worker.send(_line(self._setup))
        if worker.held and (len(worker.held) > 1 or len(worker.held[0].line + held.line) > _PIPE_BYTES):
            return False
        worker.held.append(held)
        worker.send(held.line)
        return True

    def _next_ended(self) -> tuple[_Held, Any] | None:
        self._keep_time()
        for worker in self._busy:
            limit = self._timeout if worker.loaded else max(self._timeout, _LOADING_SECONDS)
            if worker.seconds > limit:
                return self._lose(worker, f"took longer than the limit of {limit:g} s")
        try:
            return self._hear(*self._answers.get(timeout=_TICK))
        except Empty:
            return None

    def _keep_time(self) -> None:
        """A long gap means that the whole run was suspended, or that its caller was busy: no worker is to blame."""
        before, self._clock = self._clock, time.monotonic()
        for worker in self._busy:
            worker.seconds += min(self._clock - before, 2 * _TICK)

    def _hear(self, worker: _Worker, line: bytes) -> tuple[_Held, Any] | None:
        if worker not in self._workers:
            return None
        if not line.endswith(b"\n"):
            return self._lose(worker, _obituary(worker.status()))
        answer, worker.seconds = json.loads(line), 0
        if worker.loaded:
            return worker.held.popleft(), answer
        if answer:
            raise InputError(answer)
        worker.loaded, self._false_starts = True, 0
        return None

    def _lose(self, worker: _Worker, reason: str) -> tuple[_Held, Lost] | None:
        worker.stop()
        self._false_starts += not worker.loaded
        if self._false_starts >= _MOST_FALSE_STARTS:
            raise InputError(f"no worker could load the models: each file {reason}")
        self._workers.remove(worker)
        if len(worker.held) > 1:
            self._submit(worker.held.pop())
        return (worker.held[0], Lost(reason)) if worker.held else None


def serve(load: Callable[[Any], Callable[[Any], object]]) -> None:
    """Be a worker: `load` makes of the pool's setup a function that answers jobs. Ends when the pool is gone."""
    with os.fdopen(os.dup(1), "w", buffering=1, encoding="ascii") as answers:
        os.dup2(2, 1)
        try:
            work = load(json.loads(sys.stdin.buffer.readline()))
        except Exception as error:  # no note has been read yet, so the message is safe to show
            answers.write(_line(str(error) if isinstance(error, InputError) else f"a worker cannot load: {error!r}"))
            return
        answers.write(_line(None))
        for line in sys.stdin.buffer:
            answers.write(_line(work(json.loads(line))))


def usable_cores() -> int:
    """The cores that this process may run on, within a container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # no control group, or "max"
        quota, period = map(int, _CPU_QUOTA.read_text("ascii").split())
        return min(cores, math.ceil(quota / period))
    return cores


def _line(message: object) -> str:
    return json.dumps(message) + "\n"


def _obituary(status: int | None) -> str:
    cause = signal.strsignal(-status) if status and status < 0 else f"exit status {status}"
    return f"was lost with its worker process ({cause}); if that recurs, memory may be short"
