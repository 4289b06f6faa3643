"""Readings and chains in the types of Apache cTAKES."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any

from cas_annotators.dialects import provenance, types
from cas_annotators.dialects.base import Dialect, connect, in_text_order
from cas_annotators.dialects.mentions import (
    CONCEPTS,
    STATUS,
    TYPE_OF,
    UNKNOWN_TYPE,
    add_concepts,
    read_mention,
    read_status,
    select_mentions,
    status_features,
)
from cas_annotators.dialects.relations import argument, ends, relate
from cas_annotators.note import Chain, Kind, Member, Mention, Reading, Span, Status
from cas_annotators.xmi.store import Features, Key, Layer, Store, View

_PARTS = "originalText"
_BROADER = "broader"
_SPAN = "span"
_TECHNIQUE = "discoveryTechnique"
_OURS = "3"  # on a relation, no stock component sets this
_IDENTITY = {"category": "Identity", _TECHNIQUE: _OURS}
_CLUSTER_MEMBER = {"category": "CoreferenceClusterMember", _TECHNIQUE: _OURS}
# Those that every type of mention has.
_PORTABLE = frozenset(
    {"sofa", "begin", "end", "id", "typeID", "segmentID", "sentenceID", "confidence", _TECHNIQUE, _PARTS, CONCEPTS}
).union(STATUS)


class Ctakes(Dialect):
    """cTAKES 3.2 to 6.0, YTEX and forks."""

    PACKAGES = tuple(f"{types.CTAKES}.{name}" for name in ("refsem", "relation", "textsem", "util"))

    def __init__(self, store: Store, view: View, *, has_markables: bool = True) -> None:
        """The type system of cTAKES 3.1 has no markables, and a new type would make a Cas outgrow it."""
        super().__init__(store, view)
        self._has_markables = has_markables

    def _entity_keys(self) -> list[Key]:
        return select_mentions(self.store, self.view)

    def _read_entity(self, key: Key) -> Mention | None:
        mention = read_mention(self.store, self.view, key)
        if not mention or _PARTS not in self.store[key] or provenance.TEXT not in (fields := self._pairs(key)):
            return mention
        kind = provenance.kind(fields.get(provenance.KIND), mention.kind)
        concepts = tuple(replace(concept, broader=_BROADER in fields) for concept in mention.concepts)
        mention = replace(mention, kind=kind, concepts=concepts)
        return provenance.restore(mention, fields, self.store[key].get("confidence"), self.view.offsets)

    def _reading_keys(self) -> set[Key]:
        return {key for key in self._entity_keys() if provenance.TEXT in self._pairs(key)}

    def _add_reading(self, reading: Reading) -> Key:
        type_name, type_id = TYPE_OF.get(reading.kind, UNKNOWN_TYPE)
        features = {
            **self.view.on(reading.begin, reading.end),
            "id": "0",
            "typeID": type_id,
            _TECHNIQUE: _OURS,
            "confidence": str(round(float(reading.confidence), 4)),
            **status_features(reading.status),
            **self._describe(reading, self._source_tokens(reading)),
        }
        return self.store.make(type_name, features, self.view)

    def _update_reading(self, key: Key, reading: Reading) -> None:
        type_name, type_id = TYPE_OF.get(reading.kind, UNKNOWN_TYPE)
        parts = self.store.references(self.store[key].get(_PARTS))
        self.store.change(key, {"typeID": type_id, **self._describe(reading, parts)})
        if type_name != self.store.type_of(key):
            self.store.retype(key, self.view, type_name, _PORTABLE)

    def _describe(self, reading: Reading, parts: list[Key]) -> Features:
        """The reading's concepts, and as its `originalText`, `parts` and the pairs that they do not hold yet."""
        fields = provenance.describe(reading, self.view.offsets)
        if any(concept.broader for concept in reading.concepts):
            fields[_BROADER] = True
        for pair in parts:
            if self.store.type_of(pair) == types.PAIR and (name := self.store[pair].get("attribute", "")) in fields:
                value = _spell(fields.pop(name))
                if value != self.store[pair].get("value"):
                    self.store.change(pair, {"value": value})
        return {_PARTS: " ".join(parts + self._new_pairs(fields)), **add_concepts(self.store, reading.concepts)}

    def _source_tokens(self, reading: Reading) -> list[Key]:
        """The tokens that its pieces touch; a piece may be part of one, as in "hypo- or hyperglycemia"."""
        touched = dict.fromkeys(key for piece in reading.fragments for key in self._tokens.touching(*piece))
        return [key for key in touched if self.store.type_of(key) != types.NEWLINE]

    def _read_chains(self) -> Iterator[Chain]:
        store, view = self.store, self.view
        links = [ends(store, link) for link in store.select(view, {types.LINK})]
        # A cluster of ours says no more than its links do.
        clusters = (store[key] for key in store.select(view, {types.CLUSTER}) if store[key].get(_TECHNIQUE) != _OURS)
        joined = [
            *links,
            *([argument(store, key) for key in store.references(each.get("members"))] for each in clusters),
        ]
        spans = {key: span for key in {key for link in joined for key in link} if (span := view.span(store[key]))}
        for group in connect([key for key in link if key in spans] for link in joined):
            pairs = list(map(self._pairs, group))
            members = in_text_order(map(self._member, group, map(spans.__getitem__, group), pairs))
            if any(map(_is_our_markable, pairs)):
                yield Chain(members, method=provenance.method([each.get(provenance.METHOD) for each in pairs], members))
            else:
                yield Chain(members, upstream=True)

    def _member(self, markable: Key, span: Span, fields: dict[str, str]) -> Member:
        features, is_ours = self.store[markable], _is_our_markable(fields)
        held = self.store.references(features.get(_PARTS))
        mention = next(filter(None, map(self._stored.get, [*held, markable])), None)
        if not mention and provenance.RULE not in fields:
            mention = self._head_mention(*span)
        if not mention:
            begin, end = provenance.span(fields[_SPAN], self.view.offsets) if _SPAN in fields else span
            kind = provenance.kind(fields.get(provenance.KIND), Kind.OTHER)
            status = read_status(*map(features.get, STATUS))
            # The polarity of a mention that we found is ours, and no statement of the upstream tool.
            mention = Mention(begin=begin, end=end, kind=kind, status=_unstated(status) if is_ours else status)
        confidence = provenance.restore_confidence(features.get("confidence")) if is_ours else None
        return Member(*span, mention, fields.get(provenance.RULE, ""), confidence)

    def _head_mention(self, begin: int, end: int) -> Mention | None:
        """The mention that a markable of cTAKES stands for: the longest on its head word or, unparsed, on its span."""
        store = self.store
        words = {key: store[key] for key in self._nodes.inside(begin, end) if int(store[key].get("id", 0))}
        heads = [node for node in words.values() if store.reference(node.get("head")) not in words]
        first, last = (heads and self.view.span(heads[-1])) or (begin, end)
        covering = [m for m in self._upstream.overlapping(first, last) if m.begin <= first and last <= m.end <= end]
        return max(covering, key=lambda mention: mention.end - mention.begin, default=None)

    def _add_chain(self, chain: Chain) -> None:
        store, view = self.store, self.view
        markables = [self._add_markable(member, chain.method) for member in chain.members]
        for antecedent, anaphor in pairwise(markables):
            relate(store, view, types.LINK, _IDENTITY, {"Antecedent": antecedent, "Anaphor": anaphor})
        # What cTAKES' own module writes. Its HTML writers fail on a member that covers no word of the parse.
        parsed = [key for key, m in zip(markables, chain.members, strict=True) if self._nodes.inside(m.begin, m.end)]
        if len(parsed) > 1 and self._has_markables:
            cluster = store.make(types.CLUSTER, {**_IDENTITY, "members": " ".join(parsed)}, view)
            for markable in parsed[1:]:
                store.make(types.CLUSTER_MEMBER, {**_CLUSTER_MEMBER, "cluster": cluster, "mention": markable}, view)

    def _add_markable(self, member: Member, method: str) -> Key:
        mention, held = member.mention, self.key(member.mention)
        fields: dict[str, Any] = {provenance.RULE: member.rule}
        if not held:
            fields[provenance.KIND] = mention.kind.value
            if (mention.begin, mention.end) != (member.begin, member.end):
                fields[_SPAN] = self.view.offsets.to_xmi(mention.begin, mention.end)
        if method != "default":
            fields[provenance.METHOD] = method
        features = {**self.view.on(member.begin, member.end), "typeID": "0", _TECHNIQUE: _OURS}
        if member.confidence is not None:
            features["confidence"] = str(provenance.describe_confidence(member.confidence))
        features |= status_features(mention.status)
        features[_PARTS] = " ".join([held, *self._new_pairs(fields)]).lstrip()
        return self.store.make(types.MARKABLE if self._has_markables else types.IDENTIFIED, features, self.view)

    def _remove_chains(self) -> None:
        store, view = self.store, self.view
        markables = store.select(view, {types.MARKABLE, types.IDENTIFIED})
        relations = store.select(view, {types.LINK, types.CLUSTER, types.CLUSTER_MEMBER})
        store.remove(view, [key for key in markables if _is_our_markable(self._pairs(key))])
        store.remove(view, [key for key in relations if store[key].get(_TECHNIQUE) == _OURS])

    def _pairs(self, key: Key) -> dict[str, str]:
        store = self.store
        pairs = [store[part] for part in store.references(store[key].get(_PARTS)) if store.type_of(part) == types.PAIR]
        return {pair.get("attribute", ""): pair.get("value", "") for pair in pairs}

    def _new_pairs(self, fields: dict[str, Any]) -> list[Key]:
        make = self.store.make
        return [make(types.PAIR, {"attribute": name, "value": _spell(value)}) for name, value in fields.items()]

    @cached_property
    def _tokens(self) -> Layer:
        return self.store.layer(self.view, types.TOKENS)

    @cached_property
    def _nodes(self) -> Layer:
        return self.store.layer(self.view, {types.NODE})


@lru_cache(maxsize=256)
def _unstated(status: Status) -> Status:
    return replace(status, stated=False)


def _spell(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _is_our_markable(pairs: dict[str, str]) -> bool:
    return provenance.RULE in pairs and provenance.TEXT not in pairs
