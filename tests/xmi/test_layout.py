"""What is written. Later releases must still read it, so `STORED` is never changed, only added to."""

import json
from dataclasses import replace

import pytest
from xmi_support import ID, Chains, Ellipses, at, contents, find, marked, xmi

from cas_annotators import Pipeline, Settings, load_note
from cas_annotators.note import Chain, Concept, Kind, Member, Mention, Status

pytestmark = pytest.mark.usefixtures("stand_ins")

TEXT = "\U0001f600 No breast and ovarian cancer. She fears the breast cancer, she says."
both_tools = pytest.mark.parametrize("clamp", [False, True], ids=["ctakes", "clamp"])


def enrich(data, **settings):
    return Pipeline(Settings(**settings)).enrich(data).data


def follow(data, element, feature):
    structures, _ = contents(data)
    found = (structures[key] for key in element[feature].split())
    return [dict(attributes) | {"type": tag.split("}")[1]} for tag, attributes, _ in found]


def ours(data, name):
    return [dict(element.attrib) for element in find(data, name) if element.get("discoveryTechnique") == "3"]


def test_a_ctakes_reading():
    data = enrich(marked(TEXT, "ovarian cancer"))
    [reading] = ours(data, "DiseaseDisorderMention")
    expected = {"begin": "6", "end": "31", "typeID": "2", "confidence": "0.875", "polarity": "-1", "subject": "patient"}
    assert expected.items() <= reading.items()
    parts = follow(data, reading, "originalText")
    assert [(part["begin"], part["end"]) for part in parts[:2]] == [("6", "12"), ("25", "31")]
    assert [(part["attribute"], part["value"]) for part in parts[2:]] == [
        ("resolvedText", "breast cancer"),
        ("fragments", "[[6, 12], [25, 31]]"),
        ("expression", "[6, 31]"),
        ("rule", "pattern"),
        ("kind", "disorder"),
    ]


def test_a_clamp_reading_has_its_sources_tag_and_a_relation_to_it():
    source = f'clamp:ClampNameEntityUIMA semanticTag="condition" cui="C0029925" {at(TEXT, "breast and ovarian cancer")}'
    data = enrich(xmi(TEXT, source, clamp=True), only="ellipsis")
    _, first, second = find(data, "ClampNameEntityUIMA")
    assert [first.get(name) for name in ("semanticTag", "assertion", "cui")] == ["condition", "absent", None]
    expected = {"resolvedText": "breast cancer", "fragments": [[6, 12], [25, 31]], "subject": "patient", "historyOf": 0}
    assert expected.items() <= json.loads(first.get("attribute")).items()
    relations = [(r.get("semanticTag"), r.get("entFrom"), r.get("entTo")) for r in find(data, "ClampRelationUIMA")]
    assert relations == [("conjunctOf", first.get(ID), "10"), ("conjunctOf", second.get(ID), "10")]


@pytest.mark.parametrize("parsed", [False, True])
def test_a_ctakes_chain(parsed):
    data = enrich(marked(TEXT, "breast cancer", parsed=parsed))
    cancers, people = ours(data, "CoreferenceRelation")
    assert people["category"] == "Identity"
    [first], [second] = (follow(data, cancers, side) for side in ("arg1", "arg2"))
    assert (first["role"], second["role"]) == ("Antecedent", "Anaphor")
    [markable] = follow(data, second, "argument")
    mention, rule = follow(data, markable, "originalText")
    assert (markable["type"], markable["begin"], mention["begin"]) == ("Markable", "43", "47")
    assert (rule["attribute"], rule["value"]) == ("rule", "same-words")
    assert len(ours(data, "CollectionTextRelation")) == 2 * parsed
    assert len(ours(data, "CollectionTextRelationIdentifiedAnnotationRelation")) == 2 * parsed


def test_a_cluster_leaves_out_a_member_that_covers_no_word_of_the_parse():
    text = "She said he/she ate, and she slept."
    nodes = [f'syntax:ConllDependencyNode id="1" {at(text, *word)}' for word in [("She",), ("he/she",), ("she", 1)]]
    data = enrich(xmi(text, *nodes))
    [cluster] = ours(data, "CollectionTextRelation")
    assert [markable["begin"] for markable in follow(data, cluster, "members")] == ["0", "25"]
    assert len(load_note(data).chains[0].members) == 4


def test_a_clamp_chain_links_each_mention_to_the_one_before():
    data = enrich(marked(TEXT, clamp=True), only="coreference")
    first, second = find(data, "ClampNameEntityUIMA")
    [link] = find(data, "ClampRelationUIMA")
    assert (first.get("semanticTag"), first.get("begin")) == ("person", "33")
    assert (link.get("semanticTag"), link.get("entFrom"), link.get("entTo")) == (
        "corefersWith",
        second.get(ID),
        first.get(ID),
    )
    assert json.loads(link.get("attribute")) == {"rule": "patient"}


@both_tools
@pytest.mark.parametrize("kind", [kind for kind in Kind if kind not in (Kind.PERSON, Kind.PRONOUN)])
def test_a_reading_is_read_back_as_it_was_found(clamp, kind, monkeypatch):
    status = Status(True, True, True, True, True, "family_member")
    concepts = (
        Concept("C0000001", "7", "MSH", 'A "<b>" & \xe9', ("T047", "T191"), True, (("RXNORM", "8"), ("MSH", "9"))),
        Concept(code="X:1", broader=True),
    )
    found = replace(Ellipses().find(load_note(xmi(TEXT)))[0], kind=kind, status=status, concepts=concepts)
    monkeypatch.setattr(Ellipses, "find", lambda self, note: (found, found))
    [stored] = load_note(enrich(marked(TEXT, clamp=clamp))).readings
    assert replace(stored, key=None, tag="", found_as=None) == found


@both_tools
def test_a_chain_is_read_back_as_it_was_found(clamp, monkeypatch):
    data = marked("The cyst hurts. This small lesion grew, and it bled.", "cyst", clamp=clamp)
    lesion = Mention(begin=27, end=33, kind=Kind.FINDING, status=Status(uncertain=True))
    members = (
        Member(0, 8, load_note(data).mentions[0]),
        Member(16, 33, lesion, "hypernym", 0.8125),
        Member(44, 46, Mention(begin=44, end=46, kind=Kind.PRONOUN), "pronoun", 1.0),
    )
    monkeypatch.setattr(Chains, "resolve", lambda self, note: (Chain(members),))
    note = load_note(enrich(data))
    assert note.chains == (Chain(members),)
    assert note.mentions == load_note(data).mentions


def test_the_readings_view():
    data = enrich(xmi("Non-small or x2-ray, and upper and lower extremities"), view=True, only="ellipsis")
    sofa = find(data, "Sofa")[1]
    assert (sofa.get("sofaID"), sofa.get("sofaNum")) == ("Readings", "2")
    assert sofa.get("sofaString") == "upper extremities\nlower extremities\n"
    for tie, reading in zip(find(data, "BinaryTextRelation"), find(data, "DiseaseDisorderMention"), strict=True):
        [sentence], [mention] = (follow(data, follow(data, tie.attrib, arg)[0], "argument") for arg in ("arg1", "arg2"))
        assert (tie.get("category"), sentence["sofa"], mention[ID]) == ("readingOf", sofa.get(ID), reading.get(ID))
        assert (sofa.get(ID), tie.get(ID)) in contents(data)[1]


def test_the_view_splits_words_as_ctakes_dictionaries_do(monkeypatch):
    found = replace(Ellipses().find(load_note(xmi(TEXT)))[0], text="non-small T-cell\n Crohn's type 2")
    monkeypatch.setattr(Ellipses, "find", lambda self, note: (found,))
    data = enrich(xmi(TEXT), view=True)
    text = find(data, "Sofa")[1].get("sofaString")
    words = {
        name: [text[int(token.get("begin")) : int(token.get("end"))] for token in find(data, name)]
        for name in ("WordToken", "PunctuationToken", "NumToken")
    }
    assert list(words.values()) == [["non-small", "T", "cell", "Crohn", "'s", "type"], ["-"], ["2"]]


def test_only_a_concept_for_a_whole_sentence_of_the_view_counts():
    data = enrich(marked(TEXT, "breast cancer"), view=True)
    sofa = find(data, "Sofa")[1].get(ID)
    looked_up = "".join(
        f'<textsem:DiseaseDisorderMention xmi:id="{key}" sofa="{sofa}" {span} ontologyConceptArr="{key + 1}"/>'
        f'<refsem:UmlsConcept xmi:id="{key + 1}" cui="{cui}"/>'
        for key, span, cui in [(900, 'begin="0" end="13"', "C0006142"), (902, 'begin="22" end="28"', "C0006826")]
    )
    view = f'<cas:View sofa="{sofa}" members="'
    data = data.replace(view.encode(), f"{looked_up}{view}900 902 ".encode())
    note = load_note(data)
    assert [[concept.cui for concept in reading.concepts] for reading in note.readings] == [["C0006142"], []]
    assert note.chains[0].members[0].mention == note.readings[0]
    assert Pipeline().enrich(data).unmapped == 1


STORED = {
    "ctakes": xmi(
        "arm or leg pain; it",
        'textsem:SignSymptomMention sofa="1" begin="0" end="15" confidence="0.5" polarity="-1"'
        ' ontologyConceptArr="20" originalText="21 22 23 24 25 26 27"',
        'textsem:Markable sofa="1" begin="0" end="15" originalText="10 28"',
        'textsem:Markable sofa="1" begin="16" end="19" originalText="29 30 31"',
        'relation:CoreferenceRelation arg1="32" arg2="33"',
        loose='<refsem:UmlsConcept xmi:id="20" cui="C0239377" tui="T184" preferredText="Arm pain"/>'
        + "".join(
            f'<util:Pair xmi:id="{key}" attribute="{name}" value="{value}"/>'
            for key, (name, value) in enumerate(
                [
                    *[("resolvedText", "arm pain"), ("fragments", "[[0, 3], [11, 15]]"), ("expression", "[0, 15]")],
                    *[("rule", "tagger"), ("kind", "finding"), ("foundAs", "disorder"), ("broader", "true")],
                    *[("rule", ""), ("rule", "pronoun"), ("kind", "pronoun"), ("span", "[17, 19]")],
                ],
                21,
            )
        )
        + '<relation:RelationArgument xmi:id="32" argument="11"/>'
        + '<relation:RelationArgument xmi:id="33" argument="12"/>',
    ),
    "clamp": xmi(
        "arm or leg pain; it",
        """clamp:ClampNameEntityUIMA sofa="1" begin="0" end="15" semanticTag="problem" assertion="absent" attribute='{
        "resolvedText": "arm pain", "fragments": [[0, 3], [11, 15]], "expression": [0, 15], "rule": "tagger",
        "kind": "finding", "foundAs": "disorder", "confidence": 0.5, "aLaterKey": 1,
        "concepts": [{"cui": "C0239377", "name": "Arm pain", "tuis": ["T184"], "broader": true}]}'""",
        """clamp:ClampNameEntityUIMA sofa="1" begin="17" end="19" semanticTag="pronoun"
        attribute='{"foundBy": "cas-annotators", "kind": "pronoun"}'""",
        """clamp:ClampRelationUIMA entFrom="11" entTo="10" semanticTag="corefersWith"
        attribute='{"rule": "pronoun", "from": [16, 19]}'""",
        clamp=True,
    ),
}


@pytest.mark.parametrize("data", STORED.values(), ids=STORED)
def test_the_first_releases_layout_is_read(data):
    note = load_note(data)
    [reading] = note.readings
    assert (reading.text, reading.fragments, reading.expression) == ("arm pain", ((0, 3), (11, 15)), (0, 15))
    assert (reading.kind, reading.found_as, reading.rule, reading.confidence) == ("finding", "disorder", "tagger", 0.5)
    assert reading.status == Status(negated=True)
    assert reading.concepts == (Concept("C0239377", name="Arm pain", tuis=("T184",), broader=True),)
    pronoun = Mention(begin=17, end=19, kind=Kind.PRONOUN)
    assert note.chains == (Chain((Member(0, 15, reading), Member(16, 19, pronoun, "pronoun"))),)
    assert note.mentions == ()
