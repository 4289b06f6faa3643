"""Keep what is compiled from a user's files as an SQLite file in their cache, made once for all workers."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from importlib.resources import files
from pathlib import Path

from platformdirs import user_cache_path

from cas_annotators.errors import InputError
from cas_annotators.files.whole import write_whole

CACHE_VARIABLE = "CAS_ANNOTATORS_CACHE"

_WHILE_BUILDING = "PRAGMA journal_mode = OFF; PRAGMA cache_size = -200000;"


def stamp(sources: Iterable[Path], compiler: Iterable[str]) -> str:
    """Changes when a source does, even if its date is set back, and when a file of the package in `compiler` does.

    The order of the sources does not matter, and they may be millions.
    """
    total = 0
    for path in sources:
        with suppress(OSError):  # its reader will say so
            status = path.stat()
            total += int(_digest(ascii((path.name, status.st_size, status.st_mtime_ns, status.st_ctime_ns))), 16)
    package = Path(str(files("cas_annotators")))
    code = [file.read_text("utf-8") for pattern in compiler for file in sorted(package.glob(pattern))]
    return _digest("".join([str(total), *code]))


def open_cached(
    purpose: str, source: Path, version: str, build: Callable[[sqlite3.Connection], None]
) -> sqlite3.Connection:
    """A read-only connection to what `build` makes of `source`. Another `version` of it is removed."""
    family = _digest(ascii((purpose, str(source.resolve()))))
    path = _folder() / f"{family}-{version}.sqlite"
    if connection := connect(path):
        return connection
    from filelock import FileLock  # slow to import, and most runs compile nothing

    with FileLock(path.with_name(f"{family}.lock"), mode=0o600):
        if connection := connect(path):
            return connection
        for stale in path.parent.glob(f"{family}-*"):
            with suppress(PermissionError):  # on Windows, while an earlier run has it open
                stale.unlink()
        _build(path, build)
        if connection := connect(path):
            return connection
    raise InputError(f"{path}: cannot open the index; set {CACHE_VARIABLE} to a local folder")


def _folder() -> Path:
    """An index holds licensed terms or the words of notes, so only its owner may enter the folder."""
    folder = Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("cas-annotators")).absolute() / "dictionaries"
    advice = f"set {CACHE_VARIABLE} to a folder of your own"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if os.name == "posix":
            status = folder.stat()
            if status.st_uid != os.getuid():
                raise InputError(f"{folder}: belongs to another user; {advice}")
            if status.st_mode & 0o077:
                folder.chmod(0o700)
    except OSError as error:
        raise InputError(f"{folder}: cannot hold the index ({error.strerror}); {advice}") from None
    return folder


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def connect(path: Path) -> sqlite3.Connection | None:
    """A read-only connection, or None if the index is missing or cut short."""
    try:
        connection = sqlite3.connect(f"{path.as_uri()}?mode=ro&immutable=1", uri=True, check_same_thread=False)
    except sqlite3.Error:
        return None
    with suppress(sqlite3.Error):
        if connection.execute("SELECT 1 FROM sqlite_master").fetchone():
            return connection
    connection.close()
    return None


def _build(path: Path, build: Callable[[sqlite3.Connection], None]) -> None:
    try:
        with write_whole(path) as draft, closing(sqlite3.connect(draft.name)) as database:
            database.executescript(_WHILE_BUILDING)
            build(database)
            database.commit()
    except sqlite3.OperationalError as error:
        raise InputError(f"{path.parent}: cannot write the index ({error}); see {CACHE_VARIABLE}") from None
