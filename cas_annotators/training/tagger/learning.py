"""Teach a model the tags of a corpus."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from cas_annotators.ellipsis.tagger.tokens import Tag
from cas_annotators.training.tagger.corpus import Batch
from cas_annotators.training.tagger.inputs import Inputs
from cas_annotators.training.tagger.loop import low_precision, train
from cas_annotators.training.tagger.network import Network
from cas_annotators.training.tagger.targets import Target

_READING_BATCH = 4_000  # tokens


@dataclass(frozen=True, kw_only=True)
class Course:
    """How the tagger's network learns."""

    epochs: int
    batch: int  # tokens
    rate: float
    dropout: float
    hidden_words: float


def answers_of(labelled: Sequence[Target]) -> torch.Tensor:
    """A row for each token, with the token's weight in the column of its tag."""
    tags = torch.tensor([int(tag) for target in labelled for tag in target.tags], dtype=torch.long)
    weights = torch.tensor([weight for target in labelled for weight in target.weights])
    return nn.functional.one_hot(tags, len(Tag)) * weights[:, None]


def loss_against(answers: torch.Tensor, scores: Callable[[Batch], torch.Tensor]) -> Callable[[Batch], torch.Tensor]:
    """The cross-entropy of a batch's `scores` with `answers`, a row of weights for each token of the corpus."""
    return lambda batch: -((scores(batch).float().log_softmax(-1) * answers[batch.places]).sum(-1) * batch.real).mean()


def learn(
    network: Network,
    inputs: Inputs,
    sentences: np.ndarray,
    answers: torch.Tensor,
    course: Course,
    random: np.random.Generator,
) -> None:
    """Train `network` to give the `answers` of `sentences`."""

    def scores(batch: Batch) -> torch.Tensor:
        with low_precision():
            return network(inputs.noisy(batch, course.hidden_words))

    network.dropout.p = network.lstm.dropout = course.dropout
    corpus = inputs.corpus
    plan = corpus.plan(sentences, course.batch, random, course.epochs)
    train("Learning the labels", network, loss_against(answers, scores), corpus, plan, course.rate)


@torch.no_grad()
def sureness(network: Network, inputs: Inputs, sentences: np.ndarray) -> np.ndarray:
    """For each of `sentences`, the probability of the likeliest tag at the token where that is lowest."""
    corpus = inputs.corpus
    plan = corpus.plan(np.unique(sentences), _READING_BATCH, np.random.default_rng(0), 1)
    found = np.zeros(len(corpus.starts))
    network.eval()
    for group, batch in zip(plan, corpus.batches(plan), strict=True):
        with low_precision():
            best = network(inputs.noisy(batch, 0)).float().softmax(-1).amax(-1)
        found[group] = best.masked_fill(~batch.real, 1).amin(-1).numpy()
    return np.asarray(found[sentences])
