import shutil
import subprocess
import sys
from importlib.util import find_spec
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


def test_clamp_experiment(tmp_path):
    result = run("clamp_experiment", tmp_path)
    assert result.returncode == 0, result.stderr
    scores = [line.split() for line in result.stdout.splitlines() if line.startswith("readings  ")]
    f1, baseline = float(scores[0][5]), float(scores[0][8])
    assert baseline == 0 and 0.7 < f1 <= 1
    assert "T1004\tFinding" in (tmp_path / "gold/knee.ann").read_text()
    assert (tmp_path / "report/index.html").exists()
    if find_spec("torch"):
        assert float(scores[1][8]) == f1
        assert (tmp_path / "model/tagger.onnx").exists()
    else:
        assert "Retraining is skipped" in result.stdout
    assert "not empty" in run("clamp_experiment", tmp_path).stderr


def test_batch_conversion_names_a_bad_file_and_resumes(tmp_path):
    source = shutil.copytree(ROOT / "examples" / "ctakes", tmp_path / "in")
    (source / "empty.xmi").touch()
    first = run("batch_conversion", source, tmp_path / "out")
    assert (first.returncode, first.stdout) == (1, "3 enriched, 1 failed\n")
    assert "empty.xmi" in first.stderr
    (source / "empty.xmi").unlink()
    second = run("batch_conversion", source, tmp_path / "out")
    assert (second.returncode, second.stdout) == (0, "3 unchanged\n")
