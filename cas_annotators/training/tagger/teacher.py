"""A large pretrained encoder that learns the labels better than the tagger can, and then labels more text for it."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging

from cas_annotators.ellipsis.tagger.tokens import Tag
from cas_annotators.errors import InputError
from cas_annotators.training.tagger.corpus import Batch, TokenCorpus
from cas_annotators.training.tagger.learning import loss_against
from cas_annotators.training.tagger.loop import low_precision, shown, train

_LAYERS, _FROZEN_LAYERS = 9, 2  # the top layers know more of their own task than of syntax, and cost time
_PIECES, _MOST_PIECES = 5, 510  # word pieces kept of a token, and of a sentence
_LONGEST_ACRONYM = 4
_HEAD_GAIN = 12  # under Adam, this gives the new last layer that many times the learning rate
_EPOCHS, _RATE = 2, 1e-4
_LEARNING_BATCH, _LABELLING_BATCH = 800, 1_500  # tokens


class Teacher(nn.Module):
    """An encoder like RoBERTa, by hub name or folder, with a score for each tag."""

    def __init__(self, name: str) -> None:
        super().__init__()
        logging.set_verbosity_error()  # it would list the weights of the model's unused heads
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(name)
            self.encoder = AutoModel.from_pretrained(name, use_safetensors=True, attention_probs_dropout_prob=0).float()
        except (OSError, ValueError, TypeError):
            raise InputError(f"{name}: not a RoBERTa model with safetensors weights, in a folder or in reach") from None
        self.name = name
        self.encoder.encoder.layer = self.encoder.encoder.layer[:_LAYERS]
        self.encoder.embeddings.requires_grad_(False)
        self.encoder.encoder.layer[:_FROZEN_LAYERS].requires_grad_(False)
        self.output = nn.Linear(self.encoder.config.hidden_size, len(Tag))
        nn.init.normal_(self.output.weight, std=0.02 / _HEAD_GAIN)
        nn.init.zeros_(self.output.bias)
        self._pieces = cache(self._split)

    def forward(self, corpus: TokenCorpus, batch: Batch) -> torch.Tensor:
        """Tag scores of shape (sentence, token, tag), each read at the token's first piece."""
        rows, firsts = zip(*map(self._encode, corpus.spelled(batch)), strict=True)
        padding = self._tokenizer.pad_token_id
        pieces = pad_sequence(rows, batch_first=True, padding_value=padding)
        with low_precision():
            states = self.encoder(pieces, attention_mask=pieces != padding).last_hidden_state
        return _HEAD_GAIN * self.output(states.float().take_along_dim(pad_sequence(firsts, True)[..., None], 1))

    def learn(
        self, corpus: TokenCorpus, sentences: np.ndarray, answers: torch.Tensor, random: np.random.Generator
    ) -> None:
        """Learn the `answers` of `sentences`. To save time, one with no ellipsis comes up in only one epoch."""
        elliptical = corpus.sums(answers[:, Tag.JOIN], sentences) > 0
        plan = []
        for plain in np.array_split(random.permutation(sentences[~elliptical]), _EPOCHS):
            plan += corpus.plan(np.concatenate([sentences[elliptical], plain]), _LEARNING_BATCH, random, 1)
        loss = loss_against(answers, partial(self.forward, corpus))
        train("Training the teacher", self, loss, corpus, plan, _RATE)

    @torch.no_grad()
    def label(self, corpus: TokenCorpus, sentences: np.ndarray, random: np.random.Generator) -> torch.Tensor:
        """For each token of the corpus, the probability of each tag; zeros outside `sentences`."""
        found = torch.zeros(len(corpus.tokens), len(Tag))
        with low_precision():  # around the whole loop, so that the weights are converted once
            for batch in shown("Labelling more text", corpus, corpus.plan(sentences, _LABELLING_BATCH, random, 1)):
                found[batch.places[batch.real]] = self.forward(corpus, batch).float().softmax(-1)[batch.real]
        return found

    def _encode(self, tokens: Sequence[str]) -> tuple[torch.Tensor, torch.Tensor]:
        pieces, firsts = [self._tokenizer.cls_token_id], []
        for token in (f" {tokens[0]}", *tokens[1:]):
            firsts.append(min(len(pieces), _MOST_PIECES))
            pieces += self._pieces(token)
        return torch.tensor([*pieces[:_MOST_PIECES], self._tokenizer.sep_token_id]), torch.tensor(firsts)

    def _split(self, token: str) -> list[int]:
        word = token.strip()
        if word.isupper() and len(word) > _LONGEST_ACRONYM:
            word = word.lower()
        pieces: list[int] = self._tokenizer.encode(" " * token[0].isspace() + word, add_special_tokens=False)
        return pieces[:_PIECES]
