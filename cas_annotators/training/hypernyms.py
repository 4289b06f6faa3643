"""Mine hyponym-hypernym pairs from labelled chains, as Jindal and Roth do."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from cas_annotators.files.i2b2 import ChallengeRecord, TypedChain
from cas_annotators.note import Kind, Span
from cas_annotators.text.tokens import split

SHORTEST_HYPERNYM = 4  # characters
_LONGEST_HYPONYM = 60
_DETERMINERS = frozenset({"a", "an", "the", "his", "her", "this"})


def mine(labelled: Iterable[tuple[ChallengeRecord, Sequence[TypedChain]]], threshold: int) -> dict[str, list[str]]:
    """The hyponyms of each hypernym.

    A pair is two one-word mentions in a document, one a suffix of the other. It is kept if more than `threshold`
    documents hold it, and each of the two stands in some chain. Phrases need no pair: their words are matched.
    """
    documents: Counter[tuple[str, str]] = Counter()
    chained: set[str] = set()
    for record, chains in labelled:
        words = _single_words(record)
        chained.update(words[span] for chain in chains for span in chain.spans if span in words)
        present = set(words.values())
        documents.update(
            (word[cut:], word)
            for word in present
            for cut in range(1, len(word) - SHORTEST_HYPERNYM + 1)
            if word[cut:] in present
        )
    found: dict[str, list[str]] = defaultdict(list)
    for (hypernym, hyponym), count in sorted(documents.items()):
        if count > threshold and {hypernym, hyponym} <= chained:
            found[hypernym].append(hyponym)
    return dict(found)


def format_list(found: dict[str, list[str]]) -> str:
    """The content of a `hyponyms.txt`."""
    lines = (" | ".join((hypernym, *hyponyms)) for hypernym, hyponyms in found.items())
    return "".join(f"{line}\n" for line in ("# hypernym | hyponyms, mined by `cas-annotators train hypernyms`", *lines))


def _single_words(record: ChallengeRecord) -> dict[Span, str]:
    """The problems, tests and treatments that are one word, determiners apart."""
    found = {}
    for mention in record.mentions:
        words = [word for word in split(record.text[mention.begin : mention.end]) if word not in _DETERMINERS]
        if mention.kind not in (Kind.PERSON, Kind.PRONOUN) and len(words) == 1 and words[0].isalpha():
            found[mention.begin, mention.end] = words[0]
    return {span: word for span, word in found.items() if len(word) <= _LONGEST_HYPONYM}
