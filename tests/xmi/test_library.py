"""The annotators on a Cas that a user loaded or built."""

import subprocess
import sys
from dataclasses import replace
from importlib.resources import files

import cassis
import pytest
from xmi_support import at, marked, xmi

import cas_annotators
from cas_annotators import (
    ConceptAnnotator,
    CoreferenceAnnotator,
    EllipsisAnnotator,
    InputError,
    Pipeline,
    ReadingsViewAnnotator,
    Settings,
    load_note,
    read_note,
)
from cas_annotators.dialects import types

pytestmark = pytest.mark.usefixtures("stand_ins")

TEXT = (
    "\U0001f600 She had breast and ovarian cancer, and breast and colon screening. The breast screening, she says, "
    "found bone and joint cancer. The bone cancer hurts."
)


def found(note):
    chains = [[replace(m, mention=replace(m.mention, key=None)) for m in chain.members] for chain in note.chains]
    return [replace(reading, key=None) for reading in note.readings], chains


def annotate(cas, *more):
    for annotator in (EllipsisAnnotator(), CoreferenceAnnotator(), *more):
        assert annotator.process(cas) is cas
    return cas


def our_types():
    return cassis.load_typesystem(files("cas_annotators.typesystems").joinpath("ctakes.xml").read_text("utf-8"))


@pytest.mark.parametrize("mapped", [False, True])
@pytest.mark.parametrize(
    "name", ["ctakes-3.1.1", "ctakes-4.0.0", "ctakes-6.0.0", "ctakes-main", "clamp", "clamp-1.2.1"]
)
def test_they_add_what_the_command_adds_in_stock_types(name, mapped, stock, dictionary):
    data = marked(TEXT, "breast screening", "bone cancer", clamp="clamp" in name, parsed=True)
    before = len(list(stock(name).get_types()))
    more = [ReadingsViewAnnotator(), *[ConceptAnnotator(dictionary)] * mapped]
    cas = annotate(cassis.load_cas_from_xmi(data.decode(), stock(name)), *more)
    expected = found(load_note(Pipeline(Settings(dictionary=dictionary if mapped else None)).enrich(data).data))
    saved = cas.to_xmi()
    assert found(read_note(cas)) == found(load_note(saved.encode())) == expected
    assert len(list(stock(name).get_types())) == before
    assert annotate(cassis.load_cas_from_xmi(saved, stock(name)), *more).to_xmi().count("<") == saved.count("<")


def test_a_type_system_gains_the_stock_types_that_it_lacks():
    cas = annotate(cassis.Cas(sofa_string=TEXT), ReadingsViewAnnotator())
    reloaded = cassis.load_cas_from_xmi(cas.to_xmi(), cassis.load_typesystem(cas.typesystem.to_xml()))
    assert (len(read_note(reloaded).readings), len(read_note(reloaded).chains)) == (6, 1)


def test_a_type_that_lacks_a_stock_feature_is_reported_before_anything_is_added():
    typesystem = cassis.TypeSystem()
    typesystem.create_type(types.DISORDER)
    cas = cassis.Cas(typesystem, sofa_string=TEXT)
    with pytest.raises(InputError, match="DiseaseDisorderMention lacks the stock feature"):
        EllipsisAnnotator().process(cas)
    assert cas.select_all_fs() == []


def test_ids_that_a_user_chose_are_not_used_again():
    cas = cassis.Cas(our_types(), sofa_string=TEXT)
    concept = cas.typesystem.get_type(types.UMLS_CONCEPT)(xmiID=4, cui="C0006142")
    concepts = cas.typesystem.get_type("uima.cas.FSArray")(elements=[concept])
    cas.add(cas.typesystem.get_type(types.DISORDER)(xmiID=2, begin=10, end=16, ontologyConceptArr=concepts))
    note = load_note(annotate(cas).to_xmi().encode())
    assert (note.mentions[0].concepts[0].cui, len(note.readings)) == ("C0006142", 6)


def test_a_view_that_the_user_passes_is_the_one_annotated():
    cas = cassis.Cas(our_types(), sofa_string="arm and leg pain")
    other = cas.create_view("other")
    other.sofa_string = "hip and knee pain"
    assert [reading.text for reading in read_note(annotate(other)).readings] == ["hip pain", "knee pain"]
    assert cas.select_all_fs() == []


def test_an_entity_in_no_index_is_read_on_its_words(stock):
    entity = f'<clamp:ClampNameEntityUIMA xmi:id="50" semanticTag="problem" {at(TEXT, "bone cancer")}/>'
    data = xmi(TEXT, 'clamp:ClampRelationUIMA entFrom="50" entTo="50"', loose=entity, clamp=True)
    [mention] = read_note(cassis.load_cas_from_xmi(data.decode(), stock("clamp"))).mentions
    assert TEXT[mention.begin : mention.end] == "bone cancer"


@pytest.mark.parametrize("option", ["model", "vectors", "knowledge"])
def test_a_mistyped_path_is_reported(option, tmp_path):
    with pytest.raises(InputError, match="no such file"):
        EllipsisAnnotator(**{option: tmp_path / "missing"})


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, cas_annotators; print({'cassis', 'lxml', 'numpy'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
    assert all(getattr(cas_annotators, name).__name__ == name for name in cas_annotators.__all__)
    assert not hasattr(cas_annotators, "Missing")


@pytest.mark.parametrize("name", ["ctakes-6.0.0", "clamp"])
def test_a_pipeline_does_it_all_at_once_and_can_redo_it(name, stock, dictionary):
    data = marked(TEXT, "breast screening", "bone cancer", clamp="clamp" in name, parsed=True)
    settings = Settings(dictionary=dictionary, view=True)
    expected = Pipeline(settings).enrich(data).data
    first = Pipeline(Settings(coreference_method="jindal-roth", view=True)).enrich(data).data
    for given, redo in ((data, False), (first, True)):
        cas = Pipeline(replace(settings, redo=redo)).process(cassis.load_cas_from_xmi(given.decode(), stock(name)))
        assert found(read_note(cas)) == found(load_note(expected))
        assert cas.to_xmi().count("<") == cassis.load_cas_from_xmi(expected.decode(), stock(name)).to_xmi().count("<")


def test_reading_a_file_does_not_import_cassis():
    code = "import sys, cas_annotators as c; c.load_note(sys.stdin.buffer.read()); print('cassis' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], input=xmi(TEXT), capture_output=True).stdout.strip() == b"False"
