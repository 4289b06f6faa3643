"""What the formats share: their interface, and names and permissions for what they write."""

import errno
import os
import re
import stat
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path

from cas_annotators.errors import InputError
from cas_annotators.export.reading import NoteRows
from cas_annotators.files.access import Access, access_of, make_folder
from cas_annotators.files.walk import Names
from cas_annotators.files.whole import write_whole

OPEN = Access(0o777)

_BAD_NAME = (errno.ENAMETOOLONG, errno.EISDIR, errno.ENOTDIR, errno.EEXIST, errno.EINVAL, errno.EILSEQ)
_SUFFIXES = re.compile(r"(?<=[^/])(?:\.txt)?(?:\.xm[il])?(?:\.gz)?\Z", re.IGNORECASE)


class Writer(ABC):
    """A format."""

    @abstractmethod
    def add(self, document: NoteRows) -> int:
        """Write a document and count its rows. `InputError` costs this document only, and nothing of it is written."""

    @abstractmethod
    def finish(self) -> None:
        """Write what follows the last document."""


class Folder:
    """A folder with files for each document, laid out as the inputs are."""

    def __init__(self, root: Path, names: Names) -> None:
        self.root = root
        self._names = names

    def stem_for(self, document: NoteRows) -> str:
        """A path that no other document has, even where case does not count: its name, if possible without `.xmi`."""
        numbered = (f"{document.name}~{number}" for number in count(2))
        stems = chain((stem(document.name), document.name), numbered)
        return next(each for each in stems if self._names.claim(each.casefold()))

    def prepare(self, name: str, document: NoteRows) -> None:
        """Make the folder for a file, and raise `InputError` now if its name could not be written later."""
        target = self.root / name
        with self.name_faults():
            if not target.parent.is_dir():
                make_folder(target.parent, access_of(document.source.parent))
            with suppress(FileNotFoundError):
                if stat.S_ISDIR(target.lstat().st_mode):
                    raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))

    def write(self, name: str, text: str, document: NoteRows, access: Access | None = None) -> None:
        """Write a file that is no more widely readable than the document, or than `access` if that is given."""
        self.prepare(name, document)
        access = access or document.access
        with self.name_faults(), write_whole(self.root / name, access._replace(mode=access.mode | 0o600)) as file:
            file.write(encode(text))

    @staticmethod
    @contextmanager
    def name_faults() -> Iterator[None]:
        """A name that cannot be used costs one document. Other errors, such as a full disk, would recur."""
        try:
            yield
        except OSError as error:
            if error.errno not in _BAD_NAME:
                raise
            raise InputError(f"its output cannot be written ({error.strerror})") from None


def stem(name: str) -> str:
    """A document's name without the endings that XMI files have, as in `1234.txt.xmi.gz`."""
    return _SUFFIXES.sub("", name, count=1)


def encode(text: str) -> bytes:
    """UTF-8. A file name may hold bytes that are not."""
    return text.encode("utf-8", "backslashreplace")


def narrower(one: Access, other: Access) -> Access:
    """The access of those who have both."""
    mode = one.mode & other.mode
    if one.group != other.group and OPEN not in (one, other):
        mode &= 0o707 | (mode & 0o007) << 3
    return Access(mode, other.group)
