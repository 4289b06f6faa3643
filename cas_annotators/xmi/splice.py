"""Put the changes to a file's structures into its original bytes. Every other byte stays as it was."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from typing import NamedTuple

from cas_annotators.errors import InputError
from cas_annotators.limits import check_xml
from cas_annotators.xmi.file_store import FileStore
from cas_annotators.xmi.names import SOFA, VIEW, package_of
from cas_annotators.xmi.source import Edit
from cas_annotators.xmi.store import Key
from cas_annotators.xmi.writer import ElementWriter

_LONGEST_INDENT = 16
_BATCH = 1000
_ATTRIBUTE = re.compile(r"""\s([^\s=]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""")
_LAST_DECLARATION = re.compile(r' xmlns:\w+="([^"]*)"\Z')
_MEMBER = re.compile(r"\s*+\S++")
_VERSION = re.compile(r":version\s*=")
_NEVER_REFERENCES = frozenset({"begin", "end", "sofaNum", "sofaString"})


class Schema(NamedTuple):
    """What stands in for a descriptor when structures are removed."""

    owning: Set[str]  # the features whose values go with a structure, unless they are annotations
    packages: tuple[str, ...]  # in whose types
    primitives: Set[str]  # these features are no references


def splice(store: FileStore, packages: Iterable[str], schema: Schema) -> bytes:
    """The file with what was added to it, without what was removed, and with what was changed rewritten.

    `packages` are those whose namespaces are declared if anything is added.
    """
    if not (store.new or store.changed or store.removed):
        return store.data
    source = store.source
    writer = ElementWriter(source, packages if store.new else ())
    garbage = _garbage(store, schema) if store.removed else {}
    edits: list[Edit] = []
    for key in sorted(store.changed - garbage.keys()):
        begin, _, end = source.extent(store.place(key) or 0)
        features = {name: value for name, value in store[key].items() if name.isascii() and name.isidentifier()}
        edits.append((begin, end, writer.element(store.type_of(key), features, key)))
    for place in (*garbage.values(), *(place for place, sofa in store.view_places.items() if sofa in garbage)):
        begin, _, end = source.extent(place)
        edits.append((begin, _skip_space(source.text, end, 1), ""))

    # Java UIMA wants a view's members to stand before it.
    anchor = source.extent(min(store.view_places)).begin if store.view_places else source.root.end
    indent = source.text[_skip_space(source.text, anchor - 1, -1) + 1 : anchor][-_LONGEST_INDENT:]
    new = [writer.element(store.type_of(key), store[key], key) for key in store.new]
    edits.append((anchor, anchor, indent.join([*new, ""])))
    pending = dict(store.added)
    for place, sofa in reversed(store.view_places.items()):
        # A view may have any number of `View` elements. New members go in its last, the only one that cassis reads.
        if sofa not in garbage and (sofa in pending or sofa in store.removed):
            edits.append(_edit_view(store, writer, place, pending.pop(sofa, []), store.removed.get(sofa, set())))
    end = source.root.end
    edits.append((end, end, "".join(_view(writer, sofa, members) + indent for sofa, members in pending.items())))
    end = source.root.content - 1
    edits.append((_unused_from(store, garbage, schema) if garbage and not new else end, end, writer.declarations))
    data = source.edited(edits)
    try:
        check_xml(data)  # what we write, we must be able to read
    except InputError as error:
        raise InputError(f"once enriched, {error}") from None
    return data


def _skip_space(text: str, position: int, step: int) -> int:
    while text[position] in " \t\r\n":
        position += step
    return position


def _unused_from(store: FileStore, garbage: dict[Key, int], schema: Schema) -> int:
    """Where in the root's tag the declarations begin that we added for the garbage alone.

    UIMA and cassis put theirs before the root's other attributes, and we put ours after.
    """
    source, lost = store.source, Counter(map(store.source.type_at, garbage.values()))
    left = (name for name in source.types if name not in lost or len(source.places_of({name})) > lost[name])
    used, position = {name.rpartition(".")[0] for name in left}, source.root.content - 1
    if _VERSION.search(source.text, source.root.begin, position):
        while match := _LAST_DECLARATION.search(source.text, max(position - 200, 0), position):
            if (package := package_of(match[1])) in used or not package.startswith(schema.packages):
                break
            position = match.start()
    return position


def _edit_view(store: FileStore, writer: ElementWriter, place: int, joining: list[Key], leaving: set[Key]) -> Edit:
    """Where it can be, only the list of members is touched."""
    text, (begin, content, end) = store.source.text, store.source.extent(place)
    members = next((match for match in _ATTRIBUTE.finditer(text, begin, content) if match[1] == "members"), None)
    if members and not (leaving and "&" in members[0]):
        kept = members[members.lastindex or 0]
        if leaving:
            kept = _MEMBER.sub(lambda member: "" if str(int(member[0])) in leaving else member[0], kept).lstrip()
        return *members.span(members.lastindex or 0), " ".join(filter(None, [kept, *joining]))
    old = store.source.read([place])[0].get("members", "").split()
    return begin, end, _view(writer, store.view_places[place], [k for k in old if str(int(k)) not in leaving] + joining)


def _view(writer: ElementWriter, sofa: Key, members: list[Key]) -> str:
    return writer.element(VIEW, {"sofa": sofa, "members": " ".join(members)})


def _garbage(store: FileStore, schema: Schema) -> dict[Key, int]:
    """The removed structures and their parts, with their places, less any that something else may refer to.

    With no descriptor, any number in a feature may be a reference. What is spared stays in the file, in no index.
    """
    places = dict(zip(map(str, store.ids.tolist()), store.places.tolist(), strict=True))
    queue = [key for keys in store.removed.values() for key in keys if key in places]
    garbage = set(queue)
    for key in queue:
        for part in (part for name in schema.owning for part in store[key].get(name, "").split() if part in places):
            if part not in garbage and store.type_of(part) != SOFA and "sofa" not in store[part]:
                garbage.add(part)
                queue.append(part)
    for sofa, members in store.members.items():
        garbage -= set(map(str, members.tolist())) - store.removed.get(sofa, set())
    kept = [key for key in (*places, *store.new) if key not in garbage]
    while kept:
        kept = sorted(garbage.intersection(_possible_references(store, kept, places, schema)))
        garbage.difference_update(kept)
    return {key: places[key] for key in garbage}


def _possible_references(store: FileStore, keys: list[Key], places: dict[Key, int], schema: Schema) -> Iterator[Key]:
    """Structures that were not read yet are not kept, as they may be all of a large file."""
    known = _NEVER_REFERENCES | set(schema.primitives)
    for first in range(0, len(keys), _BATCH):
        batch = keys[first : first + _BATCH]
        unread = [places[key] for key in batch if key not in store]
        read = [(store.type_of(key), store[key]) for key in batch if key in store]
        for type_name, features in (
            *read,
            *zip(map(store.source.type_at, unread), store.source.read(unread), strict=True),
        ):
            for name in features.keys() - (known if type_name.startswith(schema.packages) else _NEVER_REFERENCES):
                yield from (word.lstrip("0") for word in features[name].split())
