"""Count the distinct concepts of CLAMP notes before and after enrichment, on a Cas loaded with cassis.

python examples/clamp_experiment.py examples/clamp examples/clamp-types.xml examples/dictionary.bsv

For real CLAMP output, give CLAMP's own descriptor.
"""

import sys
from pathlib import Path

from cassis import load_cas_from_xmi, load_typesystem

from cas_annotators import ConceptAnnotator, CoreferenceAnnotator, EllipsisAnnotator, read_note
from cas_annotators.note import Note


def concepts(note: Note) -> set[str]:
    return {concept.id for mention in (*note.mentions, *note.readings) for concept in mention.concepts}


def main(folder: str, descriptor: str, dictionary: str) -> None:
    typesystem = load_typesystem(Path(descriptor))
    annotators = [EllipsisAnnotator(), CoreferenceAnnotator(), ConceptAnnotator(dictionary)]
    print("note", "concepts before", "concepts after", "chains", sep="\t")
    for path in sorted(Path(folder).glob("*.xmi")):
        cas = load_cas_from_xmi(path, typesystem)
        before = read_note(cas)
        for annotator in annotators:
            annotator.process(cas)
        after = read_note(cas)
        print(path.stem, len(concepts(before)), len(concepts(after)), len(after.chains), sep="\t")


if __name__ == "__main__":
    main(*sys.argv[1:])
