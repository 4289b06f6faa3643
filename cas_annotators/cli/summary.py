"""What a command that works through files shows while it runs, and when it ends."""

import os
import shlex
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

from cas_annotators.batch import report
from cas_annotators.batch.jobs import Outcome
from cas_annotators.cli.terminal import printable
from cas_annotators.files.walk import walk
from cas_annotators.files.whole import is_text
from cas_annotators.settings import Settings

_MOST_SUGGESTED = 3


class Summary:
    """The totals of a run."""

    def __init__(self) -> None:
        self.counts = Counter[str]()

    @property
    def files(self) -> int:
        return self.counts["enriched"] + self.counts["unchanged"]

    def add(self, outcome: Outcome) -> None:
        self.counts[outcome.status] += 1
        self.counts.update(
            readings=outcome.readings, unmapped=outcome.unmapped, chains=outcome.chains, foreign=outcome.foreign
        )

    def lines(self, inputs: Sequence[Path], output: Path, settings: Settings) -> Iterator[str]:
        counts = self.counts
        yield (
            f"{many(self.files, 'file')}, {many(counts['readings'], 'reading')} "
            f"({counts['unmapped']:,} without a concept), {many(counts['chains'], 'chain')}, "
            f"{many(counts['failed'], 'failure')}"
        )
        if counts["unchanged"]:
            yield f"Skipped {many(counts['unchanged'], 'file')} that an earlier run had finished."
        if counts["passed over"]:
            yield f"Passed over {many(counts['passed over'], 'other file')}."
        if counts["foreign"]:
            yield f"Copied {many(counts['foreign'], 'file')} unchanged, having neither cTAKES' nor CLAMP's types."
        if counts["unmapped"]:
            yield from _advice(inputs, settings)
        yield f"Each file's outcome is in {output / report.NAME}"


@contextmanager
def progress(
    inputs: Sequence[Path], output: Path | None, doing: str = "Enriching"
) -> Iterator[Callable[[Outcome], None]]:
    """A function that shows an outcome: a failure as a line, and on a terminal each as a step of a bar."""
    console = Console(file=sys.__stderr__ if sys.stderr.isatty() else sys.stderr)  # the bar is drawn with escapes
    columns = (doing, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TimeRemainingColumn())
    bar = Progress(*columns, console=console, refresh_per_second=4, transient=True)
    task = bar.add_task("", total=None)

    def show(outcome: Outcome) -> None:
        bar.advance(task)
        if outcome.status == "failed":
            console.out(printable(f"{outcome.source}: {outcome.reason}"), highlight=False)

    def count() -> None:
        bar.update(task, total=sum(1 for _ in walk(inputs, output)))

    if console.is_terminal:
        Thread(target=count, daemon=True).start()  # the work does not wait for the total
        with bar:
            yield show
    else:
        yield show


def _advice(inputs: Sequence[Path], settings: Settings) -> Iterator[str]:
    """How more readings could get a concept."""
    used = {path.resolve() for path in settings.dictionary}
    folders = [path for path in inputs if path.is_dir()]
    if not folders and len(parents := {path.parent for path in inputs if not is_text(path)}) == 1:
        folders = list(parents)
    unused = [folder for folder in folders if folder.resolve() not in used][:_MOST_SUGGESTED]
    if unused:
        options = " ".join(f"--dictionary {_quoted(folder)}" for folder in unused)
        yield f"To give the readings the concepts that cTAKES or CLAMP gave those terms in your notes, add {options}"
    if settings.view:
        yield "For more concepts, run cTAKES' dictionary lookup on the Readings view of the output."
    elif settings.dictionary:
        yield "For more concepts, add their terms to a dictionary, or add --view and run cTAKES' own lookup."
    else:
        yield "For more concepts, add --dictionary with your cTAKES dictionary, MRCONSO.RRF or a term list."


def _quoted(path: Path) -> str:
    return subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(str(path))


def many(number: int, noun: str) -> str:
    """A count with its noun, as in "1 file" and "2,000 files"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"
