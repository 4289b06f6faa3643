"""python -m interop.refresh_examples: make examples/ctakes and examples/clamp again from examples/notes."""

import re
import tempfile
from pathlib import Path

from interop import clamp_layout, ctakes


def portable(xmi: bytes) -> bytes:
    """cTAKES' output less what it records of the machine: the note's folder and its time of change."""
    xmi = re.sub(rb'(?<= documentPath=")[^"]*/', b"", xmi)
    return re.sub(rb' sourceRevisionDate="[^"]*"', b"", xmi)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        ctakes.annotate(ctakes.EXAMPLES / "notes", Path(scratch))
        for made in Path(scratch).glob("*.txt.xmi"):
            kept = ctakes.EXAMPLES / "ctakes" / made.name.replace(".txt", "")
            kept.write_bytes(portable(made.read_bytes()))
            (ctakes.EXAMPLES / "clamp" / kept.name).write_bytes(clamp_layout.convert(kept))
    (ctakes.EXAMPLES / "clamp-types.xml").write_text(clamp_layout.descriptor(), "utf-8")


if __name__ == "__main__":
    main()
