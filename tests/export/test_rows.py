from dataclasses import replace
from pathlib import Path

import pytest
from export_support import Draft, enriched
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from cas_annotators import InputError, Pipeline, Settings, load_note, note_rows
from cas_annotators.note import Chain, Concept, Member, Note


def said(draft):
    return [row["resolved_text"] for row in note_rows(draft.note)]


def by_text(note, **options):
    return {row["resolved_text"]: row for row in note_rows(note, **options)}


@pytest.mark.parametrize(
    ("text", "mentions", "kept"),
    [
        ("chest pain", ["chest pain/finding/C1", "pain/finding/C2"], ["chest pain"]),
        ("sleep apnea", ["sleep apnea/disorder/C1", "sleep/finding/C2", "apnea/finding/C3"], ["sleep apnea"]),
        ("chest pain", ["chest pain/finding/C1", "chest/anatomy/C2"], ["chest", "chest pain"]),
        ("hernia repair", ["hernia repair/procedure/C1", "hernia/disorder/C2"], ["hernia", "hernia repair"]),
        ("odd pain", ["odd pain/finding", "pain/finding/C2"], ["odd pain", "pain"]),
        ("odd pain", ["odd pain/finding", "pain/finding"], ["odd pain"]),
        ("History of gout", ["History of gout/finding/C1", "gout/disorder/C2", "History/finding/C3"], ["gout"]),
        ("no pain", ["no pain/finding/C1", "pain/finding/C2"], ["pain"]),
        ("fear of pain", ["fear of pain/finding/C1", "pain/finding/C2"], ["fear of pain"]),
        (
            "history of cancer of the lip",
            ["history of cancer/finding/C1", "cancer/disorder/C2", "cancer of the lip/disorder/C3"],
            ["cancer of the lip"],
        ),
        (
            "nausea and vomiting",
            ["nausea and vomiting/finding/C1", "nausea/finding/C2", "vomiting/finding/C3"],
            ["nausea", "vomiting"],
        ),
        ("nausea and vomiting", ["nausea and vomiting/finding/C1", "nausea/finding/C2"], ["nausea and vomiting"]),
        ("his lisinopril", ["his lisinopril/treatment", "lisinopril/drug/C1"], ["lisinopril"]),
        ("insulin pump placement", ["insulin pump placement/treatment/C1", "insulin/drug"], ["insulin pump placement"]),
        (
            "cisplatin and etoposide chemotherapy",
            ["cisplatin and etoposide chemotherapy/treatment", "cisplatin/drug", "etoposide/drug"],
            ["cisplatin", "cisplatin and etoposide chemotherapy", "etoposide"],
        ),
        ("gout, then gout", ["gout/disorder/C1", "gout#2/disorder/C1"], ["gout", "gout"]),
    ],
)
def test_overlapping_upstream_mentions(text, mentions, kept):
    draft = Draft(text)
    for mention in mentions:
        draft.mark(*mention.split("/"))
    assert said(draft) == kept


def test_a_span_is_one_row_with_every_concept_and_the_type_that_its_words_suggest():
    draft = Draft("The hip hurts.")
    draft.mark("hip", "procedure", "C1")
    draft.mark("hip", "anatomy", "C2")
    draft.mark("hip", "anatomy", "C2")
    [row] = note_rows(draft.note)
    assert (row["type"], row["cui"], row["concepts"]) == ("anatomy", "C2", ["C2", "C1"])
    others = [other for other in note_rows(draft.note, superseded=True) if other != row]
    assert [(other["superseded_as"], other["superseded_by"]) for other in others] == [("repeat", [row["id"]])] * 2


def test_a_replaced_entity_gives_way_to_its_readings_and_to_the_member_that_upstream_marked():
    whole = "breast and ovarian cancer"
    draft = Draft(f"She has {whole}.")
    draft.mark(whole, "disorder", "C1")
    draft.mark("ovarian cancer", "disorder", "C2")
    draft.mark("cancer", "disorder", "C3")
    draft.mark("breast", "anatomy", "C4")
    draft.read("breast|cancer", whole, source=whole)
    assert said(draft) == ["breast", "breast cancer", "ovarian cancer"]
    rows = by_text(draft.note, superseded=True)
    reading, member = rows["breast cancer"], rows["ovarian cancer"]
    assert (rows[whole]["superseded_as"], rows[whole]["superseded_by"]) == ("replaced", [reading["id"], member["id"]])
    assert (reading["concepts"], reading["superseded_concepts"]) == ([], ["C1"])
    assert (member["origin"], member["expression"], member["superseded_concepts"]) == ("upstream", whole, ["C1", "C3"])
    assert (rows["breast"]["within"], rows["breast"]["expression"]) == (reading["id"], None)


def test_sibling_readings_that_share_a_span_are_all_rows():
    whole = "left and right arm and leg pain"
    draft = Draft(whole)
    for pieces in ("left|arm|pain", "left|leg pain", "right arm|pain", "right|leg pain"):
        draft.read(pieces, whole)
    assert said(draft) == ["left arm pain", "left leg pain", "right arm pain", "right leg pain"]


@pytest.mark.parametrize(
    ("upstream", "ours", "kept"),
    [
        ((), (), ["joint pain", "joint swelling"]),
        (("C1",), ("C2",), ["joint pain", "joint swelling"]),
        (("C1",), (), ["joint pain", "joint swelling", "swelling"]),
    ],
)
def test_a_piece_of_a_reading_gives_way_unless_its_concept_would_be_lost(upstream, ours, kept):
    draft = Draft("joint pain or swelling")
    draft.mark("joint pain")
    draft.mark("swelling", "finding", *upstream)
    draft.read("joint|swelling", draft.text, "finding", *ours)
    assert said(draft) == kept


def test_a_reading_gives_way_to_an_upstream_mention_of_that_member_alone():
    draft = Draft("sponge and instrument counts correct")
    draft.mark("instrument counts correct", "test", "C1")
    for pieces in ("sponge|counts", "instrument counts"):
        draft.read(pieces, "sponge and instrument counts", "test")
    assert said(draft) == ["sponge counts", "instrument counts correct"]


def test_readings_stay_inside_an_entity_that_they_do_not_replace():
    draft = Draft("wound with red and white spots")
    draft.mark(draft.text)
    for pieces in ("red|spots", "white spots"):
        draft.read(pieces, "red and white spots")
    assert [(row["resolved_text"], row["within"]) for row in note_rows(draft.note)] == [
        (draft.text, None),
        ("red spots", 1),
        ("white spots", 1),
    ]


def test_a_reading_that_only_drops_a_determiner_is_not_a_second_row():
    draft = Draft("bruising or rash on her arm")
    draft.mark("rash on her arm", "finding", "C1")
    draft.read("bruising|on|arm", draft.text)
    draft.read("rash on|arm", draft.text, "other")
    assert said(draft) == ["bruising on arm", "rash on her arm"]


@pytest.mark.parametrize(
    ("text", "upstream", "column", "value", "difference"),
    [
        ("She denies fever.", {}, "negated", True, ["negated=false"]),
        ("Her father had fever.", {}, "subject", "family_member", ["subject=patient"]),
        ("Possible fever.", {}, "uncertain", True, ["uncertain=false"]),
        ("Positive for fever.", {"negated": True}, "negated", False, ["negated=true"]),
        ("She denies fever.", {"negated": True}, "negated", True, []),
        ("Then fever.", {"negated": True}, "negated", True, []),
    ],
)
def test_a_cue_wins_and_what_upstream_said_is_kept(text, upstream, column, value, difference):
    draft = Draft(text)
    draft.mark("fever", **upstream)
    [row] = note_rows(draft.note)
    assert (row[column], row["upstream_status"]) == (value, difference)


def test_a_general_word_and_a_pronoun_lead_to_a_cui():
    rows = by_text(load_note(enriched()))
    for words, rule in (("The tumor", "broader-term"), ("it", "pronoun")):
        row = rows[words]
        assert (row["origin"], row["cui"], row["chain_rule"]) == ("coreference", None, rule)
        assert (row["chain_text"], row["chain_cui"]) == ("breast cancer", "C0006142")
        assert row["chain_mention"] == rows["breast cancer"]["id"]
    assert rows["ovarian cancer"]["chain"] is rows["fever"]["chain"] is None
    assert rows["gout"]["codes"] == ["SNOMEDCT_US:90560007"]


def test_a_pronoun_for_a_relatives_illness_is_not_the_patients():
    draft = Draft("Her father had colon cancer. It was resected.")
    draft.chain(draft.mark("colon cancer", "disorder", "C1"), (draft.find("It", "pronoun"), "pronoun"))
    row = by_text(draft.note)["It"]
    assert (row["chain_cui"], row["subject"], row["upstream_status"]) == ("C1", "family_member", [])


def test_the_most_informative_mention_need_be_neither_first_nor_coded():
    draft = Draft("She started treatment. She takes Coumadin. The patient is a tall woman.")
    draft.chain(draft.mark("treatment", "treatment", "C1"), (draft.mark("Coumadin", "drug"), "elaborated"))
    draft.chain(*(draft.find(words, "person") for words in ("She", "The patient", "a tall woman")))
    rows = by_text(draft.note)
    assert (rows["treatment"]["chain_text"], rows["Coumadin"]["chain_cui"]) == ("Coumadin", "C1")
    assert rows["She"]["chain_text"] == "The patient"


@pytest.mark.parametrize(
    ("members", "name"),
    [
        ("He|acute distress, healthy-appearing male|The patient", "The patient"),
        ("ACUTE DISTRESS, HEALTHY-APPEARING MALE|THE PATIENT", "THE PATIENT"),
        ("The patient|a 58-year-old woman|Awake, alert female", "a 58-year-old woman"),
        ("The patient|a 58-year-old woman|Mrs. Jones|she", "Mrs. Jones"),
        ("Smith|John Smith|he", "John Smith"),
        ("___|the patient", "the patient"),
        ("he|Alert, active infant|active child", "active child"),
        ("She|her mother", "her mother"),
    ],
)
def test_a_person_is_named_by_the_clearest_mention(members, name):
    draft = Draft(members.replace("|", "; "))
    draft.chain(*(draft.find(words, "person") for words in members.split("|")))
    assert {row["chain_text"] for row in note_rows(draft.note)} == {name}


def test_a_chain_is_named_by_its_diagnosis_and_each_link_has_its_confidence():
    draft = Draft("a large firm mass is a lipoma")
    draft.chain(
        draft.mark("large firm mass", "finding", "C1"), (draft.mark("lipoma", "disorder", "C2"), "narrower-term")
    )
    first, second = draft.chains[0].members
    draft.chains = [replace(draft.chains[0], members=(first, replace(second, confidence=0.8)))]
    rows = note_rows(draft.note)
    assert [(row["chain_cui"], row["chain_confidence"]) for row in rows] == [("C2", None), ("C2", 0.8)]


def test_the_cui_is_the_concept_that_fits_and_every_code_is_kept():
    volume = Concept("C1306036", "1", "SNOMEDCT_US", "Forced expiratory volume function", ("T042",))
    fever = Concept("C0015967", "386661006", "SNOMEDCT_US", "Fever", ("T184",)).with_codes([("MSH", "D005334")])
    draft = Draft("She had fever, and it broke.")
    draft.mentions = [replace(draft.mark("fever", "finding"), concepts=(volume, fever))]
    draft.chain(draft.mentions[0], draft.find("it", "pronoun"))
    row, pronoun = note_rows(draft.note)
    assert (row["cui"], pronoun["chain_cui"], row["concepts"]) == ("C0015967", "C0015967", ["C0015967", "C1306036"])
    assert row["cui_codes"] == ["SNOMEDCT_US:386661006", "MSH:D005334"]
    assert row["codes"] == [*row["cui_codes"], "SNOMEDCT_US:1"]


def test_a_row_has_its_section_its_cues_and_the_relative():
    text = "HPI:\nShe denies chest or back pain.\n\nFAMILY HISTORY:\nMom had gout. It was mild."
    draft = Draft(text)
    draft.read("chest|pain", "chest or back pain", "finding", negated=True)
    draft.chain(draft.mark("gout"), draft.find("It", "pronoun"))
    pain, gout, pronoun = note_rows(draft.note)
    assert (pain["section"], pain["cues"], pain["relative"]) == ("HPI", ["negated=denies"], None)
    assert [text[begin:end] for begin, end in pain["cue_spans"]] == ["denies"]
    assert (gout["section"], gout["section_kind"], gout["relative"]) == ("FAMILY HISTORY", "family", "mother")
    assert "subject=Mom" in gout["cues"]
    assert pronoun["subject"] == "family_member"


def test_a_reading_shows_what_upstream_said_of_the_entity_that_it_replaces():
    whole = "chest or back pain"
    draft = Draft(f"She denies {whole}.")
    draft.mark(whole)
    for pieces in ("chest|pain", "back pain"):
        draft.read(pieces, whole, source=whole, negated=True)
    assert [row["upstream_status"] for row in note_rows(draft.note)] == [["negated=false"]] * 2


def test_a_denied_part_does_not_give_its_concept_to_the_affirmed_whole():
    draft = Draft("She has nausea without vomiting.")
    draft.mark("nausea without vomiting", "finding", "C1")
    draft.mark("nausea", "finding", "C2")
    draft.mark("vomiting", "finding", "C3")
    rows = [(row["text"], row["negated"], row["superseded_concepts"]) for row in note_rows(draft.note)]
    assert rows == [("nausea without vomiting", False, ["C2"]), ("vomiting", True, [])]


def test_upstreams_own_status_is_a_baseline():
    draft = Draft("No fever. Positive for chest and back pain.")
    draft.mark("fever")
    draft.mark("pain", "finding", "C1", negated=True)
    draft.read("chest|pain", "chest and back pain", "finding")
    assert [row["negated"] for row in note_rows(draft.note)] == [True, False, False]
    rows = note_rows(draft.note, status="upstream")
    assert [row["negated"] for row in rows] == [False, True, True]
    assert not any(row["cues"] or row["upstream_status"] for row in rows)
    with pytest.raises(InputError, match="'ours' or 'upstream'"):
        note_rows(draft.note, status="theirs")


@pytest.mark.parametrize(
    ("whole", "readings", "kept"),
    [
        ("thin upper and lower lips", ["upper|lips", "lower lips"], True),
        ("thin upper and lower lips", ["thin upper|lips", "thin|lower lips"], False),
        ("cardiac, renal or liver disease", ["cardiac|disease", "liver disease"], True),
        ("CT of the chest and the pelvis", ["CT of|chest", "CT of|pelvis"], False),
        ("hypo- or hyperglycemia", ["hypo|glycemia", "hyperglycemia"], False),
    ],
)
def test_an_entity_gives_way_only_to_readings_that_lose_nothing_of_it(whole, readings, kept):
    draft = Draft(whole)
    draft.mark(whole)
    for pieces in readings:
        draft.read(pieces, whole, source=whole)
    assert (whole in said(draft)) == kept


def test_ctakes_own_chains_give_no_reading_a_concept_and_give_way_to_ours():
    whole = "breast and ovarian cancer"
    draft = Draft(f"{whole}; the cancers; they; gout; the gout")
    ovarian, reading = draft.mark("ovarian cancer", "disorder", "C2"), draft.read("breast|cancer", whole)
    others = [Member(m.begin, m.end, m) for m in (draft.find("the cancers", "other"), draft.find("they", "other"))]
    for tied in (ovarian, reading):
        draft.chains = [Chain((Member(0, len(whole), tied), *others), upstream=True)]
        rows = by_text(draft.note)
        assert rows["breast cancer"]["chain"] is rows["ovarian cancer"]["chain"] is rows["they"]["chain_cui"] is None
        assert rows["they"]["chain"] == rows["the cancers"]["chain"] == 1
    draft.chain(draft.mark("gout"), draft.mark("gout#2"))
    assert [row["text"] for row in note_rows(draft.note) if row["chain"]] == ["gout", "gout"]


def test_a_chain_passes_to_the_row_that_its_phrase_names_and_to_no_other():
    draft = Draft("chest pain; sleep apnea; the pain; poor sleep")
    draft.mark("chest pain", "finding", "C1")
    draft.mark("sleep apnea", "disorder", "C2")
    draft.chain(draft.mark("pain", "finding", "C3"), draft.mark("pain#2", "finding", "C3"))
    draft.chain(draft.mark("sleep", "finding", "C4"), draft.mark("sleep#2", "finding", "C4"))
    chains = [(row["resolved_text"], row["chain"], row["chain_cui"]) for row in note_rows(draft.note)]
    assert chains == [("chest pain", 1, "C1"), ("sleep apnea", None, None), ("pain", 1, "C1"), ("sleep", 2, "C4")]


def test_a_concept_without_a_cui_is_not_called_one():
    draft = Draft("gout")
    mention = replace(draft.mark("gout"), concepts=(Concept(code="MONDO:1", scheme="MONDO", broader=True),))
    [row] = note_rows(Note(text="gout", mentions=(mention,)))
    assert (row["cui"], row["concepts"], row["codes"], row["broader"]) == (None, ["MONDO:1"], ["MONDO:1"], True)


def test_a_concept_found_in_the_readings_view_counts():
    source = Path(__file__).parents[2] / "examples/ctakes/oncology.xmi"
    root = etree.fromstring(Pipeline(Settings(only="ellipsis", view=True)).enrich(source.read_bytes()).data)
    key, package = "{http://www.omg.org/XMI}id", "{http:///org/apache/ctakes/typesystem/type/%s.ecore}"
    sofa = root.find("{*}Sofa[@sofaID='Readings']")
    words = sofa.get("sofaString").splitlines()[-1]
    begin = sofa.get("sofaString").rindex(words)
    span = {"sofa": sofa.get(key), "begin": str(begin), "end": str(begin + len(words))}
    etree.SubElement(root, package % "refsem" + "UmlsConcept", {key: "900001"}, cui="C7654321")
    etree.SubElement(
        root, package % "textsem" + "SignSymptomMention", {key: "900002", **span}, ontologyConceptArr="900001"
    )
    view = root.find(f"{{*}}View[@sofa='{sofa.get(key)}']")
    view.set("members", view.get("members") + " 900002")
    found = [row for row in note_rows(load_note(etree.tostring(root))) if "C7654321" in row["concepts"]]
    assert [(row["resolved_text"], row["origin"]) for row in found] == [(words, "ellipsis")]


def assert_each_fact_once(note):
    everything, rows = note_rows(note, superseded=True), note_rows(note)
    assert rows == [row for row in everything if not row["superseded_as"]]
    ids = {row["id"] for row in rows}
    assert all(row["superseded_by"] and ids.issuperset(row["superseded_by"]) for row in everything if row not in rows)
    assert all(row["within"] in (None, *ids) for row in rows)
    spans = [(row["begin"], row["end"]) for row in rows if row["origin"] != "ellipsis"]
    assert len(spans) == len(set(spans))
    kept = {concept for row in rows for concept in row["concepts"] + row["superseded_concepts"]}
    assert kept == {concept.id for mention in (*note.mentions, *note.readings) for concept in mention.concepts}
    assert len(everything) >= len(note.mentions) + len(note.readings)


WORDS = ["no", "pain", "and", "the", "gout", ",", "rash", "of", "aspirin"]
PLACES = st.tuples(st.integers(0, len(WORDS) - 1), st.integers(1, 5))
KINDS = st.sampled_from(["disorder", "finding", "drug", "treatment", "anatomy"])


@given(st.lists(st.tuples(PLACES, KINDS, st.booleans()), max_size=14), st.booleans())
def test_whatever_overlaps_nothing_is_lost_or_repeated(mentions, replaced):
    draft = Draft(" ".join(WORDS))
    for number, ((first, length), kind, coded) in enumerate(mentions):
        draft.mark(" ".join(WORDS[first : first + length]), kind, *[f"C{number}"] * coded)
    for pieces in ("pain|rash", "gout , rash"):
        draft.read(pieces, "pain and the gout , rash", source="pain and the gout , rash" * replaced or None)
    if len(draft.mentions) > 1:
        draft.chain(*draft.mentions[:2])
    assert_each_fact_once(draft.note)


def test_real_files(shared):
    pipeline, data = Pipeline(), shared / "data"
    files = [path for tool in ("ctakes", "clamp") for path in sorted((data / "notes" / tool).glob("*.xmi"))[:8]]
    for path in files:
        assert_each_fact_once(load_note(pipeline.enrich(path.read_bytes()).data))
    note = load_note(next((data / "xmi/ctakes").glob("*advanced.xmi")).read_bytes())
    assert_each_fact_once(note)
    assert {row["origin"] for row in note_rows(note) if row["chain"]} == {"upstream"}
