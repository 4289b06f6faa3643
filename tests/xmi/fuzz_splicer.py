"""Fuzz the XMI reader and the splicer: any bytes give an InputError, or a file that has lost nothing. Not a test.

pip install atheris && PYTHONPATH=tests python tests/xmi/fuzz_splicer.py -max_total_time=300 [CORPUS_FOLDER]

Bytes changed at random are seldom well-formed, so most inputs are made by moving the values, attributes and elements
of small documents about. Keep each finding as a case in test_findings.py.
"""

import random
import re
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import atheris

with atheris.instrument_imports(
    include=["cas_annotators.xmi", "cas_annotators.dialects", "cas_annotators.facts.overlap"]
):
    from xmi_support import Chains, Ellipses, assert_survives, marked

    from cas_annotators import InputError, Pipeline, Settings
    from cas_annotators.dialects.recognise import without_ours

TEXT = "\U0001f600 She: no arm or leg pain, bone and joint cancer; the arm pain, she."
TERMS = "C0239377|T184|arm pain\nC0023222|T061|leg pain\nC0999999|T191|bone and joint cancer\n"
PARTS = [
    re.compile(pattern)
    for pattern in (rb'(?<==")[^"]*', rb'(?<=[" ])\d+(?=[" ])', rb' [\w:]+="[^"]*"', rb"<\w[^<]*/>", rb"(?<=<)[\w:]+")
]
ODD = [b"", b"0", b"-1", b"2147483647", b"NaN", b"[]", b"{}", b"null", b"<!-- < -->", b"<a><b/></a>", b"&#10;", b"/><x"]


def mutator(seeds):
    def mutate(data, most, seed):
        chance = random.Random(seed)
        if chance.random() < 0.15:
            return atheris.Mutate(data, most)
        if chance.random() < 0.05 or b"Sofa" not in data:
            data = chance.choice(seeds)
        part = chance.choice(PARTS)
        if places := list(part.finditer(data)):
            old, other = chance.choice(places), chance.choice(part.findall(chance.choice([data, *seeds])) or ODD)
            new = chance.choice([other, other, old[0] + other, chance.choice(ODD)])
            data = data[: old.start()] + new + data[old.end() :]
        return data[:most]

    return mutate


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        patch("cas_annotators.ellipsis.resolver.EllipsisResolver", Ellipses),
        patch("cas_annotators.coreference.resolver.CoreferenceResolver", Chains),
    ):
        (dictionary := Path(folder) / "terms.bsv").write_text(TERMS)
        plain, mapping = Pipeline(Settings(view=True)), Pipeline(Settings(dictionary=dictionary))
        seeds = [marked(TEXT, "arm pain", "arm or leg pain", clamp=clamp, parsed=not clamp) for clamp in (False, True)]
        seeds += [plain.enrich(seed).data for seed in seeds]

        def check(data):
            try:
                result = plain.enrich(data)
            except InputError:
                return
            assert_survives(data, result, plain, mapping)
            with suppress(InputError):
                without_ours(result.data)

        atheris.Setup(
            [sys.argv[0], "-max_len=16000", "-len_control=0", *sys.argv[1:]], check, custom_mutator=mutator(seeds)
        )
        atheris.Fuzz()


if __name__ == "__main__":
    main()
