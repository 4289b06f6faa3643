"""One measurement of speed.py, in a process of its own so that no cache is warm with the files that are measured.

python -m benchmarks.speed_probe CONTENDER DESCRIPTOR TARGET WARM_UP FILE... prints CPU seconds and peak megabytes.
"""

import gc
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path

Work = Callable[[str], object]


def lxml(descriptor: str, target: str) -> Work:
    from lxml import etree

    return lambda source: etree.parse(source).write(target, encoding="UTF-8")


def cassis(descriptor: str, target: str) -> Work:
    from cassis import load_cas_from_xmi, load_typesystem

    typesystem = load_typesystem(Path(descriptor))
    return lambda source: load_cas_from_xmi(Path(source), typesystem, lenient=True).to_xmi(target)


def enrich(descriptor: str, target: str) -> Work:
    """All that a worker does for a file."""
    from cas_annotators.batch.jobs import Job
    from cas_annotators.batch.enriching import answer
    from cas_annotators.pipeline import Pipeline

    pipeline = Pipeline()

    def work(source: str) -> None:
        done = answer(Job(source, target, None, ""), pipeline, "")
        if done.status != "enriched":
            raise SystemExit(f"{source}: {done.reason}")

    return work


def megabytes(field: str, pid: int | str = "self") -> float:
    """`VmRSS` or its peak, `VmHWM`, of a process on Linux."""
    found = re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text("utf-8"))
    return int(found[1]) * 1024 / 1e6 if found else 0


def main(contender: str, descriptor: str, target: str, warm_up: str, *files: str) -> None:
    work = {"lxml": lxml, "cassis": cassis, "enrich": enrich}[contender](descriptor, target)
    gc.freeze()  # as a worker does
    work(warm_up)
    start = time.process_time()
    for file in files:
        work(file)
    print(time.process_time() - start, megabytes("VmHWM"))


if __name__ == "__main__":
    main(*sys.argv[1:])
