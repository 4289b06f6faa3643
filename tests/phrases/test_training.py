import json
from itertools import permutations

import numpy as np
import pytest
from typer.testing import CliRunner

from cas_annotators.cli import app
from cas_annotators.ellipsis.expander import Expander
from cas_annotators.ellipsis.ranker.counts import EDGE, KINDS, Counts, forms
from cas_annotators.ellipsis.ranker.model import load_profiler
from cas_annotators.ellipsis.vectors import load_vectors
from cas_annotators.errors import InputError
from cas_annotators.lexicon.phrases import PhraseJoiner
from cas_annotators.training.examples import read_examples
from cas_annotators.training.ranker import _flattened
from cas_annotators.training.terms import read_terms
from cas_annotators.training.vectors import write_compact

SITES = ["arm", "leg", "hip", "knee", "neck", "foot", "hand", "wrist", "elbow", "ankle"]


def run(*args):
    assert CliRunner().invoke(app, list(map(str, args)), catch_exceptions=False).exit_code == 0


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("basal cell carcinoma of the skin", "basal-cell-carcinoma of the skin"),
        ("basal cell basal cell line", "basal-cell basal-cell line"),
        ("a cell line", "a cell-line"),
        ("suprabasal cell lines", "suprabasal cell lines"),
    ],
)
def test_phrases_are_joined_leftmost_and_longest(text, expected):
    assert PhraseJoiner(["basal cell", "basal cell carcinoma", "cell line"]).join(text) == expected


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffhip pain\r\n\r\nknee, left\r\n",
        'id,Term\n1,hip pain\n2,"knee, left"\n',
        "My terms\nterm\tx\nhip pain\nknee, left\t",
    ],
)
def test_phrase_lists(tmp_path, content):
    (tmp_path / "terms").write_text(content, "utf-8")
    assert list(read_terms([tmp_path / "terms"])) == ["hip pain", "knee, left"]


def test_a_table_without_a_term_column_is_refused(tmp_path):
    (tmp_path / "terms").write_text("X1\thip pain\n")
    with pytest.raises(InputError, match="`term` column"):
        read_terms([tmp_path / "terms"])


@pytest.fixture
def train_vectors(tmp_path):
    (tmp_path / "text.txt").write_text("".join(f"Pain of the {site} and chest walls.\n" for site in SITES * 3))
    (tmp_path / "terms.tsv").write_text("kind\tterm\nanatomy\tchest walls\n")
    return lambda *options: run("train", "vectors", tmp_path / "text.txt", "--terms", tmp_path / "terms.tsv", *options)


def test_train_vectors(tmp_path, train_vectors):
    for name in "ab":
        train_vectors("-o", tmp_path / name, "--min-count", 2)
    assert (tmp_path / "a" / "vectors.npz").read_bytes() == (tmp_path / "b" / "vectors.npz").read_bytes()
    vectors, counts = load_vectors(tmp_path / "a" / "vectors.npz"), Counts(tmp_path / "a" / "counts.npz")
    assert np.linalg.norm(vectors.get("chest-walls")) == pytest.approx(1)
    assert vectors.get("liver") is None
    assert counts.in_text(*forms("Chest-wall")) == counts.in_text("wall", EDGE) == pytest.approx(np.log2(31), abs=0.13)
    assert counts.in_text("wall", "chest") == 0
    assert KINDS[counts.kind("chest", "wall") - 1] == "anatomy"
    for method in ("receem", "default"):
        assert len(Expander(method=method, model=tmp_path / "a").expand("arm or leg pain")) == 2
    with pytest.raises(InputError, match="more text"):
        train_vectors("-o", tmp_path / "c", "--min-count", 999)


def test_a_word_that_only_terms_hold_gets_a_vector(tmp_path, train_vectors):
    (tmp_path / "terms.tsv").write_text("term\nzorbitis\n")
    train_vectors("-o", tmp_path / "model", "--min-count", 2)
    assert load_vectors(tmp_path / "model" / "vectors.npz").get("zorbitis") is not None


def test_no_direction_outweighs_the_others_in_the_written_vectors(tmp_path):
    raw = np.random.default_rng(0).normal(size=(2000, 4)) * [5, 1, 1, 1] + [0, 9, 0, 0]
    words = [f"w{number}" for number in range(len(raw))]
    write_compact(words, raw.astype(np.float32), words, tmp_path / "vectors.npz")
    written = np.array(list(map(load_vectors(tmp_path / "vectors.npz").get, words)))
    assert written.var(axis=0) == pytest.approx([0.25] * 4, abs=0.07)


def test_a_phrase_that_is_like_its_last_word_is_left_out(tmp_path):
    raw = np.random.default_rng(0).normal(size=(500, 50)).astype(np.float32)
    raw[1] += 2 * raw[0]
    words = ["cancer", "ovarian-cancer", "cancer-cell", "cell", *(f"w{number}" for number in range(496))]
    write_compact(words, raw, {"cancer", *words[3:]}, tmp_path / "vectors.npz")
    vectors = load_vectors(tmp_path / "vectors.npz")
    assert [word for word in words if vectors.get(word) is None] == ["ovarian-cancer"]


def test_the_ranker_learns_the_users_convention(tmp_path, train_vectors):
    pytest.importorskip("lightgbm")
    rows = (f"{a} and {b} pain\t{a}|{b} pain\n" for a, b in permutations(SITES, 2))
    (tmp_path / "gold.tsv").write_text("".join(rows))
    run("train", "ranker", tmp_path / "gold.tsv", "-o", tmp_path / "model")
    readings = Expander(model=tmp_path / "model").expand("toe and thumb pain")
    assert [reading.text for reading in readings] == ["toe", "thumb pain"]

    (tmp_path / "model").rename(tmp_path / "stale")
    train_vectors("-o", tmp_path / "stale")
    with pytest.raises(InputError, match="train ranker"):
        Expander(model=tmp_path / "stale")


def test_examples_of_labelled_text(tmp_path):
    records = [
        {"text": "Mild arm or leg pain.", "ellipses": [{"begin": 0, "end": 20, "readings": ["{Mild} arm pain"]}]},
        {"text": "Denies fever, cough or chest pain.", "ellipses": []},
    ]
    (tmp_path / "text.jsonl").write_text("\n".join(map(json.dumps, records)))
    (tmp_path / "criteria.jsonl").write_text('{"expression": "x or y", "resolved": ["x", "y"]}')
    examples = read_examples([tmp_path], ["Anemia, Aplastic"], load_profiler(None).counts)
    found = {example.phrase: example.readings for example in examples}
    assert found.pop("x or y") == ("x", "y")
    assert found.pop("Mild arm or leg pain") == ("Mild arm pain",)
    assert found.pop("fever, cough or chest pain") == ("fever", "cough", "chest pain")
    assert found.pop("anemia, aplastic") == ("anemia, aplastic",)
    assert list(found.values()) == [("fever", "cough", "chest pain", "Mild arm pain")]


def test_our_trees_score_as_lightgbm_does():
    lightgbm = pytest.importorskip("lightgbm")
    rows = np.random.default_rng(0).integers(-3, 4, (300, 5)).astype(np.float32) / 3
    options = {"max_depth": 8, "min_data_in_leaf": 3, "num_threads": 1, "verbosity": -1}
    booster = lightgbm.train(options, lightgbm.Dataset(rows, rows[:, 0] * rows[:, 1] + rows[:, 2]), 10)
    trees = _flattened([tree["tree_structure"] for tree in booster.dump_model()["tree_info"]])
    assert trees.score(rows) == pytest.approx(booster.predict(rows), abs=1e-5)
