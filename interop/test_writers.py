"""cTAKES' strict reader loads what we enriched, and its stock writers show it."""

import csv
import re

import pytest
from lxml import etree

from cas_annotators import Pipeline, Settings, enrich_file, load_note
from interop import ctakes

RELEASES = [ctakes.Release.ANNOTATORS, ctakes.Release.CORE]
HTML_WRITERS = ["html", "pretty-html"]
REFERENCE_NOTES = ctakes.HERE.parents[1] / "shared" / "data" / "notes" / "ctakes"


@pytest.fixture(scope="session")
def written_by_each(piper, enriched, tmp_path_factory):
    output = tmp_path_factory.mktemp("written")
    writers = "asserted-writers" if piper is ctakes.Piper.CLINICAL else "writers"
    for release in RELEASES:
        ctakes.run(writers, enriched, "-o", output / release, release=release)
    return output


@pytest.fixture(params=RELEASES, ids=["5.1.0-uima2", "6.0.0-uima3"])
def written(request, written_by_each):
    return written_by_each / request.param


def notes(enriched):
    """(variant, name, note) for each enriched file."""
    for path in sorted(enriched.glob("*/*.xmi")):
        yield path.parent.name, path.name.partition(".")[0], load_note(path.read_bytes())


def output_of(written, writer, variant, name):
    (path,) = (written / writer / variant).glob(name.replace("-", "?") + "[._]*")  # some writers respell a name
    return path


def table(written, variant, name):
    with output_of(written, "table", variant, name).open(encoding="utf-8") as file:
        header, *rows = csv.reader(file, delimiter="|", quoting=csv.QUOTE_NONE)
    return [dict(zip(map(str.strip, header), row, strict=True)) for row in rows if len(row) == len(header)]


def span(note, mention):
    """As the table spells it, in UTF-16 units."""
    return ",".join(str(len(note.text[:i].encode("utf-16-le")) // 2) for i in (mention.begin, mention.end))


def shown_chains(page):
    return [chain.split("<br>") for chain in re.findall(r'<h3>Coreference Chain</h3>(.*)";', page)]


def portable(note):
    """Our readings and chains, without the ids that Java renumbers."""
    readings = [(r.text, r.fragments, r.kind, r.status, r.concepts, r.confidence, r.rule) for r in note.readings]
    chains = [[(m.begin, m.end, m.rule, getattr(m.mention, "text", None)) for m in c.members] for c in note.chains]
    return readings, chains


@pytest.mark.parametrize("writer", ["table", "medications", "tokens", "pretty-text", *HTML_WRITERS])
def test_a_writer_writes_every_note(written, enriched, writer):
    sizes = [output_of(written, writer, variant, name).stat().st_size for variant, name, _ in notes(enriched)]
    assert sizes and all(sizes)


def test_the_table_has_every_reading_with_its_status_and_concept(written, enriched):
    checked = 0
    for variant, name, note in notes(enriched):
        rows = {(x["Span"], x["Negated"], x["Uncertain"], x["CUI"]) for x in table(written, variant, name)}
        for reading in note.readings:
            flags = (str(flag).lower() for flag in (reading.status.negated, reading.status.uncertain))
            cuis = ";".join(sorted(concept.cui for concept in reading.concepts))
            assert (span(note, reading), *flags, cuis) in rows, (variant, name, reading.text)
            checked += 1
    assert checked >= 24


@pytest.mark.parametrize(
    ("words", "group", "cui", "name", "negated"),
    [
        ("breast and ovarian cancer", "Disorder", "C0006142", "Breast cancer", "false"),
        ("chest or abdominal pain", "Finding", "C0008031", "Chest pain", "true"),
    ],
)
def test_the_table_names_a_mapped_reading(written, words, group, cui, name, negated):
    rows = [row for row in table(written, "mapped", "oncology") if row["Document Text"] == words]
    shown = [(row["Semantic Group"], row["CUI"], row["Preferred Text"], row["Negated"]) for row in rows]
    assert shown == [(group, cui, name, negated)]


@pytest.mark.parametrize("writer", HTML_WRITERS)
def test_html_marks_a_reading(written, writer):
    page = output_of(written, writer, "mapped", "oncology").read_text("utf-8")
    # No mention of cTAKES' own covers these conjunctions.
    assert re.search(r'<span class="AFF_" onClick="[^"]*C0006142[^"]*"[^>]*> and </span>', page)
    assert re.search(r'<span class="(NEG|UNN)_" onClick="[^"]*C0008031[^"]*"[^>]*> or </span>', page)


@pytest.mark.parametrize("writer", HTML_WRITERS)
def test_html_shows_our_chains_where_there_is_a_parse(written, enriched, piper, writer):
    note = load_note((enriched / "plain" / "oncology.txt.xmi").read_bytes())
    ours = sorted([note.text[member.begin : member.end] for member in chain.members] for chain in note.chains)
    assert ["breast and ovarian cancer", "The breast cancer"] in ours
    page = output_of(written, writer, "plain", "oncology").read_text("utf-8")
    expected = ours if piper is ctakes.Piper.CLINICAL else []
    assert sorted(shown_chains(page)) == expected
    # The writers put a chain's number only after a word or mention that no other mention cuts.
    numbered = re.findall(r'>tamoxifen</span><span [^>]*onClick="crf(\d+)', page)
    assert [shown_chains(page)[int(n) - 1] for n in numbered] == ([["tamoxifen"] * 2] * 2 if expected else [])


def test_readings_and_chains_survive_a_save_by_ctakes(written, enriched):
    for variant, name, note in notes(enriched):
        saved = load_note(output_of(written, "xmi", variant, name).read_bytes())
        assert portable(saved) == portable(note), (variant, name)


@pytest.mark.skipif(not REFERENCE_NOTES.is_dir(), reason="needs the reference data in ../shared")
def test_the_writers_take_enriched_notes_from_another_installation(tmp_path):
    sources = sorted(REFERENCE_NOTES.glob("*.xmi"))
    results = [enrich_file(path, tmp_path / "enriched" / path.name, Settings(view=True)) for path in sources]
    ctakes.write(tmp_path / "enriched", tmp_path / "written")
    pages = [path.read_text("utf-8") for path in (tmp_path / "written" / "html").rglob("*.html")]
    assert len(pages) == len(sources) > 0
    assert sum(len(shown_chains(page)) for page in pages) >= 0.9 * sum(result.chains for result in results) > 0


def test_the_html_writer_needs_a_parse_for_a_cluster(tmp_path, capfd):
    """Why a file with no parse gets pairwise links alone."""
    root = etree.fromstring(Pipeline().enrich((ctakes.EXAMPLES / "ctakes" / "oncology.xmi").read_bytes()).data)
    nodes = {node.get("{http://www.omg.org/XMI}id") for node in root.iterfind("{*}ConllDependencyNode")}
    view = root.find("{*}View")
    view.set("members", " ".join(member for member in view.get("members").split() if member not in nodes))
    (tmp_path / "note.xmi").write_bytes(etree.tostring(root))
    with pytest.raises(ctakes.CtakesError):
        ctakes.write(tmp_path, tmp_path / "written")
    assert re.search(r"NullPointerException.*\n.*HtmlTextWriter", capfd.readouterr().err)


def test_the_reader_is_strict(tmp_path, capfd):
    xmi = (ctakes.EXAMPLES / "ctakes" / "oncology.xmi").read_bytes()
    (tmp_path / "note.xmi").write_bytes(xmi.replace(b"<textsem:ProcedureMention ", b"<textsem:Reading ", 1))
    with pytest.raises(ctakes.CtakesError):
        ctakes.write(tmp_path, tmp_path / "written")
    assert "textsem.Reading" in capfd.readouterr().err
