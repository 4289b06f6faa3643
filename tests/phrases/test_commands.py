import json
import runpy
from collections import Counter

import numpy as np
import pytest
from typer.testing import CliRunner

from cas_annotators.cli import app
from cas_annotators.ellipsis.expander import Expander
from cas_annotators.errors import InputError
from cas_annotators.evaluation.gold_phrases import read_gold, read_gold_files
from cas_annotators.evaluation.phrases import estimate
from cas_annotators.mapping.cache import CACHE_VARIABLE

LINE = "arm or leg pain\tarm pain|leg pain\n"


def run(*args, stdin=None):
    return CliRunner().invoke(app, list(map(str, args)), input=stdin, catch_exceptions=False)


def test_arguments():
    assert run("expand", "arm or\tleg pain", "cough").stdout == LINE + "cough\tcough\n"


@pytest.mark.parametrize(
    "stdin", ["arm or leg pain", "\ufeffarm or leg pain\r\n\r\n", "\n arm or leg pain\t\r", '"arm or leg pain"\n']
)
def test_standard_input_as_people_save_it(stdin):
    assert run("expand", stdin=stdin.encode()).stdout == LINE


@pytest.mark.parametrize(("line", "cause"), [("7\tcough", "columns"), ("a|b", "|"), ("x" * 10_001, "limit")])
def test_a_bad_line_is_named_and_the_rest_go_on(line, cause):
    result = run("expand", stdin=f"{line}\narm or leg pain\n")
    assert (result.exit_code, result.stdout) == (1, LINE)
    assert "line 1" in result.stderr
    assert cause in result.stderr


def test_other_encodings_are_refused():
    with pytest.raises(InputError, match="UTF-8"):
        run("expand", stdin="arm or leg pain".encode("utf-16"))


def test_dictionary(tmp_path, monkeypatch):
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path))
    path = tmp_path / "terms.tsv"
    path.write_text("X1\tarm pain\nX2\tleg pain\nX3\tliver and kidney disease\n")
    assert run("expand", "--dictionary", path, "arm or leg pain", "liver and kidney disease", "zzz").stdout == (
        f"{LINE[:-1]}\tX1|X2\nliver and kidney disease\tliver and kidney disease\tX3\nzzz\tzzz\t\n"
    )


@pytest.mark.parametrize("binary", [False, True])
def test_a_word2vec_file_decides_the_conjuncts(tmp_path, binary):
    table = {"arm": [1, 0], "leg": [0, 1], "leg-pain": [1, 0.1]}
    numbers = (np.float32(row).tobytes() if binary else " ".join(map(str, row)).encode() for row in table.values())
    path = tmp_path / "vectors"
    path.write_bytes(b"3 2\n" + b"".join(b"%s %s\n" % (w.encode(), n) for w, n in zip(table, numbers, strict=True)))
    assert run("expand", "--method", "receem", "--vectors", path, "arm or leg pain").stdout.endswith("\tarm|leg pain\n")


@pytest.mark.parametrize(
    "content", [b"", b"arm 0.1 0.2\n", b"2 2\narm 0.1 0.2\nleg 0.100000 oops\n", b"9 2\narm 1 2\n"]
)
def test_a_broken_word2vec_file_is_refused(tmp_path, content):
    (tmp_path / "vectors.txt").write_bytes(content)
    with pytest.raises(InputError, match="word2vec"):
        Expander(method="receem", vectors=tmp_path / "vectors.txt")


def test_vectors_are_only_for_receem(tmp_path):
    with pytest.raises(InputError, match="receem"):
        Expander(vectors=tmp_path)


def test_an_unknown_or_broken_model_is_refused(tmp_path):
    np.savez(tmp_path / "ranker.npz", format=99)
    with pytest.raises(InputError, match="format 99"):
        Expander(model=tmp_path)
    (tmp_path / "ranker.npz").write_text("no model")
    with pytest.raises(InputError, match="not a model"):
        Expander(model=tmp_path)


def test_evaluate(tmp_path):
    (tmp_path / "gold.tsv").write_text(f"{LINE}hip and knee scars\thip scar|knee scars|scar\n")
    scores = json.loads(run("evaluate", "phrases", tmp_path, "--json").stdout)[str(tmp_path / "gold.tsv")]
    assert [e["value"] for e in scores["strict"].values()] == pytest.approx([3 / 4, 3 / 5, 2 / 3])
    assert [e["value"] for e in scores["number-insensitive"].values()] == pytest.approx([1, 4 / 5, 8 / 9])
    assert "0.889 (" in run("evaluate", "phrases", tmp_path / "gold.tsv").stdout


def test_intervals_agree_with_scipy():
    from scipy.stats import bootstrap

    right = np.random.default_rng(0).choice(3, 80, p=[0.1, 0.1, 0.8])
    ours = estimate((n, 2, 2) for n in right)["f1"]
    theirs = bootstrap([right / 2], np.mean, method="BCa", random_state=0).confidence_interval
    assert (ours.low, ours.high) == pytest.approx(tuple(theirs), abs=0.01)


@pytest.mark.parametrize("tallies", [[(2, 2, 2)], [(0, 1, 2)] * 3])
def test_equal_phrases_have_no_spread(tallies):
    f1 = estimate(tallies)["f1"]
    assert f1.low == f1.value == f1.high


@pytest.mark.parametrize(
    "content",
    [
        f"\ufeffPhrase\tReadings\r\n\t\r\n{LINE}",
        '"arm or leg pain"\t"arm pain | leg pain|"\tchecked',
        f"My gold\n\n{LINE}",
    ],
)
def test_gold_as_people_save_it(tmp_path, content):
    (tmp_path / "gold.tsv").write_text(content, "utf-8")
    assert [(row.phrase, row.readings) for row in read_gold(tmp_path / "gold.tsv")] == [
        ("arm or leg pain", ("arm pain", "leg pain"))
    ]


@pytest.mark.parametrize("content", ["", "arm|leg\tarm or leg", LINE.replace("\t", ","), f"{LINE}cough\n"])
def test_faulty_gold_is_refused(tmp_path, content):
    (tmp_path / "gold.tsv").write_text(content)
    with pytest.raises(InputError, match=r"gold\.tsv"):
        read_gold(tmp_path / "gold.tsv")


# The shipped ranker was trained on these phrases, so its floor only guards against a drift of the features from the
# model. Its accuracy is what benchmarks/phrases.py cross-validates.
@pytest.mark.parametrize(("method", "every", "floor"), [("receem", 1, 0.828), ("default", 6, 0.96)])
def test_pinned_scores(shared, method, every, floor):
    key, expander, counts = runpy.run_path(shared / "tools" / "score.py")["words"], Expander(method=method), Counter()
    for rows in read_gold_files([shared / "data" / "phrases"]).values():
        for row in rows[::every]:
            gold, got = set(map(key, row.readings)), {key(reading.text) for reading in expander.expand(row.phrase)}
            counts.update(right=2 * len(gold & got), all=len(gold) + len(got))
    assert counts["right"] / counts["all"] >= floor
