"""Score candidate links with a small network, and turn the scores into calibrated chances."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cas_annotators.coreference.mentions.context import ContextReader, Thing
from cas_annotators.coreference.mentions.relations import Floats, WordRelations
from cas_annotators.coreference.passes.evidence import Numbers, Pairs
from cas_annotators.coreference.passes.table import Pass
from cas_annotators.coreference.scorer import features
from cas_annotators.errors import InputError
from cas_annotators.models.store import Arrays, unpack_words

ARRAYS = ("marks", "comparisons", "thing_weights", "pair_weights", "hidden_biases", "output_weights", "output_bias")
# A long note is compared a block at a time, with the things just before it and the last of each of its heads.
_BLOCK, _LOOK_BACK = 120, 120


class Candidates(NamedTuple):
    """Possible links, and what the network reads of them."""

    things: Sequence[Thing]
    later: Numbers  # for each link, its two things
    earlier: Numbers
    passes: list[Pass]  # and the pass that would explain it
    comparisons: Mapping[str, NDArray[np.generic]]
    marks: list[list[str]]  # for each thing
    vectors: Floats


def candidates(things: Sequence[Thing], context: ContextReader, relations: WordRelations) -> Iterator[Candidates]:
    """The candidate links of a note, in the order of their later things."""
    document, resources = context.document, context.resources
    last: dict[str, int] = {}
    for start in range(0, len(things), _BLOCK):
        block, low = range(start, min(start + _BLOCK, len(things))), max(0, start - _LOOK_BACK)
        last.update((things[i].meaning.parse.head, i) for i in range(max(0, low - _BLOCK), low))
        far = {last[head] for i in block if (head := things[i].meaning.parse.head) in last}
        chosen = [*sorted(far), *range(low, block.stop)]
        pairs = Pairs([things[i] for i in chosen], len(chosen) - len(block), relations)
        for thing in pairs.involved:
            context.complete(thing)
        if pairs.involved:
            held, comparisons = features.compare(pairs, document, resources)
            names, firsts = list(held), np.argmax(list(held.values()), axis=0).tolist()
            marks = [features.marks(thing, document, resources) for thing in pairs.involved]
            vectors, (later, earlier) = features.word_vectors(pairs, relations), pairs.ends
            yield Candidates(pairs.involved, later, earlier, [names[i] for i in firsts], comparisons, marks, vectors)


def thing_table(found: Candidates, columns: Mapping[str, int]) -> Floats:
    """A row for each thing: a 1 in the column of each of its marks, and then its vectors."""
    width = len(columns) + found.vectors.shape[1]
    table = np.zeros((len(found.marks), width), np.float32)
    table.put([row * width + columns[m] for row, marks in enumerate(found.marks) for m in marks if m in columns], 1)
    table[:, len(columns) :] = found.vectors
    return table


class LinkScorer:
    """One hidden layer over the comparisons of a pair and the marks of both its things."""

    def __init__(self, arrays: Arrays) -> None:
        self._marks = {mark: column for column, mark in enumerate(unpack_words(arrays["marks"]))}
        self._comparisons = unpack_words(arrays["comparisons"])
        self._things, self._pairs, self._biases, self._output, self._bias = (
            arrays[name].astype(np.float32) for name in ARRAYS[2:]
        )

    def chances(self, found: Candidates) -> NDArray[np.float64]:
        """For each link, the chance that it is the one of its later thing. The rest is the chance that it has none."""
        try:
            compared = np.array([found.comparisons[name] for name in self._comparisons], np.float32)
        except KeyError:
            raise InputError("the coreference model is another release's; run `train coreference` again") from None
        table = thing_table(found, self._marks)
        used = np.flatnonzero(table.any(axis=0))  # a note has few of the marks
        as_later, as_earlier = table.take(used, 1) @ self._things.take(used, 1)
        hidden = compared.T @ self._pairs + (as_later + self._biases)[found.later] + as_earlier[found.earlier]
        odds = np.exp(np.minimum(np.maximum(hidden, 0) @ self._output + self._bias, 30), dtype=np.float64)
        return np.asarray(odds / (1 + np.bincount(found.later, odds))[found.later])
