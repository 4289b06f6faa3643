"""Read a file whole, within the size limit, and write one whole or not at all."""

import gzip
import hashlib
import io
import os
import re
import signal
import stat
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from cas_annotators.errors import InputError
from cas_annotators.files.access import PRIVATE, Access, grant, make_folder, make_replaceable
from cas_annotators.files.walk import OWN_PREFIX
from cas_annotators.limits import MAX_BYTES, check_size

ENDING_SIGNALS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGQUIT", "SIGXCPU")]

_drafts: set[Path] = set()  # that this process is writing
_HEAD = 65_536
_ROOT_NAME = re.compile(rb"(?:[^<]++|<!--.*?-->|<\?|<!(?!--))*+<(?:[\w.-]++:)?([\w.-]++)[\s/>]", re.DOTALL)
_CAS_ROOTS = (b"XMI", b"CAS")
_GZIP_LEVEL = 6  # the command's default; Python's takes over twice as long for 4% less


class OtherXmlError(InputError):
    """A file named `.xml` that is no CAS, such as a descriptor. A batch passes it over."""


def read_xmi(path: Path) -> bytes:
    """The XML in a file, which is unpacked if it is named `.gz`."""
    return unpack(path.name, read_stored(path))


def read_text(path: Path) -> str:
    """A plain note, with its line ends as they are, so that offsets hold in the file too."""
    try:
        text = read_stored(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"is not UTF-8 text (line {line}); save it as UTF-8") from None
    if not text.strip():
        raise InputError("is empty")
    return text


def is_text(path: Path) -> bool:
    """Whether a file is named `.txt`, and does not hold a CAS all the same."""
    if path.suffix.lower() != ".txt":
        return False
    head = b""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                head = file.read(_HEAD)
    return _root(head) not in _CAS_ROOTS


def read_stored(path: Path) -> bytes:
    """The bytes of a regular file within the size limit."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError("is not a regular file")
        with path.open("rb") as file:
            if status.st_size > MAX_BYTES:
                _check_root(path.name, file.read(_HEAD))
                check_size(status.st_size)
            return file.read()
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror})") from None


def unpack(name: str, stored: bytes) -> bytes:
    """The XML in the bytes of the file `name`. No more than the size limit is ever unpacked."""
    if _is_packed(name):
        try:
            stored = gzip.GzipFile(fileobj=io.BytesIO(stored)).read(MAX_BYTES + 1)
        except EOFError:
            raise InputError("is cut short") from None
        except (gzip.BadGzipFile, zlib.error):
            raise InputError("is named .gz, but is damaged or is not gzip") from None
    _check_root(name, stored[:_HEAD])
    check_size(len(stored))
    return stored


def pack(name: str, data: bytes) -> bytes:
    """The inverse of `unpack`. Equal data gives equal bytes."""
    return gzip.compress(data, _GZIP_LEVEL, mtime=0) if _is_packed(name) else data


@contextmanager
def write_whole(target: Path, access: Access = PRIVATE) -> Iterator[BinaryIO]:
    """A file that takes the place of `target` if the block ends well. Missing folders are made private.

    Until then it is a private draft, which is removed if the block fails or a signal ends the process. A library that
    wants a path, such as SQLite, may be given the file's `name`.
    """
    make_folder(target.parent)
    draft = draft_of(target)
    draft.unlink(missing_ok=True)
    with _removed_unless_finished(draft):
        with open(draft, "xb", opener=partial(os.open, mode=0o600)) as file:
            created = os.fstat(file.fileno())
            yield file
        if not os.path.samestat(created, draft.stat()):
            raise InputError(f"{target} is being written by another run")
        grant(draft, Access(access.mode & 0o666 | 0o600, access.group))
        make_replaceable(target)
        draft.replace(target)


@contextmanager
def _removed_unless_finished(draft: Path) -> Iterator[None]:
    """A program's own signal handlers are left in place, and Python lets only the main thread set any."""
    is_main = threading.current_thread() is threading.main_thread()
    fatal = [number for number in ENDING_SIGNALS if is_main and signal.getsignal(number) == signal.SIG_DFL]
    try:
        _drafts.add(draft)
        for number in fatal:
            signal.signal(number, _clear_and_end)
        yield
    except BaseException:
        draft.unlink(missing_ok=True)
        raise
    finally:
        _drafts.discard(draft)
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


def _clear_and_end(number: int, frame: object) -> None:
    for draft in list(_drafts):
        with suppress(OSError):
            draft.unlink()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


def draft_of(target: Path) -> Path:
    """Where `target` is written first: always the same place, so that a rerun clears what a killed run left."""
    return target.with_name(f"{OWN_PREFIX}{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:16]}.part")


def _is_packed(name: str) -> bool:
    return name.lower().endswith(".gz")


def _check_root(name: str, head: bytes) -> None:
    if name.lower().endswith((".xml", ".xml.gz")) and _root(head) not in (None, *_CAS_ROOTS):
        raise OtherXmlError("is XML, but not XMI")


def _root(head: bytes) -> bytes | None:
    root = _ROOT_NAME.match(head.replace(b"\0", b""))  # UTF-16 too
    return root[1] if root else None
