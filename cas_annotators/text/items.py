"""The items of lists, each with the sentence that leads into its list."""

import re
from dataclasses import dataclass

from cas_annotators.note import Span
from cas_annotators.text.marks import BOX, ONE_BOX, OPTION, TICK
from cas_annotators.text.sentences import Piece
from cas_annotators.text.vocabulary import LayoutWords

_COLUMN_HEADS = re.compile(rf"{OPTION.pattern}[ \t/]+{OPTION.pattern}\Z")


@dataclass(slots=True)
class ListItem:
    """The sentences after a bullet, a number or a checkbox, or one of the bare lines under a lead-in."""

    begin: int
    end: int
    marker: str  # as written; empty for a bare line
    mark: Span  # where the marker stands
    lead_in: Span | None  # the sentence that introduces the list: "Return if you have:"
    checked: bool | None  # ticked, or answered "yes" by its boxes; None if it has none


def find_items(text: str, lines: list[Span], pieces: list[Piece], words: LayoutWords) -> list[ListItem]:
    """The list items among the sentences `pieces`, in order."""
    items: list[ListItem] = []
    lists: list[tuple[object, Span | None]] = []  # the style and lead-in of each open list, outermost first
    previous: Piece | None = None
    options = ["yes", "no"]  # the heads of the columns of boxes
    for piece in pieces:
        if not piece.marker and not piece.opens_line:
            if previous and items and items[-1].end == previous.end:
                items[-1].end = piece.end
            previous = piece
            continue
        marker = text[slice(*piece.marker)] if piece.marker else ""
        checked = _is_checked(marker, options) if _has_box(text, piece) else None
        if not marker and (heads := _COLUMN_HEADS.search(text, max(piece.begin, piece.end - 30), piece.end)):
            options = OPTION.findall(heads[0])
        style = _style(text, lines, piece, marker) if checked is None else "box"
        apart = previous is not None and piece.line > previous.line + 1
        styles = [open_style for open_style, _ in lists]
        if previous and _leads_in(text, previous, piece, words) and (marker or not (piece.label or apart)):
            lists = [*(lists if previous.marker else []), (style, (previous.begin, previous.end))][-4:]
        elif not marker and (apart or piece.label or styles[-1:] != [style]):
            lists = []
        elif style in styles and not (style == "box" and (apart or _leaves_line(lists[-1][1], lines, previous, piece))):
            del lists[len(styles) - styles[::-1].index(style) :]
        else:
            lists = [*([] if style == "box" else lists[-3:]), (style, None)]
        if lists:
            items.append(
                ListItem(
                    piece.begin, piece.end, marker, piece.marker or (piece.begin, piece.begin), lists[-1][1], checked
                )
            )
        previous = piece
    return items


def _has_box(text: str, piece: Piece) -> bool:
    return bool(piece.marker and BOX.match(text, piece.marker[0]))


def _is_checked(marker: str, heads: list[str]) -> bool:
    ticks = [bool(TICK.search(box)) for box in ONE_BOX.findall(marker)]
    if len(ticks) == 1:
        return ticks[0]
    return any(tick and option[0] in "yY" for tick, option in zip(ticks, OPTION.findall(marker) or heads, strict=False))


def _leaves_line(lead_in: Span | None, lines: list[Span], last: Piece | None, piece: Piece) -> bool:
    """Whether `piece` follows a list that has kept to the line of its lead-in."""
    return bool(piece.opens_line and lead_in and last and lines[last.line][0] <= lead_in[0])


def _style(text: str, lines: list[Span], piece: Piece, marker: str) -> object:
    """What the items of one list have in common."""
    if marker.strip("(#")[:1].isdigit():
        return "number"
    if marker[:1].isalpha():
        return "letter"
    begin = lines[piece.line][0]
    before = text[max(0, begin - 20) : begin]
    return marker, len(before) - len(before.rstrip(" \t")) if marker else 0


def _leads_in(text: str, sentence: Piece, item: Piece, words: LayoutWords) -> bool:
    if text[sentence.end - 1] == ":":
        return not (sentence.marker and sentence.marker[0] > sentence.begin)  # its own boxes answer it
    if not item.marker or text[sentence.end - 1] in ".!":
        return False
    if sentence.line == item.line:
        return not _has_box(text, sentence)
    titles = text[sentence.begin : sentence.begin + 11].lower().startswith(("when to ", "reasons to "))
    last = text[max(sentence.begin, sentence.end - 20) : sentence.end].split()[-1].lower()
    return not sentence.marker and (last in words.binding or last == "following" or last[-1] == "?" or titles)
