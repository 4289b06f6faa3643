"""Work spread over several runs gives what one run would."""

from dataclasses import replace

import pytest
from xmi_support import ID, Ellipses, contents, find, marked

from cas_annotators import InputError, Pipeline, Settings, load_note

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


def touched(data):
    """As if another tool had saved it, so that it is no longer our own output byte for byte."""
    return data.replace(b'<cas:View sofa="1"', b'<cas:NULL/><cas:View sofa="1"')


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
    in_place = run(touched(run(document(TEXT), {"view": view})), {"dictionary": dictionary})
    assert in_place.replace(b"<cas:NULL/>", b"") == once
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
    second, once = (
        run(touched(first), {"dictionary": dictionary, **later}),
        run(document(WHOLE), {"dictionary": dictionary}),
    )
    assert meaning(second) == meaning(once)
    assert (len(load_note(once).readings), len(load_note(once).chains)) == (4, 2)
    assert contents(document(WHOLE))[0].items() <= contents(second)[0].items()
    assert run(second, {"dictionary": dictionary}) == second


def test_a_withdrawn_reading_loses_its_tie_in_the_view(document, dictionary):
    data = run(touched(run(document(WHOLE), {"view": True})), {"dictionary": dictionary, "view": True})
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


@pytest.mark.parametrize("first", [{}, {"view": True}, {"only": "coreference", "coreference_method": "jindal-roth"}])
@pytest.mark.parametrize("second", [{}, {"view": True}, {"only": "ellipsis"}])
def test_redo_gives_the_bytes_of_a_first_run(document, dictionary, first, second):
    data = document(WHOLE)
    assert run(data, first | {"dictionary": dictionary}, second | {"redo": True}) == run(data, second) != data
    assert run(data, second | {"redo": True}) == run(data, second)


def test_redo_keeps_a_view_that_another_tool_added_to(document):
    first = run(document(TEXT), {"view": True})
    sofa = find(first, "Sofa")[1].get(ID)
    mention = f'<textsem:LabMention xmi:id="900" sofa="{sofa}" begin="0" end="6"/>'
    view = f'<cas:View sofa="{sofa}" members="'
    second = run(first.replace(view.encode(), f"{mention}{view}900 ".encode()), {"redo": True, "only": "coreference"})
    assert (sofa, "900") in contents(second)[1]
    assert find(second, "Sofa")[1].get("sofaString").startswith("breast cancer\n")
    assert (find(second, "BinaryTextRelation"), load_note(second).readings) == ([], ())


@pytest.mark.parametrize("order", [1, -1])
def test_a_file_that_another_method_linked_is_refused(document, order):
    first, second = [{}, {"coreference_method": "jindal-roth"}][::order]
    linked = run(document(TEXT), first)
    assert run(linked, first, {"only": "ellipsis"} | second) == linked
    with pytest.raises(InputError, match=r"has chains of ours from another method .*--redo"):
        run(linked, second)


@pytest.mark.parametrize("view", [False, True])
def test_a_later_dictionary_counts_as_evidence_too(document, dictionary, view, monkeypatch):
    def find_more(self, note, find=Ellipses.find):
        return [reading for reading in find(self, note) if self.is_term or "screening" not in reading.text]

    monkeypatch.setattr(Ellipses, "find", find_more)
    first, once = run(document(WHOLE), {"view": view}), run(document(WHOLE), {"dictionary": dictionary, "view": view})
    assert run(first, {"dictionary": dictionary}) == once
    assert b"breast screening" in once
    assert b"breast screening" not in first


def test_ctakes_own_chains_outlive_a_redo(shared):
    [path] = (shared / "data/xmi/ctakes").glob("*advanced.xmi")
    assert run(path.read_bytes(), {}, {"redo": True}) == run(path.read_bytes(), {})
