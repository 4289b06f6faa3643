"""One run of each cTAKES pipeline over the notes, enriched in each way. JVMs are slow, so all checks share them."""

import shutil

import pytest

from cas_annotators import Settings, enrich_file
from interop import ctakes

# Beside the examples: text that tries offsets, line ends and token edges, or that one check needs.
MORE_NOTES = {
    "coordinated": "She has breast and ovarian cancer. She reports pelvic and back pain.\n",
    "wrapped": "At 37 °C & <calm>.\r\nShe has breast and\r\novarian cancer. The breast cancer is stable.\r\n",
    "in-token": "The patient said his/her pain is worse. He/she has hypo/hyperglycemia. His knee pain is stable.\n",
    "nothing": "Seen in clinic.\n",
}
# cTAKES cannot save its own parse of an emoji.
UNPARSED_NOTES = {"emoji": "Calm \U0001f642 today. She has neck and back pain. The neck pain is mild.\n"}


@pytest.fixture(scope="session")
def variants(tmp_path_factory):
    """The settings of each enrichment, by name. "codes" gives concepts that have neither a CUI nor a semantic type."""
    entries = [line.split("|") for line in ctakes.DICTIONARY.read_text("utf-8").splitlines() if line.startswith("C")]
    table = tmp_path_factory.mktemp("codes") / "codes.tsv"
    table.write_text("".join(f"LOCAL:{number}\t{entry[2]}\n" for number, entry in enumerate(entries)), "utf-8")
    return {
        "plain": Settings(),
        "view": Settings(view=True),
        "mapped": Settings(dictionary=ctakes.DICTIONARY),
        "codes": Settings(dictionary=table),
    }


@pytest.fixture(scope="session", params=[ctakes.Piper.CLINICAL, ctakes.Piper.BASIC], ids=["parse", "no-parse"])
def piper(request):
    return request.param


@pytest.fixture(scope="session")
def annotated(piper, variants, tmp_path_factory):
    """cTAKES' output, once for each variant: its writers name a file by the folder and name that its text had."""
    texts, output = tmp_path_factory.mktemp("texts"), tmp_path_factory.mktemp("annotated")
    more = MORE_NOTES | (UNPARSED_NOTES if piper is ctakes.Piper.BASIC else {})
    for variant in variants:
        shutil.copytree(ctakes.EXAMPLES / "notes", texts / variant)
        for name, text in more.items():
            (texts / variant / f"{name}.txt").write_bytes(text.encode())
    ctakes.annotate(texts, output, piper)
    return output


@pytest.fixture(scope="session")
def enriched(annotated, variants, tmp_path_factory):
    output = tmp_path_factory.mktemp("enriched")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CAS_ANNOTATORS_CACHE", str(tmp_path_factory.mktemp("cache")))
        for variant, settings in variants.items():
            for source in (annotated / variant).iterdir():
                enrich_file(source, output / variant / source.name, settings)
    return output
