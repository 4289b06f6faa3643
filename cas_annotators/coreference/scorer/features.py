"""Describe each thing by named marks, and each pair of things by named numbers."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence, Set
from itertools import compress
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from cas_annotators.coreference.mentions.context import Thing
from cas_annotators.coreference.mentions.items import Type
from cas_annotators.coreference.mentions.note_words import NoteWords
from cas_annotators.coreference.mentions.relations import Floats, WordRelations
from cas_annotators.coreference.mentions.resources import Resources
from cas_annotators.coreference.passes.evidence import Flags, Pairs, numbered, passes
from cas_annotators.coreference.passes.table import Pass
from cas_annotators.coreference.passes.thing_pronouns import refers, wanted_type
from cas_annotators.note import Reading

USAGE = 12  # how much of a word's vector describes it
_LONGEST_GAP = 8  # words
_SIDES = frozenset({"left", "right", "bilateral"})
_LIST_GAPS = frozenset({",", "and", "or", "/", "nor", "versus", "vs", ";", "+"})
_CUES = ("test verb", "treatment verb", "problem verb", "plan verb", "present", "onset", "resolved")
T = TypeVar("T")
Columns = dict[str, NDArray[np.generic]]


def marks(thing: Thing, document: NoteWords, resources: Resources) -> list[str]:
    """What is true of one thing. The model knows those marks that were common in its training."""
    item, meaning, status, cues = thing.item, thing.meaning, thing.status, resources.cues
    before, after = thing.before, thing.after
    found = [
        item.type,
        f"section {item.section}",
        f"before {before[-1] if before else ''}",
        f"after {_shape(after[0]) if after else ''}",
        *[f"{cue} after" for word in after[:3] for cue in cues.classes.get(word, ()) if cue in _CUES],
        *[f"{cue} before" for word in before[-3:] for cue in cues.classes.get(word, ()) if cue in _CUES],
    ]
    if item.type is Type.PRONOUN:
        word = item.words[0]
        return [*found, f"word {word}", f"{word} refers {refers(document, cues, item)}"]
    found += *meaning.classes, f"head {meaning.parse.head}"
    found += f"determiner {thing.determiner}", f"size {min(len(meaning.said), 4)}", f"general {meaning.general}"
    flags = {
        "negated": thing.negated,
        "resolved": status.negated and not thing.negated,
        "uncertain": status.uncertain,
        "conditional": status.conditional,
        "historical": status.historical,
        "someone else's": thing.subject != "patient",
        "hypothetical": thing.hypothetical,
        "planned": thing.planned,
        "another": thing.another,
        "value": thing.value,
        "time": thing.time,
        "sized": thing.sizes,
        "site": meaning.sites,
        "located": meaning.parse.locations,
        "modified": meaning.parse.modifiers,
        "labelled": thing.label.words,
        "alone": not before and len(after) <= 1,
        "new": "new" in meaning.words,
        "first sentence": item.sentence < 2,
        "doubtful phrase": item.belief < 0.9,
        "unlikely phrase": item.belief < 0.6,
        "no phrase": item.belief < 0.25,
        "reading": isinstance(item.mention, Reading),
    }
    found += compress(flags, flags.values())
    if thing.episode:
        found.append(thing.episode)
    return found


def _shape(word: str) -> str:
    return "0" if word[0].isdigit() else word


def word_vectors(pairs: Pairs, relations: WordRelations) -> Floats:
    """For each involved thing, the start of the vectors of its head, of the word before it, and of the two after it."""
    row = relations.row
    around = [[row(word) for word in ([".", *t.before][-1], *[*t.after, ".", "."][:2])] for t in pairs.involved]
    heads = pairs.heads[pairs.places]
    rows = np.column_stack([heads, np.array(around)])
    return np.hstack([relations.usage[rows, :USAGE].reshape(len(rows), -1), relations.term_kinds[heads]])


def compare(pairs: Pairs, document: NoteWords, resources: Resources) -> tuple[dict[Pass, Flags], Columns]:
    """The passes that hold for each pair, and all else that is known of it."""
    gaps = _gaps(pairs, document, resources)
    held = passes(
        pairs,
        {
            Pass.ALIAS: (gaps.pop("alias") > 0) | (pairs.alias[pairs.later] & (gaps["preposition"] == 0)),
            Pass.PREDICATE: gaps.pop("predicate") > 0,
        },
    )
    columns = _wording(pairs) | _agreement(pairs, resources) | _distance(pairs, document) | gaps
    return held, {
        **{name.value: holds for name, holds in held.items()},
        **columns,
        **_rivalry(pairs),
        **_surroundings(pairs, resources),
    }


def _wording(pairs: Pairs) -> Columns:
    of, later, earlier = pairs.of, pairs.later, pairs.earlier
    common, sizes = of(pairs.said), pairs.said.diagonal()
    stems, stem_counts = of(pairs.stems), np.maximum(pairs.stems.diagonal(), 1)
    return {
        "same words in all": (sizes[later] == common) & (sizes[earlier] == common),
        "shared words": np.minimum(common, 3) / 2,
        "adds words": np.minimum(sizes[later] - common, 3) / 2,
        "drops words": np.minimum(sizes[earlier] - common, 3) / 2,
        "adds none": sizes[later] == common,
        "drops none": sizes[earlier] == common,
        "stems of later": stems / stem_counts[later],
        "stems of earlier": stems / stem_counts[earlier],
        "listed as broader": of(pairs.listed_broader),
        "listed as narrower": of(pairs.listed_broader.T),
        "listed as alike": of(pairs.listed_alike),
        "fits general": of(pairs.fits_general),
        "general fits": of(pairs.fits_general.T),
        "synonym head": np.sqrt(of(pairs.synonym_head)),
        "broader head": np.sqrt(of(pairs.broader_head)),
        "narrower head": np.sqrt(of(pairs.broader_head.T)),
        "core meaning": of(pairs.core_meaning),
        "core usage": of(pairs.core_usage),
        "whole meaning": of(pairs.whole_meaning),
        "head meaning": of(pairs.head_meaning),
        "head usage": of(pairs.head_usage),
        "worst word of later": of(pairs.worst_match),
        "worst word of earlier": of(pairs.worst_match.T),
        "mean word of later": of(pairs.mean_match),
        "mean word of earlier": of(pairs.mean_match.T),
        "unknown head": pairs.unknown[later] | pairs.unknown[earlier],
        "initials": _initials(pairs),
        "short form in brackets": 3 * pairs.alias[later],
    }


def _initials(pairs: Pairs) -> Flags:
    """Whether one is a short word that the other's words start with: "HAP", "doxy"."""
    return np.array(
        [
            (len(a.meaning.words) == 1 and a.meaning.words[0] in b.meaning.initials)
            or (len(b.meaning.words) == 1 and b.meaning.words[0] in a.meaning.initials)
            for a, b in pairs.listed
        ]
    )


def _agreement(pairs: Pairs, resources: Resources) -> Columns:
    """For each attribute, whether both things have it alike, and whether both have it but differ."""
    things = pairs.involved
    meanings = [thing.meaning for thing in things]
    values = {
        "type": [t.item.type for t in things],
        "head": [m.parse.head for m in meanings],
        "name": [m.name for m in meanings],
        "number": ["plural" in m.classes or "singular" for m in meanings],
        "negation": [t.negated or "affirmed" for t in things],
        "subject": [t.subject for t in things],
        "value": [t.value for t in things],
        "time": [t.time and t.time[1:] for t in things],
        "kind of time": [t.time and t.time.kind for t in things],
        "episode": [t.episode for t in things],
        "label": [t.label.words for t in things],
        "level": [m.labels for m in meanings],
        "numbers": [m.numbers for m in meanings],
        "modifiers": [m.parse.modifiers for m in meanings],
        "side": [_side(t) for t in things],
        "word before": [t.before[-1] if t.before else "" for t in things],
        "words after": [tuple(t.after[:2]) if len(t.after) > 1 else () for t in things],
    }
    numbers = np.array([numbered(each) for each in values.values()])
    later, earlier = numbers[:, pairs.ends[0]], numbers[:, pairs.ends[1]]
    both = (later > 0) & (earlier > 0)
    columns: Columns = {}
    for name, same, other in zip(values, both & (later == earlier), both & (later != earlier), strict=True):
        columns[f"same {name}"], columns[f"other {name}"] = same, other
    columns |= _compare_places(pairs, resources)
    distinct = resources.parser.modifiers["distinct"]
    columns["same sort"] = pairs.equal(distinct.intersection(m.parse.rest) or "plain" for m in meanings)
    return columns


def _side(thing: Thing) -> frozenset[str]:
    return _SIDES & thing.traits or _SIDES & thing.near.locations or _SIDES & thing.label.place.locations


def _compare_places(pairs: Pairs, resources: Resources) -> Columns:
    """A place is a thing's own site or, without one, that of its sentence or sub-heading."""
    things, near, opposites = pairs.involved, resources.neighbours, resources.parser.opposites
    columns: Columns = {}

    def meet(name: str, sets: Sequence[frozenset[T]], neighbours: Mapping[T, Set[T]]) -> None:
        both, met = pairs.test(sets, lambda one, other: _meet(one, other, neighbours))
        columns[f"same {name}"], columns[f"other {name}"] = met, both & ~met

    meet("site", [t.meaning.sites for t in things], near)
    meet("place", [t.meaning.sites or t.near.parts or t.label.place.parts for t in things], near)
    meet("location", [t.meaning.parse.locations or t.near.locations for t in things], {})
    meet("size", [t.sizes for t in things], {})
    _, columns["opposed"] = pairs.test(
        [t.traits for t in things], lambda one, other: any(not opposites[t].isdisjoint(one - other) for t in other)
    )
    return columns


def _meet(one: frozenset[T], other: frozenset[T], neighbours: Mapping[T, Set[T]]) -> bool:
    return not one.isdisjoint(other) or any(not one.isdisjoint(neighbours.get(member, ())) for member in other)


def _distance(pairs: Pairs, document: NoteWords) -> Columns:
    later, earlier, items = pairs.later, pairs.earlier, [thing.item for thing in pairs.involved]
    sentences = pairs.sentences[later] - pairs.sentences[earlier]
    firsts, stops = np.array([(item.first, item.stop) for item in items]).T
    of_type = np.cumsum(pairs.types[:, None] == np.arange(4), axis=0)
    between = of_type[later - 1, pairs.types[earlier]] - of_type[earlier, pairs.types[earlier]]
    return {
        "same sentence": sentences == 0,
        "next sentence": sentences == 1,
        "sentences apart": np.log1p(np.clip(sentences, 0, 60)) / 2,
        "words apart": np.log1p(np.clip(firsts[pairs.ends[0]] - stops[pairs.ends[1]], 0, 600)) / 3,
        "things apart": np.log(np.minimum(later - earlier, 60)) / 2,
        "last thing": later - earlier == 1,
        "last of its type": between == 0,
        "others of its type": np.log1p(np.minimum(between, 30)) / 2,
        "same line": pairs.equal(
            bisect_right(document.analysis.lines, (item.begin, len(document.text) + 1)) for item in items
        ),
        "same section": pairs.equal(document.analysis.section_at(item.begin).begin + 1 for item in items),
        "same kind of section": pairs.equal(item.section for item in items),
    }


def _gaps(pairs: Pairs, document: NoteWords, resources: Resources) -> dict[str, Floats]:
    """What stands between two things that are close."""
    things, cues = pairs.things, resources.cues
    names = (
        "alias",
        "predicate",
        "equated",
        "listed",
        "touching",
        "comma",
        "colon",
        "preposition",
        "wanted",
        "unwanted",
    )
    table = np.zeros((len(pairs.later), len(names)), np.float32)
    wanted = {t: wanted_type(document, cues, t.item) for t in pairs.involved if t.item.type is Type.PRONOUN}
    near = np.flatnonzero((pairs.later - pairs.earlier <= 2) | (pairs.types[pairs.later] == 0))
    for pair, i, j in zip(near.tolist(), pairs.earlier[near].tolist(), pairs.later[near].tolist(), strict=True):
        earlier, later = things[i], things[j]
        if type_ := wanted.get(later):
            table[pair, -2 if type_ is earlier.item.type else -1] = 1
        if j - i <= 2 and 0 <= later.item.first - earlier.item.stop <= _LONGEST_GAP:
            gap = [w for w in document.words[earlier.item.stop : later.item.first] if w not in ("a", "an", "the")]
            if earlier.item.sentence == later.item.sentence:
                table[pair, :-2] = _read_gap(gap, later, cues["equating"], cues.prepositions)
    return dict(zip(names, table.T, strict=True))


def _read_gap(gap: list[str], later: Thing, equating: Set[str], prepositions: Set[str]) -> tuple[bool, ...]:
    bracketed = gap in (["("], ["["]) or (not gap and later.item.words[0] in "([")
    return (
        bracketed and (later.item.words[-1] in ")]" or "".join(later.after[:1]) in (")", "]", ",", ";")),
        0 < len(gap) <= 3 and gap[-1] in ("is", "was", "be") and "not" not in gap,
        not equating.isdisjoint(gap[-2:]),
        bool(gap) and _LIST_GAPS.issuperset(gap),
        not gap,
        gap == [","],
        gap[:1] in ([":"], ["-"]),
        len(gap) == 1 and gap[0] in prepositions,
    )


def _rivalry(pairs: Pairs) -> Columns:
    """How a pair stands among the others that either thing could be in."""
    later, earlier, of = pairs.later, pairs.earlier, pairs.of
    typed = pairs.types[:, None] == pairs.types
    before = np.tri(len(typed), k=-1, dtype=bool) & typed
    covers = (pairs.said == pairs.said.diagonal()[:, None]) & before
    kin = covers | (
        (
            pairs.listed_broader
            | pairs.listed_alike
            | pairs.fits_general
            | (pairs.broader_head > 0.3)
            | (pairs.head_meaning > 0.99)
        )
        & before
    )
    columns: Columns = {
        "promise": of(pairs.promise),
        "less promise": pairs.promise.max(axis=1)[later] - of(pairs.promise),
    }
    for name, table in (("covering", covers), ("kindred", kin)):
        counts = np.cumsum(table, axis=1)
        columns[f"{name} between"] = np.minimum(counts[later, -1] - counts[later, earlier], 3) / 2
        columns[f"{name} before"] = np.minimum(counts[later, -1], 4) / 2
    # One that is brought in later, under other words, takes over: "a colectomy", once "the procedure" was another.
    others = (pairs.said < pairs.said.diagonal()) | (pairs.said < pairs.said.diagonal()[:, None])
    newer = (kin & ~pairs.definite & ~pairs.general)[later] & others[earlier] & (np.arange(len(kin)) > earlier[:, None])
    columns["newer rival"] = newer.any(axis=1) & pairs.definite[later]
    columns["newer rival of a short form"] = columns["newer rival"] & pairs.definite[earlier]
    beside = (kin[later] & others[earlier] & (pairs.sentences == pairs.sentences[earlier, None])).any(axis=1)
    columns["rival beside it"] = beside
    columns["kindred"] = of(kin)
    columns["last kindred"] = columns["kindred"] * (columns["kindred between"] == 0)
    unlike = kin.astype(np.float32) @ (pairs.worst_match + pairs.worst_match.T < 1.3).astype(np.float32)
    columns["unlike rivals"] = np.minimum(of(unlike), 2)
    repeats = ((pairs.core_meaning > 0.85) & typed).sum(axis=1)
    columns["repeats of earlier"] = np.log(np.clip(repeats, 1, 8))[earlier]
    columns["repeats of later"] = np.log(np.clip(repeats, 1, 8))[later]
    columns["less alike"] = (pairs.core_meaning * before).max(axis=1)[later] - of(pairs.core_meaning)
    return columns


def _surroundings(pairs: Pairs, resources: Resources) -> Columns:
    """How much the words around the two have in common, and whether one's own words stand near the other."""
    plain = resources.cues.plain
    around = {thing: {*thing.before, *thing.after} - plain for thing in pairs.involved}
    own = {thing: set(thing.meaning.words) for thing in pairs.involved}
    counts = np.array(
        [
            (
                len(around[a] & around[b]),
                len(around[b] & own[a]),
                len(around[a] & own[b]),
                len(own[a] & own[b]),
            )
            for a, b in pairs.listed
        ]
    ).T
    apart = pairs.sentences[pairs.later] != pairs.sentences[pairs.earlier]
    return {
        "shared surroundings": np.minimum(counts[0], 4) / 2 * apart,
        "later's words near earlier": np.minimum(counts[1], 2) * apart,
        "earlier's words near later": np.minimum(counts[2], 2) * apart,
        "shared spelling": np.minimum(counts[3], 4) / 2,
    }
