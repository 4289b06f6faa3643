"""The view's tokens are those into which cTAKES splits the terms of a dictionary."""

from dataclasses import replace

import pytest

from cas_annotators import load_note
from cas_annotators.dialects.recognise import SCHEMA, open_file
from cas_annotators.note import Kind, Reading
from cas_annotators.xmi.file_store import FileStore
from cas_annotators.xmi.splice import splice
from interop import ctakes

TERMS = [
    "non-small cell lung cancer",
    "left-sided weakness",
    "Crohn's disease",
    "non-Hodgkin's lymphoma",
    "Graves' disease",
    "chest X-ray",
    "anti-non-gal antibody",
    "two-fold rise in titer",
    "type 2 diabetes",
    "C5-C6 fusion",
    "BRCA1 mutation",
    "0.9% saline",
    "2.5 mm nodule",
    "HER2/neu amplification",
    "CD4+ count",
    "vitamin B12 (cobalamin) deficiency",
    "cancer of the breast",
    "Sjögren syndrome",
    "St. Louis encephalitis",
]


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    """The CUIs that stock lookup finds for a reading of each term, in a dictionary of those terms."""
    folder = tmp_path_factory.mktemp("tokens")
    store = FileStore((ctakes.EXAMPLES / "ctakes" / "oncology.xmi").read_bytes())
    dialect = open_file(store)
    place = {"begin": 0, "end": 7, "fragments": ((0, 7),), "expression": (0, 7)}
    readings = tuple(Reading(text=x, kind=Kind.DISORDER, confidence=1, rule="test", **place) for x in TERMS)
    note = replace(dialect.note, readings=readings)
    dialect.write(note, note, with_view=True)
    (folder / "note.xmi").write_bytes(splice(store, dialect.PACKAGES, SCHEMA))
    (folder / "terms.bsv").write_text("".join(f"C{i:07}|T047|{x}\n" for i, x in enumerate(TERMS, 1)), "utf-8")
    ctakes.map_readings(folder, folder / "mapped", folder / "terms.bsv")
    note = load_note((folder / "mapped" / "oncology.txt.xmi").read_bytes())
    return {reading.text: [concept.cui for concept in reading.concepts] for reading in note.readings}


@pytest.mark.parametrize(("number", "term"), list(enumerate(TERMS, 1)))
def test_lookup_finds_a_term(found, number, term):
    assert found[term] == [f"C{number:07}"]
