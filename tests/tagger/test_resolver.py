from unicodedata import normalize

import pytest
from cas_annotators.ellipsis.tagger.repair import Repairer
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from cas_annotators.cli import app
from cas_annotators.ellipsis.parse import Parse
from cas_annotators.ellipsis.rebuild import MOST_READINGS, rebuild
from cas_annotators.ellipsis.resolver import LEAST_CONFIDENCE, EllipsisResolver
from cas_annotators.errors import InputError
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.note import Kind, Mention, Note, Status


@pytest.fixture(scope="module")
def resolver():
    return EllipsisResolver()


def texts(resolver, text, *mentions):
    return [reading.text for reading in resolver.find(Note(text=text, mentions=mentions))]


@pytest.mark.parametrize(
    ("sentence", "readings"),
    [
        ("She has a history of breast and ovarian cancer.", "breast cancer|ovarian cancer"),
        ("NO WRIST OR ELBOW PAIN.", "WRIST PAIN|ELBOW PAIN"),
        ("He denies wrist or\r\nelbow pain.", "wrist pain|elbow pain"),
        ("We ordered an MRI of the hip and knee.", "MRI of hip|MRI of knee"),
        ("He bruised the left arm and leg.", "left arm|left leg"),
        ("No cervical, axillary or inguinal nodes.", "cervical nodes|axillary nodes|inguinal nodes"),
        ("She has had no hypo- or hyperglycemia.", "hypoglycemia|hyperglycemia"),
        ("Seen for pre-, peri- and postoperative pain.", "preoperative pain|perioperative pain|postoperative pain"),
        ("Plan- and otherwise stable.", ""),
        ("He has left but not right arm weakness.", "left arm weakness|right arm weakness"),
        ("She carries no BRCA1/2 mutation that we know of.", "BRCA1 mutation|BRCA2 mutation"),
        ("He had a C4-C5 and C5-C6 discectomy.", "C4-C5 discectomy|C5-C6 discectomy"),
        ("No fever, chills or weight loss.", ""),
        ("She has asthma and sleep apnea.", ""),
        ("The wound was cleaned and dressed.", ""),
        ("We performed an incision and drainage of the abscess.", ""),
        ("The child has hand, foot and mouth disease.", ""),
        ("BP 120/80 on 3/4/2020, glucose 90 mg/dL, s/p L4-5 fusion.", ""),
        ("", ""),
    ],
)
def test_sentences(resolver, sentence, readings):
    assert "|".join(texts(resolver, sentence)) == readings


def test_decomposed_accents_change_nothing(resolver):
    text = "He has no signs of M\xe9ni\xe8re or Beh\xe7et disease."
    composed, decomposed = (resolver.find(Note(text=normalize(form, text))) for form in ("NFC", "NFD"))
    assert composed
    assert [(normalize("NFC", r.text), r.confidence) for r in decomposed] == [(r.text, r.confidence) for r in composed]


def test_a_reading_has_its_own_kind_and_the_status_of_its_pieces(resolver):
    doubted = Status(uncertain=True)
    mentions = (
        Mention(begin=4, end=10, kind=Kind.ANATOMY),
        Mention(begin=15, end=29, kind=Kind.DISORDER, status=doubted),
    )
    first, _ = resolver.find(Note(text="Has breast and ovarian cancer.", mentions=mentions))
    assert (first.kind, first.status, first.fragments) == (Kind.DISORDER, doubted, ((4, 10), (23, 29)))
    assert LEAST_CONFIDENCE < first.confidence < 1


def test_an_entity_does_not_lend_its_kind_to_a_reading_that_lacks_its_head(resolver):
    text = "The nurse raised the left arm and leg."
    readings = resolver.find(Note(text=text, mentions=(Mention(begin=0, end=37, kind=Kind.DISORDER),)))
    assert {(reading.text, reading.kind) for reading in readings} == {("left arm", "anatomy"), ("left leg", "anatomy")}


def test_receem_expands_every_entity_that_holds_a_conjunction():
    entity = Mention(begin=5, end=29, kind=Kind.DISORDER)
    readings = EllipsisResolver(method="receem").find(Note(text="Xyz: renal or hepatic failure", mentions=(entity,)))
    assert [reading.rule for reading in readings] == ["receem", "receem"]
    assert readings[0].fragments == ((5, 10), (22, 29))


@pytest.mark.parametrize(
    ("text", "begin", "conjuncts", "readings"),
    [
        ("left knee, hip and right ankle", 0, ["knee", "hip", "right ankle"], "left knee|left hip|right ankle"),
        ("pain in hips and across back", 0, ["hips", "across back"], "pain in hips|pain across back"),
        ("loss of arm or leg strength", 8, ["arm", "leg"], "loss of arm strength|loss of leg strength"),
        ("fistula between bladder and colon", 0, ["bladder", "colon"], None),
        ("rash on face as far as neck", 0, ["face", "far", "neck"], None),
    ],
)
def test_repairs(text, begin, conjuncts, readings):
    spans = tuple((text.index(word), text.index(word) + len(word)) for word in conjuncts)
    parse = Repairer(Knowledge()).repair(text, Parse(begin, len(text), (spans,)))
    assert (parse and "|".join(reading.text for reading in rebuild(text, parse, Knowledge()))) == readings


def test_long_lists_yield_a_bounded_number_of_readings(resolver):
    members = ", ".join(f"level {n}" for n in range(3000))
    readings = resolver.find(Note(text=f"No {members} or hilar nodes."))
    for expression in {reading.expression for reading in readings}:
        assert sum(reading.expression == expression for reading in readings) <= MOST_READINGS
    assert len(readings) <= 3001


@given(st.lists(st.sampled_from(["left", "hip", "knee", "pain", "and", "or", "of", ",", "hypo-", "\n"]) | st.text()))
def test_pieces_lie_in_their_expression_for_any_text(resolver, words):
    text = "No hip or knee pain. " + " ".join(words)
    readings = resolver.find(Note(text=text))
    assert readings
    for reading in readings:
        edges = [reading.expression[0], *(edge for piece in reading.fragments for edge in piece), reading.expression[1]]
        assert min(edges) == edges[0] >= 0
        assert max(edges) == edges[-1] <= len(text)


def test_a_damaged_tagger_is_refused(tmp_path):
    (tmp_path / "tagger.onnx").write_text("not a model")
    with pytest.raises(InputError, match="not a tagger"):
        EllipsisResolver(model=tmp_path)


def test_the_score_on_unseen_notes_does_not_drop(shared):
    result = CliRunner().invoke(app, ["evaluate", "notes", str(shared / "data/notes/labels.jsonl")])
    scores = {line.split()[0]: float(line.split()[1]) for line in result.stdout.splitlines()}
    assert scores["precision"] >= 0.78
    assert scores["f1"] >= 0.73
