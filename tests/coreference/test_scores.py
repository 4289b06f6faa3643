import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from cas_annotators.evaluation.chains import Evaluation, Tally, partition
from cas_annotators.files.i2b2 import TypedChain
from cas_annotators.note import Kind, Mention


def test_b_cubed_weighs_mentions_or_entities():
    tally = Tally()
    tally.add([frozenset("abcd"), frozenset("e")], [frozenset("ab"), frozenset("cd"), frozenset("e")])
    assert tally.score("muc").recall == pytest.approx(2 / 3)
    assert tally.score("bcub").recall == pytest.approx((4 * 0.5 + 1) / 5)
    assert tally.score("bcub_by_entity").recall == pytest.approx((0.5 + 1) / 2)
    assert tally.score("ceafe").precision == pytest.approx((2 / 3 + 1) / 3)


def test_chains_that_share_a_mention_are_one_entity():
    assert set(partition("abcd", ["ab", "bcx"])) == {frozenset("abc"), frozenset("d")}


def test_the_i2b2_scale_picks_whole_chains_by_type():
    kinds = [Kind.DISORDER, Kind.DISORDER, Kind.PRONOUN, Kind.TEST]
    mentions = [Mention(begin=i, end=i + 1, kind=kind) for i, kind in enumerate(kinds)]
    evaluation = Evaluation()
    evaluation.add(mentions, [[(0, 1), (1, 2), (2, 3)]], [[(0, 1), (1, 2)], [(2, 3), (3, 4)]])
    scores = evaluation.report()
    assert scores["conll"]["problem"]["muc"] == {"p": 1, "r": 1, "f1": 1}
    assert scores["i2b2"]["problem"]["muc"] == {"p": 1, "r": 0.5, "f1": 0.667}
    assert (scores["conll"]["test"]["ceafe"]["p"], scores["i2b2"]["test"]["ceafe"]["p"]) == (1, 0.667)


def test_a_chain_has_the_type_that_its_file_states():
    mentions = [Mention(begin=0, end=1, kind=Kind.TEST), Mention(begin=1, end=2, kind=Kind.TREATMENT)]
    chains = [TypedChain(Kind.TREATMENT, [(0, 1), (1, 2)])]
    evaluation = Evaluation()
    evaluation.add_typed(mentions, chains, chains)
    assert [evaluation.whole[name].score("muc").recall for name in ("test", "treatment")] == [0, 1]


def entities(chains):
    return [frozenset(map(tuple, chain)) for chain in chains]


def test_agrees_with_the_conll_reference_scorer(shared):
    checked = 0
    for case in json.loads((shared / "data/conll_scorer_cases.json").read_text()):
        if case["duplicate_mentions"]:  # `partition` leaves none
            continue
        tally = Tally()
        tally.add(entities(case["key"]), entities(case["response"]))
        for metric in case["expected"].keys() & {"muc", "bcub", "ceafe"}:
            score = tally.score(metric)
            found = {"recall": score.recall, "precision": score.precision, "f1": score.f1}
            assert found == pytest.approx(case["expected"][metric], abs=1e-4), (case["id"], metric)
            checked += 1
    assert checked >= 45


def score(shared, task, folder, *options):
    command = [sys.executable, shared / "tools/score.py", task, shared / "data" / folder, *options]
    path = {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    return json.loads(subprocess.run(command, env=os.environ | path, capture_output=True, check=True).stdout)


@pytest.mark.parametrize(
    ("folder", "method", "mean", "concepts", "precision"),
    [
        ("notes", "default", 0.945, 0.93, 0.965),
        ("human_chains", "default", 0.89, 0.85, 0.91),
        ("notes", "jindal-roth", 0.89, 0.87, 0.85),
    ],
)
def test_scores_with_given_mentions(shared, folder, method, mean, concepts, precision):
    scores = score(shared, "chains", folder, "--method", method)
    assert scores["all"]["mean"] >= mean
    assert scores["concepts"]["mean"] >= concepts
    assert scores["all"]["link_p"] >= precision


def test_scores_from_xmi(shared):
    scores = score(shared, "notes", "notes", "--only", "coreference")
    for tool in ("ctakes", "clamp"):
        assert scores[tool]["chains"]["all"]["mean"] >= 0.93
        assert scores[tool]["chains"]["all"]["link_p"] >= 0.955
        assert scores[tool]["unaligned"] <= 0.04
