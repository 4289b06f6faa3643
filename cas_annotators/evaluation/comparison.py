"""Compare what a run found in a note with the corrected annotations of it. docs/experiments.md states the rules."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from cas_annotators.evaluation.phrases import number_insensitive
from cas_annotators.files.brat import BratEntity, BratNote
from cas_annotators.note import Kind, Span

Pairs = dict[BratEntity, BratEntity]

MEASURES = ("readings", "status", "concepts", "chains", "concept chains")


class Mistake(NamedTuple):
    """Something that only one side has."""

    verdict: str  # "missed" if the gold has it, "wrong" if the run has
    entity: BratEntity  # of that side
    what: str  # the status, the concept, or the entity that it is linked to


@dataclass
class Agreement:
    """How many things both sides have, and those that only one has."""

    right: int = 0
    mistakes: list[Mistake] = field(default_factory=list)

    @property
    def tally(self) -> tuple[int, int, int]:
        """How many are right, were found, and are in the gold."""
        missed = sum(mistake.verdict == "missed" for mistake in self.mistakes)
        return self.right, self.right + len(self.mistakes) - missed, self.right + missed


def compare(gold: BratNote, run: BratNote) -> dict[str, Agreement]:
    """The agreement of two notes with one text, for each of MEASURES."""
    wanted, found = _clear_of(gold.unclear, gold.entities), _clear_of(gold.unclear, run.entities)
    pairs = _pair(wanted, found)
    sides = ("missed", wanted, pairs), ("wrong", found, {other: one for one, other in pairs.items()})
    agreements = {measure: Agreement() for measure in MEASURES}
    for verdict, entities, partners in sides:
        concepts = [entity for entity in entities if entity.type not in (Kind.PERSON, Kind.PRONOUN)]
        checks = (
            _readings(entities, partners),
            _statuses(entities, partners),
            _concepts(entities, partners),
            _links(entities, partners),
            _links(
                concepts, {e: p for e in concepts if (p := partners.get(e)) and p.type not in ("person", "pronoun")}
            ),
        )
        for agreement, checked in zip(agreements.values(), checks, strict=True):
            for entity, what, is_shared in checked:
                if not is_shared:
                    agreement.mistakes.append(Mistake(verdict, entity, what))
                elif verdict == "missed":  # the other side would count the same again
                    agreement.right += 1
    return agreements


_Checked = Iterator[tuple[BratEntity, str, bool]]


def _readings(entities: list[BratEntity], partners: Pairs) -> _Checked:
    """A reading counts as found also where the other side has it as a plain entity."""
    for entity in entities:
        partner = partners.get(entity)
        if entity.is_rebuilt or (partner and partner.is_rebuilt):
            yield entity, "", partner is not None


def _statuses(entities: list[BratEntity], partners: Pairs) -> _Checked:
    for entity in entities:
        if (partner := partners.get(entity)) and Kind.PERSON not in (entity.type, partner.type):
            for name, value in entity.status.items():
                yield entity, value if name == "subject" else name, partner.status.get(name) == value


def _concepts(entities: list[BratEntity], partners: Pairs) -> _Checked:
    for entity in entities:
        partner = partners.get(entity)
        for concept in sorted(entity.concepts):
            yield entity, concept, partner is not None and concept in partner.concepts


def _links(entities: list[BratEntity], partners: Pairs) -> _Checked:
    """MUC: each member but the first is a link, which the other side shares if it joins it to an earlier one."""
    latest: dict[str, BratEntity] = {}
    joined: set[tuple[str, str]] = set()
    for entity in (entity for entity in entities if entity.chain):
        partner = partners.get(entity)
        both = entity.chain, partner.chain if partner else ""
        if earlier := latest.get(entity.chain):
            yield entity, f"linked to {earlier.id} {earlier.words}", both in joined
        latest[entity.chain] = entity
        if both[1]:
            joined.add(both)


def _pair(wanted: list[BratEntity], found: list[BratEntity]) -> Pairs:
    """One to one: by their pieces; then overlapping ones by their words; then plain ones by where they end."""
    keys: tuple[Callable[[BratEntity], Hashable], ...] = (
        lambda entity: (entity.fragments, entity.type),
        lambda entity: entity.fragments,
        lambda entity: number_insensitive(entity.words),
        lambda entity: entity if entity.is_rebuilt else (entity.span[1], entity.type == Kind.ANATOMY),
    )
    pairs: Pairs = {}
    for key in keys:
        taken = set(pairs.values())
        waiting: dict[Hashable, list[BratEntity]] = {}
        for entity in (entity for entity in reversed(found) if entity not in taken):
            waiting.setdefault(key(entity), []).append(entity)
        for entity in (entity for entity in wanted if waiting and entity not in pairs):
            alike = waiting.get(key(entity), [])
            while alike and alike[-1].span[1] <= entity.span[0]:
                alike.pop()
            if alike and alike[-1].span[0] < entity.span[1]:
                pairs[entity] = alike.pop()
    return pairs


def _clear_of(spans: list[Span], entities: list[BratEntity]) -> list[BratEntity]:
    """The entities that overlap none of the spans, which are sorted."""
    begins, ends = [begin for begin, _ in spans], [0, *accumulate((end for _, end in spans), max)]
    return [entity for entity in entities if ends[bisect_left(begins, entity.span[1])] <= entity.span[0]]
