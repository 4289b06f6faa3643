"""Train phrase2vec as Yuan et al. (2020) did: join known phrases in a corpus, then run skip-gram over it."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain, count
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec
from numpy.typing import NDArray

from cas_annotators.ellipsis.vectors import unit
from cas_annotators.errors import InputError
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.lexicon.phrases import PhraseJoiner
from cas_annotators.models.store import pack_words, write_arrays
from cas_annotators.training.corpus import Corpus, split_words

WINDOW = 5
DIMENSIONS = 100
_MOST_WORDS = 130_000
_COMMON = 20_000  # by rank. Rarer phrases have poor vectors, which draw shared words into the conjuncts
_LIKE_ITS_HEAD = 0.4  # a cosine. So does a phrase that says little more than its last word: "ovarian cancer"
_LEAST_COLLOCATION_COUNT = 12
_LEAST_COHESION = 0.25


def collocations(corpus: Corpus) -> set[str]:
    """Pairs of content words that keep together, by normalised pointwise mutual information.

    They stand in for the paper's PubMed Phrases, which were also mined from the corpus.
    """
    function_words = Knowledge().words("function_words")
    is_content = np.array([word[0].isalpha() and word not in function_words for word in corpus.words])
    pairs, counts = corpus.ngrams(2, _LEAST_COLLOCATION_COUNT)
    joint = np.log(counts / len(corpus.ids))
    apart = np.log(np.bincount(corpus.ids)[pairs] / len(corpus.ids)).sum(axis=1)
    kept = is_content[pairs].all(axis=1) & (apart / joint - 1 >= _LEAST_COHESION)
    return {f"{corpus.words[a]} {corpus.words[b]}" for a, b in pairs[kept]}


class _Passes:
    """The corpus once for each pass of gensim. Paragraphs take turns at having their phrases joined, so that a word
    which mostly stands inside phrases ("myocardial") still gets a good vector of its own."""

    def __init__(self, corpus: Corpus, joiner: PhraseJoiner) -> None:
        self._corpus, self._joiner, self._seeds = corpus, joiner, count()

    def __iter__(self) -> Iterator[list[str]]:
        for i, words in enumerate(self._corpus.shuffled(next(self._seeds))):
            yield self._joiner.join(" ".join(words)).split() if i % 3 else words


def train_vectors(
    paragraphs: Iterable[str], phrases: Collection[str], target: Path, *, epochs: int, min_count: int, jobs: int
) -> int:
    """Write the vectors, a byte a number, and return how many there are. One job gives equal bytes every time."""
    # The phrases are text too, twice, so that the words of rare terms get vectors.
    corpus = Corpus.of(map(split_words, chain(paragraphs, phrases, phrases)))
    known = {" ".join(words) for words in map(split_words, phrases) if len(words) > 1 and words[-1] not in ".,;:()"}
    passes = _Passes(corpus, PhraseJoiner(known | collocations(corpus)))
    model = Word2Vec(
        sg=1, window=WINDOW, vector_size=DIMENSIONS, sample=1e-4, min_count=min_count, epochs=epochs, workers=jobs
    )
    model.build_vocab(passes)
    if not len(model.wv):
        raise InputError(f"no word occurs {min_count} times in the text; give more text or a lower --min-count")
    model.train(passes, total_examples=model.corpus_count, epochs=epochs)
    return write_compact(model.wv.index_to_key, model.wv.vectors, set(corpus.words), target)


def write_compact(words: list[str], vectors: NDArray[np.float32], unjoined: Collection[str], target: Path) -> int:
    """Write the vectors, which come commonest first, but for long numbers and for phrases that would mislead."""
    vectors = _whitened(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
    ranks = {word: rank for rank, word in enumerate(words)}

    def is_wanted(word: str) -> bool:
        if word in unjoined:
            return not (word.isdigit() and len(word) > 2)
        head = ranks.get(word.rpartition("-")[2])
        return ranks[word] < _COMMON and (
            head is None or float(unit(vectors[ranks[word]]) @ unit(vectors[head])) < _LIKE_ITS_HEAD
        )

    kept = [ranks[word] for word in filter(is_wanted, words)][:_MOST_WORDS]
    scales = np.abs(vectors[kept]).max(axis=1, keepdims=True).clip(1e-9)
    quantised = np.round(vectors[kept] / scales * 127).astype(np.int8)
    write_arrays(target, {"words": pack_words([words[rank] for rank in kept]), "vectors": quantised})
    return len(kept)


def _whitened(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Centred, or all rare words would look alike, and of equal variance in every direction, or topic would decide."""
    common = vectors[:_COMMON].astype(np.float64)
    mean = common.mean(axis=0)
    variances, axes = np.linalg.eigh((common - mean).T @ (common - mean) / len(common))
    # Few words cannot tell the variance of every direction, so they are whitened less.
    variances += variances.mean() * len(variances) / len(common) + 1e-12
    whitened: NDArray[np.float32] = ((vectors - mean) @ (axes / np.sqrt(variances)) @ axes.T).astype(np.float32)
    return whitened
