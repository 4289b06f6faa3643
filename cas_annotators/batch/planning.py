"""Decide whether a file needs work, and whether its output may be written."""

import os
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from cas_annotators.batch import ledger
from cas_annotators.batch.jobs import Answer, Job, Receipt, stamp
from cas_annotators.errors import InputError
from cas_annotators.files.walk import Found, walk
from cas_annotators.files.whole import is_text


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

    def plan(self, found: Found) -> tuple[Path, Job | Answer]:
        """The output's path within its folder, and a job for a worker, or the answer if none is needed."""
        if found.passed_over:
            return found.relative, Answer("passed over", found.passed_over)
        if found.problem:
            return found.relative, Answer("failed", found.problem)
        source, as_text = found.path, is_text(found.path)
        relative = found.relative.with_name(f"{source.name}.xmi") if as_text else found.relative  # as cTAKES names it
        target = self._output / relative
        if holder := self._ledger.claim(relative, source):
            refusal = f"would get the output of {holder}; give each its own -o"
            return relative, Job(str(source), str(target), None, refusal, as_text)
        receipt = self._ledger.receipt(relative)
        if receipt and receipt.recipe == self._recipe and _is_untouched(receipt, source, target):
            return relative, Answer("unchanged", receipt=receipt)
        return relative, Job(str(source), str(target), receipt, self._refusal(source, target), as_text)

    def _refusal(self, source: Path, target: Path) -> str:
        place = Path(os.path.realpath(target.parent), target.name)
        below_output = takewhile(lambda path: path != self._real_output, (place, *place.parents))
        if not self._inputs.isdisjoint(below_output) or str(place) == os.path.realpath(source):
            return f"its output {target} would lie among the inputs, which are never overwritten"
        return ""


def _is_untouched(receipt: Receipt, source: Path, target: Path) -> bool:
    stamps = receipt.source_stamp == stamp(source) and receipt.target_stamp == stamp(target)
    return stamps and receipt.source == str(source.absolute())
