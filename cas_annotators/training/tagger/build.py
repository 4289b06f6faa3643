"""Train a tagger, calibrate it on notes that it has not seen, and write its file."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import onnx

from cas_annotators.ellipsis.proposals import Proposer
from cas_annotators.ellipsis.tagger.model import FILE, FORMAT, Tagger
from cas_annotators.errors import InputError
from cas_annotators.evaluation.labels import LabelledText
from cas_annotators.files.whole import write_whole
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.models.store import locate
from cas_annotators.training.tagger.calibration import calibrate
from cas_annotators.training.tagger.labels import Labels
from cas_annotators.training.tagger.network import Network, to_onnx
from cas_annotators.training.tagger.recipes import Recipe, fine_tune
from cas_annotators.training.tagger.sources import Sources

_UNCALIBRATED = {"ellipsis": 0.5, "worst_fit": 0.5, "in_word": 2.0}


def train_tagger(
    labels: Sequence[Path],
    folder: Path,
    sources: Sources = Sources(),  # noqa: B008 (frozen)
    *,
    teacher: str | None = None,
    corrections: Sequence[Path] = (),
    calibration: Sequence[Path] = (),
) -> list[LabelledText]:
    """Write a tagger into `folder`: the shipped one fine-tuned or, given unlabelled text, a new one.

    Returns the texts that were kept out of training to calibrate it: those of `calibration` or, without any, a third
    of the notes in the first labels file. `corrections` replace the labels of the same sentences, and add others.
    """
    is_new = bool(sources.notes or sources.text)
    if teacher and not is_new:
        raise InputError("a teacher needs text to label: give --notes or --text too")
    final = Labels([*labels, *corrections], calibration)
    if not any(any(target.tags) for target in final.targets):
        raise InputError("no ellipsis to train on: label more notes (a third of them is kept out to calibrate on)")
    folder.mkdir(parents=True, exist_ok=True)
    if is_new:
        network, words = Recipe(folder, sources, teacher).train(Labels(labels, calibration), final)
        prior = _UNCALIBRATED
    else:
        network, words = fine_tune(final.targets, locate(FILE, None))
        prior = Tagger(locate(FILE, None)).calibration
    proposer = Proposer(Tagger(_serialised(network, words, prior)), folder, Knowledge())
    with write_whole(folder / FILE) as file:
        file.write(_serialised(network, words, calibrate(proposer, final.held_out, final.learned, prior)))
    return final.held_out


def _serialised(network: Network, words: Sequence[str], calibration: Mapping[str, float]) -> bytes:
    model = to_onnx(network)
    stored = {"format": FORMAT, "words": "\n".join(words), "calibration": json.dumps(calibration)}
    onnx.helper.set_model_props(model, stored)
    return bytes(model.SerializeToString())
