"""The standard streams and the signals of a command. A file's name may hold line ends, terminal escapes, or bytes."""

import errno
import io
import os
import re
import signal
import sys

import typer

from cas_annotators.files.whole import ENDING_SIGNALS

_WRITE_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EBADF)


def printable(line: object) -> str:
    """One line of plain text, with whatever a terminal would act on spelled out, as in `\\x1b`."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in str(line))


def tell(*lines: object) -> None:
    """Write lines to standard error."""
    typer.echo("\n".join(map(printable, lines)), err=True)


class _PlainStream(io.TextIOWrapper):
    """For what libraries say, such as the complaint about an argument too many."""

    def write(self, text: str) -> int:
        return super().write(re.sub(r"[^\t\r\n]+", lambda line: printable(line[0]), text))


def guard_streams() -> None:
    """Keep escapes out of standard error, and stand in for closed streams, whose numbers files would take."""
    if sys.stdin is None:
        sys.stdin = open(os.devnull)  # noqa: PTH123, SIM115
    if sys.stdout is None:  # opened for reading, so that a write fails and the output is not lost in silence
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: PTH123, SIM115
    elif sys.__stderr__ and sys.stderr is sys.__stderr__:
        stream = open(sys.stderr.fileno(), "wb", closefd=False)  # noqa: SIM115
        sys.stderr = _PlainStream(stream, sys.stderr.encoding, "backslashreplace", line_buffering=True)


def report_fault(error: OSError) -> None:
    """Say what the system refused. A reader that has had enough, such as `head`, needs no word."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # what it holds would fail again at the exit
    if error.errno in _WRITE_FAULTS:
        tell(f"error: cannot write {error.filename or 'the output'} ({error.strerror})")
    elif error.errno != errno.EPIPE:
        tell(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")


def unwind_on_signals() -> None:
    """End on `kill` or a closed terminal as on Ctrl-C, with workers stopped and temporary files removed."""

    def unwind(number: int, frame: object) -> None:
        for each in ENDING_SIGNALS:
            signal.signal(each, signal.SIG_IGN)  # a closed terminal sends two
        raise SystemExit(128 + number)

    for number in ENDING_SIGNALS:
        if signal.getsignal(number) == signal.SIG_DFL:  # `nohup` ignores one
            signal.signal(number, unwind)
