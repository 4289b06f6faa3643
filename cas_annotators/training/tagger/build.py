"""Train a tagger, calibrate it on notes that it has not seen, and write its file."""

import json
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from zlib import crc32

import onnx

from cas_annotators.ellipsis import vectors
from cas_annotators.ellipsis.tagger.finder import Finder
from cas_annotators.ellipsis.tagger.model import FILE, FORMAT, Tagger
from cas_annotators.errors import InputError
from cas_annotators.evaluation.labels import LabelledText, read_labelled
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.models.store import locate
from cas_annotators.training.corpus import read_paragraphs
from cas_annotators.training.tagger.calibration import calibrate
from cas_annotators.training.tagger.network import Network, to_onnx
from cas_annotators.training.tagger.recipes import fine_tune, from_the_start
from cas_annotators.training.tagger.targets import targets, with_rare_joins

_UNCALIBRATED = (0.0, 0.5, 0.5, 0.0)


def train_tagger(
    labels: Sequence[Path],
    folder: Path,
    *,
    notes: Sequence[Path] = (),
    text: Sequence[Path] = (),
    teacher: str | None = None,
) -> list[LabelledText]:
    """Write a tagger into `folder`: the shipped one fine-tuned or, given unlabelled text, a new one.

    Returns the texts that were kept out of training to calibrate it: a third of the notes in the first labels file.
    """
    if teacher and not (notes or text):
        raise InputError("a teacher needs text to label: give --notes or --text too")
    first, *others = map(read_labelled, labels)
    held_out = [labelled for labelled in first if is_held_out(labelled)]
    kept_out = {target.text for target in targets(held_out)}
    everything = targets(labelled for texts in (first, *others) for labelled in texts)
    known = with_rare_joins([target for target in everything if target.text not in kept_out])
    if not any(any(target.tags) for target in known):
        raise InputError("no ellipsis to train on: label more notes (a third of them is kept out to calibrate on)")
    folder.mkdir(parents=True, exist_ok=True)
    if notes or text:
        sources = {"notes": read_paragraphs(notes), "text": read_paragraphs(text)}
        start = vectors.load_vectors(locate(vectors.FILE, folder))
        network, words = from_the_start(known, **sources, kept_out=kept_out, vectors=start, teacher_name=teacher)
        prior = list(_UNCALIBRATED)
    else:
        network, words = fine_tune(known, locate(FILE, None))
        prior = Tagger(locate(FILE, None)).calibration
    with TemporaryDirectory(dir=folder) as scratch:
        draft = Path(scratch) / FILE
        _write(draft, network, words, prior)
        _write(draft, network, words, calibrate(Finder(Tagger(draft), Knowledge()), held_out, prior))
        draft.replace(folder / FILE)
    return held_out


def is_held_out(text: LabelledText) -> bool:
    """A third of the notes, the same ones in every run."""
    return crc32(text.note.encode()) % 3 == 0


def _write(path: Path, network: Network, words: Sequence[str], calibration: Sequence[float]) -> None:
    model = to_onnx(network)
    stored = {"format": FORMAT, "words": "\n".join(words), "calibration": json.dumps(calibration)}
    onnx.helper.set_model_props(model, stored)
    path.write_bytes(model.SerializeToString())
