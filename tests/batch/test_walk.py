import os
import tracemalloc
from pathlib import Path

import pytest

from cas_annotators.files import walk as walking
from cas_annotators.files.walk import walk


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def to_read(*arguments):
    return [found.relative.as_posix() for found in walk(*arguments) if not found.passed_over and not found.problem]


@pytest.mark.parametrize(
    "name", ["a.xmi", "A.XMI", "a.txt.Xmi", "a.xml", "a.XML", "a.xmi.gz", "a.XMI.GZ", "a.xml.gz", "d.xmi/a.xmi"]
)
def test_reads(tmp_path, name):
    make(tmp_path, name)
    assert to_read([tmp_path]) == [name]


@pytest.mark.parametrize("name", ["a.txt", "a.gz", "a.xmi.bak", "xmi", "._a.xmi", ".snapshot/a.xmi"])
def test_passes_over(tmp_path, name):
    make(tmp_path, name)
    assert [bool(found.passed_over) for found in walk([tmp_path])] == [True]


def test_order_is_by_name_and_a_named_file_is_read_whatever_its_name(tmp_path):
    make(tmp_path, "in/c.xmi", "in/b/z.xmi", "in/a.xmi", "in/.cas-annotators.state", "note.cas")
    found = walk([tmp_path / "note.cas", tmp_path / "in"])
    assert [each.relative.as_posix() for each in found] == ["note.cas", "a.xmi", "b/z.xmi", "c.xmi"]


def test_links_are_followed_but_not_in_circles(tmp_path):
    make(tmp_path, "in/a.xmi", "far/b.xmi")
    (tmp_path / "in/near").symlink_to("../far")
    (tmp_path / "far/back").symlink_to("../in")
    (tmp_path / "in/self.xmi").symlink_to("self.xmi")
    assert to_read([tmp_path / "in"]) == ["a.xmi", "near/b.xmi", "self.xmi"]


@pytest.mark.parametrize(
    ("links", "inputs", "expected"),
    [
        ({"in/latest": "in/2020", "in/0": "in/2020"}, ["in"], ["2020/a.xmi"]),
        ({"in/0.xmi": "in/2020/a.xmi"}, ["in"], ["2020/a.xmi"]),
        ({"in/x": "far", "in/y": "far", "in/z.xmi": "far/b.xmi"}, ["in"], ["2020/a.xmi", "x/b.xmi"]),
        ({"in/0.xmi": "far/b.xmi", "in/x": "far"}, ["in"], ["0.xmi", "2020/a.xmi"]),
        ({"in/x": "far"}, ["in", "far"], ["2020/a.xmi", "b.xmi"]),
        ({"in/up": "."}, ["in"], ["2020/a.xmi", "up/far/b.xmi"]),
        ({"alias": "in"}, ["alias", "in", "in/2020", "in/2020/a.xmi"], ["2020/a.xmi"]),
        ({"in/x": "in/.store", "in/y.xmi": "in/d.cas"}, ["in"], ["2020/a.xmi", "x/c.xmi", "y.xmi"]),
    ],
)
def test_each_file_comes_once_and_by_its_own_name_if_that_is_read(tmp_path, links, inputs, expected):
    make(tmp_path, "in/2020/a.xmi", "far/b.xmi", "in/.store/c.xmi", "in/d.cas")
    for name, target in links.items():
        (tmp_path / name).symlink_to(tmp_path / target)
    assert to_read([tmp_path / name for name in inputs]) == expected


def test_the_output_folder_is_left_out_under_any_name(tmp_path):
    make(tmp_path, "a.xmi", "out/a.xmi")
    (tmp_path / "alias").symlink_to("out")
    (tmp_path / "b.xmi").symlink_to("out/a.xmi")
    found = walk([tmp_path], tmp_path / "alias")
    assert [(each.path.name, each.problem) for each in found] == [
        ("a.xmi", ""),
        ("b.xmi", "is a link into the output folder"),
    ]


def test_a_folder_that_cannot_be_listed_costs_only_itself(tmp_path):
    make(tmp_path, "a.xmi", "b/gone.xmi", "c.xmi")
    files = walk([tmp_path])
    next(files)
    (tmp_path / "b/gone.xmi").unlink()
    (tmp_path / "b").rmdir()
    assert [(found.relative, found.problem) for found in files] == [
        (Path("b"), "cannot be listed (No such file or directory)"),
        (Path("c.xmi"), ""),
    ]


def test_memory_does_not_grow_with_a_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(walking, "_SORTED_TOGETHER", 50)
    make(tmp_path, "0")
    for number in range(1, 3000):
        os.link(tmp_path / "0", tmp_path / f"{number}.xmi")
    assert len(set(to_read([tmp_path]))) == 2999
    tracemalloc.start()
    first = next(walk([tmp_path]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert first.path.parent == tmp_path
    assert peak < 100_000
