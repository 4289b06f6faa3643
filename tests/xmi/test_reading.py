"""What is read of each tool's output, and which view and dialect are chosen."""

import pytest
from xmi_support import at, find, marked, xmi

from cas_annotators import Pipeline, load_note
from cas_annotators.note import Concept, Kind, Status

pytestmark = pytest.mark.usefixtures("stand_ins")

TEXT = "She has breast and ovarian cancer, and she knows."
CANCER = at(TEXT, "cancer")
CONCEPTS = (
    '<refsem:UmlsConcept xmi:id="50" cui="C0006826" tui="T191" code="1" codingScheme="MSH" preferredText="Cancer"/>'
    '<refsem:UmlsConcept xmi:id="51" cui="C0006826" tui="T047" code="2" codingScheme="RXNORM"/>'
    '<refsem:OntologyConcept xmi:id="52" code="C0006826" codingScheme="UMLS"/>'
    '<cas:FSArray xmi:id="53" elements="50 0 51"/>'
)
MERGED = (Concept("C0006826", "1", "MSH", "Cancer", ("T191", "T047"), other_codes=(("RXNORM", "2"),)),)
FORK = 'fork:Tumor xmlns:fork="http:///org/example.ecore"'


@pytest.mark.parametrize(
    ("element", "kind", "concepts"),
    [
        ('textsem:DiseaseDisorderMention ontologyConceptArr="50 51"', Kind.DISORDER, MERGED),
        ('textsem:SignSymptomMention ontologyConceptArr="53"', Kind.FINDING, MERGED),
        ('textsem:ProcedureMention ontologyConceptArr="0 999"', Kind.PROCEDURE, ()),
        ("textsem:MedicationEventMention", Kind.DRUG, ()),
        ('textsem:EntityMention typeID="6"', Kind.ANATOMY, ()),
        ('textsem:EntityMention ontologyConceptArr="52"', Kind.OTHER, (Concept("C0006826", scheme="UMLS"),)),
        ('textsem:EventMention typeID="9" ontologyConceptArr="50 51"', Kind.LAB, MERGED),
        (f'{FORK} typeID="2" ontologyConceptArr="50 51" stage="4"', Kind.DISORDER, MERGED),
        ("textsem:EventMention", None, ()),
        ("textsem:DateAnnotation", None, ()),
        ("textsem:Markable", None, ()),
        (f'{FORK} note="ontologyConceptArr"', None, ()),
    ],
)
def test_ctakes_mentions(element, kind, concepts):
    mentions = load_note(xmi(TEXT, f"{element} {CANCER}", loose=CONCEPTS)).mentions
    assert [(mention.kind, mention.concepts) for mention in mentions] == ([(kind, concepts)] if kind else [])


@pytest.mark.parametrize(
    ("features", "status"),
    [
        ("", Status()),
        ('polarity="0" conditional="false" generic="false" uncertainty="0" historyOf="0"', Status()),
        ('polarity="-1" subject="family_member"', Status(negated=True, subject="family_member")),
        ('conditional="true" generic="true" uncertainty="1" historyOf="1"', Status(False, True, True, True, True)),
    ],
)
def test_ctakes_status(features, status):
    assert load_note(xmi(TEXT, f"textsem:LabMention {features} {CANCER}")).mentions[0].status == status


@pytest.mark.parametrize(
    "span", ['begin="-1" end="3"', 'begin="5" end="99"', 'begin="5" end="5"', 'begin="5" end="2"', ""]
)
def test_a_mention_that_is_not_on_the_text_is_passed_over(span):
    assert load_note(xmi(TEXT, f'textsem:LabMention sofa="1" {span}')).mentions == ()


@pytest.mark.parametrize(
    ("cui", "concepts"),
    [
        ("C0012569", (Concept("C0012569"),)),
        (
            "C0240066 SNOMEDCT_US[35240004, 7]",
            (Concept("C0240066", "35240004", "SNOMEDCT_US", other_codes=(("SNOMEDCT_US", "7"),)),),
        ),
        (
            "C0004057, RxNorm=[1191], Generic=[1191]",
            (Concept("C0004057", "1191", "RxNorm", other_codes=(("Generic", "1191"),)),),
        ),
        ("null, RxNorm=[1191]", (Concept("", "1191", "RxNorm"),)),
        ("null", ()),
        ("", ()),
    ],
)
def test_clamp_concepts(cui, concepts):
    entity = f'clamp:ClampNameEntityUIMA semanticTag="drug" cui="{cui}" attribute="not JSON" {CANCER}'
    assert load_note(xmi(TEXT, entity, clamp=True)).mentions[0].concepts == concepts


@pytest.mark.parametrize(
    ("tag", "kinds"),
    [
        ("test", [Kind.TEST]),
        ("problem::BODYLOC", [Kind.ANATOMY]),
        ("age", [Kind.OTHER]),
        ("NEG", []),
        ("drug::FREQ", []),
    ],
)
def test_clamp_tags(tag, kinds):
    note = load_note(xmi(TEXT, f'clamp:ClampNameEntityUIMA semanticTag="{tag}" {CANCER}', clamp=True))
    assert [mention.kind for mention in note.mentions] == kinds


def test_a_clamp_entity_is_reached_through_a_relation_and_takes_its_modifiers_status():
    entities = (
        f'<clamp:ClampNameEntityUIMA xmi:id="50" semanticTag="problem" assertion="present" {CANCER}/>'
        f'<clamp:ClampNameEntityUIMA xmi:id="51" semanticTag="problem::UNC" {at(TEXT, "has")}/>'
        f'<clamp:ClampNameEntityUIMA xmi:id="52" semanticTag="problem" {at(TEXT, "knows")}/>'
    )
    note = load_note(xmi(TEXT, 'clamp:ClampRelationUIMA entFrom="50" entTo="51"', loose=entities, clamp=True))
    assert [(mention.key, mention.status) for mention in note.mentions] == [(50, Status(uncertain=True))]


def test_ctakes_own_chains_are_tied_to_mentions_by_their_heads(shared):
    [path] = (shared / "data/xmi/ctakes").glob("*advanced.xmi")
    note = load_note(path.read_bytes())
    assert [len(chain.members) for chain in note.chains if chain.upstream] == [2, 2, 2, 2, 5, 3]
    assert {member.mention.kind for member in note.chains[3].members} == {Kind.DISORDER}


def cassis_would_save(data):
    return data.replace(b' xmlns:clamp="http:///edu/uth/clamp/nlp/typesystem.ecore"', b"")


BARE = (
    '<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore">'
    f'<cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" sofaString="{TEXT}"/></xmi:XMI>'
).encode()


@pytest.mark.parametrize(
    ("data", "written"),
    [
        (BARE, "DiseaseDisorderMention"),
        (xmi(TEXT), "DiseaseDisorderMention"),
        (marked(TEXT), "DiseaseDisorderMention"),
        (xmi(TEXT, clamp=True), "ClampNameEntityUIMA"),
        (cassis_would_save(marked(TEXT, clamp=True)), "ClampNameEntityUIMA"),
    ],
)
def test_a_file_without_mentions_gets_its_own_tools_types(data, written):
    result = Pipeline().enrich(data)
    assert (result.readings, result.chains) == (2, 1)
    assert len(find(result.data, written)) >= 2
    assert Pipeline().enrich(result.data) == result


@pytest.mark.parametrize("element", ["textsem:LabMention", "textspan:Sentence"])
def test_the_annotated_view_is_found_whatever_its_name(element):
    other = f'<cas:Sofa xmi:id="2" sofaNum="2" sofaID="_InitialView" sofaString="&lt;doc&gt;{TEXT}"/>'
    data = xmi(TEXT, f"{element} {CANCER}").replace(b"_InitialView", b"plaintext")
    enriched = Pipeline().enrich(data.replace(b"<cas:Sofa", f"{other}<cas:Sofa".encode())).data
    assert load_note(enriched).text == TEXT
    assert {reading.get("sofa") for reading in find(enriched, "DiseaseDisorderMention")} == {"1"}


@pytest.mark.parametrize("data", [b'<xmi:XMI xmlns:xmi="http://www.omg.org/XMI"/>', xmi("")])
def test_a_file_without_text_is_left_as_it_is(data):
    assert Pipeline().enrich(data).data == data
