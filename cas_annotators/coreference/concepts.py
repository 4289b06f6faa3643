"""The default method's passes over problems, tests and treatments that have a name of their own."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from cas_annotators.coreference.clusters import Clusters
from cas_annotators.coreference.context import Concept
from cas_annotators.coreference.document import Document, Type
from cas_annotators.coreference.pronouns import is_plural
from cas_annotators.coreference.resources import Resources

# How many earlier mentions of the same key a mention is compared with. This keeps the time linear.
LOOK_BACK = 12
_NEAR = 2  # sentences

Keys = Callable[[Concept], Iterable[Hashable]]
Test = Callable[[Concept, Concept], bool]


class ConceptLinker:
    """Runs the passes, surest first. In each, a mention joins the nearest earlier one that passes and is not vetoed."""

    def __init__(self, document: Document, resources: Resources, clusters: Clusters, defined: Iterable[str]) -> None:
        self._document = document
        self._resources = resources
        self._cues = resources.cues
        self._clusters = clusters
        self._defined = frozenset(defined)
        self._contested: set[Concept] = set()

    def link(self, concepts: Sequence[Concept]) -> None:
        """Link the concepts, which are in text order."""
        named = [c for c in concepts if c.parse.rest and not c.general and not c.hypothetical]
        self._contested = set(self._find_contested(named))
        passes: tuple[tuple[str, Keys, Test], ...] = (
            ("same-words", _words, self._is_uncontested),
            ("defined-abbreviation", _meaning, self._is_defined),
            ("same-meaning", _meaning, self._is_uncontested),
            ("same-concept", _concepts, self._is_same_concept),
            ("shortened", _head, self._is_shortened),
            ("elaborated", _head, self._is_elaborated),
        )
        for rule, keys, test in passes:
            self._run(named, rule, keys, test)

    def _run(self, concepts: Sequence[Concept], rule: str, keys: Keys, test: Test) -> None:
        seen: dict[Hashable, list[Concept]] = defaultdict(list)
        for later in concepts:
            for key in keys(later):
                earlier = seen[later.item.type, key]
                if earlier and later.item not in self._clusters.rules:
                    fitting = (e.item for e in earlier[: -LOOK_BACK - 1 : -1] if test(e, later) and self._may(e, later))
                    self._clusters.link_first(later.item, fitting, rule)
                earlier.append(later)

    def _find_contested(self, concepts: Sequence[Concept]) -> Iterator[Concept]:
        """Those that could be short for two different things: "knee pain", in a note with a left and a right one."""
        seen: dict[Hashable, dict[frozenset[str], Concept]] = defaultdict(dict)
        for concept in concepts:
            seen[concept.item.type, concept.parse.head].setdefault(concept.said, concept)
        for concept in concepts:
            variants = seen[concept.item.type, concept.parse.head]
            if len(variants) > 2:
                fuller = [said for said, _ in zip(variants, range(4 * LOOK_BACK), strict=False) if concept.said < said]
                if any(not (a <= b or b <= a) for a in fuller for b in fuller):
                    yield concept

    def _may(self, earlier: Concept, later: Concept) -> bool:
        """The vetoes that depend on the pair, and not on the clusters."""
        if later.another != earlier.another and (later.another or not later.definite):
            return False
        if later.another and earlier.parse.modifiers != later.parse.modifiers:
            return False
        if self._are_listed(earlier, later):
            return False
        if later.item.type is Type.PROBLEM:
            return later.definite or not (self._is_observation(later) or self._are_at_two_sites(earlier, later))
        return later.item.type is not Type.TEST or self._may_be_one_test(earlier, later)

    def _may_be_one_test(self, earlier: Concept, later: Concept) -> bool:
        """A test that is named again has often been done again."""
        distance = later.item.sentence - earlier.item.sentence
        if self._is_measurement(later):
            valued = ["value" in concept.item.facts for concept in (earlier, later)]
            return all(valued) or (distance <= 1 and not valued[1] and (valued[0] or later.definite))
        if later.item.words[0] in ("the", "this", "these"):
            return True
        if later.planned and not earlier.planned:
            return False
        introduced = "a" in later.item.words[:1] or "an" in later.item.words[:1]
        return not (introduced and earlier.item.section == later.item.section and self._was_done(earlier))

    def _was_done(self, test: Concept) -> bool:
        after = self._document.after(test.item, 6)
        return not (self._cues["test verb"].isdisjoint(after) and {"done", "performed"}.isdisjoint(after))

    def _is_observation(self, concept: Concept) -> bool:
        return len(concept.said) == 1 and concept.parse.head in self._cues["observation"]

    def _are_at_two_sites(self, earlier: Concept, later: Concept) -> bool:
        """An examination goes from site to site: its "no lesions" of the ears is not that of the lips."""
        examined = [concept.item.section in ("examination", "review") for concept in (earlier, later)]
        return self._is_vague(later) and (all(examined) or (any(examined) and bool(later.item.facts["negated"])))

    def _is_measurement(self, concept: Concept) -> bool:
        listed = self._cues["measurement"]
        return concept.parse.head in listed or " ".join(concept.parse.rest) in listed or "value" in concept.item.facts

    def _is_uncontested(self, _: Concept, later: Concept) -> bool:
        return later not in self._contested

    def _is_defined(self, earlier: Concept, later: Concept) -> bool:
        return not self._defined.isdisjoint(earlier.item.words + later.item.words)

    def _is_same_concept(self, earlier: Concept, later: Concept) -> bool:
        """The upstream concept may be that of a part of the phrase, so the words around that part must agree."""
        if earlier.parse.head == later.parse.head or self._is_vague(earlier) or self._is_vague(later):
            return False
        return self._unmarked(earlier) == self._unmarked(later)

    def _unmarked(self, concept: Concept) -> frozenset[str]:
        mention, document = concept.item.mention, self._document
        marked = tuple(document.words[slice(*document.covering(mention.begin, mention.end))])
        parser = self._resources.parser
        return frozenset(concept.parse.rest).difference(parser.parse(parser.spell(marked, {})).rest)

    def _is_shortened(self, earlier: Concept, later: Concept) -> bool:
        """As "the fracture" is after "an open left humerus fracture"."""
        if earlier.said == later.said:
            return True
        if not self._says_less(later, earlier):
            return False
        if later.definite:
            return True
        if later.item.type is Type.TEST and not self._is_vague(later) and earlier.parse.rest != later.parse.rest:
            return False  # "stress echocardiogram" and "echocardiogram" only look alike
        if self._is_vague(later):
            near = (
                later.item.sentence - earlier.item.sentence <= _NEAR
                and later.parse.modifiers <= earlier.parse.modifiers
            )
            return near or (later not in self._contested and later.item.section in ("plan", "medications", "diagnoses"))
        return later not in self._contested

    def _is_elaborated(self, earlier: Concept, later: Concept) -> bool:
        """As "right total knee arthroplasty" is after "knee arthroplasty"."""
        unsure = self._is_vague(earlier) or (later.item.type is Type.TEST and not later.definite)
        return not unsure and earlier not in self._contested and self._says_less(earlier, later)

    def _is_vague(self, concept: Concept) -> bool:
        """Whether it is one word, of which a note can well have several: "pain", "biopsy"."""
        return len(concept.said) == 1 and concept.parse.head in self._cues["vague"]

    def _says_less(self, short: Concept, long: Concept) -> bool:
        """Whether `long` has all the words of `short`, and adds none that would name something else."""
        added = set(long.parse.rest).difference(short.parse.rest)
        return (
            set(short.parse.rest) <= set(long.parse.rest)
            and short.parse.locations <= long.parse.locations
            and (not short.parse.parts or bool(long.parse.parts))
            and added.isdisjoint(self._resources.parser.modifiers["distinct"])
            and not short.item.facts["negated"]  # "no pain" and "no calf pain" deny different things
            and not (self._is_vague(short) and is_plural(short.item) != is_plural(long.item))
        )

    def _are_listed(self, earlier: Concept, later: Concept) -> bool:
        """Items of one list are different things."""
        return self._document.gap(earlier.item, later.item) in (",", "and", "or", ", and", ", or", "versus")


def _words(concept: Concept) -> Iterable[Hashable]:
    words = concept.item.words
    return [(words[1:] if words[0] in ("a", "an", "the", "his", "her", "this") else words, concept.said)]


def _meaning(concept: Concept) -> Iterable[Hashable]:
    return [concept.said]


def _concepts(concept: Concept) -> Iterable[Hashable]:
    return dict.fromkeys(found.id for found in concept.item.mention.concepts if found.id and not found.broader)


def _head(concept: Concept) -> Iterable[Hashable]:
    return [concept.parse.head]
