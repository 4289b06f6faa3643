"""Export files and folders in one of the formats."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from pathlib import Path
from typing import BinaryIO

from cas_annotators.dialects.recognise import without_cycle_collection
from cas_annotators.errors import InputError
from cas_annotators.export.brat import Brat
from cas_annotators.export.note_ids import NoteIds
from cas_annotators.export.omop import Omop
from cas_annotators.export.output import OPEN, Folder, Writer, encode, narrower
from cas_annotators.export.reading import NoteRows, RowOptions, default_jobs, read_all
from cas_annotators.export.report.writer import HtmlReport
from cas_annotators.export.statuses import StatusSource
from cas_annotators.export.tables import Csv, JsonLines, RowFormat
from cas_annotators.export.vocabulary import OmopVocabulary, vocabulary_files
from cas_annotators.files.access import Access, grant
from cas_annotators.files.walk import SUFFIXES, Found, Names, walk
from cas_annotators.files.whole import write_whole

StrPath = str | os.PathLike[str]

_FOLDER_FORMATS = {"brat": Brat, "html": HtmlReport}
_FORMATS = ("jsonl", "csv", "omop", *_FOLDER_FORMATS)


@dataclass
class Exported:
    """What an export wrote."""

    files: int = 0
    rows: int = 0
    passed_over: int = 0  # files that are not XMI
    failures: dict[Path, str] = field(default_factory=dict)  # why each file that gave no rows failed


@dataclass(frozen=True, kw_only=True)
class _Request:
    inputs: Sequence[Path]
    format: str
    output: Path | None
    options: RowOptions
    note_ids: Path | None
    vocabulary: Path | None
    first_id: int | None
    day: date | None


class _NothingExportedError(Exception):
    """No file gave a document, so an earlier export is left as it is."""


def export_all(
    inputs: StrPath | Iterable[StrPath],
    output: StrPath | None,
    *,
    format: str,
    superseded: bool = False,
    status: StatusSource = "ours",
    knowledge: StrPath | None = None,
    jobs: int | None = None,
    note_ids: StrPath | None = None,
    vocabulary: StrPath | None = None,
    first_id: int | None = None,
    nlp_date: date | None = None,
    on_file: Callable[[Path, str], None] | None = None,
) -> Exported:
    """Do what the `export` command does. An `output` of None is standard output.

    A bad file costs only its own rows, and a wrong call raises `InputError`. `on_file` is told of each file as it is
    done, with the reason if it failed.
    """
    request = _Request(
        inputs=[Path(inputs)] if isinstance(inputs, str | os.PathLike) else list(map(Path, inputs)),
        format=format.lower(),
        output=None if output is None else Path(output),
        options=RowOptions(superseded, None if knowledge is None else os.fspath(knowledge), status),
        note_ids=None if note_ids is None else Path(note_ids),
        vocabulary=None if vocabulary is None else Path(vocabulary),
        first_id=first_id,
        day=nlp_date,
    )
    _check_options(request, jobs)
    _check_output(request)
    done = Exported()
    with suppress(_NothingExportedError), ExitStack() as stack:
        writer = _open(request, stack)
        items = read_all(_distinct(request), request.options, jobs or default_jobs(request.inputs))
        for found, rows in iter(partial(_write_next, writer, stack.enter_context(closing(items))), None):
            if found.problem:
                done.failures[found.path] = found.problem
            elif found.passed_over:
                done.passed_over += 1
            else:
                done.files, done.rows = done.files + 1, done.rows + rows
            if on_file:
                on_file(found.path, found.problem)
        if not done.files:
            raise _NothingExportedError
        writer.finish()
    if not done.files and not done.failures:
        raise InputError("found no XMI files; export reads the .xmi, .xml and .xmi.gz files that enrich writes")
    return done


@without_cycle_collection()
def _write_next(writer: Writer, items: Iterator[NoteRows | Found]) -> tuple[Found, int] | None:
    """A note's rows are made and freed in one call, so the garbage collector never visits them."""
    document = next(items, None)
    if not isinstance(document, NoteRows):
        return None if document is None else (document, 0)
    found = Found(document.source, Path(document.name))
    try:
        return found, writer.add(document)
    except InputError as error:
        return found._replace(problem=str(error)), 0


def _check_options(request: _Request, jobs: int | None) -> None:
    if request.format not in _FORMATS:
        raise InputError(f"the format is {request.format!r}, but must be one of {', '.join(_FORMATS)}")
    for_omop = (request.note_ids, request.vocabulary, request.first_id, request.day)
    if request.format != "omop" and any(option is not None for option in for_omop):
        raise InputError("--note-ids, --vocabulary, --first-id and --nlp-date are used only with --format omop")
    if request.options.superseded and request.format not in ("jsonl", "csv"):
        raise InputError("--superseded is used only with --format jsonl or csv")
    if not request.inputs or (jobs is not None and jobs < 1):
        raise InputError("an export needs an input and at least one job")
    for path in (*request.inputs, request.note_ids, request.vocabulary, request.options.knowledge):
        if path and not Path(path).exists():
            raise InputError(f"{path}: no such file or folder")


def _check_output(request: _Request) -> None:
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
        for table in filter(
            None, (request.note_ids, *(vocabulary_files(request.vocabulary) if request.vocabulary else ()))
        ):
            _check_apart(table, output)


def _check_apart(source: Path, output: Path) -> None:
    if os.path.realpath(source) == os.path.realpath(output):
        raise InputError(f"the output would overwrite the input {source}")


def _distinct(request: _Request) -> Iterator[Found]:
    """Each file once, named from the nearest folder that holds all inputs, so that no two have one name."""
    base = os.path.commonpath([os.path.abspath(path if path.is_dir() else path.parent) for path in request.inputs])  # noqa: PTH100
    overwrites = request.output if request.output and request.output.is_file() else None
    for found in walk(request.inputs, request.output if request.format in _FOLDER_FORMATS else None):
        if overwrites and not found.passed_over:
            _check_apart(found.path, overwrites)
        yield found._replace(relative=Path(os.path.relpath(found.path, base)))


def _open(request: _Request, stack: ExitStack) -> Writer:
    names = stack.enter_context(closing(Names()))
    if request.output and request.format in _FOLDER_FORMATS:
        return _FOLDER_FORMATS[request.format](Folder(request.output, names))
    table: RowFormat = Csv() if request.format == "csv" else JsonLines()
    if request.format == "omop":
        note_ids = stack.enter_context(closing(NoteIds(request.note_ids)))
        first_id = 1 if request.first_id is None else request.first_id
        vocabulary = stack.enter_context(closing(OmopVocabulary(request.vocabulary))) if request.vocabulary else None
        table = Omop(note_ids, names, first_id=first_id, day=request.day or date.today(), vocabulary=vocabulary)
    return stack.enter_context(_table_file(table, request.output))


class _TableWriter(Writer):
    def __init__(self, table: RowFormat, file: BinaryIO) -> None:
        self._table, self._file, self._header = table, file, table.header
        self.access: Access = OPEN

    def add(self, document: NoteRows) -> int:
        lines = self._table.lines(document)
        self._file.write(encode(self._header + "".join(lines)))
        self._header, self.access = "", narrower(self.access, document.access)
        return len(lines)

    def finish(self) -> None:
        self._file.flush()


@contextmanager
def _table_file(table: RowFormat, output: Path | None) -> Iterator[Writer]:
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
