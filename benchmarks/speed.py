"""Speed and memory of every interface, on Linux: python -m benchmarks.speed [--data ../shared/data] [PART...]

The parts are cpu, growth, commands, dictionary, start, workers and limit. The long parts report, spark, share and
memory run only when named. `start` and `workers` read the wall clock, so they need a quiet machine. The exit status is
1 if a target is missed. benchmarks.status times medspaCy, and benchmarks.ctakes_time cTAKES' coreference module.
"""

import argparse
import itertools
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from benchmarks import batch, ctakes_time, speed_inputs
from benchmarks.speed_probe import megabytes
from cas_annotators import enrich_file
from cas_annotators.batch import report
from cas_annotators.batch.run import enrich_all
from interop import ctakes

HERE = Path(__file__).resolve().parent
COMMAND = Path(sys.executable).with_name("cas-annotators")
PROBE = [sys.executable, "-W", "ignore", "-m", "benchmarks.speed_probe"]
# A child's peak memory starts at its parent's, so a command is measured from a small process.
LAUNCHER = """
import os, subprocess, sys
_, status, used = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
sys.exit(bool(status))
"""
UIMA = Path("/usr/share/java/uimaj-core.jar")
DESCRIPTORS = {"ctakes": "ctakes-6.0.0.xml", "clamp": "clamp.xml"}
FORMATS = ("jsonl", "csv", "omop", "brat", "html")
LONG_PARTS = ("report", "spark", "share", "memory")
# How many times as fast as cassis' load and save.
TARGETS = {("ctakes", "enrich"): 7, ("clamp", "enrich"): 3, ("ctakes", "annotators"): 10}
TARGETS |= {("ctakes", f"export {format}"): 12 for format in FORMATS}
ROUNDS = 3
MEMORY_CAP = 3_000_000_000  # of address space, for each process
LARGE_FILE = 110_000_000

Arguments = list[str | Path]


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
        self._data, self._scratch, self._numbers = data, scratch, itertools.count(1000)
        os.environ["CAS_ANNOTATORS_CACHE"] = str(scratch / "cache")
        self._files = {tool: sorted((data / "notes" / tool).glob("*.xmi")) for tool in DESCRIPTORS}
        self._descriptors = {tool: data / "typesystems" / name for tool, name in DESCRIPTORS.items()}
        if not all(self._files.values()):
            raise SystemExit(f"{data}: needs XMI files in notes/ctakes and notes/clamp")
        # A real file, which is then not measured, has each process load all that it loads on first use.
        self._warm_ups = {tool: files.pop(0) for tool, files in self._files.items()}

    def cpu(self) -> Iterator[Figure]:
        """Each file once in a new process, the contenders taking turns; the median of the rounds."""
        java = ["Java UIMA"] * bool(UIMA.exists() and shutil.which("java"))
        for tool, files in self._files.items():
            exports = [f"export {format}" for format in FORMATS[: None if tool == "ctakes" else 1]]
            inputs = dict.fromkeys(["cassis", "enrich", "annotators"], files) | dict.fromkeys(
                exports, self._enriched(files)
            )
            rounds = [{name: self._probe(name, tool, inputs[name])[0] for name in inputs} for _ in range(ROUNDS)]
            costs = {name: self._probe(name, tool, files)[0] for name in ("lxml", *java, "annotate")}
            costs |= {name: median(each[name] for each in rounds) for name in inputs}
            costs = {name: 1000 * seconds / len(files) for name, seconds in costs.items()}
            costs["enrich"] += self._main_process_cost(files)
            yield Figure(f"{tool}: mean kB of {len(files)} files", fmean(f.stat().st_size for f in files) / 1000)
            yield from (Figure(f"{tool}: {name}, CPU ms a file", cost) for name, cost in costs.items())
            for name in list(inputs)[1:]:
                yield Figure(f"{tool}: cassis / {name}", costs["cassis"] / costs[name], least=TARGETS.get((tool, name)))
            yield Figure(f"{tool}: core-hours for 100 million files", costs["enrich"] * 1e5 / 3600)

    def growth(self) -> Iterator[Figure]:
        """A note repeated 3 times, against the same repeated 30 times. The better of two, after start-up."""
        for tool, names in (("ctakes", ["enrich", "annotate", "export csv", "export html"]), ("clamp", ["enrich"])):
            files = [self._repeated(tool, times) for times in (3, 30)]
            enriched = self._enriched(files)
            for name in names:
                inputs = enriched if "export" in name else files
                small, large = (min(self._probe(name, tool, [file]) for _ in range(2)) for file in inputs)
                yield Figure(f"{tool}: {name}, ten times the note, times the CPU", large[0] / small[0], most=12)
                yield Figure(f"{tool}: {name}, ten times the note, times the memory", large[1] / small[1], most=12)

    def commands(self) -> Iterator[Figure]:
        """Each with one item, with some, and with ten times as many. The first run tells the cost of starting."""
        labelled = map(json.loads, (self._data / "notes" / "labels.jsonl").read_text("utf-8").splitlines())
        notes = [note for note in labelled if note.get("chains")]
        phrases = [
            line for path in (self._data / "phrases").glob("*.tsv") for line in path.read_text("utf-8").splitlines()
        ]
        enriched = self._enriched(self._files["clamp"])

        def lines(items: list[str], count: int, name: str) -> Path:
            (self._scratch / name).write_text("\n".join(islice(cycle(items), count)) + "\n", "utf-8")
            return self._scratch / name

        def challenge(count: int) -> Path:
            return speed_inputs.challenge(islice(cycle(notes), count), self._fresh())

        def run_and_gold(count: int) -> Arguments:
            run, gold = speed_inputs.linked(enriched, self._fresh(), count), self._fresh()
            _usage("export", run, "--format", "brat", "-o", gold)
            return [run, "--gold", gold]

        bare, sentences = (
            [line.partition("\t")[0] for line in phrases],
            (self._data / "sentences.jsonl").read_text("utf-8"),
        )
        commands: dict[str, tuple[str, int, Callable[[int], Arguments]]] = {
            "expand": ("phrase", 300, lambda count: ["--", *islice(cycle(bare), count)]),
            "evaluate phrases": ("phrase", 150, lambda count: [lines(phrases, count, "gold.tsv")]),
            "evaluate notes": ("sentence", 200, lambda n: [lines(sentences.splitlines(), n, "labels.jsonl")]),
            "i2b2": ("note", 33, lambda count: [challenge(count), "-o", self._fresh()]),
            "evaluate chains": ("note", 20, lambda count: [challenge(count)]),
            "evaluate xmi": ("note", 20, run_and_gold),
        }
        for name, (item, some, arguments) in commands.items():
            one, small, large = (_usage(*name.split(), *arguments(count)) for count in (1, some, 10 * some))
            yield Figure(f"{name}: start-up, CPU s", one[0])
            yield Figure(f"{name}: CPU ms a {item}, of {10 * some:,}", 1000 * (large[0] - one[0]) / (10 * some - 1))
            yield Figure(f"{name}: ten times the {item}s, times the CPU with start-up", large[0] / small[0], most=12)
            yield Figure(f"{name}: ten times the {item}s, times the memory", large[1] / small[1], most=12)

    def dictionary(self) -> Iterator[Figure]:
        """All of MeSH."""
        terms, files = self._data / "terms" / "mesh.tsv.xz", self._files["ctakes"]
        for name in ("first run, which compiles it", "later run"):
            seconds, peak = _usage("enrich", files[0], "-o", self._output(), "--dictionary", terms)
            yield from (Figure(f"a large dictionary, {name}: CPU s", seconds), Figure(f"{name}: peak MB", peak))
        yield Figure(
            "enrich with it, CPU ms a file", 1000 * self._probe(f"enrich {terms}", "ctakes", files)[0] / len(files)
        )

    def report(self) -> Iterator[Figure]:
        """The HTML report. benchmarks.review times it in a browser."""
        enriched = self._enriched([*self._files["ctakes"], *self._files["clamp"]])
        folders = (speed_inputs.linked(enriched, self._fresh(), count) for count in (1000, 10_000))
        small, large = (_usage("export", folder, "--format", "html", "-o", self._fresh()) for folder in folders)
        yield from (Figure("the report of 10,000 notes, CPU s", large[0]), Figure("its peak MB", large[1]))
        yield Figure("ten times the notes, times the CPU", large[0] / small[0], most=12)
        yield Figure("ten times the notes, times the memory", large[1] / small[1], most=12)

    def spark(self) -> Iterator[str]:
        yield from (f"| {line.replace(': ', ' | ', 1)} | |" for line in batch.spark(self._scratch))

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
        """The cost of starting, as a run of a few files tells it, is left out."""
        few, count = 24, 324
        folders = [speed_inputs.linked(self._files["ctakes"], self._fresh(), size) for size in (few, count)]
        walls, cpus = {}, {}
        for jobs in "12":
            runs = []
            for folder in folders:
                output, start = self._output(), time.perf_counter()
                runs.append((_usage("enrich", folder, "-o", output, "--jobs", jobs)[0], time.perf_counter() - start))
            cpus[jobs], walls[jobs] = (large - small for small, large in zip(*runs, strict=True))
            yield Figure(f"--jobs {jobs}, cTAKES files a second", (count - few) / walls[jobs])
        yield Figure("one worker's wall time / CPU time", walls["1"] / cpus["1"], most=1.1)
        yield Figure("two workers / one", walls["1"] / walls["2"], least=1.7)

    def limit(self) -> Iterator[Figure]:
        """With 3 GB of address space, and the default time limit."""
        took, _, rows = self._capped(speed_inputs.oversized(self._usual("ctakes"), self._fresh()))
        yield Figure("of 4 oversized files, refused", sum("limit of" in row["reason"] for row in rows), least=4)
        yield Figure("that run, CPU s", took)
        file = self._repeated("ctakes", LARGE_FILE // self._usual("ctakes").stat().st_size)
        seconds, peak, rows = self._capped(file)
        name = f"a file of {file.stat().st_size / 1e6:.0f} MB"
        yield Figure(f"{name}, enriched", rows[0]["status"] == "enriched", least=1)
        yield from (Figure(f"{name}, CPU s", seconds), Figure(f"{name}, peak MB", peak))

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
        warm_up = self._warm_ups[tool]
        if contender.startswith("export"):
            [warm_up] = self._enriched([warm_up])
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

    def _capped(self, source: Path) -> tuple[float, float, list[dict[str, str]]]:
        cap, output = partial(resource.setrlimit, resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP)), self._output()
        return *_usage("enrich", source, "-o", output, "-j", "1", before=cap), _rows(output)

    def _enriched(self, files: list[Path]) -> list[Path]:
        targets = [self._fresh().with_suffix(".xmi") for _ in files]
        for file, target in zip(files, targets, strict=True):
            enrich_file(file, target)
        return targets

    def _fresh(self) -> Path:
        return self._scratch / str(next(self._numbers))  # OMOP wants a note to be named by a number

    def _usual(self, tool: str) -> Path:
        return sorted(self._files[tool], key=lambda file: file.stat().st_size)[len(self._files[tool]) // 2]

    def _repeated(self, tool: str, times: int) -> Path:
        target = self._fresh().with_suffix(".xmi")
        return speed_inputs.repeated(self._usual(tool), self._descriptors[tool], times, target)

    def _output(self) -> Path:
        shutil.rmtree(self._scratch / "out", ignore_errors=True)
        return self._scratch / "out"


def _seconds(*arguments: str | Path) -> float:
    start = time.perf_counter()
    subprocess.run([COMMAND, *arguments], capture_output=True, check=True)
    return time.perf_counter() - start


def _usage(*arguments: str | Path, before: Callable[[], None] | None = None) -> tuple[float, float]:
    """The CPU seconds of a command and its workers, and the largest's peak megabytes. With `before`, it may fail."""
    command = [sys.executable, "-S", "-c", LAUNCHER, COMMAND, *arguments]
    run = subprocess.run(command, capture_output=True, text=True, preexec_fn=before)
    if run.returncode and not before:
        raise SystemExit(run.stderr)
    seconds, kilobytes = map(float, run.stdout.split())
    return seconds, kilobytes * 1024 / 1e6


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
    missed = False
    print(f"Load average at the start: {os.getloadavg()[0]:.1f}\n\n| figure | measured | target |\n|---|--:|---|")
    for part in arguments.parts or [part for part in parts if part not in LONG_PARTS]:
        with tempfile.TemporaryDirectory() as scratch:
            for figure in getattr(Bench(arguments.data, Path(scratch)), part)():
                print(figure, flush=True)
                missed |= isinstance(figure, Figure) and figure.missed
    return missed


if __name__ == "__main__":
    sys.exit(main())
