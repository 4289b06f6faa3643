"""Runs whose jobs are answered in this process, which spares each test a worker's start-up."""

import gzip
import json
import os
import shutil
from contextlib import closing
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

from cas_annotators import InputError, Pipeline, Settings, enrich_all, load_note
from cas_annotators.batch import ledger, recipe, report, run
from cas_annotators.batch.enriching import answer
from cas_annotators.batch.jobs import Job

pipeline = cache(Pipeline)


class InProcess:
    unfinished = ()

    def __class_getitem__(cls, tag):
        return cls

    def __init__(self, module, setup, **options):
        self.pipeline, self.recipe = pipeline(recipe.from_json(setup["settings"])), setup["recipe"]

    def map(self, tasks, settle, ahead):
        return (settle(tag, job and answer(job, self.pipeline, self.recipe)) for tag, job in tasks)

    def close(self):
        pass


@pytest.fixture(autouse=True)
def in_process(monkeypatch):
    monkeypatch.setattr(run, "Pool", InProcess)
    monkeypatch.setattr(run, "fingerprint", cache(recipe.fingerprint))


def statuses(*arguments):
    return [outcome.status for outcome in enrich_all(*arguments)]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def overwrite(path, old, new):
    """Change a file, but neither its size nor its date."""
    before, data = path.stat(), path.read_bytes()
    while path.stat().st_ctime_ns == before.st_ctime_ns:
        path.write_bytes(data.replace(old, new))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def save_anew(path, data):
    """As `rsync` and many editors do."""
    path.with_name("draft").write_bytes(data)
    path.with_name("draft").replace(path)


def test_a_mixed_folder(notes, out, examples):
    data = (notes / "a.xmi").read_bytes()
    (notes / "sub").mkdir()
    (notes / "sub/d.XMI.GZ").write_bytes(gzip.compress(data))
    (notes / "sub/d.xml.gz").write_bytes(gzip.compress(data))
    (notes / "sub/types.xml.gz").write_bytes(gzip.compress(b"<typeSystemDescription/>"))
    (notes / "sub/e.XML").write_bytes(data)
    (notes / os.fsdecode(b"sub/f\xff\n.xmi")).write_bytes(data)
    (notes / "cut.xmi").write_bytes(data[:-900])
    (notes / "notes.txt").touch()
    (notes / "TypeSystem.xml").write_text("<typeSystemDescription/>")
    (notes / "page.xmi").write_text("<html/>")
    outcomes = list(enrich_all(notes, out))
    expected = pipeline(Settings()).enrich(data)
    assert {o.source.name: o.status for o in outcomes if not o.target} == {
        "TypeSystem.xml": "passed over",
        "types.xml.gz": "passed over",
        "notes.txt": "passed over",
        "cut.xmi": "failed",
        "page.xmi": "failed",
    }
    assert gzip.decompress((out / "sub/d.XMI.GZ").read_bytes()) == (out / "sub/e.XML").read_bytes() == expected.data
    assert set(contents(out)) == {o.target.relative_to(out) for o in outcomes if o.target} | {
        Path(ledger.NAME),
        Path(report.NAME),
    }
    rows = list(map(json.loads, (out / report.NAME).read_text().splitlines()))
    assert [(row["source"], row["status"]) for row in rows] == [(str(o.source), o.status) for o in outcomes]
    assert (rows[1]["target"], rows[1]["readings"], rows[1]["chains"]) == ("a.xmi", expected.readings, expected.chains)
    state = (out / ledger.NAME).read_bytes() + (out / report.NAME).read_bytes()
    words = (examples / "notes/discharge.txt").read_bytes().split()
    assert not [pair for pair in map(b" ".join, zip(words, words[1:])) if pair in state]  # noqa: B905, RUF007


def test_a_rerun_writes_nothing_and_counts_the_same(notes, out):
    first = list(enrich_all(notes, out))
    dates = [path.stat().st_ctime_ns for path in sorted(out.glob("*.xmi"))]
    assert list(enrich_all(notes, out)) == [replace(outcome, status="unchanged") for outcome in first]
    assert [path.stat().st_ctime_ns for path in sorted(out.glob("*.xmi"))] == dates


def test_the_output_serves_as_input(notes, out, tmp_path):
    statuses(notes, out)
    assert statuses(out, tmp_path / "again") == ["enriched"] * 3
    assert (tmp_path / "again/a.xmi").read_bytes() == (out / "a.xmi").read_bytes()


@pytest.mark.parametrize(
    ("change", "status"),
    [
        (lambda source, target: overwrite(source, b"the", b"The"), "enriched"),
        (lambda source, target: save_anew(source, source.read_bytes() + b"\n"), "enriched"),
        (lambda source, target: shutil.copyfile(source.with_name("a.xmi"), source), "enriched"),
        (lambda source, target: os.truncate(target, 5000), "enriched"),
        (lambda source, target: target.write_bytes(b"damaged"), "enriched"),
        (lambda source, target: target.unlink(), "enriched"),
        (lambda source, target: target.write_bytes(b""), "enriched"),
        (lambda source, target: source.chmod(0o400), "enriched"),
        (lambda source, target: os.utime(source, (1, 1)), "unchanged"),
        (lambda source, target: target.chmod(0o440), "unchanged"),
    ],
)
def test_only_what_is_outdated_is_redone(notes, out, change, status):
    statuses(notes, out)
    change(notes / "b.xmi", out / "b.xmi")
    assert statuses(notes, out) == ["unchanged", status, "unchanged"]
    assert (out / "b.xmi").read_bytes() == pipeline(Settings()).enrich((notes / "b.xmi").read_bytes()).data


def test_another_note_on_the_same_template_does_not_replace_an_output(notes, out):
    statuses(notes, out)
    kept = (out / "b.xmi").read_bytes()
    save_anew(notes / "b.xmi", (notes / "b.xmi").read_bytes().replace(b"She", b"Her"))
    assert statuses(notes, out) == ["unchanged", "failed", "unchanged"]
    assert (out / "b.xmi").read_bytes() == kept


def test_other_settings_redo_all(notes, out):
    statuses(notes, out)
    assert statuses(notes, out, Settings(only="coreference")) == ["enriched"] * 3
    assert b"resolvedText" not in (out / "b.xmi").read_bytes()


@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
def test_a_moved_batch_resumes(notes, out, tmp_path, move):
    statuses(notes, out)
    assert statuses(move(notes, tmp_path / "in2"), move(out, tmp_path / "out2")) == ["unchanged"] * 3


def test_a_failure_is_tried_again_and_tells_of_an_old_output(notes, out):
    statuses(notes, out)
    data = (notes / "a.xmi").read_bytes()
    (notes / "a.xmi").write_bytes(b"")
    assert [o.reason for o in enrich_all(notes, out)] == ["is empty; the output of an earlier run remains", "", ""]
    (notes / "a.xmi").write_bytes(data)
    assert statuses(notes, out) == ["unchanged"] * 3


@pytest.fixture
def rival(notes, tmp_path):
    """Another folder with another a.xmi. Both hold a descriptor."""
    folder = tmp_path / "rival"
    folder.mkdir()
    shutil.copyfile(notes / "b.xmi", folder / "a.xmi")
    for each in (notes, folder):
        (each / "types.xml").write_text("<typeSystemDescription/>")
    return folder


@pytest.mark.parametrize("together", [True, False])
def test_two_inputs_with_one_output_path(notes, rival, out, together):
    outcomes = [o for inputs in ([[notes, rival]] if together else [notes, rival]) for o in enrich_all(inputs, out)]
    assert [o.status for o in outcomes] == [*["enriched"] * 3, "passed over", "failed", "passed over"]
    assert str(notes / "a.xmi") in outcomes[4].reason
    assert (out / "a.xmi").read_bytes() == pipeline(Settings()).enrich((notes / "a.xmi").read_bytes()).data


def test_names_that_differ_in_case_collide_where_case_is_ignored(notes, out):
    out.mkdir()
    (out / ledger.NAME.upper()).touch()
    (notes / "b.xmi").rename(notes / "A.xmi")
    assert statuses(notes, out) == ["enriched", "failed", "enriched"]


def test_a_file_given_twice_is_done_once(notes, out):
    assert statuses([notes, notes / "a.xmi"], out) == [*["enriched"] * 3, "passed over"]


def test_an_output_folder_inside_the_input_is_not_read(notes):
    assert statuses(notes, notes / "b") == ["enriched"] * 3
    assert statuses(notes, notes / "b") == ["unchanged"] * 3


@pytest.mark.parametrize(
    ("inputs", "output"),
    [(["in"], "in"), (["in"], "alias"), (["in"], "in/in"), (["missing"], "out"), ([], "out")],
)
def test_folders_that_are_refused(notes, tmp_path, inputs, output):
    shutil.copytree(notes, notes / "in")
    (tmp_path / "alias").symlink_to(notes)
    with pytest.raises(InputError):
        statuses([tmp_path / name for name in inputs], tmp_path / output)
    assert not list(tmp_path.rglob(".*"))


@pytest.mark.parametrize(
    ("inputs", "output"), [(["in/a.xmi"], "in"), (["in/in/b.xmi", "in/b.xmi"], "in"), (["in"], "."), (["links"], "in")]
)
def test_an_input_is_never_overwritten(notes, tmp_path, inputs, output):
    shutil.copytree(notes, notes / "in")
    (tmp_path / "links").mkdir()
    (tmp_path / "links/a.xmi").symlink_to(notes / "a.xmi")
    before = contents(notes)
    assert "failed" in statuses([tmp_path / name for name in inputs], tmp_path / output)
    assert before.items() <= contents(notes).items()


def test_a_link_in_the_output_does_not_lead_to_the_inputs(notes):
    statuses(notes, notes / "out")
    (notes / "sub").mkdir()
    shutil.copyfile(notes / "b.xmi", notes / "sub/a.xmi")
    (notes / "out/sub").symlink_to(notes)
    before = (notes / "a.xmi").read_bytes()
    assert statuses(notes, notes / "out")[-1] == "failed"
    assert (notes / "a.xmi").read_bytes() == before


def test_a_link_inside_the_input_doubles_nothing(notes, out):
    (notes / "2020").mkdir()
    (notes / "c.xmi").rename(notes / "2020/c.xmi")
    (notes / "latest").symlink_to("2020")
    statuses(notes, out)
    assert sorted(path.relative_to(out).as_posix() for path in out.rglob("*.xmi")) == ["2020/c.xmi", "a.xmi", "b.xmi"]


def test_a_different_note_at_the_output_s_path_is_kept(notes, out):
    out.mkdir()
    shutil.copyfile(notes / "a.xmi", out / "b.xmi")
    (out / "c.xmi").write_text("A letter.")
    before = contents(out)
    outcomes = list(enrich_all(notes, out))
    assert [o.status for o in outcomes] == ["enriched", "failed", "failed"]
    assert f"{out / 'b.xmi'} is not what enrich made of this file" in outcomes[1].reason
    assert before.items() <= contents(out).items()


@pytest.mark.parametrize(
    "change",
    [
        lambda target: overwrite(target, b"the", b"The"),
        lambda target: shutil.copyfile(target.with_name("a.xmi"), target),
        lambda target: target.write_bytes(target.read_bytes().replace(b'"present"', b'"absent"', 1)),
    ],
)
def test_an_output_that_was_corrected_or_replaced_is_kept(notes, out, change):
    statuses(notes, out)
    change(out / "b.xmi")
    before = (out / "b.xmi").read_bytes()
    assert statuses(notes, out) == ["unchanged", "failed", "unchanged"]
    assert (out / "b.xmi").read_bytes() == before


@pytest.mark.parametrize("folder", ["feb", "in"])
@pytest.mark.parametrize(
    "clear",
    [
        lambda inbox: inbox.rename(inbox.with_name("jan")),
        shutil.rmtree,
        lambda inbox: (inbox / "a.xmi").unlink(),
    ],
)
def test_next_month_s_note_of_the_same_name_replaces_nothing(notes, out, folder, clear):
    statuses(notes, out)
    before, other = (out / "a.xmi").read_bytes(), (notes / "b.xmi").read_bytes()
    clear(notes)
    notes.with_name(folder).mkdir(exist_ok=True)
    (notes.with_name(folder) / "a.xmi").write_bytes(other)
    first = next(iter(list(enrich_all(notes.with_name(folder), out))))
    assert (first.status, "holds the output of" in first.reason) == ("failed", True)
    assert (out / "a.xmi").read_bytes() == before


def test_the_other_tool_s_file_of_the_same_note_replaces_nothing(examples, out):
    statuses(examples / "clamp/oncology.xmi", out)
    assert statuses(examples / "ctakes/oncology.xmi", out) == ["failed"]


def test_a_link_that_is_pointed_at_another_note_replaces_nothing(notes, out, tmp_path):
    link = tmp_path / "current.xmi"
    for name, status in (("a.xmi", "enriched"), ("b.xmi", "failed")):
        link.unlink(missing_ok=True)
        link.symlink_to(notes / name)
        assert statuses(link, out) == [status]


@pytest.mark.parametrize("earlier", [Settings(), Settings(only="coreference"), Settings(view=True)])
def test_our_output_is_known_without_the_ledger(notes, out, earlier):
    statuses(notes, out, earlier)
    (out / ledger.NAME).unlink()
    assert statuses(notes, out) == ["enriched"] * 3
    assert (out / "b.xmi").read_bytes() == pipeline(Settings()).enrich((notes / "b.xmi").read_bytes()).data


@pytest.mark.parametrize("has_ledger", [True, False])
def test_a_batch_of_release_0_1_0_resumes(tmp_path, has_ledger):
    batch = shutil.copytree(Path(__file__).with_name("release_0_1_0"), tmp_path / "batch")
    if has_ledger:
        (batch / "state").rename(batch / "out" / ledger.NAME)
    assert statuses(batch / "in", batch / "out") == ["enriched"] * 2
    assert statuses(batch / "in", batch / "out") == ["unchanged"] * 2


def test_another_method_fails_our_output_until_redo(notes, out, tmp_path):
    statuses(notes, out)
    settings = Settings(coreference_method="jindal-roth")
    assert all("--redo" in o.reason for o in enrich_all(out, tmp_path / "again", settings))
    redo = replace(settings, redo=True)
    assert statuses(out, tmp_path / "again", redo) == ["enriched"] * 3
    assert statuses(out, tmp_path / "again", redo) == ["unchanged"] * 3
    assert (tmp_path / "again/a.xmi").read_bytes() == pipeline(settings).enrich((notes / "a.xmi").read_bytes()).data


@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_a_named_text_file_is_a_note(tmp_path, out, start):
    text = "She has breast and ovarian cancer.\r\nHer <mother> is well. \U0001f600\r\n"
    source = tmp_path / "note.TXT"
    source.write_bytes((start + text).encode())
    assert [(o.status, o.target) for o in enrich_all(source, out)] == [("enriched", out / "note.TXT.xmi")]
    note = load_note((out / "note.TXT.xmi").read_bytes())
    assert (note.text, [reading.text for reading in note.readings]) == (text, ["breast cancer", "ovarian cancer"])
    assert statuses(source, out) == ["unchanged"]
    save_anew(source, (text + "Addendum: no rash, fever or cough.").encode())
    assert statuses(source, out) == ["enriched"]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b" \n", "is empty"),
        (b"a\nM\xe9ni\xe8re", "is not UTF-8 text (line 2)"),
        ("fever".encode("utf-16"), "UTF-8"),
        ("fever".encode("utf-16-le"), "UTF-8"),
    ],
)
def test_a_text_file_that_is_refused(tmp_path, out, data, reason):
    (tmp_path / "note.txt").write_bytes(data)
    assert reason in next(enrich_all(tmp_path / "note.txt", out)).reason


def test_xmi_that_is_named_txt_is_xmi(notes, out):
    statuses((notes / "a.xmi").rename(notes / "a.txt"), out)
    assert (out / "a.txt").read_bytes() == pipeline(Settings()).enrich((notes / "a.txt").read_bytes()).data


def test_a_folder_in_the_way_costs_one_file(notes, out):
    (out / "b.xmi").mkdir(parents=True)
    assert [o.reason for o in enrich_all(notes, out)] == ["", "its output cannot be written (Is a directory)", ""]


def test_one_run_at_a_time(notes, out):
    with closing(enrich_all(notes, out)) as first:
        next(first)
        with pytest.raises(InputError, match="another run"):
            statuses(notes, out)
    assert statuses(notes, out) == ["unchanged", "enriched", "enriched"]


def test_a_run_that_only_skips_holds_the_folder_too(notes, out):
    statuses(notes, out)
    with closing(enrich_all(notes, out)) as first, pytest.raises(InputError, match="another run"):
        next(first)
        statuses(notes, out)


def test_a_damaged_ledger_is_named(notes, out):
    statuses(notes, out)
    (out / ledger.NAME).write_bytes(b"not a database" * 100)
    with pytest.raises(run.StoppedError, match="is damaged; delete it"):
        statuses(notes, out)


@pytest.mark.parametrize(("error", "reason"), [(KeyError, "(KeyError in cas_annotators."), (MemoryError, "of memory")])
def test_an_unforeseen_error_quotes_no_note(notes, out, error, reason):
    class Faulty:
        def enrich(self, data):
            raise error("Jane Roe has angina")

    done = answer(Job(str(notes / "a.xmi"), str(out / "a.xmi"), None, ""), Faulty(), "")
    assert done.status == "failed"
    assert reason in done.reason
    assert "angina" not in done.reason
    assert not out.exists()
