"""Make the inputs of speed.py from real files."""

import gzip
import random
import re
import string
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

from cassis import load_cas_from_xmi, load_typesystem

from cas_annotators.limits import MAX_CHARACTERS, MAX_TAGS

_TEXT = re.compile(rb'(?<=sofaString=")[^"]*')
_WORD = re.compile(rb"(?<= )[a-z]{5,}(?= )")
_NEW_WORDS = 0.05


def linked(files: Sequence[Path], folder: Path, count: int) -> Path:
    """A folder of `count` hard links to copies of the files. Symbolic links to one file would be read once."""
    folder.mkdir()
    for number in range(count):
        if number < len(files):
            (folder / f"{number}.xmi").write_bytes(files[number].read_bytes())
        else:
            (folder / f"{number}.xmi").hardlink_to(folder / f"{number % len(files)}.xmi")
    return folder


def varied(files: Sequence[Path], folder: Path, count: int) -> Path:
    """A folder of `count` packed copies, each with words of its own, so that a cache without a bound would grow."""
    chance = random.Random(0)

    def respell(word: re.Match[bytes]) -> bytes:
        is_new = chance.random() < _NEW_WORDS
        return bytes(chance.choices(string.ascii_lowercase.encode(), k=len(word[0]))) if is_new else word[0]

    folder.mkdir()
    for number, data in enumerate(islice(cycle(map(Path.read_bytes, files)), count)):
        copy = _TEXT.sub(lambda text: _WORD.sub(respell, text[0]), data)
        (folder / f"{number}.xmi.gz").write_bytes(gzip.compress(copy, 1))
    return folder


def joined(files: Sequence[Path], descriptor: Path, target: Path) -> Path:
    """One document with the texts of the files, one after another, and all their annotations."""
    typesystem = load_typesystem(descriptor)
    whole, *others = (load_cas_from_xmi(file, typesystem, lenient=True) for file in files)
    for other in others:
        shift, indexed = len(whole.sofa_string) + 2, other.select_all_fs()
        for structure in list(other._find_all_fs()):
            structure.xmiID = None
            if getattr(structure, "begin", None) is not None:
                structure.begin += shift
                structure.end += shift
            if hasattr(structure, "sofa"):
                structure.sofa = whole.get_sofa()
        whole.sofa_string += "\n\n" + other.sofa_string
        whole.add_all(each for each in indexed if each.type.name != "uima.tcas.DocumentAnnotation")
    whole.to_xmi(target)
    return target


def oversized(sample: Path, folder: Path) -> Path:
    """A folder with a file past each limit."""
    folder.mkdir()
    data = sample.read_bytes()
    with (folder / "4GB.xmi").open("wb") as file:
        file.write(data)
        file.truncate(4_000_000_000)  # sparse
    (folder / "unpacks-to-4GB.xmi.gz").write_bytes(gzip.compress(data) + gzip.compress(b" " * 40_000_000) * 100)
    (folder / "many-tags.xmi").write_bytes(data.replace(b"</xmi:XMI>", b"<a/>" * 10 * MAX_TAGS + b"</xmi:XMI>"))
    (folder / "long-text.xmi").write_bytes(_TEXT.sub(b"a and b " * MAX_CHARACTERS, data, 1))
    return folder
