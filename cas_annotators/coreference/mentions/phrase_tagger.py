"""Find the phrases that name a problem, test or treatment, with a small convolutional network over a note's words."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import count
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from cas_annotators.coreference.mentions.items import CONCEPTS, Type
from cas_annotators.coreference.mentions.note_words import NoteWords
from cas_annotators.coreference.mentions.relations import Floats, WordRelations, unit_rows
from cas_annotators.models.store import Arrays
from cas_annotators.note import Kind, Mention

ARRAYS = ("tagger_vectors", "tagger_spellings", "tagger_flags", "tagger_layers", "tagger_biases", "tagger_output")
SPELLINGS = 3000  # buckets for words and their endings
REACHES = (1, 2, 1, 3)  # how far each layer looks, in words
_UPSTREAM = {
    Kind.DISORDER: 0, Kind.FINDING: 1, Kind.LAB: 2, Kind.TEST: 2, Kind.TREATMENT: 3, Kind.PROCEDURE: 4, Kind.DRUG: 5,
    Kind.ANATOMY: 6,
}  # fmt: skip
_FIRST, _LAST, _MARKED_ELSEWHERE, _OPENS, _HEADING, _LABEL, _JOINED, _SECTION = range(7, 15)
_SECTIONS = ("examination", "results", "medications", "diagnoses", "procedures", "past", "social", "allergies")
FLAGS = _SECTION + len(_SECTIONS)
_LEAST_INSIDE = 0.4
_PIECE, _MARGIN = 4000, sum(REACHES)  # words


class TaggedPhrase(NamedTuple):
    """The phrase `words[first:stop]`, and how surely its last word belongs to one."""

    first: int
    stop: int
    type: Type
    belief: float


class TaggerInput(NamedTuple):
    """For each word: its row in `WordRelations` and its two buckets, and its flags."""

    ids: NDArray[np.intp]
    flags: Floats


@lru_cache(maxsize=50_000)
def _buckets(word: str) -> tuple[int, int]:
    word = "0" if word[0].isdigit() else word
    return _bucket(word), _bucket(f"-{word[-3:]}")


def _bucket(spelling: str) -> int:
    return crc32(spelling.encode(errors="replace")) % SPELLINGS


def word_table(relations: WordRelations, rows: NDArray[np.intp]) -> Floats:
    """All that is known of each of these words."""
    return np.hstack([unit_rows(relations.meaning[rows]), relations.usage[rows], relations.term_kinds[rows] / 2])


def tagger_input(document: NoteWords, mentions: Iterable[Mention], relations: WordRelations) -> TaggerInput:
    """What the network sees. It has no capitals and no line ends, so that layout does not matter."""
    words, analysis = document.words, document.analysis
    distinct = dict(zip(document.vocabulary, count(), strict=False))
    which = np.array(list(map(distinct.__getitem__, words)), np.intp)
    ids = np.array([relations.rows(distinct), *zip(*map(_buckets, distinct), strict=True)]).T[which]
    flags = np.zeros((len(words), FLAGS), np.float32)
    marked = set()
    for mention in mentions:
        first, stop = document.covering(mention.begin, mention.end)
        if first < stop and mention.kind in _UPSTREAM:
            flags[first:stop, _UPSTREAM[mention.kind]] = 1
            if mention.kind is not Kind.ANATOMY:
                flags[first, _FIRST] = flags[stop - 1, _LAST] = 1
                marked.add(words[stop - 1])
    flags[document.positions(marked), _MARKED_ELSEWHERE] = 1
    flags[[start for start in document.sentence_starts if start < len(words)], _OPENS] = 1
    flags[list(document.headings), _HEADING] = 1
    flags[[word for label in analysis.labels for word in range(*document.covering(*label))], _LABEL] = 1
    flags[1:, _JOINED] = [document.text[end] == "-" for end in document.ends[:-1]]
    for section in analysis.sections:
        if section.kind in _SECTIONS:
            flags[slice(*document.covering(section.begin, section.end)), _SECTION + _SECTIONS.index(section.kind)] = 1
    return TaggerInput(ids, flags)


class PhraseTagger:
    """Gives each word a type or none, and says whether it starts a phrase. Upstream's mentions are its evidence."""

    def __init__(self, arrays: Arrays, relations: WordRelations) -> None:
        self._relations = relations
        self._vectors, self._spellings, self._flags, self._layers, self._biases, self._output = (
            arrays[name].astype(np.float32) for name in ARRAYS
        )

    def tag(self, document: NoteWords, mentions: Iterable[Mention]) -> list[TaggedPhrase]:
        """The phrases, in text order. None crosses a sentence's end or a bracket."""
        if not document.words:
            return []
        ids, flags = tagger_input(document, mentions, self._relations)
        pieces = []
        for start in range(0, len(ids), _PIECE):
            around = slice(max(0, start - _MARGIN), start + _PIECE + _MARGIN)
            pieces.append(self._scores(ids[around], flags[around])[start - around.start :][:_PIECE])
        scores = np.vstack(pieces)
        chances = np.exp(scores[:, :-1] - scores[:, :-1].max(axis=1, keepdims=True))
        chances /= chances.sum(axis=1, keepdims=True)
        belief = 1 - chances[:, 0]
        inside = belief > _LEAST_INSIDE
        inside[document.positions(set("()[]:;"))] = False
        opens = inside & ((scores[:, -1] > 0) | (flags[:, _OPENS] > 0) | np.append(True, ~inside[:-1]))
        firsts, lasts = np.flatnonzero(opens), np.flatnonzero(inside & np.append(opens[1:] | ~inside[1:], True))
        if not len(firsts):
            return []
        types = np.add.reduceat(chances[:, 1:] * inside[:, None], firsts).argmax(axis=1).tolist()
        found = zip(firsts.tolist(), (lasts + 1).tolist(), types, belief[lasts].tolist(), strict=True)
        return [TaggedPhrase(first, stop, CONCEPTS[type_], sure) for first, stop, type_, sure in found]

    def _scores(self, ids: NDArray[np.intp], flags: Floats) -> Floats:
        rows, which = np.unique(ids[:, 0], return_inverse=True)
        state = (word_table(self._relations, rows) @ self._vectors)[which]
        state += flags @ self._flags
        state += self._spellings[ids[:, 1]] + self._spellings[ids[:, 2]]
        for reach, (left, own, right), bias in zip(REACHES, self._layers, self._biases, strict=True):
            change = state @ own
            change += bias
            change[reach:] += state[:-reach] @ left
            change[:-reach] += state[reach:] @ right
            state += np.maximum(change, 0, out=change)
        return np.asarray(state @ self._output)
