"""What is common to the tools' layouts: a note is read once, and what the steps made of it is written once."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import ClassVar

from cas_annotators.dialects import readings_view
from cas_annotators.facts.overlap import Upstream
from cas_annotators.limits import check_text
from cas_annotators.note import Chain, Member, Mention, Note, Reading, in_order, merge_concepts
from cas_annotators.xmi.store import Key, Store, View, reading_numbers


class Dialect(ABC):
    """One tool's way to hold mentions, readings and chains in the annotated view."""

    PACKAGES: ClassVar[tuple[str, ...]]  # of the types that it writes

    def __init__(self, store: Store, view: View) -> None:
        check_text(view.text)
        self.store = store
        self.view = view
        self._stored: dict[Key, Mention] = {}  # the mentions and readings that were read
        self._new: dict[Mention, Key] = {}  # the readings that were added
        self._upstream = Upstream(view.text, ())

    @cached_property
    def note(self) -> Note:
        """All that the view held when it was opened."""
        with reading_numbers():
            self._stored = {key: mention for key in self._entity_keys() if (mention := self._read_entity(key))}
            mentions = [mention for mention in self._stored.values() if not isinstance(mention, Reading)]
            mentions.sort(key=lambda m: (m.begin, m.end, m.tag, m.key))
            self._upstream = Upstream(self.view.text, mentions)
            readings = {k: self._upstream.with_source(r) for k, r in self._stored.items() if isinstance(r, Reading)}
            self._stored.update(readings)
            chains = [chain for chain in self._read_chains() if len(chain.members) > 1]
        # One method links a whole note, though where it was not stored, only some chains show it.
        if method := next((chain.method for chain in chains if chain.method != "default"), None):
            chains = [chain if chain.upstream else replace(chain, method=method) for chain in chains]
        chains.sort(key=lambda chain: [_position(member) for member in chain.members[:2]])
        return Note(
            text=self.view.text, mentions=tuple(mentions), readings=in_order(readings.values()), chains=tuple(chains)
        )

    def with_lookup(self, note: Note) -> Note:
        """The note, its readings also having the concepts that a lookup found in the `Readings` view."""
        with reading_numbers():
            found = readings_view.concepts(self.store)
        if not found:
            return note
        merged = (merge_concepts(reading.concepts + found.get(self.key(reading), ())) for reading in note.readings)
        return note.with_readings(replace(r, concepts=each) for r, each in zip(note.readings, merged, strict=True))

    @reading_numbers()
    def write(self, found: Note, mapped: Note, *, with_view: bool) -> Note:
        """Store how `found` differs from `self.note`, and then the concepts that `mapped` gives its readings.

        Readings, chains, the view and those concepts come in this order, so that several runs give the ids of one.
        The result is `mapped` with its readings as they are now stored.
        """
        old_chains, kept_chains = (set(map(id, note.chains)) for note in (self.note, found))
        if not old_chains <= kept_chains:
            self._remove_chains()
        kept = {reading.key for reading in found.readings}
        if withdrawn := {self.key(reading) for reading in self.note.readings if reading.key not in kept}:
            readings_view.untie(self.store, withdrawn)
            self._remove_readings(withdrawn)
        for reading in found.readings:
            if reading.key is None:
                self._new[reading] = self._add_reading(reading)
        for chain in found.chains:
            if id(chain) not in old_chains:
                self._add_chain(chain)
        if with_view and self.view.has_text:
            readings_view.write(self.store, {self.key(reading): reading.text for reading in found.readings})
        for before, reading in zip(found.readings, mapped.readings, strict=True):
            if reading.concepts != before.concepts:
                self._update_reading(self.key(before), reading)
        stored = (self._read_entity(self.key(reading)) for reading in found.readings)
        pairs = zip(stored, mapped.readings, strict=True)
        return mapped.with_readings(replace(s, source=r.source) if isinstance(s, Reading) else r for s, r in pairs)

    @reading_numbers()
    def clear(self) -> None:
        """Take out all that we added. None of it need be readable."""
        self._remove_chains()
        readings_view.remove(self.store)
        self._remove_readings(self._reading_keys())

    def key(self, mention: Mention) -> Key:
        """The structure of a mention or a reading; empty for a mention that we found."""
        if mention.key is not None:
            return str(mention.key)
        return self._new.get(mention, "") if isinstance(mention, Reading) else ""

    def _remove_readings(self, keys: set[Key]) -> None:
        self.store.remove(self.view, sorted(keys))

    @abstractmethod
    def _entity_keys(self) -> Iterable[Key]:
        """The annotations that may be mentions or readings."""

    @abstractmethod
    def _read_entity(self, key: Key) -> Mention | None:
        """The upstream mention or the reading that an annotation is, if either."""

    @abstractmethod
    def _reading_keys(self) -> set[Key]: ...

    @abstractmethod
    def _add_reading(self, reading: Reading) -> Key: ...

    @abstractmethod
    def _update_reading(self, key: Key, reading: Reading) -> None:
        """Give a stored reading its concepts and kind. It keeps its id, so what refers to it stays right."""

    @abstractmethod
    def _read_chains(self) -> Iterable[Chain]:
        """The upstream tool's and ours."""

    @abstractmethod
    def _add_chain(self, chain: Chain) -> None: ...

    @abstractmethod
    def _remove_chains(self) -> None:
        """Ours only."""


def connect(links: Iterable[Sequence[Key]]) -> list[list[Key]]:
    """The groups that these links join."""
    group_of: dict[Key, list[Key]] = {}
    for link in filter(None, links):
        large = group_of.setdefault(link[0], [link[0]])
        for key in link:
            if key not in group_of:
                group_of[key] = large
                large.append(key)
            elif (small := group_of[key]) is not large:
                small, large = sorted((small, large), key=len)
                large += small
                group_of.update(dict.fromkeys(small, large))
    return list({id(group): group for group in group_of.values()}.values())


def in_text_order(members: Iterable[Member]) -> tuple[Member, ...]:
    """The members as a chain holds them."""
    return tuple(sorted(members, key=_position))


def _position(member: Member) -> tuple[int, int, int]:
    return member.begin, member.end, member.mention.key or 0
