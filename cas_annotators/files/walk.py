"""Find the XMI files among files and folders, in memory that does not grow with their number."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

SUFFIXES = (".xmi", ".xml", ".xmi.gz")
OWN_PREFIX = ".cas-annotators."  # of our bookkeeping in an output folder; cTAKES' readers leave hidden files alone

_SORTED_TOGETHER = 10_000


class Found(NamedTuple):
    """A file to read, unless it is passed over or has a problem."""

    path: Path
    relative: Path  # to the folder that was given; of a file that was given, its name
    passed_over: str = ""  # why it is none of our business
    problem: str = ""  # why it cannot be read, though it may hold notes


def walk(inputs: Iterable[Path], output: Path | None = None) -> Iterator[Found]:
    """Each file of `inputs`, and everything in its folders, except the folder `output`. Links are followed.

    Entries come in order of name. A folder of over 10,000 is sorted in runs of that many, as the system lists them.
    """
    for path in inputs:
        if path.is_dir():
            real = path.resolve()
            avoided = output.resolve() if output and not real.is_relative_to(output.resolve()) else None
            yield from _descend(path, Path(), (real,), avoided)
        else:
            yield Found(path, Path(path.name))


def _descend(folder: Path, relative: Path, ancestors: tuple[Path, ...], output: Path | None) -> Iterator[Found]:
    try:
        with os.scandir(folder) as entries:
            while run := sorted(islice(entries, _SORTED_TOGETHER), key=attrgetter("name")):
                for entry in run:
                    if not entry.name.startswith(OWN_PREFIX):
                        yield from _visit(entry, Found(folder / entry.name, relative / entry.name), ancestors, output)
    except OSError as error:
        yield Found(folder, relative, problem=f"cannot be listed ({error.strerror})")


def _visit(entry: os.DirEntry[str], found: Found, ancestors: tuple[Path, ...], output: Path | None) -> Iterator[Found]:
    is_link = entry.is_symlink()
    is_folder = os.path.isdir(entry) if is_link else entry.is_dir()  # noqa: PTH112 (it never raises)
    if entry.name.startswith("."):
        yield found._replace(passed_over="is hidden")
    elif not is_folder and not entry.name.lower().endswith(SUFFIXES):
        yield found._replace(passed_over="is not named .xmi, .xml or .xmi.gz")
    elif not is_folder and not is_link:
        yield found
    elif (real := Path(os.path.realpath(entry))) == output:
        return
    elif output and real.is_relative_to(output):
        yield found._replace(problem="is a link into the output folder")
    elif real in ancestors:
        yield found._replace(passed_over="is a link to a folder that holds it")
    elif is_folder:
        yield from _descend(found.path, found.relative, (*ancestors, real), output)
    else:
        yield found
