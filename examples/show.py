"""Print the readings and chains of enriched files.

python examples/show.py out/demo/ctakes/oncology.xmi
"""

import sys
from pathlib import Path

from cas_annotators import load_note
from cas_annotators.note import Reading


def main(*paths: str) -> None:
    for path in paths:
        note = load_note(Path(path).read_bytes())
        print(f"\n{path}")
        for reading in note.readings:
            status = reading.status
            remarks = [concept.id for concept in reading.concepts[:1]]
            remarks += ["negated"] * status.negated + [status.subject] * (status.subject != "patient")
            source = note.text[slice(*reading.expression)]
            print(f"  reading  {source:36} -> {reading.text:26} {', '.join(remarks)}".rstrip())
        for chain in note.chains:
            words = (
                member.mention.text if isinstance(member.mention, Reading) else note.text[member.begin : member.end]
                for member in chain.members
            )
            print("  chain   ", " = ".join(words))


if __name__ == "__main__":
    main(*sys.argv[1:])
