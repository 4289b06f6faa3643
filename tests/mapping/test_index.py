import os
import subprocess
import sys

import pytest

from cas_annotators.errors import InputError
from cas_annotators.mapping import index
from cas_annotators.mapping.cache import CACHE_VARIABLE
from cas_annotators.mapping.dictionary import open_dictionary


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path / "cache"))
    return tmp_path / "cache" / "dictionaries"


@pytest.fixture
def source(tmp_path):
    (tmp_path / "source").mkdir()
    path = tmp_path / "source" / "terms.tsv"
    path.write_text("D1\tgout\n")
    return path


def test_is_compiled_once_and_writes_nothing_beside_the_source(cache, source, monkeypatch):
    first = open_dictionary(source)
    monkeypatch.delattr(index, "_facts")
    assert open_dictionary(source).fingerprint == first.fingerprint
    assert list(source.parent.iterdir()) == [source]


def test_is_rebuilt_after_an_edit_that_keeps_size_and_date(cache, source):
    old, before = open_dictionary(source), source.stat()
    while source.stat().st_ctime_ns == before.st_ctime_ns:
        source.write_text("D1\tacne\n")
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    new = open_dictionary(source)
    assert new.is_term("acne") and not new.is_term("gout")
    assert new.fingerprint != old.fingerprint
    assert old.is_term("gout")  # a run in progress keeps the index that it opened
    assert len(list(cache.glob("*.sqlite"))) == 1


def test_the_fingerprint_follows_the_content(cache, source):
    copy = source.with_name("copy.tsv")
    copy.write_bytes(source.read_bytes())
    assert open_dictionary(copy).fingerprint == open_dictionary(source).fingerprint


@pytest.mark.parametrize("kept", [0, 100, -4096])
def test_a_truncated_index_is_rebuilt(cache, source, kept):
    open_dictionary(source)
    (path,) = cache.glob("*.sqlite")
    path.write_bytes(path.read_bytes()[:kept])
    assert open_dictionary(source).is_term("gout")


def test_a_failed_compilation_leaves_no_index(cache, source):
    source.write_text("D1\tgout\nD2\n")
    with pytest.raises(InputError):
        open_dictionary(source)
    assert {path.suffix for path in cache.iterdir()} <= {".lock"}


@pytest.mark.skipif(os.name != "posix", reason="POSIX permissions")
def test_is_private(cache, source, monkeypatch):
    cache.mkdir(parents=True, mode=0o755)
    open_dictionary(source)
    assert all(path.stat().st_mode & 0o077 == 0 for path in [cache, *cache.iterdir()])
    monkeypatch.setattr(os, "getuid", lambda: cache.stat().st_uid + 1)
    with pytest.raises(InputError, match="belongs to another user"):
        open_dictionary(source)


def test_an_unusable_cache_is_explained(source, monkeypatch):
    monkeypatch.setenv(CACHE_VARIABLE, str(source))
    with pytest.raises(InputError, match=f"set {CACHE_VARIABLE}"):
        open_dictionary(source)


WORKER = """
import sys
from cas_annotators.mapping import dictionary, index
compile = index._compile
index._compile = lambda *arguments: print("compiled") or compile(*arguments)
print(dictionary.open_dictionary(sys.argv[1]).is_term("term 19999"))
"""


def test_workers_that_start_together_compile_once(cache, source):
    source.write_text("".join(f"D{n}\tterm {n}\n" for n in range(20_000)))
    workers = [subprocess.Popen([sys.executable, "-c", WORKER, source], stdout=subprocess.PIPE) for _ in range(3)]
    said = [word for worker in workers for word in worker.communicate()[0].split()]
    assert sorted(said) == [b"True", b"True", b"True", b"compiled"]
