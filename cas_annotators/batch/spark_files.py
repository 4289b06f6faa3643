"""Read a folder of XMI into Spark, with the files that `binaryFile` drops without a word."""

import re
from collections.abc import Iterator
from contextlib import closing
from os import PathLike, fspath
from typing import Any, NamedTuple

from pyspark.sql import DataFrame, SparkSession

from cas_annotators.errors import InputError
from cas_annotators.files.walk import SUFFIXES
from cas_annotators.limits import MAX_BYTES

_MOST_ON_DRIVER = 256_000_000  # bytes
_IN_ANY_CASE = (re.sub("[a-z]", lambda letter: f"[{letter[0]}{letter[0].upper()}]", suffix) for suffix in SUFFIXES)
_NAMES = f"*{{{','.join(_IN_ANY_CASE)}}}"


class _ListedFile(NamedTuple):
    path: str
    length: int | None  # None for a folder
    is_hidden: bool  # from Spark


def read_files(spark: SparkSession, source: str | PathLike[str]) -> DataFrame:
    """`path`, `length` and `content` of each file that `enrich` would look at in `source`, a folder or a pattern.

    A file past the size limit has no `content`. Spark cannot open a name that starts with `_`, so the driver does.
    """
    context: Any = spark.sparkContext
    path_of = context._jvm.org.apache.hadoop.fs.Path  # PySpark has no public way to list a file system
    system = path_of(fspath(source)).getFileSystem(context._jsc.hadoopConfiguration())
    if not (matches := list(system.globStatus(path_of(fspath(source))) or ())):
        raise InputError(f"{source}: no such file or folder")
    roots, others, on_driver = [], list[tuple[str, int, bytes | None]](), 0
    for match in matches:
        for number, (path, length, is_hidden) in enumerate(_entries(system, match, match.getPath().toString())):
            if length is None or (0 < length <= MAX_BYTES and not is_hidden):
                if is_hidden or not number:
                    roots.append(re.sub(r"[][{}*?\\]", r"\\\g<0>", path))
            elif not 0 < length <= MAX_BYTES:
                others.append((path, length, None))
            elif (on_driver := on_driver + length) > _MOST_ON_DRIVER:
                limit = f"{_MOST_ON_DRIVER // 1_000_000} MB"
                raise InputError(f"{source}: over {limit} of files start with _, which Spark cannot read; rename them")
            else:
                with closing(system.open(path_of(path))) as stream:
                    others.append((path, length, context._jvm.org.apache.commons.io.IOUtils.toByteArray(stream)))
    frames = [spark.createDataFrame(others, "path string, length long, content binary")] if others else []
    if roots:
        files = spark.read.load(roots, "binaryFile", pathGlobFilter=_NAMES, recursiveFileLookup=True)
        frames.append(files.where(files["length"] <= MAX_BYTES).select("path", "length", "content"))
    if not frames:
        raise InputError(f"{source}: found no XMI files")
    return frames[0].union(frames[1]) if frames[1:] else frames[0]


def _entries(system: Any, status: Any, path: str) -> Iterator[_ListedFile]:
    """A file with a name of XMI, or a folder and those below it. Each call on `status` is a round trip to Java."""
    name = path.rpartition("/")[2]
    is_hidden = name.startswith("_") and "=" not in name  # with "=", Spark takes it for a partition
    if status.isDirectory():
        yield _ListedFile(path, None, is_hidden)
        for child in system.listStatus(status.getPath()):
            if not (inner := child.getPath().toString()).rpartition("/")[2].startswith("."):
                yield from _entries(system, child, inner)
    elif name.lower().endswith(SUFFIXES):
        yield _ListedFile(path, status.getLen(), is_hidden)
