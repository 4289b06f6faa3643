"""Changes to a sound file by which fuzz_splicer.py once broke something."""

import re

import pytest
from xmi_support import assert_survives, marked

from cas_annotators import InputError, Pipeline, Settings

pytestmark = pytest.mark.usefixtures("stand_ins")

TEXT = "She has bone and joint cancer, and arm or leg pain, she says."
FINDINGS = {
    "members that do not exist, under the ids that we would take": (False, r'members="', 'members="24 25 26 27 '),
    "a tie that refers to the sofa, which was removed with it": (True, r'arg1="\d+"', 'arg1="1"'),
    "an argument that is the sofa": (True, r'argument="\d+" role="Sentence"', 'argument="1"'),
}


@pytest.mark.parametrize("clamp", [False, True])
@pytest.mark.parametrize(("enriched", "pattern", "replacement"), FINDINGS.values(), ids=FINDINGS)
def test_finding(enriched, pattern, replacement, clamp, dictionary):
    pipeline = Pipeline(Settings(view=True))
    data = marked(TEXT, "leg pain", clamp=clamp)
    changed, count = re.subn(pattern, replacement, (pipeline.enrich(data).data if enriched else data).decode())
    assert count
    data = changed.encode()
    assert_survives(data, pipeline.enrich(data), pipeline, Pipeline(Settings(dictionary=dictionary)))


def test_a_run_that_withdraws_every_stored_reading_finds_the_others_at_once(dictionary):
    pipeline = Pipeline()
    data = pipeline.enrich(marked(TEXT.replace(" or ", " xx "))).data.replace(b" xx ", b" or ")
    assert_survives(data, pipeline.enrich(data), pipeline, Pipeline(Settings(dictionary=dictionary)))


def test_a_reference_that_is_no_number_is_refused_when_it_is_first_met_in_writing():
    pipeline = Pipeline(Settings(view=True))
    with pytest.raises(InputError, match="not a number"):
        pipeline.enrich(re.sub(rb'arg1="\d+"', b'arg1="NaN"', pipeline.enrich(marked("arm or leg pain")).data))
