"""A folder of XMI as a dictionary."""

import shutil
from pathlib import Path

import pytest
from export_support import entity, write
from xmi_support import xmi

from cas_annotators import InputError
from cas_annotators.dictionaries import load_dictionary
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.mapping.mapper import ConceptMapper

EXAMPLES = Path(__file__).parents[2] / "examples"


def note(*terms):
    """Each term is its words, a CUI and perhaps the concept's name."""
    text = ". ".join(term[0] for term in terms)
    entities = (entity(text, words, cui=cui, umlsCuiDesc="".join(name)) for words, cui, *name in terms)
    return xmi(text, *entities, clamp=True)


def lookup(folder, phrase):
    return ConceptMapper(load_dictionary(folder), Knowledge()).lookup(phrase)


def test_workers_find_what_one_process_does(tmp_path):
    copy = shutil.copytree(EXAMPLES / "ctakes", tmp_path / "copy")
    assert load_dictionary(copy, jobs=2).fingerprint == load_dictionary(EXAMPLES / "ctakes").fingerprint
    assert [concept.cui for concept in lookup(copy, "cancer of the ovaries")] == [
        line.partition("|")[0]
        for line in (EXAMPLES / "dictionary.bsv").read_text().splitlines()
        if "|ovarian cancer" in line
    ]


def test_most_notes_decide_and_lend_no_words(tmp_path):
    usual = note(("Knee pain", "C0231749 SNOMEDCT_US[30989003]"))
    write(tmp_path, {"1.xmi": note(("knee pain", "C0000001")), "2.xmi": usual, "sub/3.xmi": usual})
    (concept,) = lookup(tmp_path, "pain in the knees")
    assert (concept.cui, concept.codes, concept.name) == ("C0231749", (("SNOMEDCT_US", "30989003"),), "")


def test_the_concept_of_a_part_is_not_learned_for_the_whole(tmp_path):
    terms = [("rash", "C0015230"), ("chest rash", "C0015230"), ("pelvic pain", "C0030193", "Pain")]
    write(tmp_path, {"1.xmi": note(*terms, ("breast and ovarian cancer", "C1140680", "Ovarian cancer"))})
    dictionary = load_dictionary(tmp_path)
    assert dictionary.is_term("rash")
    assert not any(map(dictionary.is_term, ("chest rash", "pelvic pain", "breast and ovarian cancer")))


def test_it_follows_the_terms_and_not_the_files(tmp_path, caplog):
    write(tmp_path, {"1.xmi": note(("gout", "C0018099"))})
    first = load_dictionary(tmp_path)
    write(tmp_path, {"out/.cas-annotators.state": b"", "out/sub/2.xmi": note(("acne", "C0702166"))})
    assert load_dictionary(tmp_path).index_paths == first.index_paths
    write(tmp_path, {"copy.xmi": note(("gout", "C0018099")), "bad.xmi": b"<"})
    assert load_dictionary(tmp_path).fingerprint == first.fingerprint
    assert "leaves out 1 unreadable" in caplog.text
    write(tmp_path, {"2.xmi": note(("acne", "C0702166"))})
    assert load_dictionary(tmp_path).is_term("acne")


def test_a_folder_without_concepts_is_refused(tmp_path):
    write(tmp_path, {"1.xmi": note(("gout", "")), "terms.bsv": b"1|gout"})
    with pytest.raises(InputError, match="no XMI with concepts"):
        load_dictionary(tmp_path)
