"""A worker process: reads a file, enriches it and writes it."""

import errno
import gc
import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cas_annotators.batch.jobs import Answer, Job, Receipt, stamp
from cas_annotators.batch.recipe import from_json
from cas_annotators.files.access import Access, access_of, make_folder
from cas_annotators.files.whole import OtherXmlError, pack, read_xmi, write_whole
from cas_annotators.workers.failures import explain
from cas_annotators.workers.pool import serve

if TYPE_CHECKING:
    from cas_annotators.pipeline import Pipeline

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


def answer(job: Job, pipeline: "Pipeline", recipe: str) -> Answer:
    """Do a job. Nothing that a file holds makes this raise."""
    try:
        return _enrich(job, pipeline, recipe)
    except OtherXmlError as error:
        return Answer("passed over", str(error))
    except OSError as error:
        return Answer("failed", f"its output cannot be written ({error.strerror})", stops=error.errno in _NO_ROOM)
    except Exception as error:
        return Answer("failed", explain(error))


def _enrich(job: Job, pipeline: "Pipeline", recipe: str) -> Answer:
    source, target = Path(job.source), Path(job.target)
    source_stamp = stamp(source)  # before reading, so that a change meanwhile shows later
    data = read_xmi(source)
    if job.refusal:
        return Answer("failed", job.refusal)
    access = access_of(source)
    if job.receipt and _still_holds(job.receipt, data, access, target):
        renewed = job.receipt._replace(
            source=str(source.absolute()), source_stamp=source_stamp, target_stamp=stamp(target)
        )
        return Answer("unchanged", receipt=renewed)
    done = pipeline.enrich(data)
    stored = pack(target.name, done.data)
    if not target.parent.is_dir():
        make_folder(target.parent, access_of(source.parent))
    with write_whole(target, access) as file:
        file.write(stored)
    proof = (str(source.absolute()), source_stamp, stamp(target), _digest(data, access, stored))
    return Answer("enriched", receipt=Receipt(recipe, *proof, done.readings, done.unmapped, done.chains, done.foreign))


def _still_holds(receipt: Receipt, data: bytes, access: Access, target: Path) -> bool:
    """Whether the two files were only touched, moved or copied."""
    with suppress(OSError):
        same_size = receipt.target_stamp.startswith(f"{target.stat().st_size} ")
        return same_size and _digest(data, access, target.read_bytes()) == receipt.digest
    return False


def _digest(data: bytes, access: Access, stored: bytes) -> str:
    digest = hashlib.sha256(f"{len(data)} {access.mode} {access.group} ".encode())
    digest.update(data)
    digest.update(stored)
    return digest.hexdigest()[:32]


def _load(setup: dict[str, Any]) -> Callable[[list[Any]], Answer]:
    gc.disable()  # loading makes no garbage to speak of
    from cas_annotators.pipeline import Pipeline  # here, so that a broken install is reported

    pipeline = Pipeline(from_json(setup["settings"]))
    gc.freeze()  # the models stay to the end, so the collector need not visit them again
    gc.enable()

    def work(fields: list[Any]) -> Answer:
        job = Job(*fields)
        return answer(job._replace(receipt=job.receipt and Receipt(*job.receipt)), pipeline, setup["recipe"])

    return work


if __name__ == "__main__":
    serve(_load)
