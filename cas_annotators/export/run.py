"""Export files and folders in one of the formats."""

import os
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import BinaryIO

from cas_annotators.errors import InputError
from cas_annotators.export.brat import Brat
from cas_annotators.export.note_ids import NoteIds
from cas_annotators.export.omop import Omop
from cas_annotators.export.output import OPEN, Folder, Writer, encode, narrower
from cas_annotators.export.reading import Document, Options, read_all
from cas_annotators.export.report import Report
from cas_annotators.export.tables import Csv, JsonLines, Table
from cas_annotators.files.access import Access, grant
from cas_annotators.files.walk import SUFFIXES, Found, Names, walk
from cas_annotators.files.whole import write_whole

_FOLDER_FORMATS = {"brat": Brat, "html": Report}


@dataclass(frozen=True, kw_only=True)
class Request:
    """What to export, and how."""

    inputs: Sequence[Path]
    format: str
    output: Path | None  # None for standard output
    options: Options
    jobs: int
    note_ids: Path | None = None
    first_id: int = 1
    day: date = field(default_factory=date.today)


class NothingExportedError(Exception):
    """No file gave a document, so an earlier export is left as it is."""


def export_all(request: Request) -> Generator[tuple[Found, int], None, None]:
    """Each file with its number of rows, as it is done. The output is complete once the last has been asked for."""
    _check(request)
    with ExitStack() as stack:
        writer = _open(request, stack)
        files = _distinct(request)
        exported = False
        for item in stack.enter_context(closing(read_all(files, request.options, request.jobs))):
            result = _write(writer, item) if isinstance(item, Document) else (item, 0)
            exported |= not (result[0].problem or result[0].passed_over)
            yield result
        if not exported:
            raise NothingExportedError
        writer.finish()


def _write(writer: Writer, document: Document) -> tuple[Found, int]:
    found = Found(document.source, Path(document.name))
    try:
        return found, writer.add(document)
    except InputError as error:
        return found._replace(problem=str(error)), 0


def _check(request: Request) -> None:
    output, name = request.output, request.format
    if name in _FOLDER_FORMATS:
        if output is None or (output.exists() and not output.is_dir()):
            raise InputError(f"{name} is written to a folder; name one with -o")
        pages = (path for path in request.inputs if path.suffix == ".html")
        if any(path.resolve().is_relative_to(output.resolve()) for path in pages):
            raise InputError("the output could overwrite an input")
    elif output:
        if output.is_dir():
            raise InputError(f"{name} is written to one file, and {output} is a folder")
        if any(path.name.lower().endswith(SUFFIXES) for path in (output, output.resolve())):
            raise InputError(f"{output} is named as an XMI file, and could overwrite one; choose another name")
        if request.note_ids:
            _check_apart(request.note_ids, output)


def _check_apart(source: Path, output: Path) -> None:
    if os.path.realpath(source) == os.path.realpath(output):
        raise InputError(f"the output would overwrite the input {source}")


def _distinct(request: Request) -> Iterator[Found]:
    """Each file once, named from the nearest folder that holds all inputs, so that no two have one name."""
    base = os.path.commonpath([os.path.abspath(path if path.is_dir() else path.parent) for path in request.inputs])  # noqa: PTH100
    overwrites = request.output if request.output and request.output.is_file() else None
    for found in walk(request.inputs, request.output if request.format in _FOLDER_FORMATS else None):
        if overwrites and not found.passed_over:
            _check_apart(found.path, overwrites)
        yield found._replace(relative=Path(os.path.relpath(found.path, base)))


def _open(request: Request, stack: ExitStack) -> Writer:
    names = stack.enter_context(closing(Names()))
    if request.output and request.format in _FOLDER_FORMATS:
        return _FOLDER_FORMATS[request.format](Folder(request.output, names))
    table: Table = Csv() if request.format == "csv" else JsonLines()
    if request.format == "omop":
        note_ids = stack.enter_context(closing(NoteIds(request.note_ids)))
        table = Omop(note_ids, names, first_id=request.first_id, day=request.day)
    return stack.enter_context(_table_file(table, request.output))


class _TableWriter(Writer):
    def __init__(self, table: Table, file: BinaryIO) -> None:
        self._table, self._file, self._header = table, file, table.header
        self.access: Access = OPEN

    def add(self, document: Document) -> int:
        lines = self._table.lines(document)
        self._file.write(encode(self._header + "".join(lines)))
        self._header, self.access = "", narrower(self.access, document.access)
        return len(lines)

    def finish(self) -> None:
        self._file.flush()


@contextmanager
def _table_file(table: Table, output: Path | None) -> Iterator[Writer]:
    """A regular file stays private until it is whole, and is then open only to those who may read every input."""
    if output is None:
        yield _TableWriter(table, sys.stdout.buffer)
    elif output.exists() and not output.is_file():  # a pipe or a device
        with output.open("wb") as stream:
            yield _TableWriter(table, stream)
    else:
        target = output.resolve()
        with write_whole(target) as file:
            yield (writer := _TableWriter(table, file))
        grant(target, writer.access._replace(mode=writer.access.mode & 0o666 | 0o600))
