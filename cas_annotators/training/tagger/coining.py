"""Make labelled sentences from terms: those that share words give an ellipsis, and the others a plain list."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from random import Random

from cas_annotators.ellipsis.tagger.tokens import TOKEN, Tag
from cas_annotators.ellipsis.vocabulary import vocabulary
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.text.conjunctions import CONJUNCTIONS
from cas_annotators.training.tagger.targets import Target

Words = tuple[str, ...]
_Tagged = list[tuple[str, Tag]]
_Frame = tuple[Words, Words]  # what terms share, on the left and on the right

_KINDS = ("disease", "finding", "procedure", "test")
_LONGEST_CONJUNCT = 3
_SIZES = (2, 2, 2, 2, 3)
_JOINS = ("and", "and", "and", "or", "or")
_PLAIN = 0.45  # the share of plain lists
_WEIGHT = 0.5  # of a token, against one of a label


def coin(labelled: Sequence[Target], terms: Mapping[str, str], common: Collection[str], count: int) -> Iterator[Target]:
    """`count` copies of labelled sentences, with their expression replaced by one made of terms of `common` words."""
    random, known = Random(0), frozenset(common)
    split = (tuple(term.split()) for term, kind in terms.items() if kind in _KINDS)
    usable = [words for words in split if known.issuperset(words) and CONJUNCTIONS.isdisjoint(words)]
    frames, carriers = _frames(usable), [carrier for target in labelled if (carrier := _carrier(target))]
    if not frames or not carriers:
        return
    by_length = [list(group) for _, group in groupby(sorted(usable, key=len), len)][:3]
    weights = [min(len(middles), 25) ** 0.5 / len(left + right) ** 2 for (left, right), middles in frames]
    for (left, right), middles in random.choices(frames, weights, k=count):
        size, join = random.choice(_SIZES), random.choice(_JOINS)
        if random.random() < _PLAIN:
            members = [random.choice(random.choice(by_length)) for _ in range(size)]
            members[random.choice((0, -1))] = left + random.choice(middles) + right
            phrase = [(word, Tag.OUTSIDE) for word, _ in _listed(members, join)]
        else:
            conjuncts = _listed(random.sample(middles, min(size, len(middles))), join)
            phrase = [*((word, Tag.SHARED) for word in left), *conjuncts, *((word, Tag.SHARED) for word in right)]
        yield _placed(phrase, *random.choice(carriers))


def _frames(terms: Iterable[Words]) -> list[tuple[_Frame, list[Words]]]:
    """Each frame with the words that fill it. A frame opens with a preposition's head, or closes with a head."""
    function_words = vocabulary(Knowledge()).function_class
    found: defaultdict[_Frame, dict[str, Words]] = defaultdict(dict)
    for words in terms:
        for begin in range(len(words)):
            for end in range(begin + 1, min(begin + _LONGEST_CONJUNCT, len(words)) + 1):
                left, middle, right = words[:begin], words[begin:end], words[end:]
                is_framed = right or (left and left[-1] in function_words)
                if is_framed and function_words.keys().isdisjoint(middle):
                    found[left, right].setdefault(middle[-1], middle)  # one for each last word, or it would be shared
    varied = ((frame, list({m[0]: m for m in middles.values()}.values())) for frame, middles in found.items())
    return [(frame, middles) for frame, middles in varied if len(middles) > 1]


def _carrier(target: Target) -> tuple[list[str], list[str]] | None:
    """The tokens before and after the expression, if there is just one."""
    inside = [i for i, tag in enumerate(target.tags) if tag is not Tag.OUTSIDE]
    if not inside or inside[-1] - inside[0] >= len(inside) or min(target.weights) < 1:
        return None
    tokens = TOKEN.findall(target.text)
    return tokens[: inside[0]], tokens[inside[-1] + 1 :]


def _listed(members: Sequence[Words], join: str) -> _Tagged:
    tagged: _Tagged = []
    for place, (first, *rest) in enumerate(members):
        tagged += [(join if place == len(members) - 1 else ",", Tag.JOIN)] * (place > 0)
        tagged += [(first, Tag.FIRST), *((word, Tag.INSIDE) for word in rest)]
    return tagged


def _placed(phrase: _Tagged, before: list[str], after: list[str]) -> Target:
    text = "".join([*before, *(word if word == "," else f" {word}" for word, _ in phrase), *after]).strip()
    tags = [*[Tag.OUTSIDE] * len(before), *(tag for _, tag in phrase), *[Tag.OUTSIDE] * len(after)]
    return Target(text, tags, [_WEIGHT] * len(tags))
