"""The paired bootstrap: whether one run's F1 differs from another's by more than the choice of notes explains."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cas_annotators.evaluation.phrases import RESAMPLES, resample

Counts = tuple[int, int, int]  # right, found, in the gold


@dataclass(frozen=True)
class Difference:
    """One F1 less another, its 95% interval, and how often chance would give so large a one either way."""

    value: float
    low: float
    high: float
    p: float


def paired(ones: Sequence[Counts], others: Sequence[Counts]) -> Difference:
    """Resample the notes, the same ones for both runs. One note is no evidence, so its `p` is 1."""
    kinds, counts = np.unique(np.hstack([ones, others]), axis=0, return_counts=True)
    resampled, value = _gain(resample(kinds, counts)), float(_gain(counts @ kinds))
    low, high = np.quantile(resampled, [0.025, 0.975])
    as_large = np.count_nonzero(abs(resampled - value) >= abs(value) - 1e-12)
    return Difference(value, float(low), float(high), (as_large + 1) / (RESAMPLES + 1) if len(ones) > 1 else 1.0)


def _gain(totals: NDArray[np.int64]) -> NDArray[np.float64]:
    right, found, gold = totals.reshape(*totals.shape[:-1], 2, 3).T
    one, other = np.where(found + gold, 2 * right / np.maximum(found + gold, 1), 1)
    return np.asarray(one - other)
