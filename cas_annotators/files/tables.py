"""Read text files line by line, and tables as people save them: any separator, a title, comments, empty rows."""

import bz2
import csv
import gzip
import io
import lzma
import re
import zlib
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

from cas_annotators.errors import InputError

LONGEST_LINE = 1_000_000  # in characters
SEPARATORS = "\t|;,"
COMMENT = re.compile(r"#(?:\s|$)")

Row = tuple[int, list[str]]  # a line number, and the cells up to the last that is filled
Columns = dict[str, list[int]]  # by role, the places of the columns that have it

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
_ARCHIVES = {
    ".zip": "an archive; unpack it",
    ".xlsx": "a workbook; save it as CSV",
    ".xls": "a workbook; save it as CSV",
}
_UNDECODED = re.compile("[\x00\udc80-\udcff]")
_SEPARATOR_HINT = re.compile(r'"?sep=.?"?[\t|;,]*$')  # Excel's
_KEPT_AS_TEXT = re.compile(r"""="(.*)"|'(\d+)|(\d{6,})[.,]0+""")
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?[Ee]\+\d+|\d[.,]\d+[Ee]\d\d?")
_FORMATTED = re.compile(
    r"\d{1,3}(?:[, \xa0\u202f']\d{3})+|\d{1,3}(?:\.\d{3}){2,}"
    r"|\d\d?-(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:-\d+)?|\d\d?/\d\d?/\d{2,4}"
)
_DIVIDER = re.compile(r"[\t|;]|,(?!\d+(?:[Ee]\+\d+)?;)")  # not a decimal comma
_SAMPLE = 200  # lines that are looked at to learn the layout
_HEADER_WITHIN = 10
_MOST_LINES_IN_A_CELL = 50
_NOTHING = SEPARATORS + ' "\xa0'


class LineError(Exception):
    """A line that its format does not allow. The reader adds the file and the line number."""

    def at(self, path: Path, number: int) -> InputError:
        return InputError(f"{path}, line {number}: {self}")


def unpacked(path: Path) -> Path:
    """`path` without the suffix of its packing, if it has one."""
    return path.with_suffix("") if path.suffix.lower() in _OPENERS else path


def lines(path: Path, *rest: Path) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, with its number and without its end.

    A file is UTF-8, and may be packed. `rest` are the further parts of a file that was split, anywhere in a line.
    """
    if cause := _ARCHIVES.get(path.suffix.lower()):
        raise InputError(f"{path}: is {cause}")
    stream = io.BufferedReader(_Parts([path, *rest]), 1 << 16)
    with io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape") as file:
        for number, line in enumerate(iter(partial(file.readline, LONGEST_LINE + 1), ""), 1):
            if not line.isascii() or "\x00" in line:
                if _UNDECODED.search(line):
                    raise LineError("not UTF-8 text; save the file as UTF-8").at(path, number)
                line = line.lstrip("\ufeff")
            if len(line) > LONGEST_LINE:
                raise LineError(f"longer than {LONGEST_LINE:,} characters").at(path, number)
            if line and not line.isspace():
                yield number, line.rstrip("\n")


class _Parts(io.RawIOBase):
    """The unpacked bytes of files, one after the other."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = deque(paths)
        self._file: IO[bytes] | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while self._paths:
            with _reading(self._paths[0]) as path:
                self._file = self._file or _OPENERS.get(path.suffix.lower(), open)(path, "rb")
                if data := self._file.read(len(buffer)):
                    buffer[: len(data)] = data
                    return len(data)
            self._file.close()
            self._file = None
            self._paths.popleft()
        return 0

    def close(self) -> None:
        if self._file:
            self._file.close()
        super().close()


@contextmanager
def _reading(path: Path) -> Iterator[Path]:
    try:
        yield path
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or f"damaged, cut short or not {path.suffix}"
        raise InputError(f"{path}: cannot be read ({cause})") from None


def heading(cell: str) -> str:
    """One spelling for "Concept_ID", "conceptId" and "concept id:"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell[:80]).lower()))


def spreadsheet_id(cell: str) -> str:
    """An id without the marks that a spreadsheet or pandas put around a long number.

    Raises `LineError` if it was rounded, or formatted as an amount or a date.
    """
    if kept := _KEPT_AS_TEXT.fullmatch(cell):
        return kept[kept.lastindex or 0]
    if _ROUNDED.fullmatch(cell) or _FORMATTED.fullmatch(cell):
        raise LineError(f"a spreadsheet has turned the id into {cell!r}; format the column as text, and fill it again")
    return cell


class Table:
    """A table that is read once, from top to bottom.

    `columns_of` is given the cells of each of the first lines, split by each separator in turn, until it returns the
    roles of their columns: that line is the `header`. If there is none, the separator is the one that most lines have.
    """

    def __init__(
        self,
        path: Path,
        columns_of: Callable[[list[str]], Columns] = lambda _: {},
        *,
        separators: str = SEPARATORS,
        comment: re.Pattern[str] | None = COMMENT,
    ) -> None:
        self.path, self._comment = path, comment
        self._source = lines(path)
        self._ahead = deque(islice(self._source, _SAMPLE))
        if self._ahead and _SEPARATOR_HINT.match(self._ahead[0][1]):
            self._ahead.popleft()
        opening = [(number, line) for number, line in self._ahead if self._is_filled(line)]
        self.header: list[str] = []
        self.columns: Columns = {}
        self.first_line = opening[0][0] if opening else 0  # that of the header, if there is one
        votes = {mark: sum(_vote(line, mark) for _, line in opening) for mark in separators}
        self.separator = max(votes, key=votes.__getitem__)
        self._find_header(opening[:_HEADER_WITHIN], sorted(votes, key=lambda mark: -votes[mark]), columns_of)
        self.sample = [_loose_cells(line, self.separator) for _, line in self._ahead if self._is_filled(line)]
        self._width = len(self.header or max(self.sample, key=len, default=[]))

    def rows(self, holding: str = "") -> Iterator[Row]:
        """The rows below the header, less its repetitions. `holding` picks the lines that have that text, quickly."""
        ahead, source = self._ahead, self._source
        while numbered := ahead.popleft() if ahead else next(source, None):
            number, line = numbered
            if holding in line and self._is_filled(line):
                cells = _cells(line, self.separator) or self._continued(number, line)
                if cells != self.header:
                    yield number, cells

    def _is_filled(self, line: str) -> bool:
        return bool(line.lstrip(_NOTHING)) and not (self._comment and self._comment.match(line))

    def _find_header(
        self, opening: list[tuple[int, str]], marks: list[str], columns_of: Callable[[list[str]], Columns]
    ) -> None:
        for number, line in opening:
            for mark in [mark for mark in marks if mark in line] or marks[:1]:
                cells = _loose_cells(line, mark)
                if columns := columns_of(cells):
                    self.separator, self.header, self.columns, self.first_line = mark, cells, columns, number
                    self._ahead = deque(row for row in self._ahead if row[0] > number)
                    return

    def _continued(self, number: int, line: str) -> list[str]:
        """The cells of a line with a quotation mark that does not close: a cell of several lines, or just text."""
        mark, record = self.separator, line
        quotes_are_text = mark in "\t|"  # commonly; a stray one must not swallow the rows up to the next
        self._ahead.extend(islice(self._source, max(0, _MOST_LINES_IN_A_CELL - len(self._ahead))))
        for count, (_, more) in enumerate(islice(self._ahead, _MOST_LINES_IN_A_CELL), 1):
            record += f"\n{more}"
            if quotes_are_text and record.count(mark) >= max(self._width, 2):
                break
            if '"' in more and (cells := _cells(record, mark)):
                for _ in range(count):
                    self._ahead.popleft()
                return [" ".join(cell.split()) for cell in cells]
        if not quotes_are_text:
            raise LineError("a quoted cell does not end properly").at(self.path, number)
        return _trimmed(line.split(mark))


def _vote(line: str, mark: str) -> float:
    """Whether `mark` splits the line. It counts more if it comes first, since terms hold commas and ids do not."""
    if mark not in line or (mark != "\t" and len(_loose_cells(line, mark)) < 2):
        return 0
    first = _DIVIDER.search(line)
    return 1 if mark == "\t" or (first and first[0] == mark) else 0.9


def _cells(line: str, separator: str) -> list[str]:
    """No cells if the quotation marks are out of order."""
    if '"' not in line:
        return _trimmed(line.split(separator))
    tight = re.sub(rf'" +(?={re.escape(separator)}|$)', '"', line)
    try:
        return _trimmed(next(csv.reader([tight], delimiter=separator, skipinitialspace=True, strict=True)))
    except csv.Error:
        return []


def _loose_cells(line: str, separator: str) -> list[str]:
    return _cells(line, separator) or (_trimmed(line.split(separator)) if separator in "\t|" else [line])


def _trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip().replace("\xa0", " ") for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells
