"""Run the trained tagger: for each token of a sentence, the probability of each tag."""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from cas_annotators.ellipsis.evidence import Evidence
from cas_annotators.ellipsis.tagger.tokens import FEATURES, FIRST_WORD, features
from cas_annotators.errors import InputError

FILE = "tagger.onnx"
FORMAT = "2"

_FORMAT_1_IN_WORD = 2.2
_TOGETHER = 3  # sentences a call: more would spend on padding what they save on calls


class Tagger:
    """A tagger file, or its bytes: an ONNX network, with its format, vocabulary and calibration as metadata."""

    def __init__(self, path: Path | bytes) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every shape of input
        try:
            self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        except Exception:  # onnxruntime's errors have no base class of their own
            raise InputError(f"{path!s}: not a tagger written by `train tagger`") from None
        stored = self._session.get_modelmeta().custom_metadata_map
        if stored.get("format") not in ("1", FORMAT):
            raise InputError(f"{path!s}: not in format 1 or {FORMAT}, the tagger formats that this release reads")
        self.words: list[str] = stored["words"].split("\n")
        weights, is_cased = json.loads(stored["calibration"]), stored["format"] == "1"
        if is_cased:  # format 1 has weights for the first fields of the evidence alone
            weights = dict(zip(Evidence._fields, weights, strict=False), in_word=_FORMAT_1_IN_WORD)
        self.calibration: dict[str, float] = weights
        vocabulary = {word: row for row, word in enumerate(self.words, FIRST_WORD)}
        self._features = lru_cache(50_000)(lambda token: features(token if is_cased else token.lower(), vocabulary))

    def tag(self, sentences: Sequence[Sequence[str]]) -> list[NDArray[np.float32]]:
        """For each sentence of tokens, a row of probabilities a token."""
        found: dict[int, NDArray[np.float32]] = {}
        order = sorted(range(len(sentences)), key=lambda i: -len(sentences[i]))
        for start in range(0, len(order), _TOGETHER):
            group = order[start : start + _TOGETHER]
            lengths = [len(sentences[i]) for i in group]
            rows = np.zeros((lengths[0], len(group), FEATURES), np.int64)
            for column, i in enumerate(group):
                rows[: lengths[column], column] = list(map(self._features, sentences[i]))
            (tags,) = self._session.run(None, {"rows": rows, "lengths": np.array(lengths, np.int32)})
            found |= {i: tags[: lengths[column], column] for column, i in enumerate(group)}
        return [found[i] for i in range(len(sentences))]
