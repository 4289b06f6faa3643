"""Other ways to say a phrase, and broader phrases made by dropping its modifiers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, combinations, islice

from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.mapping.terms import LINKS, Words, words
from cas_annotators.mapping.vetoes import vetoes_of

_MOST_SWAPS = 3
_MOST_REWORDINGS = 150  # for each number of swaps
_MOST_DROPPED = 3
_MOST_BROADER = 24
_LONGEST_SYNONYM = 6
_BEFORE_A_HYPHEN = re.compile(r"(\w+)-(?=\w)")
_NAMES_A_DISEASE = re.compile(r".{3}(?:itis|osis|oma|pathy)$")
_PLACE_LINKS = frozenset({"of", "in", "on", "at"})
_LINKS = _PLACE_LINKS | LINKS
_DENYING = ("non", "pseudo")


class Rewording:
    """Swaps synonyms and drops modifiers, by the lists of `knowledge/`."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._vetoes = vetoes_of(knowledge)
        self._swaps = defaultdict[Words, dict[Words, None]](dict)
        self._wider = defaultdict[Words, dict[Words, None]](dict)
        for broad, *narrow in knowledge.rows("mapping_narrower"):
            self._allow(narrow, narrow)
            for term in narrow:
                self._wider[words(term)][words(broad)] = None
        for name in ("equivalences", "mapping_synonyms", "body_parts", "anatomical_terms", "drug_names"):
            for row in knowledge.rows(name):
                self._allow_equals(list(map(words, row)))
        for adjective, *parts in knowledge.rows("anatomical_adjectives"):
            if len(parts) == 1:  # "cervical" may be the neck or the cervix
                self._allow([adjective], parts)
                self._allow(parts, [adjective])
        for short, *senses in knowledge.rows("abbreviations"):
            if len(senses) == 1:
                self._allow([short], senses)
        self._lists = defaultdict[str, set[str]](set)
        for role, *listed in knowledge.rows("mapping_modifiers"):
            self._lists[role].update(word for entry in listed for word in words(entry))
        self._lists["position"].update(word for term in knowledge.words("anatomical_terms") for word in words(term))
        self._lists["modifier"] |= self._lists["position"]
        self._lists["modifier"] -= self._lists["essential"]

    def _allow(self, phrases: Iterable[str], replacements: Iterable[str]) -> None:
        targets = dict.fromkeys(map(words, replacements))
        for phrase in phrases:
            self._swaps[words(phrase)].update(targets)

    def _allow_equals(self, terms: list[Words]) -> None:
        """Let the terms of a class stand for each other, but for those that are narrower than one of the others."""
        equal = dict.fromkeys(term for term in terms if self._wider.get(term, {}).keys().isdisjoint(terms))
        for term in equal:
            self._swaps[term].update(equal)

    def synonyms(self, phrase: Words) -> Iterator[list[Words]]:
        """The phrase itself, then its rewordings with one swap, with two, and so on. No word is swapped twice."""
        seen = {phrase}
        level: list[tuple[Words, Words]] = [((), phrase)]
        if phrase.count("of") == 1:  # a synonym of "alcohol abuse" serves "abuse of alcohol" too
            link = phrase.index("of")
            level.append(((), phrase[link + 1 :] + phrase[:link]))
        yield [phrase]
        for _ in range(_MOST_SWAPS):
            swapped = (result for done, rest in level for result in _swap_once(self._swaps, done, rest))
            level = list(islice(swapped, _MOST_REWORDINGS))
            if fresh := list(dict.fromkeys(done + rest for done, rest in level if done + rest not in seen)):
                seen.update(fresh)
                yield fresh

    def broader(self, phrase: Words, text: str) -> Iterator[Words]:
        """Broader phrases, the nearest first: without modifiers, with a wider word, without the site.

        `text` is the phrase's spelling.
        """
        end = next((i for i, word in enumerate(phrase) if i and word in self._lists["tail"]), len(phrase))
        core, tail = phrase[:end], phrase[end:]
        if not self._lists["whole"].isdisjoint(core):
            return
        tails = [tail, ()] if tail and not self._vetoes.sites(tail) else [tail]
        cores = list(self._without_modifiers(core, text))
        bare = [rest for shorter in cores[:1] + cores[-1:] for rest in self._without_front(shorter, text)]
        nearest_first = [*cores, *self._widened(cores), *bare, *self._widened(bare)]
        forms = [shorter + rest for shorter in nearest_first for rest in tails]
        forms += [disease for shorter in cores if () in tails and (disease := self._without_site(shorter))]
        yield from (form for form in dict.fromkeys(forms) if form != phrase)

    def without_implied(self, form: Words) -> tuple[Words, Words] | None:
        """A form less the words that only spell out what its head implies, and those: cancer is malignant neoplasm."""
        implied = tuple(word for word in form if word in self._lists["implied"])
        bare = tuple(word for word in form if word not in implied)
        return (
            (bare, implied) if implied and len(bare) > 1 and bare[-1] != "of" and self._has_general_word(bare) else None
        )

    def added(self, phrase: Words, form: Words, name: Words) -> set[str]:
        """The words of a concept's name that are no rewording of `phrase`, or of the `form` in which it was found."""
        said = {word for start in (phrase, form) for level in self.synonyms(start) for each in level for word in each}
        return {word for word in set(name) - said - _LINKS if word.isalnum() and word != "nos"}

    def narrows(self, form: Words, name: Words, added: set[str]) -> bool:
        """Whether `name` is `form` and something more: "childhood asthma" for "asthma", but not "asthma disorder"."""
        return set(form) - _PLACE_LINKS <= set(name) and not added <= self._lists["empty"]

    def is_a_place(self, phrase: Words) -> bool:
        """Whether the phrase is only body parts and positions."""
        sited = self._vetoes.site_positions(phrase)
        return all(
            i in sited or word in self._lists["position"] or word in _PLACE_LINKS for i, word in enumerate(phrase)
        )

    def _has_general_word(self, form: Words) -> bool:
        return not self._lists["general"].isdisjoint(form)

    def is_general(self, form: Words) -> bool:
        """Whether `form` says too little to stand for a reading: "severe pain"."""
        return all(w in self._lists["general"] or w in self._lists["modifier"] or w in _LINKS for w in form)

    def _widened(self, forms: list[Words]) -> Iterator[Words]:
        """`forms` with a word made wider once, then twice: adenocarcinoma, carcinoma, cancer."""
        for _ in range(2):
            forms = [done + rest for form in forms for done, rest in _swap_once(self._wider, (), form)]
            yield from forms[:_MOST_BROADER]

    def _without_modifiers(self, core: Words, text: str) -> Iterator[Words]:
        """`core` itself, then without one of the listed modifiers, and so on."""
        sited, causes = self._vetoes.site_positions(core), self._lists["cause"]
        droppable: list[tuple[int, ...]] = [
            (i - 1, i) if word in causes else (i,)  # "steroid induced"
            for i, word in enumerate(core)
            if (i == 1 and len(core) > 2 if word in causes else word in self._lists["modifier"] and i not in sited)
        ]
        hyphenated = _hyphenated(text)
        for count in range(_MOST_DROPPED + 1):
            for chosen in islice(combinations(droppable, count), _MOST_BROADER):
                dropped = set(chain(*chosen))
                rest = tuple(word for i, word in enumerate(core) if i not in dropped)
                cuts_a_compound = any(core[i] in hyphenated and i + 1 not in dropped for i in dropped)
                if not cuts_a_compound and not (dropped and self.is_a_place(rest) and not self.is_a_place(core)):
                    yield rest  # "large liver" is no kind of liver

    def _without_front(self, core: Words, text: str) -> Iterator[Words]:
        """`core` less its first words, listed or not, if it ends in a growth with its site."""
        sited = self._vetoes.site_positions(core)
        if sited and core[-1] in self._lists["growth"]:
            for start, word in enumerate(core[: min(_MOST_DROPPED, len(core) - 1)], 1):
                if (
                    start - 1 in sited
                    or word in self._lists["essential"]
                    or word in _LINKS
                    or word.startswith(_DENYING)
                ):
                    return
                if word not in _hyphenated(text):
                    yield core[start:]

    def _without_site(self, core: Words) -> Words:
        """A disease with a name of its own, wherever it is: "synovitis of knee". Nothing for "knee pain"."""
        sited = self._vetoes.site_positions(core)
        rest = tuple(word for i, word in enumerate(core) if i not in sited and word not in _PLACE_LINKS)
        return rest if len(rest) == 1 and _NAMES_A_DISEASE.search(rest[0]) else ()


def _hyphenated(text: str) -> set[str]:
    return {word for piece in _BEFORE_A_HYPHEN.findall(text) for word in words(piece)}


def _swap_once(swaps: dict[Words, dict[Words, None]], done: Words, rest: Words) -> Iterator[tuple[Words, Words]]:
    for start in range(len(rest)):
        for end in range(min(len(rest), start + _LONGEST_SYNONYM), start, -1):
            for other in swaps.get(rest[start:end], ()):
                if other != rest[start:end]:
                    yield done + rest[:start] + other, rest[end:]


rewording_of = cache(Rewording)
