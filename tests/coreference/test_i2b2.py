import json

import pytest
from typer.testing import CliRunner

from cas_annotators.cli import app
from cas_annotators.errors import InputError
from cas_annotators.files import i2b2

TEXT = "Mr. Roe underwent a Hemicolectomy .\n\nThe colectomy helped him .\n"
CONCEPTS = """\
c="mr. roe" 1:0 1:1||t="person"
c="a hemicolectomy" 1:3 1:4||t="treatment"
c="the colectomy" 3:0 3:1||t="treatment"
c="him" 3:3 3:3||t="person"
"""
CHAINS = """\
c="mr. roe" 1:0 1:1||c="him" 3:3 3:3||t="coref person"
c="a hemicolectomy" 1:3 1:4||c="the colectomy" 3:0 3:1||t="coref treatment"
"""


def write(folder, name="a", text=TEXT, concepts=CONCEPTS, chains=CHAINS):
    files = {f"docs/{name}.txt": text, f"concepts/{name}.txt.con": concepts, f"chains/{name}.txt.chains": chains}
    for path, content in files.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / "docs" / f"{name}.txt"


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


@pytest.mark.parametrize("method", ["default", "jindal-roth"])
def test_writes_the_challenges_chains(tmp_path, method):
    write(tmp_path).chmod(0o600)
    assert run("i2b2", tmp_path, "-o", tmp_path / "out", "--method", method).exit_code == 0
    assert (tmp_path / "out/a.txt.chains").read_text() == CHAINS
    assert (tmp_path / "out/a.txt.chains").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "change",
    [
        lambda content: content.replace("\n", "\r\n"),
        lambda content: content.replace("\n", "\r"),
        lambda content: "\ufeff" + content,
        lambda content: content.replace(" ", "  ").replace("\n", " \n"),
        lambda content: content.rstrip(),
        str.upper,
    ],
)
def test_reads_files_as_they_are_saved(tmp_path, change):
    report = i2b2.read_record(write(tmp_path, text=change(TEXT), concepts=change("\n" + CONCEPTS * 2)))
    words = [report.text[m.begin : m.end].lower().split() for m in report.mentions]
    assert words == [["mr.", "roe"], ["a", "hemicolectomy"], ["the", "colectomy"], ["him"]]


def test_reads_the_short_file_name_and_quotes_in_a_mention(tmp_path):
    path = write(tmp_path, text='a "bad" || cold\n', concepts='c="a "bad" || cold" 1:0 1:3||t="problem"')
    (tmp_path / "concepts/a.txt.con").rename(tmp_path / "concepts/a.con")
    assert [(m.begin, m.end) for m in i2b2.read_record(path).mentions] == [(0, 15)]


@pytest.mark.parametrize(
    ("concepts", "message"),
    [
        ("hemicolectomy", "line 1: expected"),
        ('c="him" 3:3 3:3', "line 1: expected"),
        ('\nc="him" 3:3 3:3||t="animal"', "line 2: the type is none of"),
        ('c="him" 9:3 9:3||t="person"', "no tokens from 9:3"),
        ('c="him" 3:3 3:1||t="person"', "no tokens from 3:3"),
        ('c="roe" 3:2 3:2||t="person"', "other words at 3:2"),
        (f'c="him" {"9" * 5000}:3 3:3||t="person"', "line 1: expected"),
        (CONCEPTS.encode("utf-16"), "not UTF-8"),
    ],
    ids=range(8),
)
def test_a_bad_line_is_named_without_its_words(tmp_path, concepts, message):
    with pytest.raises(InputError, match=message) as error:
        i2b2.read_record(write(tmp_path, concepts=concepts))
    assert "a.txt.con" in str(error.value)
    assert not {"hemicolectomy", "him", "roe", "helped"} & set(str(error.value).lower().replace('"', " ").split())


def test_a_file_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(i2b2, "LARGEST_FILE", 10)
    with pytest.raises(InputError, match="larger than"):
        i2b2.read_record(write(tmp_path))


def test_a_bad_file_costs_only_itself(tmp_path):
    write(tmp_path)
    write(tmp_path, "b")
    (tmp_path / "concepts/a.txt.con").unlink()
    result = run("i2b2", tmp_path, "-o", tmp_path / "out")
    assert result.exit_code == 1
    assert "a.txt.con: No such file" in result.stderr
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["b.txt.chains"]


def test_a_files_name_cannot_drive_the_terminal(tmp_path):
    write(tmp_path, "\x1b]0;title\x07\n", concepts="bad")
    shown = run("i2b2", tmp_path, "-o", tmp_path / "out").stderr
    assert "\\x1b]0;title\\x07\\n.txt.con, line 1" in shown
    assert "\x1b" not in shown


def test_refuses_an_empty_folder_and_to_overwrite_the_gold(tmp_path):
    assert "no docs/NAME.txt" in str(run("i2b2", tmp_path, "-o", tmp_path / "out").exception)
    write(tmp_path, chains="gold")
    assert "own chains" in str(run("i2b2", tmp_path, "-o", tmp_path / "chains").exception)
    assert (tmp_path / "chains/a.txt.chains").read_text() == "gold"


def test_evaluates_a_method_or_another_systems_files(tmp_path):
    write(tmp_path)
    assert json.loads(run("evaluate", "chains", tmp_path).stdout)["conll"]["all"]["mean"] == 1
    (tmp_path / "other").mkdir()
    (tmp_path / "other/a.txt.chains").write_text(CHAINS.splitlines()[0])
    scores = json.loads(run("evaluate", "chains", tmp_path, "--predicted", tmp_path / "other").stdout)
    assert scores["i2b2"]["all"]["muc"] == {"p": 1, "r": 0.5, "f1": 0.667}
    assert (scores["conll"]["person"]["muc"]["r"], scores["conll"]["treatment"]["muc"]["r"]) == (1, 0)
    assert "test" not in scores["conll"]


def test_mined_hypernyms_reach_the_method(tmp_path):
    corpus = {
        name: content.replace("emicolectomy", "emizorbation").replace("colectomy", "zorbation")
        for name, content in (("text", TEXT), ("concepts", CONCEPTS), ("chains", CHAINS))
    }
    write(tmp_path, **corpus)
    run("train", "hypernyms", tmp_path, "-o", tmp_path / "once")
    assert "zorbation" not in (tmp_path / "once/hyponyms.txt").read_text()
    write(tmp_path, "b", **corpus)
    run("train", "hypernyms", tmp_path, "-o", tmp_path / "lists")
    assert (tmp_path / "lists/hyponyms.txt").read_text().splitlines()[1:] == ["zorbation | hemizorbation"]
    assert "exists already" in str(run("train", "hypernyms", tmp_path, "-o", tmp_path / "lists").exception)
    for options, recall in (((), 0), (("--knowledge", tmp_path / "lists"), 1)):
        scores = json.loads(run("evaluate", "chains", tmp_path, "--method", "jindal-roth", *options).stdout)
        assert scores["conll"]["treatment"]["muc"]["r"] == recall


def test_a_pair_outside_every_chain_is_not_mined(tmp_path):
    write(tmp_path, chains=CHAINS.splitlines()[0])
    run("train", "hypernyms", tmp_path, "-o", tmp_path / "lists", "--threshold", 0)
    assert "colectomy" not in (tmp_path / "lists/hyponyms.txt").read_text()
