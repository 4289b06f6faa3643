"""The default method's passes over problems, tests and treatments that have a name of their own."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import combinations, islice, pairwise

from cas_annotators.coreference.mentions.context import Concept, Setting
from cas_annotators.coreference.mentions.items import Type
from cas_annotators.coreference.passes.clusters import Clusters
from cas_annotators.coreference.passes.thing_pronouns import is_plural

# How many earlier mentions of the same key a mention is compared with. This keeps the time linear.
_LOOK_BACK = 12
_MOST_VARIANTS = 24
_COPIED = 5  # words after a mention
_NEAR = 2  # sentences
_ARTICLES = frozenset({"a", "an", "the", "his", "her", "this"})

Keys = Callable[[Concept], Iterable[Hashable]]
Test = Callable[[Concept, Concept], bool]


class ConceptLinker:
    """Runs the passes, surest first. In each, a mention joins the nearest earlier one that passes and is not vetoed."""

    def __init__(self, setting: Setting, clusters: Clusters, defined: Iterable[str]) -> None:
        """`defined` holds the abbreviations that the note defines."""
        self._document = setting.document
        self._parser = setting.resources.parser
        self._cues = setting.resources.cues
        self._clusters = clusters
        self._defined = frozenset(defined)
        self._contested: set[Concept] = set()
        self._vetoed: set[tuple[Concept, Concept]] = set()  # a veto holds for every later pass too

    def link(self, concepts: Sequence[Concept]) -> None:
        """Link the concepts, which are in text order."""
        named = [c for c in concepts if c.parse.rest and not c.meaning.general and not self._is_observation(c)]
        by_head, by_meaning, by_concept = (_groups(named, keys) for keys in (_head, _meaning, _concepts))
        self._contested = {concept for group in by_head for concept in self._find_contested(group)}
        passes: tuple[tuple[str, list[list[Concept]], Test], ...] = (
            ("same-words", by_meaning, self._has_same_words),
            ("defined-abbreviation", by_meaning, self._is_defined),
            ("same-meaning", by_meaning, self._is_uncontested),
            ("same-concept", by_concept, self._is_same_concept),
            ("shortened", by_head, self._is_shortened),
            ("elaborated", by_head, self._is_elaborated),
        )
        for rule, groups, test in passes:
            for group in groups:
                self._run(group, rule, test)
        for earlier, later in pairwise(concepts):
            if rule := self._equates(earlier, later):
                self._clusters.link(earlier.item, later.item, rule)

    def _equates(self, earlier: Concept, later: Concept) -> str:
        """The rule by which the text equates neighbours: "Zetia (ezetimibe)", "the mass is a lipoma"."""
        gap = self._document.gap(earlier.item, later.item, 1)
        if gap == "(" and self._document.next(later.item) == ")" and later.item.type is not Type.PROBLEM:
            return "alias"
        return "predicate" if gap in ("is", "was") and later.item.words[0] in ("a", "an") else ""

    def _is_observation(self, concept: Concept) -> bool:
        """Each "afebrile" or "no complications" tells of its own moment."""
        listed = concept.parse.head in self._cues["observation"] and len(concept.meaning.said) == 1
        return listed and concept.item.type is Type.PROBLEM and not concept.definite

    def _run(self, group: Sequence[Concept], rule: str, test: Test) -> None:
        for position, later in enumerate(group):
            if not position or later.item in self._clusters.rules:
                continue
            for earlier in reversed(group[max(0, position - _LOOK_BACK) : position]):
                if (earlier, later) not in self._vetoed and test(earlier, later):
                    if self._may(earlier, later) and self._clusters.link(earlier.item, later.item, rule):
                        break
                    self._vetoed.add((earlier, later))

    def _find_contested(self, group: Sequence[Concept]) -> Iterator[Concept]:
        """Those that could be short for two different things: "knee pain", in a note with a left and a right one."""
        variants = {concept.meaning.said: concept for concept in group}
        contested = set()
        for said in variants if len(variants) > 2 else ():
            fuller = [variants[other] for other in islice(variants, _MOST_VARIANTS) if said < other]
            if any(self._differ(*pair, in_any_word=len(said) == 1) for pair in combinations(fuller, 2)):
                contested.add(said)
        return (concept for concept in group if concept.meaning.said in contested)

    def _differ(self, one: Concept, other: Concept, *, in_any_word: bool) -> bool:
        """A single word is short for too much to be trusted; a longer name only for two sides, sites or levels."""
        a, b = one.meaning, other.meaning
        if in_any_word:
            return not (a.said <= b.said or b.said <= a.said)
        return bool(a.labels and b.labels and a.labels != b.labels) or self._clusters.clash(one.item, other.item)

    # The tests of the passes.

    def _has_same_words(self, earlier: Concept, later: Concept) -> bool:
        one, other = (c.item.words[c.item.words[0] in _ARTICLES :] for c in (earlier, later))
        return one == other and later not in self._contested

    def _is_defined(self, earlier: Concept, later: Concept) -> bool:
        return not self._defined.isdisjoint(earlier.item.words + later.item.words)

    def _is_uncontested(self, _: Concept, later: Concept) -> bool:
        return later not in self._contested

    def _is_same_concept(self, earlier: Concept, later: Concept) -> bool:
        """The upstream concept may be that of a part of the phrase, so the words around that part must agree."""
        if earlier.parse.head == later.parse.head or earlier.meaning.vague or later.meaning.vague:
            return False
        return self._unmarked(earlier) == self._unmarked(later)

    def _unmarked(self, concept: Concept) -> frozenset[str]:
        return frozenset(concept.parse.rest).difference(self._parser.parse(self._document.marked(concept.item)).rest)

    def _is_shortened(self, earlier: Concept, later: Concept) -> bool:
        """As "the fracture" is after "an open left humerus fracture"."""
        if earlier.meaning.said == later.meaning.said:
            return True
        if not self._says_less(later, earlier):
            return False
        if later.definite:
            return True
        uncontested = later not in self._contested
        if later.meaning.vague:
            near = later.item.sentence - earlier.item.sentence <= _NEAR
            summary = later.item.section in ("plan", "medications", "diagnoses")
            return (near and later.parse.modifiers <= earlier.parse.modifiers) or (uncontested and summary)
        # "Stress echocardiogram" and "echocardiogram" only look alike.
        return uncontested and (later.item.type is not Type.TEST or earlier.parse.rest == later.parse.rest)

    def _is_elaborated(self, earlier: Concept, later: Concept) -> bool:
        """As "right total knee arthroplasty" is after "knee arthroplasty"."""
        unsure = earlier.meaning.vague or (later.item.type is Type.TEST and not later.definite)
        return not unsure and earlier not in self._contested and self._says_less(earlier, later)

    def _says_less(self, short: Concept, long: Concept) -> bool:
        """Whether `long` has all the words of `short`, and adds none that would name something else."""
        few, many = set(short.parse.rest), set(long.parse.rest)
        return (
            few <= many
            and short.parse.locations <= long.parse.locations
            and (not short.item.parts or bool(long.item.parts))
            and short.parse.parts - short.item.parts <= long.parse.parts
            and (many - few).isdisjoint(self._parser.modifiers["distinct"])
            and not (short.meaning.vague and is_plural(short.item) != is_plural(long.item))
            and not short.negated  # "no pain" and "no calf pain" deny different things
        )

    # The vetoes that depend on the pair, and not on the clusters.

    def _may(self, earlier: Concept, later: Concept) -> bool:
        if self._is_another(earlier, later) or self._are_listed(earlier, later):
            return False
        if later.item.type is Type.TEST:
            return self._may_be_one_test(earlier, later)
        return later.item.type is Type.TREATMENT or self._may_be_one_problem(earlier, later)

    def _is_another(self, earlier: Concept, later: Concept) -> bool:
        """A "repeat CT" is not the CT before it, though "the CT" after it may be."""
        if later.meaning.another:
            return earlier.parse.modifiers != later.parse.modifiers
        return earlier.meaning.another and not later.definite

    def _are_listed(self, earlier: Concept, later: Concept) -> bool:
        """Items of one list are different things."""
        return self._document.gap(earlier.item, later.item, 2) in (",", "and", "or", ", and", ", or", "versus")

    def _may_be_one_problem(self, earlier: Concept, later: Concept) -> bool:
        if later.meaning.vague and not later.definite and self._are_at_two_sites(earlier, later):
            return False
        return not (later.hypothetical or earlier.hypothetical)

    def _are_at_two_sites(self, earlier: Concept, later: Concept) -> bool:
        """An examination goes from site to site: its "no lesions" of the ears is not that of the lips."""
        examined = [concept.item.section in ("examination", "review") for concept in (earlier, later)]
        return all(examined) or (any(examined) and later.negated)

    def _may_be_one_test(self, earlier: Concept, later: Concept) -> bool:
        """A test that is named again has often been done again."""
        measurements = self._cues["measurement"]
        if self._is_repeated_text(earlier, later):
            return True
        if later.value:
            return bool(earlier.value)  # the clusters compare the two
        if later.parse.head in measurements or later.meaning.name in measurements:
            return later.item.sentence - earlier.item.sentence <= 1 and bool(earlier.value or later.definite)
        if later.item.words[0] in ("the", "this", "these"):
            return True
        if later.planned and not earlier.planned:
            return False
        introduced = later.item.words[0] in ("a", "an") and earlier.item.section == later.item.section
        return not (introduced and self._was_done(earlier))

    def _is_repeated_text(self, earlier: Concept, later: Concept) -> bool:
        """A summary at the top of a note often copies a sentence of its body."""
        one, other = (self._document.words[c.item.first : c.item.stop + _COPIED] for c in (earlier, later))
        return one == other and earlier.item.section == later.item.section == "story"

    def _was_done(self, test: Concept) -> bool:
        after = self._document.after(test.item, 6)
        return not (self._cues["test verb"].isdisjoint(after) and {"done", "performed"}.isdisjoint(after))


def _groups(concepts: Iterable[Concept], keys: Keys) -> list[list[Concept]]:
    """The concepts of one type that share a key, where there are two or more."""
    groups: dict[Hashable, list[Concept]] = defaultdict(list)
    for concept in concepts:
        for key in keys(concept):
            groups[concept.item.type, key].append(concept)
    return [group for group in groups.values() if len(group) > 1]


def _meaning(concept: Concept) -> Iterable[Hashable]:
    return (concept.meaning.said,)


def _concepts(concept: Concept) -> Iterable[Hashable]:
    return dict.fromkeys(found.id for found in concept.item.mention.concepts if found.id and not found.broader)


def _head(concept: Concept) -> Iterable[Hashable]:
    return (concept.parse.head,)
