"""The status that a note's text gives each of its mentions. A sentence is analysed when it is first asked about."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

from cas_annotators.lexicon.kinds import KindGuesser
from cas_annotators.lexicon.knowledge import Knowledge
from cas_annotators.lexicon.status import forms
from cas_annotators.lexicon.status.assurance import assure
from cas_annotators.lexicon.status.claims import ALLERGY, HISTORICAL, NEGATED, SUBJECT, Claim, Claims
from cas_annotators.lexicon.status.clauses import clauses
from cas_annotators.lexicon.status.cuelist import cue_list
from cas_annotators.lexicon.status.mentions import Surroundings
from cas_annotators.lexicon.status.people import Person, make_newborns_relatives, sex_of_patient
from cas_annotators.lexicon.status.roles import Role
from cas_annotators.lexicon.status.scopes import settle
from cas_annotators.lexicon.status.senses import settle_senses
from cas_annotators.lexicon.status.sentence import Cue, Sentence
from cas_annotators.lexicon.status.subjects import NAMES_SOMEONE, Subjects
from cas_annotators.note import Kind, Span, Status
from cas_annotators.text import ListItem, Section, analyse

_CONTRASTS = frozenset({Role.NEGATED, Role.UNCERTAIN, Role.STOP, Role.CERTAIN, Role.AFFIRMED})
_BEFORE_A_CONJUNCT = _CONTRASTS | {Role.SEPARATOR, Role.OR, Role.IN, Role.BESIDE}
_DETERMINERS = re.compile(r"(?:\s+(?:of|an?|the|his|her|any|some))*\s*", re.IGNORECASE)
_SIGNED_LINE = re.compile(r"(?:^|\s)\+[A-Za-z]|\S[ ,]+-[A-Za-z]+(?:[ ,]+-[A-Za-z]|,|\.?$)")
_LONGEST_EXPRESSION = 60  # in cues
_SENTENCES_BACK = 2  # in which a pronoun finds its person
_GUESSES = 4000  # phrases whose kind is remembered
_NEAR = 80  # characters


@dataclass(slots=True)
class _Analysed:
    sentence: Sentence
    stretches: list[Claims]
    has_pronoun: bool  # without one, no earlier person bears on it
    person: Person | None  # the last that it names
    label_end: int = 0
    answer: Claims | None = None


class NoteStatus:
    """The claims that one text makes."""

    def __init__(self, text: str, knowledge: Knowledge) -> None:
        self._note, self._knowledge = analyse(text, knowledge), knowledge
        self._listed, self._guess = cue_list(knowledge), _guesser(knowledge)
        self._analysed: dict[int, _Analysed] = {}
        self._sections: dict[int, Claims] = {}

    def claims(self, fragments: Sequence[Span], expression: Span | None, kind: Kind | None, upstream: Status) -> Claims:
        """What the text says of the mention made of `fragments`, which may be a reading of `expression`."""
        anchor = fragments[0][0]
        number = self._note.sentence_at(anchor)
        if number < 0 or (
            anchor >= self._note.sentences[number][1] < fragments[-1][1] and number + 1 < len(self._note.sentences)
        ):
            number += 1  # the mention starts with its bullet
        if number >= len(self._note.sentences):
            return {}
        found = self._analysed.get(number) or self._analyse(number)
        sentence = found.sentence
        if expression or len(fragments) > 1:
            anchor = _anchor(sentence, fragments, min(anchor, expression[0]) if expression else anchor)
        i = sentence.stretch(anchor)
        i += i < len(sentence.cues) and sentence.cues[i].begin < anchor  # the cue runs into the mention: "with no rub"
        item = self._note.item_at(anchor)
        claims = self._inherited(anchor, item, sentence) | found.stretches[i]
        if found.answer and anchor < found.label_end and self._is_asked(anchor, found.label_end):
            claims |= found.answer
        elif anchor < found.label_end:
            claims |= forms.echoed(found.sentence, found.stretches, fragments[-1][1], found.label_end)
        Surroundings(sentence, fragments, kind).refine(claims)
        if upstream.negated or upstream.uncertain or upstream.conditional:
            self._assure(claims, upstream, sentence, (fragments[0][0], fragments[-1][1]))
        if item and item.checked is not None and not forms.is_a_task(self._note, item, self._listed):
            return forms.with_checkbox(item, claims)
        return claims

    def _assure(self, claims: Claims, upstream: Status, sentence: Sentence, mention: Span) -> None:
        section, item = self._note.section_at(mention[0]), self._note.item_at(mention[0])
        if not (item and item.lead_in and item.lead_in[1] > section.body + 1):  # upstream may have read the lead-in
            heading = (section.begin, section.begin + len(section.heading)) if section.heading else None
            assure(claims, upstream, sentence, mention, heading)

    def _is_asked(self, offset: int, label_end: int) -> bool:
        """All of a label is asked about before a colon or a question mark, and otherwise only its last item."""
        text = self._note.text
        return text[label_end] in ":?" or "," not in text[offset:label_end]

    def _inherited(self, offset: int, item: ListItem | None, sentence: Sentence) -> Claims:
        """What the section and the list's lead-in say."""
        note = self._note
        claims = self._of_section(note.section_at(offset), offset)
        if item and item.lead_in:
            number = note.sentence_at(item.lead_in[0])
            lead_in = self._analysed.get(number) or self._analyse(number)
            if forms.takes_lead_in(note, item, sentence, lead_in.sentence):
                claims = claims | forms.lead_in_claims(lead_in.sentence, lead_in.stretches[-1])
        if item and self._is_minus(item) and not sentence.stretch(offset):
            claims = claims | {NEGATED: Claim(True, *item.mark)}
        return claims

    def _is_minus(self, item: ListItem) -> bool:
        """Whether the dash that starts a line is a sign, as others beside it show: "-CP -SOB +flatus"."""
        if item.marker != "-" or item.mark[1] != item.begin:
            return False
        text = self._note.text
        before = text[max(0, item.mark[0] - _NEAR) : item.mark[0]].splitlines()[-1:]
        own, *after = text[item.mark[0] : item.begin + _NEAR].splitlines()[:2]
        return bool(_SIGNED_LINE.search(own)) or any(re.match(r"\s*\+[A-Za-z]", line) for line in before + after)

    def _of_section(self, section: Section, offset: int) -> Claims:
        if offset < section.body:
            return {}
        if section.begin not in self._sections:
            self._sections[section.begin] = forms.section_claims(section, self._knowledge)
        claims = self._sections[section.begin]
        return claims if not claims or self._reaches(section, claims, offset) else {}

    def _reaches(self, section: Section, claims: Claims, offset: int) -> bool:
        """A history under a heading on its own line fills its section. Anything else keeps to its paragraph."""
        if HISTORICAL in claims and ALLERGY not in claims and not section.inline:
            return True
        return offset < self._note.paragraph_end(section)

    def _analyse(self, number: int, back: int = _SENTENCES_BACK) -> _Analysed:
        note = self._note
        span = note.sentences[number]
        section = note.section_at(span[0])
        if len(section.kinds) > 1 and span[0] < section.body < span[1]:  # a joined heading's words are no cues
            span = section.body, span[1]
        sentence = Sentence(note, span, self._listed, self._guess)
        if Role.NEWBORN in sentence.roles and self._is_postnatal:
            make_newborns_relatives(sentence)
        settle_senses(sentence, self._announced(number, sentence))
        parts = clauses(sentence)
        stretches = settle(sentence, parts)
        has_pronoun = Role.HE in sentence.roles or Role.SHE in sentence.roles
        found = _Analysed(sentence, stretches, has_pronoun, None)
        earlier = self._earlier_person(number, back) if has_pronoun else None
        if earlier or not NAMES_SOMEONE.isdisjoint(sentence.roles):
            family = SUBJECT in self._of_section(section, span[1] - 1)
            subjects = Subjects(sentence, found.stretches, family_section=family, sex=lambda: self._sex)
            subjects.settle(parts, earlier)
            found.person = subjects.last
        if field := note.field(number):
            found.label_end, found.answer = field.label[1], forms.answer_claims(note.text, field, self._listed)
            for stretch in stretches[1:] if forms.lists_allergies(note, field, sentence) else ():
                stretch.update(dict.fromkeys((ALLERGY, HISTORICAL), Claim(True, *field.label)))
        if back == _SENTENCES_BACK or not has_pronoun:
            self._analysed[number] = found
        return found

    def _announced(self, number: int, sentence: Sentence) -> Role | None:
        """What "these include" lists, by the sentence before: "The risks were explained"."""
        if not number or Role.TRIGGER not in sentence.roles:
            return None
        if sentence.word(0) in ("signs", "symptoms"):  # "Signs of infection include", as the patient is taught
            return Role.CONDITIONAL if self._note.section_at(sentence.begins[0]).kind == "instructions" else None
        if sentence.word(0) not in ("these", "they"):
            return None
        before = Sentence(self._note, self._note.sentences[number - 1], self._listed, self._guess)
        if Role.WEIGHS in before.roles:
            return Role.UNCERTAIN
        return Role.CONDITIONAL if not {"risks", "precautions"}.isdisjoint(before.words) else None

    def _earlier_person(self, number: int, back: int) -> Person | None:
        """The last person of the sentence before, if that is in the same section and may name one."""
        note = self._note
        if not number or not back or note.sentences[number - 1][0] < note.section_at(note.sentences[number][0]).begin:
            return None
        for earlier in range(number - 1, max(-1, number - 1 - back), -1):
            if not self._listed.people.isdisjoint(
                note.tokens.words[slice(*note.tokens.covering(*note.sentences[earlier]))]
            ):
                known = self._analysed.get(number - 1)
                return (known if known and not known.has_pronoun else self._analyse(number - 1, back - 1)).person
        return None

    @cached_property
    def _is_postnatal(self) -> bool:
        return not self._listed.words[Role.POSTNATAL].isdisjoint(self._note.tokens.words)

    @cached_property
    def _sex(self) -> Role | None:
        return sex_of_patient(self._note, self._listed.people)


@cache
def _guesser(knowledge: Knowledge) -> Callable[[str], Kind]:
    return lru_cache(maxsize=_GUESSES)(KindGuesser(knowledge).guess)


def _anchor(sentence: Sentence, fragments: Sequence[Span], start: int) -> int:
    """Where to read a reading's status: at the start of its expression, or at a conjunct that a cue sets apart."""
    anchor = start
    for begin, _ in fragments:
        last = sentence.stretch(begin)
        between = sentence.cues[max(sentence.stretch(start), last - _LONGEST_EXPRESSION) : last]
        foreign = [cue for cue in between if not any(b <= cue.begin < e for b, e in fragments)]
        if any(not _CONTRASTS.isdisjoint(cue.roles) for cue in foreign) and (
            begin == fragments[0][0] or _opens_conjunct(sentence, between[-1], begin)
        ):
            anchor = begin
    return anchor


def _opens_conjunct(sentence: Sentence, cue: Cue, begin: int) -> bool:
    return not _BEFORE_A_CONJUNCT.isdisjoint(cue.roles) and bool(_DETERMINERS.fullmatch(sentence.text, cue.end, begin))
