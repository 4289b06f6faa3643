import gzip
import os
import signal
import stat
import struct
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest

from cas_annotators.errors import InputError
from cas_annotators.files import access
from cas_annotators.files.access import Access, access_of, make_folder
from cas_annotators.files.whole import OtherXmlError, draft_of, pack, read_xmi, unpack, write_whole
from cas_annotators.limits import MAX_BYTES

XMI = b'<?xml version="1.0"?><xmi:XMI xmlns:xmi="http://www.omg.org/XMI"/>'


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize(
    "data",
    [
        b'<?xml version="1.0"?>\r\n<!-- <xmi:XMI > -->\r\n<typeSystemDescription xmlns="x"/>',
        b'<!DOCTYPE log4j:configuration SYSTEM "log4j.dtd"><log4j:configuration/>',
        "<project>\n</project>".encode("utf-16"),
    ],
)
def test_other_xml_is_passed_over_unless_it_is_named_xmi(data):
    with pytest.raises(OtherXmlError):
        unpack("a.XML", data)
    assert unpack("a.xmi", data) == data


@pytest.mark.parametrize(
    "data", [XMI, XMI.decode().encode("utf-16"), b"<!-- <a> --><XMI>", b'<CAS version="2">', b"", XMI[:27], b"text"]
)
def test_xml_that_may_be_a_note_is_left_to_the_parser(data):
    assert unpack("a.xml", data) == data


@pytest.mark.parametrize(
    ("data", "cause"),
    [(gzip.compress(XMI)[:-9], "cut short"), (XMI, "not gzip"), (gzip.compress(XMI)[:-8] + bytes(8), "damaged")],
)
def test_bad_gzip(data, cause):
    with pytest.raises(InputError, match=cause):
        unpack("a.xmi.gz", data)


def test_packing_keeps_no_date():
    packed = pack("a.XMI.GZ", XMI)
    assert (gzip.decompress(packed), packed[4:8]) == (XMI, bytes(4))


@pytest.mark.parametrize("name", ["huge.xmi", "bomb.xmi.gz"])
def test_past_the_limit_is_refused_without_being_loaded(tmp_path, name):
    with (tmp_path / name).open("wb") as file:
        file.write(gzip.compress(bytes(10_000_000)) * 200) if name.endswith("gz") else file.truncate(2_000_000_000)
    tracemalloc.start()
    with pytest.raises(InputError, match="larger than the limit"):
        read_xmi(tmp_path / name)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * MAX_BYTES


@pytest.mark.parametrize(("make", "cause"), [(os.mkfifo, "not a regular file"), (lambda path: None, "No such file")])
def test_what_is_no_file(tmp_path, make, cause):
    make(tmp_path / "a.xmi")
    with pytest.raises(InputError, match=cause):
        read_xmi(tmp_path / "a.xmi")


def test_an_interrupted_write_leaves_the_old_file_alone(tmp_path):
    target = tmp_path / ("n" * 255)
    target.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), write_whole(target, Access(0o644)) as file:
        file.write(b"new")
        assert mode(draft_of(target)) == 0o600
        raise KeyboardInterrupt
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_that_ends_a_program_leaves_no_draft(tmp_path, number):
    program = f"""
import pathlib, signal
from cas_annotators.files.whole import write_whole
signal.signal({number}, signal.SIG_DFL)
with write_whole(pathlib.Path("a")) as outer, write_whole(pathlib.Path("b")) as inner:
    signal.raise_signal({number})
"""
    assert subprocess.run([sys.executable, "-c", program], cwd=tmp_path).returncode == -number
    assert not list(tmp_path.iterdir())


def test_a_missing_drive_is_an_error(tmp_path, monkeypatch):
    def refuse(*arguments):
        raise FileNotFoundError

    with monkeypatch.context() as patch, pytest.raises(FileNotFoundError):
        patch.setattr(Path, "is_dir", lambda path: False)
        patch.setattr(Path, "mkdir", refuse)
        make_folder(tmp_path / "a")


def test_on_windows_a_folder_inherits_and_a_read_only_output_is_replaced(tmp_path, monkeypatch):
    """Windows reads 0o700 as a private access list, and a missing write bit as a file that cannot be replaced."""
    modes, target, mkdir, replace = [], tmp_path / "out/a.xmi", Path.mkdir, Path.replace
    monkeypatch.setattr(access, "_WINDOWS", True)
    monkeypatch.setattr(Path, "mkdir", lambda path, mode: modes.append(mode) or mkdir(path, mode))
    make_folder(target.parent)
    target.touch(0o400)
    monkeypatch.setattr(Path, "replace", lambda draft, old: modes.append(mode(old)) or replace(draft, old))
    with write_whole(target, Access(0o444)):
        pass
    assert (modes, mode(target)) == ([0o777, 0o600], 0o600)


def test_a_write_clears_a_stale_draft_and_follows_no_link(tmp_path):
    kept, target = tmp_path / "kept", tmp_path / "a.xmi"
    kept.write_bytes(b"kept")
    target.symlink_to(kept)
    draft_of(target).symlink_to(kept)
    with write_whole(target) as file:
        file.write(b"new")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"kept": b"kept", "a.xmi": b"new"}


@pytest.mark.parametrize(
    ("folder", "file", "expected"),
    [
        (0o755, 0o644, 0o644),
        (0o755, 0o640, 0o640),
        (0o755, 0o600, 0o600),
        (0o755, 0o400, 0o600),
        (0o755, 0o4755, 0o644),
        (0o755, 0o604, 0o600),
        (0o750, 0o644, 0o640),
        (0o700, 0o644, 0o600),
    ],
)
def test_output_is_no_more_widely_readable(open_folder, folder, file, expected):
    source, target = open_folder / "in/sub/a.xmi", open_folder / "a.xmi"
    source.parent.mkdir(parents=True)
    source.touch()
    source.chmod(file)
    source.parent.chmod(0o755)
    source.parents[1].chmod(folder)
    with write_whole(target, access_of(source)):
        pass
    make_folder(open_folder / "x/y", access_of(source.parent))
    umask = os.umask(0o022)
    os.umask(umask)
    assert mode(target) == expected & ~umask
    assert mode(open_folder / "x") == mode(open_folder / "x/y") == folder & ~umask


def test_group_bits_stay_with_their_group_or_go(open_folder):
    target = open_folder / "a.xmi"
    with write_whole(target, Access(0o640, 4242)):
        pass
    assert target.stat().st_gid == 4242 or mode(target) == 0o600


def test_an_access_control_list_makes_the_output_private(open_folder):
    source = open_folder / "a.xmi"
    source.touch()
    owner, user, group, mask, others = (1, 6, -1), (2, 4, 4242), (4, 0, -1), (16, 4, -1), (32, 0, -1)
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in (owner, user, group, mask, others))
    try:
        os.setxattr(source, "system.posix_acl_access", acl)
    except (AttributeError, OSError):
        pytest.skip("needs POSIX access control lists")
    assert (mode(source), access_of(source).mode) == (0o640, 0o600)
