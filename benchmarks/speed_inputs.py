"""Make the inputs of speed.py from real files."""

import gzip
import random
import re
import string
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from lxml import etree

from cas_annotators import load_note
from cas_annotators.limits import MAX_CHARACTERS, MAX_TAGS

_TEXT = re.compile(rb'(?<=sofaString=")[^"]*')
_WORD = re.compile(rb"(?<= )[a-z]{5,}(?= )")
_NEW_WORDS = 0.05
_PRIMITIVE = re.compile(r"uima\.cas\.(String|Integer|Long|Float|Double|Boolean)")
_TOKEN = re.compile(r"\w+|\S")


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


def repeated(file: Path, descriptor: Path, times: int, target: Path) -> Path:
    """One document with the file's text and annotations so many times over, like a diary that is copied forward."""
    features = etree.parse(descriptor).iter("{*}featureDescription")
    references = {f.findtext("{*}name") for f in features if not _PRIMITIVE.search(f.findtext("{*}rangeTypeName", ""))}
    numbers = re.compile(rf' (begin|end|xmi:id|members|{"|".join(map(str, references))})="([1-9][0-9 ]*|0)"')
    xml = file.read_text("utf-8")
    [sofa], [view] = (re.findall(rf"<cas:{name} [^>]*>", xml) for name in ("Sofa", "View"))
    head, body, tail = re.split(r"<cas:NULL[^>]*>|(?=</xmi:XMI>)", xml.replace(sofa, "").replace(view, ""))
    body = re.sub(r"<tcas:DocumentAnnotation ", "<tcas:Annotation ", re.sub(r' language="[^"]*"', "", body))
    length = len(load_note(file.read_bytes()).text.encode("utf-16-le")) // 2 + 2
    top = max(map(int, re.findall(r'xmi:id="(\d+)"', xml)))

    def shifted(text: str, copy: int) -> str:
        def shift(match: re.Match[str]) -> str:
            step = length if match[1] in ("begin", "end") else top
            return f' {match[1]}="{" ".join(str(int(number) + copy * step) for number in match[2].split())}"'

        return numbers.sub(shift, text)

    members = " ".join(shifted(view, copy).partition(' members="')[2].partition('"')[0] for copy in range(times))
    with target.open("w", encoding="utf-8") as output:
        output.write(f'{head}<cas:NULL xmi:id="0"/>')
        output.writelines(shifted(body, copy) for copy in range(times))
        output.write(re.sub(r'(?<=sofaString=")[^"]*', lambda text: f"{text[0]}&#10;&#10;" * times, sofa))
        output.write(re.sub(r'(?<=members=")[^"]*', members, view) + tail)
    return target


def challenge(notes: Iterable[dict[str, Any]], folder: Path) -> Path:
    """Labelled notes in the layout of the i2b2 challenge."""
    for part in ("docs", "concepts", "chains"):
        (folder / part).mkdir(parents=True)
    for number, note in enumerate(notes):
        lines = [list(_TOKEN.finditer(note["text"], *line.span())) for line in re.finditer(".+", note["text"])]
        tokens = [(token, f"{row}:{column}") for row, line in enumerate(lines, 1) for column, token in enumerate(line)]
        ends, begins = [token.end() for token, _ in tokens], [token.start() for token, _ in tokens]
        covered = (tokens[bisect_right(ends, begin) : bisect_left(begins, end)] for begin, end, _ in note["mentions"])
        quoted = [f'c="{" ".join(t[0] for t, _ in on).lower()}" {on[0][1]} {on[-1][1]}' for on in covered]
        kinds = [kind for _, _, kind in note["mentions"]]
        contents = {
            f"docs/{number}.txt": [" ".join(token[0] for token in line) for line in lines],
            f"concepts/{number}.con": [f'{each}||t="{kind}"' for each, kind in zip(quoted, kinds, strict=True)],
            f"chains/{number}.chains": [
                f'{"||".join(quoted[each] for each in chain)}||t="coref {min(kinds[each] for each in chain)}"'
                for chain in note["chains"]
            ],
        }
        for name, content in contents.items():
            (folder / name).write_text("\n".join(content) + "\n", "utf-8")
    return folder


def oversized(sample: Path, folder: Path) -> Path:
    """A folder with a file past each limit."""
    folder.mkdir()
    data = sample.read_bytes()
    with (folder / "4GB.xmi").open("wb") as file:
        file.write(data)
        file.truncate(4_000_000_000)  # sparse
    (folder / "unpacks-to-4GB.xmi.gz").write_bytes(gzip.compress(data) + gzip.compress(b" " * 40_000_000) * 100)
    (folder / "many-tags.xmi").write_bytes(data.replace(b"</xmi:XMI>", b"<a/>" * 2 * MAX_TAGS + b"</xmi:XMI>"))
    (folder / "long-text.xmi").write_bytes(_TEXT.sub(b"a and b " * (MAX_CHARACTERS // 4), data, 1))
    return folder
