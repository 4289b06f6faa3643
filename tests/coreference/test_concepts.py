import pytest
from coreference_support import check, parse

from cas_annotators.coreference.resolver import CoreferenceResolver
from cas_annotators.lexicon.knowledge import Knowledge

LINKED = [
    ("same-words", "She has [gout]P1. [Her gout]P1 flares in winter."),
    ("same-words", "Admitted with [a rash]P1. [The rash]P1 resolved."),
    ("same-words", "Denies [vomiting]P1. There has been no [vomiting]P1."),
    ("same-words", "He has [back pain]P1. Take one tablet as needed for [back pain]P1."),
    ("same-words", "[Sodium]T1 was 128. We noted the [sodium]T1 of 128."),
    ("same-words", "[A CT]T1 on 03/04/2019 was clear. [The CT]T1 of March 4 was read again."),
    ("same-words", "Her mother has [asthma]P1. Her mother takes steroids for [asthma]P1."),
    ("same-meaning", "He had [a heart attack]P1. [The myocardial infarction]P1 was small."),
    ("same-meaning", "Known [COPD]P1. [Chronic obstructive pulmonary disease]P1 is stable."),
    ("same-meaning", "Takes [Lasix]R1. We held [furosemide]R1."),
    ("same-meaning", "[Renal carcinoma]P1 was found. [The cancer of the kidney]P1 is small."),
    ("same-meaning", "[Type II diabetes]P1 since youth. [T2DM]P1 is controlled."),
    ("same-meaning", "[Mitral stenosis]P1 is severe. We follow [her MS]P1."),
    ("same-meaning", "[Reflex epilepsy variant]P1 is likely. [REV]P1 is rare."),
    ("same-meaning", "[L4-5 stenosis]P1 was seen. [The L4-L5 stenosis]P1 is tight."),
    ("same-meaning", "She was [hypomagnesemic]P1. [Hypomagnesemia]P1 was treated."),
    ("same-meaning", "[Acute COPD exacerbation]P1 began Monday. [Her exacerbation of COPD]P1 eased."),
    ("defined-abbreviation", "Has [burning mouth syndrome (BMS)]P1. [BMS]P1 bothers her."),
    ("defined-abbreviation", "Has [PE (premature ejaculation)]P1. [Premature ejaculation]P1 persists."),
    ("shortened", "He has [a small left pleural effusion]P1. [The effusion]P1 was tapped."),
    ("paraphrase", "[A displaced tibial fracture]P1 was set. [The leg fracture]P1 healed."),
    ("shortened", "[DVT of the left leg]P1 was found. Plan for [deep venous thrombosis]P1."),
    ("elaborated", "Booked for [knee replacement]R1. She had [a right total knee arthroplasty]R1."),
    ("alias", "He takes [Xofluza]R1 ([baloxavir]R1) once."),
    ("predicate", "[The lump]P1 is [a lipoma]P1."),
    ("broader-term", "Biopsy showed [a liposarcoma]P1. [The tumor]P1 is deep."),
    ("broader-term", "Started [cefepime]R1. [The antibiotic]R1 helped."),
    ("narrower-term", "We gave [antibiotic therapy]R1 with [moxifloxacin]R1."),
    ("broader-term", "She had [a hemicolectomy]R1. [The colectomy]R1 went well."),
    ("broader-term", "CT showed [a renal mass]P1. [The tumor]P1 was removed in May."),
    ("narrower-term", "CT showed [a lung nodule]P1. On biopsy, [the adenocarcinoma]P1 was low grade."),
    ("paraphrase", "She felt [dizzy]P1 at work. [The lightheadedness]P1 has passed."),
    ("general-mention", "She had [an appendectomy]R1 and [morphine]R. [The procedure]R1 went well."),
    ("general-mention", "[A colonoscopy]T1 was done. He tolerated [the procedure]R1."),
    ("general-mention", "He had [a seizure]P1 with [fever]P. [The episode]P1 was brief."),
    ("relative-pronoun", "[An MRI]T1 was obtained, [which]N1 showed [a cyst]P."),
    ("relative-pronoun", "She has [a cough]P1 [that]N1 wakes her."),
    ("relative-pronoun", "She has [a cream]R1 [that]N1 she uses nightly."),
    ("pronoun", "He has [a headache]P1 and takes [aspirin]R. [It]N1 began on Monday."),
    ("pronoun", "[The mole]P1 is dark, and [it]N1 should come off."),
    ("pronoun", "We began [metformin]R1 for [diabetes]P. She tolerated [it]N1."),
]
APART = [
    "Ankle: No [joint effusion]P.\nKnee: No [joint effusion]P.",
    "LEFT: [A cyst]P is seen.\nRIGHT: [A cyst]P is seen.",
    "There is a 12 mm [nodule]P in the right upper lobe. A 4 mm [nodule]P is seen in the left lower lobe.",
    "The liver has a [lesion]P measuring 2 cm. There is also a [lesion]P measuring 7 mm.",
    "He was admitted with acute [back pain]P. He has had a chronic problem with [back pain]P for 20 years.",
    "She has [acute knee pain]P. She has had [knee pain]P for 15 years.",
    "She had [pneumonia]P as a child. She is admitted today with [pneumonia]P.",
    "He had [pericarditis]P ten years ago. He now presents with [pericarditis]P.",
    "He finished [azithromycin]R in May. We will start [azithromycin]R.",
    "She took [doxycycline]R. She needs another course of [doxycycline]R.",
    "[Left hip pain]P is new. [Right hip pain]P is old.",
    "[Upper lobe pneumonia]P cleared. Now [lower lobe pneumonia]P.",
    "[Acute bronchitis]P now. [Chronic bronchitis]P for years.",
    "[Well differentiated carcinoma]P in one. [Poorly differentiated carcinoma]P in another.",
    "[Hepatitis A]P as a child. [Hepatitis C]P now.",
    "[Type 1 diabetes]P was thought of. It is [type 2 diabetes]P.",
    "[C5-6 herniation]P is small. [C6-7 herniation]P is large.",
    "[Breast cancer]P came first. [Lung cancer]P came later.",
    "Denies [chest pain]P. Later he developed [chest pain]P.",
    "No [pain]P at rest. No [calf pain]P.",
    "Her father had [a heart attack]P. She had [a heart attack]P.",
    "FAMILY HISTORY: [Diabetes]P.\nASSESSMENT: [Diabetes]P.",
    "[Her mother]H has [glaucoma]P. [Her brother]H has [glaucoma]P.",
    "He had [fever]P on arrival. Call us if he develops [fever]P.",
    "[A stroke]P in 1999 left no trace. [A stroke]P in 2011 did.",
    "[White count]T was 14. [White count]T was 8.",
    "[Blood pressure]T 120/80. [Blood pressure]T 120/60.",
    "[Chest x-ray]T on 01/02/2020 was clear. [Chest x-ray]T on 01/09/2020 was not.",
    "On admission [EKG]T was normal. At discharge [EKG]T was not.",
    "[An ultrasound]T showed fluid. [A repeat ultrasound]T showed none.",
    "[Urinalysis]T was clean. We will check [urinalysis]T.",
    "[CT]T was normal. [CT myelography]T was not.",
    "[Stress echocardiogram]T was normal. [Echocardiogram]T was not.",
    "[Heart rate]T rose. [Respiratory rate]T fell.",
    "[Percocet]R at night. [Tylenol]R by day.",
    "ALLERGIES: [Penicillin]R.\nPLAN: [Penicillin]R desensitisation.",
    "PAST SURGICAL HISTORY: [Hernia repair]R.\nPROCEDURE: [Hernia repair]R.",
    "[Removal]R of [the drain]R was easy. [Removal]R of [the stent]R was not.",
    "PHYSICAL EXAMINATION: Ears without [lesions]P. Lips without [lesions]P.",
    "She had [a hysterectomy]R and [a cholecystectomy]R. [The procedure]R was long.",
    "She takes [vancomycin]R and [cefepime]R. [The antibiotic]R was changed.",
    "He has [asthma]P. [It]N was felt [that]N he could leave.",
    "It was seen on [CT]T [that]N he had improved.",
    "She has [nausea]P and [a headache]P, and [it]N began on Monday.",
]


@pytest.mark.parametrize(("rule", "marked"), LINKED)
def test_links_and_names_the_pass(rule, marked):
    (chain,) = check(marked)
    assert [member.rule for member in chain.members] == ["", rule]


@pytest.mark.parametrize("marked", APART)
def test_keeps_apart(marked):
    assert check(marked) == ()


@pytest.mark.parametrize(
    "marked",
    [
        "[Left knee pain]P1 began in May. [The knee pain]P1 grew. Now there is [right knee pain]P.",
        "[Left knee pain]P1 began. [The knee pain]P1 grew. [Right knee pain]P2 followed. [The knee pain]P2 is sharp.",
        "[A urinary catheter]R1 went in. [The catheter]R1 ran. [An epidural catheter]R2 too. [The catheter]R2 held.",
    ],
)
def test_a_short_mention_never_bridges_two_things(marked):
    check(marked)


def test_the_procedure_is_not_the_one_before_a_newer_operation():
    text, mentions, _ = parse(
        "[An appendectomy]R was done. [The procedure]R ended. [A colectomy]R followed. [The procedure]R ended."
    )
    first = CoreferenceResolver().link(text, mentions)[0]
    assert [member.mention for member in first.members] == mentions[:2]


def test_a_plain_link_is_surer_than_a_guess():
    (plain,) = check("He has [a small left pleural effusion]P1. [The effusion]P1 was tapped.")
    (guess,) = check("He had [a seizure]P1 with [fever]P. [The episode]P1 was brief.")
    assert plain.members[1].confidence > guess.members[1].confidence > 0.4


def test_a_users_lists_extend_the_shipped_ones(tmp_path):
    (tmp_path / "equivalences.txt").write_text("Zorb's sign | Lane-Ott sign\n")
    (tmp_path / "abbreviations.txt").write_text("\ufeffZS | Zorb's sign\r\n", "utf-8")
    check("[ZS]P1 was seen. [The Lane-Ott sign]P1 faded.", knowledge=Knowledge(tmp_path))
    check("[ZS]P was seen. [The Lane-Ott sign]P faded.")
