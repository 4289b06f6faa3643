"""A user's word lists are read as they were meant, or refused with the file, the line and the cause."""

import shutil
from importlib.resources import files

import pytest

from cas_annotators import InputError, Pipeline, Settings
from cas_annotators.lexicon.knowledge import Knowledge

SANS = [("negated", "sans", "nary a")]


def added(folder, name, file, content):
    (folder / file).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(Knowledge(folder).rows(name)[len(Knowledge().rows(name)) :])


@pytest.mark.parametrize(
    "content",
    [
        "negated | sans | nary a",
        "\ufeff# ours\r\n\r\nNEGATED|Sans|nary  a  # rare\r\n",
        "negated\tsans\tnary a\t\t\r\t\t\r",
        "negated, sans, nary a",
        "negated,sans,nary a,,\n,,,,\n",
        'negated;"sans";"nary a"',
        "negated: sans, nary a",
        '"negated | sans | nary a"',
    ],
)
def test_a_line_as_people_and_spreadsheets_write_it(tmp_path, content):
    assert added(tmp_path, "status_cues", "status_cues.txt", content) == SANS


@pytest.mark.parametrize(
    ("name", "line", "entry"),
    [
        ("status_cues", "Negated After, {is,was} nil", ("negated-after", "{is,was} nil")),
        ("abbreviations", "dpg, 2,3-diphosphoglycerate", ("dpg", "2,3-diphosphoglycerate")),
        ("fixed_terms", '"salt, pepper and mustard sign"', ("salt, pepper and mustard sign",)),
        ("status_cues", "negated | nay , though ,", ("negated", "nay , though ,")),
        ("units", "furlong,,", ("furlong",)),
        ("status_sections", "other | asides", ("other", "asides")),
    ],
)
def test_each_list_has_its_own_form(tmp_path, name, line, entry):
    assert added(tmp_path, name, f"{name}.txt", line) == [entry]


@pytest.mark.parametrize("file", ["Fixed-Terms.txt", "FIXED TERMS.TXT", "fixedterms.txt", "fixed_terms.txt.txt"])
def test_a_file_name_in_any_spelling(tmp_path, file):
    for other in ("README.txt", ".DS_Store", "fixed_terms.txt~", "ranker.npz"):
        (tmp_path / other).write_bytes(b"\xff")
    assert added(tmp_path, "fixed_terms", file, "this and that") == [("this and that",)]


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("status_cues.txt", "\nnegatd | sans", r'status_cues.txt, line 2: "negatd" is no role .* is it "negated"'),
        ("kinds.txt", "zzz | gizmo", 'line 1: "zzz" is no role of this list; the roles are .*disorder'),
        ("status_cues.txt", "negated sans", "line 1: .* is no role"),
        ("status_cues.txt", "negated", "line 1: .* at least 2 fields"),
        ("status_cues.txt", "negated | sans, nary a", "line 1: .* has a comma"),
        ("status_cues.txt", "negated | {nary,hardly a", "line 1: .* no partner"),
        ("general_mentions.txt", "test | assay", "line 1: .* at least 3 fields"),
        ("abbreviations.txt", "abg arterial blood gas", "line 1: .* at least 2 fields"),
        ("body_parts.txt", "hallux, big toe", "line 1: .* has a comma"),
        ("units.txt", "furlong".encode("utf-16"), "units.txt: not UTF-8"),
        ("units.txt", "furlong".encode("utf-16-le"), "units.txt: not UTF-8"),
        ("fixed_term.txt", "a and b", "fixed_term.txt: no word list has this name; is it fixed_terms.txt"),
        ("zzz.txt", "a and b", "the lists are abbreviations, "),
        ("fixed_terms.xlsx", "", "save it as fixed_terms.txt"),
        ("README.md", "", "holds no word list"),
    ],
)
def test_what_would_do_nothing_is_refused(tmp_path, file, content, message):
    with pytest.raises(InputError, match=message):
        added(tmp_path, "units", file, content)


def test_a_copy_of_the_shipped_lists_is_read(tmp_path):
    shutil.copytree(files("cas_annotators.knowledge"), tmp_path / "copy")
    names = [path.stem for path in (tmp_path / "copy").glob("*.txt")]
    assert len(names) > 30
    assert all(Knowledge(str(tmp_path / "copy")).rows(name) == 2 * Knowledge().rows(name) for name in names)


def test_a_list_reaches_the_pipeline(tmp_path):
    text = "She has breast and ovarian cancer. She is sans any bowel or bladder problems."
    (tmp_path / "Fixed-Terms.txt").write_text("breast and ovarian cancer")
    (tmp_path / "status_cues.txt").write_text("negated, sans")
    readings = Pipeline(Settings(knowledge=str(tmp_path))).annotate(text).readings
    assert [(reading.text, reading.status.negated) for reading in readings] == [
        ("bowel problems", True),
        ("bladder problems", True),
    ]
    assert len(Pipeline().annotate(text).readings) == 4
