"""Find the steps that lead from a phrase to its gold readings. Labels give the readings alone, never the structure."""

from dataclasses import dataclass

from cas_annotators.ellipsis.chunks import Chunks
from cas_annotators.ellipsis.parse import Parse
from cas_annotators.ellipsis.ranker.candidates import Candidate, candidates, settle
from cas_annotators.ellipsis.rebuild import rebuild
from cas_annotators.evaluation.phrases import number_insensitive
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.note import Span

_MOST_STEPS = 4
_BEAM = 12
_Words = tuple[str, ...]


@dataclass(frozen=True)
class _State:
    chunks: Chunks
    coordinations: tuple[tuple[Span, ...], ...]
    steps: tuple[tuple[Chunks, Candidate], ...]


def derive(
    phrase: str, readings: tuple[str, ...], chunks: Chunks, in_word: list[tuple[Span, ...]]
) -> tuple[float, dict[Chunks, set[Candidate]]]:
    """The best F1 within reach, and the choices at each step of the shortest derivations that reach it."""
    gold = set(map(number_insensitive, readings))
    best: tuple[float, list[_State]] = 0.0, []
    beam = [_State(chunks, tuple(in_word), ())]
    for _ in range(_MOST_STEPS):
        finished: dict[float, list[_State]] = {}
        unfinished: list[tuple[tuple[int, float], _State]] = []
        for state in (after for before in beam for after in _next_states(before)):
            parse = Parse(0, len(phrase), state.coordinations)
            got = {number_insensitive(reading.text) for reading in rebuild(phrase, parse, Knowledge())}
            if state.chunks.marks:
                covered = sum(any(_within(wanted, reading) for reading in got) for wanted in gold)
                unfinished.append(((-covered, sum(map(len, got)) / len(got)), state))
            else:
                finished.setdefault(2 * len(got & gold) / (len(got) + len(gold)), []).append(state)
        if finished and max(finished) > best[0]:
            best = max(finished), finished[max(finished)]
        if best[0] == 1:
            break
        beam = [state for _, state in sorted(unfinished, key=lambda entry: entry[0])[:_BEAM]]
    choices: dict[Chunks, set[Candidate]] = {}
    for state in best[1]:
        for before, candidate in state.steps:
            choices.setdefault(before, set()).add(candidate)
    return best[0], choices


def _next_states(state: _State) -> list[_State]:
    states = []
    for candidate in candidates(state.chunks) if state.chunks.marks else ():
        chunks, settled = settle(state.chunks, candidate)
        states.append(_State(chunks, state.coordinations + settled, (*state.steps, (state.chunks, candidate))))
    return states


def _within(some: _Words, more: _Words) -> bool:
    """Whether later steps, which only leave words out, can still make `some` of `more`."""
    rest = iter(more)
    return all(word in rest for word in some)
