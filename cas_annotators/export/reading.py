"""Read XMI files into rows, in worker processes if there are several."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from cas_annotators.dialects import load_note
from cas_annotators.dialects.recognise import without_cycle_collection
from cas_annotators.export.rows import Row, note_rows
from cas_annotators.export.statuses import StatusSource
from cas_annotators.files.access import Access, access_of
from cas_annotators.files.walk import Found
from cas_annotators.files.whole import OtherXmlError, read_xmi
from cas_annotators.note import Note
from cas_annotators.workers.failures import explain
from cas_annotators.workers.pool import TIMEOUT, Lost, Pool, serve, usable_cores

_MOST_JOBS = 6  # one process writes, and it keeps up with about that many
_AHEAD = 8  # documents for each worker that may wait for a slow one before them


class RowOptions(NamedTuple):
    """Those of `note_rows`."""

    superseded: bool = False
    knowledge: str | None = None
    status: StatusSource = "ours"


@dataclass(frozen=True, slots=True)
class NoteRows:
    """A note that is ready to be written."""

    name: str
    source: Path
    text: str
    rows: list[Row]
    access: Access


def default_jobs(inputs: Sequence[Path]) -> int:
    """How many workers to read with. One file is read in this process."""
    return 1 if len(inputs) == 1 and not inputs[0].is_dir() else min(usable_cores(), _MOST_JOBS)


def read_all(files: Iterable[Found], options: RowOptions, jobs: int) -> Generator[NoteRows | Found, None, None]:
    """Each file in order, named by `Found.relative`. One that gives no document comes back with the reason."""
    note_rows(Note(text=""), **options._asdict())  # a bad word list is a wrong call, not each file's failure
    tasks = ((found, _job(found)) for found in files)
    if jobs == 1:
        yield from (_result(found, job and _read(options, job)) for found, job in tasks)
    else:
        with closing(Pool[Found](__name__, options, size=jobs, timeout=TIMEOUT)) as pool:
            yield from pool.map(tasks, _result, ahead=_AHEAD * jobs)


def _job(found: Found) -> list[str] | None:
    return None if found.passed_over or found.problem else [str(found.path), found.relative.as_posix()]


@without_cycle_collection()
def _read(options: RowOptions, job: list[str]) -> dict[str, Any]:
    path, name = Path(job[0]), job[1]
    try:
        note = load_note(read_xmi(path))
        rows = note_rows(note, name, **options._asdict())
        return {"text": note.text, "rows": rows, "access": access_of(path)}
    except OtherXmlError as error:
        return {"passed_over": str(error)}
    except Exception as error:
        return {"problem": explain(error)}


def _result(found: Found, answer: Any) -> NoteRows | Found:
    if isinstance(answer, Lost):
        return found._replace(problem=answer.reason)
    if not answer or "rows" not in answer:
        return found._replace(**answer or {})
    return NoteRows(found.relative.as_posix(), found.path, answer["text"], answer["rows"], Access(*answer["access"]))


def _load(setup: list[Any]) -> Callable[[list[str]], dict[str, Any]]:
    return partial(_read, RowOptions(*setup))


if __name__ == "__main__":
    serve(_load)
