"""Print the labels of offsets.jsonl with their text, as `cas-annotators train tagger` reads them.

Usage: python labels/restore.py clinical_notes.jsonl.xz > sentences.jsonl
"""

import json
import lzma
import sys
from pathlib import Path


def main(notes_file: Path) -> None:
    with lzma.open(notes_file, "rt", encoding="utf-8") as lines:
        notes = {note["id"]: note["text"] for note in map(json.loads, lines)}
    for line in Path(__file__).with_name("offsets.jsonl").read_text("utf-8").splitlines():
        label = json.loads(line)
        text = notes[label["note"]][slice(*label["sentence"])]
        ellipses = [
            ellipsis | {"readings": [spell(pieces, text) for pieces in ellipsis["readings"]]}
            for ellipsis in label.get("ellipses", [])
        ]
        print(
            json.dumps({"note": label["note"], "text": text, "ellipses": ellipses, "unclear": label.get("unclear", [])})
        )


def spell(pieces: list[str | list[int]], text: str) -> str:
    """A reading, from spans of its sentence and the braces around its optional words."""
    return "".join(piece if isinstance(piece, str) else text[slice(*piece)] for piece in pieces)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
