"""Read and write the files of the 2011 i2b2/VA coreference challenge.

A position is `line:token`. Lines count from 1 and white-space tokens from 0, and a mention's end is inclusive.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cas_annotators.errors import InputError
from cas_annotators.note import Chain, Kind, Mention, Span

LARGEST_FILE = 20_000_000  # bytes
KINDS = {
    "problem": Kind.DISORDER,
    "test": Kind.TEST,
    "treatment": Kind.TREATMENT,
    "person": Kind.PERSON,
    "pronoun": Kind.PRONOUN,
}
_TYPES = {kind: name for name, kind in KINDS.items()}
_POSITIONS = r"(\d{1,9})\s*:\s*(\d{1,9})\s+(\d{1,9})\s*:\s*(\d{1,9})"
_CONCEPT = re.compile(rf'c\s*=\s*"(.*)"\s*{_POSITIONS}', re.IGNORECASE)
_TYPE = re.compile(r't\s*=\s*"\s*(?:coref\s+)?(\w*)\s*"', re.IGNORECASE)
_SEPARATOR = re.compile(r"\|\|\s*(?=[ct]\s*=\s*\")", re.IGNORECASE)


@dataclass(frozen=True)
class ChallengeRecord:
    """A text with its mentions."""

    name: str  # of its text file
    text: str
    mentions: tuple[Mention, ...]


class TypedChain(NamedTuple):
    """A line of a `.chains` file."""

    kind: Kind
    spans: Sequence[Span]


class Positions:
    """Converts between character offsets and the challenge's positions."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._spans: dict[tuple[int, int], Span] = {}
        start = 0
        for number, line in enumerate(text.split("\n"), 1):
            for index, token in enumerate(re.finditer(r"\S+", line)):
                self._spans[number, index] = (start + token.start(), start + token.end())
            start += len(line) + 1
        self._begins = {span[0]: place for place, span in self._spans.items()}
        self._ends = {span[1]: place for place, span in self._spans.items()}

    def read(self, field: str) -> Span:
        """The span of `c="words" 1:0 1:2`."""
        match = _CONCEPT.fullmatch(field.strip())
        if not match:
            raise InputError('expected c="words" LINE:TOKEN LINE:TOKEN')
        line, token, last_line, last_token = map(int, match.groups()[1:])
        first, last = self._spans.get((line, token)), self._spans.get((last_line, last_token))
        if not first or not last or first > last:
            raise InputError(f"the text has no tokens from {line}:{token} to {last_line}:{last_token}")
        if not _agree(match[1], self._text[first[0] : last[1]]):
            raise InputError(f"the text has other words at {line}:{token}; lines count from 1 and tokens from 0")
        return first[0], last[1]

    def write(self, begin: int, end: int) -> str:
        """The field for a span of whole tokens."""
        (line, token), (last_line, last_token) = self._begins[begin], self._ends[end]
        return f'c="{" ".join(self._text[begin:end].lower().split())}" {line}:{token} {last_line}:{last_token}'


def _agree(quoted: str, found: str) -> bool:
    """Whether a concept's words are those of the text, give or take case, punctuation and a cut token."""
    a, b = (re.sub(r"[\W_]", "", words.lower()) for words in (quoted, found))
    return a in b


def texts(folder: Path) -> list[Path]:
    """The files `folder/docs/NAME.txt`."""
    found = sorted(
        path for path in (folder / "docs").glob("*") if path.suffix.lower() == ".txt" and path.name[0] != "."
    )
    if not found:
        raise InputError(f"{folder}: no docs/NAME.txt in this folder")
    return found


def read_record(path: Path) -> ChallengeRecord:
    """The text at `DIR/docs/NAME.txt`, with the mentions of `DIR/concepts/NAME.txt.con`."""
    text = _read(path)
    positions = Positions(text)
    found: dict[Span, Mention] = {}
    for kind, spans in _entries(_named(path.parent.parent / "concepts", path, ".con"), positions):
        for begin, end in spans:
            found.setdefault((begin, end), Mention(begin=begin, end=end, kind=kind))
    return ChallengeRecord(path.name, text, tuple(found[span] for span in sorted(found)))


def read_chains(folder: Path, record: ChallengeRecord) -> list[TypedChain]:
    """The chains of `folder/NAME.txt.chains`."""
    return list(_entries(_named(folder, Path(record.name), ".chains"), Positions(record.text)))


def format_chains(chains: Iterable[TypedChain], text: str) -> str:
    """The content of a `.chains` file."""
    positions = Positions(text)
    return "".join(
        "".join(f"{positions.write(*span)}||" for span in spans) + f't="coref {_TYPES[kind]}"\n'
        for kind, spans in chains
    )


def typed(chain: Chain) -> TypedChain:
    """A chain of a record's mentions, with its type."""
    return TypedChain(chain_kind(m.mention.kind for m in chain.members), [(m.begin, m.end) for m in chain.members])


def chain_kind(kinds: Iterable[Kind]) -> Kind:
    """That of the first member that is no pronoun."""
    return next((kind for kind in kinds if kind is not Kind.PRONOUN), Kind.PRONOUN)


def _named(folder: Path, text: Path, suffix: str) -> Path:
    """The challenge names some files NAME.txt.con and others NAME.con."""
    short = folder / (text.stem + suffix)
    return short if short.exists() else folder / (text.name + suffix)


def _read(path: Path) -> str:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"{path}: larger than the limit of {LARGEST_FILE // 1_000_000} MB")
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def _entries(path: Path, positions: Positions) -> Iterator[TypedChain]:
    """The type and the spans of each line of a `.con` or `.chains` file."""
    for number, line in enumerate(_read(path).split("\n"), 1):
        if line.strip():
            try:
                yield _entry(line, positions)
            except InputError as error:
                raise InputError(f"{path}, line {number}: {error}") from None


def _entry(line: str, positions: Positions) -> TypedChain:
    *fields, last = _SEPARATOR.split(line.strip())
    match = _TYPE.fullmatch(last)
    if not fields or not match:
        raise InputError('expected c="words" LINE:TOKEN LINE:TOKEN||t="type"')
    if match[1].lower() not in KINDS:
        raise InputError(f"the type is none of {', '.join(KINDS)}")
    return TypedChain(KINDS[match[1].lower()], [positions.read(field) for field in fields])
