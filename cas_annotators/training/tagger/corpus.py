"""Sentences as arrays of token numbers, small enough to hold millions and quick to batch."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import torch

from cas_annotators.ellipsis.tagger.tokens import TOKEN

LONGEST = 120  # tokens; a longer sentence is not trained on


@dataclass(frozen=True)
class Batch:
    """Sentences side by side: where each token lies in the corpus, and which cells are not padding."""

    places: torch.Tensor
    real: torch.Tensor


class TokenCorpus:
    """The tokens of all sentences in one row. Token number 0 is padding."""

    def __init__(self) -> None:
        self.numbers, self._spellings = {"": 0}, [""]
        self.tokens = torch.zeros(0, dtype=torch.long)
        self.starts = np.zeros(1, np.int64)

    def add(self, sentences: Iterable[str]) -> np.ndarray:
        """Append `sentences`, but for the overlong ones, and return their indexes."""
        lengths = []

        def tokens() -> Iterator[str]:
            for sentence in sentences:
                if 0 < len(found := TOKEN.findall(sentence.strip())) <= LONGEST:
                    lengths.append(len(found))
                    yield from found

        return self.extend(self._numbered(tokens()), np.array(lengths))

    def add_tokens(self, tokens: Iterable[str], lengths: np.ndarray) -> np.ndarray:
        """Append sentences that are already cut into tokens, and return their indexes."""
        return self.extend(self._numbered(tokens), lengths)

    def _numbered(self, tokens: Iterable[str]) -> torch.Tensor:
        numbers = np.fromiter((self.numbers.setdefault(token, len(self.numbers)) for token in tokens), np.int64)
        self._spellings = list(self.numbers)
        return torch.from_numpy(numbers)

    def extend(self, tokens: torch.Tensor, lengths: np.ndarray) -> np.ndarray:
        """Append sentences of known token numbers, and return their indexes."""
        first = len(self.starts) - 1
        self.tokens = torch.cat([self.tokens, tokens])
        self.starts = np.concatenate([self.starts, self.starts[-1] + np.cumsum(lengths, dtype=np.int64)])
        return np.arange(first, len(self.starts) - 1)

    def lengths(self, sentences: np.ndarray) -> np.ndarray:
        """The number of tokens in each of `sentences`."""
        lengths: np.ndarray = self.starts[sentences + 1] - self.starts[sentences]
        return lengths

    def places(self, sentences: np.ndarray) -> torch.Tensor:
        """Where the tokens of `sentences` lie, in one row."""
        lengths = self.lengths(sentences)
        shifts = self.starts[sentences] - (lengths.cumsum() - lengths)
        return torch.from_numpy(np.arange(lengths.sum()) + shifts.repeat(lengths))

    def counts(self, sentences: np.ndarray) -> torch.Tensor:
        """How often each token number occurs in `sentences`."""
        return self.tokens[self.places(sentences)].bincount(minlength=len(self.numbers))

    def sums(self, values: torch.Tensor, sentences: np.ndarray) -> np.ndarray:
        """For each of `sentences`, the sum of its tokens' `values`."""
        totals = np.concatenate([[0], values.double().cumsum(0).numpy()])
        sums: np.ndarray = totals[self.starts[sentences + 1]] - totals[self.starts[sentences]]
        return sums

    def plan(self, sentences: np.ndarray, size: int, random: np.random.Generator, epochs: int) -> list[np.ndarray]:
        """Shuffled groups of about `size` tokens, each of sentences of like length."""
        groups = []
        for _ in range(epochs):
            shuffled = random.permutation(sentences)
            ordered = shuffled[np.argsort(self.lengths(shuffled), kind="stable")]
            cuts = np.flatnonzero(np.diff(self.lengths(ordered).cumsum() // size)) + 1
            epoch = np.split(ordered, cuts) if len(ordered) else []
            groups += [epoch[i] for i in random.permutation(len(epoch))]
        return groups

    def batches(self, plan: list[np.ndarray]) -> Iterator[Batch]:
        """The groups of `plan`, padded."""
        for group in plan:
            lengths = self.lengths(group)
            bounds = torch.from_numpy(np.stack([self.starts[group], lengths]))
            steps = torch.arange(int(lengths.max()))
            real = steps < bounds[1, :, None]
            yield Batch((bounds[0, :, None] + steps) * real, real)

    def tokens_of(self, batch: Batch) -> torch.Tensor:
        """The token numbers of `batch`."""
        return self.tokens[batch.places] * batch.real

    def spellings(self, places: torch.Tensor) -> list[str]:
        """The tokens at `places`."""
        return [self._spellings[number] for number in self.tokens[places].tolist()]

    def spelled(self, batch: Batch) -> list[list[str]]:
        """The tokens of each sentence of `batch`."""
        return [[self._spellings[number] for number in row if number] for row in self.tokens_of(batch).tolist()]
