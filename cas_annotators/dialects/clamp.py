"""Readings and chains in the types of CLAMP."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from cas_annotators.dialects import provenance, types
from cas_annotators.dialects.base import Dialect, connect, in_text_order
from cas_annotators.dialects.mentions import CUI, STATUS, read_status, status_values
from cas_annotators.note import Chain, Concept, Kind, Member, Mention, Reading, Span, Status
from cas_annotators.xmi.store import Features, Key

_TAG = "semanticTag"
_CONJUNCT = "conjunctOf"
_COREFERS = "corefersWith"
_FOUND_BY = "foundBy"
_US = "cas-annotators"
_NAME = "umlsCuiDesc"

# The kinds that each semantic tag may stand for; an upstream entity has the first.
_KINDS = {
    "problem": (Kind.DISORDER, Kind.FINDING),
    "drug": (Kind.DRUG,),
    "treatment": (Kind.TREATMENT, Kind.PROCEDURE, Kind.DRUG),
    "test": (Kind.TEST, Kind.LAB, Kind.PROCEDURE),
    "BDL": (Kind.ANATOMY,),
    "problem::BODYLOC": (Kind.ANATOMY,),
    "bodyloc": (Kind.ANATOMY,),
}
_MODIFIER = re.compile(r".*::.*|DDF-.*|NEG|UNC|CON|COU|SEV|SUB|GEN|labvalue|temporal")
# What an entity's assertion, or the tag of a modifier related to it, says of it.
_STATED: dict[str, dict[str, Any]] = {
    "absent": {"negated": True},
    "NEG": {"negated": True},
    "possible": {"uncertain": True},
    "UNC": {"uncertain": True},
    "conditional": {"conditional": True},
    "hypothetical": {"conditional": True},
}
_CODES = re.compile(r"(\w+)=?\[([^\]]*)")
_CODE = re.compile(r"[^\s,]+")


class _Relation(NamedTuple):
    key: Key
    tag: str
    source: Key
    target: Key


class Clamp(Dialect):
    """CLAMP, whose entities hold whatever else there is to say in a JSON `attribute`."""

    PACKAGES = (types.CLAMP,)

    def _entity_keys(self) -> Iterable[Key]:
        """Some of CLAMP's entities are in no index, and are reached through a relation."""
        related = (key for relation in self._upstream_relations for key in (relation.source, relation.target))
        loose = (key for key in related if provenance.TEXT not in _attribute(self.store[key]))
        return dict.fromkeys([*self._entities, *loose])

    def _read_entity(self, key: Key) -> Mention | None:
        features = self.store[key]
        fields, tag, span = _attribute(features), features.get(_TAG, ""), self.view.span(features)
        is_reading = provenance.TEXT in fields
        if not span or (not is_reading and (_FOUND_BY in fields or (tag not in _KINDS and _MODIFIER.fullmatch(tag)))):
            return None
        kinds = _KINDS.get(tag, (Kind.OTHER,))
        stated = provenance.kind(fields.get(provenance.KIND), kinds[0]) if is_reading else kinds[0]
        if is_reading and "concepts" in fields:
            concepts = provenance.restore_concepts(fields["concepts"])
        else:
            concepts = _concepts(features.get("cui", ""), str(fields.get(_NAME) or ""))
        mention = Mention(
            begin=span[0],
            end=span[1],
            kind=stated if stated in kinds or tag not in _KINDS else kinds[0],
            status=self._status(key, fields),
            concepts=concepts,
            key=int(key),
            tag=tag,
        )
        if is_reading:
            return provenance.restore(mention, fields, fields.get(provenance.CONFIDENCE), self.view.offsets)
        return mention

    def _status(self, key: Key, fields: dict[str, Any]) -> Status:
        values = [None if (value := fields.get(name)) is None else str(value) for name in STATUS]
        status = read_status(*values)
        for said in (self.store[key].get("assertion"), *self._modifiers.get(key, ())):
            if said in _STATED:
                status = replace(status, **_STATED[said])
        return status

    @cached_property
    def _entities(self) -> list[Key]:
        return self.store.select(self.view, {types.CLAMP_ENTITY})

    @cached_property
    def _relations(self) -> list[_Relation]:
        """Those between two annotations."""
        store, follow = self.store, self.store.reference
        stated = ((key, store[key]) for key in store.select(self.view, {types.CLAMP_RELATION}))
        found = (_Relation(key, f.get(_TAG, ""), follow(f.get("entFrom")), follow(f.get("entTo"))) for key, f in stated)
        return [relation for relation in found if "sofa" in store[relation.source] and "sofa" in store[relation.target]]

    @cached_property
    def _upstream_relations(self) -> list[_Relation]:
        return [relation for relation in self._relations if relation.tag not in (_CONJUNCT, _COREFERS)]

    @cached_property
    def _modifiers(self) -> dict[Key, list[str]]:
        tags: dict[Key, list[str]] = {}
        for _, _, entity, modifier in self._upstream_relations:
            tags.setdefault(entity, []).append(self.store[modifier].get(_TAG, "").rpartition("::")[2])
        return tags

    def _reading_keys(self) -> set[Key]:
        return {key for key in self._entities if provenance.TEXT in _attribute(self.store[key])}

    def _add_reading(self, reading: Reading) -> Key:
        source = self._upstream.source_of(reading)
        fields = provenance.describe(reading, self.view.offsets)
        fields[provenance.CONFIDENCE] = round(float(reading.confidence), 4)
        key = self._add_entity(reading, source.tag if source else self._tag_for(reading), fields)
        if reading.concepts:
            self.store.change(key, _with_concepts(_attribute(self.store[key]), reading.concepts))
        if source:
            self.store.make(
                types.CLAMP_RELATION, {"entFrom": key, "entTo": self.key(source), _TAG: _CONJUNCT}, self.view
            )
        return key

    def _update_reading(self, key: Key, reading: Reading) -> None:
        tag = self.store[key].get(_TAG, "")
        is_custom = tag not in (*_KINDS, Kind.OTHER.value)
        if not is_custom and reading.kind not in (Kind.OTHER, *_KINDS.get(tag, ())):
            self.store.change(key, {_TAG: self._tag_for(reading)})
        fields = _attribute(self.store[key]) | provenance.describe(reading, self.view.offsets)
        self.store.change(key, _with_concepts(fields, reading.concepts))

    def _remove_readings(self, keys: set[Key]) -> None:
        self.store.remove(self.view, [r.key for r in self._relations if r.tag == _CONJUNCT and r.source in keys])
        super()._remove_readings(keys)

    def _tag_for(self, reading: Reading) -> str:
        """A tag that fits the reading's kind: if possible, that of an entity on its words, the last first."""
        near = [mention.tag for mention in reversed(self._upstream.overlapping(reading.begin, reading.end))]
        return next((tag for tag in (*near, *_KINDS) if reading.kind in _KINDS.get(tag, ())), Kind.OTHER.value)

    def _add_entity(self, mention: Mention, tag: str, fields: dict[str, Any]) -> Key:
        fields |= status_values(mention.status)
        features = self.view.on(mention.begin, mention.end)
        features[_TAG] = tag
        features["assertion"] = "absent" if fields.pop("polarity") < 0 else "present"
        features["attribute"] = json.dumps(fields)
        return self.store.make(types.CLAMP_ENTITY, features, self.view)

    def _read_chains(self) -> Iterator[Chain]:
        store, view = self.store, self.view
        links = [relation for relation in self._relations if relation.tag == _COREFERS]
        spans = {key: span for link in links for key in (link.source, link.target) if (span := view.span(store[key]))}
        said = {link: _attribute(store[link.key]) for link in links if link.source in spans and link.target in spans}
        # What is stored of each member: on the link from it or, for the first, on the link to it.
        fields_of = {link.target: {"from": fields.get("to")} for link, fields in said.items()}
        fields_of |= {link.source: fields for link, fields in said.items()}
        for group in connect((link.target, link.source) for link in said):
            members = in_text_order([self._member(key, spans[key], fields_of[key]) for key in group])
            methods = [fields_of[key].get(provenance.METHOD) for key in group]
            yield Chain(members, method=provenance.method(methods, members))

    def _member(self, key: Key, span: Span, link: dict[str, Any]) -> Member:
        mention = self._stored.get(key)
        if not mention:
            fields = _attribute(self.store[key])
            kind = provenance.kind(fields.get(provenance.KIND, self.store[key].get(_TAG)), Kind.OTHER)
            mention = Mention(begin=span[0], end=span[1], kind=kind, status=self._status(key, fields))
        begin, end = provenance.span(link["from"], self.view.offsets) if link.get("from") else span
        confidence = provenance.restore_confidence(link.get(provenance.CONFIDENCE))
        return Member(begin, end, mention, str(link.get(provenance.RULE) or ""), confidence)

    def _add_chain(self, chain: Chain) -> None:
        entities = [(member, self._entity_for(member.mention)) for member in chain.members]
        for (before, antecedent), (member, anaphor) in pairwise(entities):
            fields: dict[str, Any] = {provenance.RULE: member.rule}
            if member.confidence is not None:
                fields[provenance.CONFIDENCE] = provenance.describe_confidence(member.confidence)
            if chain.method != "default":
                fields[provenance.METHOD] = chain.method
            for side, each in (("from", member), ("to", before)):
                if (each.begin, each.end) != (each.mention.begin, each.mention.end):
                    fields[side] = self.view.offsets.to_xmi(each.begin, each.end)
            features = {"entFrom": anaphor, "entTo": antecedent, _TAG: _COREFERS, "attribute": json.dumps(fields)}
            self.store.make(types.CLAMP_RELATION, features, self.view)

    def _entity_for(self, mention: Mention) -> Key:
        """A phrase that CLAMP did not mark ("the lesion") is not tagged `problem`, which would add to their count."""
        tag = mention.kind.value if mention.kind in (Kind.PERSON, Kind.PRONOUN) else "markable"
        return self.key(mention) or self._add_entity(
            mention, tag, {_FOUND_BY: _US, provenance.KIND: mention.kind.value}
        )

    def _remove_chains(self) -> None:
        self.store.remove(self.view, [relation.key for relation in self._relations if relation.tag == _COREFERS])
        self.store.remove(self.view, [key for key in self._entities if _FOUND_BY in _attribute(self.store[key])])


def _attribute(features: Features) -> dict[str, Any]:
    """The object in a structure's `attribute`. It is shared, so it must not be changed."""
    return _object(features.get("attribute", ""))


@lru_cache(maxsize=2048)
def _object(attribute: str) -> dict[str, Any]:
    """A pipeline may put any text in `attribute`; only a JSON object means something to us."""
    try:
        fields = json.loads(attribute)
    except (ValueError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) else {}


@lru_cache(maxsize=10_000)
def _concepts(stated: str, name: str) -> tuple[Concept, ...]:
    """From a `cui` such as "C0004057, RxNorm=[1191], Generic=[1191]". The codes and the name are the first CUI's."""
    cuis = list(dict.fromkeys(CUI.findall(stated)))
    codes = [(scheme, code) for scheme, listed in _CODES.findall(stated) for code in _CODE.findall(listed)]
    first = Concept(cuis[0] if cuis else "", name=name).with_codes(code for code in codes if code[1] != "null")
    return (first, *map(Concept, cuis[1:])) if first.id else ()


def _with_concepts(fields: dict[str, Any], concepts: tuple[Concept, ...]) -> Features:
    attribute = json.dumps(fields | {_NAME: concepts[0].name, "concepts": provenance.describe_concepts(concepts)})
    return {"attribute": attribute, "cui": concepts[0].cui} if concepts[0].cui else {"attribute": attribute}
