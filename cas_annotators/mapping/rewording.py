"""Other ways to say a phrase, and broader phrases made by dropping its modifiers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import combinations, islice

from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.mapping.terms import LINKS, Words, words
from cas_annotators.mapping.vetoes import vetoes_of

_MOST_SWAPS = 3
_MOST_REWORDINGS = 150  # for each number of swaps
_MOST_DROPPED = 3
_MOST_BROADER = 24
_LONGEST_SYNONYM = 6
_BEFORE_A_HYPHEN = re.compile(r"(\w+)-(?=\w)")
_NAMES_A_DISEASE = re.compile(r".{3}(?:itis|osis|oma|pathy|ia)$")
_PLACE_LINKS = frozenset({"of", "in"})


class Rewording:
    """Swaps synonyms and drops modifiers, by the lists of `knowledge/`."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._vetoes = vetoes_of(knowledge)
        self._swaps = defaultdict[Words, dict[Words, None]](dict)
        for name in ("equivalences", "mapping_synonyms", "body_parts", "anatomical_terms", "drug_names"):
            for row in knowledge.rows(name):
                self._allow(row, row)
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
        self._lists["modifier"].update(word for term in knowledge.words("anatomical_terms") for word in words(term))

    def _allow(self, phrases: Iterable[str], replacements: Iterable[str]) -> None:
        targets = dict.fromkeys(map(words, replacements))
        for phrase in phrases:
            self._swaps[words(phrase)].update(targets)

    def synonyms(self, phrase: Words) -> Iterator[list[Words]]:
        """The phrase itself, then its rewordings with one swap, with two, and so on. No word is swapped twice."""
        seen = {phrase}
        level: list[tuple[Words, Words]] = [((), phrase)]
        if phrase.count("of") == 1:  # a synonym of "alcohol abuse" serves "abuse of alcohol" too
            link = phrase.index("of")
            level.append(((), phrase[link + 1 :] + phrase[:link]))
        yield [phrase]
        for _ in range(_MOST_SWAPS):
            swapped = (result for done, rest in level for result in self._swap_once(done, rest))
            level = list(islice(swapped, _MOST_REWORDINGS))
            if fresh := list(dict.fromkeys(done + rest for done, rest in level if done + rest not in seen)):
                seen.update(fresh)
                yield fresh

    def _swap_once(self, done: Words, rest: Words) -> Iterator[tuple[Words, Words]]:
        for start in range(len(rest)):
            for end in range(min(len(rest), start + _LONGEST_SYNONYM), start, -1):
                for other in self._swaps.get(rest[start:end], ()):
                    if other != rest[start:end]:
                        yield done + rest[:start] + other, rest[end:]

    def broader(self, phrase: Words, text: str) -> Iterator[Words]:
        """What is left of the phrase without one modifier, then without two, and so on. `text` is its spelling."""
        end = next((i for i, word in enumerate(phrase) if i and word in self._lists["tail"]), len(phrase))
        core, tail = phrase[:end], phrase[end:]
        if not self._lists["whole"].isdisjoint(core):
            return
        droppable = self._droppable(core)
        hyphenated = {word for piece in _BEFORE_A_HYPHEN.findall(text) for word in words(piece)}
        loose_tail = tail and not self._vetoes.sites(tail)
        for count in range(_MOST_DROPPED + 1):
            for dropped in islice(combinations(droppable, count), _MOST_BROADER):
                if any(core[i] in hyphenated and i + 1 not in dropped for i in dropped):
                    continue
                if rest := self._without(core, dropped):
                    yield from [rest + tail] * bool(dropped)
                    yield from [rest] * bool(loose_tail)

    def implied(self, form: Words) -> Words:
        """The words of a rewording that only spell out what its head implies: cancer is malignant neoplasm."""
        return tuple(word for word in form if word in self._lists["implied"])

    def narrows(self, phrase: Words, form: Words, name: Words) -> bool:
        """Whether `name` is `form` with a modifier or number that `phrase` lacks: "childhood asthma" for "asthma"."""
        added = set(name) - set(form) - set(phrase)
        return set(form) - _PLACE_LINKS <= set(name) and any(self._is_listed(word) or word.isdigit() for word in added)

    def _is_listed(self, word: str) -> bool:
        return word in self._lists["modifier"]

    def _droppable(self, core: Words) -> list[int]:
        """Listed modifiers anywhere, and other words before the head, but no body part and no word of polarity."""
        head = next((i for i, word in enumerate(core) if i and (word in _PLACE_LINKS or word in LINKS)), len(core)) - 1
        sited = self._vetoes.site_positions(core)
        return [
            i
            for i, word in enumerate(core)
            if not (i in sited or word in self._lists["essential"] or word.startswith(("non", "pseudo")))
            and (self._is_listed(word) or (i < head and len(core[head]) > 2))
        ]

    def _without(self, core: Words, dropped: tuple[int, ...]) -> Words:
        """The rest, or nothing if it says too little. Unlisted words go only from the front."""
        rest = tuple(word for i, word in enumerate(core) if i not in dropped)
        content = [word for word in rest if word not in _PLACE_LINKS]
        if all(word in self._lists["general"] or self._is_listed(word) for word in content):
            return ()
        unlisted = [i for i in dropped if not self._is_listed(core[i])]
        if not unlisted:
            return rest
        only_a_site = len(self._vetoes.site_positions(rest)) == len(content)
        from_the_front = all(i in dropped for i in range(unlisted[-1]))
        eponym = content[-1] == "syndrome"  # half of "Crigler Najjar syndrome" is another syndrome
        specific = not eponym if len(content) > 1 else _NAMES_A_DISEASE.search(content[0])
        return rest if from_the_front and specific and not only_a_site else ()


rewording_of = cache(Rewording)
