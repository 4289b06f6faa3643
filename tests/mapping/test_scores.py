import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.lexicon.status import StatusReader
from cas_annotators.note import Status


@pytest.mark.parametrize(("condition", "least"), [("right", 100), ("missing", 96), ("wrong", 94), ("flipped", 84)])
def test_status_score(condition, least):
    cases = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/status.py"))["cases"]()
    read = StatusReader(Knowledge()).read
    assert (
        sum(c.is_right(read(c.text, c.fragments, c.upstream(condition) or Status(), c.expression)) for c in cases)
        >= least
    )


def test_mapping_score(shared):
    """With the method that is trained on no labels: the default ranker has seen some of these phrases."""
    command = [sys.executable, shared / "tools/score.py", "mapping", shared / "data/mapping", "--method", "receem"]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    score = json.loads(subprocess.check_output(command, env=os.environ | {"PATH": path}))
    assert score["f1"] >= 0.65
    assert score["p"] >= 0.91
