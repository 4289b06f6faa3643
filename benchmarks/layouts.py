"""How little a note's layout changes, and what its analysis costs: python -m benchmarks.layouts"""

import subprocess
import sys
import time

from benchmarks.ctakes_notes import DATA
from cas_annotators.dialects import load_note
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.text import Analysis

NOTES = DATA / "notes" / "ctakes"
RUNS = 7


def seconds(texts: list[str]) -> float:
    start = time.process_time()
    for text in texts:
        note = Analysis(text, Knowledge())
        _ = note.sentences, note.sections, note.items, note.tokens
    return time.process_time() - start


def main() -> None:
    texts = [load_note(path.read_bytes()).text for path in sorted(NOTES.glob("*.xmi"))]
    best = min(seconds(texts) for _ in range(RUNS))
    print(f"analysis: {3e6 * best / sum(map(len, texts)):.2f} ms of CPU time for 3,000 characters", flush=True)
    probe = [sys.executable, DATA.parent / "tools" / "probe.py", "layouts", NOTES]
    subprocess.run(probe, stderr=subprocess.DEVNULL, check=True)


if __name__ == "__main__":
    main()
