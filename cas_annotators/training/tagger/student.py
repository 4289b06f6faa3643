"""Train the small tagger: from a teacher's answers, or from labels alone."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from cas_annotators.ellipsis.running.tokens import FEATURES, FIRST_WORD, PADDING, UNKNOWN, features, word_of
from cas_annotators.training.tagger.corpus import DEVICE, Batch, Corpus
from cas_annotators.training.tagger.descent import descend, labelled_loss
from cas_annotators.training.tagger.network import Network

_WORDS = 50_000
_HIDDEN_WORDS = 0.03  # the share shown as unknown, so that the affixes learn to stand in
_RECASED = 0.04  # the share of sentences shown in capitals, and again in lower case
_STATE_WEIGHT = 0.3
_NEIGHBOURS, _KEPT_WORDS, _SWAPPED = 12, 60, 0.3


def choose_words(corpus: Corpus) -> list[str]:
    """The commonest words that occur more than once."""
    counts: Counter[str] = Counter()
    for token, count in zip(corpus.numbers, _counts(corpus).tolist(), strict=True):
        counts[word_of(token)] += count
    return [word for word, count in counts.most_common(_WORDS) if count > 1]


def mean_states(corpus: Corpus, states: torch.Tensor) -> torch.Tensor:
    """For each token number, the direction of its mean state."""
    sums = torch.zeros(len(corpus.numbers), states.shape[1], device=DEVICE)
    for tokens, part in zip(corpus.tokens.split(1_000_000), states.split(1_000_000), strict=True):
        sums.index_add_(0, tokens, part.float())
    return nn.functional.normalize(sums)


def add_variants(corpus: Corpus, sentences: np.ndarray, means: torch.Tensor, copies: int) -> np.ndarray:
    """Append copies of `sentences` in which some words give way to similar ones, and return their indexes."""
    counts = _counts(corpus)
    movable = torch.tensor([token[:1] == " " and token[1:].isalpha() for token in corpus.numbers], device=DEVICE)
    movable[counts.topk(min(_KEPT_WORDS, len(counts))).indices] = False
    pool = (movable & (counts > 2)).nonzero()[:, 0]
    size = min(_NEIGHBOURS, len(pool))
    neighbours = torch.cat([pool[(part @ means[pool].T).topk(size).indices] for part in means.split(4096)])
    tokens = corpus.tokens[corpus.places(sentences)].repeat(copies)
    swapped = movable[tokens] & (torch.rand(len(tokens), device=DEVICE) < _SWAPPED) & (size > 0)
    tokens[swapped] = neighbours[tokens[swapped], torch.randint_like(tokens[swapped], max(size, 1))]
    return corpus.extend(tokens, np.tile(corpus.lengths(sentences), copies))


class Student:
    """A network and its vocabulary, over the tokens of `corpus`."""

    def __init__(self, network: Network, words: Sequence[str], corpus: Corpus) -> None:
        self._network, self._corpus = network.to(DEVICE), corpus
        vocabulary = {word: FIRST_WORD + i for i, word in enumerate(words)}
        cases = (str, str.upper, str.lower)
        rows = [[features(case(token), vocabulary) for token in corpus.numbers] for case in cases]
        self._rows = torch.tensor(rows, device=DEVICE)
        self._rows[:, 0] = torch.full((FEATURES,), PADDING)

    def imitate(self, plan: list[np.ndarray], answers: torch.Tensor, states: torch.Tensor) -> None:
        """Learn a teacher's tag probabilities and, since few tokens have a tag of interest, its states too."""
        head = nn.Linear(2 * self._network.lstm.hidden_size, states.shape[1]).to(DEVICE)

        def loss(batch: Batch) -> torch.Tensor:
            scores, own = self._network(self._see(batch))
            tags = -(scores.float().log_softmax(-1) * answers[batch.places]).sum(-1)
            distance = (head(own).float() - states[batch.places]).square().mean(-1)
            return ((tags + _STATE_WEIGHT * distance) * batch.real).mean()

        descend("Distilling the tagger", nn.ModuleList([self._network, head]), loss, self._corpus, plan, 5e-3)

    def learn(self, plan: list[np.ndarray], tags: torch.Tensor, weights: torch.Tensor) -> None:
        """Move a trained network gently towards new labels."""

        def loss(batch: Batch) -> torch.Tensor:
            scores, _ = self._network(self._see(batch))
            return labelled_loss(scores, tags[batch.places], weights[batch.places] * batch.real)

        descend("Training the tagger", self._network, loss, self._corpus, plan, 5e-4)

    def _see(self, batch: Batch) -> torch.Tensor:
        tokens = self._corpus.tokens_of(batch)
        draw = torch.rand(len(tokens), 1, device=DEVICE)
        rows = self._rows[(draw < _RECASED).long() + (draw < 2 * _RECASED).long(), tokens]
        rows[..., 0].masked_fill_((torch.rand(tokens.shape, device=DEVICE) < _HIDDEN_WORDS) & batch.real, UNKNOWN)
        return rows


def _counts(corpus: Corpus) -> torch.Tensor:
    return corpus.tokens.bincount(minlength=len(corpus.numbers))
