"""cTAKES' coreference module beside ours, on the labelled notes kept aside: python -m benchmarks.ctakes_coreference

Both start from cTAKES' mentions in the open dictionary. The reference scorer aligns each chain with the labels.
"""

import json
import runpy
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from benchmarks import ctakes_notes
from cas_annotators import Settings, enrich_file
from labels import restore


def scores(notes: list[dict[str, Any]], files: Mapping[str, Path]) -> dict[str, dict[str, float]]:
    """MUC among problems, tests and treatments, and among all mentions."""
    tool = runpy.run_path(str(ctakes_notes.DATA.parent / "tools" / "score.py"))
    aligned = []
    for note in notes:
        skipped = {i for line in tool["UNLABELLED"].finditer(note["text"]) for i in range(*line.span())}
        aligned.append(tool["align"](note, tool["read_enriched"](files[note["id"]])[1], skipped))
    found = tool["score_chains"](notes, aligned)
    return {g: {"p": found[g]["link_p"], "r": found[g]["link_r"], "f1": found[g]["muc"]} for g in ("concepts", "all")}


def main() -> None:
    notes = [note for note in restore.notes(ctakes_notes.DATA / "text") if note["aside"]]
    result = {"notes": len(notes), "ctakes": scores(notes, ctakes_notes.labelled_with_chains())}
    sources = ctakes_notes.labelled()
    for method in ("default", "jindal-roth"):
        with tempfile.TemporaryDirectory() as scratch:
            files = {note["id"]: Path(scratch) / f"{note['id']}.xmi" for note in notes}
            for name, target in files.items():
                enrich_file(sources[name], target, Settings(coreference_method=method))
            result[method] = scores(notes, files)
    print(json.dumps(result))


if __name__ == "__main__":
    main()
