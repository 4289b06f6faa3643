import pytest

from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.text import analyse
from cas_annotators.text.conjunctions import CONJUNCTION
from cas_annotators.text.tokens import split
from cas_annotators.text.words import american, normal_words


@pytest.mark.parametrize("case", [str, str.upper])
@pytest.mark.parametrize(
    ("text", "heading", "kind"),
    [
        ("FAM HX: gout", "FAM HX", "family"),
        ("Family History\ngout", "Family History", "family"),
        ("Family History - gout", "Family History", "family"),
        ("Chief Complaint    gout", "Chief Complaint", "story"),
        ("Past History:\nDiagnosis    Date\ngout", "Past History", "past"),
        ("## Past Medical History\ngout", "Past Medical History", "past"),
        ("Family and Social History: gout", "Family and Social History", "social"),
        ("Assessment/Plan:\n1. gout", "Assessment/Plan", "plan"),
        ("PMH: none. FH: gout", "FH", "family"),
        ("Family History:\nMother: well\nFather: gout", "Family History", "family"),
        ("Physical Exam:\nNeck: supple\n\nFeet: gout", "Physical Exam", "examination"),
        ("Family History:\nStroke.\n\nWound Check:\ngout", "Wound Check", ""),
        ("Family History\nStroke\n\nWound Check\ngout", "Wound Check", ""),
        ("Family History:\nStroke\n________\ngout", "", ""),
        ("Family history: stroke\n\ngout", "", ""),
        ("Family history of gout: no", "", ""),
        ("Plan:\n- Medications: for gout", "Plan", "plan"),
    ],
)
def test_the_section_of_a_word(text, heading, kind, case):
    section = analyse(case(text), Knowledge()).section_at(text.index("gout"))
    assert (section.heading, section.kind) == (case(heading), kind)


def test_an_unlisted_heading_may_name_a_problem():
    text = "Head and Neck Pain:\nbetter\n\nFamily and Social History:\nnone"
    note = analyse(text, Knowledge())
    assert [text[begin:end] for begin, end in note.headings] == ["Head and Neck Pain:", "Family and Social History:"]
    assert [note.in_heading(text.index(word)) for word in ("Neck", "Social", "none")] == [False, True, False]


def test_a_user_can_add_a_heading(tmp_path):
    (tmp_path / "sections.txt").write_text("family | Kin Record\n")
    assert analyse("Kin record: gout", Knowledge(tmp_path)).section_at(13).kind == "family"
    assert analyse("Kin record: gout", Knowledge()).section_at(13).kind == ""


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("Denies:\n- fever\n- chills\nWell.", [("fever", "Denies:", None), ("chills", "Denies:", None)]),
        ("Denies:\nfever\n\nWell", [("fever", "Denies:", None)]),
        ("Well.\n1. Gout. Better.", [("Gout. Better.", None, None)]),
        ("1. Knee:\n  - hot\n2. Hip", [("Knee:", None, None), ("hot", "Knee:", None), ("Hip", None, None)]),
        ("Has: [x] gout [ ] rash", [("gout", "Has:", True), ("rash", "Has:", False)]),
        ("Gout \u2610 Rash \u2612", [("Gout", None, False), ("Rash", None, True)]),
        ("Gout [ ] yes [x] no", [("Gout", None, False)]),
        ("No  Yes\n( )  (X)  Gout", [("Gout", None, True)]),
    ],
)
def test_list_items(text, items):
    found = analyse(text, Knowledge()).items
    assert [(text[i.begin : i.end], i.lead_in and text[slice(*i.lead_in)], i.checked) for i in found] == items


@pytest.mark.parametrize(
    "text", ["Gout: no", "Gout? no", "Gout - no", "Gout\tno", "Gout  no", "Gout....no", "Gout:\nno"]
)
def test_a_label_and_its_answer(text):
    field = analyse(text, Knowledge()).field(0)
    assert (text[slice(*field.label)], text[slice(*field.answer)]) == ("Gout", "no")


def test_tokens():
    text = "Dr. [**Last Name 88**] & ___ say XXXX doesnt, isn\u2019t h/o 2.5 p.o. left-sided I&D's"
    tokens = analyse(text, Knowledge()).tokens
    assert " ".join(tokens.words) == "dr . ___ & ___ say ___ doesn't , isn't h/o 2.5 p.o . left sided i&d 's"
    assert text[tokens.begins[2] : tokens.ends[2]] == "[**Last Name 88**]"
    assert split(text) == tuple(tokens.words)


def test_normal_forms():
    assert normal_words("M\u00e9ni\u00e8re\u2019s Diseases") == ("meniere", "disease")
    assert american("oedema") == "edema"


@pytest.mark.parametrize("text", ["hip AND knee", "hip / knee", "B12/folate", "hip + knee", "hip as well\nas knee"])
def test_conjunctions(text):
    assert CONJUNCTION.search(text)


@pytest.mark.parametrize("text", ["s/p fall", "120/80", "android", "2+ edema"])
def test_what_is_no_conjunction(text):
    assert not CONJUNCTION.search(text)
