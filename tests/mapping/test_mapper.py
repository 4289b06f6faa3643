from dataclasses import replace

import pytest

from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.mapping.dictionary import open_dictionary
from cas_annotators.mapping.fit import by_fit
from cas_annotators.mapping.mapper import ConceptMapper
from cas_annotators.note import Concept, Kind, Mention, Note, Reading

# A concept a line: its name, then its synonyms.
CONCEPTS = """
Breast Cancer
Cancer
Pain
Kidney Failure
Hypertension
Pneumonia
Lung Neoplasms
Benign Neoplasm of Rectum = Rectal Neoplasm
Cervical Cancer
Head and Neck Cancer
Hodgkin Lymphoma
Small Cell Lung Cancer
Left Arm Weakness = Arm Weakness
Right Foot Drop = Left Foot Drop
Childhood Brain Tumor = Brain Tumor
Leg Ulcer
Diabetes Mellitus, Type 2
Hepatitis A
Hepatitis
Hemolytic Anemia
ER Positive PR Negative Tumor
CD4+ Lymphoma
Headache due to Stroke
Left to Right Shunt
CT of Abdomen
CT of Chest with Contrast
Noonan Syndrome
Uterine Cervical Dysplasia
Common Cold = Cold
Cold Sensation = Cold
Myocardial Infarction
Liver Injury
Ascites
ascites
Chest
Back
Liver
Navicular
Rash
Synovitis
Renal Carcinoma
Nephrogenic Polyuria = Polyuria
Navicular Avulsion = Flake
Wilms Tumor = Renal Growth = Left Renal Growth = Left Kidney Embryoma = Left Nephroblastoma
Frozen Shoulder
Dementia
"""


@pytest.fixture(scope="module")
def dictionary(tmp_path_factory):
    path = tmp_path_factory.mktemp("terms") / "terms.bsv"
    rows = [line.split(" = ") for line in CONCEPTS.strip().splitlines()]
    types = dict.fromkeys(("Chest", "Back", "Liver", "Navicular"), "T023")
    types |= dict.fromkeys(("CT of Abdomen", "CT of Chest with Contrast"), "T060")
    lines = (f"{n}|{types.get(row[0], 'T191')}|{term}|{row[0]}\n" for n, row in enumerate(rows, 1) for term in row)
    path.write_text("".join(lines))
    return open_dictionary(path)


def names(dictionary, phrase):
    return [">" * c.broader + c.name for c in ConceptMapper(dictionary, Knowledge()).lookup(phrase)]


@pytest.mark.parametrize(
    ("phrase", "name"),
    [
        ("BREAST CANCERS", "Breast Cancer"),
        ("cancer of the breast", "Breast Cancer"),
        ("mammary malignancy", "Breast Cancer"),
        ("breast carcinoma", ">Breast Cancer"),
        ("adenocarcinoma of the breast", ">Breast Cancer"),
        ("kidney carcinoma", "Renal Carcinoma"),
        ("synovitis of the left knee", ">Synovitis"),
        ("steroid-induced dementia", ">Dementia"),
        ("frozen shoulder", "Frozen Shoulder"),
        ("lobular breast cancer", ">Breast Cancer"),
        ("upper back", ">Back"),
        ("left renal growth", "Wilms Tumor"),
        ("renal failure", "Kidney Failure"),
        ("type II diabetes mellitus", "Diabetes Mellitus, Type 2"),
        ("haemolytic anaemia", "Hemolytic Anemia"),
        ("Hodgkin\u2019s lymphoma", "Hodgkin Lymphoma"),
        ("hepatitis A", "Hepatitis A"),
        ("CD4-positive lymphoma", "CD4+ Lymphoma"),
        ("damage to the liver", "Liver Injury"),
        ("ulcers of lower extremities", "Leg Ulcer"),
        ("attack of the heart", "Myocardial Infarction"),
        ("heart attack", "Myocardial Infarction"),
        ("left breast cancer", ">Breast Cancer"),
        ("severe acute renal failure", ">Kidney Failure"),
        ("ulcer of the right leg", ">Leg Ulcer"),
        ("viral pneumonia", ">Pneumonia"),
        ("breast cancer stage III", ">Breast Cancer"),
        ("lung cancer", ">Lung Neoplasms"),
        ("abdominal CT without contrast", ">CT of Abdomen"),
    ],
)
def test_matches(dictionary, phrase, name):
    assert names(dictionary, phrase) == [name]


@pytest.mark.parametrize(
    "phrase",
    [
        "ovarian cancer",  # never the head's concept
        "severe pain",
        "generalized aching",
        "rash on the chest",
        "rash on the back",
        "itching over the back",
        "large liver",
        "kidney cancer",  # a carcinoma is narrower
        "pseudo breast cancer",
        "aspiration ascites",  # a word that is not listed may change the meaning
        "secondary breast cancer",
        "severe polyuria",
        "small flake",  # the dictionary knows that its concept's name has a site
        "right renal growth",  # most of the concept's terms give the other side
        "pulmonary hypertension",
        "portal hypertension",
        "neck cancer",
        "right arm weakness",
        "left foot drop",
        "non-Hodgkin lymphoma",
        "non small cell lymphoma",
        "rectal cancer",
        "recurrent brain tumor",
        "type 1 diabetes mellitus",
        "ER negative PR positive tumor",
        "CD4- lymphoma",
        "stroke due to headache",
        "right to left shunt",
        "CT of chest without contrast",
        "neurofibromatosis-Noonan syndrome",
        "no pneumonia",
        "family history of breast cancer",
        "asthma and pneumonia",
        "severe cold",  # two concepts fit equally well
        "",
        "the",
        "left " * 500 + "pneumonia",
    ],
    ids=lambda phrase: phrase[:40],
)
def test_finds_nothing_rather_than_something_wrong(dictionary, phrase):
    assert names(dictionary, phrase) == []


def test_a_term_listed_twice_has_both_concepts(dictionary):
    assert names(dictionary, "cold") == ["Common Cold", "Cold Sensation"]


def test_concepts_of_one_name_do_not_tie(dictionary):
    assert names(dictionary, "massive ascites") == [">Ascites", ">ascites"]


def test_is_term_takes_no_synonym_and_no_broader_term(dictionary):
    assert dictionary.is_term("cancers of the head and neck")
    assert not any(map(dictionary.is_term, ["head or neck cancer", "left breast cancer", "uterine/cervical dysplasia"]))


def reading(text):
    return Reading(
        begin=0, end=1, kind=Kind.ANATOMY, text=text, fragments=((0, 1),), expression=(0, 1), confidence=1, rule="test"
    )


def test_takes_the_upstream_concept_of_the_same_words_only(dictionary):
    text = "breast and ovarian cancer. Her Breast Cancers"
    whole, head, same = (Concept(cui=f"C900000{n}") for n in range(3))
    spans = [(0, 25, whole), (19, 25, head), (27, 45, same)]
    note = Note(
        text=text, mentions=tuple(Mention(begin=b, end=e, kind=Kind.DISORDER, concepts=(c,)) for b, e, c in spans)
    )
    readings = [reading("breast cancer"), reading("ovarian cancer"), reading("renal failure")]
    early = ConceptMapper(None, Knowledge()).map(note, readings)
    assert early == (replace(readings[0], concepts=(same,)), *readings[1:])
    mapper = ConceptMapper(dictionary, Knowledge())
    assert mapper.map(note, early) == mapper.map(note, readings) != early


def test_the_semantic_type_decides_the_kind(dictionary):
    (mapped,) = ConceptMapper(dictionary, Knowledge()).map(Note(text="x"), [reading("breast cancer")])
    assert mapped.kind is Kind.DISORDER


def test_a_reading_never_gets_a_concept_of_another_kind(tmp_path):
    (path := tmp_path / "a.bsv").write_text("1|T029|chest rash|Chest\n2|T047|left knee|Knee injury\n")
    assert names(open_dictionary(path), "chest rash") == names(open_dictionary(path), "left knee") == []
    site = Mention(begin=0, end=10, kind=Kind.ANATOMY, concepts=(Concept(cui="C0000001", tuis=("T029",)),))
    mapper, rash = ConceptMapper(None, Knowledge()), replace(reading("chest rash"), kind=Kind.FINDING)
    assert mapper.map(Note(text="chest rash", mentions=(site,)), [rash]) == (rash,)


@pytest.mark.parametrize(
    ("phrase", "kind", "listed"),
    [
        ("Fever", Kind.FINDING, "Forced expiratory volume function:T042, Forced Vital Capacity:T034, *Fever:T033"),
        ("fever", Kind.FINDING, ":T042, :T034, *:T033"),
        ("fevers", Kind.FINDING, "Forced expiratory volume:T033, *Pyrexia:T033"),
        ("cold", Kind.DISORDER, "Cold:T061, *Common cold:T047"),
        ("stomach", Kind.ANATOMY, "Entire stomach:T023, *Stomach structure:T023"),
        ("breast cancer", Kind.DISORDER, "Breast Carcinoma:T191, *Malignant neoplasm of breast:T191"),
        ("CAD", Kind.DISORDER, "Coronary Arteriosclerosis:T047, *Coronary Artery Disease:T047"),
    ],
)
def test_the_concept_that_fits_comes_first(phrase, kind, listed):
    described = [each.split(":") for each in listed.split(", ")]
    concepts = [Concept(cui=name + tui, name=name.lstrip("*"), tuis=(tui,)) for name, tui in described]
    assert by_fit(concepts, phrase, kind, Knowledge())[0].cui.startswith("*")


def test_exact_ids_take_synonyms_but_no_broader_concept(dictionary):
    mapper = ConceptMapper(dictionary, Knowledge())
    assert mapper.exact_ids("renal failure") == [mapper.lookup("kidney failure")[0].id]
    assert [concept.broader for concept in mapper.lookup("severe renal failure")] == [True]
    assert mapper.exact_ids("severe renal failure") == []
