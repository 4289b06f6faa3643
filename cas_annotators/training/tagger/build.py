"""Train a tagger, calibrate it on notes that it has not seen, and write its file."""

import json
from collections.abc import Sequence
from pathlib import Path
from zlib import crc32

import onnx

from cas_annotators.ellipsis.running.tagger import FORMAT
from cas_annotators.evaluation.labels import LabelledText
from cas_annotators.training.tagger.network import Network, to_onnx


def is_held_out(text: LabelledText) -> bool:
    """A third of the notes, the same ones in every run."""
    return crc32(text.note.encode()) % 3 == 0


def write_tagger(path: Path, network: Network, words: Sequence[str], calibration: Sequence[float]) -> None:
    """Write a tagger file."""
    model = to_onnx(network)
    stored = {"format": FORMAT, "words": "\n".join(words), "calibration": json.dumps(calibration)}
    onnx.helper.set_model_props(model, stored)
    path.write_bytes(model.SerializeToString())
