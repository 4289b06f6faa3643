"""Read brat's standoff files, as brat saves them and as people edit them."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from cas_annotators.errors import InputError
from cas_annotators.note import Span

FLAGS = ("negated", "uncertain", "conditional", "generic", "historical")
SUBJECTS = ("family_member", "donor_family_member", "donor_other", "other")
READ_AS = "Read as"  # starts the annotator's note on a reading
UNCLEAR = "unclear"  # the type of a span that is not to be scored

_BOM = "\ufeff"
_LINE_END = re.compile(r"\r\n?|\n")
_ENTITY = re.compile(r"(T\w+)\s+(\S+)\s+(\d{1,9}\s+\d{1,9}(?:\s*;\s*\d{1,9}\s+\d{1,9})*+)(?:\s+(.*))?", re.IGNORECASE)
_ANNOTATION = re.compile(r"[AMNRE]\d\w*|#\d+|\*", re.IGNORECASE)
_LINKS = ("equiv", "coref")
_SWITCH = {"": True, "true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(eq=False, slots=True)
class BratEntity:
    """A text-bound annotation, with all that the other lines say of it."""

    id: str
    type: str  # in lower case
    offsets: str  # as the file has them
    fragments: tuple[Span, ...]  # in `BratNote.text`; pieces that only white space parts are one
    words: str
    is_rebuilt: bool  # discontinuous, or noted as a reading
    status: dict[str, str] = field(default_factory=dict)  # "true" for each of FLAGS that is set, and the subject
    concepts: set[str] = field(default_factory=set)
    chain: str = ""  # the id of one of its chain's members

    @property
    def span(self) -> Span:
        return self.fragments[0][0], self.fragments[-1][1]


@dataclass(frozen=True, slots=True)
class BratNote:
    """A text, with plain line ends and no byte order mark, and its entities in text order."""

    text: str
    entities: list[BratEntity]
    unclear: list[Span]
    ignored: list[str]  # what was passed over, each with its line


def find_brat(folder: Path) -> dict[str, Path]:
    """The `.ann` files in and below a folder, by their path from it without that ending."""
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder of brat files")
    paths = (path.relative_to(folder) for path in sorted(folder.rglob("*.[aA][nN][nN]")))
    found = {p.with_suffix("").as_posix(): folder / p for p in paths if not any(part[0] == "." for part in p.parts)}
    if not found:
        raise InputError(f"{folder}: holds no .ann files; make some with export --format brat")
    return found


def read_brat(path: Path) -> BratNote:
    """An `.ann` file with the `.txt` beside it."""
    texts = (path.with_suffix(suffix) for suffix in (".txt", ".TXT"))
    if not (text := next((each for each in texts if each.is_file()), None)):
        raise InputError(f"{path}: has no {path.with_suffix('.txt').name} beside it")
    return parse_brat(_read(text), _read(path), str(path))


def _read(path: Path) -> str:
    try:
        return path.read_bytes().decode()
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from None


def parse_brat(text: str, annotations: str, name: str) -> BratNote:
    """The note that two files' contents make. `name` is for messages, which never quote the note."""
    numbered = enumerate(map(str.strip, _LINE_END.split(annotations.removeprefix(_BOM))), 1)
    bound: list[tuple[str, re.Match[str]]] = []
    others: list[tuple[str, list[str]]] = []
    for number, line in numbered:
        place, fields = f"{name}, line {number}", line.split()
        if match := _ENTITY.fullmatch(line):
            bound.append((place, match))
        elif len(fields) > 1 and _ANNOTATION.fullmatch(fields[0]):
            others.append((place, fields))
        elif line and line[0] != "#":
            raise InputError(f"{place}: not a line of brat, such as T1<TAB>Disorder 0 6;19 25<TAB>breast cancer")
    plain = _LINE_END.sub("\n", text.removeprefix(_BOM))
    entities: dict[str, BratEntity] = {}
    to_plain = _counting(text, plain, bound)
    for place, match in bound:
        if match[1].upper() in entities:
            raise InputError(f"{place}: {match[1]} is the id of an earlier line too")
        entities[match[1].upper()] = _entity(plain, match, to_plain)
    facts = _Facts(entities)
    ignored = [f"{place}: {why}" for place, fields in others if (why := facts.add(place, fields))]
    facts.name_chains()
    ordered = sorted(entities.values(), key=lambda entity: entity.fragments)
    unclear = [entity.span for entity in ordered if entity.type == UNCLEAR]
    return BratNote(plain, [entity for entity in ordered if entity.type != UNCLEAR], unclear, ignored)


def _spans(offsets: str) -> list[Span]:
    numbers = list(map(int, offsets.replace(";", " ").split()))
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def _counting(text: str, plain: str, bound: list[tuple[str, re.Match[str]]]) -> Callable[[int], int]:
    """What turns the file's offsets into those of `plain`.

    An editor or git may have changed the text's line ends or its byte order mark since the offsets were counted. The
    words that each line repeats tell how they were.
    """
    misfits = []
    for counted in dict.fromkeys((text, text.removeprefix(_BOM), plain, _BOM + plain, plain.replace("\n", "\r\n"))):
        misfits.append([place for place, match in bound if not _fits(counted, match)])
        if not misfits[-1]:
            dropped = [0] * counted.startswith(_BOM) + [match.start() for match in re.finditer("\r\n", counted)]
            return lambda offset: offset - bisect_left(dropped, offset)
    raise InputError(
        f"{min(misfits, key=len)[0]}: the .txt file does not have these words at these offsets; "
        "mend the line or, if the text was edited, restore it"
    )


def _fits(text: str, match: re.Match[str]) -> bool:
    spans = _spans(match[3])
    said = "".join("".join([text[begin:end] for begin, end in spans]).split())
    repeated = "".join((match[4] or said).split())
    return bool(said) and said.lower() == repeated.lower() and all(begin < end <= len(text) for begin, end in spans)


def _entity(text: str, match: re.Match[str], to_plain: Callable[[int], int]) -> BratEntity:
    fragments: list[Span] = []
    for first, last in sorted(_spans(match[3])):
        piece = text[(begin := to_plain(first)) : (end := to_plain(last))]
        begin, end = end - len(piece.lstrip()), begin + len(piece.rstrip())  # a selection by mouse may take a space
        if fragments and not text[fragments[-1][1] : begin].strip():
            fragments[-1] = fragments[-1][0], max(end, fragments[-1][1])
        elif begin < end:
            fragments.append((begin, end))
    words = " ".join("".join(_pieces(text, fragments)).split())
    return BratEntity(match[1].upper(), match[2].lower(), match[3], tuple(fragments), words, len(fragments) > 1)


def _pieces(text: str, fragments: list[Span]) -> Iterator[str]:
    """The words of each, with no space where a word is cut, as in "hypo- or hyperglycemia"."""
    for begin, end in fragments:
        is_cut = begin > 0 and text[begin - 1].isalpha() and text[begin].isalpha()
        yield " " * (not is_cut) + text[begin:end]


class _Facts:
    """Applies the lines that refer to entities."""

    def __init__(self, entities: dict[str, BratEntity]) -> None:
        self._entities = entities
        self._parents: dict[str, str] = {}

    def add(self, place: str, fields: list[str]) -> str:
        """Apply a line, and tell why if some of it is passed over."""
        sort, name, arguments = fields[0][0].upper(), fields[1].lower(), fields[2:]
        if sort in "*R" and name.startswith(_LINKS):
            return self._link([argument.rpartition(":")[2].upper() for argument in arguments])
        if sort in "*RE" or (sort in "AM" and name not in (*FLAGS, "subject")):
            return "not one of the attributes and relations that export writes"
        if not (entity := self._entities.get(arguments[0].upper() if arguments else "")):
            return "refers to an entity that the file does not have"
        value = "".join(arguments[1:2]).lower()
        if sort == "#":
            entity.is_rebuilt |= " ".join(arguments[1:]).startswith(READ_AS)
        elif sort == "N" and value:
            entity.concepts.add(value.removeprefix("umls:").removeprefix("code:").upper())
        elif name == "subject" and value in (*SUBJECTS, "patient"):
            entity.status |= {name: value} if value != "patient" else {}
        elif name in FLAGS and value in _SWITCH:
            entity.status |= {name: "true"} if _SWITCH[value] else {}
        else:
            wanted = {"subject": ", ".join(SUBJECTS)}.get(name, "none, true, false") if sort != "N" else "UMLS:<CUI>"
            raise InputError(f"{place}: its value is missing or unknown; give one of: {wanted}")
        return ""

    def _link(self, ids: list[str]) -> str:
        known = [each for each in ids if each in self._entities]
        for each in known[1:]:
            self._parents[self._root(each)] = self._root(known[0])
        return "refers to an entity that the file does not have" if known != ids else ""

    def _root(self, member: str) -> str:
        while (parent := self._parents.setdefault(member, member)) != member:
            self._parents[member] = member = self._parents[parent]
        return member

    def name_chains(self) -> None:
        """Give the members of each chain one name for it. Lines that share an entity make one chain."""
        for member in list(self._parents):
            self._entities[member].chain = self._root(member)
