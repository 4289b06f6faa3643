"""The committed examples are what cTAKES and clamp_layout.py make of the notes today."""

from collections import Counter

import pytest
from lxml import etree

from interop import clamp_layout, ctakes

NAMES = sorted(path.stem for path in (ctakes.EXAMPLES / "notes").glob("*.txt"))
FEATURES = ("begin", "end", "sofaString", "partOfSpeech", "deprel", "cui", "polarity", "uncertainty", "subject")


def contents(path):
    """What the structures say, without their ids, which vary from run to run."""
    return Counter((element.tag, *map(element.get, FEATURES)) for element in etree.parse(path).getroot())


def test_the_ctakes_examples_come_from_the_clinical_pipeline(piper, annotated):
    for name in NAMES:
        kept, made = ctakes.EXAMPLES / "ctakes" / f"{name}.xmi", annotated / "plain" / f"{name}.txt.xmi"
        assert (contents(kept) == contents(made)) is (piper is ctakes.Piper.CLINICAL), name


@pytest.mark.parametrize("name", NAMES)
def test_the_clamp_examples_are_current(name):
    made = clamp_layout.convert(ctakes.EXAMPLES / "ctakes" / f"{name}.xmi")
    assert (ctakes.EXAMPLES / "clamp" / f"{name}.xmi").read_bytes() == made
