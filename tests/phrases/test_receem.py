import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cas_annotators.ellipsis import receem
from cas_annotators.ellipsis.expander import Expander
from cas_annotators.ellipsis.vectors import Vectors


def vectors_of(table):
    return Vectors({word: row for row, word in enumerate(table)}, np.array(list(table.values()), float))


TOY = vectors_of({"oral": [1, 0], "basal": [1, 3], "basal-cell": [-2, -1], "cell": [0, 1]})


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("breast and ovarian cancer", "breast cancer|ovarian cancer"),
        ("familial breast and ovarian cancers", "familial breast cancers|familial ovarian cancers"),
        (
            "abnormalities of eyes, nervous system, and kidneys",
            "abnormalities of eyes|abnormalities of nervous system|abnormalities of kidneys",
        ),
        (
            "pancreatic, basal cell, and cervical carcinomas",
            "pancreatic carcinomas|basal cell carcinomas|cervical carcinomas",
        ),
        ("Type I or II diabetes mellitus", "Type I diabetes mellitus|Type II diabetes mellitus"),
        (
            "control, E2-treated, and TAM-treated ER+ and ER- cells",
            "control ER+ cells|control ER- cells|E2-treated ER+ cells|E2-treated ER- cells"
            "|TAM-treated ER+ cells|TAM-treated ER- cells",
        ),
        ("breast and squamous cell neoplasms", "breast neoplasms|squamous cell neoplasms"),
    ],
)
@pytest.mark.parametrize("method", ["receem", "default"])
def test_the_papers_examples(phrase, expected, method):
    assert "|".join(reading.text for reading in Expander(method=method).expand(phrase)) == expected


def test_the_most_parallel_pair_is_chosen():
    # The paper's example, with coefficients in the order that it reports.
    vectors = vectors_of(
        {"breast": [1, 0], "squamous": [1, 2], "squamous-cell": [2, 1], "squamous-cell-neoplasms": [1, 1]}
    )
    phrase, expected = "breast and squamous cell neoplasms", ["breast neoplasms", "squamous cell neoplasms"]
    assert [reading.text for reading in receem.expand(phrase, vectors)] == expected
    assert [reading.text for reading in Expander().expand(phrase)] == expected


def test_the_papers_limits_are_kept():
    expander = Expander(method="receem")
    assert len(expander.expand("hand, foot and mouth disease")) == 3
    assert [reading.text for reading in expander.expand("hypo or hyperglycemia")] == ["hypo", "hyperglycemia"]


def test_the_coefficient_is_the_absolute_cosine_and_zero_out_of_vocabulary():
    assert receem.parallelism(["Oral"], ["basal", "cell"], TOY) == pytest.approx(2 / 5**0.5)
    assert receem.parallelism(["oral"], ["cell", "tumor"], TOY) == 0


def test_an_unknown_word_does_not_hide_the_rest_of_the_product():
    readings = receem.expand("zzz, oral and basal cell tumor", TOY)
    assert [reading.text for reading in readings] == ["zzz tumor", "oral tumor", "basal cell tumor"]
    assert readings[1].fragments == ((5, 9), (25, 30))


@given(st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=3), min_size=2, max_size=4), st.integers(0, 99))
def test_dynamic_programming_finds_the_greatest_product(chunks, seed):
    keys = ["-".join(words) for size in (1, 2, 3) for words in itertools.product("abc", repeat=size)]
    vectors = vectors_of(dict(zip(keys, np.random.default_rng(seed).normal(size=(len(keys), 4)), strict=True)))
    sides = list(itertools.pairwise(chunks))

    def product(pairs):
        return math.prod(
            receem.parallelism(left[-i:], right[:j], vectors)
            for (left, right), (i, j) in zip(sides, pairs, strict=True)
        )

    def allowed(pairs):
        inner = zip(chunks[1:], pairs, pairs[1:], strict=False)
        return all(j + i <= len(chunk) or i == j == len(chunk) for chunk, (_, j), (i, _) in inner)

    options = [list(itertools.product(range(1, len(a) + 1), range(1, len(b) + 1))) for a, b in sides]
    best = receem.best_pairs(chunks, [False] * len(sides), vectors)
    assert allowed(best)
    assert product(best) == pytest.approx(max(map(product, filter(allowed, itertools.product(*options)))))
