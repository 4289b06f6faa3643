"""Find the XMI files among files and folders, each once, in memory that does not grow with their number."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

SUFFIXES = (".xmi", ".xml", ".xmi.gz", ".xml.gz")
OWN_PREFIX = ".cas-annotators."  # of our bookkeeping in an output folder; cTAKES' readers leave hidden files alone

_SORTED_TOGETHER = 10_000
_AGAIN = "is read under another name, or was given twice"


class Found(NamedTuple):
    """A file to read, unless it is passed over or has a problem."""

    path: Path
    relative: Path  # to the folder that was given; of a file that was given, its name
    passed_over: str = ""  # why it is none of our business
    problem: str = ""  # why it cannot be read, though it may hold notes


class Names:
    """A set of names that is kept in a temporary file, so that a million cost no more memory than ten."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("CREATE TABLE names (name BLOB PRIMARY KEY) WITHOUT ROWID")

    def claim(self, name: str) -> bool:
        """Add a name, and tell whether it is new."""
        return self._database.execute("INSERT OR IGNORE INTO names VALUES (?)", (os.fsencode(name),)).rowcount == 1

    def close(self) -> None:
        self._database.close()


def walk(inputs: Iterable[Path], output: Path | None = None) -> Iterator[Found]:
    """Each file of `inputs`, and everything in its folders, except the folder `output`.

    Links are followed. Of several ways to one file, all but one are passed over: its own name in a folder of `inputs`
    wins over a link there, and otherwise the first wins.

    Entries come in order of name. A folder of over 10,000 is sorted in runs of that many, as the system lists them.
    """
    inputs = list(inputs)
    folders = {path.resolve() for path in inputs if path.is_dir()}
    real_output = output and output.resolve()
    with closing(Names()) as seen:
        for path in inputs:
            real = Path(os.path.realpath(path))
            found = Found(path, Path() if real in folders else Path(path.name))
            if not seen.claim(str(real)):
                yield found._replace(passed_over=_AGAIN)
            elif real in folders:
                avoided = real_output if real_output and not real.is_relative_to(real_output) else None
                yield from _Search(folders, avoided, seen).descend(found, str(real))
            else:
                yield found


class _Search(NamedTuple):
    folders: set[Path]
    output: Path | None
    seen: Names  # by real path

    def descend(self, folder: Found, real: str) -> Iterator[Found]:
        try:
            with os.scandir(real) as entries:
                while run := sorted(islice(entries, _SORTED_TOGETHER), key=attrgetter("name")):
                    for entry in run:
                        if not entry.name.startswith(OWN_PREFIX):
                            yield from self._visit(entry, Found(folder.path / entry.name, folder.relative / entry.name))
        except OSError as error:
            yield folder._replace(problem=f"cannot be listed ({error.strerror})")

    def _visit(self, entry: os.DirEntry[str], found: Found) -> Iterator[Found]:
        is_link = entry.is_symlink()
        is_folder = os.path.isdir(entry) if is_link else entry.is_dir()  # noqa: PTH112 (it never raises)
        real = os.path.realpath(entry) if is_link or is_folder else entry.path  # Windows' junctions are folders
        leads_away = real != entry.path
        if why := _unwanted(entry.name, is_folder):
            yield found._replace(passed_over=why)
        elif self.output and real == str(self.output):
            return
        elif leads_away and self.output and Path(real).is_relative_to(self.output):
            yield found._replace(problem="is a link into the output folder")
        elif (leads_away and self._comes_by_name(Path(real), is_folder)) or not self.seen.claim(real):
            yield found._replace(passed_over=_AGAIN)
        elif is_folder:
            yield from self.descend(found, real)
        else:
            yield found

    def _comes_by_name(self, real: Path, is_folder: bool) -> bool:
        """Whether the search reaches `real` without following a link."""
        if not real.exists() or _unwanted(real.name, is_folder):
            return real in self.folders
        for place in (real, *real.parents):
            if place in self.folders or place.name.startswith("."):
                return place in self.folders
        return False


def _unwanted(name: str, is_folder: bool) -> str:
    if name.startswith("."):
        return "is hidden"
    return "" if is_folder or name.lower().endswith(SUFFIXES) else "is not named .xmi or .xml, with or without .gz"


def list_files(paths: Iterable[Path]) -> list[Path]:
    """The files given and those under the folders given, hidden ones aside."""
    return [
        file
        for path in paths
        for file in (sorted(path.rglob("[!.]*")) if path.is_dir() else [path])
        if not file.is_dir()
    ]
