"""Speed and memory of `enrich`, on Linux: python -m benchmarks.speed [--data ../shared/data] [PART...]

The parts are cpu, share, start, workers, size, limit and memory; all run by default. `start` and `workers` read the
wall clock, so they need a quiet machine. The exit status is 1 if a target is missed.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from benchmarks import ctakes_time, speed_inputs
from benchmarks.speed_probe import megabytes
from cas_annotators.batch import report
from cas_annotators.batch.run import enrich_all
from cas_annotators.limits import MAX_BYTES
from interop import ctakes

HERE = Path(__file__).resolve().parent
COMMAND = Path(sys.executable).with_name("cas-annotators")
PROBE = [sys.executable, "-W", "ignore", "-m", "benchmarks.speed_probe"]
UIMA = Path("/usr/share/java/uimaj-core.jar")
DESCRIPTORS = {"ctakes": "ctakes-6.0.0.xml", "clamp": "clamp.xml"}
AGAINST_CASSIS = {"ctakes": 4, "clamp": 1}
ROUNDS = 3
MEMORY_CAP = 1_000_000_000  # of address space, for each process


class Figure(NamedTuple):
    name: str
    value: float
    least: float | None = None
    most: float | None = None

    @property
    def missed(self) -> bool:
        return self.value < (self.least or 0) or (self.most is not None and self.value > self.most)

    def __str__(self) -> str:
        target = f"at least {self.least:g}" if self.least else "" if self.most is None else f"at most {self.most:g}"
        return f"| {self.name} | {self.value:,.{0 if self.value >= 100 else 2}f} | {target}{' MISSED' * self.missed} |"


class Bench:
    """Each public method is a part."""

    def __init__(self, data: Path, scratch: Path) -> None:
        self._scratch = scratch
        self._files = {tool: sorted((data / "notes" / tool).glob("*.xmi")) for tool in DESCRIPTORS}
        self._descriptors = {tool: data / "typesystems" / name for tool, name in DESCRIPTORS.items()}
        if not all(self._files.values()):
            raise SystemExit(f"{data}: needs XMI files in notes/ctakes and notes/clamp")

    def cpu(self) -> Iterator[Figure]:
        """Each file once in a new process, the contenders taking turns; the median of the rounds."""
        contenders = ["lxml", *["Java UIMA"] * bool(UIMA.exists() and shutil.which("java")), "cassis", "enrich"]
        for tool, files in self._files.items():
            rounds = [{name: self._probe(name, tool, files)[0] for name in contenders} for _ in range(ROUNDS)]
            costs = {name: 1000 * median(each[name] for each in rounds) / len(files) for name in contenders}
            costs["enrich"] += (handling := self._main_process_cost(files))
            yield Figure(f"{tool}: mean kB of {len(files)} files", fmean(f.stat().st_size for f in files) / 1000)
            yield from (Figure(f"{tool}: {name}, CPU ms a file", cost) for name, cost in costs.items())
            yield Figure(f"{tool}: of that, in the main process", handling)
            yield Figure(f"{tool}: cassis / enrich", costs["cassis"] / costs["enrich"], least=AGAINST_CASSIS[tool])
            yield Figure(f"{tool}: core-hours for 100 million files", costs["enrich"] * 1e5 / 3600)

    def share(self) -> Iterator[Figure]:
        """Against real cTAKES on the same notes, once interop/run has fetched it."""
        if (ctakes.HERE / ctakes.Release.ANNOTATORS / "target" / "classpath").exists():
            files = self._files["ctakes"]
            theirs = ctakes_time.measure(files[0].parent, self._scratch)
            ours = 1000 * self._probe("enrich", "ctakes", files)[0] / len(files) + self._main_process_cost(files)
            for piper in (ctakes.Piper.CLINICAL, ctakes.Piper.BASIC):
                yield Figure(f"enrich, as % of the CPU of cTAKES' {piper} pipeline", 100 * ours / theirs[f"{piper}_ms"])

    def start(self) -> Iterator[Figure]:
        yield Figure("--help, s", median(_seconds("--help") for _ in range(5)), most=0.3)
        yield Figure("enrich --help, s", median(_seconds("enrich", "--help") for _ in range(5)), most=0.3)
        yield Figure("until the first file is written, s", median(self._first_file() for _ in range(5)), most=1.5)

    def workers(self) -> Iterator[Figure]:
        count = 2000
        folder = speed_inputs.linked(self._files["ctakes"], self._scratch / "linked", count)
        rates = {jobs: count / _seconds("enrich", folder, "-o", self._output(), "--jobs", jobs) for jobs in "12"}
        yield from (Figure(f"--jobs {jobs}, cTAKES files a second", rate) for jobs, rate in rates.items())
        yield Figure("two workers / one", rates["2"] / rates["1"], least=1.7)
        yield Figure("finished files skipped a second", count / _seconds("enrich", folder, "-o", self._scratch / "out"))

    def size(self) -> Iterator[Figure]:
        """A file of the usual size, against its text and annotations ten times over."""
        for tool in DESCRIPTORS:
            costs = []
            for times in (1, 10):
                file = self._repeated(tool, times)
                rounds = [self._probe("enrich", tool, [file]) for _ in range(ROUNDS)]
                costs.append([median(column) for column in zip(*rounds, strict=True)])
            yield Figure(f"{tool}: ten times the file, times the CPU", costs[1][0] / costs[0][0], most=12)
            yield Figure(f"{tool}: ten times the file, times the peak memory", costs[1][1] / costs[0][1], most=12)

    def limit(self) -> Iterator[Figure]:
        folder = speed_inputs.oversized(self._usual("ctakes"), self._scratch / "oversized")
        took, rows = self._capped(folder)
        yield Figure("of 4 oversized files, refused under a cap", sum("limit of" in r["reason"] for r in rows), least=4)
        yield Figure("that run, start-up included, s", took)
        times = int(0.7 * MAX_BYTES / self._repeated("ctakes", 10).stat().st_size * 10)  # with room for what we add
        file = self._repeated("ctakes", times)
        name = f"a file of {file.stat().st_size / 1e6:.0f} MB"
        yield Figure(f"{name}, enriched under the cap", self._capped(file)[1][0]["status"] == "enriched", least=1)
        seconds, peak = self._probe("enrich", "ctakes", [file])
        yield Figure(f"{name}, CPU s", seconds)
        yield Figure(f"{name}, peak MB", peak, most=500)

    def memory(self) -> Iterator[Figure]:
        """One worker for 20,000 files of both tools."""
        count, output = 20_000, self._output()
        folder = speed_inputs.varied([*self._files["ctakes"], *self._files["clamp"]], self._scratch / "varied", count)
        peaks: dict[int, list[float]] = {}
        with subprocess.Popen([COMMAND, "enrich", folder, "-o", output, "-j", "1"], stderr=subprocess.DEVNULL) as run:
            while run.poll() is None:
                time.sleep(1)
                with suppress(OSError, ValueError):  # it has not begun, or has just ended
                    worker = int(Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text("ascii"))
                    done = (output / report.NAME).read_bytes().count(b"\n")
                    peaks[done] = [megabytes("VmHWM", pid) for pid in (worker, run.pid)]
        yield Figure("files enriched", sum(row["status"] == "enriched" for row in _rows(output)), least=count)
        for mark in (1000, 10_000, count):
            worker_peak, main_peak = map(max, zip(*(mb for done, mb in peaks.items() if done <= mark), strict=True))
            yield Figure(f"by {mark:,} files: the worker's peak MB", worker_peak, most=500)
            yield Figure(f"by {mark:,} files: the main process's peak MB", main_peak)

    def _probe(self, contender: str, tool: str, files: list[Path]) -> list[float]:
        java: list[str | Path] = ["java", "-XX:+UseSerialGC", "-cp", UIMA, HERE / "LoadSave.java"]
        program = java if contender == "Java UIMA" else [*PROBE, contender]
        warm_up = HERE.parent / "examples" / tool / "oncology.xmi"
        command = [*program, self._descriptors[tool], self._scratch / "saved.xmi", warm_up, *files]
        printed = subprocess.check_output(command, env=os.environ | {"OMP_NUM_THREADS": "1"})
        return list(map(float, printed.split()))

    def _main_process_cost(self, files: list[Path]) -> float:
        """The milliseconds of CPU that handing out and recording a file take."""
        clock = [time.process_time() for _ in enrich_all(files, self._output(), jobs=1)]
        return 1000 * (clock[-1] - clock[0]) / (len(clock) - 1)

    def _first_file(self) -> float:
        output, start = self._output(), time.perf_counter()
        command: list[str | Path] = [COMMAND, "enrich", self._files["ctakes"][0].parent, "-o", output]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as run:
            while not any(output.glob("*.xmi")):
                if run.poll():
                    raise SystemExit("enrich failed")
                time.sleep(0.01)
            return time.perf_counter() - start

    def _capped(self, source: Path) -> tuple[float, list[dict[str, str]]]:
        cap = partial(resource.setrlimit, resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
        output, start = self._output(), time.perf_counter()
        subprocess.run([COMMAND, "enrich", source, "-o", output, "-j", "1"], capture_output=True, preexec_fn=cap)
        return time.perf_counter() - start, _rows(output)

    def _usual(self, tool: str) -> Path:
        return sorted(self._files[tool], key=lambda file: file.stat().st_size)[len(self._files[tool]) // 2]

    def _repeated(self, tool: str, times: int) -> Path:
        return speed_inputs.joined([self._usual(tool)] * times, self._descriptors[tool], self._scratch / "joined.xmi")

    def _output(self) -> Path:
        shutil.rmtree(self._scratch / "out", ignore_errors=True)
        return self._scratch / "out"


def _seconds(*arguments: str | Path) -> float:
    start = time.perf_counter()
    subprocess.run([COMMAND, *arguments], capture_output=True, check=True)
    return time.perf_counter() - start


def _rows(output: Path) -> list[dict[str, str]]:
    return list(map(json.loads, (output / report.NAME).read_text("utf-8").splitlines()))


def main() -> int:
    parts = [name for name in vars(Bench) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--data", type=Path, default=HERE.parents[1] / "shared" / "data")
    arguments = parser.parse_args()
    if not set(arguments.parts) <= set(parts):
        parser.error(f"the parts are {', '.join(parts)}")
    warnings.filterwarnings("ignore", module="cassis")  # of features that cTAKES' descriptor repeats
    missed = False
    print(f"Load average at the start: {os.getloadavg()[0]:.1f}\n\n| figure | measured | target |\n|---|--:|---|")
    for part in arguments.parts or parts:
        with tempfile.TemporaryDirectory() as scratch:
            for figure in getattr(Bench(arguments.data, Path(scratch)), part)():
                print(figure, flush=True)
                missed |= figure.missed
    return missed


if __name__ == "__main__":
    sys.exit(main())
