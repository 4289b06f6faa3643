"""Print all the notes that the coreference model is trained on, as `cas-annotators train coreference` reads them.

Usage: python -m labels.chains DATA_FOLDER
"""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from labels import restore

_TYPES = {"P": "problem", "T": "test", "R": "treatment", "N": "pronoun"}
_MARK = re.compile(r"\[([^\[\]]+)\]([PTRN])(\d*)")


def written() -> Iterator[dict]:
    """The passages of linked/*.txt. `[words]P1` is a problem in chain 1; T is a test, R a treatment, N a pronoun."""
    for path in sorted((restore.HERE / "linked").glob("*.txt")):
        for number, marked in enumerate(path.read_text("utf-8").split("\n---\n"), 1):
            mentions, chains, marks = [], defaultdict(list), 0
            for mark in _MARK.finditer(marked):
                if mark[3]:
                    chains[mark[3]].append(len(mentions))
                begin = mark.start() - marks
                mentions.append([begin, begin + len(mark[1]), _TYPES[mark[2]]])
                marks += len(mark[0]) - len(mark[1])
            linked = [members for members in chains.values() if len(members) > 1]
            text = _MARK.sub(r"\1", marked)
            yield {
                "id": f"{path.stem}:{number}",
                "text": text,
                "mentions": mentions,
                "chains": linked,
                "invented": True,
            }


def whole(data: Path) -> Iterator[dict]:
    """Sample notes and case reports with all their problems, tests and treatments, but not their people."""
    return restore.with_text("concept_chains", data / "text")


def with_real_output(data: Path) -> list[dict]:
    """The notes that came with real output of cTAKES or CLAMP. Every third, in the order of their ids, is aside."""
    notes = map(json.loads, (data / "notes" / "labels.jsonl").read_text("utf-8").splitlines())
    chained = sorted((note for note in notes if "chains" in note), key=lambda note: note["id"])
    return [note | {"aside": number % 3 == 2} for number, note in enumerate(chained)]


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    for record in (*restore.notes(folder / "text"), *with_real_output(folder), *whole(folder), *written()):
        print(json.dumps(record))
