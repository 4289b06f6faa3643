"""A large pretrained encoder that learns the labels well, and then labels plain text for the small tagger."""

from copy import deepcopy

import numpy as np
import torch
from torch import nn
from transformers import AutoTokenizer, RobertaForMaskedLM

from cas_annotators.ellipsis.running.tokens import Tag
from cas_annotators.training.tagger.corpus import DEVICE, Batch, Corpus
from cas_annotators.training.tagger.descent import descend, labelled_loss

STATE_WIDTH = 128

_PIECES = 6  # word pieces kept of a token
_MOST_PIECES = 512
_MASKED = 0.2
_READING_BATCH = 40_000 if DEVICE == "cuda" else 2_000


class Teacher:
    """A RoBERTa model, by hub name or folder, over the tokens of `corpus`."""

    def __init__(self, name: str, corpus: Corpus, random: np.random.Generator) -> None:
        self._corpus, self._random = corpus, random
        self._tokenizer = AutoTokenizer.from_pretrained(name)
        self._model = RobertaForMaskedLM.from_pretrained(name).float().to(DEVICE)
        spelled = [" " * token[:1].isspace() + token.strip() for token in corpus.numbers]
        pieces = self._tokenizer(spelled, add_special_tokens=False)["input_ids"]
        self._pieces = torch.tensor([(row + [-1] * _PIECES)[:_PIECES] for row in pieces], device=DEVICE)
        self._taggers: list[nn.ModuleList] = []

    def adapt(self, sentences: np.ndarray, epochs: int) -> None:
        """Learn the language of `sentences` by filling in masked tokens."""

        def loss(batch: Batch) -> torch.Tensor:
            pieces, _ = self._encode(batch)
            draw = torch.rand(pieces.shape, device=DEVICE)
            chosen = (draw < _MASKED) & (pieces != self._tokenizer.pad_token_id)
            masked = pieces.masked_fill(chosen & (draw < 0.9 * _MASKED), self._tokenizer.mask_token_id)
            states = self._run(self._model.roberta, masked)
            with _low_precision():
                return nn.functional.cross_entropy(self._model.lm_head(states[chosen]), pieces[chosen])

        plan = self._corpus.plan(sentences, 12_000, self._random, epochs)
        descend("Adapting the teacher", self._model, loss, self._corpus, plan, 2e-4)

    def learn(self, sentences: np.ndarray, tags: torch.Tensor, weights: torch.Tensor, epochs: int) -> None:
        """Fine-tune one more copy of the encoder on labelled sentences; the copies' answers are averaged."""
        encoder = deepcopy(self._model.roberta)
        tagger = nn.ModuleList([encoder, nn.Linear(encoder.config.hidden_size, len(Tag))]).to(DEVICE)

        def loss(batch: Batch) -> torch.Tensor:
            scores = tagger[1](self._states(encoder, batch))
            return labelled_loss(scores, tags[batch.places], weights[batch.places] * batch.real)

        plan = self._corpus.plan(sentences, 1_600, self._random, epochs)
        descend("Teaching the teacher", tagger, loss, self._corpus, plan, 7e-5)
        self._taggers.append(tagger)

    @torch.no_grad()
    def label(self, sentences: np.ndarray) -> torch.Tensor:
        """For each token of the corpus, the probability of each tag; zeros outside `sentences`."""
        found = torch.zeros(len(self._corpus.tokens), len(Tag), device=DEVICE)
        for batch in self._corpus.batches(self._corpus.plan(sentences, _READING_BATCH, self._random)):
            votes = [head(self._states(encoder, batch)).softmax(-1) for encoder, head in self._taggers]
            found[batch.places[batch.real]] = torch.stack(votes).mean(0)[batch.real]
        return found

    @torch.no_grad()
    def describe(self, sentences: np.ndarray) -> torch.Tensor:
        """For each token of the corpus, the main components of its state two thirds up the adapted encoder."""
        encoder = deepcopy(self._model.roberta).eval()
        del encoder.encoder.layer[max(1, len(encoder.encoder.layer) * 2 // 3) :]
        plan = self._corpus.plan(sentences, _READING_BATCH, self._random)
        sample = torch.cat([self._states(encoder, batch)[batch.real] for batch in self._corpus.batches(plan[:8])])
        mean = sample.mean(0)
        variances, axes = torch.linalg.eigh(torch.cov(sample.T))
        whitening = axes[:, -STATE_WIDTH:] / variances[-STATE_WIDTH:].clamp(min=1e-6).sqrt()
        found = torch.zeros(len(self._corpus.tokens), STATE_WIDTH, dtype=torch.float16, device=DEVICE)
        for batch in self._corpus.batches(plan):
            found[batch.places[batch.real]] = ((self._states(encoder, batch)[batch.real] - mean) @ whitening).half()
        return found

    def _encode(self, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
        """The word pieces of each sentence, and the column of each token's first piece."""
        cells = self._pieces[self._corpus.tokens_of(batch)].flatten(1)
        used = cells >= 0
        columns = used.cumsum(1).clamp(max=_MOST_PIECES - 2)
        width = min(-(-(int(columns.max()) + 2) // 8) * 8, _MOST_PIECES)
        pieces = torch.full((len(cells), width), self._tokenizer.pad_token_id, device=DEVICE)
        pieces.scatter_(1, columns * used, cells)
        pieces[:, 0] = self._tokenizer.cls_token_id
        pieces.scatter_(1, columns[:, -1:] + 1, self._tokenizer.sep_token_id)
        return pieces, columns[:, ::_PIECES]

    def _run(self, encoder: nn.Module, pieces: torch.Tensor) -> torch.Tensor:
        with _low_precision():
            return encoder(pieces, attention_mask=pieces != self._tokenizer.pad_token_id).last_hidden_state.float()

    def _states(self, encoder: nn.Module, batch: Batch) -> torch.Tensor:
        pieces, firsts = self._encode(batch)
        return self._run(encoder, pieces).take_along_dim(firsts[..., None], 1)


def _low_precision() -> torch.autocast:
    return torch.autocast(DEVICE, torch.bfloat16, enabled=DEVICE == "cuda")
