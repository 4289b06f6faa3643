"""Real cTAKES output for the benchmarks, made once and kept: python -m benchmarks.ctakes_notes

It is kept in out/ctakes, or in the folder that CAS_ANNOTATORS_CTAKES names. Delete that to have it made again.
"""

import json
import lzma
import os
import tempfile
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

from benchmarks import open_dictionary
from interop import ctakes
from labels import chains, restore

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT.parent / "shared" / "data"


def dictionary() -> Path:
    """The BSV dictionary of the open terminologies, which every run here uses."""
    path = _folder() / "open_terms.bsv"
    if not path.exists():
        draft = path.with_suffix(".part")
        draft.write_text("".join(open_dictionary.lines(DATA / "terms", _sample_notes().values())), "utf-8")
        draft.replace(path)
    return path


def labelled() -> dict[str, Path]:
    """The XMI file of each labelled note, by its id. The labels' offsets hold in it."""
    return _annotated("labelled", {note["id"]: note["text"] for note in restore.notes(DATA / "text")})


def labelled_with_chains() -> dict[str, Path]:
    """The same notes from cTAKES 4.0.0.1, with the chains of its coreference module."""
    texts = {note["id"]: note["text"] for note in restore.notes(DATA / "text")}
    return _annotated("labelled-with-chains", texts, ctakes.Piper.COREFERENCE)


def chained() -> dict[str, Path]:
    """The XMI files of the other whole notes that the coreference model is trained on."""
    notes = (*chains.whole(DATA), *chains.written())
    return _annotated("chained", {note["id"].replace(":", "-"): note["text"] for note in notes})


def sample() -> dict[str, Path]:
    """The XMI files of 500 other sample notes, chosen as those of which the tagger was trained on the least."""
    names = (restore.HERE / "worth_notes.txt").read_text("utf-8").split()
    return _annotated("sample", {name: _sample_notes()[name] for name in names})


def trained_on(name: str) -> list[tuple[int, int]]:
    """Where a sample note has a sentence that the tagger was trained on."""
    text = _sample_notes()[name]
    found = ((text.find(sentence), len(sentence)) for sentence in _training_sentences()[name])
    return sorted({(begin, begin + length) for begin, length in found if begin >= 0})


def _annotated(name: str, texts: Mapping[str, str], piper: ctakes.Piper = ctakes.Piper.CLINICAL) -> dict[str, Path]:
    def make(output: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            for note, text in texts.items():
                (Path(scratch) / f"{note}.txt").write_bytes(text.encode())
            ctakes.annotate(Path(scratch), output, piper, dictionary())

    return _kept(name, make)


def _kept(name: str, make: Callable[[Path], None]) -> dict[str, Path]:
    folder = _folder() / name
    if not folder.exists():
        draft = folder.with_suffix(".part")
        make(draft)
        draft.rename(folder)
    return {path.name.removesuffix(".txt.xmi"): path for path in sorted(folder.glob("*.txt.xmi"))}


def _folder() -> Path:
    folder = Path(os.environ.get("CAS_ANNOTATORS_CTAKES") or ROOT / "out" / "ctakes")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@cache
def _sample_notes() -> dict[str, str]:
    with lzma.open(DATA / "text" / "clinical_notes.jsonl.xz", "rt", encoding="utf-8") as file:
        return {note["id"]: note["text"] for note in map(json.loads, file)}


@cache
def _training_sentences() -> dict[str, list[str]]:
    sentences = defaultdict(list)
    for path in (DATA / "sentences.jsonl", *sorted(restore.HERE.glob("*.jsonl"))):
        for record in map(json.loads, path.read_text("utf-8").splitlines()):
            if text := _sample_notes().get(record.get("note")):
                sentences[record["note"]].append(record.get("text") or text[slice(*record["sentence"])])
    return sentences


if __name__ == "__main__":
    print(json.dumps({part.__name__: len(part()) for part in (labelled, labelled_with_chains, chained, sample)}))
