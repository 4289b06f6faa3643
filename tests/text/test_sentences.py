import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.text import analyse

PROSE = (
    "HISTORY OF PRESENT ILLNESS:  Mr. Roe is a 61-year-old man with stage 2 kidney disease who saw Dr. Q. Public for a "
    "week of cough and left-sided chest pain.  He has had no fever, chills, night sweats or weight loss, and he denies "
    "Raynaud's phenomenon.  He takes Lasix 20 mg p.o. daily and Coreg 3.125 mg b.i.d. with meals.  No one is ill.\n"
    "FAMILY HISTORY:  His father and a paternal uncle were both treated for prostate cancer before the age of sixty.\n"
    "DIAGNOSES:\n1.  Pneumonia of the left lower lobe, with a small effusion that has not changed since Monday.\n"
    "2.  Gout.\n"
)


def sentences(text):
    return [text[begin:end] for begin, end in analyse(text, Knowledge()).sentences]


def wrap(text, width):
    """Turn spaces into line ends, so that the offsets stay."""
    characters, start, space = list(text), 0, 0
    for i, character in enumerate(text):
        if character == "\n":
            start = i + 1
        elif character == " " and text[i + 1] != " ":
            space = i
        elif i - start >= width:
            characters[space], start = "\n", space + 1
    return "".join(characters)


@pytest.mark.parametrize(
    "marked",
    [
        "{No fever.} {Has a cough.}",
        "{no fever.} {has a cough}",
        "{Seen by Dr. Q. Public for 2.5 h, viral vs. Lyme.}",
        "{Negative for H. Pylori and C. Diff.}",
        "{No hepatitis B.} {Lung and colon cancer.}",
        "{Seen by Dr. X.} {She is well.}",
        "{Mild MR.} {Trace TR.}",
        "{MR. ROE IS WELL.}",
        "{Pt. takes 5 mg p.o. daily.} {He is well.}",
        "{No. 11 blade was used.}",
        "{See www.example.org for more.}",
        "{Seen on [**2150-1-3**] by Dr. [**Last Name (un). 1**] today.}",
        "{He denies fever.}{Cough began.}",
        "1.{No stones.}2.{Fatty liver.}",
        "1){No hydronephrosis} 2){Renal cyst}",
        "{Carcinoma (grade 2) of the breast}",
        "{HEART: regular}\r\n{LUNGS: clear}",
        "{Denies wrist or\r\nelbow pain.}",
        "{She reports a week of dull pain over the left wrist\nand elbow.}",
        "{THE LUNGS ARE CLEAR AND THERE IS NO SIGN OF ANY PLEURAL\nEFFUSION.}",
        "{NO ACUTE FRACTURE}\n{MILD OSTEOPENIA}",
        "{Smoker: no}\n{Alcohol: yes}",
        "{Asthma: No} {Diabetes: Yes} {Stroke: No}",
        "{Fever   No}   {Cough   Yes}",
        "{Chest pain? No.}",
        "{Infiltrate, ? aspiration.}",
        "{Seen at 10:30 today.}",
        "- {fever}\n- {chills}\n-----\n• {rash}",
        "[x] {Gout}  [ ] {Asthma}",
        "",
        " \n\n",
    ],
)
def test_sentences(marked):
    wanted = [part.partition("}")[0] for part in marked.split("{")[1:]]
    assert sentences(marked.replace("{", "").replace("}", "")) == wanted


@pytest.mark.parametrize("case", [str, str.upper, str.lower])
@pytest.mark.parametrize("width", [45, 60, 72, 80, 100])
def test_case_and_wrapping_change_nothing(width, case):
    own, changed = analyse(PROSE, Knowledge()), analyse(case(wrap(PROSE, width)), Knowledge())
    assert len(own.sentences) == 8
    assert changed.sentences == own.sentences
    assert [(s.begin, s.kind) for s in changed.sections] == [(s.begin, s.kind) for s in own.sections]


@pytest.mark.parametrize("line_end", ["\r\n", " \n", "\n    ", "\r", "\n\n", "\r\r\n"])
def test_line_ends_may_be_padded(line_end):
    found = sentences(wrap(PROSE, 70).replace("\n", line_end))
    assert [sentence.split() for sentence in found] == [sentence.split() for sentence in sentences(PROSE)]


def test_only_the_breaks_that_wrap_become_spaces():
    assert (
        analyse("Denies wrist or\nelbow pain.\nNo rash", Knowledge()).unwrapped
        == "Denies wrist or elbow pain.\nNo rash"
    )


PARTS = (
    "no|Fever|yes|FH|Plan|Dr|1|2|.|:|?|)|(|-|+|*|,|[x]|[ ]|___|[**a**]| | |   |\t|\n|\n\n|\r\n|\u0130|\ufeff|\u2022|X"
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PARTS.split("|")), max_size=30).map("".join))
def test_any_text_is_cut_in_order(text):
    note = analyse(text, Knowledge())
    edges = [edge for span in note.sentences for edge in span]
    assert edges == sorted(edges)
    assert all(text[begin:end].strip() for begin, end in note.sentences)
    assert "".join(text[section.begin : section.end] for section in note.sections) == text
    assert len(note.unwrapped) == len(text)
    assert all(note.item_at(item.begin) is item for item in note.items)
    fields = filter(None, map(note.field, range(len(note.sentences))))
    assert all(field.answer[0] < field.answer[1] for field in fields)
