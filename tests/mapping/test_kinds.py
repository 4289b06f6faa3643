import json
import re

import pytest

from cas_annotators.lexicon.kinds import KindGuesser
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.note import Kind

GUESSER = KindGuesser(Knowledge())
CASES = {
    Kind.DISORDER: "breast cancer; Liver Metastases; hyperthyroidism; fracture of the left hip; diabetes type 2; "
    "history of otitis media; Crohn's disease; heart block",
    Kind.FINDING: "left arm weakness; suicidal ideas; bowel sounds; changes in vision; swollen ankle; dysuria; "
    "abnormal EKG; dilated small bowel; postnasal drip",
    Kind.ANATOMY: "left arm; upper extremities; medial aspect of knee; cranial nerves; femoral head; small bowel",
    Kind.TEST: "CT of abdomen; MRI brain; chest x-rays; coronary angiography; liver function tests",
    Kind.LAB: "blood cultures; lithium level; platelet count",
    Kind.TREATMENT: "cervical discectomy; nerve block; knee replacement; physical therapy",
    Kind.PROCEDURE: "upper endoscopy",
    Kind.DRUG: "oral antibiotics; insulin dose; intravenous tobramycin; hepatitis B vaccine",
    Kind.OTHER: "written consent; sponge counts; pain clinic; aspects of the plan; exercise program; history; 12; ; (",
}


@pytest.mark.parametrize(
    ("phrase", "kind"), [(p, kind) for kind, phrases in CASES.items() for p in phrases.split("; ")]
)
def test_the_head_decides(phrase, kind):
    assert GUESSER.guess(phrase) is kind


@pytest.mark.parametrize(
    ("phrase", "upstream", "kind"),
    [
        ("breast cancer", Kind.ANATOMY, Kind.DISORDER),
        ("left arm", Kind.DISORDER, Kind.ANATOMY),
        ("arm pain", Kind.DISORDER, Kind.DISORDER),
        ("oral potassium", Kind.DRUG, Kind.DRUG),
        ("liver biopsy", Kind.PROCEDURE, Kind.TEST),
        ("left whatsit", Kind.ANATOMY, Kind.ANATOMY),
        ("left whatsit", Kind.PERSON, Kind.OTHER),
    ],
)
def test_upstream_stands_unless_the_head_is_plain(phrase, upstream, kind):
    assert GUESSER.guess(phrase, upstream) is kind


def test_most_labelled_readings_have_a_kind(shared):
    rows = map(json.loads, (shared / "data/sentences.jsonl").read_text("utf-8").splitlines())
    readings = [re.sub("[{}]", "", e["readings"][0]) for row in rows for e in row["ellipses"]]
    assert sum(GUESSER.guess(reading) is not Kind.OTHER for reading in readings) / len(readings) > 0.85
