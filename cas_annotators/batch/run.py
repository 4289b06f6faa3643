"""Enrich files and folders in worker processes, carrying on from where an earlier run stopped."""

import os
import sqlite3
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

from cas_annotators.batch import ledger
from cas_annotators.batch.access import access_of, make_folder
from cas_annotators.batch.files import draft_of
from cas_annotators.batch.jobs import TIMEOUT, Answer, Job, Outcome, Receipt, stamp
from cas_annotators.batch.planning import Planner, check_folders
from cas_annotators.batch.pool import Lost, Pool, usable_cores
from cas_annotators.batch.recipe import fingerprint, to_json
from cas_annotators.batch.report import Report
from cas_annotators.batch.walk import Found, walk
from cas_annotators.errors import InputError
from cas_annotators.settings import Settings

StrPath = str | os.PathLike[str]

_MOST_AHEAD = 10_000  # outcomes kept waiting for a slow file before them


class StoppedError(OSError):
    """The run cannot go on, as when the disk is full. What it finished is kept for the next."""


def enrich_all(
    inputs: StrPath | Iterable[StrPath],
    output: StrPath,
    settings: Settings | None = None,
    *,
    jobs: int | None = None,
    timeout: float = TIMEOUT,
) -> Generator[Outcome, None, None]:
    """Do what the `enrich` command does, as the outcomes are asked for. They come in the same order for any `jobs`.

    A bad file is an outcome. A bad folder or resource raises `InputError`, and a full disk `StoppedError`.
    """
    sources = [Path(inputs)] if isinstance(inputs, str | os.PathLike) else list(map(Path, inputs))
    folder, settings = Path(output), settings or Settings()
    if not sources or timeout <= 0 or (jobs is not None and jobs < 1):
        raise InputError("a run needs an input, at least one job, and a time limit above 0")
    check_folders(sources, folder)
    recipe = fingerprint(settings)
    setup = {"settings": to_json(settings), "recipe": recipe}
    pool = Pool[tuple[int, Found]]("cas_annotators.batch.worker", setup, size=jobs or usable_cores(), timeout=timeout)
    try:
        make_folder(folder, access_of(sources[0] if sources[0].is_dir() else sources[0].parent))
        with ExitStack() as stack:
            book = stack.enter_context(closing(ledger.Ledger(folder)))
            report = stack.enter_context(closing(Report(folder)))
            run = stack.enter_context(closing(_Run(folder, book, pool)))
            for outcome in run.outcomes(walk(sources, folder), Planner(sources, folder, book, recipe)):
                report.add(outcome)
                yield outcome
    except StoppedError:
        raise
    except OSError as error:
        raise StoppedError(f"cannot write to {folder} ({error.strerror})") from None
    except sqlite3.OperationalError as error:
        raise StoppedError(f"cannot keep {folder / ledger.NAME} or its temporary file ({error})") from None
    except sqlite3.DatabaseError:
        raise StoppedError(f"{folder / ledger.NAME} is damaged; delete it, and every file is redone") from None


class _Run:
    """Keeps the pool at work, and puts what it answers back in the order of the walk."""

    def __init__(self, output: Path, book: ledger.Ledger, pool: Pool[tuple[int, Found]]) -> None:
        self._output, self._ledger, self._pool = output, book, pool
        self._waiting: dict[int, Outcome] = {}
        self._due = 0

    def outcomes(self, files: Iterable[Found], planner: Planner) -> Iterator[Outcome]:
        for number, found in enumerate(files):
            plan = planner.plan(found)
            while self._pool.is_full or (len(self._waiting) > _MOST_AHEAD and self._pool.busy):
                yield from self._collect(wait=True)
            if isinstance(plan, Job):
                self._pool.submit((number, found), plan)
            else:
                self._waiting[number] = self._outcome(found, plan)
            yield from self._collect(wait=False)
        while self._pool.busy:
            yield from self._collect(wait=True)

    def close(self) -> None:
        self._pool.close()
        for _, found in self._pool.busy.values():
            self._clear_draft(found)

    def _collect(self, *, wait: bool) -> Iterator[Outcome]:
        for (number, found), reply in self._pool.collect(wait=wait):
            self._waiting[number] = self._outcome(found, self._settle(found, reply))
        while self._due in self._waiting:
            self._due += 1
            yield self._waiting.pop(self._due - 1)

    def _settle(self, found: Found, reply: Any) -> Answer:
        if isinstance(reply, Lost):
            self._clear_draft(found)
            return Answer("failed", reply.reason)
        answer = Answer(*reply)
        if answer.stops:
            raise StoppedError(f"{found.path}: {answer.reason}")
        if not answer.receipt:
            return answer
        receipt = Receipt(*answer.receipt)
        self._ledger.record(found.relative, receipt)
        return answer._replace(receipt=receipt)

    def _outcome(self, found: Found, answer: Answer) -> Outcome:
        target, reason = self._output / found.relative, answer.reason
        if done := answer.receipt:
            return Outcome(
                found.path, answer.status, "", target, done.readings, done.unmapped, done.chains, done.foreign
            )
        earlier = self._ledger.receipt(found.relative) if answer.status == "failed" else None
        if earlier and earlier.source == os.path.realpath(found.path) and stamp(target):
            reason += "; the output of an earlier run remains"
        return Outcome(found.path, answer.status, reason)

    def _clear_draft(self, found: Found) -> None:
        with suppress(OSError):
            draft_of(self._output / found.relative).unlink()
