"""Turn what the upstream tool marked into whole phrases, and find the general mentions that it missed."""

from collections.abc import Iterator, Sequence
from itertools import chain

from cas_annotators.coreference.mentions.items import CONCEPTS, SIBLINGS, TYPES, Item, Type
from cas_annotators.coreference.mentions.note_words import NoteWords
from cas_annotators.coreference.mentions.phrase_tagger import TaggedPhrase
from cas_annotators.coreference.mentions.resources import Resources
from cas_annotators.note import Kind, Mention, Note, Reading
from cas_annotators.text.words import singular

_MOST_MODIFIERS = 6
_MOST_HEADS = 3
_LONGEST_SITE = 7
_DEFINITE = frozenset({"the", "this", "that", "these", "those", "his", "her"})
_SITE_PREPOSITIONS = frozenset({"of", "in", "on", "to", "over", "at", "within", "around"})
_NUMBERED = frozenset({"type", "stage", "grade"})
_DOSE_UNITS = frozenset({"mg", "meq", "mcg", "g", "gram", "grams", "units"})
_VOLUMES = frozenset({"l", "dl"})
_UNITS = _DOSE_UNITS | {"cm", "mm", "ml", "cc"}


class ConceptFinder:
    """Makes one item of each nest of upstream mentions, of each reading and of each general mention."""

    def __init__(self, document: NoteWords, resources: Resources, tagged: Sequence[TaggedPhrase] | None = None) -> None:
        """With `tagged`, those phrases give the edges and the types, and the ones that upstream missed are added."""
        self._tagged = tagged
        self._phrases: dict[int, TaggedPhrase] = {}  # by each of their words
        self._document = document
        self._words = document.words
        self._resources = resources
        self._cues = resources.cues
        self._taken: set[int] = set()  # words that an item holds
        self._expressions: dict[int, tuple[int, int]] = {}  # words of a coordination, with its span
        self._rebuilt: dict[int, list[set[int]]] = {}  # for a word, the words of each reading that uses it

    def find(self, note: Note) -> list[Item]:
        """The items, in no order."""
        readings = [self._reading(reading) for reading in note.readings if TYPES.get(reading.kind) in CONCEPTS]
        marked = [mention for mention in note.mentions if TYPES.get(mention.kind) in CONCEPTS]
        tagged = list(self._cut(self._tagged or (), marked))
        self._phrases = {word: phrase for phrase in tagged for word in range(phrase.first, phrase.stop)}
        # From the right, so that a phrase's head comes before the mentions that only modify it.
        nests = (self._nest(mention) for mention in sorted(marked, key=_head_first))
        found = chain(readings, nests, map(self._unmarked, tagged), self._general())
        return [item for item in found if item and item.section != "index"]

    def _cut(self, tagged: Sequence[TaggedPhrase], marked: Sequence[Mention]) -> Iterator[TaggedPhrase]:
        """Part "resection of the mass" at its preposition, if upstream has "mass" as a mention and not the whole."""
        widest: dict[int, tuple[int, Type]] = {}  # for each last word
        for mention in reversed(marked if tagged else ()):
            first, stop = self._document.covering(mention.begin, mention.end)
            widest[stop] = first, TYPES[mention.kind]
        for phrase in tagged:
            first, type_ = widest.get(phrase.stop, (0, phrase.type))
            cuts = [word for word in range(phrase.first + 1, first) if self._words[word] in self._cues.prepositions]
            if cuts:
                yield from (phrase._replace(stop=cuts[-1]), phrase._replace(first=cuts[-1] + 1, type=type_))
            else:
                yield phrase

    def _reading(self, reading: Reading) -> Item:
        document = self._document
        own = {word for fragment in reading.fragments for word in range(*document.covering(*fragment))}
        for word in own:
            self._rebuilt.setdefault(word, []).append(own)
        self._expressions.update(dict.fromkeys(range(*document.covering(*reading.expression)), reading.expression))
        item = document.item(reading, reading.begin, reading.end)
        item.facts[SIBLINGS, reading.expression] = item
        return item

    def _nest(self, mention: Mention) -> Item | None:
        first, stop = self._document.covering(mention.begin, mention.end)
        if stop - first > 2 and (self._words[first], self._words[stop - 1]) == ("(", ")"):
            first, stop = first + 1, stop - 1
        if first >= stop or stop - 1 in self._taken or stop - 1 in self._document.headings:
            return None
        if (phrase := self._phrases.get(stop - 1)) and self._is_whole(phrase):
            return self._in_phrase(mention, first, stop, phrase)
        low, high = self._document.bounds(self._document.sentence(stop - 1))
        head = self._last_head(stop, high)
        if self._is_no_concept(first, head, high):
            return None
        start, end = self._phrase_start(first, low), self._site_end(head, high)
        if self._is_replaced(first, stop, start):
            return None
        self._taken.update(range(start, end))
        document = self._document
        item = document.item(mention, min(mention.begin, document.begins[start]), document.ends[end - 1])
        item.type = self._type(item, head > stop)
        if self._tagged is not None and not phrase:
            item.belief = 0
        if expression := self._expressions.get(stop - 1):
            item.facts[SIBLINGS, expression] = item
        return item

    def _is_whole(self, phrase: TaggedPhrase) -> bool:
        """Whether no item and no coordination has a share in it."""
        return all(map(self._is_free, range(phrase.first, phrase.stop)))

    def _in_phrase(self, mention: Mention, first: int, stop: int, phrase: TaggedPhrase) -> Item | None:
        """The phrase stands for the mention that holds its head, not for the "sinus" of "a sinus infection"."""
        document = self._document
        if stop < phrase.stop and not self._ends_a_name(stop, phrase):
            return None
        self._taken.update(range(min(first, phrase.first), phrase.stop))
        begin, end = document.begins[phrase.first], document.ends[phrase.stop - 1]
        item = document.item(mention, min(mention.begin, begin), max(mention.end, end))
        item.belief = phrase.belief
        is_dosed = mention.kind is Kind.DRUG and self._has_dose(item)
        if stop < phrase.stop or not (is_dosed or mention.kind in (Kind.TEST, Kind.TREATMENT)):
            item.type = phrase.type
        return item

    def _ends_a_name(self, stop: int, phrase: TaggedPhrase) -> bool:
        """Whether the rest of the phrase only finishes or places what ends here: "placement", "of the knee"."""
        following = self._words[stop]
        return (
            following in self._cues.prepositions
            or not following.isalpha()
            or self._last_head(stop, phrase.stop) > stop
            or phrase.type is not Type.PROBLEM
        )

    def _unmarked(self, phrase: TaggedPhrase) -> Item | None:
        if not self._is_whole(phrase) or self._cues.function_words.issuperset(self._words[phrase.first : phrase.stop]):
            return None
        self._taken.update(range(phrase.first, phrase.stop))
        item = self._document.found(phrase.type, phrase.first, phrase.stop)
        item.belief = phrase.belief
        return item

    def _is_replaced(self, first: int, stop: int, start: int) -> bool:
        """Whether a reading says what the words do, or the words hold a whole coordination that readings rebuild."""
        readings = self._rebuilt.get(stop - 1)
        if not readings:
            return False
        telling = {word for word in range(start, stop) if self._words[word] not in self._cues.function_words}
        coordinated = not {"and", "or", "/", ","}.isdisjoint(self._words[first:stop])
        inside = {word for word in telling if word in self._expressions}
        return coordinated or any(inside <= own for own in readings)

    def _is_no_concept(self, first: int, stop: int, high: int) -> bool:
        words = self._words
        if stop < high and singular(words[stop]) in self._cues["container"]:
            return True
        first += stop - first > 1 and words[first] in self._cues.determiners
        if stop - first == 1 and (words[first] in self._cues.boundaries or len(words[first]) == 1):
            return True
        return " ".join(map(singular, words[first:stop])) in self._cues["no concept"]

    def _last_head(self, stop: int, high: int) -> int:
        """Pass the nouns that finish a name: "stent" is cut short in "stent placement"."""
        for word in range(stop, min(high, stop + _MOST_HEADS)):
            if word in self._taken or not (self._head_type(word) or self._is_joined(word)):
                return word
        return min(high, stop + _MOST_HEADS)

    def _head_type(self, word: int) -> Type | None:
        return self._resources.heads.get(singular(self._words[word]))

    def _is_joined(self, word: int) -> bool:
        """Whether a hyphen ties a word to the one before."""
        return self._document.text[self._document.ends[word - 1] : self._document.begins[word]] == "-"

    def _phrase_start(self, first: int, low: int) -> int:
        words, start = self._words, first
        if words[first] in self._cues.determiners:
            return first
        while start > max(low, first - _MOST_MODIFIERS) and self._is_modifier(start - 1, low):
            start -= 1
        if start - 2 >= low and words[start - 1] == "of" and words[start - 2] in self._cues["flare"]:
            return self._phrase_start(start - 2, low)
        if start > low and words[start - 1] in self._cues.determiners and words[start - 1] not in ("no", "that"):
            return start - 1
        return start

    def _is_modifier(self, position: int, low: int) -> bool:
        word = self._words[position]
        previous = self._words[position - 1] if position > low else ""
        if self._is_joined(position + 1):
            return True
        if position in self._document.headings or word in self._cues.boundaries:
            return self._is_body_part(word) and (
                previous in self._cues.determiners
                or previous in self._resources.parser.describing
                or (previous,) in self._resources.parser.fields.values
            )
        if not word[0].isalpha():
            return word.isdigit() and previous in _NUMBERED
        if word in self._resources.parser.describing:
            return True
        if word.endswith(("ed", "ing")):  # a verb, unless it stands where only an adjective can
            return previous in self._cues.determiners or previous in ("of", "with", "left", "right")
        if word in _UNITS or (word,) in self._resources.persons.roles.values:
            return False
        return not word.endswith("ly") and singular(word) == word  # "manages" is a verb

    def _is_body_part(self, word: str) -> bool:
        """Some are also verbs or adverbs, but not after a determiner or an adjective: "his back pain"."""
        return self._resources.parser.fields.values.get((word,), ("",))[0] == "parts"

    def _site_end(self, stop: int, high: int) -> int:
        """Pass a phrase that says where: "pain in the left knee"."""
        if stop + 1 >= high or self._words[stop] not in _SITE_PREPOSITIONS:
            return stop
        following = tuple(map(singular, self._words[stop + 1 : min(high, stop + 1 + _LONGEST_SITE)]))
        end = position = stop + 1
        for piece, listed in self._resources.parser.fields.pieces(following):
            if position in self._taken or not (
                piece[0] in _DEFINITE or self._is_side_of(position) or (listed and listed[0] != "rest")
            ):
                break
            position += len(piece)
            if listed and listed[0] == "parts":
                end = position
        return stop if end == stop + 1 or (end < high and self._head_type(end)) or end in self._taken else end

    def _is_side_of(self, position: int) -> bool:
        return self._words[position - 1 : position + 1] == ["side", "of"]

    def _type(self, item: Item, extended: bool) -> Type:
        if extended and (found := self._head_type(self._last_word(item))):
            return found
        phrase, upstream = " ".join(item.words), item.mention.kind
        if upstream in (Kind.DISORDER, Kind.TEST, Kind.TREATMENT, Kind.LAB):
            return item.type
        if upstream in (Kind.DRUG, Kind.FINDING) and self._is_measured(item, phrase):
            return Type.TEST
        kind = TYPES.get(self._resources.kind(phrase, upstream))
        return kind if kind in CONCEPTS and kind else item.type

    def _is_measured(self, item: Item, phrase: str) -> bool:
        """cTAKES calls potassium a drug, and blood pressure a finding, wherever they stand."""
        if self._has_dose(item):
            return False
        parse = self._resources.parser.parse(item.words)
        listed = parse.head in self._cues["measurement"] and not (parse.modifiers or parse.parts - {"heart"})
        return listed or self._resources.kind(phrase, None) is Kind.LAB

    def _has_dose(self, item: Item) -> bool:
        """As in "potassium 20 mEq", but not "potassium 3.2 mEq/L"."""
        after = self._document.after(item, 4)
        return not _DOSE_UNITS.isdisjoint(after[:2]) and _VOLUMES.isdisjoint(after[2:])

    def _last_word(self, item: Item) -> int:
        site = (word for word in range(item.first + 1, item.stop) if self._words[word] in _SITE_PREPOSITIONS)
        return next(site, item.stop) - 1

    def _general(self) -> Iterator[Item]:
        """Those such as "the procedure" and "this study" that upstream left unmarked."""
        words, general = self._words, self._resources.meanings.general
        for first in [position for position in self._document.positions(_DEFINITE) if position + 1 < len(words)]:
            if listed := general.get((singular(words[first + 1]),)):
                item = self._document.found(Type(listed[0]), first, first + 2)
                following = self._document.next(item)
                ends = not following[:1].isalpha() or following in self._cues.boundaries
                if (ends or self._cues.is_verb(following)) and self._is_free(first + 1):
                    item.belief = 0
                    yield item

    def _is_free(self, word: int) -> bool:
        return word not in self._taken and word not in self._expressions and word not in self._document.headings


def _head_first(mention: Mention) -> tuple[int, int, bool, str]:
    return -mention.end, mention.begin, not mention.concepts, mention.kind
