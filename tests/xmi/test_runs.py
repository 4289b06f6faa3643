"""Work spread over several runs gives what one run would."""

from dataclasses import replace

import pytest
from xmi_support import ID, contents, find, marked

from cas_annotators import Pipeline, Settings, load_note

pytestmark = pytest.mark.usefixtures("stand_ins")

TEXT = "She had breast and ovarian cancer, and breast and colon screening. The breast cancer, she says, is gone."
WHOLE = f"{TEXT} Also bone and joint cancer; the bone cancer."


@pytest.fixture(params=[False, True], ids=["ctakes", "clamp"])
def document(request):
    return lambda text: marked(text, "breast cancer", "bone cancer", clamp=request.param, parsed=True)


def run(data, *runs):
    for settings in runs:
        data = Pipeline(Settings(**settings)).enrich(data).data
    return data


def meaning(data):
    """All that is stored, without the ids."""
    note = load_note(data)
    chains = [[replace(m, mention=replace(m.mention, key=None)) for m in chain.members] for chain in note.chains]
    return [replace(reading, key=None) for reading in note.readings], chains, len(contents(data)[0])


def test_ellipsis_then_coreference(document):
    data = document(TEXT)
    assert run(data, {"only": "ellipsis"}, {"only": "coreference"}) == run(data, {}) != data


def test_the_view_later(document):
    assert run(document(TEXT), {}, {"view": True}) == run(document(TEXT), {"view": True})


def test_an_empty_view_gains_later_readings(document):
    data = run(document(TEXT), {"only": "coreference", "view": True}, {"view": True})
    assert find(data, "Sofa")[1].get("sofaString").count("\n") == len(find(data, "BinaryTextRelation")) == 4


@pytest.mark.parametrize("view", [False, True])
def test_mapping_later_gives_the_same_bytes(document, dictionary, view):
    once = run(document(TEXT), {"dictionary": dictionary, "view": view})
    assert run(document(TEXT), {"view": view}, {"dictionary": dictionary}) == once
    assert run(once, {"dictionary": dictionary}, {}) == once
    cancer, _, screening, _ = load_note(once).readings
    assert (cancer.concepts[0].cui, cancer.tag) in {("C0006142", "DiseaseDisorderMention"), ("C0006142", "problem")}
    assert screening.tag in ("ProcedureMention", "test")
    assert screening.found_as == "disorder"


def test_mapping_before_coreference(document, dictionary):
    apart = run(document(TEXT), {"only": "ellipsis", "dictionary": dictionary}, {"only": "coreference"})
    assert meaning(apart) == meaning(run(document(TEXT), {"dictionary": dictionary}))


@pytest.mark.parametrize("later", [{}, {"only": "ellipsis"}, {"only": "coreference"}])
def test_a_later_dictionary_withdraws_what_cuts_its_term_and_links_again(document, dictionary, later):
    first = run(document(WHOLE), {})
    assert (len(load_note(first).readings), len(load_note(first).chains)) == (6, 3)
    second, once = run(first, {"dictionary": dictionary, **later}), run(document(WHOLE), {"dictionary": dictionary})
    assert meaning(second) == meaning(once)
    assert (len(load_note(once).readings), len(load_note(once).chains)) == (4, 2)
    assert contents(document(WHOLE))[0].items() <= contents(second)[0].items()
    assert run(second, {"dictionary": dictionary}) == second


def test_a_withdrawn_reading_loses_its_tie_in_the_view(document, dictionary):
    data = run(document(WHOLE), {"view": True}, {"dictionary": dictionary, "view": True})
    assert len(find(data, "BinaryTextRelation")) == 4
    assert b"joint cancer&quot;" not in data
    assert b'value="joint cancer"' not in data


def test_a_withdrawn_reading_that_another_tool_refers_to_only_leaves_the_index(document, dictionary):
    first = run(document(WHOLE), {})
    key = str(load_note(first).readings[-1].key)
    referrer = f'<relation:RelationArgument xmi:id="9000" argument="{key}"/>'.encode()
    second = run(first.replace(b"<cas:View", referrer + b"<cas:View"), {"dictionary": dictionary})
    structures, members = contents(second)
    assert all(part in structures for part in dict(structures[key][1]).get("originalText", "").split())
    assert ("1", key) not in members
    assert len(load_note(second).readings) == 4


def test_a_reading_keeps_the_features_that_another_tool_set_and_the_type_that_has_them(dictionary):
    first = run(marked("breast and colon screening"), {})
    key = find(first, "DiseaseDisorderMention")[0].get(ID)
    first = first.replace(f'xmi:id="{key}"'.encode(), f'xmi:id="{key}" alleviatingFactor="0"'.encode())
    mention = find(run(first, {"dictionary": dictionary}), "DiseaseDisorderMention")[0]
    assert (mention.get(ID), mention.get("alleviatingFactor"), mention.get("typeID")) == (key, "0", "5")
    assert mention.get("ontologyConceptArr")


@pytest.mark.parametrize(("clamp", "types"), [(False, "ctakes-4.0.0"), (True, "clamp-1.2.1")])
def test_java_may_save_the_file_between_runs(clamp, types, java, descriptor, dictionary, tmp_path):
    data = marked(WHOLE, "breast cancer", "bone cancer", clamp=clamp, parsed=True)
    first, saved, second = (tmp_path / name for name in "abc")
    first.write_bytes(run(data, {"view": True}))
    java([(first, saved, descriptor(types))])
    assert run(saved.read_bytes(), {"view": True}) == saved.read_bytes()
    second.write_bytes(run(saved.read_bytes(), {"dictionary": dictionary}))
    assert meaning(second.read_bytes())[:2] == meaning(run(data, {"dictionary": dictionary}))[:2]
    assert len(java([(second, "", descriptor(types))])[0]) == 4
