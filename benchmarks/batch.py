"""What a batch costs beside the work on its files, on Linux: python -m benchmarks.batch [waiting] [files] [spark]

Times are the kernel's counts of CPU and of waiting for it, so they hold on a busy machine too.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path

from cas_annotators import enrich_all

NOTES = Path("../shared/data/notes/ctakes")
COMMAND = Path(sys.executable).with_name("cas-annotators")
LOOPBACK = {"spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}


def waiting(scratch: Path) -> Iterator[str]:
    """A worker's wall time, less its time in the queue for a core, over its CPU time; after start-up."""
    count, folder = 200, copies(sorted(NOTES.glob("*.xmi")), scratch / "in", 210)
    for name in ("new outputs", "replaced outputs"):
        marks = []
        for number, _ in enumerate(enrich_all(folder, scratch / "out", jobs=1)):
            if number in (5, 5 + count):
                (worker,) = children(os.getpid())
                running, queued, _slices = map(int, Path(f"/proc/{worker}/schedstat").read_text().split())
                marks.append((time.monotonic_ns(), running, queued))
        wall, running, queued = (end - start for start, end in zip(*marks, strict=True))
        ratio = (wall - queued) / running
        yield f"{name}: {running / count / 1e6:.1f} ms of CPU a file; wall time is {ratio:.3f} times that"
        for file in folder.iterdir():
            file.write_bytes(file.read_bytes() + b"\n")


def files(scratch: Path) -> Iterator[str]:
    """The smallest notes, so that the bookkeeping shows. Memory is that of the larger process."""
    (note := scratch / "note.txt").write_text("Neck and back pain. It is better.")
    (small,) = (outcome.target for outcome in enrich_all(note, scratch / "small") if outcome.target)
    costs = {}
    for count in (500, 5000):
        folder = copies([small], scratch / str(count), count)
        for name in ("first run", "rerun"):
            command = [COMMAND, "enrich", folder, "-o", f"{folder}-out", "-j", "1"]
            _, status, used = os.wait4(subprocess.Popen(command, stderr=subprocess.DEVNULL).pid, 0)
            assert not status
            costs[name, count] = used.ru_utime + used.ru_stime, used.ru_maxrss / 1000
    for name in ("first run", "rerun"):
        (cpu, peak), (more_cpu, more_peak) = costs[name, 500], costs[name, 5000]
        yield (
            f"{name}, 500 and 5,000 files: {cpu:.1f} and {more_cpu:.1f} s of CPU (x{more_cpu / cpu:.1f}), "
            f"{peak:.0f} and {more_peak:.0f} MB (x{more_peak / peak:.2f})"
        )


def spark(scratch: Path) -> Iterator[str]:
    """One local core, and the result written as Parquet."""
    if not find_spec("pyspark"):
        yield "Spark: needs the spark extra"
        return
    from pyspark.sql import SparkSession

    from cas_annotators.batch.spark import enrich_frame, read_files

    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="localhost", PYSPARK_PYTHON=sys.executable)
    before = cpu_by_language(os.getpid())
    session = SparkSession.builder.master("local[1]").config(map=LOOPBACK).getOrCreate()
    for step, (count, rows) in enumerate([(3, True), (24, True), (240, True), (240, False)]):
        folder = copies(sorted(NOTES.glob("*.xmi")), scratch / str(step), count)
        enrich_frame(read_files(session, folder), rows=rows).write.parquet(f"{folder}-out")
        now = cpu_by_language(os.getpid())
        java, python = (end - start for start, end in zip(before, now, strict=True))
        name, before = f"Spark, {count} files{' with rows' * rows}{', start-up included' * (not step)}", now
        each = 1000 * (java + python) / count
        yield f"{name}: {java:.1f} s of CPU in Java, {python:.1f} s in Python, {each:.0f} ms a file"
    session.stop()


def copies(sources: list[Path], folder: Path, count: int) -> Path:
    folder.mkdir()
    for number, source in enumerate(islice(cycle(sources), count)):
        shutil.copyfile(source, folder / f"{number}.xmi")
    return folder


def children(pid: int) -> Iterator[int]:
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):  # the thread has ended
            yield from map(int, listing.read_text().split())


def cpu_by_language(pid: int) -> tuple[float, float]:
    """The seconds that Java and Python have used in a process and all below it."""
    name, _, rest = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")
    seconds = sum(map(int, rest.split()[11:15])) / os.sysconf("SC_CLK_TCK")
    costs = [(seconds, 0.0) if name.endswith("java") else (0.0, seconds), *map(cpu_by_language, children(pid))]
    return sum(java for java, _ in costs), sum(python for _, python in costs)


if __name__ == "__main__":
    for part in (waiting, files, spark):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as temporary:
                for line in part(Path(temporary)):
                    print(line, flush=True)
