"""Enrich files and folders in worker processes, carrying on from where an earlier run stopped."""

import os
import sqlite3
from collections.abc import Generator, Iterable
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

from cas_annotators.batch import ledger
from cas_annotators.batch.jobs import Answer, Job, Outcome, Receipt, StoppedError, stamp
from cas_annotators.batch.planning import Planner, check_folders
from cas_annotators.batch.recipe import compiled, fingerprint, to_json
from cas_annotators.batch.report import OutcomeLog
from cas_annotators.errors import InputError
from cas_annotators.files.access import access_of, make_folder
from cas_annotators.files.walk import Found, walk
from cas_annotators.files.whole import draft_of
from cas_annotators.settings import Settings
from cas_annotators.workers.pool import TIMEOUT, Lost, Pool, usable_cores

StrPath = str | os.PathLike[str]
_Task = tuple[Found, Job | Answer]  # with `relative` as the path of the output

_MOST_AHEAD = 10_000  # outcomes kept waiting for a slow file before them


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
    settings.check()
    check_folders(sources, folder)
    jobs = jobs or usable_cores()
    settings = compiled(settings, jobs)
    recipe = fingerprint(settings)
    setup = {"settings": to_json(settings), "recipe": recipe}
    pool = Pool[_Task]("cas_annotators.batch.worker", setup, size=jobs, timeout=timeout)
    try:
        make_folder(folder, access_of(sources[0] if sources[0].is_dir() else sources[0].parent))
        with ExitStack() as stack:
            book = stack.enter_context(closing(ledger.Ledger(folder)))
            report = stack.enter_context(closing(OutcomeLog(folder)))
            outcomes = _outcomes(walk(sources, folder), Planner(sources, folder, book, recipe), pool, book, folder)
            for outcome in stack.enter_context(closing(outcomes)):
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


def _outcomes(
    files: Iterable[Found], planner: Planner, pool: Pool[_Task], book: ledger.Ledger, output: Path
) -> Generator[Outcome, None, None]:
    def settle(task: _Task, reply: Any) -> Outcome:
        found, plan = task
        if isinstance(plan, Answer):
            answer = plan
        elif isinstance(reply, Lost):
            _clear_draft(output / found.relative)
            answer = Answer("failed", reply.reason)
        else:
            answer = _record(found, Answer(*reply), book)
        return _outcome(found, answer, book, output / found.relative)

    def assign(found: Found) -> tuple[_Task, Job | None]:
        relative, plan = planner.plan(found)
        return (found._replace(relative=relative), plan), plan if isinstance(plan, Job) else None

    try:
        yield from pool.map(map(assign, files), settle, ahead=_MOST_AHEAD)
    finally:
        pool.close()
        for found, _ in pool.unfinished:
            _clear_draft(output / found.relative)


def _record(found: Found, answer: Answer, book: ledger.Ledger) -> Answer:
    if answer.stops:
        raise StoppedError(f"{found.path}: {answer.reason}")
    if not answer.receipt:
        return answer
    receipt = Receipt(*answer.receipt)
    book.record(found.relative, receipt)
    return answer._replace(receipt=receipt)


def _outcome(found: Found, answer: Answer, book: ledger.Ledger, target: Path) -> Outcome:
    if done := answer.receipt:
        return Outcome(found.path, answer.status, "", target, done.readings, done.unmapped, done.chains, done.foreign)
    earlier = book.receipt(found.relative) if answer.status == "failed" else None
    remains = earlier and earlier.source == str(found.path.absolute()) and stamp(target) and not answer.blocked
    return Outcome(found.path, answer.status, answer.reason + "; the output of an earlier run remains" * bool(remains))


def _clear_draft(target: Path) -> None:
    with suppress(OSError):
        draft_of(target).unlink()
