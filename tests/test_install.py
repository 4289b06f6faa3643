"""The package as users get it. Its dependencies are this environment's; the package itself must be the new copy."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cas_annotators import load_note

ROOT = Path(__file__).resolve().parents[1]
pytestmark = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def wheel(tmp_path):
    for name in filter(None, run("git", "ls-files", "-z", cwd=ROOT).split("\0")):
        (tmp_path / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / "source" / name)
    run(sys.executable, "-m", "build", "--outdir", tmp_path, tmp_path / "source")
    return next(tmp_path.glob("*.whl"))


def git_url(_):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_install_runs_the_main_job_outside_the_checkout(source, tmp_path):
    site = tmp_path / "site"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, source(tmp_path))
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    packages = "import cas_annotators.knowledge as k, cas_annotators.typesystems as t; print(k.__file__, t.__file__)"
    assert run(sys.executable, "-c", packages, **outside).count(str(site)) == 2
    assert sum(path.stat().st_size for path in (site / "cas_annotators" / "models").iterdir()) < 50_000_000

    example = re.search(r"^```python\n(.*?)^```", (ROOT / "README.md").read_text("utf-8"), re.M | re.S)[1]
    run(sys.executable, "-c", example, cwd=ROOT, env=outside["env"])  # where the checkout hides the install

    command = site / "bin" / "cas-annotators"
    shutil.copytree(ROOT / "examples", tmp_path / "in")
    run(command, "enrich", "in", "-o", "out", "--dictionary", "in/dictionary.bsv", "--view", **outside)
    for tool in ("ctakes", "clamp"):
        note = load_note((tmp_path / "out" / tool / "oncology.xmi").read_bytes())
        assert "breast cancer" in [reading.text for reading in note.readings]
        assert note.chains
    run(command, "export", "out", "--format", "html", "-o", "report", **outside)
    assert run(command, "expand", "lung or colon cancer", **outside).endswith("lung cancer|colon cancer\n")
