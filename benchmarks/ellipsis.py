"""Score the ellipses of running text: whole notes from XMI, other kinds of text, calibration and time.

python -m benchmarks.ellipsis
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from cas_annotators import load_note
from cas_annotators.ellipsis.resolver import EllipsisResolver
from cas_annotators.evaluation.labels import read_labelled
from cas_annotators.evaluation.readings import judge

SHARED = Path("../shared")
DATA = SHARED / "data"
BANDS = (0.5, 0.7, 0.8, 0.9, 1.001)
# The lines of other_text/sentences.jsonl that share four fifths of their words with a sentence that the tagger learned.
LEARNED = {118, 494, 542, 546, 570, 624, 693, 761, 853, 875, 886, 888, 916, 960, 978, 1030, 1035}
LEARNED |= {1058, 1059, 1060, 1078, 1081, 1082}


def tool(name, *arguments):
    command = [sys.executable, SHARED / "tools" / name, *arguments]
    return json.loads(subprocess.run(command, capture_output=True, text=True, check=True).stdout)


def calibration(resolver, files):
    judged = []
    for labelled in (labelled for path in files for labelled in read_labelled(path)):
        readings = resolver.find(labelled.as_note())
        verdicts = judge(labelled, [((r.begin, r.end), r.text) for r in readings]).right
        judged += [(r.confidence, right) for r, right in zip(readings, verdicts, strict=True) if right is not None]
    confidence, right = np.array(judged).T
    for band in range(len(BANDS)):
        if (inside := np.digitize(confidence, BANDS) == band).any():
            print(f"confidence {confidence[inside].mean():.2f}: right {right[inside].mean():.2f} of {inside.sum()}")


def milliseconds(resolver):
    notes = [load_note(path.read_bytes()) for path in sorted(DATA.glob("notes/*/*.xmi"))]
    start = time.process_time()
    for note in notes:
        resolver.find(note)
    return 1000 * (time.process_time() - start) / len(notes)


def main():
    for method, options in (("default", ()), ("receem", ("--method", "receem"))):
        scores = tool("score.py", "notes", DATA / "notes", *options)
        print(method, {name: scores[name]["readings"] for name in ("ctakes", "clamp")}, "both", scores["readings"])
    resolver, lines = EllipsisResolver(), (DATA / "other_text/sentences.jsonl").read_bytes().splitlines(keepends=True)
    with tempfile.TemporaryDirectory() as scratch:
        unseen = Path(scratch, "sentences.jsonl")
        unseen.write_bytes(b"".join(line for number, line in enumerate(lines, 1) if number not in LEARNED))
        for path in (unseen, DATA / "other_text/exam_findings.jsonl"):
            print(path.stem, tool("probe.py", "readings", path))
        calibration(resolver, (DATA / "notes/labels.jsonl", unseen))
    print(f"{milliseconds(resolver):.1f} ms of CPU time a note")


if __name__ == "__main__":
    main()
