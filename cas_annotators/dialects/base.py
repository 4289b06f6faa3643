"""What the annotators need of a tool's layout."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

from cassis import Cas
from cassis.typesystem import Annotation, FeatureStructure

from cas_annotators.dialects import types
from cas_annotators.facts.overlap import Upstream
from cas_annotators.note import Chain, Member, Mention, Note, Reading, Span
from cas_annotators.xmi.offsets import Offsets
from cas_annotators.xmi.structures import Layer, constructor, new_id

Layers = Callable[[Cas, str], Layer]


class Store:
    """Makes the structures of one view."""

    def __init__(self, cas: Cas, layers: Layers) -> None:
        self.cas = cas
        self.layers = layers
        self._constructors: dict[str, Callable[..., FeatureStructure]] = {}

    def make(self, name: str, /, **features: Any) -> FeatureStructure:
        """A new structure in no index. Ids follow the order of making, so equal work gives equal bytes."""
        return self._make(name, features)

    def _make(self, name: str, features: dict[str, Any]) -> FeatureStructure:
        if name not in self._constructors:
            self._constructors[name] = constructor(types.require(self.cas.typesystem, name))
        return self._constructors[name](xmiID=new_id(self.cas), **features)

    def add(self, name: str, /, **features: Any) -> FeatureStructure:
        """A new structure in the view's index."""
        fs = self._make(name, features)
        self.cas.add(fs)
        return fs

    def relate(self, name: str, ends: dict[str, FeatureStructure], **features: Any) -> FeatureStructure:
        """A new binary relation in the view's index, between two annotations given by role."""
        first, second = (self.make(types.ARGUMENT, argument=fs, role=role) for role, fs in ends.items())
        return self.add(name, arg1=first, arg2=second, **features)


class Dialect(Store, ABC):
    """One tool's way to hold mentions, readings and chains in the annotated view of a Cas."""

    PACKAGES: ClassVar[tuple[str, ...]]  # of the types that it writes

    def __init__(self, cas: Cas, layers: Layers) -> None:
        super().__init__(cas, layers)
        self.text: str = cas.sofa_string or ""
        self.offsets = Offsets(self.text)
        self.structures: dict[int | None, FeatureStructure] = {}  # by `Mention.key`
        self.changed: dict[int, FeatureStructure] = {}  # our readings that were given new values, by id
        self._sofa = cas.get_sofa()
        self._mentions: list[Mention] = []
        self._readings: dict[int | None, Reading] = {}
        self._read()
        self.chain_count = sum(not chain.upstream for chain in self._read_chains())  # ours

    @cached_property
    def upstream(self) -> Upstream:
        """The upstream tool's mentions."""
        return Upstream(self.text, sorted(self._mentions, key=lambda m: (m.begin, m.end, m.tag, m.key or 0)))

    @property
    def readings(self) -> tuple[Reading, ...]:
        """Our readings as they are stored, in text order."""
        return tuple(sorted(self._readings.values(), key=lambda r: (r.begin, r.end, r.fragments, r.text)))

    def note(self) -> Note:
        """All that the view holds now."""
        return Note(text=self.text, mentions=self.upstream.mentions, readings=self.readings, chains=self._read_chains())

    def add_readings(self, readings: Iterable[Reading]) -> None:
        """Store new readings."""
        for reading in readings:
            self._remember(self._add_reading(reading))

    def update_reading(self, reading: Reading) -> None:
        """Give a stored reading its concepts and kind. It keeps its id, so what refers to it stays right."""
        fs = self._update_reading(self.structures[reading.key], reading)
        self.changed[fs.xmiID] = fs
        self._remember(fs)

    def remove_readings(self, readings: Sequence[Reading]) -> None:
        """Take stored readings out of the index."""
        for reading in readings:
            del self._readings[reading.key]
            self.cas.remove(self.structures[reading.key])

    def add_chains(self, chains: Sequence[Chain]) -> None:
        """Store new chains."""
        for chain in chains:
            self._add_chain(chain)
        self.chain_count += len(chains)

    def remove_chains(self) -> None:
        """Take our chains out of the index."""
        self._remove_chains()
        self.chain_count = 0

    def fits(self, fs: FeatureStructure | None) -> bool:
        """Whether `fs` is an annotation on some of the view's text."""
        if not isinstance(fs, Annotation) or fs.sofa is None or fs.sofa.xmiID != self._sofa.xmiID:
            return False
        begin, end = self.span(fs)
        return 0 <= begin < end <= len(self.text)

    def span(self, fs: FeatureStructure) -> Span:
        """cassis leaves an annotation that is in no index with XMI's offsets, and with a copy of the sofa."""
        return (fs.begin, fs.end) if fs.sofa is self._sofa else self.offsets.to_python(fs.begin, fs.end)

    def stored(self, fs: FeatureStructure | None) -> Mention | None:
        """The upstream mention or the reading that `fs` is."""
        key = fs and fs.xmiID
        return self._readings.get(key) or self._by_key.get(key)

    @cached_property
    def _by_key(self) -> dict[int | None, Mention]:
        return {mention.key: mention for mention in self._mentions}

    def _read(self) -> None:
        found = [(fs, self._interpret(fs)) for fs in self._entities() if self.fits(fs)]
        for fs, mention in found:
            if mention and not isinstance(mention, Reading):
                self.structures[fs.xmiID] = fs
                self._mentions.append(mention)
        for fs, mention in found:
            if isinstance(mention, Reading):
                self._remember(fs)

    def _remember(self, fs: FeatureStructure) -> None:
        reading = self._interpret(fs)
        if isinstance(reading, Reading):
            source = self.upstream.source_of(reading)
            self.structures[fs.xmiID] = fs
            self._readings[fs.xmiID] = replace(reading, source=(source.begin, source.end) if source else None)

    @abstractmethod
    def _read_chains(self) -> tuple[Chain, ...]:
        """The stored chains, the upstream tool's and ours."""

    @abstractmethod
    def _add_chain(self, chain: Chain) -> None: ...

    @abstractmethod
    def _remove_chains(self) -> None: ...

    @abstractmethod
    def _entities(self) -> Iterable[FeatureStructure]:
        """The annotations that may be mentions or readings."""

    @abstractmethod
    def _interpret(self, fs: FeatureStructure) -> Mention | None:
        """The upstream mention or the reading that `fs` is, if either."""

    @abstractmethod
    def _add_reading(self, reading: Reading) -> FeatureStructure: ...

    @abstractmethod
    def _update_reading(self, fs: FeatureStructure, reading: Reading) -> FeatureStructure: ...


def connect(links: Iterable[Sequence[Hashable]]) -> list[list[Any]]:
    """The groups that these links join."""
    group_of: dict[Hashable, list[Hashable]] = {}
    for link in links:
        for item in link:
            small, large = sorted((group_of.setdefault(item, [item]), group_of[link[0]]), key=len)
            if small is not large:
                large += small
                group_of.update(dict.fromkeys(small, large))
    return list({id(group): group for group in group_of.values()}.values())


def chain_of(members: Iterable[Member], *, upstream: bool = False) -> Chain:
    """A chain of these members, in text order."""
    return Chain(tuple(sorted(members, key=lambda m: (m.begin, m.end, m.mention.key or 0))), upstream)


def in_text_order(chains: Iterable[Chain]) -> tuple[Chain, ...]:
    """The chains of two members or more, by their first."""
    kept = (chain for chain in chains if len(chain.members) > 1)
    return tuple(sorted(kept, key=lambda chain: [(m.begin, m.end, m.mention.key or 0) for m in chain.members]))
