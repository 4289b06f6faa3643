"""Make cTAKES XMI of a plain text, so that a note can be tried without running cTAKES."""

from cas_annotators.dialects import types
from cas_annotators.dialects.recognise import SCHEMA
from cas_annotators.dialects.sentences import add_sentences
from cas_annotators.errors import InputError
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.limits import check_text
from cas_annotators.text import analyse
from cas_annotators.xmi.file_store import FileStore
from cas_annotators.xmi.names import DOCUMENT, INITIAL_VIEW
from cas_annotators.xmi.splice import splice
from cas_annotators.xmi.writer import NOT_XML_1_0

_EMPTY = (
    b'<?xml version="1.0" encoding="UTF-8"?>\n'
    b'<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" xmi:version="2.0">\n'
    b'<cas:NULL xmi:id="0"/>\n</xmi:XMI>\n'
)
_PACKAGES = (f"{types.CTAKES}.syntax", f"{types.CTAKES}.textspan")


def xmi_of_text(text: str, name: str = "") -> bytes:
    """A document with the text, its sentences and its tokens, and no mentions. Every offset stays as it is in `text`.

    cTAKES' writers call their files by the `name`. Of the characters that XML forbids, a form feed or vertical tab
    becomes a line feed, any other control character a space, and what is no character U+FFFD. NUL is refused.
    """
    check_text(text)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"holds a NUL (line {line}), so it is not text or not UTF-8; save it as UTF-8")
    text = NOT_XML_1_0.sub(lambda match: "\n" if match[0] in "\v\f" else " " if match[0] < " " else "\ufffd", text)
    store = FileStore(_EMPTY)
    view = store.set_text(INITIAL_VIEW, text)
    store.make(DOCUMENT, view.on(0, len(text)) | {"language": "x-unspecified"}, view)
    if name:
        store.make(types.DOCUMENT_ID, {"documentID": name}, view)
    add_sentences(store, view, analyse(text, Knowledge()).sentences)
    return splice(store, _PACKAGES, SCHEMA)
