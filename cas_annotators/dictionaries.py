"""Open the dictionaries of a run, of which some may be folders of XMI."""

import logging
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from cas_annotators.errors import InputError
from cas_annotators.files.walk import OWN_PREFIX, walk
from cas_annotators.files.whole import OtherXmlError, read_xmi
from cas_annotators.mapping.dictionary import AnyPath, Dictionary, open_dictionary
from cas_annotators.mapping.source import TermEntry, TermSource
from cas_annotators.mapping.upstream import Sighting, entries_of, sightings
from cas_annotators.workers.pool import TIMEOUT, Lost, Pool, serve

_AHEAD = 8  # notes for each worker that may wait for a slow one before them
_UNREADABLE = "unreadable"


def load_dictionary(paths: AnyPath | Iterable[AnyPath], *, jobs: int = 1) -> Dictionary:
    """Open one dictionary or several, of which the first that has a term wins.

    A folder of XMI is a dictionary of the terms to which upstream gave a concept in it. It is compiled by `jobs`
    worker processes, or with 1 in this process.
    """
    return open_dictionary(paths, notes=partial(_notes, jobs))


def _notes(jobs: int, path: Path) -> TermSource:
    # A concept without a name keeps none: the words of one note must not reach the output of another.
    return TermSource(path, partial(_files, path), partial(_entries, path, jobs), names_from_terms=False)


def _files(top: Path) -> Iterator[Path]:
    """The XMI files, less those of an output folder inside `top`, which grows while the dictionary is in use."""

    @lru_cache(maxsize=100)
    def is_output(folder: Path) -> bool:
        return bool(folder.name) and ((top / folder / f"{OWN_PREFIX}state").exists() or is_output(folder.parent))

    wanted = (found for found in walk([top]) if not (found.passed_over or found.problem))
    return (found.path for found in wanted if not is_output(found.relative.parent))


def _entries(path: Path, jobs: int) -> Iterator[TermEntry]:
    counts = Counter[str]()

    def settle(_: object, answer: Any) -> list[Sighting]:
        failed = answer == _UNREADABLE or isinstance(answer, Lost)
        counts.update(failed=failed, terms=0 if failed else len(answer))
        return [] if failed else answer

    def read_all() -> Generator[list[Sighting], None, None]:
        if jobs == 1:
            yield from (settle(file, _read(str(file))) for file in _files(path))
        else:
            with closing(Pool[Path](__name__, None, size=jobs, timeout=TIMEOUT)) as pool:
                yield from pool.map(((file, str(file)) for file in _files(path)), settle, ahead=_AHEAD * jobs)

    with closing(read_all()) as notes:
        yield from entries_of(notes)
    if not counts["terms"]:
        raise InputError(f"{path}: holds no terms: no dictionary, and no XMI with concepts; name the dictionary's file")
    if counts["failed"]:
        logging.getLogger(__name__).warning("the dictionary leaves out %d unreadable XMI file(s)", counts["failed"])


def _read(file: str) -> list[Sighting] | str:
    from cas_annotators.dialects import load_note

    try:
        return sightings(load_note(read_xmi(Path(file))))
    except OtherXmlError:
        return []
    except InputError:
        return _UNREADABLE


if __name__ == "__main__":
    serve(lambda _: _read)
