"""Score the readings of cut-out phrases against gold in the format of the RECEEM benchmark."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cas_annotators.text.words import singular

RESAMPLES = 10_000
_DETERMINERS = frozenset({"an", "the", "his", "her", "their"})
_WORD = re.compile(r"[^\W_]+\+?")
_ARTICLE = re.compile(r"(?:^|(?<=\bof )|(?<=\b[io]n )|(?<=\bto )|(?<=\bfor )|(?<=\bwith ))a ")
Key = Callable[[str], tuple[str, ...]]


def strict(reading: str) -> tuple[str, ...]:
    """A reading but for its case and spacing."""
    return tuple(reading.lower().split())


def number_insensitive(reading: str) -> tuple[str, ...]:
    """A reading but for its case, plurals, punctuation and determiners."""
    words = _WORD.findall(_ARTICLE.sub("", " ".join(strict(reading))))
    return tuple(singular(word).removesuffix("s") or word for word in words if word not in _DETERMINERS)


MEASURES: Mapping[str, Key] = {"strict": strict, "number-insensitive": number_insensitive}
_AT_ONCE = 200  # resamples; it bounds the memory


@dataclass(frozen=True)
class Estimate:
    """A score and its 95% confidence interval."""

    value: float
    low: float
    high: float


def tally(gold: Collection[str], predicted: Collection[str], key: Key) -> tuple[int, int, int]:
    """How many distinct readings of one phrase are right, are predicted, and are in the gold."""
    wanted, given = set(map(key, gold)), set(map(key, predicted))
    return len(wanted & given), len(given), len(wanted)


def resample(kinds: NDArray[np.int64], counts: NDArray[np.int64]) -> NDArray[np.int64]:
    """The totals of `RESAMPLES` bootstrap samples of rows, given the distinct rows and how often each occurs."""
    random, size = np.random.default_rng(0), counts.sum()
    return np.concatenate(
        [random.multinomial(size, counts / size, _AT_ONCE) @ kinds for _ in range(RESAMPLES // _AT_ONCE)]
    )


def estimate(tallies: Iterable[tuple[int, int, int]]) -> dict[str, Estimate]:
    """Precision, recall and F1, with adjusted (BCa) bootstrap intervals over phrases, as in the paper."""
    from scipy.special import ndtr, ndtri

    # Phrases with equal tallies are interchangeable, so a resample is one draw of how often each tally occurs.
    kinds, counts = np.unique(np.array(list(tallies)), axis=0, return_counts=True)
    total, size = counts @ kinds, counts.sum()
    resampled = _scores(resample(kinds, counts))
    left_out = _scores(total - kinds)
    estimates = {}
    for name, value in _scores(total).items():
        bias = ndtri(((resampled[name] < value).mean() + (resampled[name] <= value).mean()) / 2)
        spread = counts @ left_out[name] / size - left_out[name]
        acceleration = counts @ spread**3 / (6 * (counts @ spread**2) ** 1.5 or 1)
        shifted = bias + ndtri([0.025, 0.975])
        low, high = np.quantile(resampled[name], ndtr(bias + shifted / (1 - acceleration * shifted)))
        estimates[name] = Estimate(float(value), float(low), float(high))
    return estimates


def _scores(totals: NDArray[np.int64]) -> dict[str, NDArray[np.float64]]:
    right, predicted, gold = totals.T
    return {
        "precision": right / np.maximum(predicted, 1),
        "recall": right / np.maximum(gold, 1),
        "f1": 2 * right / np.maximum(predicted + gold, 1),
    }
