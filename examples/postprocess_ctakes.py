"""Post-process one file of cTAKES, and list the clinical facts that it then holds.

python examples/postprocess_ctakes.py examples/ctakes/oncology.xmi out/oncology.xmi examples/dictionary.bsv
"""

import sys
from pathlib import Path

from cas_annotators import Settings, enrich_file, load_note, note_rows


def main(source: str, target: str, dictionary: str) -> None:
    enriched = enrich_file(source, target, Settings(dictionary=Path(dictionary)))
    for row in note_rows(load_note(enriched.data)):
        cui = row["cui"] or row["chain_cui"]  # "it" has no concept of its own, but its chain has
        if cui and row["type"] != "anatomy":
            polarity = "negated" if row["negated"] else "affirmed"
            print(cui, row["resolved_text"], polarity, row["subject"], row["origin"], sep="\t")


if __name__ == "__main__":
    main(*sys.argv[1:])
