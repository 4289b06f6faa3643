"""Rewrite cTAKES' output for an example note in CLAMP's layout. CLAMP is closed, so it is not run.

Sentences, tokens and tags are cTAKES'. Entities are listed in clamp_entities.tsv, with the wide spans that CLAMP gives.
"""

import csv
import json
import re
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from cassis import load_typesystem
from lxml import etree

XMI = "http://www.omg.org/XMI"
NAMESPACES = {
    "xmi": XMI,
    "cas": "http:///uima/cas.ecore",
    "tcas": "http:///uima/tcas.ecore",
    "syntax": "http:///org/apache/ctakes/typesystem/type/syntax.ecore",
    "textspan": "http:///org/apache/ctakes/typesystem/type/textspan.ecore",
    "typesystem": "http:///edu/uth/clamp/nlp/typesystem.ecore",
}
Structure = tuple[str, dict[str, str]]  # "prefix:Type" and its features


def descriptor() -> str:
    """The type system of the files that `convert` makes."""
    typesystem = load_typesystem(files("cas_annotators.typesystems").joinpath("clamp.xml").read_text("utf-8"))
    sentence = typesystem.create_type("org.apache.ctakes.typesystem.type.textspan.Sentence")
    typesystem.create_feature(sentence, "sentenceNumber", "uima.cas.Integer")
    token = typesystem.create_type("org.apache.ctakes.typesystem.type.syntax.BaseToken")
    typesystem.create_feature(token, "tokenNumber", "uima.cas.Integer")
    typesystem.create_feature(token, "partOfSpeech", "uima.cas.String")
    return str(typesystem.to_xml())


def segmentation(ctakes: etree._Element) -> Iterator[Structure]:
    """Sentences, and tokens of the plain base type, with no token for a line end."""
    for sentence in ctakes.iterfind("textspan:Sentence", NAMESPACES):
        yield "textspan:Sentence", {name: sentence.get(name, "") for name in ("begin", "end", "sentenceNumber")}
    tokens = [e for e in ctakes if e.get("tokenNumber") and not e.tag.endswith("}NewlineToken")]
    for number, token in enumerate(sorted(tokens, key=lambda e: int(e.get("begin", "")))):
        features = {name: token.get(name, "") for name in ("begin", "end", "partOfSpeech")}
        yield "syntax:BaseToken", features | {"tokenNumber": str(number)}


def entities(name: str, text: str) -> Iterator[Structure]:
    """The listed entities of a note, each at the first place after the one before it."""
    with Path(__file__).with_name("clamp_entities.tsv").open(encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t", restval="") if row["note"] == name]
    end = 0
    for row in rows:
        found = re.compile(rf"\b{re.escape(row['text'])}\b").search(text, end)
        if not found:
            raise ValueError(f"{name}: {row['text']!r} is not in the note, or is listed out of order")
        begin, end = found.span()
        features = {"begin": str(begin), "end": str(end), "semanticTag": row["tag"], "assertion": row["assertion"]}
        if row["cui"]:
            features |= {"cui": row["cui"], "attribute": json.dumps({"umlsCuiDesc": row["description"]})}
        yield "typesystem:ClampNameEntityUIMA", features


def convert(source: Path) -> bytes:
    """The note of a cTAKES file, as XMI in CLAMP's layout."""
    ctakes = etree.parse(source).getroot()
    text = ctakes.findall("cas:Sofa", NAMESPACES)[0].get("sofaString", "")
    root = etree.Element(f"{{{XMI}}}XMI", {f"{{{XMI}}}version": "2.0"}, nsmap=NAMESPACES)

    def add(type_name: str, features: dict[str, str]) -> str:
        prefix, name = type_name.split(":")
        identifier = str(len(root))
        etree.SubElement(root, f"{{{NAMESPACES[prefix]}}}{name}", {f"{{{XMI}}}id": identifier} | features)
        return identifier

    add("cas:NULL", {})
    sofa = add("cas:Sofa", {"sofaNum": "1", "sofaID": "_InitialView", "mimeType": "text", "sofaString": text})
    document = ("tcas:DocumentAnnotation", {"begin": "0", "end": str(len(text)), "language": "x-unspecified"})
    annotations = [document, *segmentation(ctakes), *entities(source.stem, text)]
    members = [add(type_name, {"sofa": sofa} | features) for type_name, features in annotations]
    etree.SubElement(root, f"{{{NAMESPACES['cas']}}}View", sofa=sofa, members=" ".join(members))
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True)
