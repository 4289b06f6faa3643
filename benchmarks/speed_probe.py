"""One measurement of speed.py, in a process of its own so that no cache is warm with the files that are measured.

python -m benchmarks.speed_probe CONTENDER DESCRIPTOR TARGET WARM_UP FILE... prints CPU seconds and peak megabytes.
"""

import gc
import re
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

# Does the work for some files, and gives the CPU seconds of the part that counts.
Work = Callable[[list[str]], float]


def timed(work: Callable[[Any], object], prepare: Callable[[str], object] = str) -> Work:
    def run(files: list[str]) -> float:
        seconds = 0.0
        for file in files:
            prepared, start = prepare(file), time.process_time()
            work(prepared)
            seconds += time.process_time() - start
        return seconds

    return run


def lxml(descriptor: str, target: str) -> Work:
    from lxml import etree

    return timed(lambda source: etree.parse(source).write(target, encoding="UTF-8"))


def cassis(descriptor: str, target: str) -> Work:
    load = _loader(descriptor)
    return timed(lambda source: load(source).to_xmi(target))


def annotators(descriptor: str, target: str) -> Work:
    """The two annotators, on a Cas that is loaded."""
    from cas_annotators import CoreferenceAnnotator, EllipsisAnnotator

    first, second = EllipsisAnnotator(), CoreferenceAnnotator()
    return timed(lambda cas: second.process(first.process(cas)), _loader(descriptor))


def annotate(descriptor: str, target: str) -> Work:
    """The text alone."""
    from cas_annotators import Pipeline, load_note

    return timed(Pipeline().annotate, lambda source: load_note(Path(source).read_bytes()).text)


def enrich(descriptor: str, target: str, dictionary: str | None = None) -> Work:
    """All that a worker does for a file."""
    from cas_annotators import Pipeline, Settings
    from cas_annotators.batch.enriching import answer
    from cas_annotators.batch.jobs import Job

    pipeline = Pipeline(Settings(dictionary=dictionary))

    def work(source: str) -> None:
        done = answer(Job(source, target, None, ""), pipeline, "")
        if done.status != "enriched":
            raise SystemExit(f"{source}: {done.reason}")

    return timed(work, lambda source: Path(target).unlink(missing_ok=True) or source)


def export(descriptor: str, target: str, format: str) -> Work:
    """The whole call, in one process."""
    from cas_annotators import export_all

    def work(files: list[str]) -> float:
        start = time.process_time()
        done = export_all(files, f"{target}.{time.time_ns()}", format=format, jobs=1)
        if done.failures:
            raise SystemExit(str(done.failures))
        return time.process_time() - start

    return work


def _loader(descriptor: str) -> Callable[[str], Any]:
    from cassis import load_cas_from_xmi, load_typesystem

    load = partial(load_cas_from_xmi, typesystem=load_typesystem(Path(descriptor)), lenient=True)
    return lambda source: load(Path(source))


def megabytes(field: str, pid: int | str = "self") -> float:
    """`VmRSS` or its peak, `VmHWM`, of a process on Linux."""
    found = re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text("utf-8"))
    return int(found[1]) * 1024 / 1e6 if found else 0


def main(contender: str, descriptor: str, target: str, warm_up: str, *files: str) -> None:
    """A contender's option follows its name after a space: "export csv"."""
    name, *option = contender.split(" ", 1)
    contenders: list[Callable[..., Work]] = [lxml, cassis, annotators, annotate, enrich, export]
    work = {each.__name__: each for each in contenders}[name](descriptor, target, *option)
    work([warm_up])
    gc.freeze()  # as a worker does
    print(work(list(files)), megabytes("VmHWM"))


if __name__ == "__main__":
    main(*sys.argv[1:])
