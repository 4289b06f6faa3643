"""From what cTAKES or CLAMP marked: nests, people that we find, readings and stored chains."""

import re
import textwrap
from dataclasses import replace

import pytest
from coreference_support import parse
from hypothesis import given
from hypothesis import strategies as st

from cas_annotators import Pipeline, Settings
from cas_annotators.coreference.resolver import CoreferenceResolver
from cas_annotators.note import Chain, Concept, Kind, Member, Mention, Note, Reading

METHODS = ("default", "jindal-roth")


def note_of(marked):
    text, mentions, _ = parse(marked)
    return Note(text=text, mentions=tuple(replace(mention, key=key) for key, mention in enumerate(mentions)))


def chains_of(note, method="default"):
    return [
        [getattr(member.mention, "text", note.text[member.begin : member.end]) for member in chain.members]
        for chain in CoreferenceResolver(method=method).resolve(note)
    ]


@pytest.mark.parametrize(
    ("marked", "chains"),
    [
        (
            "There is a small left [[pleural]A [[effusion]P]F]P. The [effusion]P was tapped.",
            [["a small left pleural effusion", "The effusion"]],
        ),
        ("Left [effusion]P is small. Right [effusion]P is large.", []),
        ("[Pain]F in the left knee began. [Pain]F in the right knee too.", []),
        ("Has [pain]F in the knee. Knee [pain]F is worse.", [["pain in the knee", "Knee pain"]]),
        ("[Stent]O placement was done. A [stent]O is in. [Stent]O placement went well.", [["Stent placement"] * 2]),
        ("He has [cancer]P. Return to the [cancer]P center.", []),
        ("[History]F was taken. The [history]F is long.", []),
        ("[DIAGNOSIS]F: [Gout]P.\n[PAIN]F: none\nHas [pain]F.", []),
        ("Has [gout]P.\nKeywords:\n[gout]P, toe", []),
        ("[Potassium]D was low. [Potassium]D 20 mEq daily.", []),
        ("An [appendectomy]O was done. The procedure was short.", [["An appendectomy", "The procedure"]]),
        ("A [CT]O was done. It showed a [mass]P, which is new.", [["A CT", "It"], ["a mass", "which"]]),
        ("Has [gout]P. This morning was fine.", []),
        (
            "The patient is a pleasant 61-year-old man who fell. He hurt his arm.",
            [["The patient", "a pleasant 61-year-old man", "who", "He", "his"]],
        ),
        ("Ann Roe is a 9-year-old. Ann reads.", [["Ann Roe", "a 9-year-old", "Ann"]]),
        ("Seen by the surgeon, Dr. Ann B. Lee, today. Dr. Lee left.", [["the surgeon", "Dr. Ann B. Lee", "Dr. Lee"]]),
        ("I saw it.\nSincerely,\nAnn Lee, M.D.", [["I", "Ann Lee, M.D"]]),
        ("Urology was consulted. Cleared by Urology.", [["Urology", "Urology"]]),
        ("Anesthesia was induced. They watched the monitor.", []),
        ("Family history is blank. Family planning was discussed.", []),
        ("Axis I is deferred. Type I is likely. HER-2 is high. HER-2 was checked.", []),
        (
            "This 70-year-old man is well. His daughter manages [his insulin]R, and she knows it well.",
            [["This 70-year-old man", "His", "his"], ["daughter", "she"], ["his insulin", "it"]],
        ),
        ("This 70-year-old man is well. Kim drove, and she waits.", []),
        ("There is a renal [mass]P. The lesion is solid.", [["a renal mass", "The lesion"]]),
        ("She has [lupus]P. Her disease is quiet.", [["She", "Her"], ["lupus", "Her disease"]]),
        ("A [CT]O was done. The study was normal.", [["A CT", "The study"]]),
        ("Has two [polyps]P. They were removed.", [["two polyps", "They"]]),
        ("Seen by Urology. They placed a [stent]O.", [["Urology", "They"]]),
        ("Dr. ___ operated. Dr. ___ read the film.", []),
        ("Dr. XXXX operated. Dr. XXXX read the film.", []),
        ("Mr. ___ is a 35M with [gout]P. He limps.", [["Mr. ___", "a 35M", "He"]]),
        (
            "Seen by Dr. [**Name 7**] and Dr. [**Name 8**]. Call Dr. [**Name 7**] today.",
            [["Dr. [**Name 7**]"] * 2],
        ),
        ("The patient rests. In no distress, healthy-appearing male.", [["The patient", "healthy-appearing male"]]),
        ("", []),
    ],
)
def test_finds_whole_phrases_and_people(marked, chains):
    assert chains_of(note_of(marked)) == chains


def test_a_member_keeps_the_widest_upstream_mention_of_its_nest():
    note = note_of("A [[pleural]A [effusion]P]P grew. The [effusion]P was tapped.")
    (chain,) = CoreferenceResolver().resolve(note)
    assert [note.text[m.mention.begin : m.mention.end] for m in chain.members] == ["pleural effusion", "effusion"]


@pytest.mark.parametrize("method", METHODS)
def test_an_upstream_concept_is_an_equivalence_class(method):
    note = note_of("He has [Pott disease]P. We treat [tuberculous spondylitis]P.")
    assert chains_of(note, method) == []
    mapped = tuple(replace(mention, concepts=(Concept(cui="C0041330"),)) for mention in note.mentions)
    assert chains_of(replace(note, mentions=mapped), method) == [["Pott disease", "tuberculous spondylitis"]]


def reading(text, *fragments):
    span = {"begin": fragments[0][0], "end": fragments[-1][1], "expression": (4, 29)}
    return Reading(**span, kind=Kind.DISORDER, text=text, fragments=fragments, confidence=1.0, rule="test")


BREAST, OVARIAN = reading("breast cancer", (4, 10), (23, 29)), reading("ovarian cancer", (15, 29))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("opening", "readings"),
    [
        ("Has breast and [ovarian [cancer]P]P.", (BREAST,)),
        ("Has breast and ovarian [cancer]P.", (BREAST, OVARIAN)),
        ("Has [breast and ovarian cancer]P.", (BREAST, OVARIAN)),
    ],
)
def test_a_reading_links_and_its_sibling_does_not(opening, readings, method):
    note = note_of(f"{opening} The [breast cancer]P is early. The [ovarian cancer]P is late.")
    assert chains_of(replace(note, readings=readings), method) == [
        ["breast cancer", "The breast cancer"],
        ["ovarian cancer", "The ovarian cancer"],
    ]


@pytest.mark.parametrize("method", METHODS)
def test_a_bare_mention_does_not_join_siblings(method):
    note = replace(note_of("Has breast and ovarian cancer. The [cancer]P is early."), readings=(BREAST, OVARIAN))
    assert not any({"breast cancer", "ovarian cancer"} <= set(chain) for chain in chains_of(note, method))


def stored(*mentions):
    return Chain(tuple(Member(mention.begin, mention.end, mention) for mention in mentions), upstream=True)


@pytest.mark.parametrize("method", METHODS)
def test_upstream_chains_play_no_part(method):
    note = note_of("Has [gout]P and [asthma]P. The [gout]P hurts. The [asthma]P is mild.")
    wrong = stored(note.mentions[0], note.mentions[3])
    assert chains_of(replace(note, chains=(wrong,)), method) == [["gout", "The gout"], ["asthma", "The asthma"]]


def test_two_names_of_a_concept_in_the_users_dictionary_are_one(tmp_path):
    note = note_of("He has [Zorbal disease]P. We treat the [quillitis]P with rest.")
    (tmp_path / "terms.bsv").write_text("C0000001|T047|Zorbal disease\nC0000001|T047|quillitis\n")
    assert Pipeline(Settings(only="coreference")).annotate(note).chains == ()
    (chain,) = Pipeline(Settings(only="coreference", dictionary=tmp_path / "terms.bsv")).annotate(note).chains
    assert [member.rule for member in chain.members] == ["", "same-concept"]


def test_a_mention_far_back_in_a_long_note_is_found():
    note = note_of("She has [gout]P. " + "No [cough]P. " * 400 + "Her [gout]P is quiet.")
    assert ["gout", "Her gout"] in chains_of(note)


LETTER = (
    "Mr. Roe is a 61-year-old man who was seen by Dr. X for a [cough]P. CT showed a left lung [mass]P. The lesion is "
    "solid, and he tells us that his [cough]P is worse. Dr. X will see him after the scan is read again."
)


@pytest.mark.parametrize(
    "layout", [str.upper, lambda text: textwrap.fill(text, 60), lambda text: textwrap.fill(text.upper(), 72)]
)
def test_links_do_not_depend_on_capitals_or_wrapping(layout):
    note = note_of(LETTER)
    own, other = (CoreferenceResolver().resolve(replace(note, text=text)) for text in (note.text, layout(note.text)))
    assert len(own) >= 4
    assert other == own


WORDS = re.split(
    " ",
    "the a her his he she it that which this who I you they patient mother baby Dr. Mr. MD Lee is was no left right "
    "pain CT CABG ( ) , . : ' 's - / of in and 3 1/2/2020 year old L4 type \n PLAN: procedure İ ² _ repeat showed",
)


@pytest.mark.parametrize("method", METHODS)
@given(words=st.lists(st.sampled_from(WORDS), max_size=40), data=st.data())
def test_any_note_gives_ordered_chains_that_share_no_member(method, words, data):
    text = " ".join(words)
    offsets = st.integers(0, len(text))
    spans = data.draw(st.lists(st.tuples(offsets, st.integers(0, 14), st.sampled_from(Kind)), max_size=15))
    mentions = (
        Mention(begin=begin, end=min(len(text), begin + size), kind=kind) for begin, size, kind in sorted(spans)
    )
    chains = CoreferenceResolver(method=method).resolve(Note(text=text, mentions=tuple(mentions)))
    members = [(member.begin, member.end, member.mention.kind) for chain in chains for member in chain.members]
    assert len(members) == len(set(members))
    for chain in chains:
        assert [bool(member.rule) for member in chain.members] == [False] + [True] * (len(chain.members) - 1)
        confidences = [member.confidence for member in chain.members[1:]]
        assert chain.members[0].confidence is None
        assert all(0 < c < 1 if method == "default" else c is None for c in confidences)
        assert [member.begin for member in chain.members] == sorted(member.begin for member in chain.members)
