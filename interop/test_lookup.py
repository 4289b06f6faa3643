"""The shipped recipe: stock fast lookup on the Readings view."""

import pytest
from lxml import etree

from cas_annotators import Pipeline, Settings, load_note, note_rows
from interop import ctakes

BREAST_CANCER = "C0006142"


@pytest.fixture(scope="session")
def looked_up(enriched, tmp_path_factory):
    output = tmp_path_factory.mktemp("looked-up")
    ctakes.map_readings(enriched / "view", output)
    return output / "view"


def read(folder, name):
    return load_note((folder / f"{name}.txt.xmi").read_bytes())


def cuis(mention):
    return [concept.cui for concept in mention.concepts]


def test_only_the_view_gives_the_cui_of_breast_cancer(annotated, enriched, looked_up):
    """In this note the words "breast cancer" stand nowhere, so no concept can be borrowed from them."""
    for folder in (annotated / "view", enriched / "view"):
        xmi = (folder / "coordinated.txt.xmi").read_text("utf-8")
        assert "breast and ovarian cancer" in xmi
        assert "C1140680" in xmi  # ovarian cancer
        assert BREAST_CANCER not in xmi
    rows = note_rows(read(looked_up, "coordinated"))
    assert [(x["text"], x["resolved_text"]) for x in rows if x["cui"] == BREAST_CANCER] == [
        ("breast and ovarian cancer", "breast cancer")
    ]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("oncology", "neck pain", ["C0007859"]),
        ("oncology", "chest pain", ["C0008031"]),
        ("discharge", "Blood cultures", ["C0200949"]),
        ("orthopedics", "urinary incontinence", ["C0042024"]),
        ("coordinated", "pelvic pain", []),  # the dictionary has only "pain", which is not the reading's concept
    ],
)
def test_a_reading_gets_the_concept_of_its_whole_sentence(enriched, looked_up, name, text, expected):
    assert [cuis(r) for r in read(enriched / "view", name).readings if r.text == text] == [[]]
    assert [cuis(r) for r in read(looked_up, name).readings if r.text == text] == [expected]


def test_the_note_itself_gains_no_mention(enriched, looked_up):
    for path in (enriched / "view").glob("*.xmi"):
        before, after = (load_note(file.read_bytes()).mentions for file in (path, looked_up / path.name))
        assert sorted((m.begin, m.end, cuis(m)) for m in after) == sorted((m.begin, m.end, cuis(m)) for m in before)


def test_a_note_with_no_reading_passes(looked_up):
    sofas = etree.parse(looked_up / "nothing.txt.xmi").iterfind("{*}Sofa")
    assert {sofa.get("sofaID") for sofa in sofas} == {"_InitialView", "Readings"}


def test_enriching_again_changes_nothing(looked_up):
    pipeline = Pipeline(Settings(view=True))
    files = [path.read_bytes() for path in looked_up.glob("*.xmi")]
    assert files
    assert [pipeline.enrich(data).data for data in files] == files
