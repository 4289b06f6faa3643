from unicodedata import normalize

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cas_annotators.ellipsis.expander import LONGEST_PHRASE, Expander
from cas_annotators.ellipsis.rebuild import MOST_READINGS
from cas_annotators.errors import InputError
from cas_annotators.lexicon.knowledge import Knowledge

METHODS = ["default", "receem"]


def readings(phrase, **options):
    return "|".join(reading.text for reading in Expander(**options).expand(phrase))


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("fever, chills or weight loss", "fever|chills|weight loss"),
        ("chest pain and dyspnea", "chest pain|dyspnea"),
        ("nausea, vomiting, and chest or abdominal pain", "nausea|vomiting|chest pain|abdominal pain"),
        ("An ultrasound of the Liver and the spleen", "ultrasound of Liver|ultrasound of spleen"),
        ("COLON AND RECTAL POLYPS", "COLON POLYPS|RECTAL POLYPS"),
        ("incision and drainage of arm or leg", "incision and drainage of arm|incision and drainage of leg"),
        ("hypo- or hyperglycemia", "hypoglycemia|hyperglycemia"),
        ("pre and postoperative pain", "preoperative pain|postoperative pain"),
        ("IL-1- and IL-18-mediated", "IL-1-mediated|IL-18-mediated"),
        ("interferon-alpha and -beta", "interferon-alpha|interferon-beta"),
        ("BRCA1/2 and TP53 mutations", "BRCA1 mutations|BRCA2 mutations|TP53 mutations"),
        ("T1-4 breast cancer", "T1 breast cancer|T2 breast cancer|T3 breast cancer|T4 breast cancer"),
        ("C4-C5 and C5-C6 discectomy", "C4-C5 discectomy|C5-C6 discectomy"),
        ("head/neck cancer", "head cancer|neck cancer"),
        ("s/p hip and knee replacement", "s/p hip replacement|s/p knee replacement"),
        ("asthma or other lung disease", "asthma|other lung disease"),
        ("renal, cardiac or other organ failure", "renal failure|cardiac failure|other organ failure"),
        ("left temporal and right frontal lobe lesions", "left temporal lobe lesions|right frontal lobe lesions"),
        ("aortic (AV) and mitral (MV, native) valves", "aortic (AV) valves|mitral (MV, native) valves"),
        ("breast (and ovarian) cancer", "breast cancer|ovarian cancer"),
        ("hepatitis (B or C)", "hepatitis B|hepatitis C"),
        ("MRI with and without contrast", "MRI with contrast|MRI without contrast"),
        ("liver as well as lung metastases", "liver metastases|lung metastases"),
        ("neither renal nor hepatic failure", "renal failure|hepatic failure"),
        ("viral versus bacterial pneumonia", "viral pneumonia|bacterial pneumonia"),
        ("numbness or tingling in both hands", "numbness in both hands|tingling in both hands"),
        ("blood or blood products", "blood|blood products"),
    ],
)
def test_readings(phrase, expected):
    assert readings(phrase) == expected


@pytest.mark.parametrize(
    "phrase",
    [
        "the left lung",
        "hand, foot and mouth disease",
        "graft versus host disease",
        "waxing and waning sensorium",
        "diabetes mellitus, type 2",
        "carcinoma, squamous cell",
        "blood pressure 120/80",
        "glucose 100 mg/dL",
        "heparin 5,000 units",
        "seen on May 5, 2002",
        "grade 2/6 systolic murmur",
        "OR time",
        "pain and",
        ", and ,",
    ],
)
def test_a_phrase_with_nothing_to_expand_is_its_own_reading(phrase):
    assert readings(phrase) == phrase


def test_the_users_terms_stay_whole(tmp_path):
    phrase = "mild liver and kidney disease"
    (tmp_path / "fixed_terms.txt").write_text("Liver and kidney disease\n")
    assert readings(phrase) == "mild liver disease|mild kidney disease"
    assert readings(phrase, knowledge=Knowledge(tmp_path)) == phrase
    assert readings(phrase, is_term="liver and kidney disease".__eq__) == phrase


def test_an_inverted_term_does_not_glue_a_list():
    assert readings("back pain, chest pain or cough", is_term="pain, chest".__eq__) == "back pain|chest pain|cough"


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("separator", [", ", " or "])
def test_a_list_of_200(method, separator):
    members = [f"CD{number}" for number in range(200)]
    phrase = separator.join(members[:-1]) + f" or {members[-1]} antigens"
    assert readings(phrase, method=method).split("|") == [f"{member} antigens" for member in members]


@pytest.mark.parametrize("method", METHODS)
def test_many_coordinations_give_a_bounded_number_of_readings(method):
    phrase = "left or right upper or lower medial or lateral acute or chronic " * 5 + "pain"
    assert 1 < len(Expander(method=method).expand(phrase)) <= MOST_READINGS


def test_a_phrase_past_the_limit_is_refused():
    with pytest.raises(InputError, match="limit"):
        Expander().expand("x" * (LONGEST_PHRASE + 1))


PIECES = [
    *" ,;/-()[]&+.\n\0",
    " ",
    " ",
    " and ",
    " or ",
    "the ",
    "a ",
    "no ",
    "hypo",
    "hyper",
    "pain",
    "IL-1",
    "BRCA1/2",
]


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=300)
@given(st.lists(st.sampled_from([*PIECES, "T1-4 cancer", "İ", "2", "B", "beta"]), max_size=12).map("".join))
def test_any_text_gives_readings_made_of_its_pieces(method, phrase):
    found = Expander(method=method).expand(phrase)
    assert bool(found) == bool(phrase.strip())
    for reading in found:
        edges = [edge for fragment in reading.fragments for edge in fragment]
        assert reading.text
        assert edges == sorted(edges)
        assert 0 <= edges[0] < edges[-1] <= len(phrase)


def test_decomposed_accents_change_nothing():
    phrase = "defect of the right nasal ala and medial cheek region Do\xeb V\xe2r\xe2-Sa\xe7s\xf4l\xe2"
    assert normalize("NFC", readings(normalize("NFD", phrase))) == readings(phrase)
