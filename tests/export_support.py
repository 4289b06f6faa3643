"""Notes and documents with mentions, readings and chains set by hand, so that no model decides a test of export."""

import json
from itertools import count
from xml.sax.saxutils import quoteattr

from typer.testing import CliRunner
from xmi_support import at, xmi

from cas_annotators.cli import app
from cas_annotators.note import Chain, Concept, Kind, Member, Mention, Note, Reading, Status

TEXT = "She has breast and ovarian cancer. No fever.\nThe tumor grew, and it bled. Her father had gout."


class Draft:
    """Builds a note. Words are found at their first place, or at their nth if written as `words#n`."""

    def __init__(self, text):
        self.text, self.mentions, self.readings, self.chains = text, [], [], []
        self._keys = count(1)

    def span(self, words):
        words, _, nth = words.partition("#")
        begin = -1
        for _ in range(int(nth or 1)):
            begin = self.text.index(words, begin + 1)
        return begin, begin + len(words)

    def mark(self, words, kind="disorder", *cuis, **status):
        begin, end = self.span(words)
        self.mentions.append(Mention(begin=begin, end=end, tag=kind, **self._shared(kind, cuis, status)))
        return self.mentions[-1]

    def read(self, pieces, expression, kind="disorder", *cuis, source=None, **status):
        fragments = tuple(map(self.span, pieces.split("|")))
        reading = Reading(
            begin=fragments[0][0],
            end=fragments[-1][1],
            text=" ".join(self.text[begin:end] for begin, end in fragments),
            fragments=fragments,
            expression=self.span(expression),
            source=source and self.span(source),
            confidence=0.9,
            rule="tagger",
            **self._shared(kind, cuis, status),
        )
        self.readings.append(reading)
        return reading

    def find(self, words, kind):
        begin, end = self.span(words)
        return Mention(begin=begin, end=end, kind=Kind(kind))

    def chain(self, *members, upstream=False):
        """Each member is a mention, or a mention and its rule."""
        pairs = [member if isinstance(member, tuple) else (member, "") for member in members]
        self.chains.append(Chain(tuple(Member(m.begin, m.end, m, rule) for m, rule in pairs), upstream))

    @property
    def note(self):
        mentions = tuple(sorted(self.mentions, key=lambda m: (m.begin, m.end)))
        return Note(text=self.text, mentions=mentions, readings=tuple(self.readings), chains=tuple(self.chains))

    def _shared(self, kind, cuis, status):
        concepts = tuple(Concept(cui) for cui in cuis)
        return {"kind": Kind(kind), "concepts": concepts, "status": Status(**status), "key": next(self._keys)}


def entity(text, words, tag="problem", cui="", **attribute):
    """One of CLAMP's entities."""
    features = f"semanticTag={quoteattr(tag)} cui={quoteattr(cui)} attribute={quoteattr(json.dumps(attribute))}"
    return f"clamp:ClampNameEntityUIMA {at(text, words)} {features}"


def link(anaphor, antecedent, rule):
    ends = f'entFrom="{anaphor}" entTo="{antecedent}"'
    return (
        f'clamp:ClampRelationUIMA semanticTag="corefersWith" {ends} attribute={quoteattr(json.dumps({"rule": rule}))}'
    )


def problems(text, *mentions):
    return xmi(text, *(entity(text, words) for words in mentions), clamp=True)


def enriched():
    """`TEXT` as an enriched CLAMP file."""
    ours, whole = {"expression": [8, 33], "rule": "tagger", "confidence": 0.9}, "breast and ovarian cancer"
    breast = {"resolvedText": "breast cancer", "fragments": [[8, 14], [27, 33]], "umlsCuiDesc": "Breast cancer"}
    return xmi(
        TEXT,
        entity(TEXT, whole),
        entity(TEXT, whole, cui="C0006142", **breast, **ours),
        entity(TEXT, "ovarian cancer", resolvedText="ovarian cancer", fragments=[[19, 33]], **ours),
        entity(TEXT, "The tumor", "markable", foundBy="cas-annotators", kind="disorder"),
        entity(TEXT, "it", "pronoun", foundBy="cas-annotators"),
        entity(TEXT, "She", "person", foundBy="cas-annotators"),
        entity(TEXT, "Her", "person", foundBy="cas-annotators"),
        entity(TEXT, "fever", cui="C0015967"),
        entity(TEXT, "gout", cui="C0018099 SNOMEDCT_US[90560007]"),
        link(13, 11, "broader-term"),
        link(14, 13, "pronoun"),
        link(16, 15, "patient"),
        clamp=True,
    )


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def export(*arguments, jobs=1):
    """Run the command in this process. `InputError`, which the real entry point turns into status 2, is raised."""
    return CliRunner().invoke(app, ["export", *map(str, arguments), "--jobs", str(jobs)], catch_exceptions=False)
