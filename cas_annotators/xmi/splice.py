"""Put the changes to a file's structures into its original bytes. Every other byte stays as it was."""

import re
from collections.abc import Iterable, Iterator, Set
from typing import NamedTuple

from cas_annotators.errors import InputError
from cas_annotators.limits import check_xml
from cas_annotators.xmi.file_store import FileStore
from cas_annotators.xmi.names import SOFA, VIEW, package_of
from cas_annotators.xmi.store import NULL, Features, Key
from cas_annotators.xmi.writer import Writer

_LONGEST_INDENT = 16
_BATCH = 1000
_ATTRIBUTE = re.compile(r"""\s([^\s=]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""")
_LAST_DECLARATION = re.compile(r' xmlns:\w+="([^"]*)"\Z')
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
    writer = Writer(source, packages if store.new else ())
    garbage = _garbage(store, schema)
    edits: dict[int, str] = {}
    for key in sorted(store.changed - garbage):
        features = {name: value for name, value in store[key].items() if name.isascii() and name.isidentifier()}
        edits[store.places[key]] = (
            writer.element(store.type_of(key), features, key) + source.parts(store.places[key])[2]
        )

    # Java UIMA wants a view's members to stand before it.
    anchor = min(store.view_places, default=len(source.ids))
    indent = source.space_before(anchor)[-_LONGEST_INDENT:]
    new = indent.join([*(writer.element(type_name, store[key], key) for key, type_name in store.new.items()), ""])
    pending = dict(store.added)
    for place, sofa in reversed(store.view_places.items()):
        # A view may have any number of `View` elements. New members go in its last, the only one that cassis reads.
        if sofa not in garbage and (sofa in pending or sofa in store.removed):
            edits[place] = _edit_view(store, writer, place, pending.pop(sofa, []), store.removed.get(sofa, set()))
    lost_views = [place for place, sofa in store.view_places.items() if sofa in garbage]
    for place in (*map(store.places.__getitem__, garbage), *lost_views):
        edits[place] = source.parts(place)[2].lstrip(" \t\r\n")
    ending = "".join(_view(writer, sofa, members) + indent for sofa, members in pending.items())
    if store.view_places:
        edits[anchor] = new + (edits[anchor] if anchor in edits else "".join(source.parts(anchor)))
    else:
        ending = new + ending
    opening = source.opening if store.new or not garbage else _without_unused(store, garbage, schema)
    data = source.edited(opening + writer.declarations, edits, ending)
    try:
        check_xml(data)  # what we write, we must be able to read
    except InputError as error:
        raise InputError(f"once enriched, {error}") from None
    return data


def _without_unused(store: FileStore, garbage: set[Key], schema: Schema) -> str:
    """The opening of the file, less the declarations that we added for the garbage alone.

    UIMA and cassis put theirs before the root's other attributes, and we put ours after.
    """
    source, opening = store.source, store.source.opening
    used = {
        name.rpartition(".")[0]
        for name in {t for t, key in zip(source.types, source.ids, strict=True) if key not in garbage}
    }
    while match := _LAST_DECLARATION.search(opening, max(len(opening) - 200, 0)):
        package = package_of(match[1])
        if package in used or not package.startswith(schema.packages) or not _VERSION.search(opening):
            break
        opening = opening[: match.start()]
    return opening


def _edit_view(store: FileStore, writer: Writer, place: int, joining: list[Key], leaving: set[Key]) -> str:
    start, content, after = store.source.parts(place)
    members = next((match for match in _ATTRIBUTE.finditer(start) if match[1] == "members"), None)
    if members and not content.strip().startswith("<members"):
        begin, end = members.span(members.lastindex or 0)
        kept = start[begin:end]
        if leaving and "&" not in kept:
            kept = re.sub(r"\s*+(\S++)", lambda word: "" if str(int(word[1])) in leaving else word[0], kept).lstrip()
        if not (leaving and "&" in kept):
            return f"{start[:begin]}{' '.join(filter(None, [kept, *joining]))}{start[end:]}{content}{after}"
    old = store.source.read([place])[0].get("members", "").split()
    return _view(writer, store.view_places[place], [k for k in old if str(int(k)) not in leaving] + joining) + after


def _view(writer: Writer, sofa: Key, members: list[Key]) -> str:
    return writer.element(VIEW, {"sofa": sofa, "members": " ".join(members)})


def _garbage(store: FileStore, schema: Schema) -> set[Key]:
    """The removed structures and their parts, less any that something else may refer to.

    With no descriptor, any number in a feature may be a reference. What is spared stays in the file, in no index.
    """
    queue = [key for keys in store.removed.values() for key in keys if key in store.places]
    garbage = set(queue)
    for key in queue:
        owned = (part for name in schema.owning for part in store[key].get(name, "").split() if part in store.places)
        for part in owned:
            if part not in garbage and store.type_of(part) != SOFA and "sofa" not in store[part]:
                garbage.add(part)
                queue.append(part)
    for sofa, members in store.members.items():
        garbage -= members - store.removed.get(sofa, set())
    kept = [key for key in (*store.places, *store.new) if key not in garbage] if garbage else []
    while kept:
        kept = sorted(garbage.intersection(_possible_references(store, kept, schema)))
        garbage.difference_update(kept)
    return garbage


def _possible_references(store: FileStore, keys: list[Key], schema: Schema) -> Iterator[Key]:
    known = _NEVER_REFERENCES | set(schema.primitives)
    for key, features in _features(store, keys):
        skipped = known if store.type_of(key).startswith(schema.packages) else _NEVER_REFERENCES
        for name in features.keys() - skipped:
            yield from (word.lstrip("0") or NULL for word in features[name].split())


def _features(store: FileStore, keys: list[Key]) -> Iterator[tuple[Key, Features]]:
    """Those that were not read yet are not kept, as they may be all of a large file."""
    yield from ((key, store[key]) for key in keys if key in store)
    unread = [key for key in keys if key not in store]
    for first in range(0, len(unread), _BATCH):
        batch = unread[first : first + _BATCH]
        yield from zip(batch, store.source.read([store.places[key] for key in batch]), strict=True)
