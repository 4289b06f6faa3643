"""Choose and make the sentences that the teacher labels."""

import numpy as np
import torch
from torch import nn

from cas_annotators.training.tagger.corpus import TokenCorpus

_LONGEST = 40  # tokens; the teacher is slow, and a longer sentence teaches no more
_NEIGHBOURS, _KEPT_WORDS, _SWAPPED = 20, 80, 0.35


def most_like(corpus: TokenCorpus, sentences: np.ndarray, model: np.ndarray, count: int) -> np.ndarray:
    """The `count` short ones of `sentences` whose words are most typical of the sentences `model`."""
    short = sentences[corpus.lengths(sentences) <= _LONGEST]
    odds = ((corpus.counts(model) + 0.2) / (corpus.counts(sentences) + 5)).log().clamp(-4, 0)
    means = corpus.sums(odds[corpus.tokens], short) / corpus.lengths(short)
    return short[np.argsort(-means, kind="stable")[:count]]


def add_variants(corpus: TokenCorpus, sentences: np.ndarray, model: np.ndarray, meanings: torch.Tensor) -> np.ndarray:
    """Append copies of `sentences` in which some words give way to similar words of `model`; return their indexes.

    `meanings` has a vector for each token number. The commonest words stay, since they carry the syntax.
    """
    short = sentences[corpus.lengths(sentences) <= _LONGEST]
    counts = corpus.counts(model)
    movable = torch.tensor([token[:1] == " " and token[1:].isalpha() for token in corpus.numbers])
    movable[counts.topk(min(_KEPT_WORDS, len(counts))).indices] = False
    pool = (movable & (counts > 2)).nonzero()[:, 0]
    tokens = corpus.tokens[corpus.places(short)]
    if len(pool) > _NEIGHBOURS:
        directions = nn.functional.normalize(meanings)
        choices = directions[pool].T
        neighbours = torch.cat([pool[(part @ choices).topk(_NEIGHBOURS).indices] for part in directions.split(4096)])
        swapped = movable[tokens] & (torch.rand(len(tokens)) < _SWAPPED)
        tokens[swapped] = neighbours[tokens[swapped], torch.randint_like(tokens[swapped], _NEIGHBOURS)]
    return corpus.extend(tokens, corpus.lengths(short))
