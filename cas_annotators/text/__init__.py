"""The one analysis of a text, which every step reads: `analyse(text, knowledge)`."""

from cas_annotators.text.analysis import Analysis, analyse
from cas_annotators.text.fields import Field
from cas_annotators.text.items import ListItem
from cas_annotators.text.sections import Section
from cas_annotators.text.tokens import Tokens

__all__ = ["Analysis", "Field", "ListItem", "Section", "Tokens", "analyse"]
