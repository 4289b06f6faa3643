"""The options of an enrichment, as one small value that workers can be sent."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

EllipsisMethod = Literal["default", "receem"]
CoreferenceMethod = Literal["default", "jindal-roth"]


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What to add to a document, and with which resources."""

    only: Literal["ellipsis", "coreference"] | None = None
    ellipsis_method: EllipsisMethod = "default"
    coreference_method: CoreferenceMethod = "default"
    dictionary: Path | None = None  # concepts for the readings; its terms are never split
    model: Path | None = None  # a folder written by `train`; a model that it lacks is the shipped one
    vectors: Path | None = None  # a word2vec file, for the "receem" method
    knowledge: Path | None = None  # a folder whose lists extend the shipped ones of the same name
    view: bool = False  # also write the readings as sentences of a `Readings` view
