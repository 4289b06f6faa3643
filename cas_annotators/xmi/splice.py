"""Put the changes to a document's Cas into its original bytes. Every other byte stays as it was."""

import re
from collections.abc import Collection, Iterable, Iterator

from cassis.cas import Sofa
from cassis.typesystem import FeatureStructure

from cas_annotators.errors import InputError
from cas_annotators.xmi.document import Document
from cas_annotators.xmi.names import ID, package_of
from cas_annotators.xmi.source import check_limits
from cas_annotators.xmi.structures import reachable
from cas_annotators.xmi.writer import Writer

Edit = tuple[int, int, str]  # the begin and end of what is replaced, and the new text

_LONGEST_INDENT = 16
_SOFA = "uima.cas.Sofa"
_VIEW = "uima.cas.View"
_PLAIN_NAME = re.compile(r"\w+", re.ASCII)
_ATTRIBUTE = re.compile(r"""\s([^\s=]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""")


def splice(document: Document, packages: Iterable[str], changed: Collection[FeatureStructure] = ()) -> bytes:
    """The file with what was added to its Cas, without what was removed, and with `changed` structures rewritten.

    `packages` are those whose namespaces are declared if anything is written.
    """
    source = document.source
    added, removed = _index_changes(document)
    sofas = [sofa for sofa in document.cas.sofas if sofa.sofaString != document.texts.get(sofa.xmiID)]
    if not (added or removed or changed or sofas):
        return source.encode(source.text)

    writer = Writer(source, packages)
    known = document.places
    fresh = reachable([*changed, *(fs for structures in added.values() for fs in structures)], skip=document.loaded)
    # What refers to a structure that changed its type still holds the old object, under the same id.
    current = {fs.xmiID: fs for fs in (*fresh, *changed)}
    new = {key: writer.structure(fs) for key, fs in current.items() if key is not None and key not in known}
    new |= {sofa.xmiID: _sofa(document, writer, sofa) for sofa in sofas if sofa.xmiID not in known}
    replaced = {known[sofa.xmiID]: _sofa(document, writer, sofa) for sofa in sofas if sofa.xmiID in known}
    replaced |= {known[fs.xmiID]: _rewrite(document, writer, fs) for fs in changed if fs.xmiID in known}
    replaced |= {known[key]: "" for key in _garbage(document, removed, fresh)}

    root = source.root
    # Java UIMA wants a view's members to stand before it.
    anchor = source.extent(min(document.view_places)).begin if document.view_places else root.end
    indent = source.text[_skip_space_before(source.text, anchor) : anchor][-_LONGEST_INDENT:]
    edits: list[Edit] = [(anchor, anchor, "".join(new[key] + indent for key in sorted(new)))]
    for place, text in replaced.items():
        begin, _, end = source.extent(place)
        edits.append((begin if text else _skip_space_before(source.text, begin), end, text))
    edits += _view_edits(document, writer, added, removed, indent)
    edits.append((root.content - 1, root.content - 1, writer.declarations))
    data = source.encode(_apply(source.text, edits))
    try:
        check_limits(data)  # what we write, we must be able to read
    except InputError as error:
        raise InputError(f"once enriched, {error}") from None
    return data


def _index_changes(document: Document) -> tuple[dict[int, list[FeatureStructure]], dict[int, set[int]]]:
    """By the id of each view's sofa: the structures that joined the view, and the ids of those that left it."""
    added, removed = {}, {}
    for view in document.cas.views:
        sofa = view.sofa.xmiID
        now = {fs.xmiID: fs for fs in view.get_all_fs()}
        if keys := now.keys() - document.members[sofa]:
            added[sofa] = [now[key] for key in sorted(keys)]
        if keys := document.indexed[sofa] - now.keys():
            removed[sofa] = keys
    return added, removed


def _sofa(document: Document, writer: Writer, sofa: Sofa) -> str:
    features = {"sofaNum": str(sofa.sofaNum), "sofaID": sofa.sofaID, "mimeType": sofa.mimeType}
    if sofa.xmiID in document.places:
        features = document.features(sofa.xmiID)
        del features[ID]
    return writer.element(_SOFA, (features | {"sofaString": sofa.sofaString}).items(), sofa.xmiID)


def _rewrite(document: Document, writer: Writer, fs: FeatureStructure) -> str:
    """Features that another tool set on `fs` stay, and so then does the type that has them."""
    stated = document.features(fs.xmiID).items()
    foreign = [(name, value) for name, value in stated if _PLAIN_NAME.fullmatch(name) and not fs.type.get_feature(name)]
    namespace, _, name = document.tag(fs.xmiID)[1:].partition("}")
    return writer.structure(fs, foreign, f"{package_of(namespace)}.{name}" if foreign else "")


def _garbage(document: Document, removed: dict[int, set[int]], fresh: list[FeatureStructure]) -> set[int]:
    """The removed structures and their parts, less any that something else may refer to.

    With no descriptor, any number in a feature may be a reference. What is spared stays in the file, in no index.
    """
    if not removed:
        return set()
    seeds = [document.loaded[key] for keys in removed.values() for key in keys]
    parts = [fs for fs in reachable(seeds) if not hasattr(fs, "sofa")]
    garbage = {fs.xmiID for fs in (*seeds, *parts)} & document.places.keys()
    for sofa, members in document.members.items():
        garbage -= members - removed.get(sofa, set())
    garbage -= {fs.xmiID for fs in reachable(fresh)}
    kept = [key for key in document.places if key not in garbage]
    while kept:
        kept = sorted(garbage.intersection(_possible_references(document, kept)))
        garbage.difference_update(kept)
    return garbage


def _possible_references(document: Document, keys: list[int]) -> Iterator[int]:
    for key, features in zip(keys, document.source.read([document.places[key] for key in keys]), strict=True):
        known = document.primitives(key)
        for name, value in features.items():
            if name not in known and name not in (ID, "begin", "end", "sofaString"):
                yield from (int(word) for word in value.split() if word.isdecimal() and len(word) < 20)


def _view_edits(
    document: Document,
    writer: Writer,
    added: dict[int, list[FeatureStructure]],
    removed: dict[int, set[int]],
    indent: str,
) -> Iterator[Edit]:
    """A view may have any number of `View` elements. New members go in its last, the only one that cassis reads."""
    pending = {sofa: [str(fs.xmiID) for fs in structures] for sofa, structures in added.items()}
    for place, sofa in reversed(document.view_places.items()):
        joining, leaving = pending.pop(sofa, []), removed.get(sofa, set())
        if not (joining or leaving):
            continue
        begin, content, end = document.source.extent(place)
        attributes = _ATTRIBUTE.finditer(document.source.text, begin, content)
        members = next((match for match in attributes if match[1] == "members"), None)
        if members and not leaving:
            position = members.end() - 1
            yield position, position, " " * bool(members[2] or members[3]) + " ".join(joining)
        else:
            old = next(document.source.read([place])).get("members", "").split()
            yield begin, end, _view(writer, sofa, [key for key in old if int(key) not in leaving] + joining)
    end = document.source.root.end
    yield end, end, "".join(_view(writer, sofa, members) + indent for sofa, members in pending.items())


def _view(writer: Writer, sofa: int, members: list[str]) -> str:
    return writer.element(_VIEW, [("sofa", str(sofa)), ("members", " ".join(members))])


def _skip_space_before(text: str, position: int) -> int:
    while text[position - 1] in " \t\r\n":
        position -= 1
    return position


def _apply(text: str, edits: list[Edit]) -> str:
    pieces, position = [], 0
    for begin, end, replacement in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [text[position:begin], replacement]
        position = end
    return "".join([*pieces, text[position:]])
