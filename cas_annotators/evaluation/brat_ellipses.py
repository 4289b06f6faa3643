"""The elliptical expressions that a note's brat entities show, for the tagger to learn."""

from collections.abc import Iterator

from cas_annotators.files.brat import BratEntity, BratNote
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.note import Span
from cas_annotators.text.conjunctions import SEPARATOR
from cas_annotators.text.words import WORD


def ellipses(note: BratNote) -> Iterator[tuple[Span, tuple[str, ...]]]:
    """Each expression with its readings, or with none if the entities leave some member of it unexplained."""
    for group in _overlapping([entity for entity in note.entities if entity.is_rebuilt]):
        span = group[0].span[0], max(entity.span[1] for entity in group)
        gaps = (gap for entity in group for gap in _gaps(entity.span, list(entity.fragments)))
        if any(SEPARATOR.search(note.text, *gap) for gap in gaps):
            yield span, _readings(note.text, span, group)


def _overlapping(entities: list[BratEntity]) -> Iterator[list[BratEntity]]:
    group: list[BratEntity] = []
    reach = 0
    for entity in entities:
        if group and entity.span[0] >= reach:
            yield group
            group = []
        group.append(entity)
        reach = max(reach, entity.span[1])
    if group:
        yield group


def _readings(text: str, span: Span, group: list[BratEntity]) -> tuple[str, ...]:
    """A member that is complete in the text, "ovarian cancer", is no reading in a file where upstream marked it.

    It shows as words that no reading has, which run on from the expression's start or on to its end.
    """
    readings = [(entity.fragments, entity.words) for entity in group]
    for begin, end in _gaps(span, sorted(fragment for entity in group for fragment in entity.fragments)):
        marks = [begin, *(edge for match in SEPARATOR.finditer(text, begin, end) for edge in match.span()), end]
        for first, last in zip(marks[::2], marks[1::2], strict=True):
            if _names_nothing(text[first:last]):
                continue
            if (first == begin) == (last == end):
                return ()
            first, last = (span[0], last) if first == begin else (first, span[1])
            if SEPARATOR.search(text, first, last):
                return ()
            readings.append((((first, last),), " ".join(text[first:last].split())))
    return tuple(dict.fromkeys(words for _, words in sorted(readings)))


def _names_nothing(words: str) -> bool:
    """A reading leaves out determiners, but the "A" of "vitamin A or D" is none."""
    determiners = {word for row in Knowledge().rows("function_words") if row[0] == "determiner" for word in row[1:]}
    return all(word != "A" and word.lower() in determiners for word in WORD.findall(words))


def _gaps(span: Span, fragments: list[Span]) -> Iterator[Span]:
    done = span[0]
    for begin, end in fragments:
        if done < begin:
            yield done, begin
        done = max(done, end)
