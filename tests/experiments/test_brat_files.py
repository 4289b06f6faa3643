"""brat files as brat and people save them."""

import pytest

from cas_annotators import InputError
from cas_annotators.evaluation.labels import read_labelled
from cas_annotators.files.brat import parse_brat, read_brat

TEXT = "Seen today.\nNo breast or ovarian\ncancer. It is rare."
LINES = [
    "T1\tDisorder 15 21;33 39\tbreast cancer",
    "A1\tNegated T1",
    "N1\tReference T1 UMLS:C0006142\tBreast cancer",
    "T2\tDisorder 25 32;33 39\tovarian cancer",
    "A2\tSubject T2 family_member",
    "T3\tPronoun 41 43\tIt",
    "*\tEquiv T1 T3",
]
ANN = "\n".join(LINES) + "\n"


def facts(note):
    chains = [{other.words for other in note.entities if other.chain == e.chain != ""} for e in note.entities]
    return note.text, chains, [(e.words, e.fragments, e.is_rebuilt, e.status, e.concepts) for e in note.entities]


def test_what_is_read():
    _, chains, entities = facts(parse_brat(TEXT, ANN, "a.ann"))
    assert entities == [
        ("breast cancer", ((15, 21), (33, 39)), True, {"negated": "true"}, {"C0006142"}),
        ("ovarian cancer", ((25, 39),), False, {"subject": "family_member"}, set()),
        ("It", ((41, 43),), False, {}, set()),
    ]
    assert chains == [{"breast cancer", "It"}, set(), {"breast cancer", "It"}]


WINDOWS = ANN.replace("15 21", "16 22").replace("25 32", "26 33").replace("33 39", "35 41").replace("41 43", "43 45")


@pytest.mark.parametrize(
    ("text", "annotations"),
    [
        (TEXT, "\ufeff" + ANN.replace("\n", "\r\n")),
        (TEXT, ANN.replace("\n", "\r")),
        (TEXT, "# checked\n\n" + ANN.replace("\t", "    ").replace("\n", " \n\n")),
        (TEXT, "\n".join(reversed(LINES))),
        (TEXT, ANN.lower()),
        (TEXT, ANN.replace("15 21;33 39", "15 21; 33 39").replace("\tIt", "")),
        (TEXT, ANN.replace("41 43\tIt", "40 44\t It ")),
        (TEXT, ANN.replace("A1\tNegated T1", "M1\tNegated T1 true\nA9\tUncertain T1 false")),
        (TEXT, ANN.replace("*\tEquiv T1 T3", "R1\tCoreference Arg1:T3 Arg2:T1\t")),
        ("\ufeff" + TEXT, ANN),
        (TEXT.replace("\n", "\r\n"), ANN),
        (TEXT.replace("\n", "\r\n"), WINDOWS),
        (TEXT, WINDOWS),
    ],
)
def test_the_same_however_it_was_saved(text, annotations):
    note = parse_brat(text, annotations, "a.ann")
    assert (facts(note), note.ignored) == (facts(parse_brat(TEXT, ANN, "a.ann")), [])


def test_lines_that_share_an_entity_make_one_chain():
    note = parse_brat(TEXT, ANN + "*\tEquiv T2 T3\n", "a.ann")
    assert len({entity.chain for entity in note.entities}) == 1


def test_what_is_left_of_a_deleted_entity_is_named_and_passed_over():
    note = parse_brat(TEXT, "\n".join([*LINES[1:], "A3\tSeverity T2 mild"]), "a.ann")
    assert [entity.words for entity in note.entities] == ["ovarian cancer", "It"]
    assert [line.partition(":")[0] for line in note.ignored] == [f"a.ann, line {n}" for n in (1, 2, 6, 7)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("T4\tDisorder 0 4\tcancer", "does not have these words"),
        ("T4\tDisorder 47 900\trare.", "does not have these words"),
        ("T4\tDisorder 4 0", "does not have these words"),
        ("T1\tDisorder 0 4\tSeen", "id of an earlier line"),
        ("T4\tDisorder 0-4\tSeen", "not a line of brat"),
        ("breast cancer", "not a line of brat"),
        ("A3\tSubject T1 mother", "one of: family_member"),
        ("N2\tReference T1", "UMLS:<CUI>"),
    ],
)
def test_a_wrong_line_is_named_without_its_words(line, message):
    with pytest.raises(InputError, match=rf"^a\.ann, line 8: .*{message}") as raised:
        parse_brat(TEXT, ANN + line, "a.ann")
    assert "Seen" not in str(raised.value)


def test_files_that_cannot_be_used(tmp_path):
    with pytest.raises(InputError, match=r"holds no \.ann files"):
        read_labelled(tmp_path)
    (tmp_path / "a.ann").write_text(ANN, "utf-16")
    with pytest.raises(InputError, match=r"has no a\.txt"):
        read_brat(tmp_path / "a.ann")
    (tmp_path / "a.txt").write_text(TEXT)
    with pytest.raises(InputError, match="save it as UTF-8"):
        read_brat(tmp_path / "a.ann")


@pytest.mark.parametrize(
    ("text", "entities", "readings"),
    [
        ("breast and ovarian cancer", ["breast|cancer"], "breast cancer|ovarian cancer"),
        ("breast and ovarian cancer", ["breast|cancer", "ovarian cancer", "ovarian"], "breast cancer|ovarian cancer"),
        ("CT of the chest and pelvis", ["CT of|pelvis"], "CT of the chest|CT of pelvis"),
        ("CT of the chest and the pelvis", ["CT of|chest", "CT of|pelvis"], "CT of chest|CT of pelvis"),
        ("allergy to nuts or some fruit", ["allergy to|fruit"], "allergy to nuts|allergy to fruit"),
        ("vitamin A or D", ["vitamin|D"], "vitamin A|vitamin D"),
        ("left arm and leg pain", ["left arm|pain", "left|leg pain"], "left arm pain|left leg pain"),
        ("hypo- or hyperglycemia", ["hypo|glycemia"], "hypoglycemia|hyperglycemia"),
        ("lip, gum, or jaw pain", ["lip|pain", "gum|pain"], "lip pain|gum pain|jaw pain"),
        ("lip, gum, or jaw pain", ["lip|pain"], "unclear"),
        ("pain in the left leg", ["pain|leg"], None),
        ("nausea and vomiting", ["nausea", "vomiting"], None),
    ],
)
def test_the_ellipses_that_entities_show(tmp_path, text, entities, readings):
    note = f"She has {text}."
    offsets = (";".join(f"{note.index(w)} {note.index(w) + len(w)}" for w in words.split("|")) for words in entities)
    (tmp_path / "a.txt").write_text(note)
    (tmp_path / "a.ann").write_text("".join(f"T{n}\tDisorder {each}\n" for n, each in enumerate(offsets)))
    [labelled] = read_labelled(tmp_path)
    span = 8, 8 + len(text)
    found = [(e.span, sorted(e.readings)) for e in labelled.expressions]
    assert found == ([] if readings in (None, "unclear") else [(span, sorted(readings.split("|")))])
    assert (labelled.note, labelled.text, labelled.unclear) == ("a", note, (span,) * (readings == "unclear"))
