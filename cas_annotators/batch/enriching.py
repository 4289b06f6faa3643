"""Do one job of a run: read a file, enrich it and write it."""

import errno
from contextlib import suppress
from pathlib import Path

from cas_annotators.batch.jobs import Answer, Job, Receipt, digest, stamp
from cas_annotators.batch.ownership import is_replaceable
from cas_annotators.dialects.plain import xmi_of_text
from cas_annotators.errors import InputError
from cas_annotators.files.access import access_of, make_folder
from cas_annotators.files.whole import OtherXmlError, pack, read_stored, read_text, read_xmi, write_whole
from cas_annotators.pipeline import Enriched, Pipeline
from cas_annotators.workers.failures import explain

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


def answer(job: Job, pipeline: Pipeline, recipe: str) -> Answer:
    """Do a job. Nothing that a file holds makes this raise."""
    try:
        return _enrich(job, pipeline, recipe)
    except OtherXmlError as error:
        return Answer("passed over", str(error))
    except OSError as error:
        return Answer("failed", f"its output cannot be written ({error.strerror})", stops=error.errno in _NO_ROOM)
    except Exception as error:
        return Answer("failed", explain(error))


def _enrich(job: Job, pipeline: Pipeline, recipe: str) -> Answer:
    source, target, earlier = Path(job.source), Path(job.target), job.receipt
    source_stamp = stamp(source)  # before reading, so that a change meanwhile shows later
    data = xmi_of_text(read_text(source), source.stem) if job.is_text else read_xmi(source)
    if job.refusal:
        return Answer("failed", job.refusal)
    access = access_of(source)
    source_digest = digest(f"{access.mode} {access.group} ".encode(), data)

    def receipt(counts: Enriched | Receipt, target_digest: str) -> Receipt:
        stamps = (str(source.absolute()), source_stamp, stamp(target), source_digest)
        held = (counts.readings, counts.unmapped, counts.chains, counts.foreign)
        return Receipt(recipe, *stamps, *held, target_digest)

    if earlier and (earlier.recipe, earlier.digest) == (recipe, source_digest) and _is_intact(target, earlier):
        return Answer("unchanged", receipt=receipt(earlier, earlier.target_digest))  # only touched, moved or copied
    done = pipeline.enrich(data)
    stored = pack(target.name, done.data)
    if not is_replaceable(target, stored, source, data, earlier):
        return Answer("failed", _obstacle(source, target, earlier), blocked=True)
    if not target.parent.is_dir():
        make_folder(target.parent, access_of(source.parent))
    with write_whole(target, access) as file:
        file.write(stored)
    return Answer("enriched", receipt=receipt(done, digest(stored)))


def _is_intact(target: Path, receipt: Receipt) -> bool:
    with suppress(InputError):
        return digest(read_stored(target)) == receipt.target_digest
    return False


def _obstacle(source: Path, target: Path, earlier: Receipt | None) -> str:
    if earlier and earlier.target_stamp == stamp(target):
        other = "another note that had this name" if earlier.source == str(source.absolute()) else earlier.source
        return f"{target} holds the output of {other}; move or delete it, or give -o another folder"
    return f"{target} is not what enrich made of this file; move or delete it, or give -o another folder"
