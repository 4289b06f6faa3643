"""cTAKES takes the XMI that we make of a plain text, and we can redo what it saved."""

from cas_annotators import Pipeline, Settings, load_note, xmi_of_text
from interop import ctakes

TEXT = "\U0001f600 She has a history of breast and ovarian cancer.\fHer pain is mild.\r\n"


def enriched_in(folder):
    folder.mkdir()
    (folder / "note.xmi").write_bytes(Pipeline(Settings(view=True)).enrich(xmi_of_text(TEXT, "note")).data)
    return folder


def test_the_stock_writers_show_its_readings(tmp_path):
    ctakes.write(enriched_in(tmp_path / "in"), tmp_path / "out")
    (table,) = (tmp_path / "out" / "table").rglob("note*")
    assert "|24,49|" in table.read_text("utf-8")


def test_what_ctakes_saved_is_read_and_redone(tmp_path):
    ctakes.map_readings(enriched_in(tmp_path / "in"), tmp_path / "out")
    (saved,) = (tmp_path / "out").glob("*.xmi")
    assert load_note(saved.read_bytes()).readings[0].concepts[0].cui == "C0006142"
    redone = Pipeline(Settings(redo=True)).enrich(saved.read_bytes())
    assert (redone.readings, redone.chains, redone.data.count(b"resolvedText")) == (2, 1, 2)
