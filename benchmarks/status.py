"""Score the status of readings on status_sentences.txt: by the reader alone, and through the XMI of both tools.

python benchmarks/status.py [--show]

A status is right if its negation, doubt, condition and subject all are. The upstream tool's status is:
right; missing; wrong (it affirms what is negated, doubted or a relative's, and negates what is affirmed);
or flipped (its polarity is the wrong one in every sentence).
"""

import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from xml.sax.saxutils import quoteattr

from cas_annotators.dialects.mentions import status_features
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.lexicon.status import StatusReader
from cas_annotators.note import Span, Status
from cas_annotators.pipeline import Pipeline, load_note
from cas_annotators.settings import Settings

PACKAGES = {"ctakes": "org/apache/ctakes/typesystem/type/textsem", "clamp": "edu/uth/clamp/nlp/typesystem"}
UPSTREAM = ("right", "missing", "wrong", "flipped")


@dataclass(frozen=True)
class Case:
    text: str
    fragments: tuple[Span, ...]
    status: Status

    @property
    def expression(self) -> Span:
        return self.fragments[0][0], self.fragments[-1][1]

    def upstream(self, condition: str) -> Status | None:
        return {
            "right": self.status,
            "missing": None,
            "wrong": Status(negated=self.status == Status()),
            "flipped": Status(negated=not self.status.negated),
        }[condition]

    def is_right(self, status: Status) -> bool:
        return replace(status, historical=False) == self.status


def cases() -> Iterator[Case]:
    for line in Path(__file__).with_name("status_sentences.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            label, marked = line.replace("\\n", "\n").split(" | ")
            edges = [bracket.start() - n for n, bracket in enumerate(re.finditer(r"[][]", marked))]
            status = Status(
                negated="negated" in label,
                uncertain="uncertain" in label,
                conditional="conditional" in label,
                subject="family_member" if "family" in label else "patient",
            )
            yield Case(re.sub(r"[][]", "", marked), tuple(zip(edges[::2], edges[1::2], strict=True)), status)


def document(case: Case, tool: str, status: Status | None) -> bytes:
    """cTAKES marks the last piece alone, and CLAMP the whole coordination."""
    features = status_features(status) if status else {}
    if tool == "ctakes":
        element, (begin, end) = "DiseaseDisorderMention", case.fragments[-1]
        stated = {name: value if isinstance(value, str) else json.dumps(value) for name, value in features.items()}
    else:
        element, (begin, end) = "ClampNameEntityUIMA", case.expression
        stated = {"semanticTag": "problem"}
        if status:
            stated |= {"assertion": "absent" if status.negated else "present", "attribute": json.dumps(features)}
    attributes = " ".join(f"{name}={quoteattr(value)}" for name, value in stated.items())
    return (
        '<?xml version="1.0" encoding="UTF-8"?><xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmi:version="2.0"'
        f' xmlns:cas="http:///uima/cas.ecore" xmlns:tool="http:///{PACKAGES[tool]}.ecore"><cas:NULL xmi:id="0"/>'
        f'<tool:{element} xmi:id="2" sofa="1" begin="{begin}" end="{end}" {attributes}/>'
        f'<cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" mimeType="text" sofaString={quoteattr(case.text)}/>'
        '<cas:View sofa="1" members="2"/></xmi:XMI>'
    ).encode()


def written(pipeline: Pipeline, case: Case, tool: str, status: Status | None) -> Status | None:
    """The status of the case's reading in the enriched XMI, if the reading was found."""
    for reading in load_note(pipeline.enrich(document(case, tool, status)).data).readings:
        if all(any(b < end and begin < e for b, e in reading.fragments) for begin, end in case.fragments):
            return reading.status
    return None


def main() -> None:
    pipeline, reader = Pipeline(Settings(only="ellipsis")), StatusReader(Knowledge())
    for tool in ("reader", *PACKAGES):
        for condition in UPSTREAM:
            found = right = 0
            for case in cases():
                upstream = case.upstream(condition)
                if tool == "reader":
                    status = reader.read(case.text, case.fragments, upstream or Status(), case.expression)
                else:
                    status = written(pipeline, case, tool, upstream)
                found += status is not None
                right += status is not None and case.is_right(status)
                if "--show" in sys.argv and status and not case.is_right(status):
                    print(f"  {case.text!r}: {status}", file=sys.stderr)
            print(f"{tool:7} upstream {condition:8} {right} right of {found} found")


if __name__ == "__main__":
    main()
