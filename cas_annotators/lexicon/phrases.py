"""Find known phrases in text, all at once, with an Aho-Corasick automaton."""

from collections.abc import Iterable

import ahocorasick


class PhraseJoiner:
    """Turns each known phrase into one hyphen-joined word. Phrases and text are words with single spaces between."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._automaton = ahocorasick.Automaton(ahocorasick.STORE_LENGTH)
        for phrase in phrases:
            self._automaton.add_word(f" {phrase} ")
        self._automaton.make_automaton()

    def join(self, text: str) -> str:
        """`text` with its phrases joined. Of two that overlap the earlier wins, and then the longer."""
        if not len(self._automaton):
            return text
        # In the padded text a match starts one space early, so its start there is the phrase's start in `text`.
        found = sorted((last + 1 - length, -length) for last, length in self._automaton.iter(f" {text} "))
        pieces, done = [], 0
        for begin, minus_length in found:
            if begin >= done:
                end = begin - minus_length - 2
                pieces += [text[done:begin], text[begin:end].replace(" ", "-")]
                done = end
        return "".join(pieces) + text[done:]
