import pytest
from xmi_support import at, xmi

from cas_annotators.dialects import load_note
from cas_annotators.note import Kind
from cas_annotators.pipeline import Pipeline
from cas_annotators.settings import Settings

PROBLEMS = (Kind.DISORDER, Kind.FINDING)
# The sentence; the upstream mention and its right cTAKES features; the reading, its negation, doubt and subject.
CASES = [
    ("No suicidal or homicidal ideas.", "ideas", 'polarity="-1"', "suicidal ideas", (True, False, "patient")),
    (
        "Mother had breast and ovarian cancer.",
        "ovarian cancer",
        'subject="family_member"',
        "breast cancer",
        (False, False, "family_member"),
    ),
    (
        "Possible liver or lung metastases.",
        "metastases",
        'uncertainty="1"',
        "liver metastases",
        (False, True, "patient"),
    ),
    (
        "She has left but not right arm weakness.",
        "weakness",
        'polarity="1"',
        "left arm weakness",
        (False, False, "patient"),
    ),
]


@pytest.fixture(scope="module")
def pipeline():
    return Pipeline(Settings(only="ellipsis"))


@pytest.mark.parametrize("upstream", ["right", "wrong", "missing"])
@pytest.mark.parametrize("clamp", [False, True], ids=["ctakes", "clamp"])
@pytest.mark.parametrize(("text", "mention", "features", "reading", "status"), CASES, ids=[case[3] for case in CASES])
def test_the_text_decides_whatever_upstream_says(pipeline, text, mention, features, reading, status, clamp, upstream):
    negated = status[0] == (upstream == "right")
    if clamp:
        element = 'clamp:ClampNameEntityUIMA semanticTag="problem"'
        stated = f'assertion="{"absent" if negated else "present"}"'
    else:
        element = "textsem:DiseaseDisorderMention"
        stated = features if upstream == "right" else f'polarity="{-1 if negated else 1}" subject="patient"'
    data = xmi(text, f"{element} {at(text, mention)} {stated * (upstream != 'missing')}", clamp=clamp)
    readings = {found.text: found for found in load_note(pipeline.enrich(data).data).readings}
    found = readings[reading]
    assert (found.status.negated, found.status.uncertain, found.status.subject) == status
    assert found.kind in PROBLEMS
    if "but not" in text:
        assert readings["right arm weakness"].status.negated
