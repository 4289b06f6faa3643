"""Convert a folder on all cores. Run it again, and it carries on from where it stopped.

python examples/batch_conversion.py examples/ctakes out/converted
"""

import sys
from collections import Counter

from cas_annotators import enrich_all


def main(source: str, target: str) -> int:
    counts = Counter[str]()
    for outcome in enrich_all(source, target):
        counts[outcome.status] += 1
        if outcome.status == "failed":
            print(f"{outcome.source}: {outcome.reason}", file=sys.stderr)
    print(", ".join(f"{count} {status}" for status, count in sorted(counts.items())))
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
