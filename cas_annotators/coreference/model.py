"""The trained parts of the default method, and the one file that holds them."""

import math
from functools import cache
from pathlib import Path

from cas_annotators.coreference.mentions import phrase_tagger, relations
from cas_annotators.coreference.scorer import network
from cas_annotators.models.store import Arrays, locate, read_arrays, unpack_words

FILE = "coreference.npz"
ARRAYS = (*relations.ARRAYS, *phrase_tagger.ARRAYS, *network.ARRAYS, "calibration", "people_passes", "people_precision")
_UNTRIED = 0.8  # the confidence of a pass for people that the training notes never used
_NEVER = 1e-4


class CoreferenceModel:
    """Word relations, the phrase tagger, the link scorer, and what turns their outputs into confidences."""

    def __init__(self, arrays: Arrays) -> None:
        self.relations = relations.WordRelations(arrays)
        self.tagger = phrase_tagger.PhraseTagger(arrays, self.relations)
        self.scorer = network.LinkScorer(arrays)
        self._slope, self._shift = arrays["calibration"].tolist()
        self._people = dict(
            zip(unpack_words(arrays["people_passes"]), arrays["people_precision"].tolist(), strict=False)
        )

    def confidence(self, chance: float) -> float:
        """How often a link with this chance was right, in notes that the scorer had not seen."""
        return 1 / (1 + math.exp(-self._slope * log_odds(chance) - self._shift))

    def people_confidence(self, rule: str) -> float:
        """How often a link between people by this pass was right."""
        return float(self._people.get(rule, _UNTRIED))


def log_odds(chance: float) -> float:
    """Finite for 0 and 1 too."""
    return math.log((chance + _NEVER) / (1 - chance + _NEVER))


@cache
def load_model(folder: Path | None) -> CoreferenceModel:
    """The model in the user's folder or, where that has none, the shipped one."""
    return CoreferenceModel(read_arrays(locate(FILE, folder), *ARRAYS))
