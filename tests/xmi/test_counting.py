"""The rules that keep downstream counts right."""

import pytest
from xmi_support import at, marked, xmi

from cas_annotators import Pipeline, load_note
from cas_annotators.facts.overlap import Upstream
from cas_annotators.note import Kind, Mention, Reading

pytestmark = pytest.mark.usefixtures("stand_ins")


def enriched(data):
    return load_note(Pipeline().enrich(data).data)


@pytest.mark.parametrize("clamp", [False, True])
@pytest.mark.parametrize(
    ("text", "mention", "added"),
    [
        ("breast and ovarian cancer", "ovarian cancer", ["breast cancer"]),
        ("breast and ovarian cancer", "cancer", ["breast cancer", "ovarian cancer"]),
        ("breast and Ovarian cancer. ovarian cancer", "ovarian cancer", ["breast cancer", "Ovarian cancer"]),
    ],
)
def test_a_reading_that_upstream_marked_in_place_is_not_added(text, mention, added, clamp):
    assert [reading.text for reading in enriched(marked(text, mention, clamp=clamp)).readings] == added


@pytest.mark.parametrize(
    ("marked_words", "reading_words", "is_same"),
    [
        ("any itching of the skin", "itching of skin", True),
        ("a pain in a leg", "Pain in legs", True),
        ("vitamin A deficiency", "vitamin deficiency", False),
        ("ER+ tumor", "ER tumor", False),
    ],
)
def test_what_counts_as_the_same_words(marked_words, reading_words, is_same):
    span = {"begin": 0, "end": len(marked_words), "kind": Kind.FINDING}
    reading = Reading(**span, text=reading_words, fragments=(), expression=(0, 1), confidence=1, rule="")
    assert Upstream(marked_words, [Mention(**span)]).unmarked([reading]) == ([] if is_same else [reading])


@pytest.mark.parametrize("clamp", [False, True])
@pytest.mark.parametrize(
    ("mention", "is_replaced"),
    [
        ("bowel or bladder problems", True),
        ("bowel or bladder", True),
        ("severe bowel or bladder problems", False),
        ("any bowel or bladder problems", True),
        ("bowel or bladder problems at night", False),
        ("bowel or bladder problems clinic", False),
        ("fever and bowel or bladder problems", False),
        ("screening for bowel or bladder problems", False),
        ("bladder problems", False),
        ("bowel", False),
    ],
)
def test_which_upstream_entity_the_readings_replace(mention, is_replaced, clamp):
    text = mention if "problems" in mention and " or " in mention else "bowel or bladder problems"
    reading = next(r for r in enriched(marked(text, mention, clamp=clamp)).readings if r.text == "bowel problems")
    assert reading.source == ((0, len(mention)) if is_replaced else None)


def test_a_reading_has_its_own_concept_or_none():
    text = "breast and ovarian cancer; breast cancer"
    spans = [("breast and ovarian cancer", "C0000001"), ("cancer", "C0000002"), ("breast cancer", "C0006142")]
    entities = [
        f'clamp:ClampNameEntityUIMA semanticTag="problem" cui="{cui}" {at(text, words)}' for words, cui in spans
    ]
    readings = enriched(xmi(text, *entities, clamp=True)).readings
    assert [[concept.cui for concept in reading.concepts] for reading in readings] == [["C0006142"], []]


def test_our_chains_are_whole_beside_ctakes_own_and_share_no_mention():
    text = "The big cyst, the cyst, a cyst and one more cyst. She, she."
    cysts = [f"textsem:DiseaseDisorderMention {at(text, 'cyst', nth)}" for nth in (0, 1, 2, 3, 3)]
    markables = [f"textsem:Markable {at(text, words)}" for words in ("The big cyst", "the cyst")]
    words = [("The", 'head="21"'), ("big", 'head="21"'), ("the", 'head="22"'), ("cyst", ""), ("cyst", "", 1)]
    nodes = [f'syntax:ConllDependencyNode id="1" {head} {at(text, word, *nth)}' for word, head, *nth in words]
    note = enriched(xmi(text, *markables, 'relation:CollectionTextRelation members="10 11"', *cysts, *nodes))
    chains = [(chain.upstream, [member.mention.begin for member in chain.members]) for chain in note.chains]
    assert chains == [(True, [8, 18]), (False, [8, 18, 26, 44]), (False, [50, 55])]
