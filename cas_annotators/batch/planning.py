"""Decide whether a file needs work, and whether its output may be written."""

import filecmp
import os
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from cas_annotators.batch import ledger
from cas_annotators.batch.jobs import Answer, Job, Receipt, stamp
from cas_annotators.errors import InputError
from cas_annotators.files.walk import Found, walk


def check_folders(inputs: Sequence[Path], output: Path) -> None:
    """Refuse an output folder whose files could be taken for inputs, or overwrite them."""
    real = output.resolve()
    for path in inputs:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        if path.resolve() == real:
            raise InputError(f"{output}: is an input too, and inputs are never overwritten; give -o another folder")
        is_new = real.is_dir() and not (real / ledger.NAME).exists()
        if is_new and real.is_relative_to(path.resolve()) and not all(found.passed_over for found in walk([real])):
            raise InputError(
                f"{output}: lies inside {path} and holds files that enrich did not write; use a new folder"
            )


class Planner:
    """Plans the files of one run, in the order of the walk."""

    def __init__(self, inputs: Sequence[Path], output: Path, book: ledger.Ledger, recipe: str) -> None:
        self._output, self._ledger, self._recipe = output, book, recipe
        self._inputs = set(map(Path.resolve, inputs))
        self._real_output = output.resolve()

    def plan(self, found: Found) -> Job | Answer:
        """A job for a worker, or the answer if none is needed."""
        if found.passed_over or found.problem:
            return Answer("passed over", found.passed_over) if found.passed_over else Answer("failed", found.problem)
        source, target = found.path, self._output / found.relative
        holder = self._ledger.claim(found.relative, source)
        if holder and _is_same(holder, source):
            return Answer("passed over", "was given twice")
        if holder:
            return Job(str(source), str(target), None, f"would get the output of {holder}; give each its own -o")
        receipt = self._ledger.receipt(found.relative)
        current = receipt if receipt and receipt.recipe == self._recipe else None
        if current and _is_untouched(current, source, target):
            return Answer("unchanged", receipt=current)
        return Job(str(source), str(target), current, self._refusal(source, target, receipt))

    def _refusal(self, source: Path, target: Path, receipt: Receipt | None) -> str:
        place = Path(os.path.realpath(target.parent), target.name)
        below_output = takewhile(lambda path: path != self._real_output, (place, *place.parents))
        if not self._inputs.isdisjoint(below_output) or str(place) == os.path.realpath(source):
            return f"its output {target} would lie among the inputs, which are never overwritten"
        if receipt and stamp(target) and _is_rival(receipt.source, source):
            return f"{target} holds the output of {receipt.source}; delete it, or give -o another folder"
        return ""


def _is_untouched(receipt: Receipt, source: Path, target: Path) -> bool:
    stamps = receipt.source_stamp == stamp(source) and receipt.target_stamp == stamp(target)
    return stamps and receipt.source == str(source.absolute())


def _is_same(first: Path, second: Path) -> bool:
    return os.path.realpath(first) == os.path.realpath(second)


def _is_rival(earlier: str, source: Path) -> bool:
    """Whether an earlier run's input is still there, and is neither `source` nor a copy of it."""
    try:
        return earlier != str(source.absolute()) and not filecmp.cmp(earlier, source, shallow=False)
    except OSError:
        return False
