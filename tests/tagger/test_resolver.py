from pathlib import Path
from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from cas_annotators.cli import app
from cas_annotators.ellipsis.expander import Expander
from cas_annotators.ellipsis.parse import Expansion, Parse
from cas_annotators.ellipsis.rebuild import MOST_READINGS, rebuild
from cas_annotators.ellipsis.repair import Repairer, is_grammatical
from cas_annotators.ellipsis.resolver import LEAST_CONFIDENCE, EllipsisResolver
from cas_annotators.ellipsis.upstream import UpstreamEvidence
from cas_annotators.errors import InputError
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.models.store import locate
from cas_annotators.note import Concept, Kind, Mention, Note, Status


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
    text = "No Sj\xf6gren or Beh\xe7et syndrome."
    composed, decomposed = (resolver.find(Note(text=normalize(form, text))) for form in ("NFC", "NFD"))
    assert composed
    assert [(normalize("NFC", r.text), r.confidence) for r in decomposed] == [(r.text, r.confidence) for r in composed]


def test_a_reading_has_its_own_kind_and_the_status_of_its_pieces(resolver):
    doubted = Status(uncertain=True)
    mentions = (
        Mention(begin=4, end=10, kind=Kind.ANATOMY),
        Mention(begin=15, end=29, kind=Kind.DISORDER, status=doubted),
    )
    first, _ = resolver.find(Note(text="    breast and ovarian cancer.", mentions=mentions))
    assert (first.kind, first.status, first.fragments) == (Kind.DISORDER, doubted, ((4, 10), (23, 29)))
    assert LEAST_CONFIDENCE < first.confidence < 1


def test_an_entity_does_not_lend_its_kind_to_a_reading_that_lacks_its_head():
    note = Note(text="weakness of the left arm", mentions=(Mention(begin=0, end=24, kind=Kind.DISORDER),))
    assert [UpstreamEvidence(note).kind([span]) for span in ((0, 24), (16, 24))] == [Kind.DISORDER, None]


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
        ("mixed solid and cystic mass", 0, ["solid", "cystic"], None),
        ("firm, mobile mass", 0, ["firm", "mobile"], None),
        ("rash on face as far as neck", 0, ["face", "far", "neck"], None),
    ],
)
def test_repairs(text, begin, conjuncts, readings):
    spans = tuple((text.index(word), text.index(word) + len(word)) for word in conjuncts)
    parse = Repairer(Knowledge()).repair(text, Parse(begin, len(text), (spans,)))
    assert (parse and "|".join(reading.text for reading in rebuild(text, parse, Knowledge()))) == readings


def test_long_lists_yield_a_bounded_number_of_readings():
    text = ", ".join(f"site{n:03}" for n in range(300)) + " nodes"
    conjuncts = tuple((9 * n, 9 * n + 7) for n in range(300))
    readings = rebuild(text, Parse(0, len(text), (conjuncts,)), Knowledge())
    assert (len(readings), readings[1].text) == (MOST_READINGS, "site001 nodes")


def test_a_sentence_longer_than_a_window_is_read_to_its_end(resolver):
    assert texts(resolver, "No fever, " * 1_500 + "and no wrist or elbow pain.") == ["wrist pain", "elbow pain"]


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("Thin upper and lower lips.", "Thin upper lips|Thin lower lips"),
        ("She has type 1 or type 2 diabetes.", "type 1 diabetes|type 2 diabetes"),
        ("She has breast and squamous cell neoplasms.", "breast neoplasms|squamous cell neoplasms"),
        ("DUCTAL AND LOBULAR CARCINOMA IN SITU.", "DUCTAL CARCINOMA IN SITU|LOBULAR CARCINOMA IN SITU"),
        ("Exam shows sparse eyelashes and eyebrows.", "sparse eyelashes|sparse eyebrows"),
        ("He has spinal and bulbar muscular atrophy.", ""),
        ("She has ear and kidney disease (EKD).", ""),
        ("She has liver and kidney failure (AKI).", "liver failure|kidney failure"),
        ("FAMILY AND SOCIAL HISTORY: Unremarkable.", ""),
        ("Past Medical and Surgical History\nGout", ""),
    ],
)
def test_findings_keep_their_words_and_names_stay_whole(resolver, text, readings):
    assert "|".join(texts(resolver, text)) == readings


@pytest.mark.parametrize(("name", "count"), [("Bone and joint cancers", 0), ("Joint cancer", 2)])
def test_a_phrase_with_a_concept_of_its_own_name_stays_whole(resolver, name, count):
    mention = Mention(begin=8, end=29, kind=Kind.DISORDER, concepts=(Concept(cui="C1", name=name),))
    assert len(texts(resolver, "She has bone and joint cancer.", mention)) == count


@pytest.mark.parametrize(
    "phrase",
    ["mild wrist and elbow pain", "Type I or II diabetes mellitus", "fever and chills", "MRI of the hip and knee"],
)
def test_a_phrase_that_upstream_marked_whole_is_read_as_expand_reads_it(resolver, phrase):
    expanded = Expander().expand(phrase)
    wanted = [reading.text for reading in expanded if any(len(each.fragments) > 1 for each in expanded)]
    assert texts(resolver, f"We noted {phrase}.", Mention(begin=9, end=9 + len(phrase), kind=Kind.DISORDER)) == wanted


def test_upstream_and_the_dictionary_are_evidence(resolver):
    note = Note(text="Reports scalp and brow tingling.")
    marked = Note(text=note.text, mentions=(Mention(begin=8, end=31, kind=Kind.FINDING),))
    knowing = EllipsisResolver(is_term=lambda words: words == "scalp tingling")
    alone = resolver.find(note)[0].confidence
    assert resolver.find(marked)[0].confidence > alone < knowing.find(note)[0].confidence


def test_case_changes_nothing(resolver):
    text = "No Cervical or axillary adenopathy, and normal LV size and function."
    found = [[(r.fragments, r.confidence) for r in resolver.find(Note(text=form))] for form in (text, text.upper())]
    assert found[0] == found[1] != []


def test_a_ranker_that_was_trained_on_the_first_releases_vectors_still_loads():
    readings = Expander(model=Path(__file__).with_name("format1_ranker")).expand("hip or knee pain")
    assert [reading.text for reading in readings] == ["hip pain", "knee pain"]


@pytest.mark.parametrize(
    ("text", "is_right"),
    [("MRA of with contrast", False), ("CT with", False), ("ulnar ulnar nerve", False), ("pain of at least 3", True)],
)
def test_grammar(text, is_right):
    assert is_grammatical(Expansion(text, ())) is is_right


@pytest.mark.parametrize("phrase", ["47,XXY male", "ear and kidney disease (EKD)"])
def test_expand_leaves_a_name_whole(phrase):
    assert [reading.text for reading in Expander().expand(phrase)] == [phrase]


@pytest.mark.parametrize("make", [Expander, EllipsisResolver])
def test_an_unknown_method_is_refused(make):
    with pytest.raises(InputError, match="must be 'default' or 'receem'"):
        make(method="recem")


def test_a_method_may_be_in_capitals_and_a_model_a_string():
    resolver = EllipsisResolver(method="RECEEM", model=str(locate("tagger.onnx", None).parent))
    assert {reading.rule for reading in resolver.find(Note(text="No hip or knee pain today."))} == {"receem"}


def test_models_of_format_1_still_load():
    model = Path(__file__).with_name("format1")
    for method in ("default", "receem"):
        assert len(Expander(method=method, model=model).expand("hip or knee pain")) == 2
    assert texts(EllipsisResolver(model=model), "No hip or knee pain today.") == ["hip pain", "knee pain"]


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
    assert scores["precision"] >= 0.85
    assert scores["f1"] >= 0.81


def test_a_hyphen_that_ends_the_last_conjunct_serves_them_all():
    text = "early and late-phase imaging"
    readings = rebuild(text, Parse(0, len(text), (((0, 5), (10, 15)),)), Knowledge())
    assert [reading.text for reading in readings] == ["early-phase imaging", "late-phase imaging"]


def test_an_abnormal_body_part_is_a_finding(resolver):
    assert {reading.kind for reading in resolver.find(Note(text="Thin upper and lower lips."))} == {"finding"}
