"""Enrich the rows of a Spark DataFrame. Needs the `spark` extra."""

from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from types import NoneType
from typing import Any, get_args, get_origin, get_type_hints

from pyspark import SparkFiles
from pyspark.sql import DataFrame, functions, types

from cas_annotators.batch.spark_files import read_files as read_files
from cas_annotators.dialects import load_note
from cas_annotators.export.rows import Row, note_rows
from cas_annotators.files.whole import OtherXmlError, pack, unpack
from cas_annotators.limits import MAX_BYTES, check_size
from cas_annotators.pipeline import shared_pipeline
from cas_annotators.settings import Settings
from cas_annotators.workers.failures import explain

_SCALARS = {str: types.StringType, int: types.IntegerType, float: types.DoubleType, bool: types.BooleanType}


def enrich_frame(files: DataFrame, settings: Settings | None = None, *, rows: bool = True) -> DataFrame:
    """From `path` and `content`, as `binaryFile` reads them, to `path` and the columns of `result_type`.

    A bad file has an `error` and no `content`. Each path in `settings` must exist on every executor, or be the name of
    something that `--files` or `--archives` sends there.
    """
    work = partial(_enrich, settings=settings or Settings(), with_rows=rows)
    # Arrow would hold 10,000 files at a time; and Spark may run a deterministic function once for each of its uses.
    enrich = functions.udf(work, result_type(), useArrow=False).asNondeterministic()
    length = functions.length("content")
    fitting = functions.when(length <= MAX_BYTES, files["content"])
    if "length" in files.columns:
        length = functions.coalesce(length, files["length"])
    return files.select("path", enrich("path", length, fitting).alias("result")).select("path", "result.*")


def result_type() -> types.StructType:
    """The columns that `enrich_frame` adds to `path`."""
    row = types.StructType([types.StructField(name, _type(hint)) for name, hint in get_type_hints(Row).items()])
    counts = [types.StructField(name, types.IntegerType()) for name in ("readings", "unmapped", "chains")]
    return (
        types.StructType([types.StructField("status", types.StringType()), *counts])
        .add("content", types.BinaryType())
        .add("rows", types.ArrayType(row))
        .add("error", types.StringType())
    )


def _type(hint: Any) -> types.DataType:
    inner = [each for each in get_args(hint) if each is not NoneType]
    if get_origin(hint) is list:
        return types.ArrayType(_type(inner[0]))
    return _type(inner[0]) if inner else _SCALARS[hint]()


@lru_cache(maxsize=1)
def _located(settings: Settings) -> Settings:
    """Under a local master, what `--files` sends does not lie in the working folder."""

    def locate(path: Path) -> Path:
        if path.is_absolute() or path.exists():
            return path
        sent = Path(SparkFiles.get(str(path)))
        return sent if sent.exists() else path

    paths: dict[str, Any] = {name: locate(value) for name, value in vars(settings).items() if isinstance(value, Path)}
    return replace(settings, dictionary=tuple(map(locate, settings.dictionary)), **paths)


def _enrich(
    path: str | None, length: int | None, content: bytes | None, *, settings: Settings, with_rows: bool
) -> dict[str, object]:
    settings = _located(settings)
    pipeline = shared_pipeline(settings)  # a bad resource fails the job, not each of its files
    name = path or ""
    try:
        check_size(length or 0)
        done = pipeline.enrich(unpack(name, bytes(content or b"")))
        rows = note_rows(done.note or load_note(done.data), name, knowledge=settings.knowledge) if with_rows else None
    except OtherXmlError:
        return {"status": "passed over"}
    except Exception as error:
        return {"status": "failed", "error": explain(error)}
    counts = {"readings": done.readings, "unmapped": done.unmapped, "chains": done.chains}
    return {"status": "enriched", "content": pack(name, done.data), "rows": rows, **counts}
