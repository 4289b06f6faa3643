"""Readings and chains in the types of CLAMP."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any

from cassis.typesystem import FeatureStructure

from cas_annotators.dialects import provenance, types
from cas_annotators.dialects.base import Dialect, chain_of, connect, in_text_order
from cas_annotators.dialects.mentions import CUI, read_status, status_features
from cas_annotators.note import Chain, Concept, Kind, Member, Mention, Reading, Status
from cas_annotators.xmi.structures import select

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
_CODE = re.compile(r"(\w+)=?\[(\w+)")


class Clamp(Dialect):
    """CLAMP, whose entities hold whatever else there is to say in a JSON `attribute`."""

    PACKAGES = (types.CLAMP,)

    def _entities(self) -> Iterable[FeatureStructure]:
        """Some of CLAMP's entities are in no index, and are reached through a relation."""
        entities = {fs.xmiID: fs for fs in select(self.cas, types.CLAMP_ENTITY)}
        for fs in (fs for pair in self._upstream_relations for fs in pair if fs.xmiID not in entities):
            if provenance.TEXT not in _attribute(fs):
                entities[fs.xmiID] = fs
        return entities.values()

    def _interpret(self, fs: FeatureStructure) -> Mention | None:
        fields, tag = _attribute(fs), fs.semanticTag or ""
        is_reading = provenance.TEXT in fields
        if not is_reading and (_FOUND_BY in fields or (tag not in _KINDS and _MODIFIER.fullmatch(tag))):
            return None
        kinds = _KINDS.get(tag, (Kind.OTHER,))
        stated = provenance.kind(fields.get(provenance.KIND), kinds[0]) if is_reading else kinds[0]
        begin, end = self.span(fs)
        mention = Mention(
            begin=begin,
            end=end,
            kind=stated if stated in kinds or tag not in _KINDS else kinds[0],
            status=self._status(fs, fields),
            concepts=_concepts(fs, fields),
            key=fs.xmiID,
            tag=tag,
        )
        return provenance.restore(mention, fields, fields.get("confidence"), self.offsets) if is_reading else mention

    def _status(self, fs: FeatureStructure, fields: dict[str, Any]) -> Status:
        status = read_status(fields.get)
        for said in (fs.assertion, *self._modifiers.get(fs.xmiID, ())):
            if said in _STATED:
                status = replace(status, **_STATED[said])
        return status

    @cached_property
    def _upstream_relations(self) -> list[tuple[FeatureStructure, FeatureStructure]]:
        relations = (fs for fs in self._relations() if fs.semanticTag not in (_CONJUNCT, _COREFERS))
        return [(relation.entFrom, relation.entTo) for relation in relations]

    @cached_property
    def _modifiers(self) -> dict[int, list[str]]:
        tags: dict[int, list[str]] = {}
        for entity, modifier in self._upstream_relations:
            tags.setdefault(entity.xmiID, []).append((modifier.semanticTag or "").rpartition("::")[2])
        return tags

    def _relations(self, tag: str | None = None) -> list[FeatureStructure]:
        return [
            fs
            for fs in select(self.cas, types.CLAMP_RELATION)
            if tag in (None, fs.semanticTag) and hasattr(fs.entFrom, "assertion") and hasattr(fs.entTo, "assertion")
        ]

    def _add_reading(self, reading: Reading) -> FeatureStructure:
        source = self.upstream.source_of(reading)
        fields = provenance.describe(reading, self.offsets) | {"confidence": round(float(reading.confidence), 4)}
        fs = self._add_entity(reading, source.tag if source else self._tag_for(reading), fields)
        _set_concepts(fs, reading.concepts)
        if source:
            self.add(types.CLAMP_RELATION, entFrom=fs, entTo=self.structures[source.key], semanticTag=_CONJUNCT)
        return fs

    def _update_reading(self, fs: FeatureStructure, reading: Reading) -> FeatureStructure:
        is_custom = fs.semanticTag not in (*_KINDS, Kind.OTHER.value)
        if not is_custom and reading.kind not in (Kind.OTHER, *_KINDS.get(fs.semanticTag, ())):
            fs.semanticTag = self._tag_for(reading)
        fs.attribute = json.dumps(_attribute(fs) | provenance.describe(reading, self.offsets))
        _set_concepts(fs, reading.concepts)
        return fs

    def remove_readings(self, readings: Sequence[Reading]) -> None:
        keys = {reading.key for reading in readings}
        for relation in self._relations(_CONJUNCT):
            if relation.entFrom.xmiID in keys:
                self.cas.remove(relation)
        super().remove_readings(readings)

    def _tag_for(self, reading: Reading) -> str:
        """A tag that fits the reading's kind: if possible, that of an entity on its words, the last first."""
        near = [mention.tag for mention in reversed(self.upstream.overlapping(reading.begin, reading.end))]
        return next((tag for tag in (*near, *_KINDS) if reading.kind in _KINDS.get(tag, ())), Kind.OTHER.value)

    def _add_entity(self, mention: Mention, tag: str, fields: dict[str, Any]) -> FeatureStructure:
        status = status_features(mention.status)
        del status["polarity"]
        return self.add(
            types.CLAMP_ENTITY,
            begin=mention.begin,
            end=mention.end,
            semanticTag=tag,
            assertion="absent" if mention.status.negated else "present",
            attribute=json.dumps(fields | status),
        )

    def _read_chains(self) -> tuple[Chain, ...]:
        links = [fs for fs in self._relations(_COREFERS) if self.fits(fs.entFrom) and self.fits(fs.entTo)]
        members = {fs.entTo.xmiID: self._member(fs.entTo, _attribute(fs).get("to"), "") for fs in links}
        for link in links:
            fields = _attribute(link)
            members[link.entFrom.xmiID] = self._member(link.entFrom, fields.get("from"), fields.get(provenance.RULE))
        groups = connect((link.entTo.xmiID, link.entFrom.xmiID) for link in links)
        return in_text_order(chain_of(members[key] for key in group) for group in groups)

    def _member(self, fs: FeatureStructure, phrase: object, rule: object) -> Member:
        mention = self.stored(fs)
        if not mention:
            fields = _attribute(fs)
            kind = provenance.kind(fields.get(provenance.KIND, fs.semanticTag), Kind.OTHER)
            mention = Mention(begin=fs.begin, end=fs.end, kind=kind, status=self._status(fs, fields))
        begin, end = provenance.span(phrase, self.offsets) if phrase else (mention.begin, mention.end)
        return Member(begin, end, mention, str(rule or ""))

    def _add_chain(self, chain: Chain) -> None:
        entities = [(member, self._entity_for(member.mention)) for member in chain.members]
        for (before, antecedent), (member, anaphor) in pairwise(entities):
            fields: dict[str, Any] = {provenance.RULE: member.rule}
            for side, each in (("from", member), ("to", before)):
                if (each.begin, each.end) != (each.mention.begin, each.mention.end):
                    fields[side] = self.offsets.to_xmi(each.begin, each.end)
            features = {"entFrom": anaphor, "entTo": antecedent, "attribute": json.dumps(fields)}
            self.add(types.CLAMP_RELATION, semanticTag=_COREFERS, **features)

    def _entity_for(self, mention: Mention) -> FeatureStructure:
        """A phrase that CLAMP did not mark ("the lesion") is not tagged `problem`, which would add to their count."""
        if mention.key is not None:
            return self.structures[mention.key]
        tag = mention.kind.value if mention.kind in (Kind.PERSON, Kind.PRONOUN) else "markable"
        return self._add_entity(mention, tag, {_FOUND_BY: _US, provenance.KIND: mention.kind.value})

    def _remove_chains(self) -> None:
        links = self._relations(_COREFERS)
        for fs in [*links, *(fs for fs in select(self.cas, types.CLAMP_ENTITY) if _FOUND_BY in _attribute(fs))]:
            self.cas.remove(fs)


def _attribute(fs: FeatureStructure) -> dict[str, Any]:
    """A pipeline may put any text in `attribute`; only a JSON object means something to us."""
    try:
        fields = json.loads(fs.attribute) if fs.attribute else None
    except (ValueError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) else {}


def _concepts(fs: FeatureStructure, fields: dict[str, Any]) -> tuple[Concept, ...]:
    if provenance.TEXT in fields and "concepts" in fields:
        return provenance.restore_concepts(fields["concepts"])
    if not fs.cui:
        return ()
    cuis, name = list(dict.fromkeys(CUI.findall(fs.cui))), str(fields.get(_NAME) or "")
    scheme, code = match.groups() if (match := _CODE.search(fs.cui)) else ("", "")
    first = Concept(cuis[0] if cuis else "", code, scheme, name)
    return (first, *(Concept(cui) for cui in cuis[1:])) if first.id else ()


def _set_concepts(fs: FeatureStructure, concepts: tuple[Concept, ...]) -> None:
    if concepts:
        fs.cui = concepts[0].cui or None
        fields = {_NAME: concepts[0].name, "concepts": provenance.describe_concepts(concepts)}
        fs.attribute = json.dumps(_attribute(fs) | fields)
