import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.lexicon.status import StatusReader
from cas_annotators.note import Status

READER = StatusReader(Knowledge())


def read(marked, upstream=None):
    """Square brackets mark the fragments, and angle brackets the expression if it is wider."""
    text, edges = "", {"[": [], "]": [], "<": [], ">": []}
    for piece in re.split(r"([][<>])", marked):
        if piece in edges:
            edges[piece].append(len(text))
        else:
            text += piece
    expression = (edges["<"][0], edges[">"][0]) if edges["<"] else None
    return READER.read(text, list(zip(edges["["], edges["]"], strict=True)), upstream or Status(), expression)


def flags(status):
    names = [name for name in ("negated", "uncertain", "conditional", "historical") if getattr(status, name)]
    return " ".join(names + [status.subject] * (status.subject != "patient"))


CASES = {
    "negated": [
        "No [suicidal] or homicidal [ideas].",
        "DENIES FEVER, CHILLS, OR [WEIGHT LOSS].",
        "She doesn't have any [rash].",
        "She doesn\u2019t have any [rash].",
        "He denies that he has [chest pain].",
        "I do not think she has [pneumonia].",
        "There are no findings to suggest [abscess].",
        "No imaging has shown [metastases].",
        "Negative for: fever, [chills].",
        "Denies the following: fever, [chills].",
        "[Rib] and skull [fractures] were ruled out.",
        "[Effusion] is not clearly seen on this study.",
        "She had [nausea] and vomiting, which have resolved.",
        "[Tobacco] or alcohol [use]: denied.",
        "[Fever]: no",
        "Eyes: (-) [redness]",
        "He remains [seizure] free.",
        "[Hepatitis B] and C negative.",
        "No headache after the fall, [dizziness] or nausea.",
        "No [change in bowel] or bladder [habits].",
        "No fever, chills, and [sweats] were noted.",
        "Denies fever, a [cough], or wheeze.",
        "Has a cough but no [fever].",
        "Her mother denies [fever].",
        "He has never in his life had [gout].",
        "She did not develop [fever].",
        "He was never diagnosed with [gout].",
        "The patient denies, at this time, any [fever].",
        "She has not, to her knowledge, had [mumps].",
        "Workup for [metastases] was negative.",
        "The scan failed to show [stones].",
        "<left but not [right arm weakness]>",
        "<[Weakness of] the left but not the [right arm]>",
        "<[Pain in] the knees but not the hips or [ankles]>",
        "No <[left] but some right [arm weakness]>",
        "[No distress].",
        "Denies:\n- fever\n- [chills]\n",
        "The patient denies any fever, chills,\nor [night sweats].",
    ],
    "": [
        "<[left] but not right [arm weakness]>",
        "<[Weakness of] the [left] but not the right [arm]>",
        "No <left but some [right arm weakness]>",
        "<[CT with] and without [contrast]>",
        "<[CT] with and [without contrast]>",
        "<[Fever without] rash or [chills]>",
        "<Absent or [reduced reflexes]>",
        "CT without contrast showed a [bleed].",
        "No fever but [chills].",
        "No fever; [chills] at night.",
        "No fever. [Chills] at night.",
        "No fever, mild [cough].",
        "No fever, reports [cough].",
        "He has a [fever] that has gone up.",
        "There is partial resolution of the [effusion].",
        "The [rash] has almost resolved.",
        "The cyst was dissected free from the [ureter].",
        "Her [memory] has declined.",
        "Fever denied, [cough] present.",
        "He has a [cough] and denies at this time any fever.",
        "Like her mother, she has [asthma].",
        "Denies fever and has a [cough].",
        "No fever, and [chest pain] is present.",
        "There is no edema and [arm] and leg [strength] is normal.",
        "A man without diabetes presents with [gout].",
        "A man with no allergies has [gout].",
        "No change in the <liver or [lung lesions]>.",
        "No fever since the [operation].",
        "She cannot walk because of [hip pain].",
        "Not only [arm pain] but leg pain.",
        "Gram-negative [sepsis].",
        "[Blood] and urine [cultures] were negative.",
        "[Cough] persists, fever resolved.",
        "She has [asthma], and pneumonia was ruled out.",
        "The [artery] was dissected free.",
        "The [skin] was cut with a No. 11 blade.",
        "Rash (no itch) and [fever].",
        "Possible pneumonia, [diabetes] and gout.",
        "A three-day history of [cough].",
        "History of gout, presents with [cough].",
        "Her mother reports [fever].",
        "His wife administers the [enoxaparin].",
        "His wife and son have noticed [memory loss].",
        "Brought in by his father for [ear pain].",
        "History given by the patient's son includes [falls].",
        "Her husband drove her here for [chest pain].",
        "[Chest pain], etiology is unclear.",
        "Per her daughter, she has [confusion].",
        "She is a mother of two with [asthma].",
        "Her father had gout, and she has [asthma].",
        "Her mother had gout but the patient has [asthma].",
        "Her mother is well. She has [asthma].",
        "FAMILY HISTORY: Gout.\nREVIEW OF SYSTEMS: [Cough].",
        "FAMILY HISTORY: Gout. EXAM: [Rash].",
        "Family history: gout.\n\nOn arrival there was [fever].",
        "Denies:\n- fever\n\n[Cough] for a week.",
    ],
    "uncertain": [
        "Possible <liver or [lung metastases]>.",
        "[Possible pneumonia].",
        "Cannot rule out [abscess].",
        "[Abscess] cannot be entirely excluded.",
        "[Abscess] could not be ruled out.",
        "[Sepsis] is felt to be unlikely.",
        "No fracture, possible [sprain].",
        "The pain is likely due to [gout].",
        "<[Viral] versus bacterial [pneumonia]>",
        "<Viral vs. [bacterial pneumonia]>",
        "I suspect that the pain is due to [gout].",
        "R/O [sepsis]",
        "?[sepsis]",
        "<Left and possibly [right leg weakness]>",
        "DIFFERENTIAL DIAGNOSIS:\n1. Gout\n2. [Sepsis]",
    ],
    "conditional": [
        "Return if she has [fever] or chills.",
        "Should he develop [fever], he will call.",
        "Ibuprofen as needed for [pain].",
        "Risks include but are not limited to [bleeding].",
    ],
    "historical": [
        "History of asthma, [gout] and eczema.",
        "FAMILY AND SOCIAL HISTORY: [Smoking].",
        "Status post [appendectomy].",
        "He had [pneumonia] ten years ago.",
        "PAST MEDICAL HISTORY\n\nGout.\n\n[Asthma].",
    ],
    "negated historical": ["No history of [stroke].", "A man with no previous history of [gout]."],
    "family_member": [
        "Mother had <[breast] and ovarian [cancer]>.",
        "The patient's father died of [stroke].",
        "[Diabetes] in her maternal aunt.",
        "[Diabetes] (father).",
        "[Diabetes]: father",
        "Sister: [lupus]",
        "Two of her sisters suffer from [lupus].",
        "[Lupus] was diagnosed in her aunt.",
        "[Gout] runs in the family.",
        "She lives with her mother, who has [dementia].",
        "Her mother reports that his father has [asthma].",
        "Her father was told he had [gout].",
        "His mother is 80. She has [dementia].",
        "Her brother had gout and later developed [diabetes].",
    ],
    "negated family_member": ["Her mother never had [cancer].", "No [cancer] in the family."],
    "historical family_member": [
        "Family history of [gout].",
        "FAMILY HISTORY:  Reviewed.  Positive for [gout].",
        "Family History\r\n\r\nMOTHER: well\r\nOthers: [gout]",
    ],
    "negated historical family_member": ["FHx: The patient denies [cancer]."],
    "other": ["His roommate has [influenza]."],
}


@pytest.mark.parametrize(("marked", "expected"), [(case, key) for key, cases in CASES.items() for case in cases])
def test_reads_the_text(marked, expected):
    assert flags(read(marked)) == expected


@pytest.mark.parametrize(
    ("marked", "upstream", "expected"),
    [
        ("[Cough] and fever.", Status(negated=True, subject="donor_other"), "negated donor_other"),
        ("No [cough].", Status(historical=True), "negated historical"),
        ("No fever but [cough].", Status(negated=True), ""),
        ("Positive for fever and [cough].", Status(negated=True), ""),
        ("She has a [cough].", Status(negated=True), ""),
        ("She has not the faintest [cough].", Status(), "negated"),
        ("No change in the [effusion].", Status(negated=True), ""),
        ("<[CT with] and without [contrast]>", Status(negated=True), ""),
        ("There is mild [regurgitation] without stenosis.", Status(negated=True), ""),
        ("Although he denies fever, the [cough] persists.", Status(negated=True), ""),
        ("Denies fever; chills; [cough].", Status(negated=True), "negated"),
        ("Cannot exclude [abscess].", Status(negated=True), "uncertain"),
        ("Biopsy-proven [cancer].", Status(uncertain=True), ""),
        ("Her mother reports [fever].", Status(subject="family_member"), ""),
        ("His wife knows the symptoms of [sepsis].", Status(), "conditional"),
        ("The patient has [gout].", Status(subject="family_member"), ""),
    ],
)
def test_a_clear_cue_wins_and_upstream_fills_in_the_rest(marked, upstream, expected):
    assert flags(read(marked, upstream)) == expected


def test_a_user_can_add_cues(tmp_path):
    (tmp_path / "status_cues.txt").write_text("Negated | Sans | {nary,hardly} a\n")
    reader = StatusReader(Knowledge(tmp_path))
    assert reader.read("nary a rash", [(7, 11)]).negated
    assert not READER.read("nary a rash", [(7, 11)]).negated


WORDS = re.split(" ", "no , and or but ( ) : mother in she is was denied possible pain FHx \n . ? vs who with told he")


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS), max_size=25), st.lists(st.sampled_from(WORDS), max_size=25))
def test_a_later_paragraph_changes_nothing(before, after):
    text = " ".join([*before, "rash."])
    span = [(len(text) - 5, len(text) - 1)]
    assert READER.read(f"{text}\n\nThen {' '.join(after)}", span) == READER.read(text, span)
