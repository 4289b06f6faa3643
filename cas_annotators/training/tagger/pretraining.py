"""Teach the network's embeddings and lower layers the language of unlabelled text."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import nn

from cas_annotators.ellipsis.tagger.tokens import FIRST_WORD, PADDING
from cas_annotators.ellipsis.vectors import Vectors
from cas_annotators.errors import InputError
from cas_annotators.models.store import Arrays, pack_words
from cas_annotators.training.tagger.corpus import Batch, TokenCorpus
from cas_annotators.training.tagger.inputs import Inputs, choose_words
from cas_annotators.training.tagger.loop import low_precision, train
from cas_annotators.training.tagger.network import DIRECTIONS, Network
from cas_annotators.training.tagger.stages import weights_of

_VECTOR_LENGTH = 4
_HIDDEN_WORDS = 0.03
_RATE, _BATCH = 6e-3, 3_000
_NOTE_REPEATS = 4  # how much more the notes count than other text
_WIDTH, _HIDDEN, _LAYERS = 128, 160, 3


def new_network(words: Sequence[str]) -> Network:
    """An untrained network of the shipped size."""
    return Network(len(words), _WIDTH, _HIDDEN, _LAYERS)


def read(notes: Iterable[str], others: Iterable[str], vectors: Vectors, random: np.random.Generator) -> Arrays:
    """The vocabulary and the weights of a new network that has read these sentences."""
    corpus = TokenCorpus()
    sentences = np.concatenate([np.tile(corpus.add(notes), _NOTE_REPEATS), corpus.add(others)])
    if not len(sentences):
        raise InputError("the unlabelled text has no sentence to train on")
    words = choose_words(corpus, sentences)
    network = new_network(words)
    _start_from(vectors, network, words)
    _pretrain(network, Inputs(corpus, words), corpus.plan(sentences, _BATCH, random, 1))
    return {"words": pack_words(words), **weights_of(network)}


@torch.no_grad()
def _start_from(vectors: Vectors, network: Network, words: Sequence[str]) -> None:
    """Give each word that has a vector that vector as its embedding."""
    for row, word in enumerate(words, FIRST_WORD):
        if (vector := vectors.get(word)) is not None:
            network.table.weight[row, : vectors.size] = torch.from_numpy(vector) * _VECTOR_LENGTH


def _pretrain(network: Network, inputs: Inputs, plan: list[np.ndarray]) -> None:
    """Train all layers but the last to predict the next word forwards, and the one before backwards.

    The two directions are trained as separate towers, or each would read its answer from the other. A word is told
    only from the other words of its batch, which is far cheaper than from the whole vocabulary.
    """
    width, hidden = network.table.embedding_dim, network.lstm.hidden_size
    towers = nn.ModuleList(_tower(width, hidden, network.lstm.num_layers - 1) for _ in DIRECTIONS)
    heads = nn.ModuleList(nn.Linear(hidden, width) for _ in DIRECTIONS)

    def loss(batch: Batch) -> torch.Tensor:
        rows = inputs.noisy(batch, _HIDDEN_WORDS)
        choices, words = nn.functional.pad(inputs.words(batch), (1, 1), value=PADDING).unique(return_inverse=True)
        # One look-up for both, since each costs a gradient the size of the table.
        seen, offered = network.table(torch.cat([rows.flatten(), choices])).split([rows.numel(), len(choices)])
        tokens = seen.view(*rows.shape, width).sum(2)
        ways = zip(towers, heads, (tokens, tokens.flip(1)), (words[:, 2:], words[:, :-2].flip(1)), strict=True)
        with low_precision():
            losses = [
                nn.functional.cross_entropy((head(tower(read)[0]) @ offered.T).flatten(0, 1), following.flatten())
                for tower, head, read, following in ways
            ]
        return torch.stack(losses).mean()

    train("Reading the text", nn.ModuleList([network.table, towers, heads]), loss, inputs.corpus, plan, _RATE)
    _adopt(network.lstm, towers)


@torch.no_grad()
def _tower(width: int, hidden: int, layers: int) -> nn.LSTM:
    tower = nn.LSTM(width, hidden, layers, batch_first=True)
    for layer in range(layers):
        getattr(tower, f"bias_ih_l{layer}")[hidden : 2 * hidden] = 1  # the forget gate starts open
    return tower


@torch.no_grad()
def _adopt(lstm: nn.LSTM, towers: nn.ModuleList) -> None:
    """Copy the towers into the two directions of `lstm`, with zeros where one direction reads the other."""
    for way, (tower, suffix) in enumerate(zip(towers, DIRECTIONS, strict=True)):
        for name, learned in tower.named_parameters():
            own = getattr(lstm, name + suffix).zero_()
            (own if own.shape == learned.shape else own.chunk(2, 1)[way]).copy_(learned)
