import csv
import gzip
import io
import json
import os
import stat

import pytest
from export_support import enriched, entity, export, problems, write
from xmi_support import xmi

from cas_annotators import InputError, load_note, note_rows
from cas_annotators.export.output import OPEN, narrower
from cas_annotators.export.run import Exported, export_all
from cas_annotators.export.tables import JsonLines, inert
from cas_annotators.files.access import Access

SMALL = problems("gout", "gout")


def documents(result):
    return list(dict.fromkeys(json.loads(line)["document"] for line in result.stdout.splitlines()))


@pytest.mark.parametrize("superseded", [False, True])
def test_jsonl_has_the_rows_of_the_function(tmp_path, superseded):
    write(tmp_path, {"in/a.xmi": enriched()})
    result = export(tmp_path / "in", "-f", "jsonl", "-o", tmp_path / "rows.jsonl", *["--superseded"] * superseded)
    rows = list(map(json.loads, (tmp_path / "rows.jsonl").read_text().splitlines()))
    assert rows == note_rows(load_note(enriched()), "a.xmi", superseded=superseded)
    assert (result.exit_code, result.stderr) == (0, f"1 file, {8 + superseded} rows, 0 failures\n")


def test_csv(tmp_path):
    write(tmp_path, {"a.xmi": enriched()})
    rows = list(csv.DictReader(io.StringIO(export(tmp_path, "-f", "csv").stdout)))
    assert list(rows[0]) == list(note_rows(load_note(SMALL))[0])
    cells = {"resolved_text": "breast cancer", "fragments": "8 14;27 33", "negated": "false", "concepts": "C0006142"}
    assert rows[1].items() >= cells.items()


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        *((text, "'" + text) for text in ("=1+1", "+ve", "-2", "@SUM(1)", "  =1", "\uff1d1", "\tx", '"=1')),
        ("a;=1", "a;'=1"),
        ("a\n- b", "a\n'- b"),
        *((text, text) for text in ("1+1=2", "T-cell", "a; b", "", "'quoted'")),
    ],
)
def test_formulas_are_disarmed(text, cell):
    assert inert(text) == cell


@pytest.mark.parametrize("form", ["csv", "omop"])
def test_no_cell_starts_a_formula(tmp_path, form):
    write(tmp_path, {"=1/7.xmi": problems("=2+3 and @x", "=2+3", "@x")})
    cells = [cell for row in csv.reader(io.StringIO(export(tmp_path, "-f", form).stdout)) for cell in row]
    assert "'=2+3" in cells
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]


@pytest.mark.parametrize("form", ["csv", "omop", "jsonl"])
def test_no_control_character_reaches_a_table(tmp_path, form):
    odd = entity("gout", "gout", cui="C0018099", umlsCuiDesc="a\0b", resolvedText="go\0ut")
    write(tmp_path, {"\x1b[2J\x9b/7.xmi": xmi("gout", odd, clamp=True)})
    table = export(tmp_path, "-f", form).stdout
    assert "C0018099" in table
    assert set(table).isdisjoint("\0\x1b\x9b")


def test_a_bar_inside_an_item_does_not_split_a_list(tmp_path):
    write(tmp_path, {"a.xmi": xmi("gout", entity("gout", "gout", cui="C0018099", umlsCuiDesc="a|b"), clamp=True)})
    [row] = csv.DictReader(io.StringIO(export(tmp_path, "-f", "csv").stdout))
    assert row["concept_names"] == "a%7Cb"


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_status_can_be_upstreams(tmp_path, jobs):
    write(tmp_path, {"a.xmi": problems("No gout", "gout")})
    for status, negated in (("ours", True), ("upstream", False)):
        assert json.loads(export(tmp_path, "-f", "jsonl", "--status", status, jobs=jobs).stdout)["negated"] == negated


def test_the_library_call(tmp_path):
    folder = write(tmp_path / "in", {"a.xmi": SMALL, "b.xmi": b"", "c.txt": b""})
    done = export_all(str(folder), str(tmp_path / "rows"), format="CSV", jobs=1)
    assert done == Exported(
        files=1, rows=1, passed_over=1, failures={folder / "b.xmi": done.failures[folder / "b.xmi"]}
    )
    assert (tmp_path / "rows").read_text().startswith("document,id,")
    for wrong in ({"format": "tsv"}, {"status": "none"}, {"knowledge": tmp_path / "none"}, {"jobs": 0}):
        with pytest.raises(InputError):
            export_all(folder, tmp_path / "rows", **{"format": "csv"} | wrong)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_bad_file_costs_that_file_only(tmp_path, jobs):
    files = {"a.xmi": enriched(), "b.xmi": enriched()[:700], "c.XMI.gz": gzip.compress(SMALL), "d.xmi": b""}
    write(tmp_path, files | {"e.xml": SMALL, "types.xml": b"<typeSystemDescription/>", "notes.txt": b"gout"})
    result = export(tmp_path, "-f", "jsonl", jobs=jobs)
    assert (result.exit_code, documents(result)) == (1, ["a.xmi", "c.XMI.gz", "e.xml"])
    first, second, *summary = result.stderr.splitlines()
    assert first.startswith(f"{tmp_path / 'b.xmi'}: is cut short")
    assert second.startswith(f"{tmp_path / 'd.xmi'}: is empty")
    assert summary == ["3 files, 10 rows, 2 failures", "Passed over 2 other files."]


def test_inputs_of_one_name_are_told_apart_and_one_given_twice_counts_once(tmp_path):
    write(tmp_path, {"x/a.xmi": SMALL, "y/a.xmi": SMALL})
    result = export(tmp_path / "x", tmp_path / "y", tmp_path / "x/a.xmi", "-f", "jsonl")
    assert (documents(result), result.stdout.count("\n")) == (["x/a.xmi", "y/a.xmi"], 2)


@pytest.mark.parametrize(("form", "pattern"), [("brat", "*.ann"), ("html", "notes/*.html")])
def test_outputs_never_share_a_path(tmp_path, form, pattern):
    names = ("a.xmi", "A.xml", "a.txt.xmi", "a.xmi.xml", "index.xmi", os.fsdecode(b"\xff.xmi"))
    write(tmp_path / "in", dict.fromkeys(names, SMALL) | {"a.xmi.gz": gzip.compress(SMALL)})
    assert export(tmp_path / "in", "-f", form, "-o", tmp_path / "out").exit_code == 0
    assert len({path.name.casefold() for path in (tmp_path / "out").glob(pattern)}) == len(names) + 1


@pytest.mark.parametrize("form", ["brat", "html"])
def test_a_name_that_cannot_be_written_costs_that_file_only(tmp_path, form):
    write(tmp_path, {"in/a/1.xmi": SMALL, "in/b.xmi": SMALL, "out/a": b"", "out/notes/a": b""})
    result = export(tmp_path / "in", "-f", form, "-o", tmp_path / "out")
    assert (result.exit_code, "1 file, 1 row, 1 failure" in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("in -f csv -o in/a.xmi", "named as an XMI file"),
        ("in -f csv -o link", "named as an XMI file"),
        ("plain -f csv -o plain", "overwrite the input"),
        ("in -f omop --note-ids plain -o plain", "overwrite the input"),
        ("in -f csv -o in", "is a folder"),
        ("in -f html", "name one with -o"),
        ("in -f brat -o plain", "name one with -o"),
        ("in -f omop --superseded", "only with --format jsonl or csv"),
        ("in -f csv --first-id 0", "only with --format omop"),
        ("empty -f csv -o plain", "found no XMI files"),
    ],
)
def test_a_wrong_call_changes_nothing(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(write(tmp_path, {"in/a.xmi": SMALL, "plain": SMALL, "empty/notes.txt": SMALL}))
    (tmp_path / "link").symlink_to("in/a.xmi")
    with pytest.raises(InputError, match=message):
        export(*arguments.split())
    assert [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()] == [SMALL] * 4


def test_an_earlier_table_outlives_a_run_that_fails(tmp_path, monkeypatch):
    def fill_the_disk(self, document):
        raise OSError(28, "No space left on device")

    write(tmp_path, {"good/a.xmi": SMALL, "bad/a.xmi": b"", "out/rows": b"earlier"})
    monkeypatch.setattr(JsonLines, "lines", fill_the_disk)
    with pytest.raises(OSError, match="No space left"):
        export(tmp_path / "good", "-f", "jsonl", "-o", tmp_path / "out/rows")
    result = export(tmp_path / "bad", "-f", "jsonl", "-o", tmp_path / "out/rows")
    assert (result.exit_code, "Nothing was written" in result.stderr) == (1, True)
    assert [path.read_bytes() for path in (tmp_path / "out").iterdir()] == [b"earlier"]


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    write(tmp_path, {"a.xmi": SMALL})
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:  # noqa: PTH123 (a descriptor)
        export(tmp_path / "a.xmi", "-f", "jsonl", "-o", tmp_path / "pipe")
        assert json.loads(pipe.read())["text"] == "gout"
    assert (tmp_path / "pipe").is_fifo()


@pytest.mark.parametrize(
    ("form", "private", "shared"),
    [
        ("csv", ["out"], []),
        ("brat", ["out/2.ann", "out/2.txt"], ["out/1.ann"]),
        ("html", ["out/index.html", "out/notes/2.html"], ["out/notes/1.html"]),
    ],
)
def test_output_is_no_more_widely_readable_than_its_inputs(tmp_path, monkeypatch, form, private, shared):
    write(tmp_path, {f"in/{number}.xmi": SMALL for number in (1, 2, 3)})
    # pytest's folders are private, which would make every input so.
    monkeypatch.setattr(
        "cas_annotators.export.reading.access_of", lambda path: Access(0o600 if path.stem == "2" else 0o644)
    )
    monkeypatch.setattr("cas_annotators.files.access._umask", lambda: 0o022)
    export(tmp_path / "in", "-f", form, "-o", tmp_path / "out")
    modes = {name: stat.S_IMODE((tmp_path / name).stat().st_mode) for name in private + shared}
    assert modes == dict.fromkeys(private, 0o600) | dict.fromkeys(shared, 0o644)


@pytest.mark.parametrize(
    ("one", "other", "mode"),
    [
        (OPEN, Access(0o640, 5), 0o640),
        (Access(0o644, 5), Access(0o640, 5), 0o640),
        (Access(0o640, 5), Access(0o640, 6), 0o600),
        (Access(0o644, 5), Access(0o644, 6), 0o644),
    ],
)
def test_two_groups_have_no_reader_in_common(one, other, mode):
    assert narrower(one, other).mode == mode
