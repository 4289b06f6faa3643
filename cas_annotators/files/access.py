"""Who may read an input, so that what is made from it is open to nobody else."""

import os
import stat
from contextlib import suppress
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

_GROUP, _OTHERS = stat.S_IRWXG, stat.S_IRWXO
_WINDOWS = os.name == "nt"  # where new files take the access list of their folder


class Access(NamedTuple):
    """Permission bits, and the group that they are meant for."""

    mode: int
    group: int = -1


PRIVATE = Access(0o700)


def access_of(path: Path) -> Access:
    """The permissions of a file or folder, less those that the folders above it make void."""
    real = path.resolve()
    status = real.stat()
    mode = status.st_mode & (0o700 if _has_acl(real) else 0o777)
    mode &= ~_OTHERS | mode >> 3  # what its group is denied is not open to all
    for parent in real.parents:
        folder = parent.stat()
        if _has_acl(parent) or not folder.st_mode & stat.S_IXGRP:
            mode &= 0o700
        elif not folder.st_mode & stat.S_IXOTH:
            mode &= 0o770 if folder.st_gid == status.st_gid else 0o700
    return Access(mode, status.st_gid)


def grant(path: Path, access: Access) -> None:
    """Open a new file or folder as far as `access` and the umask both permit."""
    if _WINDOWS:
        return
    mode = access.mode & ~_umask()
    if mode & _GROUP & ~(access.mode << 3) and not _give_to_group(path, access.group):
        mode &= 0o700
    with suppress(PermissionError):  # a file system without permissions, such as a Windows share
        path.chmod(mode | path.stat().st_mode & stat.S_ISGID)


def make_folder(folder: Path, access: Access = PRIVATE) -> None:
    """Create a folder and the missing ones above it. File names can identify patients, so `access` holds for these."""
    for missing in reversed(list(takewhile(lambda path: not path.is_dir(), (folder, *folder.parents)))):
        with suppress(FileExistsError):
            missing.mkdir(0o777 if _WINDOWS else 0o700)  # there, 0o700 would replace the list that it inherits
            grant(missing, Access(access.mode | 0o700, access.group))


def make_replaceable(path: Path) -> None:
    """Windows does not let a read-only file be replaced."""
    if _WINDOWS:
        with suppress(FileNotFoundError):
            path.chmod(stat.S_IREAD | stat.S_IWRITE)


@cache
def _umask() -> int:
    mask = os.umask(0o077)  # it can only be read by setting it
    os.umask(mask)
    return mask


def _give_to_group(path: Path, group: int) -> bool:
    """Whether the group bits of `path` now stand for `group` and for nobody else."""
    if path.stat().st_gid != group:
        try:
            os.chown(path, -1, group)
        except OSError:
            return False
    return not _has_acl(path)


def _has_acl(path: Path) -> bool:
    """With an access control list, the bits no longer say who may read."""
    with suppress(AttributeError, OSError):  # only Linux has the call, and not for every file system
        return "system.posix_acl_access" in os.listxattr(path)
    return False
