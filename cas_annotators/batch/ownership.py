"""Tell whether the file at an output's path may be replaced: it may be the last copy of another note."""

import ctypes
import os
import struct
import sys
from pathlib import Path

from cas_annotators.batch.jobs import Receipt, digest, stamp
from cas_annotators.dialects.recognise import load_note, without_ours
from cas_annotators.errors import InputError
from cas_annotators.files.whole import read_stored, unpack

_AT_FDCWD, _STATX_BTIME = -100, 0x800
_STATX = struct.Struct("I76xqI164x")  # of `struct statx`: which fields are filled, and the birth in s and ns


def is_replaceable(target: Path, stored: bytes, source: Path, data: bytes, receipt: Receipt | None) -> bool:
    """Whether `target` is missing, or is what we made of `source`. That now holds `data`, which gives `stored`."""
    if not target.is_file():
        return target.is_dir() or not target.exists()  # no write replaces a folder
    if receipt and receipt.source != str(source.absolute()):
        receipt = None
    untouched = receipt is not None and receipt.target_stamp == stamp(target)
    if receipt and untouched and _is_same_file(source, receipt.source_stamp):
        return True
    try:
        present = read_stored(target)
    except InputError:
        return False
    if stored.startswith(present.rstrip(b"\0")):  # the same, or what a power cut left of it
        return True
    try:
        earlier = unpack(target.name, present)
        if receipt and (untouched or receipt.target_digest == digest(present)):
            return _is_same_file(source, receipt.source_stamp) or _is_continued(earlier, data)
        return without_ours(earlier) == without_ours(data)
    except InputError:
        return receipt is not None and not untouched  # our output, damaged so that it holds no note


def _is_continued(earlier: bytes, data: bytes) -> bool:
    """Whether a new file under an old name has all of the old text. A likeness is no proof: notes share templates."""
    before, now = (load_note(each).text.split() for each in (earlier, data))
    return now[: len(before)] == before


def _is_same_file(path: Path, earlier: str) -> bool:
    """Whether `path` is the file that had this stamp, whatever was written to it since. Inode numbers are reused."""
    if stamp(path) == earlier:
        return True
    *_, changed, inode = map(int, earlier.split())
    born = _birth(path)
    return path.stat().st_ino == inode and born is not None and born <= changed


def _birth(path: Path) -> int | None:
    """When a file was created, in nanoseconds, if its file system knows."""
    if sys.platform == "win32":
        return path.stat().st_ctime_ns
    elif sys.platform == "linux":  # where `os.stat` does not tell
        status, statx = ctypes.create_string_buffer(_STATX.size), getattr(ctypes.CDLL(None), "statx", None)
        if not statx or statx(_AT_FDCWD, os.fsencode(path), 0, _STATX_BTIME, status):
            return None
        filled, seconds, nanoseconds = _STATX.unpack(status.raw)
        return int(seconds * 10**9 + nanoseconds) if filled & _STATX_BTIME else None
    else:
        return int(path.stat().st_birthtime * 10**6) * 1000
