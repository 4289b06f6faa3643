"""Readings and chains in the types of Apache cTAKES."""

import json
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any

from cassis.typesystem import FeatureStructure

from cas_annotators.dialects import provenance, types
from cas_annotators.dialects.base import Dialect, chain_of, connect, in_text_order
from cas_annotators.dialects.mentions import (
    CONCEPTS,
    TYPE_OF,
    UNKNOWN_TYPE,
    read_mention,
    select_mentions,
    status_features,
)
from cas_annotators.note import Chain, Kind, Member, Mention, Reading
from cas_annotators.xmi.structures import ARRAY, LIST, Layer, collect, items, select

_OURS = 3  # a `discoveryTechnique` that cTAKES does not use
_IDENTITY = "Identity"
_BROADER = "broader"
_SPAN = "span"


class Ctakes(Dialect):
    """cTAKES 3.2 to 6.0, YTEX and forks."""

    PACKAGES = tuple(f"{types.CTAKES}.{name}" for name in ("refsem", "relation", "textsem", "util"))

    def _entities(self) -> Iterable[FeatureStructure]:
        return select_mentions(self.cas)

    def _interpret(self, fs: FeatureStructure) -> Mention | None:
        mention, fields = read_mention(fs), _pairs(fs)
        if provenance.TEXT not in fields:
            return mention
        kind = provenance.kind(fields.get(provenance.KIND), mention.kind)
        concepts = tuple(replace(concept, broader=_BROADER in fields) for concept in mention.concepts)
        mention = replace(mention, kind=kind, concepts=concepts)
        return provenance.restore(mention, fields, fs.confidence, self.offsets)

    def _add_reading(self, reading: Reading) -> FeatureStructure:
        name, type_id = TYPE_OF.get(reading.kind, UNKNOWN_TYPE)
        fs = self.add(
            name,
            begin=reading.begin,
            end=reading.end,
            id=0,
            typeID=type_id,
            discoveryTechnique=_OURS,
            confidence=round(float(reading.confidence), 4),
            **status_features(reading.status),
        )
        self._describe(fs, self._source_tokens(reading), reading)
        return fs

    def _update_reading(self, fs: FeatureStructure, reading: Reading) -> FeatureStructure:
        name, fs.typeID = TYPE_OF.get(reading.kind, UNKNOWN_TYPE)
        self._describe(fs, items(fs.originalText), reading)
        values = {f.name: value for f in fs.type.all_features if (value := getattr(fs, f.name)) is not None}
        type_ = types.require(self.cas.typesystem, name)
        if name == fs.type.name or not all(map(type_.get_feature, values)):
            return fs
        retyped = type_(xmiID=fs.xmiID, **values)
        self.cas.remove(fs)
        self.cas.add(retyped)
        return retyped

    def _describe(self, fs: FeatureStructure, parts: list[FeatureStructure], reading: Reading) -> None:
        """Set the reading's concepts, and its `originalText` to `parts` and the pairs that they do not hold yet."""
        fields = provenance.describe(reading, self.offsets)
        if any(concept.broader for concept in reading.concepts):
            fields[_BROADER] = True
        for pair in filter(_is_pair, parts):
            if pair.attribute in fields and (value := _spell(fields.pop(pair.attribute))) != pair.value:
                pair.value = value
                self.changed[pair.xmiID] = pair
        fs.originalText = self._collect(ARRAY, parts + self._new_pairs(fields))
        concepts = [
            self.make(
                types.UMLS_CONCEPT,
                cui=concept.cui,
                tui=tui,
                code=concept.code or None,
                codingScheme=concept.scheme or None,
                preferredText=concept.name or None,
            )
            for concept in reading.concepts
            for tui in concept.tuis or (None,)
        ]
        if concepts:
            setattr(fs, CONCEPTS, self._collect(ARRAY, concepts))

    def _source_tokens(self, reading: Reading) -> list[FeatureStructure]:
        """The tokens that its pieces touch; a piece may be part of one, as in "hypo- or hyperglycemia"."""
        touched = dict.fromkeys(index for piece in reading.fragments for index in self._tokens.touching(*piece))
        return [token for token in self._tokens.fetch(touched) if token.type.name != types.NEWLINE]

    def _read_chains(self) -> tuple[Chain, ...]:
        links = [_ends(link) for link in select(self.cas, types.LINK)]
        links += [[_argument(item) for item in items(fs.members)] for fs in select(self.cas, types.CLUSTER)]
        markables = {fs.xmiID: fs for link in links for fs in link if self.fits(fs)}
        groups = connect([fs.xmiID for fs in link if self.fits(fs)] for link in links)
        return in_text_order(
            chain_of(
                (self._member(markables[key]) for key in group),
                upstream=not any(_is_our_markable(markables[key]) for key in group),
            )
            for group in groups
        )

    def _member(self, markable: FeatureStructure) -> Member:
        fields = _pairs(markable)
        held = (self.stored(part) for part in items(markable.get("originalText")))
        mention = next(filter(None, held), None) or self.stored(markable)
        if not mention and provenance.RULE not in fields:
            mention = self._head_mention(markable)
        if not mention:
            whole = markable.begin, markable.end
            begin, end = provenance.span(fields[_SPAN], self.offsets) if _SPAN in fields else whole
            kind = provenance.kind(fields.get(provenance.KIND), Kind.OTHER)
            mention = Mention(begin=begin, end=end, kind=kind, status=read_mention(markable).status)
        return Member(markable.begin, markable.end, mention, fields.get(provenance.RULE) or "")

    def _head_mention(self, markable: FeatureStructure) -> Mention | None:
        """The mention that a markable of cTAKES stands for: the longest on its head word or, unparsed, on its span."""
        begin, end = markable.begin, markable.end
        words = [node for node in self._nodes.fetch(self._nodes.inside(begin, end)) if node.id]
        inside = {node.xmiID for node in words}
        heads = [node for node in words if not node.head or node.head.xmiID not in inside]
        if heads:
            begin, end = heads[-1].begin, heads[-1].end
        near = self.upstream.overlapping(begin, end)
        covering = [mention for mention in near if mention.begin <= begin and end <= mention.end <= markable.end]
        return max(covering, key=lambda mention: mention.end - mention.begin, default=None)

    def _add_chain(self, chain: Chain) -> None:
        markables = [self._add_markable(member) for member in chain.members]
        for antecedent, anaphor in pairwise(markables):
            ends = {"Antecedent": antecedent, "Anaphor": anaphor}
            self.relate(types.LINK, ends, category=_IDENTITY, discoveryTechnique=_OURS)
        self._add_cluster(markables)

    def _add_markable(self, member: Member) -> FeatureStructure:
        mention = member.mention
        fields: dict[str, Any] = {provenance.RULE: member.rule}
        if mention.key is None:
            fields[provenance.KIND] = mention.kind.value
            if (mention.begin, mention.end) != (member.begin, member.end):
                fields[_SPAN] = self.offsets.to_xmi(mention.begin, mention.end)
        held = [] if mention.key is None else [self.structures[mention.key]]
        return self.add(
            types.IDENTIFIED if self._predates_markables else types.MARKABLE,
            begin=member.begin,
            end=member.end,
            typeID=0,
            discoveryTechnique=_OURS,
            originalText=self._collect(ARRAY, held + self._new_pairs(fields)),
            **status_features(mention.status),
        )

    def _add_cluster(self, markables: list[FeatureStructure]) -> None:
        """What cTAKES' own module writes. Its HTML writers fail on a member that covers no word of the parse."""
        parsed = [fs for fs in markables if next(self._nodes.inside(fs.begin, fs.end), None) is not None]
        if len(parsed) < 2 or self._predates_markables:
            return
        members = self._collect(LIST, parsed)
        cluster = self.add(types.CLUSTER, category=_IDENTITY, discoveryTechnique=_OURS, members=members)
        for markable in parsed[1:]:
            features = {"category": "CoreferenceClusterMember", "cluster": cluster, "mention": markable}
            self.add(types.CLUSTER_MEMBER, discoveryTechnique=_OURS, **features)

    def _remove_chains(self) -> None:
        markables = list(filter(_is_our_markable, select(self.cas, types.IDENTIFIED)))
        relations = (fs for name in (types.LINK, types.CLUSTER, types.CLUSTER_MEMBER) for fs in select(self.cas, name))
        for fs in [*markables, *(fs for fs in relations if fs.discoveryTechnique == _OURS)]:
            self.cas.remove(fs)

    def _new_pairs(self, fields: dict[str, Any]) -> list[FeatureStructure]:
        return [self.make(types.PAIR, attribute=name, value=_spell(value)) for name, value in fields.items()]

    def _collect(self, name: str, members: list[FeatureStructure]) -> FeatureStructure:
        return collect(self.cas.typesystem.get_type(name), members)

    @cached_property
    def _predates_markables(self) -> bool:
        """Whether the Cas has the whole type system of cTAKES 3.1, which a new type would make it outgrow."""
        has = self.cas.typesystem.contains_type
        return has(f"{types.CTAKES}.refsem.Element") and not has(types.MARKABLE)

    @cached_property
    def _tokens(self) -> Layer:
        return self.layers(self.cas, types.TOKEN)

    @cached_property
    def _nodes(self) -> Layer:
        return self.layers(self.cas, types.NODE)


def _spell(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _is_pair(fs: FeatureStructure) -> bool:
    return bool(fs.type.name == types.PAIR)


def _pairs(fs: FeatureStructure) -> dict[str, str | None]:
    parts = getattr(fs, "originalText", None)
    return {part.attribute: part.value for part in items(parts) if _is_pair(part)} if parts else {}


def _is_our_markable(fs: FeatureStructure) -> bool:
    fields = _pairs(fs)
    return provenance.RULE in fields and provenance.TEXT not in fields


def _ends(relation: FeatureStructure) -> list[FeatureStructure]:
    return [_argument(relation.arg1), _argument(relation.arg2)]


def _argument(fs: FeatureStructure | None) -> FeatureStructure:
    return getattr(fs, "argument", fs)
