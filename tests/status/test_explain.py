import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.lexicon.status import StatusReader
from cas_annotators.note import Kind, Status

READER = StatusReader(Knowledge())


def explain(text, upstream=None, word="gout", reader=READER, **options):
    begin = text.index(word)
    return reader.explain(text, [(begin, begin + len(word))], upstream or Status(), **options)


@pytest.mark.parametrize(
    ("text", "cues", "relative"),
    [
        ("She has gout.", {}, ""),
        ("She does not have gout.", {"negated": "not"}, ""),
        ("We cannot entirely exclude gout.", {"uncertain": "cannot entirely exclude"}, ""),
        ("Call if gout develops.", {"conditional": "if"}, ""),
        ("Denies:\n- rash\n- gout", {"negated": "Denies"}, ""),
        ("[ ] gout", {"negated": "[ ]"}, ""),
        ("gout: never had it.", {"negated": "never had it"}, ""),
        ("Mom never had gout.", {"negated": "never", "subject": "Mom"}, "mother"),
        ("Rash in her father, gout in a maternal aunt.", {"subject": "aunt"}, "maternal aunt"),
        ("FHx: gout", {"historical": "FHx", "subject": "FHx"}, ""),
        (
            "Family History\ngout    MGM    52",
            {"historical": "Family History", "subject": "MGM"},
            "maternal grandmother",
        ),
    ],
)
def test_the_cues_and_the_relative(text, cues, relative):
    found = explain(text)
    assert {cue.attribute: text[cue.begin : cue.end] for cue in found.cues} == cues
    assert found.relative == relative


def test_a_cue_that_corrects_upstream_is_given_too():
    text = "No rash but gout."
    found = explain(text, Status(negated=True, historical=True))
    assert found.status == Status(historical=True)
    assert [(cue.attribute, text[cue.begin : cue.end]) for cue in found.cues] == [("negated", "but")]


@pytest.mark.parametrize(
    ("text", "stays"),
    [
        ("She presents with gout.", False),
        ("ASSESSMENT: gout", False),
        ("gout, possibly tophaceous", False),
        ("It looks like she has gout.", True),
        ("Findings are consistent with gout.", True),
        ("gout", True),
    ],
)
def test_upstream_doubt_goes_only_where_nothing_hedges(text, stays):
    assert explain(text, Status(uncertain=True)).status.uncertain == stays


def test_a_weak_cue_fills_a_gap_but_does_not_overrule():
    assert explain("Sounds like gout.").status.uncertain
    assert not explain("Sounds like gout.", Status(stated=True)).status.uncertain
    assert explain("Possible gout.", Status(stated=True)).status.uncertain
    assert explain("Maternal gout.", Status(subject="other")).status.subject == "other"


def test_a_donor_is_spelled_as_in_ctakes():
    assert explain("The donor had gout.").status.subject == "donor_other"
    assert explain("The donor had gout.", Status(subject="donor_family_member")).status.subject == "donor_family_member"


def test_a_negative_result_negates_a_problem_and_not_a_test():
    assert explain("Xyz negative", word="Xyz", kind=Kind.DISORDER).status.negated
    assert not explain("Xyz negative", word="Xyz", kind=Kind.LAB).status.negated


def test_a_user_can_give_a_heading_a_status(tmp_path):
    (tmp_path / "status_sections.txt").write_text("family | Kin Record\n")
    assert explain("Kin record: gout", reader=StatusReader(Knowledge(tmp_path))).status.subject == "family_member"


PARTS = (
    "no |not |,|and |or |but |(|)|:|mother |in |she |is |denied |possible |pain |FHx|\n|.|?|vs |who |with |-|+|[ ]|yes"
    "|if |exclude |negative |also |his |free |allergy |due to |   |the |Allergies|1|asked about |'s "
    "|has |Family and Social History"
)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PARTS.split("|")), min_size=1, max_size=14).map("".join))
def test_every_span_of_any_text_has_cues_inside_it(text):
    for begin in range(0, len(text), 2):
        for upstream in (Status(), Status(True, True, True)):
            found = READER.explain(text, [(begin, min(len(text), begin + 5))], upstream)
            assert all(0 <= cue.begin < cue.end <= len(text) for cue in found.cues)
