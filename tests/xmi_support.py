"""Documents, stand-ins for the language work, and checks that the XMI tests share."""

import re
from contextlib import suppress
from xml.sax.saxutils import quoteattr

from lxml import etree

from cas_annotators import InputError
from cas_annotators.note import Chain, Kind, Member, Mention, Reading, Status
from cas_annotators.xmi.source import XmiFile

ID = "{http://www.omg.org/XMI}id"
VIEW = "{http:///uima/cas.ecore}View"
PACKAGES = {
    "cas": "uima/cas",
    "tcas": "uima/tcas",
    "clamp": "edu/uth/clamp/nlp/typesystem",
    **{
        name: f"org/apache/ctakes/typesystem/type/{name}"
        for name in ("textsem", "syntax", "refsem", "relation", "textspan", "util")
    },
}


class Ellipses:
    """Reads every "A and B C" whose head is a known word, negated after "no"."""

    PATTERN = re.compile(r"\b([^\W\d]{3,30}) (?:and|or) ([^\W\d]{3,30}) (cancer|pain|problems|screening|[a-z]+ies)\b")

    def __init__(self, is_term=None, **options):
        self.is_term = is_term

    def find(self, note):
        readings = []
        for match in self.PATTERN.finditer(note.text):
            first, second, head = (match.span(group) for group in (1, 2, 3))
            for word, fragments in ((match[1], (first, head)), (match[2], ((second[0], head[1]),))):
                reading = Reading(
                    begin=fragments[0][0],
                    end=head[1],
                    kind=Kind.DISORDER,
                    status=Status(negated=note.text.endswith(("no ", "No "), 0, match.start())),
                    text=f"{word} {match[3]}",
                    fragments=fragments,
                    expression=match.span(),
                    confidence=0.875,
                    rule="pattern",
                )
                readings.append(reading)
        return tuple(readings)


class Chains:
    """Links she, he and the patient, and mentions and readings that have the same words, heedless of stored chains."""

    PERSON = re.compile(r"\b(?:she|he|the patient)\b", re.IGNORECASE)

    def __init__(self, method="default", **options):
        self.method = method

    def resolve(self, note):
        people = [Mention(begin=m.start(), end=m.end(), kind=Kind.PERSON) for m in self.PERSON.finditer(note.text)]
        groups = {"": [Member(m.begin, m.end, m, "patient") for m in people]}
        for mention in sorted((*note.mentions, *note.readings), key=lambda m: (m.begin, m.end)):
            words = getattr(mention, "text", note.text[mention.begin : mention.end]).lower()
            wider = 4 * (note.text[max(mention.begin - 4, 0) : mention.begin].lower() == "the ")
            groups.setdefault(words, []).append(Member(mention.begin - wider, mention.end, mention, "same-words"))
        return tuple(Chain(tuple(members), method=self.method) for members in groups.values() if len(members) > 1)


def units(text):
    return len(text.encode("utf-16-le")) // 2


def at(text, words, nth=0):
    """The `begin` and `end` attributes of the nth `words` in `text`."""
    match = list(re.finditer(re.escape(words), text))[nth]
    return f'sofa="1" begin="{units(text[: match.start()])}" end="{units(text[: match.end()])}"'


def xmi(text, *indexed, loose="", clamp=False):
    """A document. The `indexed` elements, given without brackets, get the ids 10, 11 and so on."""
    packages = {prefix: path for prefix, path in PACKAGES.items() if clamp or prefix != "clamp"}
    namespaces = "".join(f' xmlns:{prefix}="http:///{path}.ecore"' for prefix, path in packages.items())
    named = (element.partition(" ") for element in indexed)
    elements = "".join(f'<{name} xmi:id="{key}"{space}{rest}/>' for key, (name, space, rest) in enumerate(named, 10))
    members = " ".join(map(str, range(10, 10 + len(indexed))))
    return (
        f'<?xml version="1.0" encoding="UTF-8"?><xmi:XMI xmlns:xmi="http://www.omg.org/XMI"{namespaces}'
        f' xmi:version="2.0"><cas:NULL xmi:id="0"/>{elements}{loose}<cas:Sofa xmi:id="1" sofaNum="1"'
        f' sofaID="_InitialView" mimeType="text" sofaString={quoteattr(text)}/>'
        f'<cas:View sofa="1" members="{members}"/></xmi:XMI>'
    ).encode()


def marked(text, *mentions, clamp=False, parsed=False):
    """A document with a token for each word, and a problem on each place where one of `mentions` stands."""
    layers = ["syntax:BaseToken" if clamp else "syntax:WordToken"] + ['syntax:ConllDependencyNode id="1"'] * parsed
    elements = [
        f'{layer} sofa="1" begin="{units(text[: word.start()])}" end="{units(text[: word.end()])}"'
        for layer in layers
        for word in re.finditer(r"\w+", text)
    ]
    problem = 'clamp:ClampNameEntityUIMA semanticTag="problem"' if clamp else "textsem:DiseaseDisorderMention"
    elements += [f"{problem} {at(text, words, nth)}" for words in mentions for nth in range(text.count(words))]
    return xmi(text, *elements, clamp=clamp)


def parse(data):
    """The root element. lxml reads XML 1.1 only without its control characters."""
    if b'version="1.1"' in data[:30]:
        data = re.sub(rb"&#([1-8]|1[124-9]|2\d|3[01]);", rb"[\1]", data)
    return etree.fromstring(data)


def find(data, name):
    return list(parse(data).iter(f"{{*}}{name}"))


def contents(data):
    """Each structure by id, and each index membership."""
    root = parse(data)
    elements = [element for element in root.iterchildren("*") if element.get(ID) and element.tag != VIEW]
    structures = {
        element.get(ID): (element.tag, element.items(), [(child.tag, child.text) for child in element])
        for element in elements
    }
    assert len(structures) == len(elements)
    members = [(view.get("sofa"), key) for view in root.iter(VIEW) for key in view.get("members", "").split()]
    return structures, members


def assert_read_as_lxml_does(data):
    """What is read off the text is what a parser finds."""
    file, elements = XmiFile(data), list(parse(data).iterchildren("*"))
    places = range(len(elements))
    assert [file.type_at(place).rpartition(".")[2] for place in places] == [etree.QName(e).localname for e in elements]
    assert file.ids.tolist() == [max(int(element.get(ID) or -1), -1) for element in elements]
    for features, element in zip(file.read(places), elements, strict=True):
        if not (len(element) or file.allows_controls):
            assert features | {ID: ""} == dict(element.attrib) | {ID: ""}


def assert_lossless(before, after):
    (old, old_members), (new, new_members) = contents(before), contents(after)
    assert {key: new.get(key) for key in old} == old
    assert [member for member in new_members if member[1] in old] == [m for m in old_members if m[1] in old]
    assert all(key in new for _, key in set(new_members) - set(old_members))


def assert_survives(data, result, pipeline, mapping):
    """All that must hold of any file that `pipeline` accepted. `mapping` is a pipeline with a dictionary."""
    (old, old_members), (new, new_members) = contents(data), contents(result.data)
    lost = {key for key in old if new.get(key) != old[key]}
    assert all(("sofaID", "Readings") in old[key][1] for key in lost)
    assert set(old_members) <= set(new_members)
    assert pipeline.enrich(result.data).data == result.data
    with suppress(InputError):  # for a fault in a part that the first run had no need to read
        mapped = mapping.enrich(result.data).data
        kept = contents(mapped)[0]
        assert all(key in kept for key, (tag, _, _) in old.items() if tag.endswith("}Sofa"))
        assert mapping.enrich(mapped).data == mapped
