"""RECEEM: Yuan et al., JAMIA 27(9), 2020. Unsupervised, on whole tokens only. docs/ellipsis.md lists what differs."""

import math
import re
from collections.abc import Iterator
from itertools import islice, pairwise

from cas_annotators.ellipsis.parse import Expansion
from cas_annotators.ellipsis.rebuild import MOST_READINGS
from cas_annotators.ellipsis.vectors import Vectors
from cas_annotators.note import Span

_TOKEN = re.compile(r",|(?:[^\s,]|(?<=\d),(?=\d{3}\b))+")
_CONJUNCTIONS = frozenset({",", "and", "or", "and/or", "/", "&"})
_ARTICLES = frozenset({"a", "an", "the"})
_LONGEST_CONJUNCT = 8
# The logarithm that stands for a coefficient of 0. It is finite, or one unknown word would zero every product.
_LOG_ZERO = -30.0
_START = -1
_Pair = tuple[int, int]  # how many tokens the conjuncts before and after a conjunction have


def expand(phrase: str, vectors: Vectors) -> tuple[Expansion, ...]:
    """The resolved conjuncts of `phrase`: the first `MOST_READINGS` paths through its graph."""
    chunks = _chunks(phrase)
    if len(chunks) < 2:
        return ()
    words = [[phrase[begin:end] for begin, end in chunk] for chunk in chunks]
    commas = [phrase[left[-1][1] : right[0][0]].split() in ([","], [",", "the"]) for left, right in pairwise(chunks)]
    pairs = best_pairs(words, commas, vectors)
    tokens = [token for chunk in chunks for token in (*chunk, None)]
    readings: dict[str, Expansion] = {}
    for path in islice(_paths(_graph([len(chunk) for chunk in chunks], pairs), len(tokens) - 1), MOST_READINGS):
        spans = [span for vertex in path if (span := tokens[vertex])]
        text = " ".join(phrase[begin:end] for begin, end in spans)
        readings.setdefault(text, Expansion(text, _joined(phrase, spans)))
    return tuple(readings.values())


def parallelism(left: list[str], right: list[str], vectors: Vectors) -> float:
    """Equation 1: the absolute cosine of two conjuncts, or 0 if either is out of the vocabulary."""
    a, b = (vectors.get("-".join(word.strip("-") for word in conjunct)) for conjunct in (left, right))
    return 0.0 if a is None or b is None else abs(float(a @ b))


def best_pairs(chunks: list[list[str]], commas: list[bool], vectors: Vectors) -> list[_Pair]:
    """Equation 2 by dynamic programming: the pair at each conjunction, such that their product is greatest.

    A chunk between two conjunctions is either one conjunct of both, or starts with a conjunct of the first and ends
    with a separate one of the second; but a bare comma (`commas`) cannot end a coordination that another follows.
    Ties go to one coordination, and then to short conjuncts.
    """
    best: dict[int, tuple[float, tuple[_Pair, ...]]] = {0: (0.0, ())}  # by the tokens of this chunk already taken
    for place, (left, right) in enumerate(pairwise(chunks)):
        reached: dict[int, tuple[float, tuple[_Pair, ...]]] = {}
        inner = place + 2 < len(chunks)
        for after in [len(right)] if inner and commas[place] else _sizes(right, inner=inner):
            for before in _sizes(left, inner=place > 0):
                coefficient = parallelism(left[-before:], right[:after], vectors)
                gain = math.log(coefficient) if coefficient else _LOG_ZERO
                for taken, (total, pairs) in best.items():
                    fits = taken + before <= len(left) or taken == before == len(left)
                    if fits and (after not in reached or total + gain > reached[after][0]):
                        reached[after] = total + gain, (*pairs, (before, after))
        best = reached
    return list(max(best.values(), key=lambda entry: entry[0])[1])


def _sizes(chunk: list[str], *, inner: bool) -> list[int]:
    sizes = list(range(1, min(len(chunk), _LONGEST_CONJUNCT) + 1))
    return list(dict.fromkeys([len(chunk), *sizes])) if inner else sizes


def _chunks(phrase: str) -> list[list[Span]]:
    """The tokens between conjunctions, less articles. A run of conjunctions is one."""
    chunks: list[list[Span]] = [[]]
    for token in _TOKEN.finditer(phrase):
        if token[0].lower() in _CONJUNCTIONS:
            chunks.append([])
        else:
            chunks[-1].append(token.span())
    return [
        [span for place, span in enumerate(chunk) if not _is_article(phrase, chunk, place)] for chunk in chunks if chunk
    ]


def _is_article(phrase: str, chunk: list[Span], place: int) -> bool:
    word = phrase[slice(*chunk[place])]
    return word in _ARTICLES and place < len(chunk) - 1 and (word != "a" or place == 0)


def _graph(lengths: list[int], pairs: list[_Pair]) -> dict[int, list[int]]:
    """The successors of each vertex. Tokens and conjunctions are numbered in order, and the last vertex is the end."""
    successors = {vertex: [vertex + 1] for vertex in range(_START, sum(lengths) + len(lengths) - 1)}
    predecessors = {vertex + 1: [vertex] for vertex in successors}
    conjunction = -1
    for length, (before, after) in zip(lengths, pairs, strict=False):
        conjunction += length + 1
        # What leads into the first conjunct also leads into the second...
        predecessors[conjunction + 1] = list(predecessors[conjunction - before])
        for source in predecessors[conjunction + 1]:
            successors[source].append(conjunction + 1)
        # ...and what led into the conjunction goes on to where the second conjunct does.
        target = conjunction + after + 1
        for source in predecessors.pop(conjunction):
            successors[source][successors[source].index(conjunction)] = target
            predecessors[target].append(source)
    return successors


def _paths(successors: dict[int, list[int]], end: int) -> Iterator[tuple[int, ...]]:
    stack: list[tuple[int, ...]] = [(_START,)]
    while stack:
        path = stack.pop()
        if path[-1] == end:
            yield path[1:-1]
        else:
            stack += [(*path, vertex) for vertex in reversed(successors[path[-1]])]


def _joined(phrase: str, spans: list[Span]) -> tuple[Span, ...]:
    fragments = spans[:1]
    for begin, end in spans[1:]:
        fragments.append((fragments.pop()[0] if phrase[fragments[-1][1] : begin].isspace() else begin, end))
    return tuple(fragments)
