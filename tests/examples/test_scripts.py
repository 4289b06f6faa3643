import shutil
import subprocess
import sys
from pathlib import Path

from cas_annotators import load_note

ROOT = Path(__file__).resolve().parents[2]


def run(script, *arguments):
    command = [sys.executable, f"examples/{script}.py", *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def table(result):
    assert result.returncode == 0, result.stderr
    return [line.split("\t") for line in result.stdout.splitlines()]


def test_postprocess_ctakes(tmp_path):
    target = tmp_path / "oncology.xmi"
    rows = table(run("postprocess_ctakes", "examples/ctakes/oncology.xmi", target, "examples/dictionary.bsv"))
    assert ["C0006142", "breast cancer", "affirmed", "patient", "ellipsis"] in rows
    assert ["C0008031", "chest pain", "negated", "patient", "ellipsis"] in rows
    assert ["C0007102", "colon cancer", "affirmed", "family_member", "ellipsis"] in rows
    assert load_note(target.read_bytes()).chains


def test_clamp_experiment():
    _, *rows = table(run("clamp_experiment", "examples/clamp", "examples/clamp-types.xml", "examples/dictionary.bsv"))
    assert [row[0] for row in rows] == ["discharge", "oncology", "orthopedics"]
    for _, before, after, chains in rows:
        assert int(after) > int(before) > 0
        assert int(chains) > 0


def test_batch_conversion_names_a_bad_file_and_resumes(tmp_path):
    source = shutil.copytree(ROOT / "examples" / "ctakes", tmp_path / "in")
    (source / "empty.xmi").touch()
    first = run("batch_conversion", source, tmp_path / "out")
    assert (first.returncode, first.stdout) == (1, "3 enriched, 1 failed\n")
    assert "empty.xmi" in first.stderr
    (source / "empty.xmi").unlink()
    second = run("batch_conversion", source, tmp_path / "out")
    assert (second.returncode, second.stdout) == (0, "3 unchanged\n")
