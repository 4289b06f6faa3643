"""The installed command, with real workers, signals and disks."""

import json
import os
import pty
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import pytest

from cas_annotators import Pipeline, Settings, load_note
from cas_annotators.batch import report

COMMAND = [Path(sys.executable).with_name("cas-annotators"), "enrich"]
MANY = 40

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds workers through /proc")


def enrich(*arguments, **environment):
    return subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, env=os.environ | environment)


def rows(out):
    return list(map(json.loads, (out / report.NAME).read_text().splitlines()))


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def has_ended(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    return True


@pytest.fixture(scope="module")
def expected(examples):
    return Pipeline().enrich((examples / "ctakes/oncology.xmi").read_bytes()).data


@pytest.fixture
def many(tmp_path, examples):
    folder = tmp_path / "many"
    folder.mkdir()
    for number in range(MANY):
        shutil.copyfile(examples / "ctakes/oncology.xmi", folder / f"{number:02}.xmi")
    return folder


@contextmanager
def midway(many, out, *options):
    """A run that has finished some files, and its worker, which is stopped so that the run cannot end."""
    command = [*COMMAND, many, "-o", out, "--jobs", "1", *options]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs inherit it as ignored
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, process_group=0, preexec_fn=heed) as run:
        try:
            wait_for((out / "03.xmi").exists)
            worker = int(Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text())
            os.kill(worker, signal.SIGSTOP)
            yield run, worker
        finally:
            with suppress(ProcessLookupError):
                os.killpg(run.pid, signal.SIGKILL)


def test_the_same_bytes_for_any_workers_and_hash_seed(examples, tmp_path):
    dictionary = examples / "dictionary.bsv"
    results = []
    for jobs in "12":
        out = tmp_path / jobs
        done = enrich(examples, "-o", out, "--jobs", jobs, "--dictionary", dictionary, PYTHONHASHSEED=jobs)
        assert (done.returncode, done.stdout) == (0, "")
        results.append([rows(out), {path.relative_to(out): path.read_bytes() for path in out.rglob("*.xmi")}])
    assert results[0] == results[1]
    pipeline = Pipeline(Settings(dictionary=dictionary))
    serial = {path.relative_to(examples): pipeline.enrich(path.read_bytes()) for path in examples.rglob("*.xmi")}
    assert results[0][1] == {path: each.data for path, each in serial.items()}
    assert done.stderr.startswith(f"6 files, {sum(each.readings for each in serial.values())} readings (")


def test_a_terminal_gets_a_bar_failures_and_a_summary(notes, out):
    (notes / "[red]\x1b[2J.xmi").touch()
    (notes / "notes.txt").touch()
    ours, theirs = pty.openpty()
    shown = b""
    with subprocess.Popen(
        [*COMMAND, notes, "-o", out, "-j", "1"], stderr=theirs, env=os.environ | {"TERM": "xterm"}
    ) as run:
        os.close(theirs)
        with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
            while piece := terminal.read(4096):
                shown += piece
    assert run.returncode == 1
    for part in ("Enriching", "5/5", r"[red]\x1b[2J.xmi: is empty", "3 files", "1 failure", "1 other"):
        assert part in shown.decode()
    assert f"add --dictionary {notes}" in shown.decode()


@pytest.mark.parametrize(
    "arguments",
    [
        ["enrich", "in", "-o", "\x1b[2J", "-j", "1"],
        ["enrich", "in", "-o", "out", "--dictionary", "in/\x1b[2J.xmi"],
        ["export", "in", "-f", "html", "-o", "\x1b[2J", "-j", "1"],
        ["i2b2", "\x1b[2J", "-o", "out"],
        ["i2b2", "in", "\x1b[2J", "-o", "out"],
    ],
)
def test_no_command_passes_a_terminal_escape_on(notes, tmp_path, arguments):
    for name in ("in/\x1b[2J.xmi", "\x1b[2J/docs/\x1b[2J.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    ours, theirs = pty.openpty()
    shown = b""
    with subprocess.Popen([COMMAND[0], *arguments], cwd=tmp_path, stdout=theirs, stderr=theirs):
        os.close(theirs)
        with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
            while piece := terminal.read(4096):
                shown += piece
    assert rb"\x1b[2J" in shown
    assert b"\x1b[2J" not in shown


@pytest.mark.parametrize(("redirection", "cause"), [(">/dev/full", "No space left on device"), (">&-", "Bad file")])
@pytest.mark.parametrize("arguments", ["expand 'neck and back pain'", "export in -f csv -j 1", "--help"])
def test_a_full_or_closed_output_is_one_line(notes, tmp_path, arguments, redirection, cause):
    done = subprocess.run(f"{COMMAND[0]} {arguments} {redirection}", shell=True, cwd=tmp_path, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)
    assert done.stderr.startswith(f"error: cannot write the output ({cause}".encode())


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_during_an_export_leaves_no_draft(many, out, number):
    out.mkdir()
    command = [COMMAND[0], "export", many, "-f", "jsonl", "-o", out / "rows.jsonl", "-j", "1"]
    with subprocess.Popen(command, preexec_fn=partial(signal.signal, number, signal.SIG_DFL)) as run:
        wait_for(lambda: any(path.stat().st_size for path in out.iterdir()))
        run.send_signal(number)
    assert (run.returncode, list(out.iterdir())) == (128 + number, [])


def test_the_notes_as_their_own_dictionary(tmp_path, examples):
    notes = shutil.copytree(examples / "ctakes", tmp_path / "notes")
    (tmp_path / "own.bsv").write_text("C0000001|T191|colon cancer\n")
    options = [notes, "-o", notes / "out", "-j", "1", "--dictionary", tmp_path / "own.bsv", "--dictionary", notes]
    for status in ("enriched", "unchanged"):
        done = enrich(*options)
        assert (done.returncode, f"--dictionary {notes}" in done.stderr) == (0, False)
        assert [row["status"] for row in rows(notes / "out")] == [status] * 3
        os.utime(notes / "oncology.xmi")
    readings = load_note((notes / "out/oncology.xmi").read_bytes()).readings
    cuis = {reading.text.lower(): reading.concepts[0].cui for reading in readings if reading.concepts}
    assert cuis.pop("colon cancer") == "C0000001"
    assert cuis


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["in", "--model", "."], "tagger.onnx: not a tagger"),
        (["in", "--dictionary", "empty/notes.txt"], "holds no terms"),
        (["in", "--vectors", "tagger.onnx"], "only with --method receem"),
        (["empty"], "found no XMI files"),
    ],
)
def test_a_wrong_call(notes, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    Path("empty").mkdir()
    Path("empty/notes.txt").touch()
    Path("tagger.onnx").touch()
    done = enrich(*options, "-o", "out", "-j", "1")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert message in done.stderr


@pytest.mark.parametrize("victim", ["all", "main"])
def test_kill_9_leaves_whole_files_and_a_rerun_finishes(many, out, expected, victim):
    with midway(many, out) as (run, worker):
        (os.killpg if victim == "all" else os.kill)(run.pid, signal.SIGKILL)
        with suppress(ProcessLookupError):
            os.kill(worker, signal.SIGCONT)
        wait_for(lambda: has_ended(worker))
    written = [path.read_bytes() for path in out.glob("*.xmi")]
    assert set(written) == {expected}
    assert enrich(many, "-o", out, "-j", "1").returncode == 0
    assert len(written) - 2 <= sum(row["status"] == "unchanged" for row in rows(out)) < MANY
    assert [path.read_bytes() for path in out.glob("*.xmi")] == [expected] * MANY
    assert len(list(out.iterdir())) == MANY + 2


def test_sigterm_stops_even_a_hung_worker(many, out):
    with midway(many, out) as (run, worker):
        run.terminate()
        run.communicate(timeout=10)
        assert has_ended(worker)
    assert (run.returncode, list(out.glob("*.part"))) == (143, [])


def test_ctrl_c_stops_even_a_hung_worker(many, out):
    with midway(many, out) as (run, worker):
        os.killpg(run.pid, signal.SIGINT)
        message = run.communicate(timeout=10)[1]
        assert has_ended(worker)
    assert run.returncode == 130
    assert "0 failures" in message
    assert message.endswith("Interrupted. The same command carries on from here.\n")
    assert not list(out.glob("*.part"))


@pytest.mark.parametrize(
    ("is_killed", "reason", "losses"), [(True, "was lost with its worker", (0, 1)), (False, "took longer", (1,))]
)
def test_a_dead_or_hung_worker_costs_one_file(many, out, is_killed, reason, losses):
    """One that is killed between two files costs none."""
    with midway(many, out, "--timeout", "2") as (run, worker):
        if is_killed:
            os.kill(worker, signal.SIGKILL)
        message = run.communicate(timeout=60)[1]
    failed = [row for row in rows(out) if row["status"] != "enriched"]
    assert len(rows(out)) == MANY
    assert run.returncode == len(failed) in losses
    assert all(f"{row['source']}: {reason}" in message for row in failed)
    assert f"{MANY - len(failed)} files" in message


def test_a_full_disk_stops_the_run_and_a_rerun_finishes(many, out, tmp_path, expected):
    script = """
        mount -t tmpfs -o size=600k small out
        "$@" many -o out -j 1; echo $?
        cp -r out full
        mount -o remount,size=20m out && "$@" many -o out -j 1; echo $?
        cp -r out finished
    """
    out.mkdir()
    if subprocess.run(["unshare", "-Urm", "mount", "-t", "tmpfs", "small", out], capture_output=True).returncode:
        pytest.skip("needs a mount namespace of its own")
    command = ["unshare", "-Urm", "sh", "-c", script, "sh", *COMMAND]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split() == ["1", "0"]
    assert "No space left" in done.stderr or "disk is full" in done.stderr
    assert {path.read_bytes() for path in tmp_path.glob("full/*.xmi")} == {expected}
    assert not list(tmp_path.glob("full/*.part"))
    assert rows(tmp_path / "finished")[0]["status"] == "unchanged"
    assert [path.read_bytes() for path in tmp_path.glob("finished/*.xmi")] == [expected] * MANY
