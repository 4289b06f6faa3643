"""The `Readings` view: each reading as a sentence of tokens, in which stock dictionary lookup can find its concept."""

import re
from collections.abc import Sequence
from functools import cache

from cassis import Cas
from cassis.typesystem import FeatureStructure

from cas_annotators.dialects import types
from cas_annotators.dialects.base import Dialect, Store
from cas_annotators.dialects.mentions import merge_concepts, read_mention, select_mentions
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.note import Concept, Reading, Span
from cas_annotators.xmi.structures import select

NAME = "Readings"
_TIE = "readingOf"


def write(dialect: Dialect) -> None:
    """Give a sentence to each stored reading that has none, making the view if there is none."""
    cas = _open(dialect.cas) or dialect.cas.create_view(NAME)
    tied = _ties(cas)
    readings = [reading for reading in dialect.readings if reading.key not in tied]
    if cas.sofa_string is not None and not readings:
        return
    store, old = Store(cas, dialect.layers), cas.sofa_string or ""
    lines = [" ".join(reading.text.split()) for reading in readings]
    cas.sofa_string, cas.sofa_mime = old + "".join(line + "\n" for line in lines), "text"
    store.add(types.SEGMENT, begin=len(old), end=len(cas.sofa_string), id="SIMPLE_SEGMENT")
    begin, token_number = len(old), len(_token().findall(old))
    for number, (reading, line) in enumerate(zip(readings, lines, strict=True), old.count("\n")):
        sentence = store.add(types.SENTENCE, begin=begin, end=begin + len(line), sentenceNumber=number)
        for token in _token().finditer(line):
            first, last = begin + token.start(), begin + token.end()
            store.add(_token_type(token[0]), begin=first, end=last, tokenNumber=token_number)
            token_number += 1
        ends = {"Sentence": sentence, "Reading": dialect.structures[reading.key]}
        store.relate(types.RELATION, ends, category=_TIE)
        begin += len(line) + 1


def forget(dialect: Dialect, readings: Sequence[Reading]) -> None:
    """Remove the ties to these readings. Their words stay, since another tool may have annotated them."""
    if cas := _open(dialect.cas):
        ties = _ties(cas)
        for tie in filter(None, (ties.get(reading.key) for reading in readings)):
            cas.remove(tie)


def concepts(dialect: Dialect) -> dict[int | None, tuple[Concept, ...]]:
    """By each reading's key, what a lookup found for its whole sentence; "cancer" inside it does not count."""
    cas = _open(dialect.cas)
    if not cas:
        return {}
    found: dict[Span, list[Concept]] = {}
    for fs in select_mentions(cas):
        found.setdefault((fs.begin, fs.end), []).extend(read_mention(fs).concepts)
    sentences = {key: tie.get("arg1.argument") for key, tie in _ties(cas).items()}
    return {key: merge_concepts(found.get((fs.get("begin"), fs.get("end")), ())) for key, fs in sentences.items() if fs}


def _open(cas: Cas) -> Cas | None:
    return cas.get_view(NAME) if any(sofa.sofaID == NAME for sofa in cas.sofas) else None


def _ties(cas: Cas) -> dict[int | None, FeatureStructure]:
    return {fs.get("arg2.argument.xmiID"): fs for fs in select(cas, types.RELATION) if fs.category == _TIE}


def _token_type(token: str) -> str:
    """Only a `WordToken` can anchor a lookup."""
    if any(character.isalpha() for character in token):
        return types.WORD
    return types.NUMBER if token[0].isalnum() else types.PUNCTUATION


@cache
def _token() -> re.Pattern[str]:
    """A token as cTAKES splits the terms of its dictionaries."""
    affixes = sorted(Knowledge().words("ctakes_hyphens"))
    prefix = "|".join(affix[:-1] for affix in affixes if affix.endswith("-"))
    suffix = "|".join(affix[1:] for affix in affixes if affix.startswith("-"))
    return re.compile(rf"(?:(?:{prefix})-)?[^\W_]+(?:-(?:{suffix})\b)*|(?:'s|\.\d)(?!\S)|\S", re.IGNORECASE)
