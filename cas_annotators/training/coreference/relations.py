"""Learn the relations of words from terminologies: their synonyms, their hierarchy and their abbreviations."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from cas_annotators.coreference.mentions.relations import TERM_KINDS, Floats, unit_rows, word_key
from cas_annotators.ellipsis import vectors
from cas_annotators.errors import InputError
from cas_annotators.files import tables
from cas_annotators.files.walk import list_files
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.models.store import Arrays, locate, pack_words, read_arrays, unpack_words
from cas_annotators.text.tokens import split
from cas_annotators.training.corpus import read_paragraphs

MOST_WORDS = 28_000
_MEANING_SIZE, _USAGE_SIZE = 64, 48
_LONGEST_TERM = 5
_GENERATIONS = 3
_MOST_RELATED, _LEAST_SHARE = 10, 0.04
_STEPS, _BATCH = 5000, 384
_AFTER_A_HEAD = frozenset({"of", "in", "with", "to", "due", "by", "for", "on", "at", "from", "without", "type", "("})
_USUAL = re.compile(r"1(?:\.0*)?|0?\.[5-9]\d*")  # a share of a half or more
_LISTS = ("equivalences", "drug_names", "body_parts", "anatomical_adjectives", "anatomical_terms")

Phrase = tuple[str, ...]


@dataclass
class TermTables:
    """Concepts with their names, in the form of `word_key`."""

    names: dict[str, list[Phrase]] = field(default_factory=lambda: defaultdict(list))
    kinds: dict[str, str] = field(default_factory=dict)
    parents: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    abbreviations: list[list[Phrase]] = field(default_factory=list)  # each with its usual sense
    senses: dict[str, list[Phrase]] = field(default_factory=lambda: defaultdict(list))  # all, of each abbreviation


def read_terminology(paths: Iterable[Path]) -> TermTables:
    """From tab-separated files with the columns `id, kind, term`, `child, relation, parent`, or `short, long`."""
    found = TermTables()
    for row in (row for path in list_files(paths) if ".tsv" in path.suffixes for row in _rows(path)):
        if row.get("term") and "id" in row:
            name = _phrase(row["term"])
            if 0 < len(name) <= _LONGEST_TERM and "," not in name and name not in found.names[row["id"]]:
                found.names[row["id"]].append(name)
                found.kinds[row["id"]] = row.get("kind", "")
        elif row.get("relation") == "is_a" and {"child", "parent"} <= row.keys():
            found.parents[row["child"]].append(row["parent"])
        elif (short := _phrase(row.get("short", ""))) and (long := _phrase(row.get("long", ""))):
            found.senses[" ".join(short)].append(long)
            if _USUAL.fullmatch(row.get("frequency", "")):
                found.abbreviations.append([short, long])
    if not found.kinds:
        raise InputError("--terms: no .tsv file there has the columns `id` and `term`")
    return found


def _rows(path: Path) -> Iterator[dict[str, str]]:
    lines = (line.split("\t") for _, line in tables.lines(path))
    header = [name.strip().lower() for name in next(lines, [])]
    return (dict(zip(header, cells, strict=False)) for cells in lines)


def _phrase(text: str) -> Phrase:
    return tuple([word_key(word) for word in split(text) if word != "'s"])


def learn_relations(terms: Iterable[Path], notes: Iterable[Path], steps: int = _STEPS) -> Arrays:
    """The arrays of `WordRelations`, for the words that the notes and the terms use most."""
    terminology = read_terminology(terms)
    lists = Knowledge()
    listed = [list(map(_phrase, row)) for name in _LISTS for row in lists.rows(name)]
    listed += [list(map(_phrase, row[:2])) for row in lists.rows("abbreviations")]
    known = _word_vectors()
    words = _vocabulary(terminology, listed, notes, known)
    rows = {word: row for row, word in enumerate(words)}
    size = len(next(iter(known.values())))
    start = np.array([known.get(word, np.zeros(size)) for word in words], np.float32)
    start = unit_rows(start - start.mean(axis=0) * np.any(start, axis=1, keepdims=True))
    start = start @ np.linalg.eigh(start.T @ start)[1][:, ::-1]  # the principal components
    meaning = _learn_meaning(start[:, :_MEANING_SIZE], _synonym_sets(terminology, listed, rows), steps)
    sizes = np.abs(meaning).max(axis=1) / 127 + 1e-6
    return {
        "words": pack_words(words),
        "meaning": np.round(meaning / sizes[:, None]).astype(np.int8),
        "meaning_size": sizes.astype(np.float16),
        "usage": np.round(unit_rows(start[:, :_USAGE_SIZE]) * 127).astype(np.int8),
        "term_kinds": _term_kinds(terminology, rows),
        **_related_heads(terminology, rows),
    }


def _word_vectors() -> dict[str, Floats]:
    """The shipped vectors of single words, the commonest first."""
    arrays = read_arrays(locate(vectors.FILE, None), "words", "vectors")
    found: dict[str, Floats] = {}
    for word, vector in zip(unpack_words(arrays["words"]), arrays["vectors"], strict=True):
        if "-" not in word:
            found.setdefault(word_key(word), vectors.unit(vector.astype(np.float32)))
    return found


def _vocabulary(
    terminology: TermTables, listed: list[list[Phrase]], notes: Iterable[Path], known: dict[str, Floats]
) -> list[str]:
    """The words of notes come first, then those that both the terms and other medical text use. Row 0 is no word."""
    spelled = Counter(word for paragraph in read_paragraphs(notes) for word in split(paragraph))
    used = Counter[str]()
    for word, count in spelled.items():
        used[word_key(word)] += count
    in_terms = {word for names in terminology.names.values() for name in names for word in name}
    words = [word for names in listed for name in names for word in name]
    words += [word for word, count in used.most_common() if word in in_terms or (word in known and count > 1)]
    words += [word for word in known if word in in_terms or word in terminology.senses]
    return ["", *dict.fromkeys(words)][:MOST_WORDS]


def _synonym_sets(terminology: TermTables, listed: list[list[Phrase]], rows: dict[str, int]) -> list[list[list[int]]]:
    """Sets of phrases that should lie together, as rows. Short names are those of notes, so their sets repeat."""

    def known(names: Iterable[Phrase]) -> list[list[int]]:
        return [
            [rows[word] for word in name]
            for name in names
            if 0 < len(name) <= _LONGEST_TERM and all(map(rows.get, name))
        ]

    names = {concept: found for concept, each in terminology.names.items() if (found := known(each))}
    sets = [each for each in names.values() for _ in range(1 + 2 * (min(map(len, each)) <= 2)) if len(each) > 1]
    sets += [found for each in (*listed * 8, *terminology.abbreviations * 2) if len(found := known(each)) > 1]
    for child, parents in terminology.parents.items():
        if child in names and (short := min(names[child], key=len)) and len(short) <= 2:
            sets += [[short, min(names[parent], key=len)] for parent in parents if parent in names]
    return sets


def _learn_meaning(start: Floats, sets: list[list[list[int]]], steps: int) -> Floats:
    """Each phrase must pick its synonym out of a batch. A word's vector stays a shared map of `start`, plus its own."""
    torch.manual_seed(0)
    chance, fixed = random.Random(0), torch.tensor(start.copy())
    own = torch.nn.Embedding.from_pretrained(torch.randn_like(fixed) * 0.02, freeze=False, sparse=True)
    shared = torch.eye(start.shape[1], requires_grad=True)
    optimisers = torch.optim.SparseAdam(own.parameters(), 0.004), torch.optim.Adam([shared], 0.002)
    for _ in range(steps if sets else 0):
        phrases = [phrase for each in chance.choices(sets, k=_BATCH) for phrase in chance.sample(each, 2)]
        words = torch.tensor(np.array([phrase + [0] * (_LONGEST_TERM - len(phrase)) for phrase in phrases]))
        sums = fixed[words].sum(1) @ shared + (own(words) * (words > 0)[..., None]).sum(1)
        points = torch.nn.functional.normalize(sums)
        loss = torch.nn.functional.cross_entropy(points[::2] @ points[1::2].T * 12, torch.arange(_BATCH))
        loss.backward()
        for optimiser in optimisers:
            optimiser.step()
            optimiser.zero_grad()
    meaning: Floats = (fixed @ shared + own.weight).detach().numpy()
    meaning[0] = 0
    return meaning


def _heads(names: Iterable[Phrase], rows: dict[str, int]) -> set[int]:
    cut = (name[: next((i for i, word in enumerate(name) if i and word in _AFTER_A_HEAD), None)] for name in names)
    return {rows[name[-1]] for name in cut if name[-1] in rows and len(name[-1]) > 2}


def _term_kinds(terminology: TermTables, rows: dict[str, int]) -> NDArray[np.uint8]:
    columns = {kind: column for column, kinds in enumerate(TERM_KINDS) for kind in kinds}
    counts = np.zeros((len(rows), len(TERM_KINDS)))
    for concept, kind in terminology.kinds.items():
        counts[list(_heads(terminology.names[concept], rows)), columns.get(kind, -1)] += 1
    return np.asarray(255 * counts / (counts.sum(axis=1, keepdims=True) + 0.5), np.uint8)


def _related_heads(terminology: TermTables, rows: dict[str, int]) -> Arrays:
    heads = {concept: _heads(names, rows) for concept, names in terminology.names.items()}
    totals = Counter[int]()
    same, broader = defaultdict[int, Counter[int]](Counter), defaultdict[int, Counter[int]](Counter)
    for concept, own in heads.items():
        above, generation = set[int](), {concept}
        for _ in range(_GENERATIONS):
            generation = {parent for child in generation for parent in terminology.parents.get(child, ())}
            above.update(*(heads.get(parent, ()) for parent in generation))
        totals.update(own)
        for head in own:
            same[head].update(own - {head})
            broader[head].update(above - own)
    for short, longs in terminology.senses.items():
        if short in rows and not totals[rows[short]] > 2 and (own := _heads(longs, rows) - {rows[short]}):
            totals[rows[short]] += 2
            same[rows[short]].update(own)
    starts, others, shares = [0], list[int](), list[list[float]]()
    for head in range(len(rows)):
        counts, total = (same[head], broader[head]), totals[head] + 1
        best = (entry for each in counts for entry in sorted(each.items(), key=lambda e: (-e[1], e[0]))[:_MOST_RELATED])
        for other in sorted({other for other, count in best if count / total >= _LEAST_SHARE}):
            others.append(other)
            shares.append([255 * each[other] / total for each in counts])
        starts.append(len(others))
    return {
        "related_from": np.array(starts, np.int32),
        "related_to": np.array(others, np.uint16),
        "related_share": np.array(shares, np.uint8).reshape(-1, 2),
    }
