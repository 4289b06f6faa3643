"""What the network sees of a corpus: its vocabulary, and each token's rows, with some noise."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch

from cas_annotators.ellipsis.tagger.tokens import FIRST_WORD, PADDING, UNKNOWN, features, word_of
from cas_annotators.training.tagger.corpus import Batch, TokenCorpus

_WORDS = 60_000


def choose_words(corpus: TokenCorpus, sentences: np.ndarray) -> list[str]:
    """The commonest words that occur more than once in `sentences`."""
    counts: Counter[str] = Counter()
    for token, count in zip(corpus.numbers, corpus.counts(sentences).tolist(), strict=True):
        counts[word_of(token)] += count
    return [word for word, count in counts.most_common(_WORDS) if count > 1]


class Inputs:
    """The tokens of `corpus` as rows of the embedding table, under the vocabulary `words`."""

    def __init__(self, corpus: TokenCorpus, words: Sequence[str]) -> None:
        self.corpus = corpus
        vocabulary = {word: row for row, word in enumerate(words, FIRST_WORD)}
        self._rows = torch.tensor([features(token.lower(), vocabulary) for token in corpus.numbers])
        self._rows[0] = PADDING

    def meanings(self, table: torch.Tensor) -> torch.Tensor:
        """For each token number, its vector under the embeddings `table`."""
        return table[self._rows].sum(1)

    def words(self, batch: Batch) -> torch.Tensor:
        """The row of each token's word."""
        return self._rows[self.corpus.tokens_of(batch), 0]

    def noisy(self, batch: Batch, hidden: float) -> torch.Tensor:
        """Each token's rows. The share `hidden` of the words show as unknown, so that the affixes learn to stand in."""
        tokens = self.corpus.tokens_of(batch)
        rows = self._rows[tokens]
        rows[..., 0].masked_fill_((torch.rand(tokens.shape) < hidden) & batch.real, UNKNOWN)
        return rows
