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

from cas_annotators import InputError, Pipeline, Settings, enrich_all
from cas_annotators.batch import ledger, recipe, report, run
from cas_annotators.batch.jobs import Job
from cas_annotators.batch.worker import answer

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


def test_a_mixed_folder(notes, out, examples):
    data = (notes / "a.xmi").read_bytes()
    (notes / "sub").mkdir()
    (notes / "sub/d.XMI.GZ").write_bytes(gzip.compress(data))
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
        (lambda source, target: overwrite(target, b"the", b"The"), "enriched"),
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


def test_a_link_that_is_pointed_elsewhere_is_a_changed_input(notes, out, tmp_path):
    link = tmp_path / "current.xmi"
    for name in ("a.xmi", "b.xmi"):
        link.unlink(missing_ok=True)
        link.symlink_to(notes / name)
        assert statuses(link, out) == ["enriched"]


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
