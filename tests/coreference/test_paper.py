"""The rules of Jindal and Roth, with the faults that they name."""

import pytest
from coreference_support import check

from cas_annotators.lexicon.knowledge import Knowledge

CASES = [
    # The four matching conditions.
    "[Malignant neoplasm of the lung]P1 was found. [Lung cancer]P1 runs on.",
    "[Large cyst]P here. [Small cyst]P there.",
    "[Poorly differentiated carcinoma]P here. [Well differentiated carcinoma]P there.",
    "[Knee pain]P here. [Hip pain]P there.",
    "[Left knee pain]P here. [Right knee pain]P there.",
    "[Aspiration pneumonia]P1 came. [Pneumonia]P1 went.",
    "[Potassium]T was low. [Potassium]R was given.",
    # Normalising: any sense of an abbreviation, and hypernyms.
    "[Pleural effusion]P1 was seen. [PE]P1 was tapped.",
    "[Pulmonary embolism]P1 was seen. [PE]P1 was treated.",
    "[Hemicolectomy]R1 was done. [Colectomy]R1 healed.",
    # A hypernym replaces its hyponym before parsing, so what is left of the mention is parsed as the hypernym's.
    "[Chemotherapy]R1 began. [Radiation therapy]R1 followed.",
    # A mention keeps its head.
    "[Physical therapy]R began. [Physical restraints]R were used.",
    "[Physical therapy]R1 began. [Physiotherapy]R1 goes on.",
    "[Physical therapy]R began. [Occupational therapy]R too.",
    "[A potassium level]T was low. [Potassium clearance]T was high.",
    # A class inside the member of another.
    "[Chest discomfort]P1 came. [Chest pain]P1 stayed. [The ache]P1 went.",
    # Links are transitive, and nothing vetoes them.
    "[Left knee pain]P1, then [knee pain]P1, then [right knee pain]P1.",
    "[CT]T1 was done. [CT myelography]T1 too.",
    "His mother had [a heart attack]P1. He denies [a heart attack]P1.",
    # General mentions.
    "[An embolectomy]R1 was done. [The procedure]R1 ended. [A bypass]R2 followed. [The procedure]R2 ended.",
    "[The procedure]R was [an embolectomy]R.",
    "[Dialysis]R began. [The treatments]R are long.",
    # Pronouns.
    "[A hematoma]P1 [that]N1 had shrunk.",
    "No [swelling]P, and he states [that]N he feels well.",
    "He has [gout]P. [It]N is likely to rain.",
    "[A mass]P1, [which]N1 is firm. [They]N left.",
    "[Gout]P flared. [These]N [studies]T were done.",
    # People.
    "[The patient]H came with [the patient's mother]H.",
    "[The patient]H1 saw [Dr. Lee]H. [He]H1 ordered tests for [her]H1.",
    "[Roe , Ann]H1 was admitted. [Mrs. Roe]H1 rests. [She]H1 eats.",
    "Seen by [Kim]H1. [Dr. Kim]H1 left. [Dr. Lee]H came.",
    "[Her cardiologist]H1 , [Dr. Lee]H1 , called.",
    "[The patient]H saw [a cardiologist]H1 [who]H1 called.",
    "[The patient]H1 has [a son]H , [who]H1 called.",
    "[His wife]H1 came. [The wife]H1 left. [His son]H stayed.",
    "[I]H1 saw [the patient]H and [we]H1 agreed.",
    "This is to notify [you]H1 that [your]H1 patient came. [He]H left.",
    "[The patient]H1 leaves. If [you]H1 have pain, rest [your]H1 arm.",
]


@pytest.mark.parametrize("marked", CASES)
def test_paper(marked):
    check(marked, method="jindal-roth")


def lists(folder, **files):
    for name, content in files.items():
        (folder / f"{name}.txt").write_text(content)
    return {"method": "jindal-roth", "knowledge": Knowledge(folder)}


@pytest.mark.parametrize("other", ["Coryza", "Chill"])
def test_a_phrase_keeps_all_its_equivalence_classes(tmp_path, other):
    options = lists(tmp_path, equivalences="coryza | zorb\nchill | zorb")
    check(f"[Zorb]P1 came. [{other}]P1 went.", **options)
    check("[Coryza]P came. [Chill]P went.", **options)


def test_a_hypernym_joins_its_equivalence_class(tmp_path):
    options = lists(tmp_path, hyponyms="zorbation | hemizorbation", equivalences="quelling | open zorbation")
    check("[Open hemizorbation]R1 was done. [The quelling]R1 healed.", **options)


def test_the_default_methods_cues_do_not_reach_it(tmp_path):
    options = lists(tmp_path, modifiers="empty | zorb", general_mentions="problem | any | quell")
    check("[Zorb gout]P came. [Quick gout]P went. [The quell]P ended.", **options)
