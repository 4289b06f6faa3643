import json
import shutil

import pytest
from export_support import TEXT, enriched, export, problems, write
from typer.testing import CliRunner

from cas_annotators import InputError
from cas_annotators.cli import app
from cas_annotators.evaluation.bootstrap import paired

NAMES = ("a.xmi", "ward/b.txt.xmi", "c.xmi")
PLAIN = problems(TEXT, "breast and ovarian cancer", "fever", "gout")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    export(write(tmp_path / "run", dict.fromkeys(NAMES, enriched())), "-f", "brat", "-o", "gold")
    write(tmp_path / "plain", dict.fromkeys(NAMES, PLAIN))
    return tmp_path


def evaluate(*arguments, run="run"):
    command = ["evaluate", "xmi", run, "--gold", "gold", "--jobs", "1", *arguments]
    return CliRunner().invoke(app, command, catch_exceptions=False)


def scores(*arguments, run="run"):
    return json.loads(evaluate("--json", *arguments, run=run).stdout)


def correct(folder, old, new):
    content = (folder / "gold/a.ann").read_text()
    assert old in content
    (folder / "gold/a.ann").write_text(content.replace(old, new))


def test_a_run_scores_1_against_its_own_export(folder):
    found = scores()
    assert list(found) == ["readings", "status", "concepts", "chains"]
    assert all((each["f1"], each["intervals"]["f1"], each["gold"] > 0) == (1, [1, 1], True) for each in found.values())
    assert (found["chains"]["gold"], found["chains"]["among_concepts"]["gold"]) == (9, 3)


def test_with_nothing_to_find_nothing_is_wrong(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    export(write(tmp_path / "run", {"a.xmi": problems("Well.")}), "-f", "brat", "-o", "gold")
    assert {(each["f1"], each["gold"]) for each in scores("--against", "run").values()} == {(1, 0)}
    assert evaluate().stdout.splitlines()[1].split() == ["readings", "-", "-", "-", "0"]


@pytest.mark.parametrize(
    ("old", "new", "measure", "errors"),
    [
        ("T4\tD", "T30\tDisorder 0 3;8 14\tShe breast\nT4\tD", "readings", [("missed", "She breast", "")]),
        ("T4\tDisorder 19 33\tovarian cancer", "", "readings", [("wrong", "ovarian cancer", "")]),
        ("Negated T5", "Uncertain T5", "status", [("missed", "fever", "uncertain"), ("wrong", "fever", "negated")]),
        ("T9 family_member", "T9 patient", "status", [("wrong", "gout", "family_member")]),
        ("UMLS:C0015967", "UMLS:C1", "concepts", [("missed", "fever", "C1"), ("wrong", "fever", "C0015967")]),
        ("Equiv T3 T6 T7", "Equiv T3 T6", "chains", [("wrong", "it", "linked to T6 The tumor")]),
        ("Equiv T3 T6 T7", "Equiv T3 T6 T7 T9", "chains", [("missed", "gout", "linked to T7 it")]),
        ("45 54\tThe tumor", "49 54\ttumor", None, []),
        ("Negated T5", "Uncertain T5\nT30\tUnclear 35 43\tNo fever", None, []),
    ],
)
def test_a_correction_costs_its_own_measure_only(folder, old, new, measure, errors):
    correct(folder, old, new)
    for name, found in scores("--errors").items():
        assert [(e["error"], e["text"], e["what"]) for e in found["errors"]] == (errors if name == measure else [])
        assert (found["f1"] < 1) == (name == measure)
        assert found["intervals"]["f1"][0] <= found["f1"] <= found["intervals"]["f1"][1]


def test_the_table_and_the_errors(folder):
    correct(folder, "Equiv T3 T6 T7", "Equiv T3 T6")
    result = evaluate("--errors")
    error, _, *rows = result.stdout.splitlines()
    assert error == "chains\ta\twrong\tT7\t65 67\tit\tlinked to T6 The tumor"
    assert rows[3].split()[1::2] == ["0.889", "1.000", "0.941", "8"]
    assert "Scored 3 notes." in result.stderr


def test_against_upstreams_baseline(folder):
    found = scores("--against", "plain", "--against-status", "upstream")
    assert [found[name]["against"]["difference"] for name in ("readings", "status", "chains")] == [1, 1, 1]
    assert scores("--against", "plain")["status"]["against"] == {"f1": 1, "difference": 0, "interval": [0, 0], "p": 1}
    assert scores("--status", "upstream", run="plain")["status"]["f1"] == 0
    assert "+1.000 (+1.000 to +1.000)" in evaluate("--against", "plain").stdout


def test_the_paired_bootstrap_tells_a_steady_gain_from_chance():
    good, bad = (3, 4, 4), (2, 4, 4)
    steady, chance = (
        paired([good] * 30 + [bad] * 5, [bad] * 30 + [good] * 5),
        paired([good, bad, good], [bad, good, bad]),
    )
    assert (steady.value, steady.low > 0, steady.p < 0.01) == (pytest.approx(25 / 140), True, True)
    assert (chance.low < 0 < chance.value, chance.p > 0.2) == (True, True)
    assert paired([good], [bad]).p == 1


def test_the_gold_may_be_a_part_of_the_run_and_in_other_folders(folder):
    for suffix in (".ann", ".txt"):
        (folder / f"gold/a{suffix}").unlink()
        (folder / f"gold/ward/b{suffix}").rename(folder / f"gold/b{suffix}")
    (folder / "run/a.xmi").write_bytes(b"")
    (folder / "gold/c.txt").write_bytes(b"\xef\xbb\xbf" + TEXT.replace("\n", "\r\n").encode() + b"\r\n")
    result = evaluate("--json")
    assert {each["f1"] for each in json.loads(result.stdout).values()} == {1}
    assert "Scored 2 notes.\nLeft out 1 file" in result.stderr


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda run: shutil.rmtree(run / "ward"), r"has no XMI file for gold/ward/b\.ann"),
        (lambda run: (run / "c.xmi").write_bytes(b""), r"c\.xmi: is empty"),
        (lambda run: (run / "c.xmi").write_bytes(problems("gout")), r"c\.txt is not the text of run/c\.xmi"),
    ],
)
def test_a_run_that_lacks_a_note_gets_no_score(folder, spoil, message):
    spoil(folder / "run")
    with pytest.raises(InputError, match=message):
        evaluate()
