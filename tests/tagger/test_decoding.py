import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cas_annotators.ellipsis.tagger.decoding import Allowed, decode, fit_of
from cas_annotators.ellipsis.tagger.tokens import Tag

LETTERS = {".": Tag.OUTSIDE, "o": Tag.OPTIONAL, "S": Tag.SHARED, "F": Tag.FIRST, "I": Tag.INSIDE, "&": Tag.JOIN}
FREE = Allowed(open=True, close=True, join=True)


def probabilities(tags, sureness=0.99):
    rows = np.full((len(tags), len(Tag)), (1 - sureness) / 5, np.float32)
    rows[range(len(tags)), [LETTERS[tag] for tag in tags]] = sureness
    return rows


def shapes(rows, allowed=lambda _: FREE):
    return [(found.begin, found.end, found.coordinations) for found in decode(rows, allowed)]


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        (".....", []),
        (".F&FS.", [(1, 5, (((1, 2), (3, 4)),))]),
        ("SFI&&F", [(0, 6, (((1, 3), (5, 6)),))]),
        ("F&FF&FS", [(0, 7, (((0, 1), (2, 3)), ((3, 4), (5, 6))))]),
        ("F&FS.SF&F", [(0, 4, (((0, 1), (2, 3)),)), (5, 9, (((6, 7), (8, 9)),))]),
        ("oF&FSoo", [(1, 5, (((1, 2), (3, 4)),))]),
        ("SoF&F", [(0, 5, (((2, 3), (4, 5)),))]),
    ],
)
def test_sure_tags_give_their_structure(tags, expected):
    assert shapes(probabilities(tags)) == expected


def test_a_doubtful_ellipsis_keeps_its_edges():
    rows = 0.4 * probabilities("SF&FS") + 0.6 * probabilities(".....")
    (found,) = decode(rows, lambda _: FREE)
    assert (found.begin, found.end) == (0, 5)
    assert fit_of(rows[0].tolist(), 0.4, Tag.SHARED) > 0.9


def test_an_expression_does_not_end_on_a_token_that_may_not_end_one():
    ((_, end, _),) = shapes(probabilities("F&FSS"), lambda i: Allowed(open=True, close=i != 4, join=True))
    assert end == 4


@given(st.lists(st.tuples(st.lists(st.floats(0.001, 1), min_size=6, max_size=6), st.booleans()), min_size=1))
def test_any_probabilities_give_well_formed_expressions(tokens):
    rows = np.array([row for row, _ in tokens], np.float32) ** 4
    done = 0
    for found in decode(rows / rows.sum(1, keepdims=True), lambda i: Allowed(True, True, tokens[i][1])):
        edges = [edge for conjuncts in found.coordinations for conjunct in conjuncts for edge in conjunct]
        assert [done, found.begin, *edges, found.end] == sorted([done, found.begin, *edges, found.end])
        for conjuncts in found.coordinations:
            assert len(conjuncts) > 1
            assert all(tokens[end][1] for _, end in conjuncts[:-1])
        done = found.end
    assert done <= len(tokens)
