"""The two ways to train a tagger's network: from the start, or by fine-tuning an existing one."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from cas_annotators.ellipsis.running.tagger import Tagger
from cas_annotators.ellipsis.running.tokens import CONJUNCTION
from cas_annotators.ellipsis.vectors import Vectors
from cas_annotators.errors import InputError
from cas_annotators.lexicon.text import sentences
from cas_annotators.training.tagger.corpus import LONGEST, Batch, Corpus
from cas_annotators.training.tagger.descent import descend
from cas_annotators.training.tagger.inputs import Inputs, choose_words
from cas_annotators.training.tagger.network import Network, from_onnx
from cas_annotators.training.tagger.pretraining import pretrain, start_from
from cas_annotators.training.tagger.targets import Target

_SEED = 0
_WIDTH, _HIDDEN, _LAYERS = 128, 160, 3
_READING_EPOCHS, _READING_BATCH = 1, 2_000
_NOTE_REPEATS = 4  # how much more the notes count than other text


@dataclass(frozen=True, kw_only=True)
class _Course:
    """How a network learns the labels."""

    epochs: int
    batch: int  # tokens
    rate: float
    dropout: float
    hidden_words: float


_AFRESH = _Course(epochs=7, batch=1_000, rate=4e-3, dropout=0.4, hidden_words=0.05)
_GENTLY = _Course(epochs=4, batch=800, rate=5e-4, dropout=0.1, hidden_words=0.03)


def from_the_start(
    labelled: Sequence[Target], *, notes: Iterable[str], text: Iterable[str], kept_out: set[str], vectors: Vectors
) -> tuple[Network, list[str]]:
    """A new network and its vocabulary. It reads `notes` and the coordinations of `text`, then learns the labels."""
    corpus, random = _start(labelled)
    seen = set(kept_out)
    clinical = corpus.add(_new_sentences(notes, seen))
    other = corpus.add(filter(CONJUNCTION.search, _new_sentences(text, seen)))
    unlabelled = np.concatenate([other, np.tile(clinical, _NOTE_REPEATS)])
    if not len(unlabelled):
        raise InputError("the unlabelled text has no sentence to train on")
    words = choose_words(corpus)
    network, inputs = Network(len(words), _WIDTH, _HIDDEN, _LAYERS), Inputs(corpus, words)
    start_from(vectors, network, words)
    pretrain(network, inputs, corpus.plan(unlabelled, _READING_BATCH, random, _READING_EPOCHS))
    network.table.requires_grad_(False)  # or the words of the labels would drift from all the others
    _learn(network, inputs, labelled, _AFRESH, random)
    return network, words


def fine_tune(labelled: Sequence[Target], start: Path) -> tuple[Network, list[str]]:
    """The network of the tagger file `start`, trained further, and its vocabulary."""
    corpus, random = _start(labelled)
    words, network = Tagger(start).words, from_onnx(start)
    _learn(network, Inputs(corpus, words), labelled, _GENTLY, random)
    return network, words


def _start(labelled: Sequence[Target]) -> tuple[Corpus, np.random.Generator]:
    """A corpus that opens with the labelled sentences, so that their tags and weights line up with its tokens."""
    torch.manual_seed(_SEED)
    torch.set_flush_denormal(True)
    corpus = Corpus()
    corpus.add(target.text for target in labelled)
    return corpus, np.random.default_rng(_SEED)


def _learn(
    network: Network, inputs: Inputs, labelled: Sequence[Target], course: _Course, random: np.random.Generator
) -> None:
    kept = [target for target in labelled if len(target.tags) <= LONGEST]
    tags = torch.tensor([int(tag) for target in kept for tag in target.tags])
    weights = torch.tensor([weight for target in kept for weight in target.weights])
    network.dropout.p = network.lstm.dropout = course.dropout

    def loss(batch: Batch) -> torch.Tensor:
        scores = network(inputs.noisy(batch, course.hidden_words)).transpose(1, 2)
        losses = torch.nn.functional.cross_entropy(scores, tags[batch.places], reduction="none")
        return (losses * weights[batch.places] * batch.real).mean()

    plan = inputs.corpus.plan(np.arange(len(kept)), course.batch, random, course.epochs)
    descend("Learning the labels", network, loss, inputs.corpus, plan, course.rate)


def _new_sentences(paragraphs: Iterable[str], seen: set[str]) -> Iterator[str]:
    for paragraph in paragraphs:
        for begin, end in sentences(paragraph):
            if (sentence := paragraph[begin:end]) not in seen:
                seen.add(sentence)
                yield sentence
