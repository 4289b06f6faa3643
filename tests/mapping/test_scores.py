import json
import os
import subprocess
import sys
from pathlib import Path


def test_mapping_score(shared):
    """With the method that is trained on no labels: the default ranker has seen some of these phrases."""
    command = [sys.executable, shared / "tools/score.py", "mapping", shared / "data/mapping", "--method", "receem"]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    score = json.loads(subprocess.check_output(command, env=os.environ | {"PATH": path}))
    assert score["f1"] >= 0.70
    assert score["p"] >= 0.88
