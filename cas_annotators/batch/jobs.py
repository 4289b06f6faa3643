"""What a run asks of a worker, what it gets back, and what it tells its caller."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

Status = Literal["enriched", "unchanged", "passed over", "failed"]


class Receipt(NamedTuple):
    """Shows later whether an output is still what its input would give. It holds no note text."""

    recipe: str
    source: str  # absolute
    source_stamp: str
    target_stamp: str
    digest: str  # of the input's bytes and permissions
    readings: int
    unmapped: int
    chains: int
    foreign: bool
    target_digest: str = ""  # receipts of release 0.1.0 end before this


class Job(NamedTuple):
    """A file to enrich."""

    source: str
    target: str
    receipt: Receipt | None  # from an earlier run, perhaps of another input or recipe
    refusal: str  # why `target` must not be written; a failure only if `source` turns out to be XMI
    is_text: bool = False  # a plain note, for which XMI is made


class Answer(NamedTuple):
    """How a job ended."""

    status: Status
    reason: str = ""
    receipt: Receipt | None = None
    stops: bool = False  # every later job would fail likewise
    blocked: bool = False  # by a file at the output's path


@dataclass(frozen=True, slots=True)
class Outcome:
    """What became of one file. The counts are those of `Enriched`, also when an earlier run did the work."""

    source: Path
    status: Status
    reason: str = ""  # for a file that failed or was passed over; it follows the path, as in "is empty"
    target: Path | None = None
    readings: int = 0
    unmapped: int = 0
    chains: int = 0
    foreign: bool = False


class StoppedError(OSError):
    """The run cannot go on, as when the disk is full. What it finished is kept for the next."""


def stamp(path: str | Path) -> str:
    """Changes when a file does, even if its date is set back. Empty if there is no such file."""
    try:
        status = os.stat(path)  # noqa: PTH116 (no Path is built for it)
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def digest(*parts: bytes) -> str:
    """Stands for the content of a file."""
    whole = hashlib.sha256()
    for part in parts:
        whole.update(part)
    return whole.hexdigest()[:32]
