"""The import table of docs/architecture.md is the one that the code keeps to."""

import ast
import re
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PACKAGE = ROOT / "cas_annotators"
TREES = {path.relative_to(PACKAGE): ast.parse(path.read_text("utf-8")) for path in sorted(PACKAGE.rglob("*.py"))}
OPEN_TO_ALL = {"note", "errors", "limits"}


def part(path):
    return path.parts[0].removesuffix(".py")


def imported(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def table():
    """By each folder or module of the table, those that it may import. "the above" is every row before it."""
    allowed = {}
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    for parts, imports in re.findall(r"^\| (`[^|]*)\|[^|]*\|([^|]*)\|$", page, re.M):
        names = set(allowed) if "the above" in imports else set(re.findall(r"`(\w+)", imports))
        allowed |= dict.fromkeys(re.findall(r"`(\w+)", parts), names)
    return allowed


def test_each_part_imports_only_what_the_table_allows():
    allowed = table()
    assert {part(path) for path in TREES} == {*allowed, "__init__"}
    assert list(TopologicalSorter(allowed).static_order())  # it raises if two parts may import each other
    wrong = [
        (str(path), name)
        for path, tree in TREES.items()
        for name in imported(tree)
        if name.startswith("cas_annotators.") and part(path) != "__init__"
        if name.split(".")[1] not in {part(path), "__version__", *OPEN_TO_ALL, *allowed[part(path)]}
    ]
    assert wrong == []


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for path, tree in TREES.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ClassDef):
                homes[node.name.lstrip("_")].append(str(path))
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


def test_only_the_dialects_know_the_tools_type_names():
    name = re.compile(r"org\.apache\.ctakes\.typesystem|edu\.uth\.clamp|DiseaseDisorderMention|ClampNameEntityUIMA")
    assert {part(path) for path in TREES if name.search((PACKAGE / path).read_text("utf-8"))} == {"dialects"}


def test_cassis_is_used_only_where_a_cas_is():
    users = {path.as_posix() for path, tree in TREES.items() if any(n.startswith("cassis") for n in imported(tree))}
    assert users == {"annotators.py", "dialects/descriptors.py", "dialects/recognise.py", "xmi/cas_store.py"}
