"""Tell which view of a Cas is the annotated one, and which tool wrote it."""

from dataclasses import replace

from cassis import Cas

from cas_annotators.dialects import types, view
from cas_annotators.dialects.base import Dialect, Layers
from cas_annotators.dialects.clamp import Clamp
from cas_annotators.dialects.ctakes import Ctakes
from cas_annotators.dialects.mentions import CONCEPTS, MENTION_TYPES, merge_concepts, select_mentions
from cas_annotators.errors import InputError
from cas_annotators.note import Note
from cas_annotators.xmi.document import Document
from cas_annotators.xmi.structures import reserve_ids, select, select_layer

MAX_CHARACTERS = 500_000

_INITIAL_VIEW = "_InitialView"
_LOADED = (
    *sorted(MENTION_TYPES),
    *(types.IDENTIFIED, types.MARKABLE, types.LINK, types.CLUSTER, types.CLUSTER_MEMBER, types.RELATION),
    *(types.CLAMP_ENTITY, types.CLAMP_RELATION),
)


def open_cas(cas: Cas) -> Dialect:
    """The dialect of a Cas that was loaded whole or built by hand."""
    reserve_ids(cas)
    if cas.get_sofa().sofaID in (_INITIAL_VIEW, view.NAME) or not cas.sofa_string:
        cas = _annotated_view(cas, select_layer)
    has = cas.typesystem.contains_type
    is_clamp = has(types.CLAMP_ENTITY) and (not has(types.MARKABLE) or _is_clamp(cas, _has_plain_tokens(cas)))
    return _open(cas, select_layer, is_clamp)


def open_file(data: bytes) -> tuple[Document, Dialect]:
    """An XMI file with just enough of it loaded for its dialect to read."""
    document = Document(data, types.stock())
    document.load(_LOADED)
    document.load_having(CONCEPTS, types.IDENTIFIED)
    cas = _annotated_view(document.cas, document.layer)
    hint = types.CLAMP in document.packages or document.has(types.TOKEN)
    return document, _open(cas, document.layer, _is_clamp(cas, hint))


def is_foreign(document: Document) -> bool:
    """Whether the file has a type system that is neither tool's, under which our types would not load."""
    packages = [name for name in document.packages if not name.startswith(("uima.cas", "uima.tcas", "org.apache.uima"))]
    return bool(packages) and not any(name.startswith((types.CTAKES, types.CLAMP)) for name in packages)


def full_note(dialect: Dialect) -> Note:
    """The note, its readings also having the concepts that a lookup found in the `Readings` view."""
    found = view.concepts(dialect)
    note = dialect.note()
    if not any(found.values()):
        return note
    readings = {r.key: replace(r, concepts=merge_concepts(r.concepts + found.get(r.key, ()))) for r in note.readings}
    chains = (
        replace(chain, members=tuple(replace(m, mention=readings.get(m.mention.key, m.mention)) for m in chain.members))
        for chain in note.chains
    )
    return replace(note, readings=tuple(readings.values()), chains=tuple(chains))


def read_note(cas: Cas) -> Note:
    """The text, mentions, readings and chains of a Cas."""
    return full_note(open_cas(cas))


def _open(cas: Cas, layers: Layers, is_clamp: bool) -> Dialect:
    if len(cas.sofa_string or "") > MAX_CHARACTERS:
        raise InputError(f"has a text longer than the limit of {MAX_CHARACTERS:,} characters")
    return Clamp(cas, layers) if is_clamp else Ctakes(cas, layers)


def _is_clamp(cas: Cas, hint: bool) -> bool:
    """Mentions decide. In a view with none, `hint` does."""
    return bool(select(cas, types.CLAMP_ENTITY)) or (hint and not select_mentions(cas))


def _has_plain_tokens(cas: Cas) -> bool:
    return any(token.type.name == types.TOKEN for token in select(cas, types.TOKEN))


def _annotated_view(cas: Cas, layers: Layers) -> Cas:
    """The view with the most mentions or, failing that, sentences; the first of equals."""
    views = [cas.get_view(sofa.sofaID) for sofa in cas.sofas if sofa.sofaString and sofa.sofaID != view.NAME]
    if len(views) < 2:
        return views[0] if views else cas.get_view(_INITIAL_VIEW)
    return max(
        views,
        key=lambda each: (
            len(select_mentions(each)) + len(select(each, types.CLAMP_ENTITY)),
            len(layers(each, types.SENTENCE).begins),
        ),
    )
