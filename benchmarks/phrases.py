"""Cross-validate the ranker on the RECEEM benchmark's folds, and score the paper's method, by score.py's measure.

    python -m benchmarks.phrases [../shared] [--errors]

Needs the `train` extra. Each fold's ranker is trained as the shipped one is, less that fold's phrases and their copies.
"""

import argparse
import json
import runpy
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from cas_annotators.ellipsis.expander import Expander
from cas_annotators.ellipsis.ranker import model as ranker
from cas_annotators.evaluation.gold_phrases import read_gold_files
from cas_annotators.evaluation.phrases import estimate, strict, tally
from cas_annotators.models.store import write_arrays
from cas_annotators.training.examples import ExampleSource, read_examples
from cas_annotators.training.ranker import fit, steps_of
from cas_annotators.training.terms import read_terms
from labels import restore


def training_steps(data, scratch, profiler):
    more, notes = scratch / "sentences.jsonl", scratch / "notes.jsonl"
    for path, part in ((more, restore.sentences), (notes, restore.notes)):
        path.write_text("".join(json.dumps(label) + "\n" for label in part(data / "text")), "utf-8")
    labels = [data / "phrases", data / "criteria_in_context.jsonl", data / "sentences.jsonl", more]
    return list(steps_of(read_examples(labels, read_terms([data / "terms"]), profiler.counts, [notes]), profiler))


def without(held_out, steps, key):
    """Leave out the held-out phrases, examples that hold all of one's readings, and criteria that share a reading."""
    phrases = {key(row.phrase) for row in held_out}
    reading_sets = [set(map(key, row.readings)) for row in held_out]
    readings = set().union(*reading_sets)

    def leaks(example):
        own = set(map(key, example.readings))
        if key(example.phrase) in phrases or (example.source is ExampleSource.CRITERIA and own & readings):
            return True
        return example.source is not ExampleSource.GOLD and any(other <= own for other in reading_sets)

    return [step for step in steps if not leaks(step.example)]


def report(method, results, key, errors):
    pooled = [row for some in results.values() for row in some]
    for name, rows in [*sorted(results.items()), ("all", pooled)]:
        lenient, exact = (estimate(tally(row.readings, got, k) for row, got in rows) for k in (key, strict))
        f1 = lenient["f1"]
        print(
            f"{method:8} {name:22} P {lenient['precision'].value:.3f}  R {lenient['recall'].value:.3f}"
            f"  F1 {f1.value:.3f} ({f1.low:.3f}-{f1.high:.3f})  strict F1 {exact['f1'].value:.3f}"
        )
        for row, got in rows if errors and name != "all" else ():
            if set(map(key, row.readings)) != set(map(key, got)):
                print(row.phrase, "|".join(row.readings), "|".join(got), sep="\t", file=sys.stderr)


def milliseconds(expander, phrases):
    start = time.process_time()
    for phrase in phrases:
        expander.expand(phrase)
    return 1000 * (time.process_time() - start) / len(phrases)


def report_speed(phrases):
    long_list = ", ".join(f"site{i}" for i in range(199)) + " and liver metastases"
    nested = "left or right upper or lower medial or lateral acute or chronic mild or severe " * 2 + "pain"
    for method in ("default", "receem"):
        expander = Expander(method=method)
        expander.expand("arm or leg")
        times = [milliseconds(expander, some) for some in (phrases, [long_list] * 10, [nested] * 10)]
        print("{:8} ms: {:.2f} a phrase, {:.0f} for 200 members, {:.0f} for 10 coordinations".format(method, *times))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shared", nargs="?", type=Path, default=Path("../shared"))
    parser.add_argument("--errors", action="store_true", help="list the errors on standard error")
    args = parser.parse_args()
    data, key = args.shared / "data", runpy.run_path(str(args.shared / "tools" / "score.py"))["words"]
    folds = json.loads((data / "phrases" / "folds.json").read_text("utf-8"))
    gold = [(path.stem, row) for path, rows in read_gold_files([data / "phrases"]).items() for row in rows]
    report_speed([row.phrase for _, row in gold])

    def run(expander, rows, results):
        for name, row in rows:
            results[name].append((row, [reading.text for reading in expander.expand(row.phrase)]))

    run(Expander(method="receem"), gold, results := defaultdict(list))
    report("receem", results, key, args.errors)
    results, profiler = defaultdict(list), ranker.load_profiler(None)
    with tempfile.TemporaryDirectory() as scratch:
        steps = training_steps(data, Path(scratch), profiler)
        for fold in sorted(set(folds.values())):
            held_out = [(name, row) for name, row in gold if folds[row.phrase] == fold]
            trees = fit(without([row for _, row in held_out], steps, key))
            model = Path(scratch) / str(fold)
            write_arrays(model / ranker.FILE, ranker.stored_form(ranker.Ranker(trees, profiler)))
            run(Expander(model=model), held_out, results)
    report("default", results, key, args.errors)


if __name__ == "__main__":
    main()
